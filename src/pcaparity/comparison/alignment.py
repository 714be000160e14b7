"""Putting B's rows and variables in A's order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.comparison.labels import Match, is_positional, matches
from pcaparity.numerics.blocks import column_norms
from pcaparity.result import PCAResult
from pcaparity.text import count, listing

_ITEMS = {"loadings": "variable", "scores": "row"}
_NOTES = {
    "make.names": "The {}s were matched through R's make.names, which rewrites names such as HLA-A to HLA.A.",
    "counted from 1": "The {}s were matched by number, one side counting from 0 and the other from 1.",
}


@dataclass(frozen=True)
class Alignment:
    """`unmatched` names the tables that cannot be lined up. `doubts` forbid "same" but prove no difference."""

    a: PCAResult
    b: PCAResult
    unmatched: tuple[str, ...]
    problems: tuple[str, ...]
    doubts: tuple[str, ...]
    notes: tuple[str, ...]


def align(a: PCAResult, b: PCAResult) -> Alignment:
    unmatched, problems, doubts, notes = [], [], [], []
    a, b = _without_padding(a, b), _without_padding(b, a)
    for quantity, item in _ITEMS.items():
        first, second = getattr(a, quantity), getattr(b, quantity)
        if first is None or second is None:
            continue
        found = _best(matches(first.index, second.index), first, second)
        if not len(found.a) and len(first) == len(second):
            doubts.append(
                f"The two sides share no {item} name ({listing(first.index, most=2)} against "
                f"{listing(second.index, most=2)}), so they were compared by position. "
                "If that is right, give both the same names, or one side none."
            )
        elif not found.complete:
            unmatched.append(quantity)
            problems.append(_mismatch(item, first.index, second.index, found))
        else:
            b = b if np.array_equal(found.a, found.b) else _taking(b, quantity, found.b)
            if found.how in _NOTES:
                notes.append(_NOTES[found.how].format(item))
    return Alignment(a, b, tuple(unmatched), tuple(problems), tuple(doubts), tuple(notes))


def _without_padding(result: PCAResult, other: PCAResult) -> PCAResult:
    """Drop the empty rows that na.exclude adds to the scores, if they are just those that the other side lacks."""
    if result.scores is None or other.scores is None or len(result.scores) <= len(other.scores):
        return result
    kept = np.flatnonzero(~np.isnan(result.scores.to_numpy()).all(axis=1))
    return _taking(result, "scores", kept).replace(n_obs=len(kept)) if len(kept) == len(other.scores) else result


def _best(readings: list[Match], a: pd.DataFrame, b: pd.DataFrame) -> Match:
    """Where the labels allow several readings, the one that the numbers support."""
    if len(readings) == 1:
        return readings[0]
    k = min(a.shape[1], b.shape[1])
    # The length of a row does not depend on signs, or on turns within a tie.
    first, second = (column_norms(table.to_numpy()[:, :k].T) for table in (a, b))
    with np.errstate(invalid="ignore"):
        misfits = [np.abs(first[m.a] - second[m.b]).sum() for m in readings]
        if np.ptp(misfits) <= 1e-6 * first.sum():  # rows of one length, as in a square rotation
            misfits = [np.abs(a.abs().to_numpy()[m.a, :k] - b.abs().to_numpy()[m.b, :k]).sum() for m in readings]
    return readings[np.argmin(misfits)]


def _taking(result: PCAResult, quantity: str, rows: NDArray[np.intp]) -> PCAResult:
    changes: dict[str, Any] = {quantity: getattr(result, quantity).iloc[rows]}
    if quantity == "loadings":
        changes |= {name: v.iloc[rows] for name in ("center", "scale") if (v := getattr(result, name)) is not None}
    rounding = {name: bound[rows] if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**changes, rounding=rounding)


def _mismatch(item: str, a: pd.Index, b: pd.Index, found: Match) -> str:
    sentences = [f"The {item}s differ: A has {count(len(a), item)} and B has {len(b):,}."]
    if len(found.a) and not (is_positional(a) and is_positional(b)):
        extras = {"A": a.delete(found.a), "B": b.delete(found.b)}
        sentences += [f"Only {side} has {listing(labels)}." for side, labels in extras.items() if len(labels)]
    return " ".join(sentences)
