"""NIPALS finds one component at a time by power iteration from a column of the table, so it can be run again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcaparity.auditing.proof.accuracy import has_traces
from pcaparity.auditing.proof.allowances import Suspect, is_orthogonal, product_error
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import LEAST_CAPTURED, UNROUNDED
from pcaparity.numerics.blocks import Floats, column_norms

_MOST_ROUNDS = 5000  # pcaMethods' limit
_MOST_RANK, _MOST_COMPONENTS = 300, 20  # Each component costs an SVD of a square table of this rank.


def nipals(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    """Only for unrounded results: with few digits, some number of rounds could fit by chance."""
    rank = exact.rank
    if not (side.tables and has_traces(side, exact) and exact.is_whole and rank <= _MOST_RANK):
        return
    quantity, table = next(iter(side.tables.items()))
    error = product_error(side, table)
    if not table.width == side.width <= min(rank, _MOST_COMPONENTS) or not error <= UNROUNDED:
        return
    # The loadings in the coordinates of the exact components. NIPALS keeps them at right angles.
    basis = exact.table(quantity)[:, :rank]
    wanted = basis.T @ table.values / exact.lengths(quantity)[:rank, None] ** 2
    if not is_orthogonal(wanted, error * exact.sdev[0] / exact.sdev[rank - 1]):
        return
    for from_first_column in (True, False):
        vectors = _rerun(exact, wanted / column_norms(wanted), from_first_column=from_first_column)
        own = column_norms(vectors * exact.sdev[:rank, None])
        if (own >= LEAST_CAPTURED * exact.sdev[: len(own)]).all():
            loadings, scores = (whole[:, :rank] @ vectors for whole in (exact.loadings, exact.scores))
            own_sdev = np.append(own, exact.sdev[len(own) :])
            inexact = replace(exact, loadings=loadings, scores=scores, own_sdev=own_sdev, accurate=exact)
            yield Suspect("approximate-solver", side, inexact)


def _rerun(exact: Recomputed, wanted: Floats, *, from_first_column: bool) -> Floats:
    """For each component, the round that is nearest to the `wanted` vector: libraries stop by different rules.

    Each starts from the first column of what is left of the table, or from the column of most variance.
    """
    rank, found = len(wanted), []
    left = np.diag(exact.sdev[:rank] / exact.sdev[0])
    for goal in wanted.T:
        columns = left @ exact.loadings[:, :rank].T
        start = columns[:, 0 if from_first_column else column_norms(columns).argmax()]
        _, sizes, axes = np.linalg.svd(np.nan_to_num(left))
        rounds = (axes @ left.T @ start)[:, None] * (sizes[:, None] / sizes[0]) ** (2 * np.arange(_MOST_ROUNDS))
        rounds /= column_norms(rounds)
        distances = np.minimum(*(column_norms(rounds - sign * (axes @ goal)[:, None]) for sign in (1, -1)))
        found.append(axes.T @ rounds[:, distances.argmin()])
        left = left - np.outer(left @ found[-1], found[-1])
    return np.column_stack(found)
