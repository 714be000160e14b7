"""Which row or variable on one side is which on the other."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.stats.names import make_names

How = Literal["position", "label", "make.names", "counted from 1"]

# What R, pandas, Polars and scikit-learn call things that have no name.
_DEFAULT_NAME = re.compile(r"(|V|X|x|Var|column_|feature_?|\[)([01])(|,\])")


@dataclass(frozen=True, eq=False)
class Match:
    """The positions of the common items on each side, in A's order. `complete` if neither has others."""

    a: NDArray[np.intp]
    b: NDArray[np.intp]
    how: How
    complete: bool


def is_positional(labels: pd.Index) -> bool:
    """Whether the labels only count: 0, 1, ... or 1, 2, ... or V1, V2, ..."""
    if labels.dtype.kind in "iu":
        return bool(labels[0] in (0, 1) and np.array_equal(labels, np.arange(len(labels)) + labels[0]))
    first = _DEFAULT_NAME.fullmatch(str(labels[0]))
    return first is not None and all(
        str(label) == f"{first[1]}{i}{first[3]}" for i, label in enumerate(labels.tolist(), int(first[2]))
    )


def match(a: pd.Index, b: pd.Index) -> Match:
    """By label where both sides have real labels, else by position."""
    return matches(a, b)[0]


def matches(a: pd.Index, b: pd.Index) -> list[Match]:
    """Every reading that the labels allow, the likeliest first.

    There are two when one side only counts and the other has the same numbers in another order: those
    may be the row numbers of a shuffled table, or the first side may have lost them.
    """
    everything = np.arange(len(a))
    if a.equals(b):
        return [Match(everything, everything, "position" if isinstance(a, pd.RangeIndex) else "label", True)]
    unnamed = [is_positional(a), is_positional(b)]
    by_position = [Match(everything, everything, "position", True)] if any(unnamed) and len(a) == len(b) else []
    if by_position and (all(unnamed) or not _could_be_counts(b if unnamed[0] else a)):
        return by_position
    readings = _by_label(a, b)
    complete = [m for m in readings if m.complete]
    if complete and not str((a if unnamed[0] else b)[0]).isdecimal():
        return complete  # x1, x2, ... in another order are names after all
    return by_position + complete or [max(readings, key=lambda m: len(m.a))]


def _could_be_counts(labels: pd.Index) -> bool:
    return re.search(r"\d", str(labels[0])) is not None


def _by_label(a: pd.Index, b: pd.Index) -> list[Match]:
    names_a, names_b = [str(label) for label in a.tolist()], [str(label) for label in b.tolist()]
    readings = [_joined(names_a, names_b, "label")]
    if readings[0].complete:
        return readings
    if all(name.isdecimal() for name in names_a + names_b):
        # Row numbers that survive a subset: R counts from 1, Python from 0.
        numbers = [int(name) for name in names_b]
        readings += [_joined(names_a, [str(n + step) for n in numbers], "counted from 1") for step in (1, -1)]
    return [*readings, _joined(make_names(names_a), make_names(names_b), "make.names")]


def _joined(a: list[str], b: list[str], how: How) -> Match:
    """A repeated label pairs off in the order of its appearances."""
    places: dict[str, list[int]] = {}
    for place in reversed(range(len(b))):
        places.setdefault(b[place], []).append(place)
    found = np.array([places[name].pop() if places.get(name) else -1 for name in a], dtype=np.intp)
    common = np.flatnonzero(found >= 0)
    return Match(common, found[common], how, len(common) == len(a) == len(b))
