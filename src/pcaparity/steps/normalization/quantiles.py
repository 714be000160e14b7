"""Quantile normalisation: each cell becomes the mean, over the rows, of the cells that have its rank in their row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step

_LEAST_COLUMNS = 20  # It is used on arrays and peak tables, not on a few measurements.


@dataclass(frozen=True)
class EqualQuantiles(Step):
    """Tied cells get the value at their mean rank, as in limma."""

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 1.6
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES
    work = 30  # It sorts each row twice.

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if len(x.columns) >= _LEAST_COLUMNS and not (x.is_sparse or x.normalized):
            yield 0.0, cls()

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or x.gaps is not None or x.weights is not None:
            return None
        means = np.sort(x.values, axis=1).mean(axis=0)
        ranks = pd.DataFrame(x.values).rank(axis=1).to_numpy()
        return x.with_values(np.interp(ranks - 1, np.arange(len(means)), means))

    def describe(self, x: Prepared) -> str:
        return "gave all rows the same distribution (quantile normalisation)"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("means", "np.sort(x, axis=1).mean(axis=0)", "rowMeans(apply(x, 1, sort))")
        yield CodePair(
            "x = pd.DataFrame(np.interp(x.rank(axis=1) - 1, np.arange(len(means)), means), x.index, x.columns)",
            "x[] <- approx(means, xout = t(apply(x, 1, rank)))$y",
        )
