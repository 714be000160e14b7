"""Subsets to try where nothing points to the right one."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice
from math import comb

import numpy as np
import pandas as pd

from pcaparity.steps.prepared import Mask, Positions, Prepared

_MOST_TRIED = 300
MOST_LEVELS = 12  # A column with more levels identifies rows, and does not group them.
MOST_ANNOTATIONS = 4
USUAL_SEEDS = (42, 0, 1, 123)
SEEDS = (*USUAL_SEEDS, *range(2, 42), 43, 99, 100, 101, 1234, 12345, *range(2018, 2031))


def all_subsets(length: int, size: int) -> Iterable[tuple[int, ...]]:
    """Every subset of that size, if there are few."""
    few = 0 < size < length and min(size, length - size) < 10 and comb(length, size) <= _MOST_TRIED
    return combinations(range(length), size) if few else []


@lru_cache(len(SEEDS))
def training_order(n: int, seed: int) -> Positions:
    """The rows in such an order that scikit-learn's `train_test_split` with this `random_state` trains on the first."""
    return np.asarray(np.random.RandomState(seed).permutation(n)[::-1], dtype=np.intp)


def groups(x: Prepared) -> Iterator[Mask]:
    return (members[x.rows] for members in groups_in(x.annotations))


def groups_in(annotations: pd.DataFrame) -> Iterator[Mask]:
    """For each level of each column of labels: its rows, and all the others."""
    for _, column in islice(annotations.items(), MOST_ANNOTATIONS):
        codes, levels = pd.factorize(column)
        for level in range(len(levels) if 1 < len(levels) <= MOST_LEVELS else 0):
            yield from (codes == level, codes != level)
