"""Each difference between two proved recipes, in plain words and with this data's numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import floor

import numpy as np

from pcaparity.auditing.data import Data
from pcaparity.auditing.forms import FORMS
from pcaparity.auditing.libraries import resembled, sharing
from pcaparity.auditing.outcome import Cause
from pcaparity.auditing.recipe import POWERS
from pcaparity.auditing.search import Fit
from pcaparity.auditing.wording import PHRASES, components, labels
from pcaparity.comparison.outcome import Cell
from pcaparity.text import count, listing

_HARMLESS_ERROR = 1e-9  # A solver that errs by less has done nothing that a reader could notice.
_DEPENDENCY = 3e-9  # a component's sdev, in units of the sd of the variables that make it up
_FIRSTS = {
    "variance-divisor": ("sdev", "PC1's variance"),
    "proportion-formula": ("proportions", "PC1's share"),
    "score-scaling": ("scores", "the length of PC1's scores"),
    "loading-scaling": ("loadings", "the length of PC1's loadings"),
}
_INACCURACIES = {
    "float32": "{name} was computed in float32, or from data in float32, {error}. Convert the data to float64 first.",
    "approximate-solver": (
        "{name} comes from an approximate solver, such as a randomized one, {error}. It is the exact PCA of this data "
        "within a subspace, which a result from other data would not be. In scikit-learn, give svd_solver='full'."
    ),
    "round-off": (
        "{name} lost digits to round-off, {error}. That is the size of error that {formula}. "
        "Centre the data and use an SVD; in scikit-learn, give svd_solver='full'."
    ),
}


@dataclass(frozen=True, eq=False)
class Named:
    name: str
    fit: Fit


def axis_cause(axis: str, a: Named, b: Named, data: Data, axes: tuple[str, ...]) -> Cause:
    """`axes` are all those on which the two differ."""
    if axis == "scale-divisor":
        text = _scale_divisor(a, b, alone=axes == (axis,))
    else:
        first, second = (f"{side.name} {PHRASES[axis](side.fit, data)}" for side in (a, b))
        text = " ".join([f"{first}; {second}.", *_numbers(axis, a, b, data)])
    return Cause(axis, text, _resemblance(axis, a, b))


def _scale_divisor(a: Named, b: Named, *, alone: bool) -> str:
    with_n, other = (a, b) if a.fit.recipe.ddof == 0 else (b, a)
    n, scale = len(with_n.fit.rows), with_n.fit.recipe.scale
    how = f"its columns were scaled by {'a root mean square' if scale == 'rms' else 'an sd'} with n"
    if alone and POWERS[scale] == 1 and with_n.fit.recipe.preparation.early_ddof is None:
        if a.fit.recipe.variances and b.fit.recipe.variances:
            return f"{with_n.name}'s variances are {n}/{n - 1} of {other.name}'s: {how}, not n − 1."
        return f"{with_n.name}'s values are √({n}/{n - 1}) of {other.name}'s: {how}, not n − 1."
    ratio = (n / (n - 1)) ** (POWERS[scale] / 2)
    return f"{with_n.name}'s scaled values are {ratio:.{len(str(n)) + 3}g} times what n − 1 would give: {how}."


def _numbers(axis: str, a: Named, b: Named, data: Data) -> Iterable[str]:
    if axis in ("scaling", "log-transform"):
        return filter(None, (_dominance(side, data) for side in (a, b)))
    if axis == "centering":
        return (_share_of_means(side) for side in (a, b) if side.fit.recipe.center != "mean")
    if axis == "variance-divisor" and _divisors_cancel(a.fit, b.fit):
        return ["In the variances, that cancels the difference in the scale."]
    quantity, subject = _FIRSTS.get(axis, ("", ""))
    sizes = [
        side.fit.layout.side.numbers[quantity].sizes[0] for side in (a, b) if quantity in side.fit.layout.side.numbers
    ]
    if len(sizes) < 2 or a.fit.exact is not b.fit.exact or a.fit.recipe.is_rearranged or b.fit.recipe.is_rearranged:
        return []
    first, second = (size**2 if quantity == "sdev" else size for size in sizes)
    return [f"With n = {len(a.fit.rows):,}, {subject} is {first:.6g} in {a.name} and {second:.6g} in {b.name}."]


def _share_of_means(side: Named) -> str:
    exact = side.fit.exact
    share = ((exact.scores.mean(axis=0) / exact.total) ** 2).sum() * exact.n / (exact.n - 1)
    return f"The means make up {share:.1%} of the sum of squares that {side.name} decomposed."


def _divisors_cancel(a: Fit, b: Fit) -> bool:
    both = {(fit.recipe.ddof, fit.recipe.variances and fit.recipe.variances.divisor) for fit in (a, b)}
    return both == {(0, "n"), (1, "n - 1")} and a.recipe.scale == b.recipe.scale == "sd"


def _dominance(side: Named, data: Data) -> str | None:
    exact, recipe = side.fit.exact, side.fit.recipe
    shares = exact.loadings**2 @ (exact.sdev / exact.total) ** 2
    top = int(shares.argmax())
    if recipe.scale != "none" or shares[top] < 0.6 or side.fit.columns[top] < 0:
        return None
    variable = labels(data.sheet(recipe.preparation.transposed).columns, side.fit.columns[top : top + 1], "column")
    return f"In {side.name}, {variable} alone carries {shares[top]:.1%} of the variance."


def _resemblance(axis: str, a: Named, b: Named) -> str:
    """For each side that is not prcomp's way on this axis: the libraries like it in everything, or else in this."""
    sentences = []
    for side in (a, b):
        on_axis = sharing(side.fit.recipe, axis)
        wholly = [library for library in resembled(side.fit.recipe) if library in on_axis]
        names = listing((library.name for library in (wholly or on_axis)[:3]), quote=False)
        if names and not any(library.name in ("prcomp", "prcomp(scale. = TRUE)") for library in on_axis):
            sentences.append(f"{side.name}'s way is that of {names}.")
    return " ".join(sentences)


