"""What the readers of R's objects share."""

from typing import Any

import pandas as pd

from pcaparity.io.formats.rfiles import RList

_DEEPEST_LIST, _LONGEST_LIST = 20, 1000  # Beyond these a list is a tree or a collection, such as of gene sets.


class NotAPcaError(Exception):
    """An object of a class that can hold a PCA holds none. The message gives the reason and the remedy."""


def may_hold_results(value: RList, depth: int) -> bool:
    return depth <= _DEEPEST_LIST and len(value) <= _LONGEST_LIST


def stated(value: Any) -> Any:
    """The vector of numbers, or None. R says FALSE, or NA, where it has no centre or scale."""
    is_numbers = isinstance(value, pd.Series) and value.dtype.kind == "f" and len(value) and value.notna().all()
    return value if is_numbers else None


def unless_ones(scale: Any) -> Any:
    return None if scale is None or (scale == 1).all() else scale
