"""Library sizes corrected by the trimmed mean of M values (Robinson and Oshlack 2010), as edgeR does.

edgeR's `cpm(log = TRUE)` adds a prior count of 2, in proportion to each library's size. Apart from a constant that
centring removes, that is this step with the mean size as its target, and then log2(x + 2).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import Mask, Prepared
from pcaparity.steps.step import Aspect, Step

_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05  # of each tail, as edgeR's defaults
_FACTOR = CodePair(
    """\
def middle(v, trim):
    ranks, cut = pd.Series(v).rank().to_numpy(), np.floor(len(v) * trim)
    return (ranks >= cut + 1) & (ranks <= len(v) - cut)
def tmm(row, reference):
    both = (row > 0) & (reference > 0)
    a, b = row[both] / row.sum(), reference[both] / reference.sum()
    ratios, weights = np.log2(a / b), 1 / ((1 - a) / row[both] + (1 - b) / reference[both])
    kept = middle(ratios, 0.3) & middle(np.log2(a) + np.log2(b), 0.05)
    return np.average(ratios[kept], weights=weights[kept]) if kept.any() else 0""",
    """\
middle <- function(v, trim) rank(v) >= floor(length(v) * trim) + 1 & rank(v) <= length(v) - floor(length(v) * trim)
tmm <- function(row, reference) {
  both <- row > 0 & reference > 0
  a <- row[both] / sum(row); b <- reference[both] / sum(reference)
  ratios <- log2(a / b); weights <- 1 / ((1 - a) / row[both] + (1 - b) / reference[both])
  kept <- middle(ratios, 0.3) & middle(log2(a) + log2(b), 0.05)
  if (any(kept)) weighted.mean(ratios[kept], weights[kept]) else 0
}""",
)


@dataclass(frozen=True)
class Tmm(Step):
    """Each row is divided by its corrected size, and multiplied by `target` or by the mean of those sizes."""

    target: float | Literal["mean"]

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.9
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES
    work = 40  # It ranks each row twice.
    degree = 0

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.has_counts and not (x.is_sparse or x.normalized):
            yield from ((0.0, cls(1e6)), (0.1, cls("mean")))

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or x.gaps is not None or (x.values < 0).any() or not (totals := x.row_totals()).all():
            return None
        reference = x.values[_reference_row(x.values)]
        logs = np.array([_log_factor(row, reference) for row in x.values])
        sizes = totals * 2 ** (logs - logs.mean())
        return x.times_rows((sizes.mean() if self.target == "mean" else self.target) / sizes)

    def describe(self, x: Prepared) -> str:
        target = "the mean size" if self.target == "mean" else f"{self.target:,.10g}"
        return f"scaled each row from its TMM-corrected library size to {target}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        at = _reference_row(x.values)
        yield _FACTOR
        yield assign(
            "logs",
            f"np.array([tmm(row, x.to_numpy()[{at}]) for row in x.to_numpy()])  # row {at} is edgeR's reference",
            f"apply(x, 1, tmm, x[{at + 1}, ])  # row {at + 1} is edgeR's reference",
        )
        yield assign(
            "sizes", "x.sum(axis=1).to_numpy() * 2 ** (logs - logs.mean())", "rowSums(x) * 2^(logs - mean(logs))"
        )
        python, r = ("sizes.mean()", "mean(sizes)") if self.target == "mean" else (number(self.target),) * 2
        yield assign("x", f"x.div(sizes, axis=0) * {python}", f"x / sizes * {r}")


def _reference_row(counts: Floats) -> int:
    """The row whose upper quartile is most typical. Where most of those are zero, the richest row."""
    quartiles = np.quantile(counts[:, counts.any(axis=0)], 0.75, axis=1) / counts.sum(axis=1)
    if not np.median(quartiles):
        return int(np.sqrt(counts).sum(axis=1).argmax())
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def _log_factor(row: Floats, reference: Floats) -> float:
    both = (row > 0) & (reference > 0)
    a, b = row[both] / row.sum(), reference[both] / reference.sum()
    ratios, variances = np.log2(a / b), (1 - a) / row[both] + (1 - b) / reference[both]
    kept = _middle(ratios, _RATIO_TRIM) & _middle(np.log2(a) + np.log2(b), _ABUNDANCE_TRIM)
    return float(np.average(ratios[kept], weights=1 / variances[kept])) if kept.any() else 0.0


def _middle(values: Floats, trim: float) -> Mask:
    """Tied values share their mean rank."""
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks, cut = (np.cumsum(sizes) - (sizes - 1) / 2)[tie], np.floor(len(values) * trim)
    return np.asarray((ranks >= cut + 1) & (ranks <= len(values) - cut))
