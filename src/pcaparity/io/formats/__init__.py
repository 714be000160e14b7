"""File formats: bytes on disk as rows of cells, or as R values."""
