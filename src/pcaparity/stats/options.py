"""Checking options, with our spelling for those who type R's."""

import difflib
import inspect
import numbers
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError, OptionError
from pcaparity.numerics.standardize import Choice
from pcaparity.text import count, listing

_OTHER_NAMES: dict[str, tuple[str, ...]] = {"centre": ("center",), "na_rm": ("na_action",)}
_OTHER_NAMES |= dict.fromkeys(["n_components", "ncp", "nv", "k", "rank"], ("rank", "n"))


def spelling_checked[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Answer `scale_=` or `rank.=` with the option that was meant."""
    parameters = inspect.signature(function).parameters
    known = frozenset(parameters)
    options = [name for name, p in parameters.items() if name != "x" and p.default is not p.empty]

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        for name in kwargs.keys() - known:
            plain = name.replace(".", "_").strip("_").lower()
            other = next((other for other in _OTHER_NAMES.get(plain, ()) if other in options), plain)
            meant = difflib.get_close_matches(other, options, n=1, cutoff=0.75)
            remedy = f"Write {meant[0]}= instead." if meant else f"Its options are {listing(options, most=9)}."
            raise OptionError(f"{function.__name__}() has no option {name!r}. {remedy}")
        return function(*args, **kwargs)

    return checked


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def whole_number(name: str, value: object, *, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0 or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(float(value))


def by_column(name: str, value: Any, columns: pd.Index | None, width: int) -> Choice:
    """True, False, or one number a column. A Series is matched to named columns by name."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, pd.Series) and columns is not None and needs_matching(value.index, columns):
        missing = columns.difference(value.index, sort=False)
        if len(missing) or not value.index.is_unique:
            raise InputError(f"{name} needs one value for each column name; it lacks or repeats {listing(missing)}.")
        value = value[columns]
    try:
        vector = np.atleast_1d(np.asarray(value))
    except ValueError:  # ragged
        vector = np.empty(0)
    if vector.dtype.kind not in "iuf" or vector.shape != (width,):
        raise InputError(f"{name} must be True, False or {count(width, 'number')}, one a column, not {value!r:.80}.")
    if not np.isfinite(vector).all():
        raise InputError(f"{name} holds a missing or infinite value. Give a finite number for each column.")
    return vector.astype(float)


def center_and_scale(center: Any, scale: Any, columns: pd.Index | None, width: int) -> tuple[Choice, Choice]:
    center, scale = by_column("center", center, columns, width), by_column("scale", scale, columns, width)
    if not isinstance(scale, bool) and not scale.all():
        raise InputError("scale holds a zero. Give a number other than zero for each column.")
    return center, scale


def needs_matching(labels: pd.Index, columns: pd.Index) -> bool:
    """Whether to go by name: the labels differ, and either both sides have names or they have the same ones."""
    if labels.equals(columns):
        return False
    return not any(isinstance(index, pd.RangeIndex) for index in (labels, columns)) or set(labels) == set(columns)
