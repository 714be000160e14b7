"""The user's data, and the matrices that preparations make of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.auditing.matrix import EXTRA, Matrix
from pcaparity.auditing.recipe import Extra, Preparation
from pcaparity.comparison.tolerance import Positions
from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.stats.table import as_table
from pcaparity.text import count, listing

_CACHED_CELLS = 30_000_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """The data one way round. `text` holds its text columns."""

    values: Floats
    rows: pd.Index
    columns: pd.Index
    text: pd.DataFrame
    absent: NDArray[np.bool_] | None

    @cached_property
    def row_numbers(self) -> Floats | None:
        """The row names, if they are numbers."""
        if isinstance(self.rows, pd.MultiIndex) or pd.isna(pd.to_numeric(self.rows[:1], errors="coerce")[0]):
            return None
        numbers = np.asarray(pd.to_numeric(self.rows, errors="coerce"), dtype=float)
        return numbers if np.isfinite(numbers).all() else None

    def outline(self, preparation: Preparation) -> tuple[Positions, Positions]:
        """The rows and columns that are left before any is judged by its variance."""
        n, p = self.values.shape
        rows, columns = _without(n, preparation.dropped_rows), _without(p, preparation.dropped_columns)
        if self.absent is not None and preparation.missing == "omit-rows":
            absent = self.absent if preparation.missing_first else self.absent[:, columns]
            rows = rows[~absent[rows].any(axis=1)]
        if self.absent is not None and preparation.missing == "omit-columns":
            columns = columns[~_block(self.absent, rows, columns).any(axis=0)]
        return rows, columns

    def has_gaps(self, preparation: Preparation) -> bool:
        """Whether the rows and columns chosen have a missing cell to deal with."""
        if self.absent is None:
            return False
        if preparation.missing == "omit-rows" and preparation.missing_first:
            return True
        return bool(_block(self.absent, *self.outline(replace(preparation, missing=None))).any())

    def extra(self, extra: Extra, rows: Positions) -> Floats:
        if extra.kind == "row-names" and self.row_numbers is not None:
            return self.row_numbers[rows]
        if extra.kind == "codes":
            return np.asarray(pd.factorize(self.text[extra.name].astype(str), sort=True)[0][rows] + extra.start, float)
        if extra.kind == "identifiers":
            return np.asarray(pd.to_numeric(self.text[extra.name], errors="coerce"), float)[rows]
        return np.asarray((np.arange(len(rows)) if extra.kind == "count" else rows) + extra.start, float)


class Data:
    """Makes the matrix of each preparation, and keeps the latest ones."""

    def __init__(self, table: Any, text: pd.DataFrame | None = None) -> None:
        if isinstance(table, pd.DataFrame) and text is None:
            table, text = _split(table)
        numbers = as_table(table)
        values, rows, columns = numbers.values, numbers.row_labels(), numbers.column_labels()
        if len(values) < 2:
            raise InputError(f"The data has {count(len(values), 'row')}. A PCA needs at least two.")
        absent = None
        if not np.isfinite(np.ones(len(values)) @ values).all():
            _refuse_infinities(values, columns)
            absent = np.isnan(values)
        self.shape = values.shape
        self.upright = Sheet(values, rows, columns, pd.DataFrame() if text is None else text, absent)
        self.turned = Sheet(values.T, columns, rows, pd.DataFrame(), None if absent is None else absent.T)
        self._matrices: dict[Preparation, Matrix | None] = {}

    def sheet(self, transposed: bool) -> Sheet:
        return self.turned if transposed else self.upright

    def matrix(self, preparation: Preparation) -> Matrix | None:
        """None if the preparation cannot be carried out, or has a step that would do nothing."""
        if preparation in self._matrices:
            made = self._matrices.pop(preparation)
        else:
            made = self._make(preparation)
            while len(self._matrices) > max(4, _CACHED_CELLS // self.upright.values.size):
                del self._matrices[next(iter(self._matrices))]
        self._matrices[preparation] = made
        return made

    def _make(self, preparation: Preparation) -> Matrix | None:
        if preparation.early_ddof is not None:
            before = self.matrix(replace(preparation, early_ddof=None, clip=None))
            return before and _standardized(before, preparation, preparation.early_ddof)
        if preparation.top is not None:
            before = self.matrix(replace(preparation, top=None))
            raw = preparation.top.before_log
            ranked = self.matrix(replace(preparation, top=None, pseudocount=None)) if raw else before
            if before is None or ranked is None or not preparation.top.count < len(before.columns):
                return None
            falling = np.argsort(-ranked.spread, kind="stable")[: preparation.top.count]
            orders = {"data": np.sort(falling), "falling": falling, "rising": falling[::-1]}
            return before.take(orders[preparation.top.order])
        if preparation.drop_constant:
            before = self.matrix(replace(preparation, drop_constant=False))
            return before.take(np.flatnonzero(before.spread)) if before and before.spread.any() else None
        return _from_sheet(self.sheet(preparation.transposed), preparation)


def _split(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The numbers, and the columns that hold nothing but labels. Anything between is as_table's to judge."""
    if all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        return frame, None
    is_text = np.array([_is_text(column) for _, column in frame.items()])
    return frame.loc[:, ~is_text], frame.loc[:, is_text & ~frame.columns.duplicated()].rename(columns=str)


