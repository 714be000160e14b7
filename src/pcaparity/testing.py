"""An assertion for regression suites."""

from typing import Any

from pcaparity.checking.completeness import shortfall_against_r
from pcaparity.comparing import compare
from pcaparity.comparison.outcome import Comparison


def assert_pca_equal(
    a: Any, b: Any, *, rtol: float | None = None, min_components: int | None = None, components: int | None = None
) -> Comparison:
    """Fail with the worst cells unless `compare(a, b)` is `ok`. The arguments are those of `compare`.

    Against `r_pca_case.expected`, fewer components than R has fail too, unless `components` or
    `min_components` declares how many are meant.
    """
    __tracebackhide__ = True
    comparison = compare(a, b, rtol=rtol, min_components=min_components)
    if not comparison.ok:
        from pcaparity.checking.causes import explain

        raise AssertionError(f"{comparison}\n{explain(a, b)}".strip())
    if lacking := shortfall_against_r(a, b, components or min_components):
        raise AssertionError(lacking)
    return comparison
