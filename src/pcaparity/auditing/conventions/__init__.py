"""What tools do by default, and the forms in which they report a PCA."""
