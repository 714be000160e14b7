"""Why a result differs from R's, according to the audit."""

from collections.abc import Mapping
from typing import Any

from pcaparity.errors import InputError
from pcaparity.records.record import Reference
from pcaparity.text import printable

_HARMLESS = ("sign", "ties")


def causes_of(a: Any, b: Any) -> Mapping[str, str]:
    """The text of each cause, by id. Empty unless one side is an answer of R's that knows its data."""
    data = next((side.data for side in (a, b) if isinstance(side, Reference)), None)
    if data is None:
        return {}
    from pcaparity.auditing.audit import audit

    try:
        return {cause.id: cause.text for cause in audit(data, a, b).causes if cause.id not in _HARMLESS}
    except InputError as error:
        return {"unexplained": str(error)}


def explain(a: Any, b: Any) -> str:
    """The same, as lines for a failure message."""
    return "\n".join(f"Cause ({cause}): {printable(text)}" for cause, text in causes_of(a, b).items())
