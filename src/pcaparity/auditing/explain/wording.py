"""A recipe in plain words. Each phrase follows the side's name: "B used ..."."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pcaparity.auditing.search.solution import Solution
from pcaparity.steps.prepared import Positions
from pcaparity.steps.registry import STEPS
from pcaparity.steps.step import Step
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
        return " and ".join(own) + " and did not centre again" * (cause == "clipping" and _is_uncentred(solution))
    x = solution.table
    rows = count(len(x.rows), "row" if len(x.rows) == len(x.row_names) else "complete row")
    columns = count(len(x.columns), "column" if len(x.columns) == len(x.column_names) else "complete column")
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
    }
    scaling = [recipe.scaling.describe_center(), recipe.scaling.describe_scale()]
    if recipe.step(Standardize):
        scaling = ["did not centre again" if _is_uncentred(solution) else "centred again"]
    steps = [words for _, words in described_steps(solution)]
    return (*steps, *scaling, *(phrase(cause, solution) for cause, shown in unusual.items() if shown))


def _is_uncentred(solution: Solution) -> bool:
    return solution.recipe.scaling.center == "none"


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
        return "reports the components by falling variance"
    hint = (
        "smallest first as `eigh` returns them" if (np.diff(places) == -1).all() else "unsorted as `eig` returns them"
    )
    return f"reports the components in the order {components(places)}, {hint}"


def _rotation(solution: Solution) -> str:
    rotation = solution.recipe.rotation
    if rotation is None:
        return "rotated nothing"
    details = {
        "of the unit vectors": not rotation.weighted,
        "without Kaiser's normalisation": not rotation.kaiser,
        "and reports their variances": rotation.own_variances,
    }
    return " ".join([f"rotated the first {len(rotation.order)} components by varimax", *filter(details.get, details)])


_AFTER_THE_STEPS: dict[str, Callable[[Solution], str]] = {
    "centering": lambda solution: solution.recipe.overall_scaling.describe_center(),
    "scaling": lambda solution: solution.recipe.overall_scaling.describe_scale(),
    "variance-divisor": _form("variances"),
    "proportion-formula": _form("proportions"),
    "score-scaling": _form("scores"),
    "loading-scaling": _form("loadings"),
    "component-order": _order,
    "varimax": _rotation,
}
