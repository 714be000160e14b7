"""Checking a PCA against R: the seeded suite, a user's table, and other people's implementations."""
