"""Comparing results that do not say what they hold, or that show only a few digits of a few cells."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.outcome import Comparison
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult

Compare = Callable[[PCAResult, PCAResult], Comparison]


def compare_readings(a: PCAResult, b: PCAResult, compare: Compare) -> Comparison:
    """By the likeliest readings that agree. If none do, by the closest of those that hold what the likeliest holds."""
    pairs = sorted(product(enumerate(_readings(a)), enumerate(_readings(b))), key=lambda pair: pair[0][0] + pair[1][0])
    tried = []
    for (_, first), (_, second) in pairs:
        comparison = compare(first, second)
        assumed = tuple(
            f"{name}'s{side.assumed.removeprefix('its')}"
            for name, side in (("A", first), ("B", second))
            if side.assumed
        )
        tried.append(replace(comparison, coverage=replace(comparison.coverage, assumed=assumed)))
        if comparison.ok:
            return _unless_by_chance(tried[-1], len(pairs))
    alike = [each for each in tried if each.verdict == tried[0].verdict and each.worst.keys() == tried[0].worst.keys()]
    return _unless_rounded(min(alike, key=_first_error), a, b, compare)


def bits_shown(values: Floats, rounding: Floats) -> float:
    """Roughly how much these numbers say: those of another analysis agree with them by chance once in 2**bits."""
    with np.errstate(all="ignore"):
        odds = thresholds.PLAUSIBLE_ERROR * np.abs(values) / rounding
    return float(np.log2(odds[odds > 1]).sum())


def _readings(result: PCAResult) -> list[PCAResult]:
    """Where a source says what it holds, it is taken at its word. Readings that assume nothing are the audit's."""
    return [result, *(other for other, _ in result.other_readings if result.assumed and other.assumed)]


def _unless_rounded(comparison: Comparison, a: PCAResult, b: PCAResult, compare: Compare) -> Comparison:
    """Whole numbers in a file were taken as exact. A difference that their rounding would explain is no proof."""
    for name, side in (("A", a), ("B", b)):
        for rounded, note in side.other_readings if comparison.verdict == "different" and not side.rounding else ():
            is_same_cells = rounded.rounding and rounded.widths == side.widths
            if is_same_cells and (compare(rounded, b) if side is a else compare(a, rounded)).verdict != "different":
                doubt = f"The sides differ, unless {name}'s{note.removeprefix('its')}. Give more digits."
                return replace(comparison, verdict="inconclusive", problems=(doubt,))
    return comparison


def _first_error(comparison: Comparison) -> float:
    cells = comparison.components[0].cells if comparison.components else ()
    return sum(cell.error / (max(abs(cell.a), abs(cell.b)) or 1.0) for cell in cells)


def _unless_by_chance(comparison: Comparison, tries: int) -> Comparison:
    """Whole tables and stated sdev stand by their tolerances. Anything less must also show enough digits."""
    coverage = comparison.coverage
    if not (coverage.assumed or coverage.shown or coverage.compared.keys() == {"proportions"}):
        return comparison
    cells = [
        cell for one in comparison.components if one.status == "verified" for cell in one.cells if cell.label is None
    ]
    bits = bits_shown(np.array([cell.a for cell in cells]), np.array([cell.tolerance for cell in cells]))
    for pair in comparison.pairs:
        values = pair.a.values[:, : pair.k]
        rounding = sum(
            (side.rounding[:, : pair.k] for side in (pair.a, pair.b) if side.rounding is not None), 0 * values
        )
        bits += bits_shown(values, rounding)
    if bits >= thresholds.LEAST_BITS + math.log2(tries):
        return comparison
    doubt = (
        "The sides agree as far as they are shown, but so few digits could agree by chance. "
        "Give more components, more rows or more digits."
    )
    return replace(comparison, verdict="inconclusive", problems=(doubt,))
