"""Keeping the columns of most variance."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, learning_rows
from pcaparity.steps.prepared import Positions, Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_USUAL_COUNTS = (500, 1000, 2000, 100, 5000)
_OTHER_COUNTS = (*range(2, 11), 20, 25, 30, 50, 150, 200, 250, 300, 400, 750, 1500, 2500, 3000, 4000, 10_000)
_LEAST_COLUMNS = 11  # With fewer, every count is tried anyway.
_SAMPLED_ROWS = 16  # enough that two vectors are not parallel on them by chance
_PARALLEL = 1e-5  # 1 - cosine


@dataclass(frozen=True)
class TopVariance(Step):
    """`order` is that of the columns afterwards: as in the data, or by falling or rising variance."""

    count: int
    order: Literal["data", "falling", "rising"] = "data"

    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.3
    changes = Aspect.COLUMNS
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        p, kept = len(x.columns), clues.n_columns
        if kept is None:
            for rarity, counts in ((0.5, _read_off_scores(x, clues)), (0.9, _USUAL_COUNTS), (2.1, _OTHER_COUNTS)):
                yield from ((rarity, cls(count)) for count in counts if count < p)
        elif kept < p:
            # Among few choices, that of most variance is often a coincidence. Naming the columns is safer.
            yield 0.4 * (p - kept == 1 or (p < _LEAST_COLUMNS and clues.columns is not None)), cls(kept)
            if clues.columns is None:
                yield from ((0.0, cls(kept, "falling")), (0.1, cls(kept, "rising")))

    def choose(self, spread: Floats) -> Positions:
        """The columns to keep, from any numbers that rise with their variances. Ties go to the earlier column."""
        falling = np.argsort(-spread, kind="stable")[: self.count]
        return {"data": np.sort(falling), "falling": falling, "rising": falling[::-1]}[self.order]

    def apply(self, x: Prepared) -> Prepared | None:
        chosen = x.take_columns(self.choose(x.statistics.sd()))
        # A side that never had to deal with the missing cells may as well have filled them first.
        return None if chosen is None or (chosen.gaps is None) != (x.gaps is None) else chosen

    def describe(self, x: Prepared) -> str:
        return f"used the {self.count:,} of {count(len(x.columns), 'column')} with most variance"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        table = learning_rows(x)
        python = f'np.argsort(-{table.python}.var().to_numpy(), kind="stable")[:{self.count}]'
        r = f"order(-apply({table.r}, 2, var, na.rm = TRUE))[1:{self.count}]"
        if self.order == "data":
            python, r = f"np.sort({python})", f"sort({r})"
        elif self.order == "rising":
            python, r = f"{python}[::-1]", f"rev({r})"
        yield assign("x", f"x.iloc[:, {python}]", f"x[, {r}, drop = FALSE]")

    @property
    def choice(self) -> Hashable:
        return replace(self, order="data")


def _read_off_scores(x: Prepared, clues: Clues) -> Iterator[int]:
    """The count for which PC1's scores t are an eigenvector: the sum of z (z't) over the columns z is parallel to t."""
    scores = clues.scores_of(x)
    if scores is None or x.gaps is not None or len(x.columns) < _LEAST_COLUMNS:
        return
    clues.spend(x.values.size / 2 + 8 * _SAMPLED_ROWS * len(x.columns))
    mean, spread = x.statistics.mean, x.statistics.spread
    falling = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    unit = scores.values[:, :1] / scores.lengths[0]
    products = x.transposed_times(unit)[:, 0] - mean * unit.sum()
    terms = ((x.head(_SAMPLED_ROWS) - mean) * products)[:, falling]
    sampled = unit[:_SAMPLED_ROWS, 0] / np.linalg.norm(unit[:_SAMPLED_ROWS])
    for weights in (1.0, spread[falling] ** -2) if len(falling) else ():  # unscaled, and scaled
        sums = np.cumsum(terms * weights, axis=1)
        cosines = np.nan_to_num(sampled @ sums / column_norms(sums))
        if cosines.max() > 1 - _PARALLEL:
            yield int(cosines.argmax()) + 1
