"""What can be done to a table before its PCA, one step a file. `registry.py` lists them in their usual order."""
