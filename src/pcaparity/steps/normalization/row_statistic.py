"""Dividing each row by its median, its median quotient (PQN; Dieterle and others 2006) or its length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step

Statistic = Literal["length", "median", "quotient"]


@dataclass(frozen=True)
class _Divisor:
    words: str
    of: Callable[[Floats], Floats]
    python: str
    r: str


_DIVISORS: dict[Statistic, _Divisor] = {
    "length": _Divisor(
        "its length, as the chord transform and scikit-learn's Normalizer do",
        lambda values: column_norms(values.T),
        "np.sqrt((x**2).sum(axis=1))",
        "sqrt(rowSums(x^2))",
    ),
    "median": _Divisor(
        "its median", lambda values: np.median(values, axis=1), "x.median(axis=1)", "apply(x, 1, median)"
    ),
    "quotient": _Divisor(
        "the median of its ratios to the column medians (probabilistic quotient normalisation)",
        lambda values: np.median(values / np.median(values, axis=0), axis=1),
        "(x / x.median()).median(axis=1)",
        'apply(sweep(x, 2, apply(x, 2, median), "/"), 1, median)',
    ),
}
_RARER = 1.1  # of all but the chord transform of counts, which ecologists often use
_LEAST_FOR_MEDIAN = 10  # columns. Medians are taken of spectra and peak tables, not of a few measurements.


@dataclass(frozen=True)
class RowStatistic(Step):
    statistic: Statistic

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.9
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES
    work = 6
    degree = 0

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if not (x.normalized or x.is_sparse) and len(x.columns) > 1:
            yield _RARER * (not x.has_counts), cls("length")
            if len(x.columns) >= _LEAST_FOR_MEDIAN and x.is_non_negative:
                yield from ((_RARER, cls("median")), (_RARER, cls("quotient")))

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or x.gaps is not None:
            return None
        divisors = _DIVISORS[self.statistic].of(x.values)
        return x.times_rows(1 / divisors) if (np.isfinite(divisors) & (divisors > 0)).all() else None

    def describe(self, x: Prepared) -> str:
        return f"divided each row by {_DIVISORS[self.statistic].words}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        divisor = _DIVISORS[self.statistic]
        yield assign("x", f"x.div({divisor.python}.to_numpy(), axis=0)", f"x / {divisor.r}")