def _is_text(column: pd.Series) -> bool:
    if column.dtype.kind in "biuf":
        return False
    return column.dtype == "category" or bool(pd.to_numeric(column.astype(str), errors="coerce").isna().all())


def _refuse_infinities(values: Floats, columns: pd.Index) -> None:
    infinite = np.isinf(values).any(axis=0)
    if infinite.any():
        raise InputError(
            f"The data has infinite values in {listing(columns[infinite])}. "
            "Give the table as it was before any logarithm, or mark those cells as missing."
        )


def _without(length: int, dropped: tuple[int, ...]) -> Positions:
    return np.delete(np.arange(length), dropped) if dropped else np.arange(length)


def _block(table: NDArray[Any], rows: Positions, columns: Positions) -> NDArray[Any]:
    table = table if len(rows) == len(table) else table[rows]
    return table if len(columns) == table.shape[1] else table[:, columns]


def _from_sheet(sheet: Sheet, preparation: Preparation) -> Matrix | None:
    rows, columns = sheet.outline(preparation)
    if len(rows) < 2 or not len(columns) or sheet.has_gaps(preparation) != (preparation.missing is not None):
        return None
    values = _block(sheet.values, rows, columns)
    if preparation.single_precision:
        values = values.astype(np.float32).astype(float)
    filled = None if sheet.absent is None else _block(sheet.absent, rows, columns)
    if filled is not None and filled.all(axis=0).any() and preparation.missing != "zero":
        return None
    if filled is not None and preparation.missing_first:
        values = _logged(_filled(values, filled, preparation), preparation)
    else:
        values = _logged(values, preparation)
        values = values if filled is None or values is None else _filled(values, filled, preparation)
    if values is None:
        return None
    matrix = Matrix(values, rows, columns, filled)
    return matrix if preparation.extra is None else _with_extra(matrix, sheet, preparation, preparation.extra)


def _logged(values: Floats, preparation: Preparation) -> Any:
    if preparation.pseudocount is None:
        return values
    if (values[:100] <= -preparation.pseudocount).any() or np.nanmin(values) <= -preparation.pseudocount:
        return None
    shifted = values + preparation.pseudocount
    return np.log(shifted, out=shifted)


def _filled(values: Floats, absent: NDArray[np.bool_], preparation: Preparation) -> Floats:
    """Cells that are not to be filled at all get the mean, which changes no column's centre or sum of squares."""
    gappy = absent.any(axis=0)
    fill = np.zeros(values.shape[1])
    if preparation.missing == "median":
        fill[gappy] = np.nanmedian(values[:, gappy], axis=0)
    elif preparation.missing != "zero" and gappy.any():
        lowest = np.nanmin(values[:, gappy], axis=0)
        fill[gappy] = lowest + np.nanmean(values[:, gappy] - lowest, axis=0)
    return np.where(absent, fill, values)


def _with_extra(matrix: Matrix, sheet: Sheet, preparation: Preparation, extra: Extra) -> Matrix | None:
    column = sheet.extra(extra, matrix.rows)
    column = _logged(column, preparation) if extra.logged else column
    if column is None or not np.isfinite(column).all():
        return None
    at = len(matrix.columns) if extra.last else 0
    values = np.column_stack([matrix.values, column] if extra.last else [column, matrix.values])
    filled = None if matrix.filled is None else np.insert(matrix.filled, at, False, axis=1)
    return Matrix(values, matrix.rows, np.insert(matrix.columns, at, EXTRA), filled)


def _standardized(matrix: Matrix, preparation: Preparation, ddof: int) -> Matrix | None:
    if preparation.scaled_before_transposing:
        upright = Matrix(matrix.values.T, matrix.columns, matrix.rows)
        return replace(matrix, values=upright.standardized(len(matrix.columns) - ddof).T)
    n, clip = len(matrix.rows), preparation.clip
    if clip is None:
        present = n if matrix.filled is None else n - matrix.filled.sum(axis=0)
        return replace(matrix, values=matrix.standardized(present - ddof))
    below, above = (np.sqrt((n - ddof) / (n - 1)) * reach > clip.cap for reach in matrix.reach)
    if not (above or below) or not (clip.both_sides or (above and below)):
        return None
    values = matrix.standardized(n - ddof)
    return replace(matrix, values=values.clip(-clip.cap if clip.both_sides else None, clip.cap, out=values))
