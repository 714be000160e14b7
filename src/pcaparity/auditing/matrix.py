"""A prepared matrix, with the column statistics that centre and scale it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pcaparity.auditing.recipe import POWERS, Scaling
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats, column_norms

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
    def _centring(self) -> tuple[Floats, Floats]:
        # From the first row, so that a constant column becomes exactly zero and large means lose no digits.
        centred = self.values - self.values[0]
        drift = np.ones(len(centred)) @ centred / len(centred)
        centred -= drift
        return self.values[0] + drift, centred

    @property
    def mean(self) -> Floats:
        return self._centring[0]

    @property
    def centred(self) -> Floats:
        return self._centring[1]

    @cached_property
    def spread(self) -> Floats:
        """The length of each centred column."""
        return column_norms(self.centred)

    @cached_property
    def scatter(self) -> Floats:
        return self.centred.T @ self.centred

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
