"""Scaled columns that count unequally, as with FactoMineR's `col.w`: each is multiplied by the root of its weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, number
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.factors import Factors, describe_factors, factors_code, per_column, read_factors

# Weights that differ from column to column must be numbers that someone could have typed: within this relative error of
# this many digits. Otherwise every unknown scaling would pass for a weighting. They decide verdicts.
WEIGHT_DIGITS, WEIGHT_ERROR = 3, 1e-4


@dataclass(frozen=True)
class ColumnWeights(Step):
    """With `unweighted_loadings`, the loadings are divided by those roots again, as FactoMineR and ade4 report them."""

    roots: Factors
    unweighted_loadings: bool = False

    cause = "weights"
    omitted = "used no weights"
    rarity = 0.9
    changes = Aspect.VALUES
    depends = Aspect.NOTHING
    can_come_earlier = False

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        for rarity, roots in read_factors(x, clues) if x.standardized else ():
            # One constant for all columns is a matter of the divisor or the report, and no weighting.
            if (len(roots) < len(x.columns) or len({root for _, root in roots}) > 1) and _were_chosen(roots, x):
                yield rarity, cls(roots)
                yield from [(rarity, cls(roots, unweighted_loadings=True))] * (clues.loadings is not None)

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or not x.standardized:
            return None
        roots = per_column(x, self.roots)
        return x.with_values(x.values * roots, loading_divisors=roots if self.unweighted_loadings else None)

    def describe(self, x: Prepared) -> str:
        return f"weighted {describe_factors(x, self.roots, power=2)}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        return factors_code(x, self.roots)

    def after_code(self, x: Prepared, scaling: Scaling) -> list[CodePair]:
        if not self.unweighted_loadings:
            return []
        listed = ", ".join(map(number, per_column(x, self.roots)))
        unweighted = f"fit = fit.result.replace(loadings=fit.loadings.div([{listed}], axis=0))"
        return [CodePair(unweighted, f"fit$rotation <- fit$rotation / c({listed})")]

    @property
    def choice(self) -> Factors:
        return self.roots


def _were_chosen(roots: Factors, x: Prepared) -> bool:
    weights = {root**2 for _, root in roots}
    are_grouped = np.count_nonzero(np.diff(np.log(sorted(weights))) > WEIGHT_ERROR) < max(2, len(x.columns) // 2)
    return bool(are_grouped) or all(
        any(abs(float(f"{number:.{WEIGHT_DIGITS}g}") / number - 1) <= WEIGHT_ERROR for number in (weight, 1 / weight))
        for weight in weights
    )
