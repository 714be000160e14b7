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
_FULL_DIGITS = 1e-10  # the most blur that a result has when it was not rounded
# How many products with the matrix can lie between a table and the solver's subspace, and whether that is of the rows.
_ROUTES = {"loadings": ((0, False), (1, True)), "scores": ((0, True), (1, False), (2, True))}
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
    for quantity in side.vectors:  # TruncatedSVD's variances need not fall, though its components are in order.
        yield from _approximate(side, reference, quantity)


def is_vague(side: Side, reference: Reference) -> bool:
    """Whether round-off may have left so little that, with no scores to tie it to the data, any recipe would do."""
    return "scores" not in side.numbers and _cancelling(side, reference) > _VAGUE


def look_alike(accuracy: Accuracy | None, side: Side, reference: Reference) -> str | None:
    """What else leaves such an error, where the result holds too little to show the traces that tell the two apart."""
    if accuracy == "float32" and _could_be_float32(side) and not _shows_float32(side):
        return "approximate-solver"
    is_cancelled = accuracy == "round-off" and _cancelling(side, reference) > _SINGLE
    is_loose = is_cancelled and "scores" not in side.numbers and _on_grid(side, reference) is None
    return "unexplained" if is_loose else None


def _suspects(side: Side, reference: Reference) -> Iterator[Suspect]:
    """The strongest evidence first."""
    is_single = _could_be_float32(side)
    is_shown = is_single and _shows_float32(side)
    if is_shown:
        yield "float32", replace(side, precision="float32"), reference
        yield _near_float32(side, reference, 30)
    if not side.vectors:
        yield from _round_off(side, reference, None, 0.0)
    for vectors, blur in _unit_loadings(side, reference):
        if _is_orthogonal(vectors, blur):
            yield from _round_off(side, reference, vectors, blur)
    for quantity in side.vectors:
        yield from _approximate(side, reference, quantity)
    if is_single and not is_shown:
        yield _near_float32(side, reference, 4)  # Nothing but closeness speaks for it, so it must be closer.


def _saved(side: Side) -> list[tuple[Floats, Floats]]:
    """The numbers that a solver returned, each table with its rounding."""
    tables = [(v.values, v.bounds) for v in side.vectors.values()]
    return tables or [(s.values**2, 2.5 * s.values * s.bounds) for q, s in side.numbers.items() if q == "sdev"]


def _could_be_float32(side: Side) -> bool:
    """Rounding hides the type of float32 numbers, but each must still be a float32 number, rounded."""
    tables = [] if side.precision == "float32" else _saved(side)
    return bool(tables) and all(
        bounds.any() and (np.abs(values.astype(np.float32) - values) <= 1.001 * bounds).all()
        for values, bounds in tables
    )


def _shows_float32(side: Side) -> bool:
    """With eight digits or more, that is no coincidence."""
    return int(sum(np.count_nonzero(bounds < np.abs(values) * _SINGLE / 8) for values, bounds in _saved(side))) >= 6


def _near_float32(side: Side, reference: Reference, slack: float) -> Suspect:
    """A component errs the more, the nearer its sdev is to another's or to zero."""
    steps = -np.diff(reference.values(side.width), prepend=np.inf, append=0.0)
    spread = (reference.sdev[0] + reference.offset) / np.minimum(steps[:-1], steps[1:]).clip(1e-300)
    return "float32", _widened(side, _SINGLE * slack * spread.clip(max=30)), reference


def _blur(side: Side, told: Numbers) -> float:
    """How far rounding may have moved an inner product with one of these columns, at unit length."""
    blur = 1e4 * side.epsilon if side.precision == "float64" else 100 * side.epsilon
    return blur + (0.0 if told.rounding is None else 3 * float((told.rounding / told.sizes).max()))


def _unit_loadings(side: Side, reference: Reference) -> Iterator[tuple[Floats, float]]:
    """The solver's unit vectors, and how far rounding may have moved an inner product with one."""
    for quantity, told in list(side.vectors.items())[:1]:
        told = told.take((slice(None), slice(reference.loadings.shape[1])))
        if not np.isfinite(told.blur).all() or not np.isfinite(told.sizes).all():
            return
        unit, blur = told.values / told.sizes, _blur(side, told)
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
    is_refuted = "scores" not in side.numbers and _on_grid(side, reference) is False
    cancelling = 0.0 if is_refuted else _cancelling(side, reference)
    least = cancelling / (300 * len(reference.loadings))
    vector_errors = []
    if vectors is not None:
        variances, coordinates = (reference.sdev / unit) ** 2, reference.loadings.T @ vectors
        image = reference.loadings @ (variances[:, None] * coordinates)
        error = float(column_norms(image - variances[: vectors.shape[1]] * vectors).max())
        is_rounded = _blur(side, next(iter(side.vectors.values()))) > _FULL_DIGITS
        vector_errors = [error] if error > 4 * blur * sqrt(len(vectors)) or not is_rounded else []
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


