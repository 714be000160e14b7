"""Evidence of a randomized or Lanczos solver, which returns the exact SVD of the table confined to a subspace.

In the coordinates of the true components, its vectors on the side of that subspace are orthogonal both as they stand
and times sdev. The latter are its vectors on the other side, and their lengths are its own sdev.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcaparity.auditing.proof.allowances import Suspect, centring_error, inheriting, is_orthogonal, product_error
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import BEYOND_ONE_CELL, LEAST_CAPTURED, MOST_OBLIQUE, UNROUNDED
from pcaparity.numerics.blocks import Floats, column_norms

# How many products with the data can lie between a table and the solver's subspace, and whether that is of the rows.
_ROUTES = {"loadings": ((0, False), (1, True)), "scores": ((0, True), (1, False), (2, True))}


def approximate(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    for quantity, table in side.tables.items():
        # Any one vector is the exact answer within its own span.
        is_any_vector = table.width == 1 and list(side.quantities) == ["loadings"]
        if table.width < exact.rank and not is_any_vector and np.isfinite(table.relative_error + table.lengths).all():
            yield from _from_table(side, exact, quantity) if exact.is_whole else ()
            yield from _by_products(side, exact, quantity)


def _by_products(side: Reported, exact: Recomputed, quantity: str) -> Iterator[Suspect]:
    """Where the table itself spans the subspace, one product with the data gives the other table.

    That needs no later components, and allows loadings that reach outside the span of the data's rows, as irlba's do.
    """
    table, k = side.quantities[quantity], side.quantities[quantity].width
    unit, error = table.values / table.lengths, product_error(side, table)
    image = exact.times(unit) if quantity == "loadings" else exact.transposed_times(unit)
    own = column_norms(image) / np.sqrt(exact.n - 1)
    is_exact = is_orthogonal(unit, error) and is_orthogonal(image, min(error * own[0] / own[-1], MOST_OBLIQUE))
    cosines = np.abs((unit * exact.table(quantity)[:, :k]).sum(axis=0)) / exact.lengths(quantity)[:k]
    is_beyond_rounding = error <= UNROUNDED or (1 - cosines**2).max() > (BEYOND_ONE_CELL * error) ** 2
    if is_exact and is_beyond_rounding and (own >= LEAST_CAPTURED * exact.sdev[:k]).all():
        loadings = unit if quantity == "loadings" else image / column_norms(image)
        scores = image if quantity == "loadings" else unit * column_norms(image)
        inexact = replace(
            exact, loadings=loadings, scores=scores, own_sdev=np.append(own, exact.sdev[k:]), accurate=exact
        )
        yield Suspect("approximate-solver", inheriting(side, exact, error), inexact)


def _from_table(side: Reported, exact: Recomputed, quantity: str) -> Iterator[Suspect]:
    table, rank = side.quantities[quantity], exact.rank
    k, sdev = table.width, exact.sdev[:rank, None] / exact.sdev[0]
    error = product_error(side, table) + centring_error(side, exact, k) * (quantity == "scores")
    basis = exact.table(quantity)[:, :rank]
    coordinates = basis.T @ (table.values / table.lengths) / exact.lengths(quantity)[:rank, None]
    if quantity == "scores":  # The exact scores are projections, so the smallest are mostly round-off.
        coordinates[np.abs(coordinates) * sdev < 100 * np.finfo(float).eps] = 0
    if error > UNROUNDED and column_norms(coordinates * (1 - np.eye(rank, k))).max() < BEYOND_ONE_CELL * error:
        return
    for products, of_rows in _ROUTES[quantity]:
        confined, confined_error = _before_products(coordinates, sdev, error, products)
        image = confined * sdev
        own = column_norms(image)
        is_exact = is_orthogonal(confined, min(confined_error, MOST_OBLIQUE)) and is_orthogonal(
            image, min(confined_error / own[-1], MOST_OBLIQUE)
        )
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
