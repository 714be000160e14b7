"""Which lines two tables both show, where one or both are only some lines of the whole."""

from collections.abc import Iterator
from dataclasses import dataclass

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
    def of(cls, result: PCAResult, quantity: str, components: int) -> "Magnitudes":
        values = np.abs(np.nan_to_num(getattr(result, quantity).to_numpy()[:, :components]))
        rounding = result.rounding[quantity][:, :components] if quantity in result.rounding else 0 * values
        return cls(values, rounding + thresholds.VISIBLE * values)

    def fit(self, lines: Lines | int, other: "Magnitudes", other_lines: Lines | slice) -> NDArray[np.bool_]:
        """For each pair of lines, whether they look the same."""
        errors = np.abs(self.values[lines] - other.values[other_lines])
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


def located(shown: Magnitudes, tail: int, whole: Magnitudes) -> Lines | None:
    """The lines of a whole table that an unlabelled excerpt shows, found by their numbers. It may show x[20:50].

    The lines before a `...` lie together, and so do the `tail` lines after it. None if they fit nowhere, or by chance.
    """
    n, found, chance = len(whole.values), np.empty(0, np.intp), 1.0
    for run in filter(len, np.split(np.arange(len(shown.values)), [len(shown.values) - tail])):
        starts = np.arange(found.max(initial=-1) + 1, n - len(run) + 1)
        for step, line in enumerate(run.tolist()):
            fits = shown.fit(line, whole, slice(None))
            if not len(starts := starts[fits[starts + step]]):
                return None
            chance *= fits.mean()
        found, chance = np.append(found, starts[0] + np.arange(len(run))), chance * n
    return found if chance < 2**-thresholds.LEAST_BITS else None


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
