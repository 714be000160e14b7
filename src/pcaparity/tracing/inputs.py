"""Whether two PCAs had the same input, in a sentence."""

from typing import Literal, NamedTuple

import numpy as np

from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.tables.cells import SharedCells
from pcaparity.auditing.tables.relation import lined_up_with
from pcaparity.auditing.tables.unlabelled import reordered
from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.prepared import Prepared
from pcaparity.tracing.call import WatchedCall

_STANDARDIZED = 1e-5  # in standard deviations, which covers float32


class Inputs(NamedTuple):
    """They are "standardized" if they are one table, which a script centred or scaled before its PCA."""

    relation: Literal["same", "standardized", "different", "unknown"]
    text: str


def inputs_of(a: WatchedCall, b: WatchedCall) -> Inputs:
    if unseen := [call.place for call in (a, b) if call.table is None]:
        return Inputs("unknown", f"The table behind {' and '.join(unseen)} could not be seen.")
    try:
        x = unprepared(a.table)
        y = lined_up_with(unprepared(b.table), x)
    except InputError as error:
        return Inputs("unknown", str(error))
    found = _of_tables(x, y)
    return found._replace(text=" ".join([found.text, *reordered(y)]))


def _of_tables(x: Prepared, y: Prepared) -> Inputs:
    cells = SharedCells.of(x, y)
    is_equal = bool(cells.a.size) and not cells.unequal.any()
    is_standardized = bool(cells.a.size) and not is_equal and _is_one_standardized(cells.a, cells.b)
    is_whole = cells.a.shape == x.shape
    if x.shape != y.shape or not (is_whole or x.is_sparse or y.is_sparse):
        shapes = " against ".join(" × ".join(f"{n:,}" for n in table.shape) for table in (x, y))
        shared = "The cells that they share agree." if is_equal or is_standardized else cells.describe()
        return Inputs("different", f"The inputs have different rows or variables: {shapes}. {shared}")
    where = "" if is_whole else f" in the {len(cells.a):,} rows and {cells.a.shape[1]:,} variables compared"
    if is_standardized:
        return Inputs("standardized", f"The inputs are the same{where}, apart from centring or scaling before the PCA.")
    return Inputs("same", f"The inputs are the same{where}.") if is_equal else Inputs("different", cells.describe())


def _is_one_standardized(a: Floats, b: Floats) -> bool:
    """Whether one is the other with its columns centred, and perhaps scaled to one spread."""
    if not np.isfinite(a + b).all():
        return False
    for raw, done in ((a, b), (b, a)):
        centred, spread, size = raw - raw.mean(axis=0), raw.std(axis=0), done.std(axis=0)
        scaled = centred / np.where(spread > 0, spread, 1) * size.max()
        if any((np.abs(made - done) <= _STANDARDIZED * size).all() for made in (centred, scaled)):
            return True
    return False
