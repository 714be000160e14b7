"""Each difference between two proved recipes, in plain words and with this data's numbers."""

from collections.abc import Iterable, Iterator

import numpy as np

from pcaparity.auditing.conventions.fixes import Goal, fix
from pcaparity.auditing.conventions.libraries import resembled, sharing
from pcaparity.auditing.explain.differences import STEP_ORDER, swapped
from pcaparity.auditing.explain.evidence import Solved
from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.explain.wording import components, described_steps, phrase
from pcaparity.auditing.outcome import Cause
from pcaparity.auditing.search.solution import Solution
from pcaparity.steps.names import named
from pcaparity.steps.prepared import ADDED
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.transforms.standardize import Standardize
from pcaparity.text import listing

_DOMINANT = 0.6  # One variable with this share of the variance is worth naming.
_QUOTED = {
    "variance-divisor": ("sdev", "PC1's variance"),
    "proportion-formula": ("proportions", "PC1's share"),
    "score-scaling": ("scores", "The length of PC1's column of scores"),
    "loading-scaling": ("loadings", "The length of PC1's column of loadings"),
}


def described(cause: str, a: Solved, b: Solved, causes: tuple[str, ...]) -> Cause:
    """`causes` are all those by which the two differ."""
    text = _scale_divisor(a, b, alone=causes == (cause,)) if cause == "scale-divisor" else _contrast(cause, a, b)
    return Cause(cause, text, _resemblance(cause, a, b), " ".join(filter(None, [_fix(cause, b, a), _fix(cause, a, b)])))


def _contrast(cause: str, a: Solved, b: Solved) -> str:
    first, second = ("" if cause == STEP_ORDER else phrase(cause, side.solution) for side in (a, b))
    orders = list(_orders(cause, a, b))
    contrast = [f"{a.name} {first}; {b.name} {second}."] if first != second or not orders else []
    return " ".join([*contrast, *orders, *_numbers(cause, a, b)])


def _fix(cause: str, side: Solved, other: Solved) -> str:
    call = fix(cause, side.tool, Goal(other.solution.recipe, other.tool, len(other.solution.table.columns)))
    if call is None or side.name == "prcomp":
        return ""
    where = f", where `chosen` names {other.name}'s variables" * ("chosen" in call)
    return f"To make {side.name} match {other.name} in this respect: {call}{where}."


def _overlap(cause: str, a: Solved, b: Solved) -> Iterator[str]:
    x, y = a.solution.table, b.solution.table
    first, second = (Lines.rows(x), Lines.rows(y)) if cause == "rows" else (Lines.columns(x), Lines.columns(y))
    only = {a.name: first.describe_others(second, cause[:-1]), b.name: second.describe_others(first, cause[:-1])}
    if x.transposed == y.transposed and (all(only.values()) or x.dataset is not y.dataset):
        shared, most = len(first.shared_with(second)[0]), max(len(first.positions), len(second.positions))
        if not shared and x.dataset is not y.dataset:
            yield f"Neither labels nor numbers pair any of their {cause}."
            return
        verb = "chose" if x.dataset is y.dataset else "have"
        yield f"They {verb} different {cause}: {shared:,} of {most:,} are shared."
        yield from (f"Only {name} has {lines}." for name, lines in only.items() if lines)


def _orders(cause: str, a: Solved, b: Solved) -> Iterator[str]:
    words = {Standardize: "scaled the columns"} | {type(step): text for step, text in described_steps(a.solution)}
    for own, first, second in swapped(a.solution.recipe, b.solution.recipe):
        if own == cause:
            yield (
                f"{a.name} first {words[type(first)]}, and then {words[type(second)]}; "
                f"{b.name} took those two steps in the other order."
            )


def _scale_divisor(a: Solved, b: Solved, *, alone: bool) -> str:
    with_n, other = (a, b) if a.solution.recipe.ddof == 0 else (b, a)
    n, recipe = with_n.solution.exact.n, with_n.solution.recipe
    statistic = "a root mean square" if recipe.scale == "rms" else "a standard deviation"
    how = f"{with_n.name} scaled each column by {statistic} that divides by n (here {n:,}), not by n − 1"
    if not alone or recipe.scaling.degree or recipe.step(Standardize):
        return f"{how} as R's scale() does. That makes its scaled values slightly larger."
    if a.solution.recipe.variances and b.solution.recipe.variances:
        return f"{how}. So its variances are {n}/{n - 1} times {other.name}'s."
    return f"{how}. So its scaled values are √({n}/{n - 1}) times {other.name}'s."


