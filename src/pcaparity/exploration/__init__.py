"""What a PCA says about its table: how many components, batch effects, outliers, and the geometry of plots."""
