"""Deciding whether two PCA results are the same."""
