"""A table on its way from the data to the PCA."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.statistics import Cells, ColumnStatistics, DenseStatistics, SparseStatistics, with_cells

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]
# What is multiplied by the loadings to give scores: the table as the PCA centred and scaled it; the same without
# centring; the table as it is; or, for rows that were not learnt from, those rows centred and scaled on their own.
Projection = Literal["centred", "scaled", "raw", "separately"]

ADDED = -1  # the position of a column that the data does not have
UNPAIRED = -2  # the position, in the other side's data, of a line that it does not have
MOST_DENSE_CELLS = 100_000_000  # 800 MB. A larger sparse table gets only the steps that keep it sparse.
GLANCE = 40  # rows, which are enough to tell what kind of numbers a table holds

_NO_ANNOTATIONS = pd.DataFrame()
_WHOLE_SHARE = 0.3
_BEYOND_LOGARITHMS = 100  # Estimated counts have zeros and large values. Their logarithms have only the zeros.


class Counterparts(NamedTuple):
    """For each of a dataset's rows, or columns, its position among the `names` of the other side's dataset."""

    names: pd.Index
    positions: Positions


@dataclass(frozen=True, eq=False)
class Dataset:
    """The user's data: its numbers, their names, and the columns that describe the rows without being variables."""

    values: Cells
    row_names: pd.Index
    column_names: pd.Index
    annotations: pd.DataFrame
    is_turned: bool = False  # whether the user's table lies the other way round
    row_counterparts: Counterparts | None = None  # set where labels do not pair the two sides' data
    column_counterparts: Counterparts | None = None
    remembered: dict[Hashable, Floats] = field(default_factory=dict, repr=False)  # costly sums that steps took of it

    @cached_property
    def totals(self) -> tuple[Floats, Floats]:
        """Of each row, and of each column."""
        return np.asarray(self.values.sum(axis=1)), np.asarray(self.values.sum(axis=0))


