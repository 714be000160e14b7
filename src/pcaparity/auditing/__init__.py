"""The audit: find the recipe behind each result, prove it by recomputing, and say where the two differ."""
