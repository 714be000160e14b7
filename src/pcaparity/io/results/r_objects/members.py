"""How R's fits state what they did not do, and the error for one that is no PCA."""

from typing import Any

import pandas as pd


class NotAPcaError(Exception):
    """An object of a class that can hold a PCA holds none. The message gives the reason and the remedy."""


def stated(value: Any) -> Any:
    """The vector of numbers, or None. R says FALSE, or NA, where it has no centre or scale."""
    is_numbers = isinstance(value, pd.Series) and value.dtype.kind == "f" and len(value) and value.notna().all()
    return value if is_numbers else None


def unless_ones(scale: Any) -> Any:
    return None if scale is None or (scale == 1).all() else scale
