"""Singular values and right vectors of a centred, scaled matrix, by the quickest path that is exact."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcaparity.numerics.blocks import Floats, Matrix, column_norms, for_rows
from pcaparity.numerics.factor import summarise, triangular_factor
from pcaparity.numerics.memory import require_room
from pcaparity.numerics.orthogonal import right_vectors
from pcaparity.numerics.signs import householder_signs, takes_qr_first
from pcaparity.numerics.standardize import Choice, Standardized, given, of_columns, require_varying, spread, standardize
from pcaparity.numerics.summary import Summary
from pcaparity.numerics.threads import threads_for

Keep = Callable[[Floats], int]  # how many vectors are wanted, given the singular values

_SMALL_WORK = 5e5  # rows × columns × the smaller of the two
_NEGLIGIBLE_PIVOT = 1e-8  # A pivot this far below a singular value changes it by less than round-off.
_FEW_ROWS = 4000
_SMALLER = "For the leading components alone, use prcomp_irlba(x, n=10) or `pcaparity pca --rank 10`."


@dataclass(frozen=True)
class Decomposition:
    """`scores` is set only if the decomposition produced them anyway.

    `spreads` has the sd of each prepared column. It is None if all vectors are there, since they tell it.
    """

    n: int
    values: Floats
    vectors: Floats
    center: Floats | None
    scale: Floats | None
    scores: Floats | None = None
    spreads: Floats | None = None


def decompose(data: Matrix | Summary, center: Choice, scale: Choice, keep: Keep) -> Decomposition:
    if isinstance(data, Summary):
        if data.n > len(data.head):
            return from_summary(data, center, scale, keep)
        data = data.head
    n, p = data.shape
    if n * p * min(n, p) > _SMALL_WORK or n > _FEW_ROWS:
        with threads_for(min(n, p)):
            if takes_qr_first(n, p):
                return tall(data, center, scale, keep)
            if takes_qr_first(p, n):
                return wide(data, center, scale, keep)
    return direct(data, center, scale, keep)


def direct(matrix: Matrix, center: Choice, scale: Choice, keep: Keep) -> Decomposition:
    """LAPACK's `gesdd` on the prepared matrix, as in R."""
    n, p = matrix.shape
    require_room(n, p, "table", copies=8, instead=_SMALLER)
    prepared = _checked(standardize(matrix[:n], center, scale))
    left, values, right = np.linalg.svd(prepared.z, full_matrices=False)
    k = keep(values)
    spreads = spread(prepared.z, n) if k < len(values) else None
    return Decomposition(n, values, right[:k].T, prepared.center, prepared.scale, left[:, :k] * values[:k], spreads)


def tall(matrix: Matrix, center: Choice, scale: Choice, keep: Keep) -> Decomposition:
    p = matrix.shape[1]
    require_room(p, p, "triangular factor", copies=12, instead=_SMALLER)
    return from_summary(summarise(matrix), center, scale, keep)


def from_summary(summary: Summary, center: Choice, scale: Choice, keep: Keep) -> Decomposition:
    n, p = summary.n, len(summary.shift)
    means = summary.means if center is True else given(center)
    origin = np.zeros(p) if means is None else means
    factor = summary.about(None if center is True else origin)
    divisors = require_varying(spread(factor, n)) if scale is True else given(scale)
    factor = factor * householder_signs(factor, summary.head[:p] - origin)[:, None]
    del summary  # p × p matrices add up, and the SVD needs several more
    if divisors is not None:
        factor /= divisors
    values, right = np.linalg.svd(factor)[1:]
    k = keep(values)
    return Decomposition(n, values, right[:k].T, means, divisors, spreads=spread(factor, n) if k < p else None)


def wide(matrix: Matrix, center: Choice, scale: Choice, keep: Keep) -> Decomposition:
    """For more columns than rows: Z = LQ, the SVD of L, and then V = Z'U/d."""
    n, p = matrix.shape
    require_room(n, p, "table", copies=3, instead=_SMALLER)
    prepared = _checked(_standardize_by_columns(matrix, center, scale))
    variables = prepared.z.T
    factor = triangular_factor(variables, None, null=np.ones(n) if center is True else None)
    factor *= householder_signs(factor, variables[:n])[:, None]
    left, values = _left_vectors(factor.T, _centring_residual(prepared, factor) if center is True else None)
    k = keep(values)
    vectors = right_vectors(variables, left[:, :k], values[:k])
    spreads = spread(prepared.z, n) if k < len(values) else None
    return Decomposition(n, values, vectors, prepared.center, prepared.scale, left[:, :k] * values[:k], spreads)


def _centring_residual(prepared: Standardized, factor: Floats) -> float:
    """An estimate of the last pivot of L in R, where rounding the means leaves column sums that are not zero."""
    steps = np.spacing(np.asarray(prepared.center, float)) / (1.0 if prepared.scale is None else prepared.scale)
    of_means = len(factor) * column_norms(steps[:, None])[0] / math.sqrt(12)
    return math.hypot(of_means, 2 * np.finfo(float).eps * math.hypot(*column_norms(factor)))


def _left_vectors(lower: Floats, last_pivot: float | None) -> tuple[Floats, Floats]:
    """U and d. A centred table's last pivot is round-off, but its size affects the signs that `gesdd` returns."""
    if last_pivot is not None and last_pivot < _NEGLIGIBLE_PIVOT * np.abs(lower.diagonal()[:-1]).min():
        steered = lower.copy()
        steered[-1, -1] = last_pivot
        left, values, _ = np.linalg.svd(steered)
        if last_pivot < _NEGLIGIBLE_PIVOT * values[-2]:
            return left, np.append(values[:-1], 0.0)
    return np.linalg.svd(lower)[:2]


def _checked(prepared: Standardized) -> Standardized:
    if prepared.scale is not None:
        require_varying(prepared.scale)
    return prepared


def _standardize_by_columns(matrix: Matrix, center: Choice, scale: Choice) -> Standardized:
    n, p = matrix.shape
    x = matrix[:n]
    z, means, divisors = np.empty_like(x, dtype=float), np.empty(p), np.empty(p)

    def work(columns: range) -> None:
        where = slice(columns.start, columns.stop)
        part = standardize(x[:, where], of_columns(center, where), of_columns(scale, where), out=z[:, where])
        means[where], divisors[where] = part.center, part.scale

    for_rows(x.T, work)
    return Standardized(z, None if center is False else means, None if scale is False else divisors)
