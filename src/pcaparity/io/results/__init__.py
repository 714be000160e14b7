"""Any PCA result, from the files and objects that people have."""
