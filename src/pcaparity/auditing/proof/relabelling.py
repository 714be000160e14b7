"""Evidence that a result has the right numbers under the wrong labels."""

from collections.abc import Iterator
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from pcaparity.auditing.proof.readings import ALIKE_COSINE
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import COUNTED_ROWS, Reported
from pcaparity.auditing.thresholds import LEAST_BITS
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Rounded
from pcaparity.steps.prepared import Positions

_COMPONENTS = 3
_MOST_ASSIGNED = 1500  # lines. Longer tables are matched by PC1 alone.


class Mislabelling(NamedTuple):
    """Line i of the table should have the numbers that its line `sources[i]` has. Without those, it is transposed."""

    quantity: str
    sources: Positions | None


def relabelled(side: Reported, exact: Recomputed) -> Iterator[tuple[Reported, tuple[Mislabelling, ...]]]:
    """The side with its labels mended in each way that its numbers suggest."""
    loadings = side.whole_tables.get("loadings")
    if loadings is not None and len(loadings.values) == loadings.width > 1:
        turned = Rounded(loadings.values.T, None if loadings.rounding is None else loadings.rounding.T)
        if _points_along_any(turned.values[:, 0] / turned.lengths[0], exact.loadings):
            yield side.with_quantities(loadings=turned), (Mislabelling("loadings", None),)
    found = {q: _sources(table, exact.table(q), side.places, side.epsilon) for q, table in side.whole_tables.items()}
    moved = {q: lines for q, lines in found.items() if lines is not None and (lines != np.arange(len(lines))).any()}
    # Choosing an order for the lines lets some digits fit for free.
    freedom = sum(lgamma(min(len(lines), COUNTED_ROWS) + 1) / log(2) for lines in moved.values())
    if moved and side.bits > freedom + LEAST_BITS:
        mended = side.with_quantities(**{q: side.quantities[q].take(lines) for q, lines in moved.items()})
        yield mended, tuple(Mislabelling(*pair) for pair in moved.items())


def _points_along_any(unit: Floats, vectors: Floats) -> bool:
    """A quick look before the proof."""
    return bool(np.abs(unit @ vectors).max() > ALIKE_COSINE)


def _sources(table: Rounded, right: Floats, places: Positions, epsilon: float) -> Positions | None:
    """For each line of the right table, the line of this one that has its numbers. None if their values differ."""
    places = places[: min(_COMPONENTS, table.width)]
    places = places[places < right.shape[1]]
    if not len(places):
        return None
    held, wanted = (table.values / table.lengths)[:, : len(places)], right[:, places] / column_norms(right[:, places])
    first = np.sort(np.abs(held[:, 0])) - np.sort(np.abs(wanted[:, 0]))
    if not np.linalg.norm(first) <= 2 * table.relative_error[0] + np.sqrt(epsilon):
        return None
    if len(held) > _MOST_ASSIGNED:
        return np.asarray(np.argsort(np.abs(held[:, 0]))[np.argsort(np.argsort(np.abs(wanted[:, 0])))])
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed
    from scipy.spatial.distance import cdist

    # Equal lines keep their own labels.
    return np.asarray(linear_sum_assignment(cdist(np.abs(wanted), np.abs(held)) + 1e-12 * (1 - np.eye(len(held))))[1])
