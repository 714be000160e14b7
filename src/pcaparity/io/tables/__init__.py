"""A table of data from a file: its variables, its labels, and what was set aside."""
