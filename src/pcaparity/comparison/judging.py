"""Each component's status: first under worst-case round-off, then a second look at what that leaves open."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.expected import expected_bounds
from pcaparity.comparison.bounds.round_off import epsilon
from pcaparity.comparison.bounds.tolerance import Bounds, Flags, bounds_of, null_components, padded
from pcaparity.comparison.cells import Component, Finding, Status
from pcaparity.comparison.checks.pair import Pair
from pcaparity.comparison.checks.values import ValuePair, compare_values
from pcaparity.comparison.checks.vectors import compare_vectors
from pcaparity.comparison.projection import means_differ
from pcaparity.result import PCAResult
from pcaparity.text import listing


@dataclass(frozen=True)
class Judged:
    """A component under one set of bounds. `tie` holds all members of its tie, itself included."""

    component: Component
    tie: tuple[str, ...]
    findings: tuple[Finding, ...]

    @cached_property
    def relative_error(self) -> float:
        return max((finding.relative_error for finding in self.findings), default=0.0)

    @property
    def left_open(self) -> bool:
        """Whether the tolerance may be hiding a visible error."""
        if self.component.status == "verified":
            return bool(self.tie) or self.relative_error > thresholds.VISIBLE
        return self.component.status == "undetermined"

    def is_zero(self, null: float) -> bool:
        sdev = [cell for cell in self.component.cells if cell.quantity == "sdev"]
        return any(abs(cell.a) <= null and abs(cell.b) <= null for cell in sdev)

    def fails_by(self, share: float) -> bool:
        return any(not finding.cell.ok and finding.relative_error > share for finding in self.findings)


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that both sides hold or imply, lined up."""

    sides: tuple[PCAResult, PCAResult]
    values: list[ValuePair]
    vectors: list[Pair]
    rtol: float | None

    def judge(self, bounds: Bounds) -> list[Judged]:
        vectors = compare_vectors(self.vectors, bounds, self.rtol)
        findings = compare_values(self.values, bounds, self.rtol) + vectors.findings
        size = max([0, *(finding.component + 1 for finding in findings), *(pair.k for pair in self.vectors)])
        by_component: list[list[Finding]] = [[] for _ in range(size)]
        for finding in findings:
            by_component[finding.component].append(finding)
        ties = {i: tuple(f"PC{j + 1}" for j in tie) for tie in bounds.ties if self.vectors for i in tie.tolist()}
        undetermined = padded(bounds.undetermined, size, False)
        judged = []
        for i, found in enumerate(by_component):
            status = _status(found, vectors.excused.get(i), undetermined=undetermined[i])
            component = Component(f"PC{i + 1}", status, i in vectors.flipped, tuple(f.cell for f in found))
            judged.append(Judged(component, ties.get(i, ()), tuple(found)))
        return judged


def judge_components(evidence: Evidence, bounds: Bounds) -> tuple[list[Judged], list[str]]:
    """The components, and a sentence for each reason why some are inconclusive."""
    judged = evidence.judge(bounds)
    doubts = []
    if names := [one.component.name for one in judged if one.component.status == "inconclusive"]:
        doubts.append(
            f"The directions of {listing(names, quote=False)} differ, but that may be a tie. Components of equal "
            "variance have no fixed direction, and the variances given do not show whether these are equal. Give all "
            "the variances, with all their digits, on one side."
        )
    # No closer look can say more of a component that both sides put at zero, such as the last one of a wide table.
    null = thresholds.BASE_ROUNDINGS["float64"] * epsilon("float64") * bounds.unit
    for look in (_as_if_by_svd, _with_expected_round_off, _where_the_means_differ):
        if any(one.left_open and not one.is_zero(null) for one in judged):
            judged, more = look(judged, evidence)
            doubts += more
    return judged, doubts


def _status(found: list[Finding], excuse: Status | None, *, undetermined: bool) -> Status:
    wrong = {finding.cell.quantity for finding in found if not finding.cell.ok}
    if wrong - ({"loadings", "scores"} if excuse == "inconclusive" else set()):
        return "different"
    verified = not undetermined and any(finding.can_verify and finding.size > 0 for finding in found)
    return excuse or ("verified" if verified else "undetermined")


def _as_if_by_svd(judged: list[Judged], evidence: Evidence) -> tuple[list[Judged], list[str]]:
    """An unknown route got an eigensolver's tolerance. See what an SVD's says of the components above its noise."""
    if all(side.route for side in evidence.sides):
        return judged, []
    closer = bounds_of(evidence.sides, unknown_route="svd").with_floor(evidence.rtol or 0.0)
    # Two copies of one eigensolver's round-off agree too. So one side must determine the component by itself.
    determined = np.any([~padded(null_components(side), len(judged), True) for side in evidence.sides], axis=0)
    above_noise = ~padded(closer.null_on_a_side, len(judged), True)
    merged, disputed = _merge(judged, evidence.judge(closer), above_noise & determined, above_noise, thresholds.VISIBLE)
    doubt = (
        f"The sides disagree on {listing(disputed, quote=False)}, perhaps only by round-off. It is an error if both "
        "came from an SVD, but not if one came from a covariance matrix. State which, as PCAResult(..., route='svd' "
        "or 'eigen'), or with --route in `pcaparity check`."
    )
    return merged, [doubt] if disputed else []


def _with_expected_round_off(judged: list[Judged], evidence: Evidence) -> tuple[list[Judged], list[str]]:
    """Components that the worst case cannot settle must still not plainly disagree."""
    closer, supported = expected_bounds(evidence.sides)
    seen = evidence.judge(closer.with_floor(evidence.rtol or 0.0))
    merged, disputed = _merge(judged, seen, padded(supported, len(judged), False), True, thresholds.PLAIN)
    doubt = (
        f"The sides visibly disagree on {listing(disputed, quote=False)}. Beside a much larger component, round-off "
        "could do that only at its very worst, so the data probably differ. To settle it, compute both by an SVD in "
        "float64, or scale the variables."
    )
    return merged, [doubt] if disputed else []


def _where_the_means_differ(judged: list[Judged], evidence: Evidence) -> tuple[list[Judged], list[str]]:
    """Sides that state other means saw other data, so an eigensolver's round-off no longer excuses a disagreement."""
    closer = bounds_of([side.replace(route="svd") for side in evidence.sides]).with_floor(evidence.rtol or 0.0)
    if not means_differ(*evidence.sides, closer.unit):
        return judged, []
    above_noise = ~padded(closer.null_on_a_side, len(judged), True)
    merged, disputed = _merge(
        judged, evidence.judge(closer), np.zeros(len(judged), bool), above_noise, thresholds.PLAIN
    )
    doubt = (
        f"The sides visibly disagree on {listing(disputed, quote=False)}. An eigensolver's round-off could do that, "
        "but their centres differ too, so the data probably do. To settle it, compute both by an SVD in float64."
    )
    return merged, [doubt] if disputed else []


def _merge(
    judged: list[Judged], closer: list[Judged], may_verify: Flags, may_dispute: Flags | bool, least_error: float
) -> tuple[list[Judged], list[str]]:
    """Settle the components that were left open. Closer bounds may be too close, so they prove no difference."""
    merged, disputed = list(judged), []
    disputable = np.broadcast_to(may_dispute, len(judged))
    for i, (loose, close) in enumerate(zip(judged, closer, strict=True)):
        if loose.left_open and may_verify[i] and close.component.status == "verified":
            merged[i] = close
        elif loose.left_open and disputable[i] and close.fails_by(least_error):
            merged[i] = replace(close, component=replace(close.component, status="inconclusive"))
            disputed.append(close.component.name)
    return merged, disputed
