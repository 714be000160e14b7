"""Running block functions over a Dask array or data frame, on the user's own scheduler."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import dask
import numpy as np
import pandas as pd

from pcaparity.errors import InputError

_FAN_IN = 8


def summarise_collection[T](x: Any, summarise: Callable[[Any], T], merge: Callable[[T, T], T]) -> T:
    """Summarise each block of rows where it lies, and merge neighbours in a tree."""
    delayed: Any = dask.delayed  # type: ignore[attr-defined]
    blocks = x.to_delayed() if _is_frame(x) else _whole_rows(x).to_delayed().ravel()
    parts = [delayed(summarise)(block) for block in blocks]
    while len(parts) > 1:
        parts = [delayed(reduce)(merge, parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
    return parts[0].compute()  # type: ignore[no-any-return]


def map_rows(x: Any, function: Callable[[Any], pd.DataFrame], columns: pd.Index, *, keeps_rows: bool) -> Any:
    """A lazy collection of the same kind as x, with `function` applied to each block of rows."""
    if _is_frame(x):
        meta = pd.DataFrame(np.empty((0, len(columns))), index=x._meta.index, columns=columns)
        return x.map_partitions(function, meta=meta)
    x = _whole_rows(x)
    heights = x.chunks[0] if keeps_rows else (np.nan,) * x.numblocks[0]
    return x.map_blocks(
        lambda block: function(block).to_numpy(), chunks=(heights, (len(columns),)), meta=np.empty((0, 0))
    )


def _is_frame(x: Any) -> bool:
    return hasattr(x, "map_partitions")


def _whole_rows(array: Any) -> Any:
    if array.ndim not in (1, 2):
        raise InputError(f"The data has {array.ndim} dimensions. Give a table of rows and columns.")
    return array[:, None] if array.ndim == 1 else array.rechunk({1: -1}) if array.numblocks[1] > 1 else array
