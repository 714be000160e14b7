"""What a solver's error did to a result, in words."""

from collections.abc import Iterator
from math import floor

import numpy as np

from pcaparity.auditing.conventions.forms import FORMS
from pcaparity.auditing.explain.evidence import Solved
from pcaparity.auditing.outcome import Alternative, Cause
from pcaparity.auditing.proof import float32
from pcaparity.auditing.proof.round_off import is_untied_to_data
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import DEPENDENCY, HARMLESS_ERROR
from pcaparity.comparison.outcome import Cell
from pcaparity.steps.transforms.single_precision import SinglePrecision
from pcaparity.text import count, listing
from pcaparity.tools import Tool

_LARGE_MEANS = 30  # times the first sdev
_TEXTS = {
    "float32": (
        "{name} was computed or stored in single precision (float32), which keeps about 7 digits, {error}. "
        "Convert the data to float64 first."
    ),
    "approximate-solver": (
        "{name} comes from an iterative or a randomized solver that stopped early, {error}. Its errors have the "
        "pattern that such a solver leaves, which other data would not give. {remedy}"
    ),
    "round-off": (
        "{name} lost digits to round-off, {error}. That is the size of error that {formula}. "
        "Centre the data and use an SVD; in scikit-learn, give svd_solver='full'."
    ),
}
_EXACT_SOLVERS: dict[Tool | None, str] = {
    "irlba::prcomp_irlba": "Give irlba a smaller tol, such as 1e-10, or use prcomp.",
    "irlba::irlba": "Give irlba a smaller tol, such as 1e-10, or use svd.",
    "Seurat::RunPCA": "Give RunPCA a smaller tol for irlba, such as tol = 1e-10.",
    "scater::runPCA": "Give runPCA BSPARAM = BiocSingular::ExactParam().",
    "scanpy.pca": "Give sc.pp.pca svd_solver='arpack'.",
    "pcaMethods::pca": "Give pca method = 'svd', or a smaller threshold.",
    "sklearn.PCA": "In scikit-learn, give svd_solver='full'.",
    None: "In scikit-learn, give svd_solver='full'; in R's irlba, a smaller tol such as 1e-10.",
}


def is_noticeable(solution: Solution) -> bool:
    """Whether the result is further from the accurate answer than its precision allows, by enough to matter."""
    return solution.inaccuracy is not None and bool(_wrong_cells(solution))


def inaccuracies(*sides: Solved) -> list[Cause]:
    """One cause for each kind, though both sides may have it."""
    texts: dict[str, list[str]] = {}
    for side in sides:
        solution = side.solution
        found: set[str] = {solution.inaccuracy} if solution.inaccuracy and is_noticeable(solution) else set()
        if solution.proof.side.precision == "float32" or solution.recipe.step(SinglePrecision):
            found.add("float32")
        remedy = _EXACT_SOLVERS.get(side.tool, _EXACT_SOLVERS[None])
        for kind in sorted(found):
            formula = _formula(solution) if kind == "round-off" else ""
            texts.setdefault(kind, []).append(
                _TEXTS[kind].format(name=side.name, error=_error(solution), formula=formula, remedy=remedy)
            )
    return [Cause(kind, " ".join(sentences)) for kind, sentences in texts.items()]


def look_alikes(side: Solved) -> Iterator[Alternative]:
    """What else leaves such an error, where the result holds too little to tell the two apart."""
    solution = side.solution
    if solution.inaccuracy == "float32" and float32.is_only_possible(solution.side) and is_noticeable(solution):
        yield Alternative(
            ("approximate-solver",),
            f"{side.name} has too few digits to show that they are float32 numbers: an approximate solver, or data "
            "with fewer digits, could leave as small an error. Save it with all its digits.",
        )
    if (
        solution.inaccuracy == "round-off"
        and is_untied_to_data(solution.side, solution.exact)
        and is_noticeable(solution)
    ):
        yield Alternative(
            ("unexplained",),
            f"Without scores, nothing ties {side.name} to this very data: slightly different data could be off by as "
            "much as round-off. Give its scores too.",
        )


def _wrong_cells(solution: Solution) -> list[tuple[float, Cell]]:
    """With each one's error as a share of its component's size, worst first.

    A component that only records a dependency among the columns, such as a total, is no loss.
    """
    exact, found = solution.exact, []
    weights = exact.loadings**2
    own = exact.sdev[: weights.shape[1]] / exact.total
    is_real = own > DEPENDENCY * np.sqrt((weights @ own**2) @ weights)
    for place, component in enumerate(solution.error.components[: len(own)]):
        for cell in component.cells if is_real[place] else ():
            size = {"loadings": 1.0, "proportions": abs(cell.b)}.get(cell.quantity, exact.sdev[place])
            if not cell.ok and not cell.error <= HARMLESS_ERROR * size:
                found.append((cell.error / size, cell))
    return sorted(found, key=lambda pair: -pair[0])


def _wrong_places(solution: Solution) -> list[int]:
    return sorted({int(cell.component.removeprefix("PC")) - 1 for _, cell in _wrong_cells(solution)})


def _error(solution: Solution) -> str:
    wrong = _wrong_cells(solution)
    if not wrong:
        return f"and is right to {count(floor(solution.error.digits or 0), 'digit')}"
    off = listing((f"PC{place + 1}" for place in _wrong_places(solution)), quote=False, most=3)
    worst = {cell.quantity: error for error, cell in reversed(wrong)}
    sizes = [f"{worst[quantity]:.2g} in its {quantity}" for quantity in FORMS if quantity in worst]
    return f"and is off on {off}, with relative errors of up to {listing(sizes, quote=False)}"


def _formula(solution: Solution) -> str:
    sdev = solution.exact.sdev
    if (ratio := solution.exact.offset / sdev[0]) > _LARGE_MEANS:
        return (
            f"comes from multiplying the columns before centring them, when the means are {ratio:.2g} times PC1's sdev"
        )
    span = sdev[0] / sdev[_wrong_places(solution)[-1]]
    return f"comes from working with the covariance matrix, when one component's sdev is {span:.2g} times another's"
