"""Leaving out some columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps import regression
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, membership
from pcaparity.steps.names import named
from pcaparity.steps.prepared import ADDED, Mask, Positions, Prepared
from pcaparity.steps.selection.subsets import all_subsets
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_CLEAR_GAP = 20  # between the slopes of the columns that were used and those that are only round-off


@dataclass(frozen=True)
class DropColumns(Step):
    """`dropped` are positions in the data."""

    dropped: frozenset[int]

    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.5
    changes = Aspect.COLUMNS
    depends = Aspect.NOTHING
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        for rarity, columns in _guesses(x, clues):
            if dropped := frozenset(x.columns[list(columns)].tolist()):
                yield rarity, cls(dropped)

    def apply(self, x: Prepared) -> Prepared | None:
        return x.take_columns(np.flatnonzero(~self._marks(x)))

    def describe(self, x: Prepared) -> str:
        dropped = x.columns[self._marks(x)]
        used = f"{len(x.columns) - len(dropped):,} of {count(len(x.columns), 'column')}"
        return f"used {used} (not {named(x.column_names, dropped, 'column')})"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        marks = membership(x, np.flatnonzero(self._marks(x)), rows=False)
        yield assign("x", f"x.loc[:, ~{marks.python}]", f"x[, !{marks.r}, drop = FALSE]")

    def _marks(self, x: Prepared) -> Mask:
        return np.isin(x.columns, np.fromiter(self.dropped, np.intp, len(self.dropped)))


def _guesses(x: Prepared, clues: Clues) -> Iterator[tuple[float, Iterable[int]]]:
    p, kept = len(x.columns), clues.n_columns
    if clues.columns is not None:
        yield 0.1, np.flatnonzero(~np.isin(x.columns, [*clues.columns, ADDED]))
    elif kept is None:
        yield from ((0.4, unused) for unused in _unused_by_scores(x, clues))
        yield from ((1.1, [0]), (1.1, [p - 1]))
        yield from ((1.7 + p / 250, column) for column in all_subsets(p, 1))
    elif kept < p:
        yield from ((0.0, unused) for unused in _unused_by_scores(x, clues) if len(unused) == p - kept)
        yield from ((0.3, range(kept, p)), (0.3, range(p - kept)))
        yield from ((1.5, columns) for columns in all_subsets(p, p - kept))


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
            effects = np.abs(fit[1:] * table.std(axis=0)[:, None]).max(axis=1)
            rising = np.sort(np.maximum(effects, 1e-13 * effects.max()))
            if (gaps := rising[1:] / rising[:-1]).max() > _CLEAR_GAP:
                yield from (np.flatnonzero(effects <= rising[cut]) for cut in np.argsort(-gaps)[:2])
