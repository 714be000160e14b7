"""Subsets to try where nothing points to the right one."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from math import comb

import numpy as np
import pandas as pd

from pcaparity.steps.prepared import Mask, Prepared

_MOST_TRIED = 300
_MOST_LEVELS = 12  # A column with more levels identifies rows, and does not group them.
MOST_ANNOTATIONS = 4


def all_subsets(length: int, size: int) -> Iterable[tuple[int, ...]]:
    """Every subset of that size, if there are few."""
    few = 0 < size < length and min(size, length - size) < 10 and comb(length, size) <= _MOST_TRIED
    return combinations(range(length), size) if few else []


def groups(x: Prepared) -> Iterator[Mask]:
    """For each level of each column of labels: its rows, and all the others."""
    for _, column in islice(x.annotations.items(), MOST_ANNOTATIONS):
        codes, levels = pd.factorize(column)
        for level in range(len(levels) if 1 < len(levels) <= _MOST_LEVELS else 0):
            members = np.asarray(codes[x.rows] == level)
            yield from (members, ~members)
