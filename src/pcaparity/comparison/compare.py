"""Is this the same PCA?"""

import math
import numbers
from dataclasses import dataclass, replace

import numpy as np

from pcaparity.comparison.alignment import Alignment, align
from pcaparity.comparison.outcome import Comparison, Component, Status, Verdict
from pcaparity.comparison.pair import Pair
from pcaparity.comparison.tolerance import LIMIT, Bounds, bounds_of
from pcaparity.comparison.values import Finding, compare_values, surplus_values
from pcaparity.comparison.vectors import compare_vectors
from pcaparity.errors import InputError
from pcaparity.result import PCAResult
from pcaparity.stats.options import whole_number
from pcaparity.text import count, listing

_FLOAT64_DIGITS = 16.0
_VISIBLE = 3e-4  # An error that shows in the digits people read.


@dataclass(frozen=True)
class _Judged:
    """A component under one set of bounds. `tie` holds all members of its tie, itself included."""

    component: Component
    tie: tuple[str, ...]
    relative_error: float

    @property
    def left_open(self) -> bool:
        """Whether the tolerance may be hiding an error."""
        passed_loosely = self.component.status == "verified" and (bool(self.tie) or self.relative_error > _VISIBLE)
        return passed_loosely or self.component.status == "undetermined"


def compare_results(
    a: PCAResult, b: PCAResult, *, rtol: float | None = None, min_components: int | None = None
) -> Comparison:
    """`pcaparity.compare`, for two results that have been read."""
    if rtol is not None and not (isinstance(rtol, numbers.Real) and 0 <= rtol < 1):
        raise InputError(f"rtol must be at least 0 and below 1, not {rtol!r}.")
    wanted = 1 if min_components is None else whole_number("min_components", min_components, least=1)
    sides = align(a, b)
    pairs = [Pair.of(sides.a, sides.b, q) for q in ("loadings", "scores") if _both_have(sides, q)]
    bounds = bounds_of([sides.a, sides.b]).with_floor(rtol or 0.0)
    judged = _judge(sides, pairs, bounds, rtol)
    doubts = [*sides.doubts, *_possible_ties(judged)]
    if None in (sides.a.route, sides.b.route) and any(j.left_open for j in judged):
        judged, route_doubts = _look_closer(judged, sides, pairs, rtol)
        doubts += route_doubts
    components = tuple(j.component for j in judged)
    problems = [*sides.problems, *([] if sides.problems else surplus_values(sides.a, sides.b, bounds))]
    different = bool(problems) or any(c.status == "different" for c in components)
    if not different:
        doubts += _too_few(components, wanted)
    verdict: Verdict = "different" if different else "inconclusive" if doubts else "same"
    errors = [j.relative_error for j in judged if j.component.status != "undetermined"]
    return Comparison(
        verdict=verdict,
        components=components,
        ties=_widest({j.tie for j in judged if j.tie}),
        digits=min(_FLOAT64_DIGITS, max(0.0, -math.log10(max(*errors, 1e-17)))) if errors else None,
        problems=(*problems, *doubts),
        notes=(*sides.notes, *_notes(sides, components, bounds)),
        a=sides.a,
        b=sides.b,
    )


def _both_have(sides: Alignment, quantity: str) -> bool:
    held = getattr(sides.a, quantity) is not None and getattr(sides.b, quantity) is not None
    return held and quantity not in sides.unmatched


def _judge(sides: Alignment, pairs: list[Pair], bounds: Bounds, rtol: float | None) -> list[_Judged]:
    vectors = compare_vectors(pairs, bounds, rtol)
    findings = compare_values(sides.a, sides.b, bounds, rtol) + vectors.findings
    size = max([0, *(finding.component + 1 for finding in findings), *(pair.k for pair in pairs)])
    by_component: list[list[Finding]] = [[] for _ in range(size)]
    for finding in findings:
        by_component[finding.component].append(finding)
    ties = {i: tuple(f"PC{j + 1}" for j in tie) for tie in bounds.groups(LIMIT) if pairs for i in tie.tolist()}
    judged = []
    for i, found in enumerate(by_component):
        status = _status(found, vectors.excused.get(i), lost=i < len(bounds.lost) and bool(bounds.lost[i]))
        flipped = i in vectors.flipped and status == "verified"
        component = Component(f"PC{i + 1}", status, flipped, tuple(f.cell for f in found))
        judged.append(_Judged(component, ties.get(i, ()), max(map(_relative_error, found), default=0.0)))
    return judged


