"""A print that differs where it was taken to stand may show other rows or components, as after sorting or x[:, 1:3]."""

import numpy as np

from pcaparity.comparison.lineup.excerpts import Magnitudes, are_unplaced, located, runs_of
from pcaparity.comparison.lineup.labels import is_positional, match
from pcaparity.result import PCAResult
from pcaparity.text import listing

# Numbers that agree to this share, beyond their rounding, are taken for the same ones. float32 keeps as much, and the
# few cells of one row are then seldom matched by chance.
SAME_NUMBER = 1e-5
_MOST_LINES = 20  # that are looked for one by one: each takes a pass over the other side's table


def found_elsewhere(side: PCAResult, quantity: str, other: PCAResult) -> str | None:
    """Where or how the other side has this side's numbers, if not as they were compared."""
    if quantity == "proportions" and other.proportions is None and other.sdev is not None and other.sdev.any():
        other = other.replace(proportions=other.sdev**2 / (other.sdev**2).sum())
    ours, theirs, excerpt = getattr(side, quantity), getattr(other, quantity), side.excerpts.get(quantity)
    if ours is None or theirs is None or not (excerpt or side.assumed or (ours.ndim == 1 and side.rounding)):
        return None
    places = theirs.axes[-1].get_indexer(ours.axes[-1])
    if not (shared := places >= 0).any():
        return None
    shown, whole = Magnitudes.of(side, quantity, SAME_NUMBER)[:, shared], Magnitudes.of(other, quantity, SAME_NUMBER)
    places, runs = places[shared], runs_of(len(shown.values), excerpt)
    are_labelled = ours.ndim == 2 and not (is_positional(ours.index) or is_positional(theirs.index))
    if are_labelled and len((paired := match(ours.index, theirs.index)).a) == len(ours):
        whole = whole[paired.b]
    if located(shown, runs, whole[:, places]) is not None:
        return "without their signs" if ours.ndim == 2 and (ours >= 0).all(axis=None) else None
    if excerpt and are_unplaced(ours.index, theirs.index):
        singly = list(np.arange(len(ours))[:_MOST_LINES, None])
        if (lines := located(shown[:_MOST_LINES], singly, whole[:, places])) is not None:
            return f"in lines {listing(lines + 1, most=3, quote=False)}"
    for shift in range(1, theirs.shape[-1] - places[-1]):
        if located(shown, runs, whole[:, places + shift]) is not None:
            return f"in {listing(theirs.axes[-1][places + shift], quote=False)}"
    return None
