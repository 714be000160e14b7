"""The causes by which two recipes differ, and the pair of recipes that explains two results most simply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations, product
from operator import or_

import numpy as np

from pcaparity.auditing.conventions.forms import Form
from pcaparity.auditing.conventions.libraries import Origin
from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.search.solution import Solution
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.registry import STEPS
from pcaparity.steps.selection.expressed import KeepExpressed
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.standardize import Standardize

STEP_ORDER = "step-order"
_LINES = {"rows": Aspect.ROWS, "columns": Aspect.COLUMNS}
_MOST_SOLUTIONS = 48  # of each side
_MOST_RIVALS = 3
# The cause of two steps in another order is the first of these that either has. When missing cells are dealt with,
# or columns chosen, is part of how that is done.
_ORDER_CAUSES = {
    "normalization": STEP_ORDER,
    **{cause: cause for cause in ("missing-values", "fitted-rows", "columns", "scaling")},
}


def swapped(a: Recipe, b: Recipe) -> Iterator[tuple[str, Step, Step]]:
    """Each cause that lies in the order of two steps, with those steps in A's order."""
    places = {type(step): place for place, step in enumerate(_with_scaling(b))}
    for first, second in combinations([step for step in _with_scaling(a) if type(step) in places], 2):
        if places[type(first)] > places[type(second)] and not first.commutes_with(second):
            causes = (named for cause, named in _ORDER_CAUSES.items() if cause in (first.cause, second.cause))
            yield next(causes, STEP_ORDER), first, second


def _steps_differ(cause: str, a: Solution, b: Solution) -> bool:
    own = [[step for step in side.recipe.steps if step.cause == cause] for side in (a, b)]
    changes = reduce(or_, (step.changes for step in (*own[0], *own[1])), Aspect.NOTHING)
    if a.table.dataset is not b.table.dataset and cause in _LINES:
        # Positions in two tables cannot be compared, and a line may be missing from one of the tables themselves.
        x, y = ((side.own or side).preparation.tables[0] for side in (a, b))
        is_same_rule = _same_cells(x, y, _LINES[cause]) and a.recipe.choices(cause) == b.recipe.choices(cause)
        return not is_same_rule and not _same_cells(a.table, b.table, _LINES[cause])
    if a.recipe.choices(cause) == b.recipe.choices(cause):
        return False
    if any(isinstance(step, KeepExpressed) for step in (*own[0], *own[1])) and not _normalized_alike(a, b):
        return True
    if cause == Clip.cause and (is_below_cap(a, b) or is_below_cap(b, a)):
        return False
    if Aspect.GAPS in changes and not all(own):
        return False  # A side that met no missing cell made no choice about them.
    # Different rules can pick the same rows or columns.
    return not (all(step.only_selects for step in (*own[0], *own[1])) and _same_cells(a.table, b.table, changes))


def _normalized_alike(a: Solution, b: Solution) -> bool:
    """Whether the rows' totals, if both sides used them, are over the same columns."""
    x, y = (next((table for table in side.preparation.tables if table.normalized), None) for side in (a, b))
    return x is None or y is None or _same_cells(x, y, Aspect.COLUMNS) or any(swapped(a.recipe, b.recipe))


def is_below_cap(side: Solution, other: Solution) -> bool:
    """Whether the side's scaled values never reach the other's cap, so that it may have had that cap too."""
    cap, scaling = other.recipe.step(Clip), side.recipe.scaling
    if cap is None or (scaling.center, scaling.scale) != ("mean", "sd"):
        return False
    scaled = Standardize(scaling.ddof).apply(side.table)
    return scaled is not None and not cap.is_reached(scaled)


def _rows_or_fitted_rows(found: set[str], a: Solution, b: Solution) -> set[str]:
    """Rows that were left out and rows that were only scored both go unlearnt. What the sides show tells them apart."""
    if not found & {"rows", "fitted-rows"} or a.table.transposed != b.table.transposed:
        return found
    others = found - {"rows", "fitted-rows"}
    if Lines.rows(a.table, a.learnt_rows).are_those_of(Lines.rows(b.table, b.learnt_rows)):
        is_one_separate = [side.table.projection for side in (a, b)].count("separately") == 1
        return others | ({"fitted-rows"} if is_one_separate else set())
    are_scored = all("scores" in side.side.tables for side in (a, b))
    if are_scored and Lines.rows(a.table, a.shown_rows).are_those_of(Lines.rows(b.table, b.shown_rows)):
        return others | {"fitted-rows"}
    return found


