"""Library sizes as edgeR corrects them: by the trimmed mean of M values (TMM; Robinson and Oshlack 2010), by the
median ratio to the columns' geometric means (RLE), or by the upper quartile.

edgeR's `cpm(log = TRUE)` adds a prior count of 2, in proportion to each library's size. Apart from a constant that
centring removes, that is this step with the mean size as its target, and then log2(x + 2).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import sparse

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, at_rows, number
from pcaparity.steps.normalization.size_factors import LOG_RATIOS, log_ratios
from pcaparity.steps.prepared import Mask, Prepared
from pcaparity.steps.statistics import Cells
from pcaparity.steps.step import Aspect, Step

_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05  # of each tail, as edgeR's defaults
Method = Literal["TMM", "RLE", "upper-quartile", "uncorrected"]

_METHODS: dict[Method, float] = {"TMM": 0.0, "RLE": 0.8, "upper-quartile": 0.8}
_VOOM_RARITY, _SPARSE_RARITY = 0.6, 1.0
_FACTOR = CodePair(
    """\
def middle(v, trim):
    ranks, cut = pd.Series(v).rank().to_numpy(), np.floor(len(v) * trim)
    return (ranks >= cut + 1) & (ranks <= len(v) - cut)
def tmm(row, size, reference, reference_size):
    both = (row > 0) & (reference > 0)
    a, b = row[both] / size, reference[both] / reference_size
    ratios, weights = np.log2(a / b), 1 / ((1 - a) / row[both] + (1 - b) / reference[both])
    kept = middle(ratios, 0.3) & middle(np.log2(a) + np.log2(b), 0.05)
    return np.average(ratios[kept], weights=weights[kept]) if kept.any() else 0""",
    """\
