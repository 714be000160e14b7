"""Checking an implementation against R: on the seeded cases, on a user's table, or in a user's tests."""
