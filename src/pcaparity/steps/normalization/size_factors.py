"""Size factors: by the median of ratios (Anders and Huber 2010), as DESeq2 estimates them, or as Seurat's CLR does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.log import Log

LOG_RATIOS = (
    assign(
        "logs", "np.log(x.loc[:, (x > 0).all()])", "log(x[, colSums(x > 0, na.rm = TRUE) == nrow(x), drop = FALSE])"
    ),
    assign("ratios", "logs - logs.mean()", "sweep(logs, 2, colMeans(logs))"),
)
_SEURAT_RARITY = 0.8


@dataclass(frozen=True)
class SizeFactors(Step):
    """Seurat's CLR of each cell is its factor, and then log(x + 1)."""

    method: Literal["median-of-ratios", "Seurat's CLR"] = "median-of-ratios"

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.7
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.has_counts and not x.normalized:
            yield from ((0.0, cls()), (_SEURAT_RARITY, cls("Seurat's CLR")))

    def apply(self, x: Prepared) -> Prepared | None:
        if self.method == "Seurat's CLR":
            logs = Log(1.0).apply(x)
            return logs and x.times_rows(np.exp(-logs.row_totals() / len(x.columns)))
        ratios = log_ratios(x)
        return None if ratios is None else x.times_rows(np.exp(-np.median(ratios, axis=1)))

    def describe(self, x: Prepared) -> str:
        if self.method == "Seurat's CLR":
            return "divided each row by the geometric mean of its counts plus 1, as Seurat's CLR does"
        return "divided each row by its median-of-ratios size factor"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        if self.method == "Seurat's CLR":
            yield assign("factors", "np.exp(np.log1p(x).sum(axis=1) / x.shape[1])", "exp(rowMeans(log1p(x)))")
        else:
            yield from LOG_RATIOS
            yield assign("factors", "np.exp(ratios.median(axis=1))", "exp(apply(ratios, 1, median))")
        yield assign("x", "x.div(factors.to_numpy(), axis=0)", "x / factors")


def log_ratios(x: Prepared) -> Floats | None:
    """Of each cell to its column's geometric mean, in the columns that have no zero. None if all have one."""
    positive = np.flatnonzero((x.values > 0).sum(axis=0) == len(x.rows))
    if x.shift is not None or not len(positive):
        return None
    cells = x.values[:, positive]
    logs = np.log(cells.toarray() if x.is_sparse else cells)
    return np.asarray(logs - logs.mean(axis=0))