def _with_scaling(recipe: Recipe) -> tuple[Step, ...]:
    is_last = recipe.scaling.scale == "sd"
    return (*recipe.steps, Standardize(recipe.scaling.ddof)) if is_last else recipe.steps


def _same_cells(x: Prepared, y: Prepared, aspects: Aspect) -> bool:
    if x.transposed != y.transposed:
        return Lines.rows(x).are_those_of(Lines.columns(y)) and Lines.columns(x).are_those_of(Lines.rows(y))
    same_rows = Aspect.ROWS not in aspects or Lines.rows(x).are_those_of(Lines.rows(y))
    return same_rows and (Aspect.COLUMNS not in aspects or Lines.columns(x).are_those_of(Lines.columns(y)))


def _centering(a: Recipe, b: Recipe) -> bool:
    """A scaler's own origin, such as the minimum for a range, comes with that scaler."""
    return a.center != b.center and ("mean" in (a.center, b.center) or a.scale == b.scale)


def _variance_divisor(a: Recipe, b: Recipe) -> bool:
    if a.variances and b.variances:
        # Variances about the mean of uncentred scores are part of not centring.
        return a.variances != b.variances and not (a.variances.kind != b.variances.kind and _centering(a, b))
    return _only_divisor(a, b, a.loadings, b.loadings)


def _with_stated_divisor(solution: Solution) -> Recipe:
    """Singular values are no variances, so their lack of a divisor is no choice."""
    return replace(solution.recipe, variances=None) if solution.placement.result.singular else solution.recipe


def _only_divisor(a: Recipe, b: Recipe, first: Form | None, second: Form | None) -> bool:
    """Whether two forms are one formula, each with the variances that its own side has."""
    if first is None or second is None or first.kind != second.kind or first == second:
        return False
    return all(r.variances is None or r.variances.divisor == f.divisor for r, f in ((a, first), (b, second)))


def _score_scaling(a: Recipe, b: Recipe) -> bool:
    follows_divisor = bool(a.variances and b.variances) and _only_divisor(a, b, a.scores, b.scores)
    return bool(a.scores and b.scores) and a.scores != b.scores and not follows_divisor


def _loading_scaling(a: Recipe, b: Recipe) -> bool:
    differ = bool(a.loadings and b.loadings) and a.loadings != b.loadings
    return differ and not _only_divisor(a, b, a.loadings, b.loadings)


def _proportions(a: Solution, b: Solution) -> bool:
    """A side with variances and no proportions implies the usual ones."""
    formulas = []
    for solution in (a, b):
        form, shares = solution.recipe.proportions, solution.side.quantities.get("proportions")
        if form is not None and shares is not None:
            formulas.append((form.kind, shares.width if form.kind.endswith("kept") else 0))
        elif solution.recipe.variances is not None:
            formulas.append(("total", 0))
    follows_centring = ("of-scores", 0) in formulas and ("total", 0) in formulas
    implied = a.recipe.proportions is None or b.recipe.proportions is None
    about_mean = any(side.recipe.variances and side.recipe.variances.kind == "of-scores" for side in (a, b))
    return len(set(formulas)) == 2 and not (
        follows_centring and (_centering(a.recipe, b.recipe) or (implied and about_mean))
    )


def _component_order(a: Solution, b: Solution) -> bool:
    if a.recipe.order is None is b.recipe.order:
        return False
    common = min(len(a.proof.places), len(b.proof.places))
    return not np.array_equal(a.proof.places[:common], b.proof.places[:common])


