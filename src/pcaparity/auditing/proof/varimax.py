"""Recognising a varimax rotation.

R stops iterating early, and other tools stop elsewhere, so the rotation is read off the result. It must be exact,
which the proof checks, and it must nearly maximise the varimax criterion, which is checked here.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.recipe import Rotation
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import NEAR_MAXIMUM
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Rounded

_R_TOLERANCE = 1e-5
_MOST_ERROR = 0.1  # With more error in its cells than this, the rotation cannot be read off the result.
_VISIBLE_TURN = 0.01  # radians. Less is not told from a component that is slightly off for another reason.


def unrotated(side: Reported, exact: Recomputed) -> Iterator[tuple[Reported, Rotation]]:
    """The side turned back, if its vectors are a varimax rotation of the first exact ones."""
    widths = {table.width for table in side.tables.values()}
    if len(widths) != 1 or not 1 < (k := min(widths)) <= min(exact.rank, exact.loadings.shape[1]):
        return
    quantity, table = next(iter(side.tables.items()))
    basis = exact.table(quantity)[:, :k]
    coordinates = (basis.T @ table.values) / column_norms(basis)[:, None]
    weights = column_norms(coordinates.T)
    if not (np.isfinite(coordinates).all() and weights.all()):
        return
    matrix = _nearest_rotation(coordinates * weights[:, None] / weights.max() ** 2)
    error = (3 * table.bounds.max() + 1e3 * side.epsilon * weights.max()) / weights.min()
    if error > _MOST_ERROR or np.abs(coordinates / weights[:, None] - matrix).max() > 1e-6 + 3 * error:
        return
    if (np.abs(matrix).max(axis=0) > 1 - error**2 - 1e-12).all():
        return
    if (rotation := _recognised(exact.loadings[:, :k], exact.sdev[:k], matrix, error)) is not None:
        back = side.with_quantities(**{q: _turned(table, matrix.T, error) for q, table in side.tables.items()})
        yield back, rotation
        if side.spectrum is not None and side.width == k == side.spectrum.width:
            yield _with_eigenvalues(back, exact.sdev[:k], matrix, error), replace(rotation, own_variances=True)


def _recognised(vectors: Floats, sdev: Floats, rotation: Floats, error: float) -> Rotation | None:
    for weighted, kaiser in product((True, False), repeat=2):
        loadings = vectors * (sdev / sdev[0] if weighted else 1.0)
        if kaiser:
            lengths = column_norms(loadings.T)[:, None]
            loadings = loadings / np.where(lengths > 0, lengths, 1.0)
        cosines = np.abs(_iterated(loadings).T @ rotation)
        as_in_r = cosines.max(axis=0).min() > 1 - 1e-8 - error**2
        if as_in_r or _room_to_improve(loadings @ rotation) < NEAR_MAXIMUM + 8 * error**2:
            return Rotation(tuple(cosines.argmax(axis=0).tolist()), weighted, kaiser, matrix=rotation)
    return None


def _iterated(loadings: Floats) -> Floats:
    """The usual iteration (Lawley and Maxwell), stopped where R stops it."""
    rotation, reached = np.eye(loadings.shape[1]), 0.0
    for _ in range(1000):
        turned = loadings @ rotation
        left, values, right = np.linalg.svd(loadings.T @ (turned * (turned**2 - (turned**2).mean(axis=0))))
        rotation, before, reached = left @ right, reached, values.sum()
        if reached <= before * (1 + _R_TOLERANCE):
            break
    return rotation


def _room_to_improve(loadings: Floats) -> float:
    """What the best turn of each pair of components would gain (Kaiser 1958), as a share of the criterion."""
    p, k = loadings.shape
    first, second = np.triu_indices(k, 1)
    squares = (loadings[:, first] + 1j * loadings[:, second]) ** 2
    harmonics = (squares**2).sum(axis=0) - squares.sum(axis=0) ** 2 / p
    return float((np.abs(harmonics) - harmonics.real).sum() / 4 / (p * (loadings**2).var(axis=0).sum()))


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)


def _turned(vectors: Rounded, rotation: Floats, error: float) -> Rounded:
    values = vectors.values @ rotation
    rounding = 0.0 if vectors.rounding is None else vectors.rounding @ np.abs(rotation)
    return Rounded(values, rounding + np.repeat(error * column_norms(values.T)[:, None], vectors.width, axis=1))


def _with_eigenvalues(side: Reported, sdev: Floats, rotation: Floats, error: float) -> Reported:
    """The variances of the rotated components, put back to those of the unrotated ones."""
    ratios = sdev / column_norms(sdev[:, None] * rotation)
    changes = {}
    for quantity, power in (("sdev", 1), ("proportions", 2)):
        if (held := side.quantities.get(quantity)) is not None:
            rounding = 0.0 if held.rounding is None else held.rounding
            changes[quantity] = Rounded(
                held.values * ratios**power, (rounding + 4 * error * held.values) * ratios**power
            )
    return side.with_quantities(**changes)
