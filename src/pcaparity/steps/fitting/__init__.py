"""Steps that change how the PCA learns from the table, or scores it."""
