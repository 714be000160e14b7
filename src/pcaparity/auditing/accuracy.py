"""Evidence that a result is the right analysis of this data, computed inaccurately.

Being close is no evidence, since other data can be close too. An inaccurate solver leaves exact traces, though: its
vectors are still orthonormal, and its scores and variances still follow from those vectors and this data. So each
function here recomputes what the solver must have returned, given its vectors, and the usual proof is run on that.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

from pcaparity.auditing.recipe import Accuracy
from pcaparity.auditing.reference import Reference
from pcaparity.auditing.side import Numbers, Side
from pcaparity.numerics.blocks import Floats, column_norms

Suspect = tuple[Accuracy, Side, Reference]

_SINGLE = float(np.finfo(np.float32).eps)
_BATCHES = (10, 20, 50, 100, 200, 500, 1000)  # beside the default, five times the variables
_MOST_BATCHES, _MOST_BATCHED_CELLS = 20, 200_000
_VAGUE = 1e-2  # an error of the variances, in units of the first
_LEAST_CAPTURED = 0.7  # of a component's sdev, by a solver that is still worth calling approximate


def suspects(side: Side, reference: Reference) -> Iterator[Suspect]:
    """Each inaccuracy that has evidence, with the side and the reference on which to prove it."""
    told = side.spectrum
    if told is None or (np.diff(told.values) <= 0).all() or any(n.width != told.width for n in side.numbers.values()):
        yield from _suspects(side, reference)
        return
    falling = np.argsort(-told.values[0], kind="stable")
    for accuracy, allowed, inexact in _suspects(side.take(falling), reference):
        yield accuracy, allowed.take(np.argsort(falling)), inexact


def is_vague(side: Side, reference: Reference) -> bool:
    """Whether round-off may have left so little that, with no scores to tie it to the data, any recipe would do."""
    return "scores" not in side.numbers and _cancelling(side, reference) > _VAGUE


def _suspects(side: Side, reference: Reference) -> Iterator[Suspect]:
    yield from _rounded_float32(side, reference)
    if not side.vectors:
        yield from _round_off(side, reference, None, 0.0)
    for vectors, blur in _unit_loadings(side, reference):
        if _is_orthogonal(vectors, blur):
            yield from _round_off(side, reference, vectors, blur)
            yield from _approximate(side, reference, vectors, blur)


def _rounded_float32(side: Side, reference: Reference) -> Iterator[Suspect]:
    """Rounding hides the type of float32 numbers, but each must still be a float32 number, rounded.

    With eight digits or more that is evidence enough. With fewer, the result must also be as close as float32 gets.
    """
    tables = [(v.values, v.bounds) for v in side.vectors.values()]
    tables = tables or [(s.values**2, 2.5 * s.values * s.bounds) for q, s in side.numbers.items() if q == "sdev"]
    if side.precision == "float32" or not tables:
        return
    if all(
        bounds.any() and (np.abs(values.astype(np.float32) - values) <= 1.001 * bounds).all()
        for values, bounds in tables
    ):
        if sum(np.count_nonzero(bounds < np.abs(values) * _SINGLE / 8) for values, bounds in tables) >= 6:
            yield "float32", replace(side, precision="float32"), reference
        spread = (reference.sdev[0] + reference.offset) / reference.values(side.width).clip(1e-300)
        yield "float32", _widened(side, 30 * _SINGLE * spread.clip(max=30)), reference


def _unit_loadings(side: Side, reference: Reference) -> Iterator[tuple[Floats, float]]:
    """The solver's unit vectors, and how far rounding may have moved an inner product with one."""
    for quantity, told in list(side.vectors.items())[:1]:
        told = told.take((slice(None), slice(reference.loadings.shape[1])))
        if not np.isfinite(told.blur).all() or not np.isfinite(told.sizes).all():
            return
        unit = told.values / told.sizes
        blur = 1e4 * side.epsilon if side.precision == "float64" else 100 * side.epsilon
        blur += 0.0 if told.rounding is None else 3 * float((told.rounding / told.sizes).max())
        if quantity == "loadings":
            yield unit, blur
            return
        rank = reference.rank
        blur += 10 * side.epsilon * reference.offset / reference.sdev[min(rank, told.width) - 1]
        relative = reference.sdev[:rank, None] / reference.sdev[0]
        coordinates = reference.scores[:, :rank].T @ unit / reference.sdev[:rank, None]
        # The scores are Z times the loadings, or the loadings are Z' times the scores.
        for vectors in (reference.loadings[:, :rank] @ (coordinates * relative**power) for power in (-1, 1)):
            yield vectors / column_norms(vectors), blur * sqrt(1 / relative[-1, 0])


