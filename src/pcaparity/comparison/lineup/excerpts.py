"""Which lines two tables both show, where one or both are only some lines of the whole."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.comparison.lineup.labels import Match, is_positional, match
from pcaparity.result import Excerpt

Lines = NDArray[np.intp]


def matches_of_excerpts(a: pd.Index, b: pd.Index, excerpts: tuple[Excerpt | None, Excerpt | None]) -> list[Match]:
    """Every way to pair the lines that the labels allow, the likeliest first. None of them is empty."""
    are_labelled = [not is_positional(labels) for labels in (a, b)]
    found = [match(a, b)] if all(are_labelled) else []
    if not all(are_labelled) or (_are_numbers(a) != _are_numbers(b) and not len(found[0].a)):
        length = whole_length(a, excerpts[0]) or whole_length(b, excerpts[1])
        for ours in _line_numbers(a, excerpts[0], length):
            for theirs in _line_numbers(b, excerpts[1], length):
                _, in_a, in_b = np.intersect1d(ours, theirs, return_indices=True)
                found.append(Match(in_a, in_b, "position", len(in_a) == len(a) == len(b)))
    # An excerpt lies wholly within a whole table, so a way that leaves some of it outside is a last resort.
    shown = min(len(labels) for labels, excerpt in zip((a, b), excerpts, strict=True) if excerpt)
    within = [way for way in found if len(way.a) == shown] if None in excerpts else []
    return within or [way for way in found if len(way.a)]


def whole_length(labels: pd.Index, excerpt: Excerpt | None) -> int | None:
    return len(labels) if excerpt is None else excerpt.length


def _line_numbers(labels: pd.Index, excerpt: Excerpt | None, length: int | None) -> Iterator[Lines]:
    """Counted from 0. If the length is not known, the last lines get negative numbers."""
    if excerpt is None:
        yield np.arange(len(labels))
        return
    if _are_numbers(labels) and not is_positional(labels):
        numbers = np.array([int(label) for label in labels.tolist()])
        yield from (numbers - start for start in (0, 1) if start <= numbers.min())
    yield np.r_[: len(labels) - excerpt.tail, np.arange(-excerpt.tail, 0) + (length or 0)]
    if not excerpt.tail and length and length > len(labels) and not is_positional(labels):
        yield np.arange(length - len(labels), length)  # tail() looks like head() to a side that has no labels


def _are_numbers(labels: pd.Index) -> bool:
    return all(str(label).isdecimal() for label in labels.tolist())
