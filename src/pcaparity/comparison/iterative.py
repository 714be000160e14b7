"""What the answer of an iterative solver looks like. It earns a note, and never changes a verdict."""

from collections.abc import Sequence

from pcaparity.comparison import thresholds
from pcaparity.comparison.judging import Judged
from pcaparity.result import PCAResult

_IRLBA = "a smaller tol in irlba, such as 1e-12"
_STRICTER = {
    "irlba::irlba": _IRLBA,
    "irlba::prcomp_irlba": _IRLBA,
    "Seurat::RunPCA": "tol = 1e-12 or approx = FALSE in RunPCA",
    "scater::runPCA": "BSPARAM = BiocSingular::ExactParam()",
    "scanpy.pca": "svd_solver='arpack' on float64 data",
    "sklearn.PCA": "svd_solver='full'",
    "sklearn.TruncatedSVD": "algorithm='arpack'",
    "prince.PCA": "engine='scipy'",
}


def iterative_solver_notes(a: PCAResult, b: PCAResult, judged: Sequence[Judged]) -> list[str]:
    """A solver that stops early gets the first components nearly right, and the last ones least."""
    errors = [one.relative_error for one in judged if one.component.status != "undetermined"]
    if not errors or errors[0] > thresholds.SOLVER_FIRST_ERROR:
        return []
    first, later = errors[0], max(errors[len(errors) // 2 :])
    if len(errors) > 1 and later < thresholds.SOLVER_GROWTH * first:
        return []
    sizes = f"is only {first:.0e} in the first component" + f" and grows to {later:.0e}" * (len(errors) > 1)
    return [
        f"An iterative solver may be the cause: {name} comes from {side.tool}, and the relative difference {sizes}. "
        f"To check, run {name} again with {_STRICTER[side.tool]}, or audit the two results with their data. "
        "To accept such differences, give rtol= (--rtol)."
        for name, side in (("A", a), ("B", b))
        if side.tool is not None and side.tool in _STRICTER and side.route is None  # Only a direct solver has a route.
    ]
