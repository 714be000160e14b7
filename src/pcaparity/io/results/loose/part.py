"""One table of a result, as it was found."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.io.results.loose.names import is_result_heading
from pcaparity.result import Excerpt, is_float32, real_numbers, stored_rounding
from pcaparity.text import listing


@dataclass(frozen=True)
class Part:
    """`rounding` is how far each cell may have been rounded, and `origin` names the table in messages.

    `extents` has an Excerpt for the rows, and one for the columns, if they may be only some of them.
    `is_upright` if the components are known to be in the columns.
    `beside` names the numbers that lay beside it and were left out, and `contradicted_by` those that disagree with it.
    """

    table: pd.DataFrame
    rounding: NDArray[np.float64]
    origin: str
    is_float32: bool = False
    extents: tuple[Excerpt | None, Excerpt | None] = (None, None)
    is_upright: bool = False
    beside: tuple[str, ...] = ()
    contradicted_by: str = ""

    @property
    def values(self) -> NDArray[np.float64]:
        return np.asarray(self.table)

    @property
    def size_in_words(self) -> str:
        return " × ".join(map(str, self.table.shape))

    def transposed(self) -> Part:
        return replace(self, table=self.table.T, rounding=self.rounding.T, extents=self.extents[::-1], is_upright=False)

    def as_lines(self, excerpt: Excerpt | None) -> Part:
        """As those lines of a table, or as all of it."""
        return replace(self, extents=(excerpt, self.extents[1]))

    def take(self, columns: list[int]) -> Part:
        return replace(self, table=self.table.iloc[:, columns], rounding=self.rounding[:, columns])

    def only(self, columns: list[int]) -> Part:
        """Those columns, with the others named in `beside`. One that counts the rows is only their label."""
        counts = np.arange(1, len(self.table) + 1)[:, None]
        is_left_out = (self.values != counts).any(axis=0)
        is_left_out[columns] = False
        names = [listing(self.table.columns[is_left_out], most=3)] if is_left_out.any() else []
        return replace(self.take(columns), beside=(*self.beside, *names))


def part_in_memory(value: Any, origin: str) -> Part:
    """An array or a data frame, taken as exact. Columns of text are left out, unless they are headed as a result.

    A first column of distinct names labels the rows, if nothing else does.
    """
    value = value.to_pandas() if hasattr(value, "to_pandas") else value  # Polars, Arrow and xarray
    if isinstance(value, pd.Series):
        value = value.to_frame(value.name or 0)
    if isinstance(value, pd.DataFrame):
        value = value.infer_objects()
        if value.shape[1] > 1 and isinstance(value.index, pd.RangeIndex) and _are_names(value.iloc[:, 0]):
            value = value.set_axis(list(value.iloc[:, 0]))
        kept = [dtype.kind in "fiuc" or is_result_heading(name) for name, dtype in value.dtypes.items()]
        value = value.loc[:, kept] if any(kept) else value
    numbers = real_numbers(origin, value)
    if numbers.ndim > 2:
        raise InputError(f"{origin} must be a table, but has the shape {numbers.shape}.")
    labels = (value.index, value.columns) if isinstance(value, pd.DataFrame) else ()
    table = pd.DataFrame(numbers, *labels, copy=False)
    return Part(
        table, np.broadcast_to(stored_rounding(value, table.to_numpy()), table.shape), origin, is_float32(value)
    )


def _are_names(cells: pd.Series) -> bool:
    return bool(cells.is_unique and all(isinstance(cell, str) for cell in cells))
