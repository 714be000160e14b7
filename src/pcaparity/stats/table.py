"""Any array or data frame as rows of numbers with their labels, without a copy."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, Matrix, block_rows, slices
from pcaparity.numerics.memory import require_room
from pcaparity.stats.matrices import Masked, PolarsFrame, Selection, from_columns, from_sparse, is_from
from pcaparity.text import count, listing

_REAL_KINDS = "biuf"


@dataclass(frozen=True)
class InputTable:
    """`rows` and `columns` are None where the input had no labels."""

    matrix: Matrix
    rows: pd.Index | None = None
    columns: pd.Index | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    @cached_property
    def values(self) -> Floats:
        """The whole table in float64. It may be the caller's own array: do not write to it."""
        if not isinstance(self.matrix, np.ndarray):
            require_room(self.shape[0], self.shape[1], "table", instead="Use prcomp, which reads it block by block.")
        return self.matrix[: self.shape[0]].astype(float, copy=False)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=self.rows, columns=self.columns, copy=False)

    def row_labels(self) -> pd.Index:
        return pd.RangeIndex(self.shape[0]) if self.rows is None else self.rows

    def column_labels(self) -> pd.Index:
        return pd.RangeIndex(self.shape[1]) if self.columns is None else self.columns

    def blocks(self) -> Iterator[NDArray[Any]]:
        return (self.matrix[where] for where in slices(range(self.shape[0]), block_rows(self.shape[1])))

    def take(self, positions: NDArray[np.intp]) -> InputTable:
        """The rows at these ascending positions."""
        rows = pd.Index(positions, copy=False) if self.rows is None else self.rows[positions]
        return InputTable(Selection(self.matrix, positions), rows, self.columns)


@dataclass(frozen=True, eq=False)
class SparseTable:
    """A SciPy CSR array with observations in rows, and its labels under the names that a data frame gives them."""

    csr: Any
    index: pd.Index
    columns: pd.Index
    attrs: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), len(self.columns)


def as_table(x: Any) -> InputTable:
    """Arrays, memory maps, sparse matrices, pandas and Polars frames, AnnData or lists. A vector is one column."""
    if isinstance(x, InputTable):
        return x
    if isinstance(x, SparseTable):
        table = InputTable(from_sparse(x.csr), x.index, x.columns)
    elif is_anndata(x):
        table = InputTable(_wrap(x.to_memory().X if x.isbacked else x.X).matrix, x.obs_names, x.var_names)
    else:
        table = _wrap(x)
    if table.shape[1] == 0:
        raise InputError("The data has no columns. Give a table with observations in rows and variables in columns.")
    return table


def is_anndata(x: object) -> bool:
    return isinstance(x, getattr(sys.modules.get("anndata"), "AnnData", ()))


def main_matrix(data: Any) -> Any:
    """An AnnData's X, or None. One that was opened from a file without an X raises for it."""
    if data.isbacked and "X" not in data.file:
        return None
    values = data.X
    return None if getattr(values, "shape", None) is None else values  # anndata 0.12.0 saves None without a shape


def is_dask(x: object) -> bool:
    return is_from("dask", x) or is_from("dask_expr", x)


def _wrap(x: Any) -> InputTable:
    if isinstance(x, np.ma.MaskedArray) and x.ndim == 2:
        _require_real(x.dtype)
        return InputTable(Masked(x))
    if isinstance(x, np.ndarray):
        return InputTable(_from_array(x))
    if isinstance(x, pd.DataFrame | pd.Series):
        return _from_pandas(x if isinstance(x, pd.DataFrame) else x.to_frame())
    if is_from("polars", x):
        return _from_polars(x.lazy().collect() if hasattr(x, "lazy") else x.to_frame())
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(x):
        _require_real(x.dtype)
        return InputTable(from_sparse(x))
    if is_dask(x):
        return _wrap(x.compute())
    if isinstance(x, str) or hasattr(x, "__fspath__"):
        raise InputError(f"The data is the file name {str(x)!r}. Read it first, with pcaparity.read_table(path).")
    try:
        return _from_pandas(pd.DataFrame(x)) if isinstance(x, dict) else InputTable(_from_array(np.asarray(x)))
    except InputError:
        raise
    except ValueError:
        raise InputError("The data's rows or columns differ in length. Give a rectangular table.") from None


def _from_array(x: NDArray[Any]) -> NDArray[Any]:
    if x.ndim not in (1, 2):
        raise InputError(f"The data has {count(x.ndim, 'dimension')}. Give a table of rows and columns.")
    if x.dtype == object and all(_is_number(cell) for cell in x.flat):
        x = np.where(pd.isna(x), np.nan, x).astype(float)
    _require_real(x.dtype)
    if isinstance(x, np.ma.MaskedArray):
        x = np.ma.filled(x.astype(float), np.nan)
    x = np.asarray(x, dtype=float if x.dtype.itemsize > 8 else None)
    return x[:, None] if x.ndim == 1 else x


def _is_number(cell: object) -> bool:
    return cell is None or cell is pd.NA or (hasattr(cell, "__float__") and not isinstance(cell, str | complex))


def _require_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in _REAL_KINDS:
        raise InputError(
            f"The data must be real numbers, but its type is {dtype}. Keep labels in a data frame's index."
        )


def _refuse_columns(names: Sequence[object]) -> None:
    if names:
        raise InputError(
            f"{count(len(names), 'column is', 'columns are')} not numeric: {listing(names)}. "
            "Leave labels out, as with x.select_dtypes('number'), or convert numbers that are stored as text."
        )


def _from_pandas(frame: pd.DataFrame) -> InputTable:
    dtypes = frame.dtypes.to_numpy()
    kinds = set(dtypes)
    if not all(dtype.kind in _REAL_KINDS for dtype in kinds):
        others = [i for i, dtype in enumerate(dtypes) if dtype.kind not in _REAL_KINDS]
        _refuse_columns([frame.columns[i] for i in others if not _holds_numbers(frame.iloc[:, i])])
        return InputTable(_from_array(frame.to_numpy(dtype=object)), frame.index, frame.columns)
    if len(kinds) == 1 and isinstance(dtypes[0], np.dtype) and not _would_copy_much(frame):
        return InputTable(_from_array(frame.to_numpy()), frame.index, frame.columns)
    if len(frame) < 4 * frame.shape[1] or not kinds:
        return InputTable(frame.to_numpy(dtype=float, na_value=np.nan), frame.index, frame.columns)
    return InputTable(from_columns(column for _, column in frame.items()), frame.index, frame.columns)


def _holds_numbers(column: pd.Series) -> bool:
    return bool(column.dtype == object and all(map(_is_number, column)))


def _would_copy_much(frame: pd.DataFrame) -> bool:
    """A frame built column by column is not one array, and `to_numpy` would copy all of it."""
    return frame.size > 1e6 and not np.may_share_memory(frame.iloc[:1].to_numpy(), frame.iloc[:, 0].to_numpy())


def _from_polars(frame: Any) -> InputTable:
    _refuse_columns(
        [name for name, dtype in frame.schema.items() if not (dtype.is_numeric() or dtype.to_python() is bool)]
    )
    return InputTable(PolarsFrame(frame), None, pd.Index(frame.columns))
