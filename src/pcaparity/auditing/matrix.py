"""A prepared matrix, with the column statistics that centre and scale it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.auditing.recipe import POWERS, Scaling
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats, column_norms, slices

BLOCK_CELLS = 100_000
EXTRA = -1  # the position of a column that the data does not have


@dataclass(frozen=True, eq=False)
class Matrix:
    """Finite `values`, from these `rows` and `columns` of the data. `filled` marks the cells that were missing."""

    values: Floats
    rows: Positions
    columns: Positions
    filled: NDArray[np.bool_] | None = None

    def take(self, kept: Positions) -> "Matrix":
        filled = None if self.filled is None else self.filled[:, kept]
        return Matrix(self.values.take(kept, axis=1), self.rows, self.columns[kept], filled)

    @cached_property
    def mean(self) -> Floats:
        # From the first row, so that a constant column's is exact and a large one loses no digits.
        sums = sum(np.ones(len(block)) @ block for block in self._less(self.values[0]))
        return np.asarray(self.values[0] + sums / len(self.values))

    @cached_property
    def spread(self) -> Floats:
        """The length of each centred column."""
        return column_norms(np.array([column_norms(block) for block in self._less(self.mean)]))

    @cached_property
    def scatter(self) -> Floats:
        return np.asarray(sum(block.T @ block for block in self._less(self.mean)))

    def _less(self, shift: Floats) -> Iterator[Floats]:
        """In blocks that stay in the cache: a copy of a large table costs more than the arithmetic."""
        n, p = self.values.shape
        return (self.values[rows] - shift for rows in slices(range(n), max(16, BLOCK_CELLS // p)))

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        return self.values.min(axis=0), self.values.max(axis=0)

    @cached_property
    def quartiles(self) -> Floats:
        ordered = np.array(self.values.T, order="C")
        ordered.sort()  # several times quicker than np.quantile's partitions
        below, share = np.divmod(np.array([1, 2, 3]) * (len(self.values) - 1), 4)
        low, high = ordered[:, below], ordered[:, below + 1]
        return np.asarray((low + (high - low) * share / 4).T)

    @cached_property
    def reach(self) -> tuple[float, float]:
        """How many sd the furthest values lie below and above their column's mean."""
        sd = self.scale(Scaling(scale="sd"))
        return float(((self.mean - self.limits[0]) / sd).max()), float(((self.limits[1] - self.mean) / sd).max())

    def standardized(self, divisor: Any) -> Floats:
        """Centred, and divided by the sd with this divisor."""
        values = self.values - self.mean
        values *= np.sqrt(divisor) / np.where(self.spread > 0, self.spread, 1.0)
        return values

    def center(self, scaling: Scaling) -> Floats:
        match scaling.center:
            case "mean":
                return self.mean
            case "min":
                return self.limits[0]
            case "median":
                return np.asarray(self.quartiles[1])
            case "none":
                return np.zeros_like(self.mean)

    def scale(self, scaling: Scaling) -> Floats:
        """With n - 1. A column with no spread is left as it is, as scikit-learn leaves it."""
        n = len(self.values)
        match scaling.scale:
            case "none":
                return np.ones_like(self.mean)
            case "rms":
                scale = np.hypot(self.spread, self.mean * np.sqrt(n)) / np.sqrt(n - 1)
            case "range":
                scale = self.limits[1] - self.limits[0]
            case "max":
                scale = np.maximum(-self.limits[0], self.limits[1])
            case "iqr":
                scale = self.quartiles[2] - self.quartiles[0]
            case name:
                scale = (self.spread / np.sqrt(n - 1)) ** POWERS[name]
        return np.where(scale > 0, scale, 1.0)
