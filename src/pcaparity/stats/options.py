"""Checking options, with our spelling for those who type R's."""

import difflib
import inspect
import numbers
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from pcaparity.errors import InputError, OptionError
from pcaparity.numerics.standardize import Choice
from pcaparity.text import count, listing

P = ParamSpec("P")
R = TypeVar("R")

_OTHER_NAMES = {"centre": "center", "n_components": "rank", "ncp": "rank", "na_rm": "na_action"}


def spelling_checked(function: Callable[P, R]) -> Callable[P, R]:
    """Answer `scale_=` or `rank.=` with the option that was meant."""
    parameters = inspect.signature(function).parameters
    known = frozenset(parameters)
    options = [name for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY]

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        for name in kwargs.keys() - known:
            plain = name.replace(".", "_").strip("_").lower()
            meant = difflib.get_close_matches(_OTHER_NAMES.get(plain, plain), options, n=1, cutoff=0.75)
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


def needs_matching(labels: pd.Index, columns: pd.Index) -> bool:
    """Whether to go by name: the labels differ, and either both sides have names or they have the same ones."""
    if labels.equals(columns):
        return False
    return not any(isinstance(index, pd.RangeIndex) for index in (labels, columns)) or set(labels) == set(columns)
