"""Rows and columns of the data, named in a sentence."""

from collections.abc import Iterable

import pandas as pd

from pcaparity.text import listing

_MOST_LISTED = 4


def named(names: pd.Index, positions: Iterable[int], noun: str) -> str:
    """By name where there are names, else counted from 1."""
    chosen = list(positions)
    if isinstance(names, pd.RangeIndex):
        numbers = listing((f"{position + 1:,}" for position in chosen), quote=False, most=_MOST_LISTED)
        return f"{noun if len(chosen) == 1 else noun + 's'} {numbers}"
    return listing(names[chosen], most=_MOST_LISTED)
