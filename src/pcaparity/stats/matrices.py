"""Data that is not one NumPy array, read a block of rows at a time so that it is never copied whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, Matrix, block_rows


def is_from(library: str, x: object) -> bool:
    """Whether x comes from a library that we need not import to know."""
    return type(x).__module__.partition(".")[0] == library


def from_columns(columns: Iterable[Any]) -> Matrix:
    return _Columns([_plain(column) for column in columns])


def from_sparse(x: Any) -> Matrix:
    x = x.reshape(-1, 1) if x.ndim == 1 else x
    return _Sparse(x if x.format == "csc" else x.tocsr())


def sparse_form(matrix: Matrix) -> Any:
    """The CSR or CSC matrix behind this one, or None if it is dense."""
    if isinstance(matrix, Selection):
        whole = sparse_form(matrix.whole)
        return None if whole is None else whole[matrix.positions]
    return matrix.stored if isinstance(matrix, _Sparse) else None


def canonical_csr(x: Any) -> Any:
    """In float64, with sorted and distinct entries. It may share the caller's arrays, which stay as they are."""
    from scipy import sparse

    values = sparse.csr_array(x, dtype=float)
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def _plain(column: Any) -> Any:
    """The NumPy array behind a pandas column where there is one, since it is far quicker to slice."""
    if isinstance(column.array, pd.arrays.FloatingArray | pd.arrays.IntegerArray) and not column.hasnans:
        return column.to_numpy(column.dtype.numpy_dtype)
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


@dataclass(frozen=True)
class _Columns:
    """Columns that lie apart in memory: NumPy, nullable pandas or sparse."""

    columns: Sequence[Any]
    cells_a_read: ClassVar[int] = 330_000

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0]), len(self.columns)

    def __getitem__(self, rows: slice) -> Floats:
        block = np.empty((len(self.columns), len(range(self.shape[0])[rows])))
        for target, column in zip(block, self.columns, strict=True):
            cells = column[rows]
            target[:] = cells if isinstance(cells, np.ndarray) else cells.to_numpy(float, na_value=np.nan)
        return block.T


@dataclass(frozen=True)
class PolarsFrame:
    frame: Any
    cells_a_read: ClassVar[int] = _Columns.cells_a_read

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.frame.shape)

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        block = self.frame[rows]
        return np.asarray((block if self._is_float else block.cast(float)).to_numpy())

    @cached_property
    def _is_float(self) -> bool:
        return all(dtype.is_float() for dtype in self.frame.dtypes)


@dataclass(frozen=True)
class _SparseColumn:
    length: int
    rows: NDArray[Any]
    values: NDArray[Any]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, rows: slice) -> Floats:
        start, stop, _ = rows.indices(self.length)
        held = slice(*self.rows.searchsorted(np.array([start, stop], self.rows.dtype)))
        cells = np.zeros(stop - start)
        cells[self.rows[held] - start] = self.values[held]
        return cells


@dataclass(frozen=True)
class Masked:
    array: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape)

    def __getitem__(self, rows: slice) -> Floats:
        return np.asarray(self.array[rows].astype(float).filled(np.nan))


@dataclass(frozen=True)
class _Sparse:
    stored: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape)

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        block = self._by_rows[rows]
        return np.asarray(block if isinstance(block, np.ndarray) else block.toarray())

    @cached_property
    def _by_rows(self) -> Any:
        """Slicing column by column pays only on a very tall matrix; any other is turned into rows first."""
        x, (n, p) = self.stored, self.shape
        if x.format == "csc" and n > 1000 * p > 0 and x.has_canonical_format:
            return _Columns([_SparseColumn(n, x.indices[a:b], x.data[a:b]) for a, b in pairwise(x.indptr)])
        return x.tocsr()


@dataclass(frozen=True)
class Selection:
    """The rows at some ascending positions."""

    whole: Matrix
    positions: NDArray[np.intp]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.positions), self.whole.shape[1]

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        wanted = self.positions[rows]
        # Read only the stretches that hold a wanted row, however far apart they lie.
        stretch = wanted // (4 * block_rows(self.shape[1]))
        runs = np.split(wanted, np.flatnonzero(np.diff(stretch)) + 1)
        return np.concatenate([self.whole[run[0] : run[-1] + 1][run - run[0]] for run in runs])
