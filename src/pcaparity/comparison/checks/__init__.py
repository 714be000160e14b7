"""Holding the two sides' numbers against each other, within the bounds."""