def _numbers(cause: str, a: Solved, b: Solved) -> Iterable[str]:
    if cause in ("scaling", "log-transform"):
        return filter(None, (_dominance(side) for side in (a, b)))
    if cause in ("rows", "columns"):
        return _overlap(cause, a, b)
    if cause == "centering":
        return (_share_of_means(side) for side in (a, b) if side.solution.recipe.center != "mean")
    if cause == "variance-divisor" and _divisors_cancel(a.solution, b.solution):
        return ["In the variances, this and the difference in scaling cancel out."]
    quantity, subject = _QUOTED.get(cause, ("", ""))
    sides = [side.solution for side in (a, b) if quantity in side.solution.side.quantities]
    are_first = all(not (s.recipe.is_rearranged or s.side.places[0] or quantity in s.side.excerpts) for s in sides)
    if len(sides) < 2 or sides[0].exact is not sides[1].exact or not are_first:
        return []
    first, second = (side.side.quantities[quantity].lengths[0] ** (2 if quantity == "sdev" else 1) for side in sides)
    return [f"{subject} is {first:.6g} in {a.name} and {second:.6g} in {b.name}, with n = {sides[0].exact.n:,} rows."]


def _share_of_means(side: Solved) -> str:
    exact = side.solution.exact
    share = ((exact.scores.mean(axis=0) / exact.total) ** 2).sum() * exact.n / (exact.n - 1)
    return f"So {share:.1%} of what {side.name} counts as variance comes from the means alone."


def _divisors_cancel(a: Solution, b: Solution) -> bool:
    both = {(side.recipe.ddof, side.recipe.variances and side.recipe.variances.divisor) for side in (a, b)}
    return both == {(0, "n"), (1, "n - 1")} and a.recipe.scale == b.recipe.scale == "sd"


def _dominance(side: Solved) -> str | None:
    exact, x = side.solution.exact, side.solution.table
    shares = (x.statistics.sd() / exact.total) ** 2
    top = int(shares.argmax())
    if side.solution.recipe.overall_scaling != Scaling() or shares[top] < _DOMINANT or x.columns[top] == ADDED:
        return None
    variable = named(x.column_names, [x.columns[top]], "column")
    return f"In {side.name}, {variable} alone carries {shares[top]:.1%} of the variance."


def _resemblance(cause: str, a: Solved, b: Solved) -> str:
    """For each side that departs from prcomp here: the libraries that are like it in everything, or else in this."""
    sentences = []
    for side in (a, b):
        in_this = sharing(side.solution.recipe, cause)
        in_everything = [library for library in resembled(side.solution.recipe) if library in in_this]
        alike = side.given.origin.likeliest(in_everything or in_this)
        alike = [] if side.pipelines else alike  # The headline names it.
        if alike and not any(library.name in ("prcomp", "prcomp(scale. = TRUE)") for library in in_this):
            names = listing([library.name for library in alike[:3]], quote=False)
            sentences.append(f"In this respect, {side.name} is like {names}.")
    return " ".join(sentences)


def harmless_causes(a: Solved, b: Solved) -> Iterator[Cause]:
    """Signs and ties, which can be told only between two results of the same decomposition."""
    first, second = a.solution, b.solution
    shared = [quantity for quantity in first.side.tables if quantity in second.side.tables]
    if first.exact is not second.exact or not shared or first.recipe.rotation or second.recipe.rotation:
        return
    held = [side.proof.places[: side.side.quantities[shared[0]].width].tolist() for side in (first, second)]
    common = [place for place in held[0] if place in set(held[1])]
    tied = set(first.error.tied) | set(second.error.tied)
    flips = set(first.error.flipped) ^ set(second.error.flipped)
    if turned := [
        place for place in common if f"PC{place + 1}" in tied and _is_turned(first, second, shared[0], place)
    ]:
        yield Cause(
            "ties",
            f"{components(turned)} {'lies' if len(turned) == 1 else 'lie'} in a tie: this data has several components "
            f"of equal variance, {first.exact.sdev[turned[0]] ** 2:.6g}. Any rotation of such components among "
            f"themselves is equally right, and {a.name} and {b.name} hold different ones.",
        )
    if flipped := [place for place in common if f"PC{place + 1}" in flips - tied]:
        yield Cause(
            "sign",
            f"{components(flipped)} {'has' if len(flipped) == 1 else 'have'} opposite signs, which mirrors a plot and "
            "means nothing. To line them up, negate those loadings and scores on one side.",
        )


def _is_turned(a: Solution, b: Solution, quantity: str, place: int) -> bool:
    if quantity in (*a.side.excerpts, *b.side.excerpts):
        return False
    units, allowed = [], 0.0
    for solution in (a, b):
        table, column = solution.side.quantities[quantity], solution.proof.places.tolist().index(place)
        units.append(table.values[:, column] / table.lengths[column])
        allowed += 2 * table.relative_error[column] + np.sqrt(solution.side.epsilon)
    return bool(min(np.linalg.norm(units[0] - units[1]), np.linalg.norm(units[0] + units[1])) > allowed)
