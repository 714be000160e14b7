"""Decompositions of a centred matrix: in memory, streamed, on Dask. Plain arrays in and out."""
