"""Evidence of float32 arithmetic behind numbers that were saved as text, which hides their type."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcaparity.auditing.proof.allowances import Suspect, widened
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.thresholds import FLOAT32_CELLS, MOST_CONDITION, SHOWN_FLOAT32_ERROR, UNSHOWN_FLOAT32_ERROR
from pcaparity.numerics.blocks import Floats

EPSILON = float(np.finfo(np.float32).eps)


def shown(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    """The numbers have enough digits to show that they are float32 numbers."""
    if _could_be(side) and _has_digits_to_show(side):
        yield Suspect("float32", replace(side, precision="float32"), exact)
        yield _near(side, exact, SHOWN_FLOAT32_ERROR)


def unshown(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    """Nothing but closeness speaks for float32, so the result must be closer."""
    if is_only_possible(side):
        yield _near(side, exact, UNSHOWN_FLOAT32_ERROR)


def is_only_possible(side: Reported) -> bool:
    return _could_be(side) and not _has_digits_to_show(side)


def _saved(side: Reported) -> list[tuple[Floats, Floats]]:
    """The numbers that a solver returned, each table with its rounding."""
    tables = [(table.values, table.bounds) for table in side.tables.values()]
    return tables or [(s.values**2, 2.5 * s.values * s.bounds) for q, s in side.quantities.items() if q == "sdev"]


def _could_be(side: Reported) -> bool:
    """Whether each number is a float32 number, rounded."""
    tables = [] if side.precision == "float32" else _saved(side)
    return bool(tables) and all(
        bounds.any() and (np.abs(values.astype(np.float32) - values) <= 1.001 * bounds).all()
        for values, bounds in tables
    )


def _has_digits_to_show(side: Reported) -> bool:
    cells = sum(np.count_nonzero(bounds < np.abs(values) * EPSILON / 8) for values, bounds in _saved(side))
    return int(cells) >= FLOAT32_CELLS


def _near(side: Reported, exact: Recomputed, epsilons: float) -> Suspect:
    """A component errs the more, the nearer its sdev is to another's or to zero."""
    gaps = -np.diff(exact.values(side.width), prepend=np.inf, append=0.0)
    condition = (exact.sdev[0] + exact.offset) / np.minimum(gaps[:-1], gaps[1:]).clip(1e-300)
    return Suspect("float32", widened(side, EPSILON * epsilons * condition.clip(max=MOST_CONDITION)), exact)
