"""Data that a package saved in a container of its own: a matrix or several, with labels and sample annotations."""
