"""Results that are Python objects. Nothing here reads a file, or imports the library that made the object."""