def _status(found: list[Finding], excuse: Status | None, *, lost: bool) -> Status:
    wrong = {finding.cell.quantity for finding in found if not finding.cell.ok}
    if wrong - ({"loadings", "scores"} if excuse == "inconclusive" else set()):
        return "different"
    return excuse or ("verified" if not lost and any(f.telling and f.size > 0 for f in found) else "undetermined")


def _widest(ties: set[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    """A closer look can find a narrow tie within a wide one."""
    widest = (tie for tie in ties if not any(set(tie) < set(other) for other in ties))
    return tuple(sorted(widest, key=lambda tie: int(tie[0].removeprefix("PC"))))


def _relative_error(finding: Finding) -> float:
    error = finding.cell.error
    return 0.0 if error == 0 else error / finding.size if error < finding.size else 1.0


def _possible_ties(judged: list[_Judged]) -> list[str]:
    names = [j.component.name for j in judged if j.component.status == "inconclusive"]
    if not names:
        return []
    return [
        f"The vectors of {listing(names, quote=False)} differ. That may be a tie which the variances given do not "
        "show: give all the variances, with all their digits, on one side."
    ]


def _look_closer(
    judged: list[_Judged], sides: Alignment, pairs: list[Pair], rtol: float | None
) -> tuple[list[_Judged], list[str]]:
    """An unknown route got an eigensolver's tolerance. See what an SVD's would say of what that left open."""
    bounds = bounds_of([sides.a, sides.b], unknown_route="svd").with_floor(rtol or 0.0)
    above_noise = (bounds.least > 0) & (bounds.angle(bounds.least, 0.0) <= LIMIT)
    merged, disputed = list(judged), []
    for i, (loose, close) in enumerate(zip(judged, _judge(sides, pairs, bounds, rtol), strict=True)):
        if not loose.left_open or i >= len(above_noise) or not above_noise[i]:
            continue
        if close.component.status == "verified":
            merged[i] = close
        elif close.component.status != "undetermined":
            merged[i] = replace(close, component=replace(close.component, status="inconclusive"))
            disputed.append(close.component.name)
    hint = (
        f"The sides disagree on {listing(disputed, quote=False)}: an error if both came from an SVD, but possibly "
        "round-off if one came from a covariance matrix. State which, as PCAResult(..., route='svd' or 'eigen')."
    )
    return merged, [hint] if disputed else []


def _too_few(components: tuple[Component, ...], wanted: int) -> list[str]:
    verified = sum(component.status == "verified" for component in components)
    if not components:
        return ["The two sides have no quantity in common. Give both the variances, the loadings or the scores."]
    if verified >= wanted or any(component.status == "inconclusive" for component in components):
        return []
    if wanted == 1:
        return [
            "Nothing is left to compare: every component is lost in round-off, in rounding, or in a tie at the cut."
        ]
    return [f"Only {count(verified, 'component')} could be verified, and min_components asks for {wanted}."]


def _notes(sides: Alignment, components: tuple[Component, ...], bounds: Bounds) -> list[str]:
    """What was not compared, and two causes of a difference that the cells alone do not show."""
    notes = []
    compared = {cell.quantity for component in components for cell in component.cells}
    for quantity in ("sdev", "loadings", "scores"):
        held = [getattr(side, quantity) for side in (sides.a, sides.b)]
        widths = [table.shape[-1] for table in held if table is not None]
        if len(widths) == 1 and components:
            notes.append(f"Only {'A' if held[1] is None else 'B'} has {quantity}, so they were not compared.")
        elif quantity in compared and min(widths) < len(components):
            notes.append(f"The {quantity} were compared for the first {count(min(widths), 'component')}.")
    if any(component.status == "different" for component in components):
        if not len(bounds.sdev):
            notes.append("With no variances on either side, tied or null components cannot be recognised.")
        if _transposed(sides.a, sides.b):
            notes.append("One side's loadings are the other's transposed: give variables in rows, or use components=.")
    return notes


def _transposed(a: PCAResult, b: PCAResult) -> bool:
    if a.loadings is None or b.loadings is None or a.loadings.shape != b.loadings.shape[::-1]:
        return False
    first, second = np.abs(a.loadings.to_numpy()), np.abs(b.loadings.to_numpy())
    return bool(np.allclose(first, second.T, atol=1e-3) and not np.allclose(first, second, atol=1e-3))
