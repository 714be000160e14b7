"""Leaving out some columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from pcaparity.steps import regression
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, are_distinct_names, assign, membership
from pcaparity.steps.names import named
from pcaparity.steps.prepared import ADDED, Mask, Positions, Prepared
from pcaparity.steps.selection.subsets import all_subsets
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_MOST_BREAKS = 100  # between kept and dropped columns, which take two lines of positions
_CLEAR_GAP = 20  # between the slopes of the columns that were used and those that are only round-off


@dataclass(frozen=True)
class DropColumns(Step):
    """`dropped` are positions in the data. `by_labels` if the result's own labels name the others."""

    dropped: frozenset[int]
    by_labels: bool = field(default=False, compare=False)

    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.0
    changes = Aspect.COLUMNS
    depends = Aspect.NOTHING
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        for rarity, columns in _guesses(x, clues):
            if dropped := frozenset(x.columns[list(columns)].tolist()):
                yield rarity, cls(dropped, by_labels=clues.columns is not None)

    def apply(self, x: Prepared) -> Prepared | None:
        return x.take_columns(np.flatnonzero(~self._marks(x)))

    def describe(self, x: Prepared) -> str:
        dropped = x.columns[self._marks(x)]
        used = f"{len(x.columns) - len(dropped):,} of {count(len(x.columns), 'column')}"
        return f"used {used}" + f" (not {named(x.column_names, dropped, 'column')})" * (not self.chosen(x))

    def code(self, x: Prepared) -> Iterator[CodePair]:
        if self.chosen(x):
            # Seurat writes - for _, and read.csv writes a dot for both.
            python = 'x.columns.str.replace("_", "-").isin([name.replace("_", "-") for name in chosen])'
            r = 'make.names(chartr("_", "-", colnames(x))) %in% make.names(chartr("_", "-", chosen))'
            if not any("_" in name or not name.isalnum() for name in x.column_names[x.columns]):
                python, r = "x.columns.isin(chosen)", "make.names(colnames(x)) %in% make.names(chosen)"
            yield CodePair(*["# chosen: the variables' names in this side's loadings"] * 2)
            yield assign("x", f"x.loc[:, {python}]", f"x[, {r}, drop = FALSE]")
            return
        marks = membership(x, np.flatnonzero(self._marks(x)), rows=False)
        yield assign("x", f"x.loc[:, ~{marks.python}]", f"x[, !{marks.r}, drop = FALSE]")

    def chosen(self, x: Prepared) -> tuple[str, ...]:
        """The names of the columns that are kept, if they are too many and too scattered for a snippet to list."""
        marks = self._marks(x)
        is_long = self.by_labels and np.count_nonzero(np.diff(marks)) > _MOST_BREAKS and ADDED not in x.columns
        is_safe = is_long and not isinstance(x.column_names, pd.RangeIndex)
        is_safe = is_safe and are_distinct_names(
            x.column_names.map(lambda n: n.replace("_", "-") if isinstance(n, str) else n)
        )
        return tuple(x.column_names[x.columns[~marks]]) if is_safe else ()

    def _marks(self, x: Prepared) -> Mask:
        return np.isin(x.columns, np.fromiter(self.dropped, np.intp, len(self.dropped)))


def _guesses(x: Prepared, clues: Clues) -> Iterator[tuple[float, Iterable[int]]]:
    p, kept = len(x.columns), clues.n_columns
    if clues.columns is not None:
        yield 0.0 if clues.labels_give_genes(x) else 0.6, np.flatnonzero(~np.isin(x.columns, [*clues.columns, ADDED]))
    elif kept is None:
        yield from ((0.9, unused) for unused in _unused_by_scores(x, clues))
        yield from ((1.6, [0]), (1.6, [p - 1]))
        yield from ((2.2 + p / 250, column) for column in all_subsets(p, 1))
    elif kept < p:
        yield from ((0.5, unused) for unused in _unused_by_scores(x, clues) if len(unused) == p - kept)
        yield from ((0.8, range(kept, p)), (0.8, range(p - kept)))
        yield from ((2.0, columns) for columns in all_subsets(p, p - kept))


def _unused_by_scores(x: Prepared, clues: Clues) -> Iterator[Positions]:
    """The columns that the scores do not depend on."""
    p = len(x.columns)
    if clues.scores is None or not 1 < p <= regression.MOST_COLUMNS:
        return
    if clues.scores_of(x) is None and x.gaps is not None:  # The incomplete rows may be dropped later.
        x = x.take_rows(np.flatnonzero(~x.gaps.any(axis=1))) or x
    if (scores := clues.scores_of(x)) is None:
        return
    values = x.head(4 * p + 200)
    sample = np.flatnonzero(np.isfinite(values).all(axis=1))
    for table in regression.with_logarithms(values[sample]) if len(sample) >= p + regression.SPARE_ROWS else ():
        clues.spend(table.size * (20 + p / 4))
        if (fit := regression.exact_fit(table, scores.take(sample))) is not None:
            spreads = table.std(axis=0)
            weighted = fit[1:] * spreads[:, None]
            effects = np.abs(weighted).max(axis=1)
            rising = np.sort(np.maximum(effects, 1e-13 * effects.max()))
            if (gaps := rising[1:] / rising[:-1]).max() > _CLEAR_GAP:
                yield from (np.flatnonzero(effects <= rising[cut]) for cut in np.argsort(-gaps)[:2])
