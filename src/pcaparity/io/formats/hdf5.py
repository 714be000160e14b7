"""HDF5 files: AnnData's .h5ad and Cell Ranger's .h5, through the libraries of the optional extra."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from pcaparity.errors import InputError
from pcaparity.io.formats import limits

H5AD, H5 = ".h5ad", ".h5"


@contextmanager
def open_h5(path: Path, kind: str, read_later: tuple[str, ...]) -> Iterator[Any]:
    """An h5py file within the limits. Arrays whose names start with one of `read_later` need not fit in memory."""
    h5py = _library("h5py", path)
    arrays: list[Any] = []
    with limits.reading(path, kind), h5py.File(path) as file:
        file.visititems(lambda _, item: arrays.append(item) if isinstance(item, h5py.Dataset) else None)
        limits.require_object_size(path, sum(array.nbytes for array in arrays if array.size))
        limits.require_numbers(path, sum(array.size or 0 for array in arrays if not array.name.startswith(read_later)))
        yield file


@contextmanager
def open_h5ad(path: Path) -> Iterator[Any]:
    """The AnnData, with its X and its raw left on disk until they are used."""
    anndata = _library("anndata", path)
    with open_h5(path, "an AnnData file", ("/X", "/raw/X")), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # anndata warns of older layouts and of repeated names, and reads both
        data = anndata.read_h5ad(path, backed="r")
        try:
            yield data
        finally:
            data.file.close()


def _library(name: str, path: Path) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"Reading {path} needs the {name} library. "
            f"Install pcaparity with its extra 'anndata', or run: pip install {name}"
        ) from None
