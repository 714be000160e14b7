"""A dense or a sparse table, less a shift, as something to multiply by."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, Matrix, block_rows, column_norms, has_safe_size, slices
from pcaparity.numerics.strips import EVERY, Strip, column_totals, over_strips, product

_DENSE_STRIP_CELLS, _DENSE_STRIP_LINES = 250_000, 32  # A strip stays in the cache from one product to the next.
_LONG = 10  # Rows or columns this many times longer than the other side would not.
_SPARSE_STRIP_CELLS = 1_000_000
_SPARSE_STRIP_LINES = 20  # in full lines, so that adding up the strips' products costs little beside making them


@dataclass(frozen=True)
class DenseCells:
    """matrix − shift."""

    matrix: Matrix
    shift: Floats | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    @property
    def by_rows(self) -> bool:
        """Whether the strips are of rows. They follow the order in memory, unless its lines are long."""
        if not isinstance(self.matrix, np.ndarray):
            return True
        n, p = self.shape
        return n >= p if max(n, p) > _LONG * min(n, p) else self.matrix.strides[0] >= self.matrix.strides[1]

    def shifted(self, shift: Floats) -> DenseCells:
        """The table as first given, less these values."""
        return replace(self, shift=shift if shift.any() else None)

    def block(self, rows: slice, columns: slice) -> NDArray[Any]:
        """These cells, in whatever type they have. They may be the caller's own: do not write to them."""
        block = self.matrix[rows][:, columns]
        return block if self.shift is None else block - self.shift[columns]

    def times(self, factor: Floats, *, transposed: bool = False) -> Floats:
        return product(self.strips, self.shape, factor, transposed)

    @cached_property
    def strips(self) -> Sequence[Strip]:
        def strip(rows: slice, columns: slice) -> Strip:
            def read(transposed: bool) -> Floats:
                block = self.block(rows, columns).astype(float, copy=False)
                return block.T if transposed else block

            return Strip(rows, columns, read)

        n, p = self.shape
        lines = max(_DENSE_STRIP_CELLS // (p if self.by_rows else n), _DENSE_STRIP_LINES)
        if not self.by_rows:
            return [strip(EVERY, columns) for columns in slices(range(p), lines)]
        lines = lines if isinstance(self.matrix, np.ndarray) else block_rows(p)
        return [strip(rows, EVERY) for rows in slices(range(n), lines)]


@dataclass(frozen=True)
class SparseCells:
    """A CSR or CSC matrix, less a shift.

    Only a column with hardly any zeros needs a shift, so those columns, `full`, are held as `dense` at no greater cost.
    """

    matrix: Any
    strips: Sequence[Strip]
    full: NDArray[np.intp] | None = None
    dense: DenseCells | None = None

    @classmethod
    def of(cls, matrix: Any) -> SparseCells:
        size = max(_SPARSE_STRIP_CELLS, _SPARSE_STRIP_LINES * matrix.shape[matrix.format == "csr"])
        count = 1 if matrix.nnz < size / 4 else 4 * -(-matrix.nnz // (4 * size))  # to share among 2 or 4 threads
        ends = matrix.indptr.searchsorted(np.arange(1, count) * matrix.nnz // count)
        spans = pairwise(np.unique([0, *ends, len(matrix.indptr) - 1]).tolist())
        return cls(matrix, [_sparse_strip(matrix, *span) for span in spans])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.matrix.shape)

    @property
    def by_rows(self) -> bool:
        return bool(self.matrix.format == "csr")

    @property
    def bytes(self) -> int:
        return int(self.matrix.data.nbytes + self.matrix.indices.nbytes)

    def shifted(self, shift: Floats) -> SparseCells:
        """The table as first given, less these values."""
        if not (full := np.flatnonzero(shift)).size:
            return SparseCells(self.matrix, self.strips)
        columns = np.empty((self.shape[0], len(full)), self.matrix.dtype)
        for strip in self.strips:
            held, block = _chosen_in(strip, full, self.shape[1])
            columns[strip.rows, held] = block
        return SparseCells(self.matrix, self.strips, full, DenseCells(columns, shift[full]))

    def with_transposes(self, spare_bytes: float) -> SparseCells:
        """The same, with as many strips stored both ways as there is room for. CSR multiplies quicker than CSC."""
        share = spare_bytes / (self.bytes + 8 * len(self.strips) * self.shape[self.by_rows])

        def both_ways(strip: Strip) -> Strip:
            forms = strip.read(False).tocsr(), strip.read(True).tocsr()
            return replace(strip, read=forms.__getitem__)

        def work(part: Sequence[Strip]) -> list[Strip]:
            return [both_ways(strip) if i + 1 <= share * len(part) else strip for i, strip in enumerate(part)]

        return replace(self, strips=over_strips(self.strips, work, add))

    def block(self, rows: slice, columns: slice) -> NDArray[Any]:
        block: NDArray[Any] = self.matrix[rows, columns].toarray()
        if self.full is not None and self.dense is not None:
            held, places = _among(self.full, columns, self.shape[1])
            block = block.astype(float, copy=False)
            block[:, places] = self.dense.block(rows, held)
        return block

    def times(self, factor: Floats, *, transposed: bool = False) -> Floats:
        if self.dense is None:
            return product(self.strips, self.shape, factor, transposed)
        if transposed:
            result = product(self.strips, self.shape, factor, True)
            result[self.full] = self.dense.times(factor, transposed=True)
            return result
        others = factor.copy()
        others[self.full] = 0
        result = product(self.strips, self.shape, others, False)
        result += self.dense.times(factor[self.full])
        return result


Cells = DenseCells | SparseCells


def totals(cells: Cells) -> tuple[Floats, Floats]:
    """Each column's sum and Euclidean length, before any shift."""

    def of_strip(strip: Strip) -> tuple[slice, Floats, Floats]:
        block = strip.read(False)
        return strip.columns, *(_dense_totals if isinstance(block, np.ndarray) else _sparse_totals)(block)

    return column_totals(cells.strips, cells.shape[1], of_strip)


def totals_about(cells: Cells, chosen: NDArray[np.intp], shift: Floats) -> tuple[Floats, Floats]:
    """The same for only the chosen columns, less a shift for each."""

    def of_strip(strip: Strip) -> tuple[slice, Floats, Floats]:
        held, block = _chosen_in(strip, chosen, cells.shape[1])
        return held, *_dense_totals(block - shift[held])

    return column_totals(cells.strips, len(chosen), of_strip)


def _among(chosen: NDArray[np.intp], columns: slice, width: int) -> tuple[slice, NDArray[np.intp]]:
    """Which of the chosen columns lie among these, and where."""
    start, stop, _ = columns.indices(width)
    held = slice(*chosen.searchsorted([start, stop]))
    return held, chosen[held] - start


def _chosen_in(strip: Strip, chosen: NDArray[np.intp], width: int) -> tuple[slice, NDArray[Any]]:
    """Which of the chosen columns the strip has, and their cells as an array."""
    held, places = _among(chosen, strip.columns, width)
    block = strip.read(False)[:, places]
    return held, block if isinstance(block, np.ndarray) else block.toarray()


def _dense_totals(block: Floats) -> tuple[Floats, Floats]:
    return np.ones(len(block)) @ block, column_norms(block)


def _sparse_strip(matrix: Any, start: int, stop: int) -> Strip:
    from scipy.sparse import csc_array, csr_array

    by_rows = matrix.format == "csr"
    width, held = matrix.shape[by_rows], slice(matrix.indptr[start], matrix.indptr[stop])
    forms = csr_array((stop - start, width)), csc_array((width, stop - start))
    for form in forms:  # SciPy's constructors, and so its transpose, would copy these views.
        form.data, form.indices = matrix.data[held], matrix.indices[held]
        form.indptr = matrix.indptr[start : stop + 1] - held.start
    rows, columns = (slice(start, stop), EVERY) if by_rows else (EVERY, slice(start, stop))
    return Strip(rows, columns, lambda transposed: forms[transposed == by_rows])


def _sparse_totals(strip: Any) -> tuple[Floats, Floats]:
    if not strip.has_canonical_format:  # A cell may be stored as several terms.
        strip = strip.copy()
        strip.sum_duplicates()
    cells, values = copy(strip), strip.data.astype(float, copy=False)
    ones = np.ones(strip.shape[0])
    cells.data = values * values
    norms = np.sqrt(ones @ cells)
    if not (has_safe_size(cells.data) or has_safe_size(cells.data[values != 0])):
        norms[:] = 0
        np.hypot.at(norms, strip.tocoo().col, values)
    return ones @ strip, norms
