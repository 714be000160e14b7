"""Lessons with R and Python side by side. Each is one file in texts/; R's answers are kept in recorded/."""

NAMES = ("parity", "geometry", "batches", "pitfalls")
