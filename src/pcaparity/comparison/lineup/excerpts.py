"""Which lines two tables both show, where one or both are only some lines of the whole."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.comparison import thresholds
from pcaparity.comparison.lineup.labels import Match, is_positional, match
from pcaparity.numerics.blocks import Floats
from pcaparity.result import Excerpt, PCAResult

Lines = NDArray[np.intp]

# A print of head(x, 30) states 30 as its size. A PCA of only 30 rows would too, but leaving out a tenth of at most
# 1,000 rows moves the scores by about 1%, which printed digits show. Beyond these limits it may not show.
LONGEST_SLICE, LARGEST_SLICE_SHARE = 1000, 0.9


@dataclass(frozen=True)
class Magnitudes:
    """A table's cells without their signs, and how far each may be from the other side's and still look the same."""

    values: Floats
    slack: Floats

    @classmethod
    def of(cls, result: PCAResult, quantity: str, share: float = thresholds.VISIBLE) -> Magnitudes:
        """A cell may be off by its rounding and by this share of its size. A spectrum becomes one line."""
        values = np.atleast_2d(np.abs(np.nan_to_num(getattr(result, quantity).to_numpy())))
        return cls(values, result.rounding.get(quantity, 0.0) + share * values)

    def __getitem__(self, cells: Any) -> Magnitudes:
        return Magnitudes(self.values[cells], self.slack[cells])

    def fit(self, lines: Lines | int, other: Magnitudes, other_lines: Lines) -> NDArray[np.bool_]:
        """For each pair of lines, whether they look the same."""
        own, theirs = self.values[lines], other.values[other_lines]
        errors = np.abs(own - theirs)
        floor = np.finfo(np.float32).eps * self.values.max()  # for components that hold only round-off
        return np.asarray((errors <= self.slack[lines] + other.slack[other_lines] + floor).all(axis=1))


def matches_of_excerpts(a: pd.Index, b: pd.Index, excerpts: tuple[Excerpt | None, Excerpt | None]) -> list[Match]:
    """Every way to pair the lines that the labels allow, the likeliest first. None of them is empty."""
    are_labelled = [not is_positional(labels) for labels in (a, b)]
    found = [match(a, b)] if all(are_labelled) else []
    if not all(are_labelled) or (_are_numbers(a) != _are_numbers(b) and not len(found[0].a)):
        lengths = whole_length(a, excerpts[0]), whole_length(b, excerpts[1])
        for ours in _line_numbers(a, excerpts[0], lengths[0] or lengths[1]):
            for theirs in _line_numbers(b, excerpts[1], lengths[1] or lengths[0]):
                _, in_a, in_b = np.intersect1d(ours, theirs, return_indices=True)
                found.append(Match(in_a, in_b, "position", len(in_a) == len(a) == len(b)))
    # An excerpt lies wholly within a whole table, so a way that leaves some of it outside is a last resort.
    shown = min(len(labels) for labels, excerpt in zip((a, b), excerpts, strict=True) if excerpt)
    within = [way for way in found if len(way.a) == shown] if None in excerpts else []
    return within or [way for way in found if len(way.a)]


def whole_length(labels: pd.Index, excerpt: Excerpt | None) -> int | None:
    return len(labels) if excerpt is None else excerpt.length


def is_evidently_a_slice(length: int, whole: int) -> bool:
    """Whether a table of this stated length, whose cells agree with the longer one's, must have been cut from it."""
    return length <= min(LONGEST_SLICE, LARGEST_SLICE_SHARE * whole)


def bits_shown(values: Floats, rounding: Floats) -> float:
    """Roughly how much these numbers say: those of another analysis agree with them by chance once in 2**bits."""
    with np.errstate(all="ignore"):
        odds = thresholds.PLAUSIBLE_ERROR * np.abs(values) / rounding
    return float(np.log2(odds[odds > 1]).sum())


def are_unplaced(labels: pd.Index, others: pd.Index) -> bool:
    """Whether the labels of an excerpt leave open which of the other side's lines it shows."""
    return is_positional(labels) or (is_positional(others) and not _are_numbers(labels))


def located(shown: Magnitudes, runs: Sequence[Lines], whole: Magnitudes) -> Lines | None:
    """The lines of a whole table that an excerpt shows, found by their numbers. The lines of each run lie together.

    None if a run fits nowhere, or if so few digits would fit somewhere by chance.
    """
    n, found = len(whole.values), np.empty(0, np.intp)
    for run in filter(len, runs):
        starts = np.setdiff1d(np.arange(n - len(run) + 1), found, assume_unique=True)
        for step, line in enumerate(run.tolist()):
            starts = starts[shown.fit(line, whole, starts + step)]
        if not len(starts):
            return None
        found = np.append(found, starts[0] + np.arange(len(run)))
    bits = bits_shown(shown.values, shown.slack + whole.slack[found]) - sum(math.log2(n) for run in runs if len(run))
    return found if bits >= thresholds.LEAST_BITS and len(set(found)) == len(found) else None


def runs_of(lines: int, excerpt: Excerpt | None) -> list[Lines]:
    """The lines before a `...`, and those after it."""
    return np.split(np.arange(lines), [lines - (excerpt.tail if excerpt else 0)])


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
