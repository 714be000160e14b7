"""Evidence of a randomized or Lanczos solver, which returns the exact SVD of the table confined to a subspace.

In the coordinates of the true components, its vectors on the side of that subspace are orthogonal both as they stand
and times sdev. The latter are its vectors on the other side, and their lengths are its own sdev.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcaparity.auditing.proof.allowances import UNROUNDED, Suspect, inheriting, is_orthogonal, product_error
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import LEAST_CAPTURED
from pcaparity.numerics.blocks import Floats, column_norms

# How many products with the data can lie between a table and the solver's subspace, and whether that is of the rows.
_ROUTES = {"loadings": ((0, False), (1, True)), "scores": ((0, True), (1, False), (2, True))}
_BEYOND_ONE_CELL = 30  # times the rounding. A smaller error could be a mistake in the last digit of one cell.


def approximate(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    for quantity in side.tables:
        yield from _from_table(side, exact, quantity)


def _from_table(side: Reported, exact: Recomputed, quantity: str) -> Iterator[Suspect]:
    table, rank = side.quantities[quantity], exact.rank
    k, sdev = table.width, exact.sdev[:rank, None] / exact.sdev[0]
    is_any_vector = k == 1 and list(side.quantities) == ["loadings"]  # which is the exact answer within its own span
    if k >= rank or is_any_vector or not np.isfinite(table.relative_error + table.lengths).all():
        return
    error = product_error(side, table) + 10 * side.epsilon * exact.offset / exact.sdev[k - 1] * (quantity == "scores")
    basis = exact.table(quantity)[:, :rank]
    coordinates = basis.T @ (table.values / table.lengths) / exact.lengths(quantity)[:rank, None]
    if quantity == "scores":  # The exact scores are projections, so the smallest are mostly round-off.
        coordinates[np.abs(coordinates) * sdev < 100 * np.finfo(float).eps] = 0
    if error > UNROUNDED and column_norms(coordinates * (1 - np.eye(rank, k))).max() < _BEYOND_ONE_CELL * error:
        return
    for products, of_rows in _ROUTES[quantity]:
        confined, confined_error = _before_products(coordinates, sdev, error, products)
        image = confined * sdev
        own = column_norms(image)
        is_exact = is_orthogonal(confined, confined_error) and is_orthogonal(image, confined_error / own[-1])
        if not is_exact or (own < LEAST_CAPTURED * sdev[:k, 0]).any():
            continue
        vectors = image / own if of_rows else confined
        own_sdev = np.concatenate([own * exact.sdev[0], exact.sdev[k:]])
        inexact = replace(exact, loadings=exact.loadings[:, :rank] @ vectors, own_sdev=own_sdev, accurate=exact)
        # The scores are the projections, or the solver's own left vectors times its singular values.
        for mixture in (vectors, confined * own / sdev)[: 1 + of_rows]:
            scored = replace(inexact, scores=exact.scores[:, :rank] @ mixture)
            yield Suspect("approximate-solver", inheriting(side, exact, error), scored)


def _before_products(coordinates: Floats, sdev: Floats, error: float, products: int) -> tuple[Floats, float]:
    """Unit vectors as they were some products with the data earlier, and their error.

    Undoing a product magnifies what lies in the small components, so those that hold only noise are left out.
    """
    k = coordinates.shape[1]
    reach = max([k, *(np.flatnonzero((np.abs(coordinates) > error / 2).any(axis=1)) + 1)]) if products else len(sdev)
    earlier = np.zeros_like(coordinates)
    earlier[:reach] = coordinates[:reach] / sdev[:reach] ** products
    return earlier / column_norms(earlier), error / float(sdev[k - 1, 0]) ** products
