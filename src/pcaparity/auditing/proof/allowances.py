"""Letting the proof allow for an error that has evidence, by adding it to a result's rounding."""

from typing import Literal, NamedTuple

import numpy as np

from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import MOST_ALLOWED, PRODUCT_ROUND_OFF
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Rounded

Inaccuracy = Literal["float32", "approximate-solver", "round-off"]


class Suspect(NamedTuple):
    """An inaccuracy, with the side and the answer on which to prove it."""

    inaccuracy: Inaccuracy
    side: Reported
    recomputed: Recomputed


def product_error(side: Reported, table: Rounded) -> float:
    """How far round-off and rounding may have moved an inner product with one of these columns, at unit length."""
    rounding = float((table.bounds.max(axis=0) / table.lengths).max())
    return PRODUCT_ROUND_OFF[side.precision] * side.epsilon + 3 * rounding


def centring_error(side: Reported, exact: Recomputed, k: int) -> float:
    """How far a few roundings at the size of the means may have moved the first k columns of scores, at unit length."""
    return float(10 * side.epsilon * exact.offset / exact.sdev[k - 1])


def is_orthogonal(columns: Floats, error: float | Floats) -> bool:
    unit = columns / column_norms(columns)
    return bool((np.abs(np.triu(unit.T @ unit, 1)) <= error).all())


def widened(side: Reported, shares: Floats) -> Reported:
    """With each component's rounding larger by a share of its largest number."""
    changes = {}
    for quantity, held in side.quantities.items():
        share = shares.take(np.arange(held.width), mode="clip").clip(max=MOST_ALLOWED)
        changes[quantity] = Rounded(held.values, held.bounds + np.abs(held.values).max(axis=0) * share)
    return side.with_quantities(**changes)


def inheriting(side: Reported, recomputed: Recomputed, error: float) -> Reported:
    """What is recomputed from rounded vectors inherits their error, magnified in the small components."""
    return widened(side, 2 * error * recomputed.sdev[0] / recomputed.values(side.width).clip(1e-300))
