"""The public `compare`: it reads each side, whatever made it, and compares the two results."""

from functools import partial
from typing import Any

from pcaparity.comparison.compare import compare_results
from pcaparity.comparison.lineup.readings import compare_readings
from pcaparity.comparison.outcome import Comparison
from pcaparity.io.choice import Choice
from pcaparity.io.results.reading import as_result
from pcaparity.stats.options import spelling_checked


@spelling_checked
def compare(
    a: Any,
    b: Any,
    *,
    rtol: float | None = None,
    min_components: int | None = None,
    pick_a: str | None = None,
    pick_b: str | None = None,
) -> Comparison:
    """Decide whether two results are the same PCA, up to sign and to rotations within ties.

    Parameters
    ----------
    a, b
        Our fits, `PCAResult`s, other libraries' fits, or paths. Whatever both hold is compared.
    rtol
        Replaces the derived tolerances: each sdev must agree to this share of itself, and each cell of
        the loadings and scores to this share of its column's largest.
    min_components
        The verdict is not `ok` unless at least this many components are verified.
    pick_a, pick_b
        The name of the PCA to take, where an object or a workspace holds several.
    """
    first, second = as_result(a, choice=Choice.for_side("A", pick_a)), as_result(b, choice=Choice.for_side("B", pick_b))
    return compare_readings(first, second, partial(compare_results, rtol=rtol, min_components=min_components))
