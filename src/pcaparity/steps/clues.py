"""What a result shows of how its table was prepared. A clue only proposes a step: the proof decides."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.prepared import Positions, Prepared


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

    def take(self, index: Any) -> "Rounded":
        return Rounded(self.values[index], None if self.rounding is None else self.rounding[index])


@dataclass(frozen=True, eq=False)
class Clues:
    """What the result does not show is None. `rows` and `columns` are where its labels put it in the data."""

    n_rows: int | None
    n_columns: int | None
    rows: Positions | None
    columns: Positions | None
    scores: Rounded | None
    is_rounded: bool
    spend: Callable[[float], None]  # charges the search for work, in cells

    def scores_of(self, x: Prepared) -> Rounded | None:
        """The scores, if they can be those of the rows of `x`, one for one."""
        fits = self.scores is not None and len(self.scores.values) == len(x.rows) and x.scored is None
        return self.scores if fits else None
