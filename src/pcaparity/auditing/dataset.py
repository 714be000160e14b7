"""The user's table as the start of every recipe."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pcaparity.comparison.lineup.labels import is_positional
from pcaparity.errors import InputError
from pcaparity.stats.matrices import canonical_csr
from pcaparity.stats.table import SparseTable, as_table
from pcaparity.steps.prepared import Dataset, Prepared
from pcaparity.text import count, listing

_LEAST_SPARSE_CELLS = 2_000_000  # A smaller table is quicker dense, and can take every step.


def unprepared(table: Any, annotations: pd.DataFrame | None = None) -> Prepared:
    """Without `annotations`, the text columns of a frame are set aside to be them."""
    if isinstance(table, pd.DataFrame) and annotations is None:
        table, annotations = _split(table)
    numbers = as_table(table)
    n, p = numbers.shape
    if n < 2:
        raise InputError(f"The data has {count(n, 'row')}. A PCA needs at least two.")
    values = _large_sparse(table) if n * p >= _LEAST_SPARSE_CELLS else None
    rows, columns = (_names(labels) for labels in (numbers.row_labels(), numbers.column_labels()))
    annotations = pd.DataFrame() if annotations is None else annotations
    data = Prepared.of(Dataset(numbers.values if values is None else values, rows, columns, annotations))
    if values is None and not np.isfinite(np.ones(n) @ data.values).all() and np.isinf(data.values).any():
        raise InputError(
            f"The data has infinite values in {listing(columns[np.isinf(data.values).any(axis=0)])}. "
            "Give the table as it was before any logarithm, or mark those cells as missing."
        )
    return data


def _large_sparse(table: Any) -> Any:
    """As a CSR array. None for a table that is dense, or has cells that only the dense route can deal with."""
    if isinstance(table, pd.DataFrame) and all(isinstance(dtype, pd.SparseDtype) for dtype in set(table.dtypes)):
        table = table.sparse.to_coo() if all(dtype.fill_value == 0 for dtype in set(table.dtypes)) else None
    table = table.csr if isinstance(table, SparseTable) else table
    if not sparse.issparse(table):
        return None
    values = canonical_csr(table)
    return values if np.isfinite(values.data).all() else None


def _names(labels: pd.Index) -> pd.Index:
    """Numbers that only count become a range, which is how the steps know that they name nothing."""
    counts = labels.dtype.kind in "iu" and is_positional(labels)
    return pd.RangeIndex(labels[0], labels[0] + len(labels)) if counts else labels


def _split(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The numbers, and the columns that hold only text. `as_table` refuses a column with both."""
    if all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        return frame, None
    is_text = np.array([_is_text(column) for _, column in frame.items()])
    return frame.loc[:, ~is_text], frame.loc[:, is_text & ~frame.columns.duplicated()].rename(columns=str)


def _is_text(column: pd.Series) -> bool:
    if column.dtype.kind in "biuf":
        return False
    return column.dtype == "category" or bool(pd.to_numeric(column.astype(str), errors="coerce").isna().all())
