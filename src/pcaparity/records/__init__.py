"""Stored R answers: the questions, the file format, and replaying them."""
