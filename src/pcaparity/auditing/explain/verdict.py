"""From the recipes that were found to a verdict and its causes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pcaparity.auditing.explain.causes import described, harmless_causes
from pcaparity.auditing.explain.differences import Pairing, is_below_cap, pairings
from pcaparity.auditing.explain.doubts import doubts
from pcaparity.auditing.explain.effect import effect
from pcaparity.auditing.explain.evidence import Investigation, Solved
from pcaparity.auditing.explain.headlines import subjects, summary
from pcaparity.auditing.explain.inaccuracies import inaccuracies, is_noticeable, look_alikes
from pcaparity.auditing.explain.own_tables import INPUT_MATRIX, with_tables
from pcaparity.auditing.explain.shares import shares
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
    "large": "This matters: the two can lead to different conclusions. Choose one analysis, and use it on both sides.",
    "small": (
        "On this data the effect is small: the leading components nearly agree. "
        "To make the numbers match, choose one analysis and use it on both sides."
    ),
    "mislabelled": "This matters: whatever is read from those labels is wrong. Correct the labels.",
    "inaccurate": "Both are the same analysis. Recompute the inaccurate one.",
}
_OWN_TABLES = (
    "To get past a step that the audit does not know, save the matrix that went into each PCA. Give A's as the data, "
    "and B's as --data-b (data_b= in Python)."
)


@dataclass(frozen=True)
class _Conclusion:
    verdict: Verdict
    headline: str
    solutions: tuple[Solution | None, Solution | None]
    causes: tuple[Cause, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    notes: tuple[str, ...] = ()
    meaning: str = ""


def judged(
    evidence: Investigation, *, statement: tuple[str, ...], provenance: Callable[[], Mapping[str, Any]]
) -> Audit:
    sides = evidence.a, evidence.b
    first, second = (
        side.solutions(other_whitens=bool(other.given.result.whitened)) for side, other in (sides, sides[::-1])
    )
    pairs = pairings(first, second, (evidence.a.given.origin, evidence.b.given.origin))
    found = _explained(evidence, pairs) if pairs else _unexplained(evidence)
    solved = list(zip(sides, found.solutions, strict=True))
    notes = (
        *evidence.reorderings,
        *found.notes,
        *(note for side, own in solved if own for note in caveats(side, own, has_own_table=bool(evidence.tables))),
    )
    a, b = (audited(side.given, solution) for side, solution in solved)
    said = (found.verdict, found.headline, found.meaning, found.causes, found.alternatives, notes)
    return Audit(*said, a, b, statement, evidence.direct, provenance)


def _explained(evidence: Investigation, pairs: list[Pairing]) -> _Conclusion:
    best, of_tables = with_tables(pairs[0], evidence.tables) if evidence.tables else (pairs[0], [])
    solutions = best.a, best.b
    a, b = Solved(evidence.a.given, best.a), Solved(evidence.b.given, best.b)
    ids = _cause_ids(best, evidence)
    inaccurate = [side.name for side in (a, b) if is_noticeable(side.solution)]
    flaws, harmless = inaccuracies(a, b), tuple(harmless_causes(a, b))
    if not (ids or of_tables) and len(inaccurate) == 2 and evidence.direct().ok:
        headline = "The same PCA, but both are inaccurate in the same way"
        return _Conclusion("same", headline, solutions, harmless, notes=tuple(map(str, flaws)))
    closed = shares(ids, best.a, best.b, evidence.a.search)
    every = (*ids, *(cause.id for cause in of_tables))
    of_recipes = [replace(described(cause, a, b, every), share=closed.get(cause)) for cause in ids]
    causes = (*of_tables, *sorted(of_recipes, key=lambda cause: -(cause.share or 0)), *flaws, *harmless)
    rivals = (*(_alternative(rival, evidence) for rival in pairs[1:]), *look_alikes(a), *look_alikes(b))
    is_different = bool(of_tables) or not all(_is_convention(cause, best) for cause in ids)
    named = summary([cause.id for cause in causes], inaccuracies_first=bool(inaccurate) and not is_different)
    if is_different:
        return _different(a, b, named, causes, rivals)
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


def _different(
    a: Solved, b: Solved, named: str, causes: tuple[Cause, ...], rivals: tuple[Alternative, ...]
) -> _Conclusion:
    solutions = a.solution, b.solution
    if a.solution.exact is b.solution.exact and (a.solution.mislabelled or b.solution.mislabelled):
        headline = f"The right numbers under the wrong labels: {named}"
        return _Conclusion("different", headline, solutions, causes, rivals, meaning=_MEANINGS["mislabelled"])
    size = effect(a, b)
    followed = {side.name: " or ".join(library.name for library in side.pipelines) for side in (a, b)}
    pipelines = ", and ".join(f"{name} follows {names}" for name, names in followed.items() if names)
    if followed[a.name] and followed[a.name] == followed[b.name]:
        pipelines = f"Otherwise both follow {followed[a.name]}"
    headline = f"Different analyses: {named}" + f". {pipelines}" * bool(pipelines)
    meaning = _MEANINGS["small" if size.is_small else "large"]
    caps = (
        f"{other.name} capped its extreme values. None of {side.name}'s reach that cap, so it may have had one too."
        for side, other in ((a, b), (b, a))
        if is_below_cap(side.solution, other.solution)
    )
    return _Conclusion("different", headline, solutions, causes, rivals, (size.text, *caps), meaning)


def _coverage(evidence: Investigation, pair: Pairing) -> str:
    """What "the same" rests on: the quantities, the components, and what was held but not checked."""
    sides = [(evidence.a, pair.a), (evidence.b, pair.b)][: 1 if evidence.against_prcomp else 2]
    held = [listing(solution.side.quantities, quote=False) for _, solution in sides]
    verified, rank = min(solution.proof.verified for _, solution in sides), pair.a.exact.most_components
    components = f"all {count(rank, 'component')}" if verified >= rank else f"{verified} of {count(rank, 'component')}"
    quantities = held[0] if len(set(held)) == 1 else f"A's {held[0]}, and B's {held[1]},"
    clauses = [f"{quantities} agree on {components}"]
    if len(sides) == 2 and not set(pair.a.side.quantities) & set(pair.b.side.quantities):
        clauses.append("they have no quantity in common, but one recipe gives both")
    for side, solution in sides:
        shown = solution.placement.shown(solution.table)
        clauses += [f"{side.name} shows only {count(len(lines), 'row')} of its {q}" for q, lines in shown.items()]
    if unchecked := [name for _, solution in sides for name in solution.placement.result.unchecked]:
        clauses.append(f"not checked: {listing(dict.fromkeys(unchecked), quote=False, most=3)}")
    return "; ".join(clauses)


def _cause_ids(pair: Pairing, evidence: Investigation) -> tuple[str, ...]:
    if evidence.against_prcomp and pair.a.recipe.ddof == 0 and pair.b.recipe.ddof is None and "scaling" in pair.causes:
        # Even when asked to scale, prcomp would not divide by n.
        at = pair.causes.index("scaling") + 1
        return (*pair.causes[:at], "scale-divisor", *pair.causes[at:])
    if not pair.causes and pair.a.recipe.rotation and pair.b.recipe.rotation and evidence.direct().differences:
        return (pair.a.recipe.rotation_cause or "",)  # the same criterion, but another order or another place to stop
    return pair.causes


def _is_convention(cause: str, pair: Pairing) -> bool:
    if cause == "component-order":  # unless the order made one side keep the wrong components
        return all(side.proof.places.max() < len(side.proof.places) for side in (pair.a, pair.b))
    # Steps that differ but share a decomposition, as logarithms to two bases do, only rescale it.
    is_multiple = pair.a.exact is pair.b.exact and pair.a.preparation.steps == pair.b.preparation.steps
    return cause in _CONVENTIONS or (is_multiple and any(step.cause == cause for step in pair.a.recipe.steps))


def _alternative(rival: Pairing, evidence: Investigation) -> Alternative:
    a, b = Solved(evidence.a.given, rival.a), Solved(evidence.b.given, rival.b)
    opening = f"Another explanation fits just as well: A and B differ in {subjects(rival.causes)}."
    return Alternative(
        rival.causes, " ".join([opening, *(described(c, a, b, rival.causes).text for c in rival.causes)])
    )


def _what_the_data_added(evidence: Investigation, pair: Pairing) -> Iterator[str]:
    if evidence.tables and not evidence.tables.is_known and evidence.tables.cells.unequal.any():
        yield f"{evidence.tables.cells.describe()} That has no effect on this PCA."
    if evidence.against_prcomp and pair.b.recipe.choices("missing-values"):
        yield f"prcomp itself refuses missing cells, so it {phrase('missing-values', pair.b)} first."
    if not (evidence.against_prcomp or evidence.reorderings) and not (direct := evidence.direct()).ok:
        reason = next(iter(direct.problems), None) or "".join(f"{cell}." for cell in direct.differences[:1])
        yield (
            f'Without the data, compare says "{direct.verdict}". {reason} The data settles it: one recipe reproduces '
            "both, each to its own precision."
        )


def _unexplained(evidence: Investigation) -> _Conclusion:
    solutions = evidence.a.likeliest(), evidence.b.likeliest()
    lost = [side for side, solution in zip((evidence.a, evidence.b), solutions, strict=True) if solution is None]
    if len(lost) == 2 and evidence.direct().ok:
        headline = "The same PCA, but the audit found no way to get it from this data"
        return _Conclusion("same", headline, solutions, notes=(unexplained(lost[0]),))
    headline = f"Unexplained: the audit found no way to get {' or '.join(side.name for side in lost)} from this data"
    text = " ".join(
        [*map(unexplained, lost), *[_OWN_TABLES] * (evidence.tables is None and not evidence.against_prcomp)]
    )
    tables = evidence.tables
    of_tables = (
        [Cause(INPUT_MATRIX, tables.cells.describe())]
        if tables and not tables.is_known and tables.cells.unequal.any()
        else []
    )
    return _Conclusion("unexplained", headline, solutions, (Cause("unexplained", text), *of_tables))
