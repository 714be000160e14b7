"""Putting B's rows and variables in A's order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.comparison.labels import Match, is_positional, matches
from pcaparity.stats.result import PCAResult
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
            b = _reordered(b, quantity, found)
            if found.how in _NOTES:
                notes.append(_NOTES[found.how].format(item))
    return Alignment(a, b, tuple(unmatched), tuple(problems), tuple(doubts), tuple(notes))


def _best(readings: list[Match], a: pd.DataFrame, b: pd.DataFrame) -> Match:
    """Where the labels allow several readings, the one that the numbers support."""
    if len(readings) == 1:
        return readings[0]
    k = min(a.shape[1], b.shape[1])
    first, second = np.abs(a.to_numpy()[:, :k]), np.abs(b.to_numpy()[:, :k])
    with np.errstate(invalid="ignore"):
        return min(readings, key=lambda m: np.abs(first[m.a] - second[m.b]).sum())


def _reordered(result: PCAResult, quantity: str, found: Match) -> PCAResult:
    if np.array_equal(found.a, found.b):
        return result
    changes: dict[str, Any] = {quantity: getattr(result, quantity).iloc[found.b]}
    rounding = {name: bound[found.b] if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**changes, rounding=rounding)


def _mismatch(item: str, a: pd.Index, b: pd.Index, found: Match) -> str:
    sentences = [f"The {item}s differ: A has {count(len(a), item)} and B has {len(b):,}."]
    if len(found.a) and not (is_positional(a) and is_positional(b)):
        extras = {"A": a.delete(found.a), "B": b.delete(found.b)}
        sentences += [f"Only {side} has {listing(labels)}." for side, labels in extras.items() if len(labels)]
    return " ".join(sentences)
