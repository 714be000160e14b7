"""Tables and PCA results, from the files and objects that people have."""
