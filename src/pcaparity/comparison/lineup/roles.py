"""Working out, from the other side, whether a table of unknown role holds scores or loadings."""

import numpy as np
import pandas as pd

from pcaparity.comparison import thresholds
from pcaparity.comparison.checks.pair import Pair, Vectors
from pcaparity.comparison.derived import number_of_rows, number_of_variables
from pcaparity.comparison.lineup.alignment import ITEMS
from pcaparity.comparison.lineup.labels import match
from pcaparity.result import PCAResult, UnidentifiedTable


def identify_tables(name: str, result: PCAResult, other: PCAResult) -> tuple[PCAResult, list[str], list[str]]:
    """The result with its tables in their roles, a note on each of those, and a doubt on each table left over."""
    notes, doubts = [], []
    for title, unknown in result.unidentified.items():
        if any(_repeats(unknown, result, role) for role in ITEMS):
            continue
        likeness = {role: _likeness(unknown.table, role, other) for role in ITEMS if getattr(result, role) is None}
        roles = [role for role in likeness if likeness[role] >= thresholds.RESEMBLANCE]
        if not roles:
            doubts.append(
                f"{name} has a table that could be scores or loadings, and was not compared. Its name is {title!r}. "
                "If it is either, name it 'scores' or 'loadings'. If not, leave it out."
            )
            continue
        role = max(roles, key=likeness.__getitem__)
        rounding = {**result.rounding, role: unknown.rounding}
        result = result.replace(**{role: unknown.table}, rounding=rounding, whitened=result.whitened)
        notes.append(f"{name}'s {title!r} was taken for its {role}, since it fits the other side's {ITEMS[role]}s.")
    return result, notes, doubts


def resembles(pair: Pair, other: PCAResult) -> bool:
    """Whether a table has all the rows of the other side's scores, or follows it in the first component."""
    rows = len(pair.a.values)
    if pair.quantity == "scores" and rows == number_of_rows(other):
        return True
    return rows >= thresholds.FEWEST_ROWS_ALIKE and abs(_cosines(pair.a, pair.b)[0, 0]) >= thresholds.RESEMBLANCE


def _repeats(unknown: UnidentifiedTable, result: PCAResult, role: str) -> bool:
    """Whether the table only repeats the first columns of one that the result has."""
    known, (rows, k) = getattr(result, role), unknown.table.shape
    if known is None or len(known) != rows or known.shape[1] < k:
        return False
    found = match(unknown.table.index, known.index)
    rounding = unknown.rounding[found.a] + result.rounding.get(role, np.zeros(known.shape))[found.b, :k]
    errors = np.abs(unknown.table.to_numpy(float)[found.a] - known.to_numpy()[found.b, :k])
    return found.complete and bool((errors <= rounding).all())


def _likeness(table: pd.DataFrame, role: str, other: PCAResult) -> float:
    """From 0 to 1, how much the table looks like the other side's loadings, or like its scores."""
    theirs = getattr(other, role)
    if role == "loadings" and table.shape[1] > len(table):
        return 0.0
    if theirs is None:
        # Only the shape is left to go by, and that the columns of a PCA are at right angles.
        n, p = number_of_rows(other), number_of_variables(other)
        if n == p or len(table) != (n if role == "scores" else p) or table.shape[1] < 2:
            return 0.0
        columns = Vectors.of(table.to_numpy(float))
        return float(abs(_cosines(columns, columns)[0, 1]) <= thresholds.PLAIN)
    found = match(table.index, theirs.index)
    if len(found.a) <= max(len(table), len(theirs)) / 2:
        return 0.0
    ours = Vectors.of(table.to_numpy(float)[found.a, :1])
    return float(np.abs(_cosines(ours, Vectors.of(theirs.to_numpy()[found.b]))).max())


def _cosines(a: Vectors, b: Vectors) -> np.ndarray:
    return a.cosines(np.arange(a.width), b, np.arange(b.width))
