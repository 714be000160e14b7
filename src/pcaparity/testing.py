"""An assertion for regression suites."""

from typing import Any

from pcaparity.comparing import compare
from pcaparity.comparison.outcome import Comparison


def assert_pca_equal(a: Any, b: Any, *, rtol: float | None = None, min_components: int | None = None) -> Comparison:
    """Fail with the worst cells unless `compare(a, b)` is `ok`. The arguments are those of `compare`."""
    __tracebackhide__ = True
    comparison = compare(a, b, rtol=rtol, min_components=min_components)
    if not comparison.ok:
        from pcaparity.checking.causes import explain

        raise AssertionError(f"{comparison}\n{explain(a, b)}".strip())
    return comparison