def _is_orthogonal(columns: Floats, blur: float) -> bool:
    unit = columns / column_norms(columns)
    return bool((np.abs(np.triu(unit.T @ unit, 1)) <= blur).all())


def _widened(side: Side, share: Floats) -> Side:
    """With each component's rounding larger by a share of its largest number."""
    changes = {}
    for quantity, told in side.numbers.items():
        more = np.abs(told.values).max(axis=0) * share.take(np.arange(told.width), mode="clip").clip(max=0.01)
        changes[quantity] = Numbers(told.values, np.broadcast_to(more, told.values.shape) + told.bounds)
    return side.with_numbers(**changes)


def _blurred(side: Side, reference: Reference, blur: float) -> Side:
    """What is recomputed from rounded vectors inherits their blur."""
    return _widened(side, 2 * blur * reference.sdev[0] / reference.values(side.width).clip(1e-300))


def _cancelling(side: Side, reference: Reference) -> float:
    return float(side.epsilon * (reference.offset / reference.sdev[0]) ** 2 * (16 + sqrt(reference.n) / 2))


def _round_off(side: Side, reference: Reference, vectors: Floats | None, blur: float) -> Iterator[Suspect]:
    """The exact answer for a covariance matrix that is off by no more than forming it can put it off."""
    unit, n = reference.sdev[0], reference.n
    # In units of the first variance. Forming the covariances squares the condition number; subtracting the means
    # only afterwards cancels digits too, and then far less error than that must cause is evidence against it.
    squaring = side.epsilon * (50 + 4 * sqrt(n))
    cancelling = _cancelling(side, reference)
    least = cancelling / (300 * len(reference.loadings))
    vector_errors = []
    if vectors is not None:
        variances, coordinates = (reference.sdev / unit) ** 2, reference.loadings.T @ vectors
        image = reference.loadings @ (variances[:, None] * coordinates)
        error = float(column_norms(image - variances[: vectors.shape[1]] * vectors).max())
        vector_errors = [error] if error > 4 * blur * sqrt(len(vectors)) or blur < 1e-10 else []
    for leading, value_errors in _own_values(side, reference) if side.route != "svd" else ():
        errors = np.array(vector_errors + value_errors)
        if not len(errors) and "proportions" not in side.numbers:
            continue  # rounding hides whatever error there is, so nothing points to round-off
        floors = [min(least, 0.01)] * len(vector_errors) + [least] * len(value_errors)  # vectors can only go so wrong
        if (errors <= squaring).all() or ((errors <= squaring + cancelling) & (errors >= floors)).all():
            inexact = replace(reference, leading=leading)
            if vectors is not None:
                inexact = replace(inexact, loadings=vectors, scores=reference.scores @ coordinates)
            allowed = _with_noise(
                _blurred(side, reference, blur), squaring, (squaring + cancelling) * (unit / reference.total) ** 2
            )
            yield "float32" if side.precision == "float32" else "round-off", allowed, inexact


def _with_noise(side: Side, of_scores: float, of_each_share: float) -> Side:
    """A product with the data errs alike in every column, and each variance's error is in the total."""
    changes = {}
    if (scores := side.numbers.get("scores")) is not None:
        changes["scores"] = Numbers(scores.values, scores.bounds + of_scores * np.abs(scores.values).max())
    if (shares := side.numbers.get("proportions")) is not None:
        changes["proportions"] = Numbers(
            shares.values, shares.bounds + of_each_share * (side.length("loadings") or shares.width)
        )
    return side.with_numbers(**changes)


