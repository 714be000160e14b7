"""Whether a first row of numbers holds column names, such as years or wavelengths, or is data.

Each test gives the chance that a row of data would look as this one does. The chances are multiplied.
"""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pcaparity.io.formats.cells import last_digit, name_pattern
from pcaparity.numerics.blocks import Floats

# Below this chance the user is asked. docs/input-files.md gives the measured rate of needless questions.
DOUBTFUL = 1e-3
# Below this chance, distinct whole numbers are taken as names if they are in order or beside a heading.
CERTAIN = 1e-6

HEADING = re.compile(
    r"(?i)(.*[ _.])?(id|name|symbol|(sample|gene|probe)(id)?|compound|label|class|group|variable|feature|component)s?"
    r"|样本|樣本|基因"
)
_HEADING_CHANCE = 1e-5  # that a row of data has such a label: enough for a question, but not for certainty
# A row of data may read 0, 1, 2, 3. It is pandas' header if it is longer, or if fewer than this share are as round.
_LONGEST_CHANCE_COUNT, _UNUSUALLY_ROUND = 4, 0.2
# The chances that a cell of data repeats the step before it, and that it is a year. Both are high, to ask seldom.
_SAME_STEP_CHANCE, _YEAR_CHANCE = 0.03, 0.005
_LEAST_LABEL_CHANCE = 0.01  # an odd first label, such as 'control', is common in data
_PSEUDO_COUNT = 0.2  # so that a few rows without a round number do not make one impossible


def numbers_are_names(first: Floats, below: Floats, labels: Sequence[Sequence[str]]) -> bool | None:
    """None if in doubt. `labels` holds the table's columns of text, each starting at the first row."""
    with np.errstate(all="ignore"):
        roundness = _chance_of_roundness(first, below)
        if np.array_equal(first, np.arange(len(first))):  # pandas' default column names
            if len(first) > _LONGEST_CHANCE_COUNT or roundness < _UNUSUALLY_ROUND:
                return True
            if len(first) > 1 and not (below == first).all(axis=1).any():
                return None
        chance = math.prod(map(_chance_of_label, labels))
        if len(first) == 1 or first.min() < first.max():  # a constant row is a starting value or a blank
            chance *= roundness * _chance_of_distance(first, below) * _chance_of_sequence(first, below)
        headed = any(HEADING.fullmatch(column[0]) for column in labels)
        in_order = len(first) > 1 and _is_monotonic(first[None])[0]
        if chance < CERTAIN and (headed or in_order) and _are_distinct_and_whole(first[None])[0]:
            return True
    return None if chance < DOUBTFUL else False


def _chance_of_roundness(first: Floats, below: Floats) -> float:
    """That a row shows so few digits: whole numbers above fractions, or tens above units."""
    place = np.fmin.reduce(last_digit(first), initial=np.inf)
    as_round, present = ~(last_digit(below) < place / 2), ~np.isnan(below)
    shares = ((as_round & present).sum(axis=0) + _PSEUDO_COUNT) / (present.sum(axis=0) + _PSEUDO_COUNT)
    return max(float(shares.prod()), float(as_round.all(axis=1).mean()))


def _chance_of_distance(first: Floats, below: Floats) -> float:
    """That a row lies so far outside the range of the others. One column counts, as an outlier is far in all."""
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    beyond = np.fmax(first - high, low - first)
    shares = np.fmax(beyond, 0) / (high - low)
    ranges_away = shares[high > low]
    tail = min(len(below) / 4, 2)  # the range of a few rows says little of the spread
    return float((1 + np.median(ranges_away)) ** -tail) if len(ranges_away) else 1.0


def _chance_of_sequence(first: Floats, below: Floats) -> float:
    """That a row forms such a sequence: its chance among random numbers, or its share of the rows if that is more."""
    length = min(len(first), 20)
    sequences: list[tuple[Callable[[Floats], NDArray[np.bool_]], float]] = [
        (_is_monotonic, 2 / math.factorial(length)),
        (_is_evenly_spaced, _SAME_STEP_CHANCE ** max(length - 2, 0)),
        (_is_years, _YEAR_CHANCE**length),
    ]
    return min((max(chance, test(below).mean()) for test, chance in sequences if test(first[None])[0]), default=1.0)


def _chance_of_label(column: Sequence[str]) -> float:
    """That the first label is unlike all the others, as 'Region' is above 'S1' and 'S2', or reads as a heading."""
    first, *rest = column
    if first in rest:
        return 1.0
    patterns = set(map(name_pattern, rest))
    unlike = 1.0 if name_pattern(first) in patterns else min((len(patterns) / (len(rest) + 1)) ** 2, 1.0)
    return max(unlike, _LEAST_LABEL_CHANCE) * (_HEADING_CHANCE if HEADING.fullmatch(first) else 1.0)


def _is_monotonic(rows: Floats) -> NDArray[np.bool_]:
    steps = np.diff(rows)
    return np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))


def _is_evenly_spaced(rows: Floats) -> NDArray[np.bool_]:
    steps = np.diff(rows)
    return np.asarray(_is_monotonic(rows) & np.isclose(steps, steps[:, :1], rtol=1e-6, atol=0).all(axis=1))


def _are_distinct_and_whole(rows: Floats) -> NDArray[np.bool_]:
    return np.asarray((rows == np.floor(rows)).all(axis=1) & _is_monotonic(np.sort(rows)))


def _is_years(rows: Floats) -> NDArray[np.bool_]:
    return np.asarray(_are_distinct_and_whole(rows) & ((rows >= 1800) & (rows <= 2100)).all(axis=1))
