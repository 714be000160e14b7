"""One case: running an implementation on it, and comparing what comes back with R's answers."""

from collections.abc import Mapping

from pcaparity.checking.cases import Case
from pcaparity.checking.causes import causes_of
from pcaparity.checking.completeness import shortfall
from pcaparity.checking.implementation import Implementation
from pcaparity.checking.outcome import CaseOutcome, Crash
from pcaparity.comparing import compare
from pcaparity.errors import InputError
from pcaparity.records.record import FUNCTIONS, Question
from pcaparity.result import PCAResult, Route


def our_answer(question: Question) -> PCAResult:
    return FUNCTIONS[question.function](question.data, **question.options).result


def judge_ours(case: Case, ours: Mapping[str, PCAResult]) -> CaseOutcome:
    """Each of our functions against R's, and eigenvalues against sdev² where the case has both routes."""
    theirs = {function: record.result for function, record in case.records.items()}
    comparisons = {function: compare(theirs[function], ours[function]) for function in theirs}
    if {"prcomp", "eigen_pca"} <= theirs.keys():
        r_svd, r_eigen, svd, eigen = (_sdev_only(side[f]) for side in (theirs, ours) for f in ("prcomp", "eigen_pca"))
        comparisons["identity-r"] = compare(r_svd, r_eigen)
        comparisons["identity-python"] = compare(svd, eigen)
        comparisons["identity-across"] = compare(r_svd, eigen)
    unequal = [
        f"R's {function} has these numbers of components: {theirs[function].widths}. Ours has {ours[function].widths}."
        for function in theirs
        if theirs[function].widths != ours[function].replace(proportions=None).widths
    ]
    return CaseOutcome(case, comparisons, shortfall=" ".join(unequal))


def their_answer(question: Question, implementation: Implementation, route: Route | None) -> PCAResult | Crash:
    """`route` is for a result that does not state its own."""
    assert question.values is not None
    try:
        result = implementation.run(question.values, *question.center_and_scale)
    except Crash as crash:
        return crash
    return result.replace(route=result.route or route, source=implementation.name)


def judge_theirs(case: Case, answer: PCAResult | Crash, components: int | None) -> CaseOutcome:
    """An implementation's answer against R's `prcomp`, with the audit's causes if they differ."""
    if isinstance(answer, Crash):
        return CaseOutcome(case, error=str(answer))
    reference = case.records["prcomp"].result
    try:
        comparison = compare(reference, answer)
    except InputError as error:
        return CaseOutcome(case, error=str(error))
    causes = {} if comparison.ok else causes_of(reference, answer)
    return CaseOutcome(case, {"implementation": comparison}, causes, shortfall=shortfall(reference, answer, components))


def _sdev_only(result: PCAResult) -> PCAResult:
    return result.replace(proportions=None, loadings=None, scores=None)
