"""Comparing loadings and scores: one sign a component, and one rotation a group of close components."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pcaparity.comparison.outcome import Cell, Status
from pcaparity.comparison.pair import Pair, Turn
from pcaparity.comparison.tolerance import LIMIT, Bounds, Positions, without_gap
from pcaparity.comparison.values import Finding
from pcaparity.numerics.blocks import Floats

# Components that may turn towards each other by more than this are rotated into line before they are
# compared, so that a near-tie excuses an error in that one direction and in no other.
_CLOSE = 1e-8


@dataclass(frozen=True)
class VectorFindings:
    """`excused` has the components whose vectors differ in a way that a tie out of sight would explain."""

    findings: list[Finding] = field(default_factory=list)
    flipped: frozenset[int] = frozenset()
    excused: dict[int, Status] = field(default_factory=dict)


def compare_vectors(pairs: list[Pair], bounds: Bounds, rtol: float | None) -> VectorFindings:
    if not pairs:
        return VectorFindings()
    signs = _signs(pairs)
    findings: list[Finding] = []
    open_cells: dict[int, list[tuple[Status | None, Finding]]] = {}
    coarseness = {pair.quantity: _coarseness(pair, bounds) for pair in pairs}
    groups = bounds.groups(min(LIMIT, max(_CLOSE, min(coarseness.values()))))
    leading: dict[int, Turn] = {}
    # Rotations are found by the table with more components, or else by the one with more digits.
    for pair in sorted(pairs, key=lambda pair: (-pair.k, coarseness[pair.quantity])):
        angles = _angles(pair, groups, bounds)
        turns = list(_turns(pair, groups, angles, bounds, leading))
        for finding in _findings(pair, signs, turns, angles, bounds, rtol):
            i = finding.component
            if hidden := _hidden_tie(pair, i, angles, bounds):
                fits = not finding.cell.ok and _same_shape(pair, i, bounds)
                open_cells.setdefault(i, []).append((hidden if fits else None, finding))
            else:
                findings.append(finding)
    excused = {}
    for i, cells in open_cells.items():
        # A tie would turn the loadings and the scores alike.
        if (status := cells[0][0]) and all(excuse for excuse, _ in cells):
            excused[i] = status
        if excused.get(i) != "undetermined":
            findings += [finding for _, finding in cells]
    aside = {*excused, *np.flatnonzero(bounds.lost), *(i for tie in bounds.groups(LIMIT) for i in tie)}
    return VectorFindings(findings, frozenset(np.flatnonzero(signs < 0).tolist()) - aside, excused)


def _signs(pairs: list[Pair]) -> Floats:
    """The loadings decide, unless they say nothing."""
    votes = np.zeros(max(pair.k for pair in pairs))
    for pair in pairs:
        votes[: pair.k] += pair.agreement * (2 if pair.quantity == "loadings" else 1)
    return np.where(votes < 0, -1.0, 1.0)


def _padded(values: Any, size: int, filler: Any) -> Any:
    return values[:size] if len(values) >= size else np.concatenate([values, np.full(size - len(values), filler)])


def _coarseness(pair: Pair, bounds: Bounds) -> float:
    """The least angle that rounding may add to a column."""
    usable = (pair.lengths > 0) & ~_padded(bounds.lost, pair.k, False)
    return float(np.min(pair.blur[usable] / pair.lengths[usable], initial=LIMIT))


def _whole_side(pair: Pair, group: Positions) -> tuple[bool, Positions]:
    """Whether B has as much of the group as A, and that much of it."""
    in_a, in_b = group[group < pair.a.width], group[group < pair.b.width]
    return (True, in_b) if len(in_b) >= len(in_a) else (False, in_a)


def _angles(pair: Pair, groups: list[Positions], bounds: Bounds) -> Floats:
    """How far each vector may turn, apart from turns within its group."""
    m = len(bounds.sdev)
    towards = np.zeros(m)
    if m:
        steps = np.concatenate([[0.0], bounds.neighbour_angles, [0.0]])
        towards[bounds.order] = np.maximum(steps[:-1], steps[1:])
    for group in groups:
        outside = np.setdiff1d(np.arange(m), _whole_side(pair, group)[1])
        towards[group] = bounds.angles(group[:, None], outside).max(axis=1, initial=0.0)
    if m and not bounds.complete:
        towards[bounds.order[-1]] += min(LIMIT / 2, without_gap(bounds.own_angle[bounds.order[-1]]))
    return _padded(towards + bounds.own_angle, pair.k, without_gap(bounds.linear + bounds.quadratic))  # type: ignore[no-any-return]


def _turns(
    pair: Pair, groups: list[Positions], angles: Floats, bounds: Bounds, leading: dict[int, Turn]
) -> Iterator[Turn]:
    """The turn of each group: the one in `leading` if that covers it, so that loadings and scores turn together."""
    for number, group in enumerate(groups):
        of_b, source = _whole_side(pair, group)
        target = group[group < pair.k]
        target = target[angles[target] <= LIMIT]
        if len(source) < 2 or not len(target):
            continue
        turned, kept = (pair.b, pair.a) if of_b else (pair.a, pair.b)
        # Rounding blurs the rotation as well as the cells.
        blur = np.hypot.reduce([*turned.blur[source], pair.blur[target].max()]) / turned.divisors[source].min()
        blur = min(2 * blur, 4 * LIMIT)
        turn = leading[number].part(of_b, source, target, blur) if number in leading else None
        if turn is None:
            rotation = _rotation(turned.cosines(source, kept, target), source, target, bounds)
            turn = leading[number] = Turn(of_b, source, target, rotation, blur)
        yield turn


def _rotation(cosines: Floats, source: Positions, target: Positions, bounds: Bounds) -> Floats:
    """The best rotation (Procrustes) that turns no two components further than their gap allows."""
    own = source[:, None] == target
    limits = np.where(own, np.inf, bounds.angles(source[:, None], target))
    allowed = np.clip(cosines, -limits, limits)
    cut = (allowed != cosines).any(axis=0)
    rest = np.sqrt(np.maximum(0.0, 1 - (np.where(own, 0.0, allowed) ** 2).sum(axis=0)))
    left, _, right = np.linalg.svd(np.where(own & cut, np.copysign(rest, cosines), allowed), full_matrices=False)
    return left @ right  # type: ignore[no-any-return]


def _findings(
    pair: Pair, signs: Floats, turns: list[Turn], angles: Floats, bounds: Bounds, rtol: float | None
) -> Iterator[Finding]:
    lost = _padded(bounds.lost, pair.k, False)
    allowed = _allowed(pair, angles, bounds) if rtol is None else rtol * pair.peaks
    for turn in turns:
        allowed[turn.target] += turn.blur * pair.lengths[turn.target] * _spikiness(pair, lost)
    broken = pair.broken_cells()
    for i, cell in enumerate(pair.worst_cells(signs, turns, allowed)):
        if i in broken:
            yield Finding(i, broken[i], 1.0, True)
        elif not lost[i]:
            yield Finding(i, cell, float(pair.peaks[i]), bool(pair.blur[i] <= 4 * LIMIT * pair.lengths[i]))
        elif pair.quantity == "scores" and (spread := _null_spread(pair, i, bounds)):
            yield Finding(i, spread, 1.0, False)


def _spikiness(pair: Pair, lost: Any) -> float:
    """The largest cell of any unit vector: what turns an angle into the error of a cell."""
    usable = ~lost & (pair.lengths > 0)
    return float(np.max(pair.peaks[usable] / pair.lengths[usable], initial=0.0))


def _allowed(pair: Pair, angles: Floats, bounds: Bounds) -> Floats:
    lost = _padded(bounds.lost, pair.k, False)
    own = np.where(lost, 0.0, _padded(bounds.own_angle, pair.k, 0.0))
    # Where the gap allows any angle, only a vector that is plainly the same can be called so.
    angles = np.where(angles > LIMIT, np.minimum(LIMIT, without_gap(own)), angles)
    allowed: Floats = angles * pair.lengths * min(1.0, 2 * _spikiness(pair, lost))
    if pair.quantity == "scores":
        sdev = np.where(lost, 1.0, np.abs(_padded(bounds.sdev, pair.k, 1.0)))
        allowed += bounds.offset / sdev * pair.lengths / np.sqrt(len(pair.a.values))
    return allowed


def _null_spread(pair: Pair, i: int, bounds: Bounds) -> Cell | None:
    """Scores on a null component point anywhere, but if one side's are tiny the other's must be too."""
    lead = bounds.order[0]
    if lead >= pair.k or bounds.lost[lead]:
        return None
    noise = (abs(bounds.sdev[i]) + bounds.value_error(np.zeros(1))[0] + bounds.offset + bounds.floor) * pair.lengths[
        lead
    ]
    tolerance = float(2 * noise + pair.blur[i])
    a, b = float(pair.a.lengths[i]), float(pair.b.lengths[i])
    # Whitened scores blow round-off up to unit length, or are left at zero.
    whitened = _is_whitened(pair, bounds)
    if whitened or not min(a, b) <= tolerance < abs(a - b):
        return None
    return Cell("scores", f"PC{i + 1}", "length", a, b, abs(a - b), tolerance)


def _is_whitened(pair: Pair, bounds: Bounds) -> bool:
    found = np.flatnonzero(~_padded(bounds.lost, pair.k, True))
    lengths, sdev = pair.lengths[found], np.abs(bounds.sdev[found])
    return bool(np.ptp(lengths) <= LIMIT * lengths.max() and np.ptp(sdev) > LIMIT)


def _hidden_tie(pair: Pair, i: int, angles: Floats, bounds: Bounds) -> Status | None:
    """What to call a differing vector, if it has or may have a twin that neither side holds."""
    if i >= len(bounds.sdev):
        return "inconclusive" if i == pair.k - 1 and pair.k < len(pair.a.values) else None
    if bounds.lost[i]:
        return None
    return "undetermined" if angles[i] > LIMIT else "inconclusive" if bounds.perhaps_tied[i] else None


def _same_shape(pair: Pair, i: int, bounds: Bounds) -> bool:
    """Whether the vector has what no turn within a tie can change: its length, and its angles to the others."""
    if i in pair.broken_cells() or not pair.lengths[i]:
        return False
    others = np.flatnonzero(~_padded(bounds.lost, pair.k, False) & (pair.lengths > 0))
    own = _padded(bounds.own_angle, pair.k, bounds.linear + bounds.quadratic)
    slack = without_gap(own[others]) + pair.blur[others] / pair.lengths[others]
    mine = slack[others == i][0]
    a, b = (np.abs(side.cosines(others, side, np.array([i]))[:, 0]) for side in (pair.a, pair.b))
    same_length = abs(pair.a.lengths[i] - pair.b.lengths[i]) <= mine * pair.lengths[i]
    return bool(same_length and (np.abs(a - b) <= slack + mine).all())
