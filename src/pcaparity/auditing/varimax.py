"""Recognising a varimax rotation.

R stops iterating early, and other tools stop elsewhere, so the rotation is read off the result. It must be exact,
which the proof checks, and it must nearly maximise the varimax criterion, which is checked here.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from pcaparity.auditing.recipe import Varimax
from pcaparity.auditing.reference import Reference
from pcaparity.auditing.side import Numbers, Side
from pcaparity.numerics.blocks import Floats, column_norms

_NEAR_MAXIMUM = 1e-4  # the share of the criterion that further turning may still gain
_R_TOLERANCE = 1e-5


def unrotated(side: Side, reference: Reference) -> Iterator[tuple[Side, Varimax]]:
    """The side turned back, if its vectors are a varimax rotation of the reference's first ones."""
    widths = {vectors.width for vectors in side.vectors.values()}
    if len(widths) != 1 or not 1 < (k := min(widths)) <= min(reference.rank, reference.loadings.shape[1]):
        return
    quantity, vectors = next(iter(side.vectors.items()))
    basis = reference.vectors(quantity)[:, :k]
    coordinates = (basis.T @ vectors.values) / column_norms(basis)[:, None]
    weights = column_norms(coordinates.T)
    if not (np.isfinite(coordinates).all() and weights.all()):
        return
    rotation = _nearest_rotation(coordinates * weights[:, None] / weights.max() ** 2)
    rounding = 0.0 if vectors.rounding is None else 3 * vectors.rounding.max()
    doubt = (rounding + 1e3 * side.epsilon * weights.max()) / weights.min()
    if doubt > 0.1 or np.abs(coordinates / weights[:, None] - rotation).max() > 1e-6 + 3 * doubt:
        return
    if (np.abs(rotation).max(axis=0) > 1 - 1e-12 - doubt**2).all():
        return
    if (varimax := _recognised(reference.loadings[:, :k], reference.sdev[:k], rotation, doubt)) is not None:
        back = side.with_numbers(**{q: _turned(v, rotation.T, doubt) for q, v in side.vectors.items()})
        yield back, varimax
        if side.spectrum is not None and side.width == k == side.spectrum.width:
            yield _with_eigenvalues(back, reference.sdev[:k], rotation, doubt), replace(varimax, own_variances=True)


def _recognised(vectors: Floats, sdev: Floats, rotation: Floats, doubt: float) -> Varimax | None:
    for weighted, kaiser in product((True, False), repeat=2):
        loadings = vectors * (sdev / sdev[0] if weighted else 1.0)
        if kaiser:
            lengths = column_norms(loadings.T)[:, None]
            loadings = loadings / np.where(lengths > 0, lengths, 1.0)
        cosines = np.abs(_iterated(loadings).T @ rotation)
        as_in_r = cosines.max(axis=0).min() > 1 - 1e-8 - doubt**2
        if as_in_r or _room_to_improve(loadings @ rotation) < _NEAR_MAXIMUM + 8 * doubt**2:
            return Varimax(tuple(cosines.argmax(axis=0).tolist()), weighted, kaiser)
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


def _turned(vectors: Numbers, rotation: Floats, doubt: float) -> Numbers:
    values = vectors.values @ rotation
    rounding = 0.0 if vectors.rounding is None else vectors.rounding @ np.abs(rotation)
    return Numbers(values, rounding + np.repeat(doubt * column_norms(values.T)[:, None], vectors.width, axis=1))


def _with_eigenvalues(side: Side, sdev: Floats, rotation: Floats, doubt: float) -> Side:
    """The variances of the rotated components, put back to those of the unrotated ones."""
    ratios = sdev / column_norms(sdev[:, None] * rotation)
    changes = {}
    for quantity, power in (("sdev", 1), ("proportions", 2)):
        if (told := side.numbers.get(quantity)) is not None:
            rounding = 0.0 if told.rounding is None else told.rounding
            changes[quantity] = Numbers(
                told.values * ratios**power, (rounding + 4 * doubt * told.values) * ratios**power
            )
    return side.with_numbers(**changes)
