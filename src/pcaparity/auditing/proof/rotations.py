"""Recognising a varimax or a promax rotation.

R stops iterating early, and other tools stop elsewhere, so the rotation is read off the result. It must be exact,
which the proof checks, and it must be nearly the one that the criterion asks for, which is checked here.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.recipe import FactorRotation
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import BLANK, MOST_ROTATION_ERROR, NEAR_MAXIMUM, NEAR_PROMAX
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.stats.rotation import promax_matrix, unit_rows, varimax_matrix
from pcaparity.steps.clues import Rounded

_PROMAX_POWERS = (4, 2, 3)
_MOST_PROMAX_COMPONENTS = 20


def unrotated(side: Reported, exact: Recomputed) -> Iterator[tuple[Reported, FactorRotation]]:
    """The side turned back, if its vectors are a rotation of the first exact ones."""
    widths = {table.width for table in side.tables.values()}
    if len(widths) != 1 or not 1 < (k := min(widths)) <= min(exact.rank, exact.loadings.shape[1]):
        return
    quantity, table = next(iter(side.tables.items()))
    if len(table.values) < k + (quantity in side.excerpts) or not np.isfinite(table.lengths).all():
        return
    basis = exact.table(quantity)[:, :k] / column_norms(exact.whole(quantity)[:, :k])
    table = _with_blanks_filled(table, basis)
    side = side.with_quantities(**{quantity: table})
    solution, _, _, conditioning = np.linalg.lstsq(basis, table.values)
    coordinates = np.asarray(solution, float)
    weights = column_norms(coordinates.T)
    error = (3 * table.bounds.max() / conditioning[-1] + 1e3 * side.epsilon * weights.max()) / weights.min()
    cosines = coordinates / weights[:, None]
    largest = np.abs(cosines).max(axis=1)
    is_only_reordered = (largest > 1 - error**2 - 1e-12).all()
    if not error <= MOST_ROTATION_ERROR or is_only_reordered:
        return
    vectors, sdev = exact.loadings[:, :k], exact.sdev[:k]
    rotation = _varimax(coordinates, vectors, sdev, error) or _promax(coordinates, vectors, sdev, error, quantity)
    if rotation is None or rotation.matrix is None:
        return
    # The scores turn by the inverse transpose, which for a varimax is the rotation itself.
    back = {"loadings": _inverse_transpose(rotation.matrix).T, "scores": rotation.matrix.T}
    turned = side.with_quantities(**{q: _turned(held, back[q], error) for q, held in side.tables.items()})
    yield turned, rotation
    if side.spectrum is not None and side.width == k == side.spectrum.width:
        yield _with_eigenvalues(turned, sdev, rotation.matrix, error), replace(rotation, own_variances=True)


def _with_blanks_filled(table: Rounded, basis: Floats) -> Rounded:
    """R prints small loadings as blanks. Each gets the value that its column's other cells imply, if that is small."""
    is_blank = (table.values == 0) & (table.bounds > BLANK * table.bounds.min())
    if not is_blank.any() or (~is_blank).sum(axis=0).min() <= basis.shape[1]:
        return table
    fits = [
        np.linalg.lstsq(basis[shown], column[shown])[0]
        for column, shown in zip(table.values.T, ~is_blank.T, strict=True)
    ]
    implied, rounding = basis @ np.array(fits).T, table.bounds[~is_blank].max()
    if (np.abs(implied) > table.bounds + rounding)[is_blank].any():
        return table
    return Rounded(np.where(is_blank, implied, table.values), np.where(is_blank, rounding, table.bounds))


