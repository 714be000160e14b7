"""Leaving out the rows, or the columns, that have a missing cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Mask, Positions, Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count


@dataclass(frozen=True)
class OmitRows(Step):
    cause = "missing-values"
    omitted = "had no missing cells"
    rarity = 0.0
    changes = Aspect.ROWS | Aspect.GAPS
    depends = Aspect.COLUMNS
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        # Also where only a column that was left out has gaps: the rows may have gone first.
        if x.gaps is not None or (clues.n_rows != len(x.rows) and len(x.columns) < len(x.column_names)):
            yield 0.0, cls()

    def choose(self, gaps: Mask) -> Positions:
        """The rows to keep."""
        return np.flatnonzero(~gaps.any(axis=1))

    def apply(self, x: Prepared) -> Prepared | None:
        return None if x.gaps is None else x.take_rows(self.choose(x.gaps))

    def describe(self, x: Prepared) -> str:
        return f"dropped {count(0 if x.gaps is None else int(x.gaps.any(axis=1).sum()), 'row')} with a missing cell"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", "x.dropna()", "x[complete.cases(x), , drop = FALSE]")


@dataclass(frozen=True)
class OmitColumns(Step):
    cause = "missing-values"
    omitted = "had no missing cells"
    rarity = 0.2
    changes = Aspect.COLUMNS | Aspect.GAPS
    depends = Aspect.ROWS
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.gaps is not None:
            yield 0.0, cls()

    def choose(self, has_gaps: Mask) -> Positions:
        """The columns to keep, given which have a missing cell."""
        return np.flatnonzero(~has_gaps)

    def apply(self, x: Prepared) -> Prepared | None:
        return None if x.gaps is None else x.take_columns(self.choose(np.asarray(x.gaps.any(axis=0))))

    def describe(self, x: Prepared) -> str:
        return f"dropped {count(0 if x.gaps is None else int(x.gaps.any(axis=0).sum()), 'column')} with a missing cell"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", "x.dropna(axis=1)", "x[, colSums(is.na(x)) == 0, drop = FALSE]")
