"""Whether two PCAs had the same input, in a sentence."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.tables.cells import SharedCells, quietly
from pcaparity.auditing.tables.relation import lined_up_with
from pcaparity.auditing.tables.slips import surplus_rows
from pcaparity.auditing.tables.unlabelled import reordered
from pcaparity.auditing.thresholds import STANDARDIZED
from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.prepared import Prepared
from pcaparity.tracing.call import WatchedCall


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
    with quietly():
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
        sentences = [f"The inputs have different rows or variables: {shapes}.", shared]
        return Inputs("different", " ".join([*sentences, *_surplus("A", x, y), *_surplus("B", y, x)]))
    where = "" if is_whole else f" in the {len(cells.a):,} rows and {cells.a.shape[1]:,} variables compared"
    if is_standardized:
        return Inputs("standardized", f"The inputs are the same{where}, apart from centring or scaling before the PCA.")
    return Inputs("same", f"The inputs are the same{where}.") if is_equal else Inputs("different", cells.describe())


def _surplus(name: str, own: Prepared, other: Prepared) -> Iterator[str]:
    """Why one side has rows that the other lacks, if those rows show it."""
    rows = Lines.rows(own).shared_with(Lines.rows(other))[0]
    extra = np.delete(np.arange(own.shape[0]), rows)
    if not 0 < len(extra) <= len(rows):
        return
    cells = SharedCells.of(other, own)
    if cells.a.size and len(cells.a) == len(rows):
        values = own.block(extra, Lines.columns(other).shared_with(Lines.columns(own))[1])
        if words := surplus_rows(values, cells.b, cells.in_units_of_a(values)):
            yield f"Each row that only {name} has {words}."


def _is_one_standardized(a: Floats, b: Floats) -> bool:
    """Whether one is the other with its columns centred, and perhaps scaled to one spread."""
    if not np.isfinite(a + b).all():
        return False
    for raw, done in ((a, b), (b, a)):
        centred, spread, size = raw - raw.mean(axis=0), raw.std(axis=0), done.std(axis=0)
        scaled = centred / np.where(spread > 0, spread, 1) * size.max()
        if any((np.abs(made - done) <= STANDARDIZED * size).all() for made in (centred, scaled)):
            return True
    return False
