"""A recipe in plain words. Each phrase follows the side's name: "B used ..."."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pcaparity.auditing.search.solution import Solution
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Positions, Prepared
from pcaparity.steps.registry import STEPS
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.standardize import Standardize
from pcaparity.text import count, listing


def components(places: Positions | list[int]) -> str:
    return listing((f"PC{place + 1}" for place in places), quote=False)


def sentence(phrases: Sequence[str]) -> str:
    return " and ".join(phrases) if len(phrases) == 2 else "; ".join(phrases)


def described_steps(solution: Solution) -> Iterator[tuple[Step, str]]:
    recipe = solution.recipe
    degree = recipe.scaling.degree if recipe.variances or recipe.scores else 0
    for at, (step, x) in enumerate(zip(recipe.steps, solution.preparation.tables, strict=False)):
        leaves_no_trace = step.any_multiple and not all([degree, *(later.degree for later in recipe.steps[at + 1 :])])
        yield step, step.describe(x) + (f" ({step.any_multiple})" if leaves_no_trace else "")


def phrase(cause: str, solution: Solution) -> str:
    """What the side did, as far as this cause goes."""
    if cause in _AFTER_THE_STEPS:
        return _AFTER_THE_STEPS[cause](solution)
    if own := [words for step, words in described_steps(solution) if step.cause == cause]:
        return " and ".join([*own, *[_centring_again(solution)] * (cause == "clipping")])
    x = solution.table
    complete = "complete " * any(step.only_selects and Aspect.GAPS in step.changes for step in solution.recipe.steps)
    rows = count(len(x.rows), complete * (len(x.rows) < len(x.row_names)) + "row")
    columns = count(len(x.columns), complete * (len(x.columns) < len(x.column_names)) + "column")
    return next(kind for kind in STEPS if kind.cause == cause).omitted.format(rows=rows, columns=columns)


def whole_recipe(solution: Solution) -> tuple[str, ...]:
    """Its steps, how it centred and scaled, and each way in which its report is not prcomp's."""
    recipe = solution.recipe
    unusual = {
        "variance-divisor": recipe.variances and recipe.variances.rarity,
        "proportion-formula": recipe.proportions and recipe.proportions.rarity,
        "score-scaling": recipe.scores and recipe.scores.rarity,
        "loading-scaling": recipe.loadings and recipe.loadings.rarity,
        "component-order": recipe.order,
        "varimax": recipe.rotation,
        "mislabelled": solution.mislabelled,
    }
    scaling = [recipe.scaling.describe_center(), recipe.scaling.describe_scale()]
    if recipe.step(Standardize):
        scaling = [_centring_again(solution)]
    steps = [words for _, words in described_steps(solution)]
    return (*steps, *scaling, *(phrase(cause, solution) for cause, shown in unusual.items() if shown))


def _centring_again(solution: Solution) -> str:
    return "did not centre again" if solution.recipe.scaling.center == "none" else "centred again"


def _form(quantity: str) -> Callable[[Solution], str]:
    def words(solution: Solution) -> str:
        form = getattr(solution.recipe, quantity)
        if form is None and quantity == "variances" and solution.recipe.loadings:
            return f"reports loadings {solution.recipe.loadings.words}"
        if form is None:
            return "reports variances, which imply shares of all the variance"
        kept = f" ({solution.side.quantities['proportions'].width})" if form.kind.endswith("kept") else ""
        return f"reports {quantity} {form.words}{kept}"

    return words


def _order(solution: Solution) -> str:
    places = solution.proof.places
    if solution.recipe.order is None:
        return "reports the components from the largest variance to the smallest"
    hint = (
        "smallest first as `eigh` returns them" if (np.diff(places) == -1).all() else "unsorted as `eig` returns them"
    )
    return f"reports the components in the order {components(places)}, {hint}"


def _rotation(solution: Solution) -> str:
    rotation = solution.recipe.rotation
    if rotation is None:
        return "did not rotate the components"
    method = "varimax" if rotation.power is None else f"promax (an oblique rotation, with the power {rotation.power})"
    details = {
        "of the unit vectors": not rotation.weighted,
        "without Kaiser's normalisation": not rotation.kaiser and rotation.power is None,
        "with Kaiser's normalisation throughout": rotation.kaiser and rotation.power is not None,
        "and reports their variances": rotation.own_variances,
    }
    return " ".join([f"rotated the first {len(rotation.order)} components by {method}", *filter(details.get, details)])


def _labels(solution: Solution) -> str:
    faults = [_mislabelling(solution.table, *fault) for fault in solution.mislabelled]
    return " and ".join(faults) or "has its labels in place"


def _mislabelling(x: Prepared, quantity: str, sources: Positions | None) -> str:
    if sources is None:
        return f"has the right {quantity} the wrong way round: the rows that are labelled as variables hold components"
    names, lines, noun = (x.row_names, x.rows, "row") if quantity == "scores" else (x.column_names, x.columns, "column")
    moved = np.flatnonzero(sources != np.arange(len(sources)))
    right, wrong = (named(names, [lines[at]], noun) for at in (moved[0], sources[moved[0]]))
    return (
        f"has the right {quantity} under the wrong labels on {len(moved):,} of {count(len(sources), 'row')}, "
        f"as after a sort that left the labels behind: those of {right} stand at {wrong}"
    )


_AFTER_THE_STEPS: dict[str, Callable[[Solution], str]] = {
    "centering": lambda solution: solution.recipe.overall_scaling.describe_center(),
    "scaling": lambda solution: solution.recipe.overall_scaling.describe_scale(),
    "variance-divisor": _form("variances"),
    "proportion-formula": _form("proportions"),
    "score-scaling": _form("scores"),
    "loading-scaling": _form("loadings"),
    "component-order": _order,
    "varimax": _rotation,
    "promax": _rotation,
    "mislabelled": _labels,
}