def _own_values(side: Side, reference: Reference) -> Iterator[tuple[Floats | None, list[float]]]:
    """The side's sdev under each divisor, with the worst error of its variances in units of the first."""
    told, n, unit = side.numbers.get("sdev"), reference.n, reference.sdev[0]
    if told is None:
        yield None, []
        return
    exact = reference.values(side.width)
    for factor in (1, sqrt(n / (n - 1)), sqrt((n - 1) / n), 1 / sqrt(n - 1), 1 / sqrt(n)):
        own, slack = told.values[0] * factor / unit, told.slack * factor / unit
        errors = np.abs(own * np.abs(own) - (exact[: told.width] / unit) ** 2) - slack * (2 * np.abs(own) + slack)
        leading = np.concatenate([own * unit, exact[told.width : side.width]])
        yield leading, [float(errors.max())] if errors.max() > 0 or not slack.any() else []


def _approximate(side: Side, reference: Reference, vectors: Floats, blur: float) -> Iterator[Suspect]:
    """A randomized or Lanczos solver returns the exact SVD of the matrix confined to a subspace, on either side.

    In the true components' coordinates its vectors are then orthogonal under the weights sdev² (confined on the
    variables' side) or 1 / sdev² (on the rows' side), and its sdev are their lengths under those weights.
    """
    k, rank = vectors.shape[1], reference.rank
    if k >= rank or (k == 1 and len(side.numbers) == 1 and "loadings" in side.numbers):
        return
    sdev = reference.sdev[:rank, None] / reference.sdev[0]
    coordinates = reference.loadings[:, :rank].T @ vectors
    if column_norms(coordinates - np.eye(rank, k) * coordinates).max() < 30 * blur:
        return  # so small an error could be a slip in one rounded cell
    for power in (1, -1):
        weighted = coordinates * sdev**power
        own = column_norms(weighted) ** power
        amplification = float(1 / own[-1] if power == 1 else own[0] / sdev[-1, 0])
        if (own < _LEAST_CAPTURED * sdev[:k, 0]).any() or not _is_orthogonal(weighted, blur * amplification):
            continue
        leading = np.concatenate([own * reference.sdev[0], reference.sdev[k:]])
        # The scores are the projections, or the solver's own left vectors times its singular values.
        for mixture in (coordinates, coordinates * (own / sdev) ** 2)[: 1 if power == 1 else 2]:
            scores = reference.scores[:, :rank] @ mixture
            loadings = reference.loadings[:, :rank] @ coordinates
            yield (
                "approximate-solver",
                _blurred(side, reference, blur),
                replace(reference, loadings=loadings, scores=scores, leading=leading),
            )


def incremental(side: Side, reference: Reference) -> Iterator[Suspect]:
    """scikit-learn's IncrementalPCA leaves no such trace, but it is not random, so it can be run again."""
    n, k = reference.n, side.width
    if not k < reference.rank or reference.scores.size > _MOST_BATCHED_CELLS:
        return
    default = 5 * len(reference.loadings)
    for size in dict.fromkeys(
        s for s in (default, *_BATCHES) if k <= s < n and (s == default or n <= _MOST_BATCHES * s)
    ):
        values, vectors = _in_batches(reference.scores, k, size)
        leading = np.concatenate([values / sqrt(n - 1), reference.sdev[k:]])
        inexact = replace(reference, loadings=reference.loadings @ vectors, scores=reference.scores @ vectors)
        yield "approximate-solver", side, replace(inexact, leading=leading)


def _in_batches(table: Floats, k: int, size: int) -> tuple[Floats, Floats]:
    """Ross et al. (2008): each batch joins the k components so far, with one more row for the shift of the mean."""
    summary = np.empty((0, table.shape[1]))
    starts = list(range(0, len(table) - k + 1, size))
    for start, batch in zip(starts, np.split(table, starts[1:]), strict=True):
        mean = batch.mean(axis=0)
        shift = (
            (table[:start].mean(axis=0) - mean) * sqrt(start * len(batch) / (start + len(batch))) if start else 0 * mean
        )
        _, values, vectors = np.linalg.svd(np.vstack([summary, batch - mean, shift]), full_matrices=False)
        summary = values[:k, None] * vectors[:k]
    return values[:k], vectors[:k].T
