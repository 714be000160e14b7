"""A logarithm of some columns only."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import e, log, nan
from typing import Self

import numpy as np

from pcaparity.steps import regression
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, membership
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Positions, Prepared
from pcaparity.steps.selection.subsets import all_subsets
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.log import BASES, Log

_SAME_MEAN = 1e-6  # relative; enough for a centre that was computed in float32
_MOST_GUESSED = 30  # columns


@dataclass(frozen=True)
class LogColumns(Step):
    """`columns` are positions in the data."""

    columns: frozenset[int]
    log: Log

    cause = "log-transform"
    omitted = "took no logarithm"
    rarity = 1.4
    changes = Aspect.VALUES
    depends = Aspect.VALUES
    degree = nan

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        p = len(x.columns)
        if x.is_sparse or not 1 < p <= regression.MOST_COLUMNS:
            return
        for rarity, columns, kind in _guesses(x, clues):
            if 0 < len(chosen := x.columns[list(columns)]) < p:
                yield rarity, cls(frozenset(chosen.tolist()), kind)

    def apply(self, x: Prepared) -> Prepared | None:
        chosen = self._positions(x)
        part = None if x.is_sparse else x.take_columns(chosen)
        if (logged := part and self.log.apply(part)) is None:
            return None
        values = x.values.copy()
        values[:, chosen] = logged.values
        return x.with_values(values)

    def describe(self, x: Prepared) -> str:
        return f"{self.log.describe(x)} of {named(x.column_names, sorted(self.columns), 'column')} only"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        marks = membership(x, self._positions(x), rows=False)
        yield assign("logged", marks.python, marks.r)
        python, r = self.log.call("x.loc[:, logged]"), self.log.call("x[, logged]")
        yield CodePair(f"x.loc[:, logged] = np.{python}", f"x[, logged] <- {r}")

    def _positions(self, x: Prepared) -> Positions:
        return np.flatnonzero(np.isin(x.columns, list(self.columns)))


def _guesses(x: Prepared, clues: Clues) -> Iterator[tuple[float, Iterable[int], Log]]:
    lowest, p = x.statistics.limits[0], len(x.columns)
    center, scores = clues.center_of(x), clues.scores_of(x)
    if center is not None and np.allclose(center, x.statistics.mean, rtol=_SAME_MEAN, atol=0):
        return
    for pseudocount in (0.0, 1.0):
        possible, natural = np.flatnonzero(lowest > -pseudocount), Log(pseudocount)
        if center is not None:
            clues.spend(2 * x.values.size)
            means = np.nanmean(np.log(x.values[:, possible] + pseudocount), axis=0)
            for base in BASES:
                is_logged = np.isclose(center[possible], means / log(base), rtol=_SAME_MEAN, atol=0)
                yield 0.0, possible[is_logged], Log(pseudocount, base)
        read = None if scores is None else _read_off_scores(x, clues, possible, pseudocount)
        subsets: list[tuple[float, Iterable[int]]] = [] if read is None else [(0.0, read)]
        if read is None and p <= _MOST_GUESSED and not (scores and len(x.rows) >= 2 * p + regression.SPARE_ROWS):
            # A pseudocount is seldom added to a column that needs none.
            needless = 0.8 * (pseudocount and len(possible) == (lowest > 0).sum())
            subsets += [
                (size + 0.6 + needless, possible[list(s)]) for size in (1, 2) for s in all_subsets(len(possible), size)
            ]
        for rarity, columns in subsets:
            yield from (
                (rarity + (1.0 if rarity else 0.1) * (base != e), columns, replace(natural, base=base))
                for base in BASES
            )


def _read_off_scores(x: Prepared, clues: Clues, possible: Positions, pseudocount: float) -> Positions | None:
    """Regressed on each column and on its logarithm, the scores depend on only one of the two."""
    p, scores = len(x.columns), clues.scores
    values = x.head(8 * p + 200)
    if scores is None or len(values) < 2 * p + regression.SPARE_ROWS:
        return None
    table = np.column_stack([values, np.log(values[:, possible] + pseudocount)])
    clues.spend(table.size * (20 + p / 2))
    if (fit := regression.exact_fit(table, scores.take(slice(len(table))))) is None:
        return None
    effects = np.abs(fit[1:] * table.std(axis=0)[:, None]).max(axis=1)
    return np.asarray(possible[effects[p:] > effects[possible]])
