"""Comparing loadings and scores: line up the signs, rotate within ties, then find each component's worst cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.tolerance import Bounds, padded, without_gap
from pcaparity.comparison.cells import Cell, Finding, Status
from pcaparity.comparison.checks.pair import Pair
from pcaparity.comparison.checks.signs import signs_of
from pcaparity.comparison.checks.ties import Rotated, differs_only_by_rotation, rotate_ties, unseen_tie
from pcaparity.numerics.blocks import Floats


@dataclass(frozen=True)
class VectorFindings:
    """`excused` has the components whose vectors differ in a way that a tie with an unseen component would explain."""

    findings: list[Finding]
    flipped: frozenset[int]
    excused: dict[int, Status]


def compare_vectors(pairs: list[Pair], bounds: Bounds, rtol: float | None) -> VectorFindings:
    signs = signs_of(pairs)
    tables = rotate_ties(pairs, bounds)
    found = [(table, finding) for table in tables for finding in _worst_cells(table, signs, bounds, rtol)]
    excused = _excused_by_unseen_ties(found, bounds)
    findings = [
        finding
        for table, finding in found
        if excused.get(finding.component) != "undetermined" or not unseen_tie(table, finding.component, bounds)
    ]
    # A sign means nothing for a vector that is made of round-off, or that can be rotated freely.
    signless = {*np.flatnonzero(bounds.undetermined), *(i for tie in bounds.ties for i in tie)}
    signless |= {i for i, status in excused.items() if status == "undetermined"}
    return VectorFindings(findings, frozenset(np.flatnonzero(signs < 0).tolist()) - signless, excused)


def _worst_cells(table: Rotated, signs: Floats, bounds: Bounds, rtol: float | None) -> Iterator[Finding]:
    pair = table.pair
    undetermined, broken = padded(bounds.undetermined, pair.k, False), pair.broken_cells()
    for i, cell in enumerate(pair.worst_cells(signs, table.rotations, _cell_tolerance(table, bounds, rtol))):
        if i in broken:
            yield Finding(i, broken[i], 1.0, True)
        elif not undetermined[i]:
            has_digits = pair.rounding_lengths[i] <= thresholds.COARSE_VECTOR * pair.lengths[i]
            yield Finding(i, cell, float(pair.peaks[i]), bool(has_digits))
        elif pair.quantity == "scores" and (lengths := _null_on_one_side(pair, i, bounds)):
            yield Finding(i, lengths, max(lengths.a, lengths.b), False)


def _excused_by_unseen_ties(found: list[tuple[Rotated, Finding]], bounds: Bounds) -> dict[int, Status]:
    """A tie would turn the loadings and the scores alike, so each table that it could touch must have been turned."""
    excuses: dict[int, list[Status | None]] = {}
    for table, finding in found:
        i = finding.component
        if status := unseen_tie(table, i, bounds):
            turned = not finding.cell.ok and differs_only_by_rotation(table.pair, i, bounds)
            excuses.setdefault(i, []).append(status if turned else None)
    return {i: statuses[0] for i, statuses in excuses.items() if statuses[0] and all(statuses)}


def _cell_tolerance(table: Rotated, bounds: Bounds, rtol: float | None) -> Floats:
    """For each component, how far a cell may be off, apart from its own rounding."""
    pair = table.pair
    determined = pair.determined(bounds)
    # Turning a vector of length 1 by a small angle moves a cell by that angle times a cell of another such vector.
    largest_unit_cell = float(np.max(pair.peaks[determined] / pair.lengths[determined], initial=0.0))
    if rtol is None:
        own_angle = np.where(determined, padded(bounds.own_angle, pair.k, 0.0), 0.0)
        # Where the gap allows any angle, only a vector that is plainly the same can be called so.
        plainly_same = np.minimum(thresholds.DETERMINED, without_gap(own_angle))
        angles = np.where(table.angles > thresholds.DETERMINED, plainly_same, table.angles)
        allowed: Floats = angles * pair.lengths * min(1.0, 2 * largest_unit_cell)
        if pair.whole_peaks is not None:
            allowed = angles * 2 * pair.whole_peaks
        if pair.quantity == "scores":
            sdev = np.where(determined, np.abs(padded(bounds.sdev, pair.k, 1.0)), 1.0)
            shift = padded(bounds.each.shift, pair.k, bounds.worst.shift)
            allowed += shift / sdev * pair.lengths / np.sqrt(len(pair.a.values))
    else:
        allowed = rtol * pair.peaks
    for rotation in table.rotations:
        allowed[rotation.target] += rotation.rounding_angle * pair.lengths[rotation.target] * largest_unit_cell
    return allowed


def _null_on_one_side(pair: Pair, i: int, bounds: Bounds) -> Cell | None:
    """Scores on an undetermined component point anywhere, but if one side's are tiny the other's must be too."""
    largest = bounds.order[0]
    if largest >= pair.k or bounds.undetermined[largest] or _has_equal_lengths(pair, bounds):
        return None
    spread = abs(bounds.sdev[i]) + bounds.each.sdev_error(0.0)[i] + bounds.each.shift[i] + bounds.floor
    tolerance = float(2 * spread * pair.lengths[largest] + pair.rounding_lengths[i])
    a, b = float(pair.a.lengths[i]), float(pair.b.lengths[i])
    if not min(a, b) <= tolerance < abs(a - b):
        return None
    return Cell("scores", f"PC{i + 1}", None, a, b, abs(a - b), tolerance)


def _has_equal_lengths(pair: Pair, bounds: Bounds) -> bool:
    """Whether the scores are whitened, which blows a null component's round-off up to full length or leaves it zero."""
    determined = np.flatnonzero(~padded(bounds.undetermined, pair.k, True))
    lengths, sdev = pair.lengths[determined], np.abs(bounds.sdev[determined])
    return bool(np.ptp(lengths) <= thresholds.DETERMINED * lengths.max() and np.ptp(sdev) > thresholds.DETERMINED)
