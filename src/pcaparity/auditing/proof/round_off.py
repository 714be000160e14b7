"""Evidence that a result is the exact answer for a covariance matrix that was formed with round-off.

Errors here are shares of the first variance.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

from pcaparity.auditing.proof import float32
from pcaparity.auditing.proof.allowances import Suspect, centring_error, inheriting, is_orthogonal, product_error
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import COARSE_GRID, LEAST_CANCELLATION, RUINOUS_CANCELLATION, UNROUNDED
from pcaparity.comparison.bounds.round_off import cancellation, error_growth
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Rounded


def round_off(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    if side.route == "svd" or not exact.is_whole:
        return
    if not side.tables:
        yield from _with_vectors(side, exact, None, 0.0)
    for vectors, error in _unit_loadings(side, exact):
        if is_orthogonal(vectors, error):
            yield from _with_vectors(side, exact, vectors, error)


def is_ruined(side: Reported, exact: Recomputed) -> bool:
    """Whether round-off may have left so little that, with no scores to tie it to the data, any recipe would do."""
    return "scores" not in side.quantities and _cancellation(side, exact) > RUINOUS_CANCELLATION


def is_untied_to_data(side: Reported, exact: Recomputed) -> bool:
    """Whether slightly different data would look the same as round-off."""
    is_cancelled = _cancellation(side, exact) > float32.EPSILON
    return is_cancelled and "scores" not in side.quantities and _total_shows_cancellation(side, exact) is None


def _squaring(side: Reported, exact: Recomputed) -> float:
    return side.epsilon * error_growth(side.precision, exact.n, len(exact.loadings))


def _cancellation(side: Reported, exact: Recomputed) -> float:
    return float(cancellation(side.precision, exact.n, exact.offset / exact.sdev[0]))


def _unit_loadings(side: Reported, exact: Recomputed) -> Iterator[tuple[Floats, float]]:
    """The solver's unit vectors, and how far an inner product with one may be off."""
    for quantity, whole in list(side.tables.items())[:1]:
        table = whole.take(np.s_[:, : exact.loadings.shape[1]])
        if not np.isfinite(table.relative_error).all() or not np.isfinite(table.lengths).all():
            return
        unit, error = table.values / table.lengths, product_error(side, table)
        if quantity == "loadings":
            yield unit, error
            return
        rank = exact.rank
        error += centring_error(side, exact, min(rank, table.width))
        relative = exact.sdev[:rank, None] / exact.sdev[0]
        coordinates = exact.scores[:, :rank].T @ unit / exact.sdev[:rank, None]
        # The scores are Z times the loadings, or the loadings are Z' times the scores.
        for vectors in (exact.loadings[:, :rank] @ (coordinates * relative**power) for power in (-1, 1)):
            yield vectors / column_norms(vectors), error * sqrt(1 / relative[-1, 0])


def _with_vectors(side: Reported, exact: Recomputed, vectors: Floats | None, rounding: float) -> Iterator[Suspect]:
    """The errors must be no larger than forming the covariances can cause, and not far below what cancellation must."""
    is_refuted = "scores" not in side.quantities and _total_shows_cancellation(side, exact) is False
    squaring, cancelled = _squaring(side, exact), 0.0 if is_refuted else _cancellation(side, exact)
    least = cancelled * LEAST_CANCELLATION / len(exact.loadings)
    inexact, vector_errors = exact, []
    if vectors is not None:
        variances, coordinates = (exact.sdev / exact.sdev[0]) ** 2, exact.loadings.T @ vectors
        image = exact.loadings @ (variances[:, None] * coordinates)
        residual = float(column_norms(image - variances[: vectors.shape[1]] * vectors).max())
        is_rounded = product_error(side, next(iter(side.tables.values()))) > UNROUNDED
        vector_errors = [residual] if residual > 4 * rounding * sqrt(len(vectors)) or not is_rounded else []
        inexact = replace(exact, loadings=vectors, scores=exact.scores @ coordinates)
    for own_sdev, value_errors in _own_sdev(side, exact):
        errors = np.array(vector_errors + value_errors)
        if not len(errors) and "proportions" not in side.quantities:
            continue  # Rounding hides whatever error there is, so nothing points to round-off.
        # The residual of a unit vector cannot grow with the error beyond some point.
        floors = [min(least, RUINOUS_CANCELLATION)] * len(vector_errors) + [least] * len(value_errors)
        if (errors <= squaring).all() or ((errors <= squaring + cancelled) & (errors >= floors)).all():
            of_shares = (squaring + cancelled) * (exact.sdev[0] / exact.total) ** 2
            allowed = _with_noise(inheriting(side, exact, rounding), squaring, of_shares)
            yield Suspect(
                "float32" if side.precision == "float32" else "round-off", allowed, replace(inexact, own_sdev=own_sdev)
            )


def _total_shows_cancellation(side: Reported, exact: Recomputed) -> bool | None:
    """Whether the variances add up to a difference of two large numbers. None if the result cannot show it.

    Such a difference is a whole multiple of the gap between neighbouring floats of that size. Other data can be as
    near as round-off is, but its total falls anywhere. Without scores, nothing else tells the two apart.
    """
    sdev, n = side.quantities.get("sdev"), exact.n
    if sdev is None or sdev.width != len(exact.loadings) or not sdev.values.all():  # A zero may have been negative.
        return None
    if _cancellation(side, exact) <= float32.EPSILON:
        return None
    total = float((sdev.values * np.abs(sdev.values)).sum())
    error = float((2 * sdev.lengths * sdev.absolute_error + 50 * side.epsilon * sdev.lengths**2).sum())
    square = float(np.abs(exact.center / exact.scale).min()) ** 2
    # The means come off the sums of squares or off their means, and any divisor may follow.
    gaps = np.spacing(np.array([n * square, square]) / 2) * side.epsilon / np.finfo(float).eps
    grids = np.append(gaps[0] / np.array([n - 1, n, 1]), gaps[1] * np.array([1, n / (n - 1)]))
    if not grids.min() > COARSE_GRID * error:
        return None
    return bool((np.abs(total - grids * np.round(total / grids)) <= error).any())


def _with_noise(side: Reported, of_scores: float, of_each_share: float) -> Reported:
    """A product with the data errs alike in every column, and each variance's error is in the total."""
    changes = {}
    if (scores := side.quantities.get("scores")) is not None:
        changes["scores"] = Rounded(scores.values, scores.bounds + of_scores * np.abs(scores.values).max())
    if (shares := side.quantities.get("proportions")) is not None:
        terms = side.length("loadings") or shares.width
        changes["proportions"] = Rounded(shares.values, shares.bounds + of_each_share * terms)
    return side.with_quantities(**changes)


def _own_sdev(side: Reported, exact: Recomputed) -> Iterator[tuple[Floats | None, list[float]]]:
    """The side's sdev under each divisor, with the worst error of its variances beyond their rounding."""
    sdev, n, unit = side.quantities.get("sdev"), exact.n, exact.sdev[0]
    if sdev is None:
        yield None, []
        return
    right = exact.values(side.width)
    for factor in (1, sqrt(n / (n - 1)), sqrt((n - 1) / n), 1 / sqrt(n - 1), 1 / sqrt(n)):
        own, rounding = sdev.values[0] * factor / unit, sdev.absolute_error * factor / unit
        errors = np.abs(own * np.abs(own) - (right[: sdev.width] / unit) ** 2) - rounding * (2 * np.abs(own) + rounding)
        worst = [float(errors.max())] if errors.max() > 0 or not rounding.any() else []
        yield np.concatenate([own * unit, right[sdev.width : side.width]]), worst