middle <- function(v, trim) rank(v) >= floor(length(v) * trim) + 1 & rank(v) <= length(v) - floor(length(v) * trim)
tmm <- function(row, size, reference, reference_size) {
  both <- row > 0 & reference > 0
  a <- row[both] / size; b <- reference[both] / reference_size
  ratios <- log2(a / b); weights <- 1 / ((1 - a) / row[both] + (1 - b) / reference[both])
  kept <- middle(ratios, 0.3) & middle(log2(a) + log2(b), 0.05)
  if (any(kept)) weighted.mean(ratios[kept], weights[kept]) else 0
}""",
)


@dataclass(frozen=True)
class LibrarySizes(Step):
    """Each row is divided by its corrected size, and multiplied by `target` or by the mean of those sizes.

    With `unfiltered`, the sizes to correct are the totals from before columns were dropped, which edgeR keeps by
    default. With `voom`, 0.5 is first added to each count and 1 to each size.
    """

    target: float | Literal["mean"]
    method: Method = "TMM"
    unfiltered: bool = False
    voom: bool = False

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.9
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.COLUMNS | Aspect.VALUES
    work = 40  # It ranks each row twice.
    degree = 0

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if not x.has_counts or x.normalized:
            return
        variants = [(rarity, cls(1e6, method)) for method, rarity in _METHODS.items()]
        variants += [(rarity + 0.1, cls("mean", method)) for method, rarity in _METHODS.items()]
        variants += [(_VOOM_RARITY, cls(1e6, method, voom=True)) for method in ("TMM", "uncorrected")]
        if len(x.columns) < len(x.column_names):
            variants += [(rarity, replace(step, unfiltered=True)) for rarity, step in variants]
        yield from ((rarity + _SPARSE_RARITY * x.is_sparse, step) for rarity, step in variants)

    def apply(self, x: Prepared) -> Prepared | None:
        if x.normalized or x.shift is not None or x.gaps is not None or x.values.min() < 0:
            return None
        if not (totals := self._totals(x)).all() or not np.isfinite(logs := self._log_factors(x, totals)).all():
            return None
        sizes = totals * 2 ** (logs - logs.mean()) + self.voom
        if self.voom:
            if (values := x.dense()) is None:
                return None
            x = x.with_values(values + 0.5)
        return x.times_rows((sizes.mean() if self.target == "mean" else self.target) / sizes)

    def describe(self, x: Prepared) -> str:
        target = "the mean size" if self.target == "mean" else f"{self.target:,.10g}"
        size = "library size" if self.method == "uncorrected" else f"{self.method}-corrected library size"
        size += " (from before columns were dropped)" * self.unfiltered
        return (
            "added 0.5 to each count, as voom does, and " * self.voom + f"scaled each row from its {size} to {target}"
        )

    def code(self, x: Prepared) -> Iterator[CodePair]:
        totals = CodePair("x.to_numpy().sum(axis=1)", "rowSums(x)")
        totals = at_rows(x, CodePair("raw.to_numpy().sum(axis=1)", "rowSums(raw)")) if self.unfiltered else totals
        yield assign("sizes", totals.python, totals.r)
        if self.method != "uncorrected":
            yield from self._factor_code(x)
            yield assign("sizes", "sizes * 2 ** (logs - logs.mean())", "sizes * 2^(logs - mean(logs))")
        python, r = ("sizes.mean()", "mean(sizes)") if self.target == "mean" else (number(self.target),) * 2
        counts, sizes = ("(x + 0.5)", "(sizes + 1)") if self.voom else ("x", "sizes")
        yield assign("x", f"{counts}.div({sizes}, axis=0) * {python}", f"{counts} / {sizes} * {r}")

    def _totals(self, x: Prepared) -> Floats:
        return x.dataset.totals[x.transposed][x.rows] if self.unfiltered else x.row_totals()

    def _log_factors(self, x: Prepared, totals: Floats) -> Floats:
        """To the base 2. Not finite where the method cannot be used."""
        if self.method == "uncorrected":
            return np.zeros(len(totals))
        if self.method == "RLE":
            ratios = log_ratios(x)
            sizes = np.nan if ratios is None else np.median(np.exp(ratios), axis=1) / totals
            return np.asarray(np.log2(sizes))
        counts = sparse.csr_array(x.values)
        if self.method == "upper-quartile":
            return np.asarray(np.log2(_upper_quartiles(counts) / totals))
        at = _reference_row(counts, totals)
        reference = counts[[at]].toarray()[0]
        rows = zip(_by_row(counts, counts.data), _by_row(counts, counts.indices), totals, strict=True)
        return np.array([_log_factor(row, size, reference[columns], totals[at]) for row, columns, size in rows])

    def _factor_code(self, x: Prepared) -> Iterator[CodePair]:
        if self.method == "RLE":
            yield from LOG_RATIOS
            python, r = "np.exp(ratios).median(axis=1).to_numpy()", "apply(exp(ratios), 1, median)"
        elif self.method == "upper-quartile":
            python, r = "np.quantile(x.loc[:, x.any()], 0.75, axis=1)", "apply(x[, colSums(x) > 0], 1, quantile, 0.75)"
        else:
            at = _reference_row(sparse.csr_array(x.values), self._totals(x))
            yield _FACTOR
            yield assign("at", f"{at}  # edgeR's reference row", f"{at + 1}  # edgeR's reference row")
            yield assign(
                "logs",
                "np.array([tmm(row, size, x.to_numpy()[at], sizes[at]) for row, size in zip(x.to_numpy(), sizes)])",
                "sapply(seq_along(sizes), function(i) tmm(x[i, ], sizes[i], x[at, ], sizes[at]))",
            )
            return
        yield assign("logs", f"np.log2({python} / sizes)", f"log2({r} / sizes)")


def _by_row(counts: Cells, stored: np.ndarray) -> list[np.ndarray]:
    return np.split(stored, counts.indptr[1:-1])


def _upper_quartiles(counts: Cells) -> Floats:
    """Of each row, over the columns that are not all zero. The cells that are not stored sort first."""
    p = np.count_nonzero(counts.sum(axis=0))
    rows = (np.append(0.0, np.sort(row)) for row in _by_row(counts, counts.data))
    return np.array([np.interp(0.75 * (p - 1), np.arange(p - len(row), p), row) for row in rows])


def _reference_row(counts: Cells, totals: Floats) -> int:
    """The row whose upper quartile is most typical. Where most of those are zero, the richest row."""
    quartiles = _upper_quartiles(counts) / totals
    if not np.median(quartiles):
        return int(counts.sqrt().sum(axis=1).argmax())
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def _log_factor(row: Floats, size: float, reference: Floats, reference_size: float) -> float:
    both = (row > 0) & (reference > 0)
    a, b = row[both] / size, reference[both] / reference_size
    ratios, variances = np.log2(a / b), (1 - a) / row[both] + (1 - b) / reference[both]
    kept = _middle(ratios, _RATIO_TRIM) & _middle(np.log2(a) + np.log2(b), _ABUNDANCE_TRIM)
    return float(np.average(ratios[kept], weights=1 / variances[kept])) if kept.any() else 0.0


def _middle(values: Floats, trim: float) -> Mask:
    """Tied values share their mean rank."""
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks, cut = (np.cumsum(sizes) - (sizes - 1) / 2)[tie], np.floor(len(values) * trim)
    return np.asarray((ranks >= cut + 1) & (ranks <= len(values) - cut))