def impact(a: Named, b: Named) -> str:
    """How much two different analyses differ, whatever form they were reported in."""
    first, second = a.fit.exact, b.fit.exact
    shares = [(exact.sdev[0] / exact.total) ** 2 for exact in (first, second)]
    text = f"PC1 holds {shares[0]:.1%} of the variance in {a.name} and {shares[1]:.1%} in {b.name}"
    _, in_a, in_b = np.intersect1d(a.fit.rows, b.fit.rows, assume_unique=True, return_indices=True)
    if len(in_a) > 2 and a.fit.layout.transposed == b.fit.layout.transposed:
        scores = first.scores[in_a, 0] / first.sdev[0], second.scores[in_b, 0] / second.sdev[0]
        if np.isfinite(correlation := abs(np.corrcoef(*scores)[0, 1])):
            text += f", and their PC1 scores correlate at {floor(correlation * 1e4) / 1e4:.4f}"
    return text + "."


def harmless_causes(a: Named, b: Named) -> Iterator[Cause]:
    """Signs and ties, which can be told only between two results of the same decomposition."""
    shared = [quantity for quantity in a.fit.layout.side.vectors if quantity in b.fit.layout.side.vectors]
    if a.fit.exact is not b.fit.exact or not shared or a.fit.recipe.varimax or b.fit.recipe.varimax:
        return
    quantity = shared[0]
    held = [side.fit.proof.places[: side.fit.layout.side.numbers[quantity].width].tolist() for side in (a, b)]
    common = [place for place in held[0] if place in set(held[1])]
    tied = set(a.fit.error.tied) | set(b.fit.error.tied)
    flips = set(a.fit.error.flipped) ^ set(b.fit.error.flipped)
    if turned := [place for place in common if f"PC{place + 1}" in tied and _is_turned(a.fit, b.fit, quantity, place)]:
        variance = a.fit.exact.sdev[turned[0]] ** 2
        yield Cause(
            "ties",
            f"{components(turned)} {'lies' if len(turned) == 1 else 'lie'} in a tie: this data has several components "
            f"of equal variance, {variance:.6g}. Any basis of a tied subspace is right, and "
            f"{a.name} and {b.name} hold different ones.",
        )
    if flipped := [place for place in common if f"PC{place + 1}" in flips - tied]:
        yield Cause(
            "sign",
            f"{components(flipped)} {'has' if len(flipped) == 1 else 'have'} opposite signs, which mirrors a plot and "
            "means nothing. To line them up, negate those loadings and scores on one side.",
        )


