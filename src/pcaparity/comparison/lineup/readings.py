"""Comparing results that do not say what they hold, or that show only a few digits of a few cells."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, product

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.lineup.alignment import likeliest_that_fits
from pcaparity.comparison.lineup.elsewhere import found_elsewhere
from pcaparity.comparison.lineup.excerpts import bits_shown
from pcaparity.comparison.lineup.precision import agreement_in_float32, could_be_one_wrong_digit
from pcaparity.comparison.lineup.roles import resembles
from pcaparity.comparison.outcome import Comparison
from pcaparity.result import PCAResult

Compare = Callable[[PCAResult, PCAResult], Comparison]

_FLOAT32_OR_ONE_DIGIT = (
    "One component differs in its last digits, which may be a mistake, or float32 arithmetic that the rounding hides. "
    "Save the result with all its digits."
)


def compare_readings(a: PCAResult, b: PCAResult, compare: Compare) -> Comparison:
    """Use the likeliest readings that agree. If none do, report the closest one with the likeliest's quantities."""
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
            return _unless_contradicted(_unless_by_chance(tried[-1], len(pairs)), first, second)
    for ((_, first), (_, second)), strict in zip(pairs, tried, strict=True):
        if strict.verdict == "different" and (found := agreement_in_float32(first, second, compare)) is not None:
            if could_be_one_wrong_digit(strict):
                return replace(strict, verdict="inconclusive", problems=(_FLOAT32_OR_ONE_DIGIT,))
            assumed = (*strict.coverage.assumed, "the rounded numbers were computed in float32")
            found = replace(found, coverage=replace(found.coverage, assumed=assumed))
            return _unless_contradicted(_unless_by_chance(found, len(pairs)), first, second)
    for each in tried:  # The numbers agree by this reading, and something else is in doubt.
        if each.verdict == "inconclusive" and any(one.status == "verified" for one in each.components):
            return each
    alike = [each for each in tried if each.verdict == tried[0].verdict and each.worst.keys() == tried[0].worst.keys()]
    closest = likeliest_that_fits(alike, list(map(_first_error, alike)))
    explanations = _other_explanations(a, b, compare) if closest.verdict == "different" else ()
    doubt = next(chain(explanations, _no_part_of_a_pca(a, b, tried)), None)
    return replace(closest, verdict="inconclusive", problems=(doubt,)) if doubt else closest


def _readings(result: PCAResult) -> list[PCAResult]:
    """Other readings are tried only where the source did not say what it holds. The audit tries the rest too."""
    return [result, *(other for other, _ in result.other_readings if result.assumed and other.assumed)]


def _other_explanations(a: PCAResult, b: PCAResult, compare: Compare) -> Iterator[str]:
    """Ways in which a difference could come from how a side was shown, and not from its PCA."""
    for name, side, other in (("A", a, b), ("B", b, a)):
        for reading, note in side.other_readings:
            if (remedy := _how_to_rule_out(reading, side)) and compare(reading, other).verdict != "different":
                yield f"The sides differ, unless {name}'s{note.removeprefix('its')}. {remedy}"
        for reading, role in product(_readings(side), ("sdev", "proportions", "loadings", "scores")):
            if (where := found_elsewhere(reading, role, other)) and _agree_but_for(role, reading, other, compare):
                yield (
                    f"{name}'s numbers are among the other side's {role}, but {where}. If it was sorted, sliced or "
                    "changed for printing, print it as it is. If not, the sides differ in that."
                )


def _no_part_of_a_pca(a: PCAResult, b: PCAResult, tried: list[Comparison]) -> Iterator[str]:
    for name, side, other in (("A", a, b), ("B", b, a)):
        if side.unmarked and not any(resembles(pair, other) for each in tried for pair in each.pairs):
            yield (
                f"Nothing shows that {name}'s table holds scores or loadings, and it resembles neither of the other "
                "side's. It may be data, or statistics such as a range or correlations. Give the scores or loadings "
                "themselves, under that name or headed PC1, PC2, ..."
            )


def _how_to_rule_out(reading: PCAResult, side: PCAResult) -> str | None:
    """Only for the readings that a file leaves open even under its right name."""
    if reading.widths != side.widths:
        return None
    if reading.rounding and not side.rounding:  # whole numbers, which were taken as exact
        return "Give more digits."
    is_turned = side.loadings is not None and np.array_equal(np.transpose(side.loadings), np.asarray(reading.loadings))
    return "If so, name that table 'components', or head its components PC1, PC2, ..." if is_turned else None


def _agree_but_for(quantity: str, side: PCAResult, other: PCAResult, compare: Compare) -> bool:
    if not (side.widths.keys() & other.widths.keys()) - {quantity}:
        return True
    return compare(side.replace(**{quantity: None}, rounding=side.rounding), other).ok


def _first_error(comparison: Comparison) -> float:
    cells = comparison.components[0].cells if comparison.components else ()
    return sum(cell.error / (max(abs(cell.a), abs(cell.b)) or 1.0) for cell in cells)


def _unless_contradicted(comparison: Comparison, a: PCAResult, b: PCAResult) -> Comparison:
    doubts = tuple(
        f"{name}'s {side.contradicted_by} is not the running total of its proportions, which agree with the other "
        "side. Copy the table again as it is, or leave that part out."
        for name, side in (("A", a), ("B", b))
        if side.contradicted_by
    )
    return replace(comparison, verdict="inconclusive", problems=doubts) if doubts else comparison


def _unless_by_chance(comparison: Comparison, tries: int) -> Comparison:
    """Excerpts, guesses and bare proportions count as the same only if they show enough digits to rule out chance."""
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
