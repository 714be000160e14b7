"""One case: running an implementation on it, and comparing what comes back with R's answers."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from pcaparity.checking.cases import Case
from pcaparity.checking.causes import causes_of
from pcaparity.checking.implementation import Implementation
from pcaparity.checking.outcome import CaseOutcome, Crash
from pcaparity.comparing import compare
from pcaparity.comparison.outcome import Comparison
from pcaparity.errors import InputError
from pcaparity.records.record import Question
from pcaparity.result import PCAResult, Route
from pcaparity.stats.eigen import eigen_pca
from pcaparity.stats.fit import Fit
from pcaparity.stats.prcomp import prcomp
from pcaparity.stats.princomp import princomp

_FUNCTIONS: Mapping[str, Callable[..., Fit]] = {"prcomp": prcomp, "princomp": princomp, "eigen_pca": eigen_pca}


def our_answer(question: Question) -> PCAResult:
    return _FUNCTIONS[question.function](question.data, **question.options).result


def judge_ours(case: Case, ours: Mapping[str, PCAResult]) -> CaseOutcome:
    """Each of our functions against R's, and eigenvalues against sdev² where the case has both routes."""
    theirs = {function: record.result for function, record in case.records.items()}
    comparisons = {function: _compare_whole(theirs[function], ours[function]) for function in theirs}
    if {"prcomp", "eigen_pca"} <= theirs.keys():
        r_svd, r_eigen, svd, eigen = (_values(side[f]) for side in (theirs, ours) for f in ("prcomp", "eigen_pca"))
        comparisons["identity-r"] = compare(r_svd, r_eigen)
        comparisons["identity-python"] = compare(svd, eigen)
        comparisons["identity-across"] = compare(r_svd, eigen)
    return CaseOutcome(case, comparisons)


def their_answer(question: Question, implementation: Implementation, route: Route | None) -> PCAResult | Crash:
    """`route` is for a result that does not state its own."""
    assert question.values is not None
    try:
        result = implementation.run(question.values, *question.switches)
    except Crash as crash:
        return crash
    return result.replace(route=result.route or route, source=implementation.name)


def judge_theirs(case: Case, answer: PCAResult | Crash) -> CaseOutcome:
    """An implementation's answer against R's `prcomp`, with the audit's causes if they differ."""
    if isinstance(answer, Crash):
        return CaseOutcome(case, error=str(answer))
    reference = case.records["prcomp"].result
    try:
        comparison = compare(reference, answer)
    except InputError as error:
        return CaseOutcome(case, error=str(error))
    return CaseOutcome(case, {"implementation": comparison}, {} if comparison.ok else causes_of(reference, answer))


def _compare_whole(theirs: PCAResult, ours: PCAResult) -> Comparison:
    """`compare` accepts the first few components of a result, but ours must have exactly what R's has."""
    comparison = compare(theirs, ours)
    if _shapes(theirs) == _shapes(ours):
        return comparison
    problem = f"R gave {_shapes(theirs)}, but Python {_shapes(ours)}."
    return replace(comparison, verdict="different", problems=(*comparison.problems, problem))


def _shapes(result: PCAResult) -> dict[str, tuple[int, ...]]:
    parts = {"sdev": result.sdev, "loadings": result.loadings, "scores": result.scores}
    return {name: part.shape for name, part in parts.items() if part is not None}


def _values(result: PCAResult) -> PCAResult:
    return result.replace(proportions=None, loadings=None, scores=None)
