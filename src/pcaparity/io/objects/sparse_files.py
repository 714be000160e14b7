"""Matrix Market files, alone or in a 10x folder, 10x's .h5 files, and SciPy's sparse .npz files."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.io.formats import hdf5, limits
from pcaparity.io.objects.container import Chosen, Container, Layer, checked, choose, names_of
from pcaparity.text import listing

MATRIX_MARKET = ".mtx"
_GENE_EXPRESSION = "Gene Expression"


def matrix_in(folder: Path) -> Path:
    """The one Matrix Market file of a 10x folder."""
    with limits.reading(folder, "a folder"):
        found = [file for file in sorted(folder.iterdir()) if limits.extension(file) == MATRIX_MARKET]
        found = [file for file in found if not file.name.startswith(".")]
        below = sorted({file.parent for file in folder.glob("*/*matrix.mtx*")})
    if len({file.name.partition(MATRIX_MARKET)[0] for file in found}) == 1:  # It may be there both packed and unpacked.
        return limits.existing_file(found[0])
    if found or below:
        raise InputError(f"{folder} is not one 10x folder. Give one of {listing(found or below)}.")
    remedy = f"Give {listing(files)}" if (files := sorted(folder.glob("*matrix.h5"))) else "Give a saved file"
    raise InputError(f"{folder} is a folder, and has no matrix.mtx as a 10x folder does. {remedy}.")


def open_matrix_market(path: Path) -> Container:
    """Variables are in rows. Where 10x's lists of features and barcodes lie beside it, they name them."""
    lists = lists_beside(path)
    features, barcodes = (None if file is None else _read_list(file) for file in lists)
    with limits.reading(path, "a Matrix Market file"):
        *shape, entries = io.mminfo(path)[:3]
    limits.require_sides(path, shape)
    limits.require_numbers(path, entries)
    for file, names, length, side in zip(lists, (features, barcodes), shape, ("rows", "columns"), strict=True):
        if names is not None and len(names) != length:
            raise InputError(
                f"{file} has {len(names):,} lines, but {path.name} has {length:,} {side}. Give files of one run, "
                "with no header line, and with the features in the matrix's rows."
            )
    symbols = None if features is None else names_of(features.get(1, features[0]))

    def read() -> Layer:
        with limits.reading(path, "a Matrix Market file"):
            values = io.mmread(path, spmatrix=False)
            values = sparse.csc_array(values) if sparse.issparse(values) else values
            return Layer(values, symbols, None if barcodes is None else names_of(barcodes[0]))

    layers = {"": read} if features is None else _by_feature_type(read, features.get(2))
    return Container(path, "10x matrix", layers, True, files=(path, *filter(None, lists)))


def read_10x_h5(path: Path, choice: Choice) -> Chosen:
    """Since version 3, Cell Ranger writes one matrix with types of features. Before, it wrote one for each genome."""

    def read(group: Any, symbols: str) -> Layer:
        shape = tuple(group["shape"][()].tolist())
        limits.require_sides(path, shape)
        limits.require_numbers(path, max(group[name].size for name in ("data", "indices", "indptr")))
        values = sparse.csc_array(tuple(group[name][()] for name in ("data", "indices", "indptr")), shape)
        return Layer(checked(values), _texts(group[symbols]), _texts(group["barcodes"]))

    with hdf5.open_h5(path, "Cell Ranger's .h5 file", ("/",)) as file:
        if "matrix/features" in file:
            matrix = file["matrix"]
            layers = _by_feature_type(partial(read, matrix, "features/name"), _texts(matrix["features/feature_type"]))
        elif genomes := [name for name in file if f"{name}/gene_names" in file]:
            genome = choice.among(genomes, path, "genomes")
            layers = {genome: partial(read, file[genome], "gene_names")}
        else:
            raise InputError(
                f"{path} is an HDF5 file, but not Cell Ranger's matrix of counts: it holds {listing(file)}. "
                "Give filtered_feature_bc_matrix.h5, or name an AnnData file .h5ad."
            )
        return choose(Container(path, "10x matrix", layers, True, files=(path,)), choice)


def _texts(stored: Any) -> pd.Index:
    limits.require_sides(Path(stored.file.filename), stored.shape)
    return pd.Index(stored.asstr("utf-8")[()])


def _by_feature_type(read: Callable[[], Layer], types: Any) -> dict[str, Callable[[], Layer]]:
    """A layer for each type, such as genes and antibodies, with the genes first."""

    def of_type(kind: str) -> Layer:
        whole, kept = read(), np.flatnonzero(types == kind)
        assert whole.rows is not None
        return Layer(whole.values[kept], whole.rows[kept], whole.columns)

    kinds = ["counts"] if types is None else sorted(types.unique(), key=lambda kind: kind != _GENE_EXPRESSION)
    return {kind: partial(of_type, kind) if len(kinds) > 1 else read for kind in kinds}


def lists_beside(matrix: Path) -> tuple[Path | None, Path | None]:
    """The files of the features and of the barcodes."""
    return _beside(matrix, "features", "genes"), _beside(matrix, "barcodes")


def _beside(matrix: Path, *titles: str) -> Path | None:
    """GEO puts a prefix before all three names, as in GSM1_matrix.mtx.gz."""
    prefix = matrix.name.partition(MATRIX_MARKET)[0].removesuffix("matrix")
    files = (matrix.with_name(f"{prefix}{title}.tsv{packed}") for title in titles for packed in ("", ".gz"))
    return next((file for file in files if file.is_file()), None)


def _read_list(path: Path) -> pd.DataFrame:
    with limits.reading(path, "a list of names"):
        return pd.read_csv(path, sep="\t", header=None, dtype=str, keep_default_na=False)


def open_sparse_npz(path: Path) -> Container | None:
    """Observations are in rows, as in scikit-learn. None for any other archive."""
    with limits.reading(path, "an .npz archive"), zipfile.ZipFile(path) as archive:
        if not {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist()):
            return None
        for name in archive.namelist():
            with archive.open(name) as member:
                limits.require_numbers(path, limits.declared_array(member)[0])

    def read() -> Layer:
        with limits.reading(path, "a sparse .npz file"):
            values = sparse.load_npz(path)
            limits.require_sides(path, values.shape)
            return Layer(checked(values))

    return Container(path, "sparse matrix", {"": read}, False, files=(path,))
