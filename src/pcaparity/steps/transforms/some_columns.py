"""A logarithm or a square root of some columns only."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import nan
from typing import ClassVar, Self

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.steps import regression
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, membership
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Positions, Prepared
from pcaparity.steps.selection.subsets import all_subsets
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.log import Log
from pcaparity.steps.transforms.root import Root

_SAME_MEAN = 1e-6  # relative; enough for a centre that was computed in float32
_MOST_GUESSED = 30  # columns


@dataclass(frozen=True)
class _OfColumns(Step):
    """`columns` are positions in the data."""

    columns: frozenset[int]
    transform: Log | Root

    changes = Aspect.VALUES
    depends = Aspect.VALUES
    degree = nan
    transforms: ClassVar[tuple[Log | Root, ...]]
    guess_rarity: ClassVar[float]  # of columns that nothing points to

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        p, center = len(x.columns), clues.center_of(x)
        if x.is_sparse or not 1 < p <= regression.MOST_COLUMNS:
            return
        if center is not None and np.allclose(center, x.statistics.mean, rtol=_SAME_MEAN, atol=0):
            return
        for transform in cls.transforms:
            for rarity, columns, variant in _guesses(x, clues, transform, cls.guess_rarity):
                if 0 < len(chosen := x.columns[list(columns)]) < p:
                    yield rarity, cls(frozenset(chosen.tolist()), variant)

    def apply(self, x: Prepared) -> Prepared | None:
        chosen = self._positions(x)
        part = None if x.is_sparse else x.take_columns(chosen)
        if (changed := part and self.transform.apply(part)) is None:
            return None
        values = x.values.copy()
        values[:, chosen] = changed.values
        return x.with_values(values)

    def describe(self, x: Prepared) -> str:
        return f"{self.transform.describe(x)} of {named(x.column_names, sorted(self.columns), 'column')} only"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        marks = membership(x, self._positions(x), rows=False)
        yield assign("some", marks.python, marks.r)
        python, r = self.transform.call("x.loc[:, some]"), self.transform.call("x[, some]")
        yield CodePair(f"x.loc[:, some] = np.{python}", f"x[, some] <- {r}")

    def _positions(self, x: Prepared) -> Positions:
        return np.flatnonzero(np.isin(x.columns, list(self.columns)))


class LogColumns(_OfColumns):
    cause, omitted = Log.cause, Log.omitted
    rarity, guess_rarity = 1.4, 0.6
    transforms = (Log(0.0), Log(1.0))


class RootColumns(_OfColumns):
    cause, omitted = Root.cause, Root.omitted
    rarity, guess_rarity = 1.9, 1.6
    transforms = (Root(),)


def _guesses(
    x: Prepared, clues: Clues, transform: Log | Root, guess_rarity: float
) -> Iterator[tuple[float, Iterable[int], Log | Root]]:
    lowest, p = x.statistics.limits[0], len(x.columns)
    center, scores = clues.center_of(x), clues.scores_of(x)
    added = transform.pseudocount if isinstance(transform, Log) else 0.0
    possible = np.flatnonzero(lowest > -added if isinstance(transform, Log) else lowest >= 0)

    def changed(values: Floats) -> Floats:
        return np.asarray((np.log if isinstance(transform, Log) else np.sqrt)(values[:, possible] + added))

    if center is not None:
        clues.spend(2 * x.values.size)
        means = np.nanmean(changed(x.values), axis=0)
        for _, variant, factor in transform.multiples():
            yield 0.0, possible[np.isclose(center[possible], means * factor, rtol=_SAME_MEAN, atol=0)], variant
    read = None if scores is None else _read_off_scores(x, clues, possible, changed)
    subsets: list[tuple[float, Iterable[int]]] = [] if read is None else [(0.0, read)]
    if read is None and p <= _MOST_GUESSED and not (scores and len(x.rows) >= 2 * p + regression.SPARE_ROWS):
        # A pseudocount is seldom added to a column that needs none.
        rarity = guess_rarity + 0.8 * (added and len(possible) == (lowest > 0).sum())
        subsets += [(size + rarity, possible[list(s)]) for size in (1, 2) for s in all_subsets(len(possible), size)]
    for rarity, columns in subsets:
        for _, variant, _ in transform.multiples():
            yield rarity + (1.0 if rarity else 0.1) * (variant != transform), columns, variant


def _read_off_scores(
    x: Prepared, clues: Clues, possible: Positions, changed: Callable[[Floats], Floats]
) -> Positions | None:
    """Regressed on each column and on its transform, the scores depend on only one of the two."""
    p, scores = len(x.columns), clues.scores
    values = x.head(8 * p + 200)
    if scores is None or len(values) < 2 * p + regression.SPARE_ROWS:
        return None
    table = np.column_stack([values, changed(values)])
    clues.spend(table.size * (20 + p / 2))
    if (fit := regression.exact_fit(table, scores.take(slice(len(table))))) is None:
        return None
    spreads = table.std(axis=0)
    weighted = fit[1:] * spreads[:, None]
    effects = np.abs(weighted).max(axis=1)
    is_stronger = effects[p:] > effects[possible]
    return np.asarray(possible[is_stronger])
