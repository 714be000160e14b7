"""Python's values to and from the form in which they travel to the worker (see worker.py)."""

from collections.abc import Mapping
from pathlib import Path
from pickle import PickleBuffer
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Wire = tuple[str, Any, dict[str, Any]] | None
_NA_INTEGER = np.iinfo(np.int32).min
_BLOCK_ROWS = 256


def to_wire(value: Any) -> Wire:
    """None is NULL, a mapping a named list, a DataFrame a data.frame, a Series a named vector.

    Anything else becomes a vector or a matrix: logical, character, or double for every kind of number.
    """
    if value is None:
        return None
    if isinstance(value, Mapping):
        return "list", [to_wire(item) for item in value.values()], {"names": _text(value)}
    if isinstance(value, pd.DataFrame):
        rows = _integers(np.arange(1, len(value) + 1)) if _unnamed(value.index) else _text(value.index)
        columns = [_column(column) for _, column in value.items()]
        return "list", columns, {"names": _text(value.columns), "row.names": rows, "class": _text(["data.frame"])}
    if isinstance(value, pd.Series):
        return _vector(value.to_numpy(), {} if _unnamed(value.index) else {"names": _text(value.index)})
    array = np.asarray(str(value) if isinstance(value, Path) else value)
    return _vector(array, {"dim": _integers(array.shape)} if array.ndim > 1 else {})


def from_wire(value: Wire) -> Any:
    """A list is a dict if it has names, and a data.frame a DataFrame.

    A vector or a matrix is an array, however short; with names it is a Series or a DataFrame.
    """
    if value is None:
        return None
    kind, content, raw_attributes = value
    attributes = {name: from_wire(attribute) for name, attribute in raw_attributes.items()}
    names = attributes.get("names")
    if kind == "list":
        items = [from_wire(item) for item in content]
        named = items if names is None else dict(zip(names, items, strict=True))
        if "row.names" in attributes:
            rows = attributes["row.names"]
            return pd.DataFrame(named, index=rows if rows.dtype == object else None)
        return named
    array = _array(kind, content).reshape(attributes.get("dim", -1), order="F")
    if array.ndim == 2 and (sides := attributes.get("dimnames")):
        rows, columns = sides.values() if isinstance(sides, dict) else sides
        return pd.DataFrame(array, index=rows, columns=columns, copy=False)
    return array if names is None else pd.Series(array, index=names, copy=False)


def _column(column: pd.Series) -> Wire:
    if column.dtype == "category":
        codes = column.cat.codes.to_numpy(np.int32)
        classes = ["ordered"] * column.cat.ordered + ["factor"]
        numbers = np.where(codes < 0, _NA_INTEGER, codes + 1).astype(np.int32)
        return "integer", numbers.tobytes(), {"levels": _text(column.cat.categories), "class": _text(classes)}
    return _vector(column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "iuf" else column.to_numpy(), {})


def _unnamed(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex)


def _text(items: Any) -> Wire:
    return "character", [str(item) for item in items], {}


def _integers(numbers: Any) -> Wire:
    return "integer", np.asarray(numbers, dtype=np.int32).tobytes(), {}


def _vector(array: NDArray[Any], attributes: dict[str, Wire]) -> Wire:
    flat = _by_column(array)
    if array.dtype.kind == "b":
        return "logical", flat.astype(np.int32).tobytes(), attributes
    if array.dtype.kind in "iuf":
        return "double", PickleBuffer(flat.astype(np.float64, copy=False).data), attributes
    return "character", [None if pd.isna(item) else str(item) for item in flat], attributes


def _by_column(array: NDArray[Any]) -> NDArray[Any]:
    """The cells in R's order. Transposing a block of rows at a time stays in the cache, so it is much quicker."""
    if array.flags.f_contiguous:
        return array.ravel(order="F")
    turned = np.empty_like(array, order="F")
    for start in range(0, len(array), _BLOCK_ROWS):
        turned[start : start + _BLOCK_ROWS] = array[start : start + _BLOCK_ROWS]
    return turned.ravel(order="F")


def _array(kind: str, content: Any) -> NDArray[Any]:
    if kind == "character":
        return np.array(content, dtype=object)
    if kind == "double":
        values = np.frombuffer(content, dtype=np.float64)
        values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, at which NumPy warns
        return values
    numbers = np.frombuffer(content, dtype=np.int32)
    if (missing := numbers == _NA_INTEGER).any():
        return np.where(missing, np.nan, numbers)
    return numbers.astype(bool if kind == "logical" else np.int64)
