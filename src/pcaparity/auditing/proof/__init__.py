"""Proving that a recipe gives a result, by recomputing it."""
