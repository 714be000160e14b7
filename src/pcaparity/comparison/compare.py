"""Is this the same PCA?"""

import math
import numbers
from dataclasses import replace
from functools import partial

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.tolerance import Bounds, bounds_of
from pcaparity.comparison.cells import Component
from pcaparity.comparison.checks.values import other_divisor, surplus_values, value_pairs
from pcaparity.comparison.derived import (
    most_components,
    number_of_rows,
    number_of_variables,
    scores_contradict_sdev,
    sdev_of,
    without_singular_values,
)
from pcaparity.comparison.iterative import iterative_solver_notes
from pcaparity.comparison.judging import Evidence, Judged, judge_components
from pcaparity.comparison.lineup.alignment import align
from pcaparity.comparison.lineup.places import named_by_places, rearranged, shared_places
from pcaparity.comparison.lineup.roles import identify_tables
from pcaparity.comparison.outcome import Comparison
from pcaparity.comparison.projection import differing_preparation, whitening_problems
from pcaparity.comparison.wording import Coverage, in_words
from pcaparity.errors import InputError
from pcaparity.result import PCAResult
from pcaparity.stats.options import whole_number
from pcaparity.text import count

_FLOAT64_DIGITS = 16.0


def compare_results(
    a: PCAResult, b: PCAResult, *, rtol: float | None = None, min_components: int | None = None, derive: bool = True
) -> Comparison:
    """`pcaparity.compare`, for two results that have been read.

    `derive=False` compares only what both sides state. It is for a B that was recomputed to hold every quantity.
    """
    if rtol is not None and not (isinstance(rtol, numbers.Real) and 0 <= rtol < 1):
        raise InputError(f"rtol must be at least 0 and below 1, not {rtol!r}.")
    wanted = 1 if min_components is None else whole_number("min_components", min_components, least=1)
    if a.singular != b.singular and (n := number_of_rows(a) or number_of_rows(b)):
        a, b = without_singular_values(a, n), without_singular_values(b, n)
    elif a.singular != b.singular and a.sdev is not None and b.sdev is not None:
        problem = "One side has singular values, and neither states its number of rows. Give variances on both."
        return _not_comparable(a, b, problem)
    a, notes_a, doubts_a = identify_tables("A", a, b)
    b, notes_b, doubts_b = identify_tables("B", b, a)
    compare = partial(_compare, rtol=rtol, wanted=wanted, derive=derive, known_doubts=[*doubts_a, *doubts_b])
    if (shared := shared_places(a, b)) is None:
        comparison = compare(a, b)
    elif shared:
        first, second, order = rearranged(a, b, shared)
        comparison = named_by_places(compare(first, second), order, shared)
    else:
        comparison = _not_comparable(a, b, "The two sides show no component in common. Give both the first ones.")
    return replace(comparison, notes=(*notes_a, *notes_b, *comparison.notes))


def _not_comparable(a: PCAResult, b: PCAResult, problem: str) -> Comparison:
    return Comparison("inconclusive", (), (), None, (problem,), (), Coverage({}, 0, (), ()), {}, a, b, ())


def _compare(
    a: PCAResult, b: PCAResult, *, rtol: float | None, wanted: int, derive: bool, known_doubts: list[str]
) -> Comparison:
    sides = align(a, b)
    a, b = sides.a, sides.b
    values = [pair for pair in value_pairs(a, b) if derive or pair.quantity in a.widths.keys() & b.widths.keys()]
    evidence = Evidence((a, b), values, sides.pairs, rtol)
    bounds = bounds_of([a, b]).with_floor(rtol or 0.0)
    judged, component_doubts = judge_components(evidence, bounds)
    components = tuple(one.component for one in judged)

    cells_differ = any(component.status == "different" for component in components)
    problems = [*(sides.problems or surplus_values(a, b, bounds)), *whitening_problems(a, b)]
    if not (problems or cells_differ or rtol):
        problems += other_divisor(a, b, evidence.values)
    different = cells_differ or bool(problems)
    doubts = [*sides.doubts, *component_doubts, *known_doubts]
    if not different:
        doubts += [*(_contradictions(a, b, judged) if derive else []), *_too_few(components, wanted)]
    return Comparison(
        verdict="different" if different else "inconclusive" if doubts else "same",
        components=components,
        ties=_widest({one.tie for one in judged if one.tie}),
        digits=_digits(judged),
        problems=(*problems, *doubts),
        notes=(
            *sides.notes,
            *_derivations(evidence),
            *(_hints(a, b, bounds) if cells_differ else []),
            *(iterative_solver_notes(a, b, judged) if cells_differ else []),
        ),
        coverage=replace(_coverage(evidence, bounds), shown=sides.shown),
        overlap=sides.overlap,
        a=a,
        b=b,
        pairs=tuple(sides.pairs),
    )


