"""Reasons why two results that one recipe fits must still not pass for the same."""

from collections.abc import Iterator
from typing import NamedTuple

from pcaparity.auditing.explain.differences import Pairing
from pcaparity.auditing.explain.evidence import Investigation
from pcaparity.auditing.thresholds import LEAST_BITS
from pcaparity.comparison.compare import compare_results
from pcaparity.comparison.lineup.labels import match
from pcaparity.comparison.outcome import Cell
from pcaparity.text import listing


class Doubt(NamedTuple):
    headline: str
    reason: str


def doubts(pair: Pairing, evidence: Investigation, *, is_exact: bool) -> Iterator[Doubt]:
    """`is_exact` if neither an inaccuracy nor a tie excuses a difference between the two."""
    for side, solution in ((evidence.a, pair.a), (evidence.b, pair.b)):
        if unknown := solution.placement.result.unidentified:
            yield Doubt(
                f"{side.name} holds a table that could not be checked",
                f"{listing(unknown)} could be scores or loadings, and the data does not show which. "
                "Name it for what it holds, or take it out.",
            )
    if min(evidence.a.search.bits, evidence.b.search.bits) < LEAST_BITS and not evidence.direct().ok:
        yield Doubt("too few digits to tell", "One recipe fits both sides, but too little is left to compare them.")
    if clash := _clashing_labels(pair, evidence):
        yield Doubt("A and B put the same numbers under other labels", clash)
    if is_exact and not evidence.reorderings and (cell := _contradiction(pair, evidence)):
        reason = (
            f"One recipe fits both sides to within round-off, yet they differ by more than the data allows: {cell}."
        )
        yield Doubt("A and B differ slightly", reason)


def _clashing_labels(pair: Pairing, evidence: Investigation) -> str | None:
    """Names that the data lacks are passed over, but the two sides must still agree on them."""
    for quantity, axis in (("loadings", "columns"), ("scores", "rows")):
        a, b = (getattr(solution.placement.result, quantity) for solution in (pair.a, pair.b))
        in_order = all(getattr(solution.placement, axis).positions is None for solution in (pair.a, pair.b))
        if a is None or b is None or not in_order or len(a) != len(b) or pair.a.side.excerpts or pair.b.side.excerpts:
            continue
        found = match(a.index, b.index)
        if len(moved := found.a[found.a != found.b]) and not evidence.direct().ok:
            return (
                f"Line by line, one recipe reproduces the {quantity} of both. But where A has "
                f"{listing(a.index[moved], most=3)}, B has {listing(b.index[moved], most=3)}, and the data has no such "
                "names to say which is right."
            )
    return None


def _contradiction(pair: Pairing, evidence: Investigation) -> Cell | None:
    """Two results can each be within the tolerance of one answer, and not of each other.

    The data may overrule `compare` only by lining the two up, and by showing the centre that they lost digits to.
    """
    if evidence.against_prcomp or pair.a.inaccuracy or pair.b.inaccuracy or evidence.direct().verdict != "different":
        return None
    answers = (side.search.likeliest()[0].exact for side in (evidence.a, evidence.b))
    exact = min(answers, key=lambda answer: answer.offset / answer.sdev[0])
    first, second = pair.a.proof.as_prcomp, pair.b.proof.as_prcomp
    if len(exact.center) == len(pair.a.table.columns):
        sdev = exact.sdev if first.sdev is None else first.sdev
        first = first.replace(center=exact.center, scale=exact.scale, sdev=sdev, rounding=first.rounding)
    again = compare_results(first, second)
    return again.differences[0] if again.verdict == "different" and again.differences else None