def _varimax(coordinates: Floats, vectors: Floats, sdev: Floats, error: float) -> FactorRotation | None:
    weights = column_norms(coordinates.T)
    left, _, right = np.linalg.svd(coordinates * weights[:, None] / weights.max() ** 2)
    matrix = left @ right
    if np.abs(coordinates / weights[:, None] - matrix).max() > 1e-6 + 3 * error:
        return None
    for weighted, kaiser in product((True, False), repeat=2):
        loadings = _weighted(vectors, sdev, weighted, kaiser)
        cosines = np.abs(varimax_matrix(loadings, normalize=False).T @ matrix)
        is_as_in_r = cosines.max(axis=0).min() > 1 - 1e-8 - error**2
        if is_as_in_r or _room_to_improve(loadings @ matrix) < NEAR_MAXIMUM + 8 * error**2:
            return FactorRotation(tuple(cosines.argmax(axis=0).tolist()), weighted, kaiser, matrix=matrix)
    return None


def _promax(coordinates: Floats, vectors: Floats, sdev: Floats, error: float, quantity: str) -> FactorRotation | None:
    """`kaiser` here means that the rows had unit length for the oblique step too, as in psych and SPSS."""
    if len(sdev) > _MOST_PROMAX_COMPONENTS:
        return None
    for weighted in (True, False):
        # Rotated loadings were stretched by the sdev just if the rotated scores were not.
        read = coordinates / sdev[:, None] if weighted == (quantity == "loadings") else coordinates
        matrix = read if quantity == "loadings" else _inverse_transpose(read)
        matrix = matrix / np.median(column_norms(_inverse_transpose(matrix)))  # The rotated components have variance 1.
        directions = matrix / column_norms(matrix)
        orthogonal = varimax_matrix(_weighted(vectors, sdev, weighted, kaiser=False))  # It normalises the rows itself.
        for kaiser, power in product((False, True), _PROMAX_POWERS):
            expected = promax_matrix(_weighted(vectors, sdev, weighted, kaiser), orthogonal, power)
            cosines = (expected / column_norms(expected)).T @ directions
            order = np.abs(cosines).argmax(axis=0)
            lined_up = expected[:, order] * np.sign(cosines[order, np.arange(len(order))])
            if len(set(order)) == len(order) and np.abs(lined_up - matrix).max() <= NEAR_PROMAX + 3 * error:
                return FactorRotation(tuple(order.tolist()), weighted, kaiser, power=power, matrix=matrix)
    return None


def _inverse_transpose(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.pinv(matrix).T, float)


def _weighted(vectors: Floats, sdev: Floats, weighted: bool, kaiser: bool) -> Floats:
    loadings = vectors * (sdev / sdev[0] if weighted else 1.0)
    return unit_rows(loadings) if kaiser else loadings


def _room_to_improve(loadings: Floats) -> float:
    """The most that turning one pair of components could gain (Kaiser 1958), as a share of that pair's criterion.

    Each pair is judged on its own, or one huge component would make any turn of the others pass.
    """
    p, k = loadings.shape
    first, second = np.triu_indices(k, 1)
    squares = (loadings[:, first] + 1j * loadings[:, second]) ** 2
    harmonics = (squares**2).sum(axis=0) - squares.sum(axis=0) ** 2 / p
    criteria = p * (loadings**2).var(axis=0)
    return float(((np.abs(harmonics) - harmonics.real) / 4 / (criteria[first] + criteria[second])).max())


def _turned(table: Rounded, matrix: Floats, error: float) -> Rounded:
    values = table.values @ matrix
    return Rounded(values, table.bounds @ np.abs(matrix) + error * column_norms(values.T)[:, None])


def _with_eigenvalues(side: Reported, sdev: Floats, matrix: Floats, error: float) -> Reported:
    """The variances of the rotated components, put back to those of the unrotated ones."""
    ratios = sdev / column_norms(sdev[:, None] * matrix)
    changes = {}
    for quantity, power in (("sdev", 1), ("proportions", 2)):
        if (held := side.quantities.get(quantity)) is not None:
            changes[quantity] = Rounded(
                held.values * ratios**power, (held.bounds + 4 * error * held.values) * ratios**power
            )
    return side.with_quantities(**changes)