def _rotation(cause: str, a: Solution, b: Solution) -> bool:
    """A promax against a varimax is put down to the promax, which begins with one."""
    causes = {a.recipe.rotation_cause, b.recipe.rotation_cause}
    if cause not in causes or (cause == "varimax" and "promax" in causes):
        return False
    rotations = [r and replace(r, order=tuple(sorted(r.order))) for r in (a.recipe.rotation, b.recipe.rotation)]
    # A rotated side that also gives the unrotated variances agrees with a side that gives only those.
    agrees = any(
        (rotation := solution.recipe.rotation) and not rotation.own_variances and solution.side.spectrum
        for solution, other in ((a, b), (b, a))
        if not other.side.tables
    )
    return rotations[0] != rotations[1] and not agrees


def _of_recipes(differ: Callable[[Recipe, Recipe], bool]) -> Callable[[Solution, Solution], bool]:
    return lambda a, b: differ(a.recipe, b.recipe)


# The causes that lie in the PCA itself or in its report. All others come from the steps.
_AFTER_THE_STEPS: dict[str, Callable[[Solution, Solution], bool]] = {
    "centering": _of_recipes(_centering),
    "scaling": _of_recipes(lambda a, b: a.scale != b.scale),
    "scale-divisor": _of_recipes(lambda a, b: None not in (a.ddof, b.ddof) and a.ddof != b.ddof),
    "variance-divisor": lambda a, b: _variance_divisor(*map(_with_stated_divisor, (a, b))),
    "proportion-formula": _proportions,
    "score-scaling": _of_recipes(_score_scaling),
    "loading-scaling": _of_recipes(_loading_scaling),
    "component-order": _component_order,
    "varimax": partial(_rotation, "varimax"),
    "promax": partial(_rotation, "promax"),
    "mislabelled": lambda a, b: bool(a.mislabelled or b.mislabelled),
}
_OF_STEPS = dict.fromkeys(kind.cause for kind in STEPS if kind.cause not in (*_AFTER_THE_STEPS, "float32"))
CAUSES = (*_OF_STEPS, STEP_ORDER, *_AFTER_THE_STEPS)


def differences(a: Solution, b: Solution) -> tuple[str, ...]:
    found = {cause for cause, differ in _AFTER_THE_STEPS.items() if differ(a, b)}
    if a.recipe.steps != b.recipe.steps or a.table.dataset is not b.table.dataset:
        found |= _rows_or_fitted_rows({cause for cause in _OF_STEPS if _steps_differ(cause, a, b)}, a, b)
        found |= {cause for cause, _, _ in swapped(a.recipe, b.recipe) if a.exact is not b.exact}
    if a.recipe.is_capped and b.recipe.is_capped and a.recipe.scaling != b.recipe.scaling:
        found.add("clipping")  # Only one of them centred again.
    return tuple(cause for cause in CAUSES if cause in found)


@dataclass(frozen=True, eq=False)
class Pairing:
    a: Solution
    b: Solution
    causes: tuple[str, ...]
    contradicts_format: bool

    @property
    def rarity(self) -> float:
        return self.a.rarity + self.b.rarity

    @property
    def holds(self) -> bool:
        return self.a.proof.holds and self.b.proof.holds


def pairings(a: Sequence[Solution], b: Sequence[Solution], origins: tuple[Origin, Origin]) -> list[Pairing]:
    """The proved pair that differs by the fewest causes; then its rivals, which differ by others instead."""
    likeliest = (sorted(side, key=lambda solution: solution.rarity)[:_MOST_SOLUTIONS] for side in (a, b))
    pairs = [
        Pairing(x, y, differences(x, y), origins[0].contradicts(x.recipe) or origins[1].contradicts(y.recipe))
        for x, y in product(*likeliest)
    ]
    # Where the numbers are the same, formats that would make two differences cancel are beside the point.
    pairs.sort(key=lambda pair: (bool(pair.causes), pair.contradicts_format, len(pair.causes), pair.rarity))
    found: list[Pairing] = []
    for pair in pairs:
        if found and (not found[0].causes or pair.contradicts_format or len(pair.causes) > len(found[0].causes) + 1):
            break
        # Adding a cause to an explanation makes a rival only if the recipes become more usual by it.
        repeats = (
            pair.causes == p.causes or (set(p.causes) < set(pair.causes) and pair.rarity >= p.rarity) for p in found
        )
        if not any(repeats) and len(found) <= _MOST_RIVALS and pair.holds:
            found.append(pair)
    return found
