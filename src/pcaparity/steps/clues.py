"""What a result shows of how its table was prepared. A clue only proposes a step: the proof decides."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.prepared import ADDED, Positions, Prepared

# A parameter that is read off a result makes one of its numbers fit for free. This many must fit for each, since the
# numbers of a PCA are not independent: unit length and right angles fix up to half of them. It decides verdicts.
CELLS_PER_PARAMETER = 8


@dataclass(frozen=True, eq=False)
class Rounded:
    """Numbers with one column a component, and how far rounding may have moved each. Variances are one row."""

    values: Floats
    rounding: Floats | None = None

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def bounds(self) -> Floats:
        """The rounding, or zeros."""
        return np.broadcast_to(0.0, self.values.shape) if self.rounding is None else self.rounding

    @cached_property
    def lengths(self) -> Floats:
        return column_norms(self.values)

    @cached_property
    def absolute_error(self) -> Floats:
        """The length by which rounding may have moved each column."""
        return np.zeros(self.width) if self.rounding is None else column_norms(self.rounding)

    @cached_property
    def relative_error(self) -> Floats:
        """The same as a share of the column's length; infinite for a column of zeros."""
        return np.where(self.lengths > 0, self.absolute_error / self.lengths, np.inf)

    def take(self, index: Any) -> Rounded:
        return Rounded(self.values[index], None if self.rounding is None else self.rounding[index])


@dataclass(frozen=True, eq=False)
class Clues:
    """What the result does not show is None. So are `scores` and `loadings` if they are only excerpts."""

    has_counts: bool  # whether the data began as counts
    spend: Callable[[float], None]  # charges the search for work, in cells; each call costs a little itself
    n_rows: int | None = None
    n_columns: int | None = None
    n_obs: int | None = None  # the rows that it says it learnt from
    rows: Positions | None = None  # where its labels put it in the data
    columns: Positions | None = None
    listed: Positions | None = None  # the lines of `scores` in the order in which the result lists them
    scores: Rounded | None = None
    loadings: Rounded | None = None
    sdev: Rounded | None = None
    center: Floats | None = None
    shown_rows: Callable[[Prepared], Positions | None] = lambda x: None  # the lines of x that an excerpt of scores has
    is_rounded: bool = True
    cells: int = 0  # how many numbers it holds

    def scores_of(self, x: Prepared) -> Rounded | None:
        """The scores, if they can be those of the rows of `x`, one for one."""
        return self.scores if self.scores is not None and len(self.scores.values) == len(x.rows) else None

    def center_of(self, x: Prepared) -> Floats | None:
        return self.center if self.center is not None and len(self.center) == len(x.columns) else None

    def labels_give_genes(self, x: Prepared) -> bool:
        """Whether to take the columns from the labels at once. On counts, each rule for them costs too much to try."""
        is_labelled = self.columns is not None and self.columns[0] != ADDED
        return is_labelled and x.gaps is None and (self.has_counts or x.is_sparse)

    def confirms(self, parameters: int) -> bool:
        """Whether the result has enough numbers to confirm so many parameters that were read off it."""
        return self.cells >= CELLS_PER_PARAMETER * parameters