def _is_turned(a: Fit, b: Fit, quantity: str, place: int) -> bool:
    units, allowed = [], 0.0
    for fit in (a, b):
        numbers, column = fit.layout.side.numbers[quantity], fit.proof.places.tolist().index(place)
        units.append(numbers.values[:, column] / numbers.sizes[column])
        allowed += 2 * numbers.blur[column] + np.sqrt(fit.layout.side.epsilon)
    return bool(min(np.linalg.norm(units[0] - units[1]), np.linalg.norm(units[0] + units[1])) > allowed)


def is_noticeable(fit: Fit) -> bool:
    """Whether the result is further from the accurate answer than its precision allows, by enough to matter."""
    return bool(_wrong_cells(fit))


def _wrong_cells(fit: Fit) -> list[tuple[float, Cell]]:
    """With each one's error as a share of its component's size, worst first.

    A component that only records a dependency among the columns, such as a total, is no loss.
    """
    exact, found = fit.exact, []
    weights = exact.loadings**2
    own = exact.sdev[: weights.shape[1]] / exact.total
    is_real = own > _DEPENDENCY * np.sqrt((weights @ own**2) @ weights)
    for place, component in enumerate(fit.error.components[: len(own)]):
        for cell in component.cells if is_real[place] else ():
            size = {"loadings": 1.0, "proportions": abs(cell.b)}.get(cell.quantity, exact.sdev[place])
            if not cell.ok and not cell.error <= _HARMLESS_ERROR * size:
                found.append((cell.error / size, cell))
    return sorted(found, key=lambda pair: -pair[0])


def inaccuracies(side: Named) -> Iterator[Cause]:
    fit = side.fit
    found: set[str] = {fit.accuracy} if fit.accuracy and is_noticeable(fit) else set()
    if fit.proof.side.precision == "float32" or fit.recipe.preparation.single_precision:
        found.add("float32")
    for accuracy in sorted(found):
        formula = _formula(fit) if accuracy == "round-off" else ""
        yield Cause(accuracy, _INACCURACIES[accuracy].format(name=side.name, error=_error(fit), formula=formula))


def _error(fit: Fit) -> str:
    wrong = _wrong_cells(fit)
    if not wrong:
        return f"and is right to {count(floor(fit.error.digits or 0), 'digit')}"
    off = sorted({cell.component for _, cell in wrong}, key=lambda name: int(name[2:]))
    worst = {cell.quantity: error for error, cell in reversed(wrong)}
    sizes = [f"its {quantity} by up to {worst[quantity]:.2g}" for quantity in FORMS if quantity in worst]
    return f"and is off on {listing(off, quote=False, most=3)}: relative to their size, {listing(sizes, quote=False)}"


def _formula(fit: Fit) -> str:
    ratio = fit.exact.offset / fit.exact.sdev[0]
    if ratio > 30:
        return f"forming X'X before centring causes, with means {ratio:.2g} times the largest sdev"
    span = fit.exact.sdev[0] / fit.exact.sdev[max(int(cell.component[2:]) for _, cell in _wrong_cells(fit)) - 1]
    return f"forming the covariance matrix causes, with sdev that span a factor of {span:.2g}"
