"""What follows from the quantities that a result holds: its sdev from its scores, and whether it whitens them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult, signed_root

# What the tools divide a sum of squared scores by. The others divide by n − 1.
_DIVIDE_BY_N = ("princomp", "FactoMineR::PCA", "ade4::dudi.pca", "prince.PCA")
_DIVIDE_BY_ONE = ("cmdscale", "ape::pcoa", "statsmodels.PCA")


@dataclass(frozen=True, eq=False)
class Values:
    """One number for each component, and how far rounding may have moved each."""

    numbers: Floats
    rounding: Floats

    def __len__(self) -> int:
        return len(self.numbers)

    def first(self, k: int) -> Values:
        return Values(self.numbers[:k], self.rounding[:k])

    def over(self, divisor: float) -> Values:
        return Values(self.numbers / divisor, self.rounding / divisor)


def stated(result: PCAResult, quantity: str) -> Values | None:
    """The result's own "sdev" or "proportions"."""
    series = getattr(result, quantity)
    return None if series is None else Values(series.to_numpy(), result.rounding.get(quantity, np.zeros(len(series))))


def roots(shares: Values) -> Values:
    """Numbers in proportion to the sdev."""
    root = signed_root(shares.numbers)
    return Values(root, np.sqrt(root * root + shares.rounding) - np.abs(root))


def most_components(n: int | None, p: int | None) -> float:
    """How many components of a centred table can have any variance."""
    return min((n or math.inf) - 1, p or math.inf)


def number_of_variables(result: PCAResult) -> int | None:
    loadings = None if "loadings" in result.excerpts else result.loadings
    by_variable = next((part for part in (loadings, result.center, result.scale) if part is not None), None)
    return None if by_variable is None else len(by_variable)


def number_of_rows(result: PCAResult) -> int | None:
    """The rows that were analysed. The empty rows that R's na.exclude adds to the scores do not count."""
    if result.scores is None or result.n_obs != len(result.scores):
        return result.n_obs
    return int(filled_rows(result.scores.to_numpy()).sum())


def filled_rows(scores: Floats) -> Any:
    filled = ~np.isnan(scores[:, 0])
    filled[~filled] = ~np.isnan(scores[~filled]).all(axis=1)
    return filled


def sdev_of(result: PCAResult, other: PCAResult) -> Values | None:
    """The result's own sdev. Failing that, the spread of unwhitened scores, with the divisor of the other side."""
    if result.sdev is not None:
        return stated(result, "sdev")
    lengths = _score_lengths(result)
    if lengths is None or is_whitened(result, other):
        return None
    return lengths.over(math.sqrt(_divisors(number_of_rows(result) or 1, other)[0]))


def without_singular_values(result: PCAResult, n: int) -> PCAResult:
    """With the sdev that its singular values give for n rows."""
    if not result.singular or (values := stated(result, "sdev")) is None:
        return result
    sdev = values.over(math.sqrt(max(1, n - 1)))
    return result.replace(sdev=sdev.numbers, rounding={**result.rounding, "sdev": sdev.rounding}, singular=False)


def is_whitened(result: PCAResult, other: PCAResult) -> bool | None:
    """As the result states, or as its scores show: they all have one spread, which no known sdev accounts for."""
    lengths = _score_lengths(result) if result.whitened is None else None
    if lengths is None:
        return result.whitened
    if any(_spreads_fit(result, lengths, side, side) for side in (result, other) if side.sdev is not None):
        return False
    present = lengths.numbers != 0  # whitening may leave a null component at zero
    found, rounding = lengths.numbers[present], lengths.rounding.max()
    if len(found) == 1:  # with no second column to equal, only a variance of 1 or a length of 1 shows whitening
        usual = np.sqrt(_divisors(number_of_rows(result) or 1))
        return bool((np.abs(found - usual) <= thresholds.EQUAL_SPREAD * usual + rounding).any())
    return bool(len(found) and np.ptp(found) <= thresholds.EQUAL_SPREAD * found.max() + 2 * rounding)


def scores_contradict_sdev(result: PCAResult, other: PCAResult, determined: int) -> bool:
    """Whether the first `determined` columns of the result's unwhitened scores lack the spread of its own sdev."""
    lengths = None if result.sdev is None else _score_lengths(result)
    if lengths is None or is_whitened(result, result):
        return False
    return not _spreads_fit(result, lengths.first(determined), result, result if result.tool else other)


def _score_lengths(result: PCAResult) -> Values | None:
    """The length of each column of scores, if they are the scores of all the rows."""
    if result.scores is None or "scores" in result.excerpts:
        return None
    scores = result.scores.to_numpy()
    filled = filled_rows(scores)
    if not filled.any() or filled.sum() != number_of_rows(result):
        return None
    rounding = result.rounding.get("scores")
    return Values(
        column_norms(scores if filled.all() else scores[filled]),
        np.zeros(scores.shape[1]) if rounding is None else column_norms(rounding[filled]),
    )


def _divisors(n: int, result: PCAResult | None = None) -> list[int]:
    """What this result's variances may be divided by, the likeliest first."""
    if result is None or result.tool is None:
        return [max(1, n - 1), n, 1]
    return [n if result.tool in _DIVIDE_BY_N else 1 if result.tool in _DIVIDE_BY_ONE else max(1, n - 1)]


def _spreads_fit(result: PCAResult, lengths: Values, with_sdev: PCAResult, with_divisor: PCAResult) -> bool:
    sdev = stated(with_sdev, "sdev")
    assert sdev is not None
    k = min(len(sdev), len(lengths))
    sdev = sdev.first(k)
    for divisor in _divisors(number_of_rows(result) or 1, with_divisor):
        spread = lengths.first(k).over(math.sqrt(divisor))
        allowed = thresholds.PLAIN * np.abs(sdev.numbers) + sdev.rounding + spread.rounding
        with np.errstate(invalid="ignore"):
            if (np.abs(spread.numbers - sdev.numbers) <= allowed).all():
                return True
    return False
