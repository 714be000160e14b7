"""Median-of-ratios size factors (Anders and Huber 2010), as DESeq2 estimates them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step


@dataclass(frozen=True)
class SizeFactors(Step):
    """Only the columns with no zero count towards the factors."""

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.7
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.has_counts and not (x.is_sparse or x.normalized):
            yield 0.0, cls()

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or not (positive := (x.values > 0).all(axis=0)).any():
            return None
        logs = np.log(x.values[:, positive])
        return x.times_rows(np.exp(-np.median(logs - logs.mean(axis=0), axis=1)))

    def describe(self, x: Prepared) -> str:
        return "divided each row by its median-of-ratios size factor"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign(
            "logs", "np.log(x.loc[:, (x > 0).all()])", "log(x[, colSums(x > 0, na.rm = TRUE) == nrow(x), drop = FALSE])"
        )
        yield assign(
            "factors",
            "np.exp((logs - logs.mean()).median(axis=1))",
            "exp(apply(sweep(logs, 2, colMeans(logs)), 1, median))",
        )
        yield assign("x", "x.div(factors.to_numpy(), axis=0)", "x / factors")
