"""How the cells of two tables differ, where no known step turns one into the other."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.thresholds import (
    EQUAL_CELLS,
    FEW_CELLS,
    FEW_FALLS,
    FEW_IN_SMALL_TABLE,
    LEAST_CELLS_FOR_FUNCTION,
    LEAST_LINES_FOR_MAP,
    MOST_DECIMALS,
    ROUNDED_CELLS,
)
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.prepared import MOST_DENSE_CELLS, Mask, Prepared
from pcaparity.text import count


@dataclass(frozen=True, eq=False)
class SharedCells:
    """The cells that both tables have, lined up."""

    a: Floats
    b: Floats
    rows: pd.Index
    columns: pd.Index

    @classmethod
    def of(cls, x: Prepared, y: Prepared) -> "SharedCells":
        """Of a very large table, only the first rows."""
        rows, columns = Lines.rows(x).shared_with(Lines.rows(y)), Lines.columns(x).shared_with(Lines.columns(y))
        first = slice(MOST_DENSE_CELLS // 4 // max(1, len(columns[0])))
        a, b = (table.block(r[first], c) for table, r, c in zip((x, y), rows, columns, strict=True))
        return cls(a, b, x.row_names[x.rows[rows[0][first]]], x.column_names[x.columns[columns[0]]])

    @cached_property
    def unequal(self) -> Mask:
        return _apart(self.a, self.b, EQUAL_CELLS * np.nanmax(np.abs(self.a), axis=0, initial=0))

    @cached_property
    def rounding(self) -> Floats:
        """How far each of B's cells may be from what it was computed as."""
        return np.asarray(
            half_unit(self.b) + ROUNDED_CELLS * np.abs(self.b) + EQUAL_CELLS * np.nanmax(np.abs(self.b), initial=0)
        )

    @property
    def are_nearly_all_equal(self) -> bool:
        """Apart from their rounding."""
        return bool(_apart(self.a, self.b, self.rounding + half_unit(self.a)).mean() <= FEW_CELLS)

    @property
    def correlation(self) -> float:
        present = np.isfinite(self.a + self.b)
        return float(np.nan_to_num(np.corrcoef(self.a[present], self.b[present])[0, 1]))

    def describe(self) -> str:
        """The simplest relation that holds for all cells but a few."""
        if not self.a.size:
            return "The two tables share no labels, so their cells could not be compared."
        beyond_rounding = _apart(self.a, self.b, self.rounding + half_unit(self.a))
        if not beyond_rounding.any():
            return f"The inputs differ only by rounding, in {self._worst(self.unequal, self.a)}."
        if beyond_rounding.mean() <= FEW_CELLS or beyond_rounding.sum() <= FEW_IN_SMALL_TABLE:
            return f"The inputs differ in {self._worst(beyond_rounding, self.a)}."
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # from lines with nothing to go by
            for words, expected, slope in _maps(self.a, self.b):
                off = _apart(expected, self.b, 2 * self.rounding + 2 * half_unit(self.a) * np.abs(slope))
                if off.mean() <= FEW_CELLS:
                    rest = f" Beyond that they differ in {self._worst(off, expected)}." if off.any() else ""
                    return f"B's input is A's {words}.{rest}"
        if _is_monotone(self.a, self.b, self.rounding):
            worst = self._worst(beyond_rounding, self.a)
            return f"B's input is one rising function of A's, the same in every cell. They differ in {worst}."
        typical = np.nanmedian(np.abs(self.a - self.b)[beyond_rounding])
        return f"The inputs differ, typically by {typical:.3g}, in {self._worst(beyond_rounding, self.a)}."

    def _worst(self, off: Mask, expected: Floats) -> str:
        errors = np.where(off, np.nan_to_num(np.abs(expected - self.b), nan=np.inf), -1.0)
        i, j = np.unravel_index(errors.argmax(), errors.shape)
        a, b = float(self.a[i, j]), float(self.b[i, j])
        digits = next((d for d in range(3, 17) if f"{a:.{d}g}" != f"{b:.{d}g}"), 3)
        row, column = self.rows[i], self.columns[j]
        return f"{count(int(off.sum()), 'cell')}, most in ({row}, {column}): {a:.{digits}g} against {b:.{digits}g}"


def half_unit(cells: Floats) -> float:
    """Of the last decimal, if the numbers were rounded to a few. Whole numbers are taken to be exact."""
    sample = cells[np.isfinite(cells)][:10_000]
    decimals = next((d for d in range(MOST_DECIMALS + 1) if (sample.round(d) == sample).all()), 0)
    return 0.5 * 10.0**-decimals if decimals else 0.0


def _apart(a: Floats, b: Floats, allowed: Floats) -> Mask:
    return np.asarray((np.abs(a - b) > allowed) | (np.isnan(a) != np.isnan(b)))


def _maps(a: Floats, b: Floats) -> Iterator[tuple[str, Floats, Floats]]:
    """Words for each map, what it makes of A, and its slope. Medians fit it, so that a few wrong cells do not."""
    n, p = a.shape
    if p >= LEAST_LINES_FOR_MAP:
        factors = np.nan_to_num(np.nanmedian(np.where(a != 0, b / a, np.nan), axis=1, keepdims=True), nan=1.0)
        yield f"with each row multiplied by a factor, from {_span(factors)}", a * factors, factors
        shifts = np.nanmedian(b - a, axis=1, keepdims=True)
        yield f"with a constant added to each row, from {_span(shifts)}", a + shifts, np.ones(1)
    if n >= LEAST_LINES_FOR_MAP:
        order = np.argsort(a, axis=0)
        low_a, low_b = (np.take_along_axis(table, order, axis=0) for table in (a, b))
        run, rise = (table[n - n // 2 :] - table[: n // 2] for table in (low_a, low_b))
        slopes = np.nan_to_num(np.nanmedian(np.where(run != 0, rise / run, np.nan), axis=0), nan=1.0)
        offsets = np.nanmedian(b - a * slopes, axis=0)
        words = f"with each column multiplied by a factor, from {_span(slopes)}, and shifted (an affine map)"
        yield words, a * slopes + offsets, slopes


def _span(values: Floats) -> str:
    return f"{np.nanmin(values):.4g} to {np.nanmax(values):.4g}"


def _is_monotone(a: Floats, b: Floats, rounding: Floats) -> bool:
    present = np.isfinite(a + b)
    order = np.lexsort((-b[present], a[present]))  # Equal cells of A must have equal cells in B.
    falls = -np.diff(b[present][order]) > 2 * rounding[present][order][1:]
    return len(order) >= LEAST_CELLS_FOR_FUNCTION and bool(falls.mean() <= FEW_FALLS)
