"""The statistics of each column of a dense or a sparse table. Rows count by their weights, and missing cells not."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, column_norms, slices

type Cells = Any  # a float64 array, or a SciPy CSR array

BLOCK_CELLS = 100_000  # A block of this size stays in the cache. A copy of a large table costs more than the sums.


class ColumnStatistics(ABC):
    """`n` is the number of rows with any weight. The weights add up to it."""

    def __init__(self, values: Cells, weights: Floats | None) -> None:
        if weights is not None and not weights.all():
            values, weights = values[np.flatnonzero(weights)], weights[weights != 0]
        self._values, self._weights = values, weights
        self.n: int = values.shape[0]

    @property
    @abstractmethod
    def mean(self) -> Floats: ...

    @property
    @abstractmethod
    def spread(self) -> Floats:
        """The length of each centred column."""

    @property
    @abstractmethod
    def limits(self) -> tuple[Floats, Floats]:
        """The least and the greatest value."""

    @property
    def counts(self) -> Any:
        """The cells that are present."""
        return self.n

    def sd(self, ddof: int = 1) -> Floats:
        return np.asarray(self.spread / np.sqrt(np.maximum(self.counts - ddof, 1)))


class DenseStatistics(ColumnStatistics):
    def __init__(self, values: Floats, weights: Floats | None, gaps: NDArray[np.bool_] | None) -> None:
        super().__init__(values, weights)
        self._has_gaps = gaps is not None

    @cached_property
    def counts(self) -> Any:
        return (~np.isnan(self._values)).sum(axis=0) if self._has_gaps else self.n

    @cached_property
    def mean(self) -> Floats:
        # Summed from one of its own values, so that a constant column's is exact and a large one loses no digits.
        origin = self.limits[0] if self._has_gaps else self._values[0]
        weights = np.ones(self.n) if self._weights is None else self._weights
        return np.asarray(origin + sum(weights[rows] @ block for rows, block in self._less(origin)) / self.counts)

    @cached_property
    def spread(self) -> Floats:
        by_block = [column_norms(block) for block in self.centred_blocks()]
        return column_norms(np.array(by_block)) if by_block[1:] else by_block[0]

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        return np.fmin.reduce(self._values, axis=0), np.fmax.reduce(self._values, axis=0)

    @cached_property
    def quartiles(self) -> Floats:
        """Three rows, interpolated as R and NumPy do by default."""
        ordered = np.array(self._values.T, order="C")
        ordered.sort()  # several times quicker than np.quantile; NaN goes last
        last = np.broadcast_to(self.counts, len(ordered))[:, None] - 1
        below, quarters = np.divmod(np.array([1, 2, 3]) * last, 4)
        low, high = (np.take_along_axis(ordered, at, axis=1) for at in (below, np.minimum(below + 1, last)))
        return np.asarray((low + (high - low) * quarters / 4).T)

    @cached_property
    def median_deviation(self) -> Floats:
        return np.asarray(DenseStatistics(np.abs(self._values - self.quartiles[1]), None, None).quartiles[1])

    @cached_property
    def scatter(self) -> Floats:
        """The centred sums of squares and products."""
        return np.asarray(sum(block.T @ block for block in self.centred_blocks()))

    def centred_blocks(self) -> Iterator[Floats]:
        """Each row is multiplied by the root of its weight."""
        for rows, block in self._less(self.mean):
            yield block if self._weights is None else block * np.sqrt(self._weights[rows, None])

    def _less(self, origin: Floats) -> Iterator[tuple[slice, Floats]]:
        for rows in slices(range(self.n), max(16, BLOCK_CELLS // len(origin))):
            block = self._values[rows] - origin
            yield rows, np.nan_to_num(block, copy=False) if self._has_gaps else block


class SparseStatistics(ColumnStatistics):
    def __init__(self, values: Cells, weights: Floats | None, shift: Floats | None) -> None:
        super().__init__(values, weights)
        self._shift = 0.0 if shift is None else shift

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self._stored_mean + self._shift)

    @cached_property
    def spread(self) -> Floats:
        # The stored cells and the zeros are summed apart, so that no large sums cancel.
        mean, stored = self._stored_mean, self._values
        deviations = mean[stored.indices]
        squares = self._sums(np.square(np.subtract(stored.data, deviations, out=deviations), out=deviations))
        zeros = np.maximum(self.n - self._sums(np.ones_like(stored.data)), 0.0)
        return np.asarray(np.sqrt(squares + zeros * mean**2))

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        by_column = self._values.tocsc()
        lowest, highest = (limit(axis=0).toarray().ravel() for limit in (by_column.min, by_column.max))
        return lowest + self._shift, highest + self._shift

    @cached_property
    def _stored_mean(self) -> Floats:
        return self._sums(self._values.data) / self.n

    def _sums(self, cells: Floats) -> Floats:
        """By column, of one number for each stored cell."""
        weights = np.ones(self.n) if self._weights is None else self._weights
        return np.asarray(with_cells(self._values, cells).T @ weights)


def with_cells(sparse: Cells, cells: Floats) -> Cells:
    """A sparse table with other numbers in its stored cells."""
    return type(sparse)((cells, sparse.indices, sparse.indptr), shape=sparse.shape)
