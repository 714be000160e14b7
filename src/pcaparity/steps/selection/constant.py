"""Leaving out the columns that do not vary."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, learning_rows
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Positions, Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count


@dataclass(frozen=True)
class DropConstant(Step):
    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.1
    changes = Aspect.COLUMNS
    depends = Aspect.ROWS
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        # Only loadings can show it: a constant column adds nothing to the scores or the variances.
        if clues.n_columns is not None and clues.n_columns < len(x.columns):
            yield 0.0, cls()

    def choose(self, spread: Floats) -> Positions:
        """The columns to keep, from any numbers that are zero only for constant ones."""
        return np.flatnonzero(spread)

    def apply(self, x: Prepared) -> Prepared | None:
        return x.take_columns(self.choose(x.statistics.spread))

    def describe(self, x: Prepared) -> str:
        constant = x.columns[x.statistics.spread == 0]
        used = f"{len(x.columns) - len(constant):,} of {count(len(x.columns), 'column')}"
        return f"used {used}, leaving out constant ones (not {named(x.column_names, constant, 'column')})"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        table = learning_rows(x)
        varies = f"apply({table.r}, 2, function(v) diff(range(v, na.rm = TRUE))) > 0"
        yield assign("x", f"x.loc[:, {table.python}.nunique() > 1]", f"x[, {varies}, drop = FALSE]")
