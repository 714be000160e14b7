"""Whether an implementation returned as many components as R. `compare` alone accepts the first few."""

from typing import Any

from pcaparity.checking.parametrized import Expected
from pcaparity.comparison.compare import compare_results
from pcaparity.io.results.reading import as_result
from pcaparity.result import PCAResult
from pcaparity.text import count, listing


def shortfall(reference: PCAResult, answer: PCAResult, components: int | None) -> str:
    """What the answer lacks, or "". It must have the `components` that were declared, or else all of R's.

    R's last components may be null. Nothing could be checked on those, so they may be left out.
    """
    wanted = min(reference.widths.values())
    wanted = min(wanted, components or wanted)
    if min(answer.widths.values()) < wanted:
        with_itself = compare_results(reference, reference).components[:wanted]
        wanted = max((i for i, each in enumerate(with_itself, 1) if each.status != "undetermined"), default=0)
    short = [f"{quantity} for {width:,}" for quantity, width in answer.widths.items() if width < wanted]
    if not short:
        return ""
    if components:
        return f"It must return {count(wanted, 'component')}, but returned {listing(short, quote=False)}."
    return (
        f"R has {count(wanted, 'component')}, but it returned {listing(short, quote=False)}. "
        "If it is meant to return only the first K, declare that with --components K, or components=K in Python."
    )


def shortfall_against_r(a: Any, b: Any, components: int | None) -> str:
    """The same for `assert_pca_equal`. It is "" unless one side is the `expected` of a seeded `r_pca_case`."""
    if isinstance(a, Expected) == isinstance(b, Expected):
        return ""
    return shortfall(a, as_result(b), components) if isinstance(a, Expected) else shortfall(b, as_result(a), components)