def _on_grid(side: Side, reference: Reference) -> bool | None:
    """Whether the variances add up to a difference of two large numbers. None if the result cannot show it.

    Such a difference is a whole multiple of the gap between neighbouring floats of that size. Other data can be as
    near as round-off is, but its total falls anywhere.
    """
    told, n = side.numbers.get("sdev"), reference.n
    if told is None or told.width != len(reference.loadings) or not told.values.all():  # a zero may have been clipped
        return None
    if _cancelling(side, reference) <= _SINGLE:
        return None
    total = float((told.values * np.abs(told.values)).sum())
    slack = float((2 * told.sizes * told.slack + 50 * side.epsilon * told.sizes**2).sum())
    square = float(np.abs(reference.center / reference.scale).min()) ** 2
    # The means come off the sums of squares or off their means, and any divisor may follow.
    gaps = np.spacing(np.array([n * square, square]) / 2) * side.epsilon / np.finfo(float).eps
    grids = np.append(gaps[0] / np.array([n - 1, n, 1]), gaps[1] * np.array([1, n / (n - 1)]))
    if not grids.min() > 1000 * slack:
        return None
    return bool((np.abs(total - grids * np.round(total / grids)) <= slack).any())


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


def _approximate(side: Side, reference: Reference, quantity: str) -> Iterator[Suspect]:
    """A randomized or Lanczos solver returns the exact SVD of the matrix confined to a subspace, on either side.

    In the true components' coordinates, its vectors on that side are then orthogonal both as they stand and times
    sdev, which gives those of the other side. Its own sdev are the lengths of the latter.
    """
    told, rank = side.numbers[quantity], reference.rank
    k, sdev = told.width, reference.sdev[:rank, None] / reference.sdev[0]
    if k >= rank or (k == 1 and list(side.numbers) == ["loadings"]) or not np.isfinite(told.blur + told.sizes).all():
        return
    blur = _blur(side, told) + 10 * side.epsilon * reference.offset / reference.sdev[k - 1] * (quantity == "scores")
    basis = reference.vectors(quantity)[:, :rank]
    coordinates = basis.T @ (told.values / told.sizes) / reference.sizes(quantity, 0)[:rank, None]
    if quantity == "scores":  # The reference's own are projections, so its smallest are mostly round-off.
        coordinates[np.abs(coordinates) * sdev < 100 * np.finfo(float).eps] = 0
    if blur > _FULL_DIGITS and column_norms(coordinates - np.eye(rank, k) * coordinates).max() < 30 * blur:
        return  # so small an error could be a slip in one rounded cell
    for steps, by_rows in _ROUTES[quantity]:
        confined, doubt = _traced_back(coordinates, sdev, blur, steps)
        image = confined * sdev
        own = column_norms(image)
        is_exact = _is_orthogonal(confined, doubt) and _is_orthogonal(image, doubt / own[-1])
        if not is_exact or (own < _LEAST_CAPTURED * sdev[:k, 0]).any():
            continue
        vectors = image / own if by_rows else confined
        leading = np.concatenate([own * reference.sdev[0], reference.sdev[k:]])
        inexact = replace(reference, loadings=reference.loadings[:, :rank] @ vectors, leading=leading)
        # The scores are the projections, or the solver's own left vectors times its singular values.
        for mixture in (vectors, confined * own / sdev)[: 1 + by_rows]:
            scores = reference.scores[:, :rank] @ mixture
            yield (
                "approximate-solver",
                _blurred(side, reference, blur),
                replace(inexact, scores=scores, accurate=reference),
            )


def _traced_back(coordinates: Floats, sdev: Floats, blur: float, steps: int) -> tuple[Floats, float]:
    """Unit vectors as they were some products with the matrix earlier, and their blur.

    Undoing a product magnifies what lies in the small components, so those that hold only noise are left out.
    """
    k = coordinates.shape[1]
    reach = max([k, *(np.flatnonzero((np.abs(coordinates) > blur / 2).any(axis=1)) + 1)]) if steps else len(sdev)
    earlier = np.zeros_like(coordinates)
    earlier[:reach] = coordinates[:reach] / sdev[:reach] ** steps
    return earlier / column_norms(earlier), blur / float(sdev[k - 1, 0]) ** steps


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
