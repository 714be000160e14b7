"""Matrix Market files, alone or in a 10x folder, and SciPy's sparse .npz files."""

import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse

from pcaparity.errors import InputError
from pcaparity.io.formats import limits
from pcaparity.io.objects.container import Container, Layer, checked, names_of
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
    raise InputError(f"{folder} is a folder, and has no matrix.mtx as a 10x folder does. Give a saved file.")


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
    kinds = [] if features is None or 2 not in features else list(features[2].unique())

    def read(kind: str) -> Layer:
        with limits.reading(path, "a Matrix Market file"):
            whole = Layer(_by_columns(io.mmread(path)), symbols, None if barcodes is None else names_of(barcodes[0]))
        if features is None or symbols is None or len(kinds) < 2:
            return whole
        kept = np.flatnonzero(features[2] == kind)
        return Layer(whole.values[kept], symbols[kept], whole.columns)

    layers = sorted(kinds, key=lambda kind: kind != _GENE_EXPRESSION) or ["" if features is None else "counts"]
    files = (path, *filter(None, lists))
    return Container(path, "10x matrix", {kind: partial(read, kind) for kind in layers}, True, files=files)


def _by_columns(matrix: sparse.coo_matrix | np.ndarray) -> sparse.csc_array | np.ndarray:
    return sparse.csc_array(matrix) if sparse.issparse(matrix) else matrix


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
