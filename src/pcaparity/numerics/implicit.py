"""A centred and scaled table that is never formed: the centre and the scale enter each product instead."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pcaparity.numerics.blocks import Floats, NotFiniteError, column_norms
from pcaparity.numerics.cells import EVERY, Cells
from pcaparity.numerics.standardize import Choice, given, require_varying

# A column's mean is subtracted from each cell, not from the total, where it is this many times the column's spread.
_CANCELS_SQUARES = 4.0  # A sum of squares would lose a digit.
_CANCELS_PRODUCTS = 64.0  # A product would lose two, which is less than its round-off is allowed to grow.


@dataclass(frozen=True)
class Implicit:
    """Z = (cells − offset) × weights, by columns. The centred and scaled table is `size` × Z, and Z has length 1.

    Z is held upright, with its longer side as rows: if `is_wide`, the methods speak of its transpose.
    """

    cells: Cells
    offset: Floats
    weights: Floats
    size: float
    center: Floats | None
    scale: Floats | None

    @classmethod
    def of(cls, cells: Cells, center: Choice, scale: Choice) -> "Implicit":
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
        return cls(cells.shifted(kept), offset, weights, size, origin, divisors)

    @property
    def is_wide(self) -> bool:
        return self.cells.shape[0] < self.cells.shape[1]

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.cells.shape), min(self.cells.shape)

    def times(self, factor: Floats, *, transposed: bool = False) -> Floats:
        if transposed == self.is_wide:
            weighted = np.multiply(factor, self.weights[:, None], order="C")
            product = self.cells.times(weighted)
            product -= self.offset @ weighted
            return product
        factor = np.ascontiguousarray(factor)
        product = self.cells.times(factor, transposed=True)
        product -= np.outer(self.offset, np.ones(len(factor)) @ factor)
        product *= self.weights[:, None]
        return product

    def rows(self, where: slice, dtype: DTypeLike = float) -> NDArray[np.floating]:
        """These rows as a new dense array."""
        rows, columns = (EVERY, where) if self.is_wide else (where, EVERY)
        block: Floats = self.cells.block(rows, columns) - self.offset[columns]
        block *= self.weights[columns]
        return (block.T if self.is_wide else block).astype(dtype, copy=False)


def _moments(cells: Cells) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, as a shift and the rest, and the root mean square of its deviations."""
    n, p = cells.shape
    shift = np.zeros(p)
    for _ in range(3):  # The second pass takes large means off, and the third what rounding left of a constant column.
        sums, norms = cells.shifted(shift).totals()
        if not (np.isfinite(sums).all() and np.isfinite(norms).all()):
            raise NotFiniteError
        rest, level = sums / n, norms / math.sqrt(n)
        spread = np.sqrt(np.maximum(level - np.abs(rest), 0)) * np.sqrt(level + np.abs(rest))
        better = np.where(np.abs(rest) / _CANCELS_SQUARES > spread, shift + rest, shift)
        measured, shift = shift, better
        if (better == measured).all():
            break
    return measured, rest, spread