@dataclass(frozen=True, eq=False)
class Prepared:
    """The `values` at these `rows` and `columns` of the dataset, or of its transpose.

    Sparse values stay sparse when they are centred, because `shift` is added to each of their rows implicitly.
    """

    dataset: Dataset
    values: Cells
    rows: Positions
    columns: Positions
    shift: Floats | None = None
    gaps: Mask | None = None  # the missing cells, if there are any
    transposed: bool = False
    normalized: bool = False  # whether each row has been multiplied by a factor
    has_row_offsets: bool = False  # whether a logarithm has turned those factors into a constant added to each row
    standardized: bool = False
    weights: Floats | None = None  # how much each row counts in every statistic; 0 for a row that is only scored
    pairwise: Mask | None = None  # the cells that the covariances leave out, though they have been filled
    expressed: Positions | None = None  # the data's columns that passed a filter of low counts, if there was one
    projection: Projection = "centred"
    loading_divisors: Floats | None = None  # one for each column, by which the reported loadings are divided

    @classmethod
    def of(cls, dataset: Dataset) -> Prepared:
        values, (n, p) = dataset.values, dataset.values.shape
        is_complete = not isinstance(values, np.ndarray) or np.isfinite(np.ones(n) @ values).all()
        return cls(dataset, values, np.arange(n), np.arange(p), gaps=None if is_complete else _if_any(np.isnan(values)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def raw(self) -> Cells:
        """All the dataset's values, the same way round as these."""
        return self.dataset.values.T if self.transposed else self.dataset.values

    @property
    def row_names(self) -> pd.Index:
        """All that the dataset has, for `rows` to index."""
        return self.dataset.column_names if self.transposed else self.dataset.row_names

    @property
    def column_names(self) -> pd.Index:
        return self.dataset.row_names if self.transposed else self.dataset.column_names

    @property
    def annotations(self) -> pd.DataFrame:
        """Of all the dataset's rows. A transposed table has none."""
        return _NO_ANNOTATIONS if self.transposed else self.dataset.annotations

    @property
    def identity(self) -> tuple[object, ...]:
        """All that sets one table apart from another, but for its values."""
        arrays = (self.rows, self.columns, self.weights, self.pairwise, self.loading_divisors)
        return self.transposed, self.projection, *(None if array is None else hash(array.tobytes()) for array in arrays)

    @property
    def missing_cells(self) -> int:
        return 0 if self.gaps is None else int(self.gaps.sum())

    @cached_property
    def statistics(self) -> ColumnStatistics:
        if self.is_sparse:
            return SparseStatistics(self.values, self.weights, self.shift)
        return DenseStatistics(self.values, self.weights, self.gaps)

    @property
    def is_non_negative(self) -> bool:
        """Judged by the first rows, as `has_counts` is."""
        return not (self.head(GLANCE) < 0).any()

    @cached_property
    def has_counts(self) -> bool:
        """Whether the values look like counts, which need not be whole: some tools estimate them."""
        cells = self.head(GLANCE)
        positive = cells[cells > 0]
        if not self.is_non_negative or not positive.size:
            return False
        are_whole = (positive == positive.round()).mean() > _WHOLE_SHARE
        return bool(are_whole or ((cells == 0).any() and positive.max() > _BEYOND_LOGARITHMS))

    @cached_property
    def has_dosages(self) -> bool:
        """Whether the values look like genotypes, counted from 0 to 2."""
        highest = np.fmax.reduce(self.head(GLANCE), axis=None)
        return bool(highest == 2 and self.is_non_negative and not (self.statistics.mean > 2).any())

    def dense(self) -> Floats | None:
        """Every cell, not to be written to. None for a sparse table past MOST_DENSE_CELLS."""
        if isinstance(self.values, np.ndarray):
            return self.values
        if len(self.rows) * len(self.columns) > MOST_DENSE_CELLS:
            return None
        cells: Floats = self.values.toarray()
        return cells if self.shift is None else np.add(cells, self.shift, out=cells)

    def head(self, rows: int) -> Floats:
        """The first rows, dense."""
        block = self.values[:rows]
        return np.asarray(block.toarray() + (0 if self.shift is None else self.shift) if self.is_sparse else block)

    def block(self, rows: Positions, columns: Positions) -> Floats:
        """Those cells, dense."""
        cells = self.values[rows][:, columns]
        return np.asarray(
            cells.toarray() + (0 if self.shift is None else self.shift[columns]) if self.is_sparse else cells
        )

    def times(self, vectors: Floats) -> Floats:
        """The table times a matrix."""
        product = np.asarray(self.values @ vectors)
        return product if self.shift is None else product + self.shift @ vectors

    def transposed_times(self, vectors: Floats) -> Floats:
        """The table's transpose times a matrix."""
        product = np.asarray(self.values.T @ vectors if self.is_sparse else (vectors.T @ self.values).T)
        return product if self.shift is None else product + np.outer(self.shift, vectors.sum(axis=0))

    def row_totals(self) -> Floats:
        """Over the cells that are present."""
        totals = self.times(np.ones((len(self.columns), 1)))[:, 0] if self.gaps is None else np.nansum(self.values, 1)
        return np.asarray(totals, float)

    def times_rows(self, factors: Floats) -> Prepared | None:
        """With each row multiplied by its factor. None if they have been already."""
        if self.normalized:
            return None  # A second factor would undo the first, but for a constant.
        if self.is_sparse and self.shift is None:
            per_cell = np.repeat(factors, np.diff(self.values.indptr))
            return self.with_values(
                with_cells(self.values, np.multiply(per_cell, self.values.data, out=per_cell)), normalized=True
            )
        values = self.dense()
        return None if values is None else self.with_values(values * factors[:, None], normalized=True)

    def with_values(self, values: Cells, shift: Floats | None = None, **changes: Any) -> Prepared:
        return replace(self, values=values, shift=shift, **changes)

    def take_rows(self, kept: Positions) -> Prepared | None:
        """None if that is all of them, or too few for a PCA."""
        if not 2 <= len(kept) < len(self.rows):
            return None
        parts = {name: _taken(getattr(self, name), kept) for name in ("values", "rows", "weights", "pairwise")}
        return replace(self, **parts, gaps=_if_any(_taken(self.gaps, kept)))

    def take_columns(self, kept: Positions) -> Prepared | None:
        """None if that is all of them, or none."""
        if not 1 <= len(kept) < len(self.columns):
            return None
        parts = {
            name: _taken(getattr(self, name), kept, axis=-1) for name in ("values", "columns", "shift", "pairwise")
        }
        return replace(self, **parts, gaps=_if_any(_taken(self.gaps, kept, axis=-1)))


def _taken(array: Any, kept: Positions, axis: int = 0) -> Any:
    if array is None:
        return None
    if isinstance(array, np.ndarray):
        return array.take(kept, axis=axis)
    return array[kept] if axis == 0 else array[:, kept]


def _if_any(mask: Mask | None) -> Mask | None:
    return mask if mask is not None and mask.any() else None
