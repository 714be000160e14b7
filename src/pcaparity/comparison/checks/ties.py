"""The second step in comparing vectors: one rotation for each group of tied or nearly tied components."""

from dataclasses import dataclass

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.tolerance import Bounds, Positions, padded, without_gap
from pcaparity.comparison.cells import Status
from pcaparity.comparison.checks.pair import Pair, Rotation
from pcaparity.numerics.blocks import Floats


@dataclass(frozen=True, eq=False)
class Rotated:
    """A pair of tables, the rotations that line up its ties, and how far each vector may still turn after them."""

    pair: Pair
    rotations: list[Rotation]
    angles: Floats


def rotate_ties(pairs: list[Pair], bounds: Bounds) -> list[Rotated]:
    """Loadings and scores get the same rotations, found in the table with more components, or else more digits."""
    coarseness = {pair.quantity: _least_rounding_angle(pair, bounds) for pair in pairs}
    # A turn that is smaller than the rounding of the cells cannot be found, and need not be.
    groups = bounds.groups(max(thresholds.NEAR_TIE, min(coarseness.values(), default=0.0)))
    found: dict[int, Rotation] = {}
    rotated = []
    for pair in sorted(pairs, key=lambda pair: (-pair.k, coarseness[pair.quantity])):
        own_groups = [] if pair.is_excerpt else groups
        angles, rotations = _remaining_angles(pair, own_groups, bounds), []
        for number, group in enumerate(own_groups):
            if rotation := _rotation(pair, group, angles, bounds, found.get(number)):
                found.setdefault(number, rotation)
                rotations.append(rotation)
        rotated.append(Rotated(pair, rotations, angles))
    return rotated


def unseen_tie(rotated: Rotated, i: int, bounds: Bounds) -> Status | None:
    """What to call vector i if it differs but may be tied with a component that neither side holds.

    "undetermined" if the variances show such a tie, "inconclusive" if they cannot rule one out, None if they do.
    """
    pair = rotated.pair
    if pair.is_excerpt:
        return "undetermined" if rotated.angles[i] > thresholds.DETERMINED else None
    if i >= len(bounds.sdev):
        is_last_of_a_cut = i == pair.k - 1 and pair.k < len(pair.a.values)
        return "inconclusive" if is_last_of_a_cut else None
    if bounds.undetermined[i]:
        return None
    if rotated.angles[i] > thresholds.DETERMINED:
        return "undetermined"
    return "inconclusive" if bounds.perhaps_tied[i] else None


def differs_only_by_rotation(pair: Pair, i: int, bounds: Bounds) -> bool:
    """Whether vector i has on both sides what no rotation in a tie changes: its length and its angles to the others."""
    if i in pair.broken_cells() or not pair.lengths[i]:
        return False
    if pair.is_excerpt:  # which shows neither
        return True
    others = np.flatnonzero(pair.determined(bounds))
    own_angles = padded(bounds.own_angle, pair.k, bounds.worst.data + bounds.worst.covariance)
    errors = without_gap(own_angles[others]) + pair.rounding_lengths[others] / pair.lengths[others]
    own_error = errors[others == i][0]
    a, b = (np.abs(side.cosines(others, side, np.array([i]))[:, 0]) for side in (pair.a, pair.b))
    same_length = abs(pair.a.lengths[i] - pair.b.lengths[i]) <= own_error * pair.lengths[i]
    return bool(same_length and (np.abs(a - b) <= errors + own_error).all())


def _least_rounding_angle(pair: Pair, bounds: Bounds) -> float:
    usable = pair.determined(bounds)
    return float(np.min(pair.rounding_lengths[usable] / pair.lengths[usable], initial=thresholds.DETERMINED))


def _side_to_rotate(pair: Pair, group: Positions) -> tuple[bool, Positions]:
    """The side that holds more of the group: whether that is B, and the members that it holds."""
    in_a, in_b = group[group < pair.a.width], group[group < pair.b.width]
    return (True, in_b) if len(in_b) >= len(in_a) else (False, in_a)


def _remaining_angles(pair: Pair, groups: list[Positions], bounds: Bounds) -> Floats:
    """How far each vector may turn towards the components outside its group, and towards zero."""
    m = len(bounds.sdev)
    towards_others = np.zeros(m)
    if m:
        steps = np.concatenate([[0.0], bounds.neighbour_angles, [0.0]])
        towards_others[bounds.order] = np.maximum(steps[:-1], steps[1:])
    for group in groups:
        outside = np.setdiff1d(np.arange(m), _side_to_rotate(pair, group)[1])
        towards_others[group] = bounds.angles(group[:, None], outside).max(axis=1, initial=0.0)
    if m and not bounds.complete:
        # The last known component has an unknown neighbour. That alone must not make it undetermined.
        last = bounds.order[-1]
        towards_others[last] += min(thresholds.DETERMINED / 2, without_gap(bounds.own_angle[last]))
    without_variance = without_gap(bounds.worst.data + bounds.worst.covariance)
    return padded(towards_others + bounds.own_angle, pair.k, without_variance)  # type: ignore[no-any-return]


def _rotation(pair: Pair, group: Positions, angles: Floats, bounds: Bounds, known: Rotation | None) -> Rotation | None:
    """The rotation of this group in this table: the `known` one of the other table, if that covers its columns."""
    of_b, source = _side_to_rotate(pair, group)
    target = group[group < pair.k]
    target = target[angles[target] <= thresholds.DETERMINED]
    if len(source) < 2 or not len(target):
        return None
    turned, kept = (pair.b, pair.a) if of_b else (pair.a, pair.b)
    # The rotation is estimated from rounded cells, so it is uncertain too.
    rounding = np.hypot.reduce([*turned.rounding_lengths[source], pair.rounding_lengths[target].max()])
    rounding_angle = min(2 * rounding / turned.divisors[source].min(), thresholds.COARSE_VECTOR)
    if known and (matrix := _part_of(known, of_b, source, target)) is not None:
        return Rotation(of_b, source, target, matrix, max(rounding_angle, known.rounding_angle))
    matrix = _procrustes(turned.cosines(source, kept, target), source, target, bounds)
    return Rotation(of_b, source, target, matrix, rounding_angle)


def _part_of(known: Rotation, of_b: bool, source: Positions, target: Positions) -> Floats | None:
    rows, columns, matrix = known.source, known.target, known.matrix
    if of_b != known.of_b:
        rows, columns, matrix = columns, rows, matrix.T
    if not (np.isin(source, rows).all() and np.isin(target, columns).all()):
        return None
    return matrix[np.ix_(rows.searchsorted(source), columns.searchsorted(target))]


def _procrustes(cosines: Floats, source: Positions, target: Positions, bounds: Bounds) -> Floats:
    """The best rotation that turns no two components further than their gap allows."""
    own = source[:, None] == target
    limits = np.where(own, np.inf, bounds.angles(source[:, None], target))
    allowed = np.clip(cosines, -limits, limits)
    # Where a turn was cut back, the component keeps the rest of its unit length for itself.
    cut_back = (allowed != cosines).any(axis=0)
    rest = np.sqrt(np.maximum(0.0, 1 - (np.where(own, 0.0, allowed) ** 2).sum(axis=0)))
    left, _, right = np.linalg.svd(np.where(own & cut_back, np.copysign(rest, cosines), allowed), full_matrices=False)
    return left @ right  # type: ignore[no-any-return]
