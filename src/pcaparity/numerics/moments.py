"""Each column's mean, variance and range, accumulated over blocks of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats


@dataclass(frozen=True)
class ColumnMoments:
    """Of the cells that are not NaN. `norm` is the root of the sum of squared deviations, which cannot overflow."""

    rows: int
    count: NDArray[np.intp]
    mean: Floats
    norm: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats) -> ColumnMoments:
        low, high = (extreme.reduce(values, axis=0, initial=np.nan) for extreme in (np.fmin, np.fmax))
        missing = np.isnan(values)
        count = len(values) - np.count_nonzero(missing, axis=0)
        # Measured from the minimum, in a power of two near the range, the squares neither overflow nor underflow.
        unit = np.ldexp(0.5, np.frexp(high / 2 - low / 2)[1])
        with np.errstate(over="ignore", invalid="ignore"):
            deviations = values - low
            deviations /= unit
            np.copyto(deviations, 0, where=missing)
            mean = deviations.sum(axis=0) / np.maximum(count, 1)
            deviations -= mean
            np.copyto(deviations, 0, where=missing)
            norm = np.where(count, unit * np.sqrt(np.einsum("ij,ij->j", deviations, deviations)), 0.0)
            return cls(len(values), count, np.where(count, low + unit * mean, 0.0), norm, low, high)

    @classmethod
    def of_sparse(cls, values: Any) -> ColumnMoments:
        """Of a CSR matrix without gaps or repeated entries."""
        (n, p), columns = values.shape, values.indices
        low, high = (extreme(axis=0).toarray().ravel() for extreme in (values.min, values.max))
        mean = np.where(low < high, np.bincount(columns, values.data, p) / n, low)
        zeros = n - np.bincount(columns, minlength=p)
        squares = np.bincount(columns, (values.data - mean[columns]) ** 2, p) + zeros * mean**2
        return cls(n, np.full(p, n), mean, np.sqrt(squares), low, high)

    def merge(self, other: ColumnMoments) -> ColumnMoments:
        mean, between = pooled(self.count, self.mean, other.count, other.mean)
        norm = np.hypot(np.hypot(self.norm, other.norm), between)
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return ColumnMoments(self.rows + other.rows, self.count + other.count, mean, norm, low, high)

    @property
    def sd(self) -> Floats:
        """With n − 1."""
        return self.norm / np.sqrt(np.maximum(self.count - 1, 1))


def pooled(n_a: NDArray[np.intp], mean_a: Floats, n_b: NDArray[np.intp], mean_b: Floats) -> tuple[Floats, Floats]:
    """The mean of two sets of rows together, and the deviation whose square their sums of squares gain.

    This is the update of Chan, Golub and LeVeque, in which no digits cancel.
    """
    share, shift = n_b / np.maximum(n_a + n_b, 1), mean_b - mean_a
    return mean_a + shift * share, shift * np.sqrt(n_a * share)
