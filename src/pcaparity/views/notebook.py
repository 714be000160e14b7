"""A result as a notebook shows it."""

from pkgutil import resolve_name

from pcaparity.display import Displayed
from pcaparity.views.html import render_fragment

# By name, so that showing a fit does not load the audit.
_VIEWS = {
    "Audit": "audit:audit_document",
    "BatchEffect": "batches:batch_document",
    "Check": "check:check_document",
    "Comparison": "compare:compare_document",
    "Eigen": "fit:eigen_document",
    "Fit": "fit:fit_document",
    "Importance": "fit:summary_document",
    "Outliers": "outliers:outlier_document",
    "Trace": "trace:trace_document",
}


def render_result(result: Displayed) -> str:
    view = next(_VIEWS[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in _VIEWS)
    return render_fragment(resolve_name(f"{__package__}.{view}")(result))
