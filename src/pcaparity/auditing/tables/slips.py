"""The usual reasons why two tables differ, each recognised by the marks that it leaves in the cells."""

from itertools import product

import numpy as np
import pandas as pd

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.prepared import Mask

_MISSING_CODES = (-9999, -999, -99, -9, 999, 9999)
_BASES = (np.log(2), 1.0, np.log(10))  # as their natural logarithms
_PSEUDOCOUNTS = (0, *(10.0**-k for k in range(1, 10)), 0.25, 0.5, 1, 2, 5, 10)
_GLANCE = np.s_[:100, :20]
_CLOSE = 1e-5  # in standard deviations of a column, which covers float32


def fillings(a: Floats, b: Floats, b_as_a: Floats, a_as_b: Floats, off: Mask) -> str:
    """What each side has in the cells that differ, if it is what a missing cell becomes. Else ""."""
    sides = {"A": _filling(a, off) or _filling(a_as_b, off), "B": _filling(b, off) or _filling(b_as_a, off)}
    held = " and ".join(f"{name} has {words}" for name, words in sides.items() if words)
    return held and f"In those cells {held}. Check how each side reads and fills missing cells."


def _filling(table: Floats, off: Mask) -> str:
    rest = np.where(off, np.nan, table)
    if np.isnan(table[off]).all():
        return "no value"
    kinds = {"the column's mean": np.nanmean(rest, axis=0), "the column's median": np.nanmedian(rest, axis=0)}
    kinds |= {str(code): code for code in (0, *_MISSING_CODES)}
    allowed = _CLOSE * np.nanstd(rest, axis=0)
    return next((words for words, value in kinds.items() if (np.abs(table - value) <= allowed)[off].all()), "")


def reordering(a: Floats, b: Floats) -> str:
    is_shuffled = (np.abs(np.sort(z_scores(a), axis=0) - np.sort(z_scores(b), axis=0)) <= _CLOSE).all()
    return "There B has A's values in other rows, as after a sort or a join by position." * bool(is_shuffled)


def normalized_rows(a: Floats, b: Floats) -> str:
    """If only one table has rows of length 1."""
    found = [name for name, x in (("A", a), ("B", b)) if np.allclose(np.linalg.norm(x, axis=1), 1, rtol=_CLOSE)]
    return f"Each row of {found[0]} has length 1: a normalizer scales rows, not columns." if len(found) == 1 else ""


def surplus_rows(extra: Floats, shared: Floats, in_other_units: Floats) -> str:
    """What sets apart the `extra` rows, which only one table has, to follow "each". Else ""."""
    if pd.DataFrame(np.vstack([shared, extra])).duplicated().iloc[len(shared) :].all():
        return "repeats another, as after a merge on a key that is not unique"
    for cells, code in product((extra, in_other_units), _MISSING_CODES):
        if np.isclose(cells, code, rtol=_CLOSE).any(axis=1).all():
            return f"holds {code}, a usual code for a missing cell"
    for words, value in (("mean", np.nanmean), ("median", np.nanmedian)):
        fill = value(np.vstack([shared, extra]), axis=0)
        is_filled = np.abs(extra - fill) <= _CLOSE * np.nanstd(shared, axis=0)
        is_rare = (np.abs(shared - fill) <= _CLOSE * np.nanstd(shared, axis=0)).sum(axis=0) <= 2
        if (is_filled & is_rare).any(axis=1).all():  # Many cells of a column of few values equal its median.
            return f"holds a column's {words}, as when missing cells are filled on one side and dropped on the other"
    return ""


def other_pseudocount(logs: Floats, other: Floats) -> float | None:
    """How much larger the other's pseudocount is, if both are logarithms of one table. The other may be rescaled."""

    def miss(base: float, more: float, cells: tuple[slice, slice]) -> float:
        again = np.log(np.exp(logs[cells] * base) + more)
        return float(np.nan_to_num(np.abs(z_scores(again) - z_scores(other[cells])).max(), nan=np.inf))

    gaps = sorted({q - p for p, q in product(_PSEUDOCOUNTS, repeat=2) if abs(q - p) > 0.01})
    best = min(product(_BASES, gaps), key=lambda guess: miss(guess[0], guess[1], _GLANCE))
    return best[1] if miss(best[0], best[1], np.s_[:, :]) <= _CLOSE else None


def z_scores(table: Floats) -> Floats:
    spread = np.nanstd(table, axis=0)
    return np.asarray((table - np.nanmean(table, axis=0)) / np.where(spread > 1e-12, spread, 1))