def _widest(ties: set[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    """A closer look can find a narrow tie within a wide one."""
    widest = (tie for tie in ties if not any(set(tie) < set(other) for other in ties))
    return tuple(sorted(widest, key=lambda tie: int(tie[0].removeprefix("PC"))))


def _digits(judged: list[Judged]) -> float | None:
    errors = [one.relative_error for one in judged if one.component.status != "undetermined"]
    return max(0.0, -math.log10(max(*errors, 10**-_FLOAT64_DIGITS))) if errors else None


def _contradictions(a: PCAResult, b: PCAResult, judged: list[Judged]) -> list[str]:
    """Where one side has sdev and scores and the other just one of the two, that one is a check on both."""
    verified = next((i for i, one in enumerate(judged) if one.component.status != "verified"), len(judged))
    return [
        f"{name}'s scores do not have the spread that its sdev state. The other side has only one of the two, so "
        "nothing shows which is right. Give it both."
        for name, side, other in (("A", a, b), ("B", b, a))
        if (other.sdev is None) != (other.scores is None) and scores_contradict_sdev(side, other, verified)
    ]


def _too_few(components: tuple[Component, ...], wanted: int) -> list[str]:
    verified = sum(component.status == "verified" for component in components)
    if not components:
        return ["The two sides have no quantity in common. Give both the variances, the loadings or the scores."]
    if verified >= wanted or any(component.status == "inconclusive" for component in components):
        return []
    if wanted == 1:
        return [
            "No component could be verified. Each is lost in round-off, in rounding or in a tie at the cut, or has "
            "only a proportion whose total is not known."
        ]
    return [f"Only {count(verified, 'component')} could be verified, and {wanted} were asked for."]


def _coverage(evidence: Evidence, bounds: Bounds) -> Coverage:
    a, b = evidence.sides
    compared = {pair.quantity: len(pair.a) for pair in evidence.values if pair.can_verify}
    compared |= {pair.quantity: pair.k for pair in evidence.vectors}
    unchecked = []
    for name, side, other in (("A", a, b), ("B", b, a)):
        # Proportions follow from the sdev, and the sdev from unwhitened scores, so neither is passed over.
        implied = {"proportions"} if "sdev" in compared or "scores" in compared else set()
        if "scores" in compared and sdev_of(other, side) is not None:
            implied.add("sdev")
        parts = [*(quantity for quantity in side.widths if quantity not in {*compared, *implied}), *side.unchecked]
        unchecked += [f"{name}'s {part}" for part in parts]
    n, p = a.n_obs or b.n_obs, number_of_variables(a) or number_of_variables(b)
    total = max(*a.widths.values(), *b.widths.values(), int(most_components(n, p)) if n and p else 0)
    return Coverage(compared, total, tuple(unchecked), differing_preparation(a, b, bounds))


def _derivations(evidence: Evidence) -> list[str]:
    return [
        f"{name} gives no {in_words([pair.quantity])}, so they were derived from its "
        f"{in_words(['scores' if side.sdev is None else 'sdev'])}."
        + ("" if pair.can_verify else " Its list is cut, so only their ratios were compared.")
        for pair in evidence.values
        for name, side in zip("AB", evidence.sides, strict=True)
        if getattr(side, pair.quantity) is None
    ]


def _hints(a: PCAResult, b: PCAResult, bounds: Bounds) -> list[str]:
    """Two causes of a difference that the cells alone do not show."""
    hints = []
    if not len(bounds.sdev):
        hints.append(
            "Neither side gives variances. So a component that may rightly differ, because its variance is zero or "
            "equal to a neighbour's, cannot be recognised."
        )
    if _transposed(a, b):
        hints.append(
            "One side's loadings are the other's transposed. Loadings have a row for each variable, and scikit-learn's "
            "components_ a row for each component: give those under the name components."
        )
    return hints


def _transposed(a: PCAResult, b: PCAResult) -> bool:
    if a.loadings is None or b.loadings is None or a.loadings.shape != b.loadings.shape[::-1]:
        return False
    first, second = np.abs(a.loadings.to_numpy()), np.abs(b.loadings.to_numpy())
    as_given, transposed = (np.allclose(first, other, atol=thresholds.PLAIN) for other in (second, second.T))
    return transposed and not as_given
