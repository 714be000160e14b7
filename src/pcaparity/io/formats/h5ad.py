"""AnnData's .h5ad files, through the optional anndata library."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pcaparity.errors import InputError
from pcaparity.io.formats import limits

EXTENSION = ".h5ad"


@contextmanager
def open_h5ad(path: Path) -> Iterator[Any]:
    """The AnnData, with its X and its raw left on disk until they are used."""
    try:
        import anndata
    except ImportError:
        raise InputError(
            f"{path} is an AnnData file, and reading it needs the anndata library. "
            "Install pcaparity with its extra 'anndata', or run: pip install anndata"
        ) from None
    with limits.reading(path, "an AnnData file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # anndata warns of older layouts and of repeated names, and reads both
        _require_within_limits(path)
        data = anndata.read_h5ad(path, backed="r")
        try:
            yield data
        finally:
            data.file.close()


def _require_within_limits(path: Path) -> None:
    import h5py

    arrays: list[Any] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: arrays.append(item) if isinstance(item, h5py.Dataset) else None)
        limits.require_object_size(path, sum(array.nbytes for array in arrays if array.size))
        on_opening = [array for array in arrays if not array.name.startswith(("/X", "/raw/X"))]
        limits.require_numbers(path, sum(array.size or 0 for array in on_opening))
