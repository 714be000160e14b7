"""Loose tables as a result: which quantity each holds, and which way round. Nothing here reads a file."""
