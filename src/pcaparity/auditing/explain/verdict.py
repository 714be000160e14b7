"""From the recipes that were found to a verdict and its causes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pcaparity.auditing.explain.causes import described, harmless_causes
from pcaparity.auditing.explain.differences import Pairing, pairings
from pcaparity.auditing.explain.doubts import doubts
from pcaparity.auditing.explain.effect import effect
from pcaparity.auditing.explain.evidence import Evidence, Solved
from pcaparity.auditing.explain.inaccuracies import inaccuracies, is_noticeable, look_alikes
from pcaparity.auditing.explain.sides import audited, caveats
from pcaparity.auditing.explain.unexplained import unexplained
from pcaparity.auditing.explain.wording import phrase
from pcaparity.auditing.outcome import Alternative, Audit, Cause, Verdict
from pcaparity.auditing.search.solution import Solution
from pcaparity.text import count, listing

# The causes that rescale or reorder one decomposition, and change no conclusion drawn from it.
_CONVENTIONS = {"scale-divisor", "variance-divisor", "proportion-formula", "score-scaling", "loading-scaling"}
_MEANINGS = {
    "conventions": "Both are right, and lead to the same conclusions. Only the way the numbers are reported differs.",
    "large": "This matters: the two answer different questions. Choose one, and use it on both sides.",
    "small": (
        "On this data the effect is small: the leading components nearly agree. "
        "To make the numbers match, choose one analysis and use it on both sides."
    ),
    "inaccurate": "Both are the same analysis. Recompute the inaccurate one.",
}


@dataclass(frozen=True)
class _Conclusion:
    verdict: Verdict
    headline: str
    solutions: tuple[Solution | None, Solution | None]
    causes: tuple[Cause, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    notes: tuple[str, ...] = ()
    meaning: str = ""


def judged(evidence: Evidence, *, statement: tuple[str, ...], provenance: Callable[[], Mapping[str, Any]]) -> Audit:
    sides = evidence.a, evidence.b
    pairs = pairings(evidence.a.solutions(), evidence.b.solutions(), (evidence.a.given.origin, evidence.b.given.origin))
    found = _explained(evidence, pairs) if pairs else _unexplained(evidence)
    solved = list(zip(sides, found.solutions, strict=True))
    notes = (*found.notes, *(note for side, solution in solved if solution for note in caveats(side, solution)))
    a, b = (audited(side.given, solution) for side, solution in solved)
    said = (found.verdict, found.headline, found.meaning, found.causes, found.alternatives, notes)
    return Audit(*said, a, b, statement, evidence.direct, provenance)


def _explained(evidence: Evidence, pairs: list[Pairing]) -> _Conclusion:
    best, solutions = pairs[0], (pairs[0].a, pairs[0].b)
    a, b = Solved(evidence.a.given, best.a), Solved(evidence.b.given, best.b)
    ids = _cause_ids(best, evidence)
    inaccurate = [side.name for side in (a, b) if is_noticeable(side.solution)]
    flaws, harmless = inaccuracies(a, b), tuple(harmless_causes(a, b))
    if not ids and len(inaccurate) == 2 and evidence.direct().ok:
        headline = "The same PCA, but both are inaccurate in the same way"
        return _Conclusion("same", headline, solutions, harmless, notes=tuple(map(str, flaws)))
    causes = (*(described(cause, a, b, ids) for cause in ids), *flaws, *harmless)
    rivals = (*(_alternative(rival, evidence) for rival in pairs[1:]), *look_alikes(a), *look_alikes(b))
    named = listing([*ids, *(flaw.id for flaw in flaws)], quote=False, most=len(causes))
    if not all(_is_convention(cause, best) for cause in ids):
        size = effect(a, b)
        meaning = _MEANINGS["small" if size.is_small else "large"]
        return _Conclusion(
            "different", f"Different analyses: {named}", solutions, causes, rivals, (size.text,), meaning
        )
    if inaccurate:
        who = f"One side is inaccurate, {inaccurate[0]}" if len(inaccurate) == 1 else "Both sides are inaccurate"
        return _Conclusion("inaccurate", f"{who}: {named}", solutions, causes, rivals, meaning=_MEANINGS["inaccurate"])
    if ids:
        headline = f"The same analysis in other conventions: {named}"
        return _Conclusion("conventions", headline, solutions, causes, rivals, meaning=_MEANINGS["conventions"])
    is_exact = not flaws and all(cause.id != "ties" for cause in harmless)
    if doubt := next(doubts(best, evidence, is_exact=is_exact), None):
        return _Conclusion(
            "unexplained", f"Unexplained: {doubt.headline}", solutions, (Cause("unexplained", doubt.reason),)
        )
    headline = "The same PCA" + " as R's prcomp" * evidence.against_prcomp + ", to float32's precision" * bool(flaws)
    notes = tuple(_what_the_data_added(evidence, best))
    return _Conclusion("same", f"{headline}: {_coverage(evidence, best)}", solutions, causes, notes=notes)


def _coverage(evidence: Evidence, pair: Pairing) -> str:
    """What "the same" rests on: the quantities, the components, and what was held but not checked."""
    sides = [(evidence.a, pair.a), (evidence.b, pair.b)][: 1 if evidence.against_prcomp else 2]
    held = [listing(solution.side.quantities, quote=False) for _, solution in sides]
    verified, rank = min(solution.proof.verified for _, solution in sides), pair.a.exact.rank
    components = f"all {count(rank, 'component')}" if verified >= rank else f"{verified} of {count(rank, 'component')}"
    quantities = held[0] if len(set(held)) == 1 else f"A's {held[0]}, and B's {held[1]},"
    clauses = [f"{quantities} agree on {components}"]
    if len(sides) == 2 and not set(pair.a.side.quantities) & set(pair.b.side.quantities):
        clauses.append("they have no quantity in common, but one recipe gives both")
    if unchecked := [name for side, _ in sides for name in side.given.result.unchecked]:
        clauses.append(f"not checked: {listing(dict.fromkeys(unchecked), quote=False, most=3)}")
    return "; ".join(clauses)


def _cause_ids(pair: Pairing, evidence: Evidence) -> tuple[str, ...]:
    if evidence.against_prcomp and pair.a.recipe.ddof == 0 and pair.b.recipe.ddof is None and "scaling" in pair.causes:
        # Even when asked to scale, prcomp would not divide by n.
        at = pair.causes.index("scaling") + 1
        return (*pair.causes[:at], "scale-divisor", *pair.causes[at:])
    if not pair.causes and pair.a.recipe.rotation and pair.b.recipe.rotation and evidence.direct().differences:
        return ("varimax",)  # the same criterion, but another order or another place to stop
    return pair.causes


def _is_convention(cause: str, pair: Pairing) -> bool:
    if cause == "component-order":  # unless the order made one side keep the wrong components
        return all(side.proof.places.max() < len(side.proof.places) for side in (pair.a, pair.b))
    # Steps that differ but share a decomposition, as logarithms to two bases do, only rescale it.
    is_multiple = pair.a.exact is pair.b.exact and pair.a.preparation.steps == pair.b.preparation.steps
    return cause in _CONVENTIONS or (is_multiple and any(step.cause == cause for step in pair.a.recipe.steps))


def _alternative(rival: Pairing, evidence: Evidence) -> Alternative:
    a, b = Solved(evidence.a.given, rival.a), Solved(evidence.b.given, rival.b)
    opening = f"These numbers cannot tell that from {listing(rival.causes, quote=False)}, where:"
    return Alternative(
        rival.causes, " ".join([opening, *(described(c, a, b, rival.causes).text for c in rival.causes)])
    )


def _what_the_data_added(evidence: Evidence, pair: Pairing) -> Iterator[str]:
    if evidence.against_prcomp and pair.b.recipe.choices("missing-values"):
        yield f"prcomp itself refuses missing cells, so it {phrase('missing-values', pair.b)} first."
    if not evidence.against_prcomp and not (direct := evidence.direct()).ok:
        reason = next(iter(direct.problems), None) or "".join(f"{cell}." for cell in direct.differences[:1])
        yield (
            f'Without the data, compare says "{direct.verdict}". {reason} The data settles it: one recipe reproduces '
            "both, each to its own precision."
        )


def _unexplained(evidence: Evidence) -> _Conclusion:
    solutions = evidence.a.likeliest(), evidence.b.likeliest()
    lost = [side for side, solution in zip((evidence.a, evidence.b), solutions, strict=True) if solution is None]
    if len(lost) == 2 and evidence.direct().ok:
        headline = "The same PCA, but no recipe reproduces it from this data"
        return _Conclusion("same", headline, solutions, notes=(unexplained(lost[0]),))
    headline = f"Unexplained: no recipe reproduces {' or '.join(side.name for side in lost)}"
    return _Conclusion("unexplained", headline, solutions, (Cause("unexplained", " ".join(map(unexplained, lost))),))
