"""Letting the proof allow for an error that has evidence, by adding it to a result's rounding."""

from typing import Literal, NamedTuple

import numpy as np

from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Rounded

Inaccuracy = Literal["float32", "approximate-solver", "round-off"]

UNROUNDED = 1e-10  # the largest `product_error` of a result that was not rounded

_MOST_WIDENED = 0.01  # of a column's largest number. No allowance hides an error that shows in a plot.
_PRODUCT_ROUND_OFF = {"float64": 1e4, "float32": 100}  # what solvers leave of an inner product that is 0, in epsilons


class Suspect(NamedTuple):
    """An inaccuracy, with the side and the answer on which to prove it."""

    inaccuracy: Inaccuracy
    side: Reported
    recomputed: Recomputed


def product_error(side: Reported, table: Rounded) -> float:
    """How far round-off and rounding may have moved an inner product with one of these columns, at unit length."""
    return _PRODUCT_ROUND_OFF[side.precision] * side.epsilon + 3 * float(
        (table.bounds.max(axis=0) / table.lengths).max()
    )


def is_orthogonal(columns: Floats, error: float | Floats) -> bool:
    unit = columns / column_norms(columns)
    return bool((np.abs(np.triu(unit.T @ unit, 1)) <= error).all())


def widened(side: Reported, shares: Floats) -> Reported:
    """With each component's rounding larger by a share of its largest number."""
    changes = {}
    for quantity, held in side.quantities.items():
        share = shares.take(np.arange(held.width), mode="clip").clip(max=_MOST_WIDENED)
        changes[quantity] = Rounded(held.values, held.bounds + np.abs(held.values).max(axis=0) * share)
    return side.with_quantities(**changes)


def inheriting(side: Reported, recomputed: Recomputed, error: float) -> Reported:
    """What is recomputed from rounded vectors inherits their error, magnified in the small components."""
    return widened(side, 2 * error * recomputed.sdev[0] / recomputed.values(side.width).clip(1e-300))
