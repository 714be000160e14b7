"""A dense or sparse table as something to multiply by. It is read in strips, on threads, and never copied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, Matrix, block_rows, column_norms, column_sums, has_safe_size, slices
from pcaparity.numerics.threads import fold

R = TypeVar("R")

EVERY = slice(None)
_DENSE_STRIP_CELLS, _DENSE_STRIP_LINES = 250_000, 64
_SPARSE_STRIP_CELLS = 1_000_000
_SPARSE_STRIP_LINES = 20  # in full lines, so that adding up the strips' products costs little beside making them


@dataclass(frozen=True)
class Strip:
    """Some whole rows or some whole columns. `read` gives their cells, or with True the transpose."""

    rows: slice
    columns: slice
    read: Callable[[bool], Any]


def _over(strips: Sequence[Strip], work: Callable[[Sequence[Strip]], R], merge: Callable[[R, R], R]) -> R:
    def split(threads: int) -> list[Sequence[Strip]]:
        return [strips[a:b] for a, b in pairwise(len(strips) * i // threads for i in range(threads + 1))]

    return fold(work, split, merge, most_threads=len(strips), columns=0)


def _product(strips: Sequence[Strip], shape: tuple[int, ...], factor: Floats, transposed: bool) -> Floats:
    """Strips that each give some rows of the product write into one array. Otherwise each thread keeps a sum."""
    size = shape[transposed], factor.shape[1]
    is_sum = (strips[0].columns if transposed else strips[0].rows) == EVERY
    shared = np.empty(0 if is_sum else size)

    def work(part: Sequence[Strip]) -> Floats:
        product = np.zeros(size) if is_sum else shared
        for strip in part:
            if is_sum:
                product += strip.read(transposed) @ factor[strip.rows if transposed else strip.columns]
            else:
                product[strip.columns if transposed else strip.rows] = strip.read(transposed) @ factor
        return product

    return _over(strips, work, lambda a, b: a + b if is_sum else a)


def _totals(strips: Sequence[Strip], p: int, of_strip: Callable[[Any], tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    def work(part: Sequence[Strip]) -> tuple[Floats, Floats]:
        sums, norms = np.zeros(p), np.zeros(p)
        with np.errstate(invalid="ignore", over="ignore"):
            for strip in part:
                more_sums, more_norms = of_strip(strip.read(False))
                sums[strip.columns] += more_sums
                norms[strip.columns] = np.hypot(norms[strip.columns], more_norms)
        return sums, norms

    with np.errstate(invalid="ignore", over="ignore"):
        return _over(strips, work, lambda a, b: (a[0] + b[0], np.hypot(a[1], b[1])))


@dataclass(frozen=True)
class DenseCells:
    """matrix − shift."""

    matrix: Matrix
    shift: Floats | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    def shifted(self, shift: Floats) -> "DenseCells":
        """The table as first given, less these values."""
        return replace(self, shift=shift if shift.any() else None)

    def block(self, rows: slice, columns: slice) -> NDArray[Any]:
        """These cells, in whatever type they have. They may be the caller's own: do not write to them."""
        block = self.matrix[rows][:, columns]
        return block if self.shift is None else block - self.shift[columns]

    def times(self, factor: Floats, *, transposed: bool = False) -> Floats:
        return _product(self._strips, self.shape, factor, transposed)

    def totals(self) -> tuple[Floats, Floats]:
        """Each column's sum and Euclidean length."""
        return _totals(self._strips, self.shape[1], lambda block: (column_sums(block), column_norms(block)))

    @cached_property
    def _strips(self) -> list[Strip]:
        def strip(rows: slice, columns: slice) -> Strip:
            def read(transposed: bool) -> Floats:
                block = self.block(rows, columns).astype(float, copy=False)
                return block.T if transposed else block

            return Strip(rows, columns, read)

        n, p = self.shape
        if not isinstance(self.matrix, np.ndarray):
            return [strip(rows, EVERY) for rows in slices(range(n), block_rows(p))]
        # Follow the order in memory, unless its lines are so long that a strip of them would leave the cache.
        by_rows = n >= p if max(n, p) > 10 * min(n, p) else self.matrix.strides[0] >= self.matrix.strides[1]
        lines = max(_DENSE_STRIP_CELLS // (p if by_rows else n), _DENSE_STRIP_LINES)
        if by_rows:
            return [strip(rows, EVERY) for rows in slices(range(n), lines)]
        return [strip(EVERY, columns) for columns in slices(range(p), lines)]


@dataclass(frozen=True)
class SparseCells:
    """A CSR or CSC matrix, less a shift.

    Only a column with hardly any zeros needs a shift, so those columns, `full`, are held as `dense` at no greater cost.
    """

    matrix: Any
    full: NDArray[np.intp] | None = None
    dense: DenseCells | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.matrix.shape)

    def shifted(self, shift: Floats) -> "SparseCells":
        """The table as first given, less these values."""
        if not (full := np.flatnonzero(shift)).size:
            return SparseCells(self.matrix)
        columns = np.empty((self.shape[0], len(full)), self.matrix.dtype)
        for strip in self._strips:
            start, stop, _ = strip.columns.indices(self.shape[1])
            held = slice(*full.searchsorted([start, stop]))
            columns[strip.rows, held] = strip.read(False)[:, full[held] - start].toarray()
        return SparseCells(self.matrix, full, DenseCells(columns, shift[full]))

    def block(self, rows: slice, columns: slice) -> NDArray[Any]:
        block: NDArray[Any] = self.matrix[rows, columns].toarray()
        if self.full is not None and self.dense is not None:
            start, stop, _ = columns.indices(self.shape[1])
            held = slice(*self.full.searchsorted([start, stop]))
            block = block.astype(float, copy=False)
            block[:, self.full[held] - start] = self.dense.block(rows, held)
        return block

    def times(self, factor: Floats, *, transposed: bool = False) -> Floats:
        if self.dense is None:
            return _product(self._strips, self.shape, factor, transposed)
        if transposed:
            product = _product(self._strips, self.shape, factor, True)
            product[self.full] = self.dense.times(factor, transposed=True)
            return product
        others = factor.copy()
        others[self.full] = 0
        product = _product(self._strips, self.shape, others, False)
        product += self.dense.times(factor[self.full])
        return product

    def totals(self) -> tuple[Floats, Floats]:
        """Each column's sum and Euclidean length."""
        sums, norms = _totals(self._strips, self.shape[1], _sparse_totals)
        if self.dense is not None:
            sums[self.full], norms[self.full] = self.dense.totals()
        return sums, norms

    @cached_property
    def _strips(self) -> list[Strip]:
        from scipy.sparse import csc_array, csr_array

        x, by_rows = self.matrix, self.matrix.format == "csr"
        width = x.shape[by_rows]

        def strip(start: int, stop: int) -> Strip:
            held = slice(x.indptr[start], x.indptr[stop])
            forms = csr_array((stop - start, width)), csc_array((width, stop - start))
            for form in forms:  # SciPy's constructors, and so its transpose, would copy these views.
                form.data, form.indices, form.indptr = (
                    x.data[held],
                    x.indices[held],
                    x.indptr[start : stop + 1] - held.start,
                )
            rows, columns = (slice(start, stop), EVERY) if by_rows else (EVERY, slice(start, stop))
            return Strip(rows, columns, lambda transposed: forms[transposed == by_rows])

        size = max(_SPARSE_STRIP_CELLS, _SPARSE_STRIP_LINES * width)
        count = 1 if x.nnz < size / 4 else 4 * -(-x.nnz // (4 * size))  # a multiple of 4 suits most numbers of threads
        ends = x.indptr.searchsorted(np.arange(1, count) * x.nnz // count)
        return [strip(*span) for span in pairwise(np.unique([0, *ends, len(x.indptr) - 1]).tolist())]


Cells = DenseCells | SparseCells


def _sparse_totals(strip: Any) -> tuple[Floats, Floats]:
    cells = type(strip)((strip.data.astype(float), strip.indices.copy(), strip.indptr.copy()), shape=strip.shape)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    ones, values = np.ones(cells.shape[0]), cells.data
    sums = ones @ cells
    cells.data = values * values
    squares = ones @ cells
    norms = np.sqrt(squares)
    if not has_safe_size(cells.data):
        cells.data = values
        norms[:] = 0
        np.hypot.at(norms, cells.tocoo().col, values)
    return sums, norms
