"""Which row or variable on one side is which on the other."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.comparison.lineup.rewritings import spelling_pairs

How = Literal["position", "label", "counted from 1"]

# What R, pandas, Polars and scikit-learn call things that have no name.
_DEFAULT_NAME = re.compile(r"(|V|X|x|Var|column_|feature_?|\[)([01])(|,\])")


@dataclass(frozen=True, eq=False)
class Match:
    """The positions of the common items on each side, in A's order. `complete` if neither has others."""

    a: NDArray[np.intp]
    b: NDArray[np.intp]
    how: How
    complete: bool
    rewritings: tuple[str, ...] = ()  # the descriptions of those that the labels needed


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
    """Every way to pair the items that the labels allow, the likeliest first.

    There are two when one side only counts and the other has row numbers in another order. Those may refer to the
    first side's rows, or the first side may have the same order and have lost its numbers.
    """
    everything = np.arange(len(a))
    if a.equals(b):
        return [Match(everything, everything, "position" if isinstance(a, pd.RangeIndex) else "label", True)]
    counting = [is_positional(a), is_positional(b)]
    by_position = [Match(everything, everything, "position", True)] if any(counting) and len(a) == len(b) else []
    if by_position and (all(counting) or not re.search(r"\d", str((b if counting[0] else a)[0]))):
        return by_position
    by_label = _by_label(a, b)
    complete = [found for found in by_label if found.complete]
    if complete and not str((a if counting[0] else b)[0]).isdecimal():
        return complete  # x1, x2, ... in another order are names, not counts
    return by_position + complete or [max(by_label, key=lambda found: len(found.a))]


def _by_label(a: pd.Index, b: pd.Index) -> list[Match]:
    """The matches that were tried, up to the first complete one."""
    names_a, names_b = [str(label) for label in a.tolist()], [str(label) for label in b.tolist()]
    tried = []
    for first, second in spelling_pairs(names_a, names_b):
        rewritings = dict.fromkeys(rewriting.description for rewriting in first.rewritings + second.rewritings)
        tried.append(_joined(first.names, second.names, "label", tuple(rewritings)))
        if tried[-1].complete:
            return tried
    if all(name.isdecimal() for name in names_a + names_b):
        numbers = [int(name) for name in names_b]
        for step, from_one in ((1, a), (-1, b)):
            shifted = _joined(names_a, [str(number + step) for number in numbers], "counted from 1")
            if _are_row_numbers(from_one) and (shifted.complete or is_positional(a) or is_positional(b)):
                tried.append(shifted)
    return tried


def _are_row_numbers(labels: pd.Index) -> bool:
    """Whether these numbers may be R's row numbers, each one more than Python's for the same row.

    Gaps or a shuffle that both sides share show that. An even run, such as years, shows nothing: it is taken for row
    numbers only if it counts the rows, or is text, as R's row names are, and starts within the table.
    """
    numbers = [int(label) for label in labels.tolist()]
    if len({second - first for first, second in pairwise(numbers)}) > 1:
        return True
    return is_positional(labels) or (isinstance(labels[0], str) and min(numbers) <= len(numbers))


def _joined(a: list[str], b: list[str], how: How, rewritings: tuple[str, ...] = ()) -> Match:
    """A repeated label pairs off in the order of its appearances."""
    places: dict[str, list[int]] = {}
    for place in reversed(range(len(b))):
        places.setdefault(b[place], []).append(place)
    found = np.array([places[name].pop() if places.get(name) else -1 for name in a], dtype=np.intp)
    common = np.flatnonzero(found >= 0)
    return Match(common, found[common], how, len(common) == len(a) == len(b), rewritings)
