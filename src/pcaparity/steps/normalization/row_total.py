"""Scaling each row to one total."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step

Target = float | Literal["median", "mean"]

_TARGETS: dict[Target, float] = {1e6: 0.0, 1.0: 0.05, 1e4: 0.1, "median": 0.2, "mean": 0.3, 100.0: 0.6, 1e3: 1, 1e5: 1}
# Areas and concentrations are normalised too, mostly to 1: often in a table of many peaks, and seldom otherwise.
# Either way a plain logarithm comes first, which matters where the table is so large that few recipes are tried.
_OF_PEAKS, _OF_MEASUREMENTS, _LEAST_PEAKS = 0.65, 1.5, 20
_NAMES: dict[Target, str] = {1e6: " (counts per million)", 1.0: " (proportions)", 100.0: " (percentages)"}


@dataclass(frozen=True)
class RowTotal(Step):
    """Each row is scaled to sum to `target`: a number, or the median or the mean of the rows' totals."""

    target: Target

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.4
    changes = Aspect.VALUES
    depends = Aspect.COLUMNS | Aspect.VALUES
    degree = 0

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.is_non_negative and len(x.columns) > 1 and not x.normalized:
            not_counts = _OF_PEAKS if len(x.columns) >= _LEAST_PEAKS else _OF_MEASUREMENTS
            for target, rarity in _TARGETS.items():
                yield rarity if x.has_counts else not_counts + (rarity + 1) * (target != 1), cls(target)

    def apply(self, x: Prepared) -> Prepared | None:
        totals = x.row_totals()
        if not (totals > 0).all():
            return None
        factors = (getattr(np, self.target)(totals) if isinstance(self.target, str) else self.target) / totals
        return None if (factors == 1).all() else x.times_rows(factors)

    @property
    def parameter(self) -> float | None:
        return None if isinstance(self.target, str) else self.target

    def with_parameter(self, value: float) -> Self:
        return replace(self, target=value)

    def describe(self, x: Prepared) -> str:
        if isinstance(self.target, str):
            return f"scaled each row to the {self.target} row total"
        return f"scaled each row to a total of {self.target:,.10g}{_NAMES.get(self.target, '')}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("totals", "x.sum(axis=1)", f"rowSums(x{', na.rm = TRUE' * (x.gaps is not None)})")
        if isinstance(self.target, str):
            python, r = f" * totals.{self.target}()", f" * {self.target}(totals)"
        else:
            python = r = f" * {number(self.target)}" * (self.target != 1)
        yield assign("x", f"x.div(totals.to_numpy(), axis=0){python}", f"x / totals{r}")
