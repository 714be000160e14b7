"""A centred and scaled table that is never formed: the centre and the scale enter each product instead."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import add

import numpy as np
from numpy.typing import DTypeLike

from pcaparity.numerics.blocks import Floats, NotFiniteError, column_norms, slices
from pcaparity.numerics.cells import Cells, DenseCells, SparseCells, totals, totals_about
from pcaparity.numerics.standardize import Choice, given, require_varying
from pcaparity.numerics.strips import EVERY, Strip, over_strips

# A column's mean is subtracted from each cell, not from the total, where it is this many times the column's spread.
_CANCELS_SQUARES = 4.0  # A sum of squares would lose a digit.
_CANCELS_PRODUCTS = 64.0  # A product would lose two, which is less than its round-off is allowed to grow.

# Cells centred at a time, to stay in the cache. Slicing a sparse matrix has a fixed cost, so its pieces are larger.
_PIECE_CELLS, _SPARSE_PIECE_CELLS = 130_000, 500_000


@dataclass(frozen=True)
class Implicit:
    """Z = (cells − offset) × weights, by columns. The centred and scaled table is `size` × Z, and Z has length 1.

    If `is_transposed`, as a wide table is at first, the methods speak of its transpose.
    """

    cells: Cells
    offset: Floats
    weights: Floats
    size: float
    center: Floats | None
    scale: Floats | None
    spreads: Floats  # the sd of each centred and scaled column
    is_transposed: bool

    @classmethod
    def of(cls, cells: Cells, center: Choice, scale: Choice) -> Implicit:
        n, p = cells.shape
        shift, rest, spread = _moments(cells)
        origin = shift + rest if center is True else given(center)
        level = np.zeros(p) if origin is None else origin
        if center is not True:
            spread = np.hypot(spread, shift - level + rest)
        norms = spread * math.sqrt(n)
        divisors = require_varying(norms / math.sqrt(max(1, n - 1))) if scale is True else given(scale)
        units = np.ones(p) if divisors is None else divisors
        size = float(column_norms((norms / units)[:, None])[0])
        if not size < np.inf:
            raise NotFiniteError
        kept = np.where((np.abs(level) / _CANCELS_PRODUCTS > spread) & (spread > 0), shift, 0.0)
        offset = shift - kept + rest if center is True else level - kept
        weights = np.divide(1 / units, size, out=np.zeros(p), where=spread > 0)
        spreads = norms / np.abs(units) / math.sqrt(max(1, n - 1))
        return cls(cells.shifted(kept), offset, weights, size, origin, divisors, spreads, n < p)

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[self.is_transposed], self.cells.shape[not self.is_transposed]

    def held_as(self, transposed: bool) -> Implicit:
        return replace(self, is_transposed=transposed)

    def for_iteration(self, spare_bytes: float) -> Implicit:
        """The same table, held so that `gram_times` is quickest."""
        if isinstance(self.cells, DenseCells):
            return self.held_as(not self.cells.by_rows)
        return replace(self, cells=self.cells.with_transposes(spare_bytes))

    def times(self, factor: Floats, *, transposed: bool = False) -> Floats:
        if transposed == self.is_transposed:
            weighted = np.multiply(factor, self.weights[:, None], order="C")
            product = self.cells.times(weighted)
            product -= self.offset @ weighted
            return product
        factor = np.ascontiguousarray(factor)
        return self._by_column(self.cells.times(factor, transposed=True), factor.sum(axis=0), EVERY)

    def gram_times(self, factor: Floats) -> Floats:
        """Z'Z times the factor. Where the strips allow it, that is one pass, which uses each twice."""
        is_split = isinstance(self.cells, SparseCells) and self.cells.dense is not None
        if is_split or self.cells.by_rows == self.is_transposed:
            return self.times(self.times(factor), transposed=True)
        start = factor if self.is_transposed else factor * self.weights[:, None]
        level = start.sum(axis=0) if self.is_transposed else self.offset @ start

        def work(strips: Sequence[Strip]) -> Floats:
            """The product with the cells, and in a last row what the offset takes off it."""
            sums = np.zeros((len(factor) + 1, factor.shape[1]))
            for strip in strips:
                block = strip.read(self.is_transposed)
                if self.is_transposed:
                    image = self._by_column(block @ start, level, strip.columns) * self.weights[strip.columns, None]
                    sums[-1] += self.offset[strip.columns] @ image
                else:
                    image = block @ start - level
                    sums[-1] += image.sum(axis=0)
                sums[:-1] += (block.T if isinstance(block, np.ndarray) else strip.read(not self.is_transposed)) @ image
            return sums

        sums = over_strips(self.cells.strips, work, add)
        return sums[:-1] - sums[-1] if self.is_transposed else self._by_column(sums[:-1], sums[-1], EVERY)

    def blocks(self, rows: range, size: int, dtype: DTypeLike) -> Iterator[Floats]:
        """Each block of these rows, dense, in a buffer that the next block overwrites."""
        width = self.shape[1]
        buffer = np.empty((min(size, len(rows)), width), dtype, order="F" if self.is_transposed else "C")
        piece = max(1, (_PIECE_CELLS if isinstance(self.cells, DenseCells) else _SPARSE_PIECE_CELLS) // width)
        for where in slices(rows, size):
            block = buffer[: where.stop - where.start]
            for part in slices(range(where.start, where.stop), piece):
                lines, columns = (EVERY, part) if self.is_transposed else (part, EVERY)
                target = block[part.start - where.start : part.stop - where.start]
                centred = self.cells.block(lines, columns) - self.offset[columns]
                np.multiply(centred, self.weights[columns], out=target.T if self.is_transposed else target)
            yield block

    def _by_column(self, product: Floats, sums: Floats, columns: slice) -> Floats:
        """Turn the cells' transpose times a factor, whose columns have these sums, into the table's. In place."""
        offset = self.offset[columns, None]
        for some in slices(range(len(product)), max(1, _PIECE_CELLS // len(sums))):
            product[some] -= offset[some] * sums
        product *= self.weights[columns, None]
        return product


def _moments(cells: Cells) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, as a shift and the rest, and the root mean square of its deviations."""
    n, p = cells.shape
    shift, (sums, norms) = np.zeros(p), totals(cells)
    # A second pass takes large means off, and a third what rounding left of a constant column.
    for passes_left in (2, 1, 0):
        if not (np.isfinite(sums).all() and np.isfinite(norms).all()):
            raise NotFiniteError
        rest, level = sums / n, norms / math.sqrt(n)
        spread = np.sqrt(np.maximum(level - np.abs(rest), 0)) * np.sqrt(level + np.abs(rest))
        far = np.flatnonzero((np.abs(rest) / _CANCELS_SQUARES > spread) & (shift + rest != shift))
        if not (far.size and passes_left):
            break
        shift[far] += rest[far]
        sums[far], norms[far] = totals_about(cells, far, shift[far])
    return shift, rest, spread
