"""How the cells of two tables differ, where no known step turns one into the other."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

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
from pcaparity.steps.names import named
from pcaparity.steps.prepared import MOST_DENSE_CELLS, Mask, Prepared
from pcaparity.text import count


@dataclass(frozen=True, eq=False)
class SharedCells:
    """The cells that both tables have, lined up."""

    a: Floats
    b: Floats
    rows: Lines
    columns: Lines

    @classmethod
    def of(cls, x: Prepared, y: Prepared) -> SharedCells:
        """Of a very large table, only the first rows."""
        rows, columns = Lines.rows(x).shared_with(Lines.rows(y)), Lines.columns(x).shared_with(Lines.columns(y))
        first = slice(MOST_DENSE_CELLS // 4 // max(1, len(columns[0])))
        a, b = (table.block(r[first], c) for table, r, c in zip((x, y), rows, columns, strict=True))
        return cls(a, b, Lines.rows(x, x.rows[rows[0][first]]), Lines.columns(x, x.columns[columns[0]]))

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

    @cached_property
    def differ_only_in_scale(self) -> bool:
        """Whether a factor and a shift for each column turn A into B."""
        with _quietly():
            return any(not self._off(found).any() for found in _by_column(self.a, self.b))

    @property
    def correlation(self) -> float:
        present = np.isfinite(self.a + self.b)
        return float(np.nan_to_num(np.corrcoef(self.a[present], self.b[present])[0, 1]))

    def describe(self) -> str:
        """The simplest relation that holds for all cells but a few."""
        if not self.a.size:
            return "Their cells could not be paired, so they were not compared."
        same = _Map("", self.a, np.ones(1))
        beyond_rounding = _apart(self.a, self.b, self.rounding + half_unit(self.a))
        if not beyond_rounding.any():
            return f"The inputs differ only by rounding, in {self._worst(self.unequal, same)}."
        if beyond_rounding.mean() <= FEW_CELLS or beyond_rounding.sum() <= FEW_IN_SMALL_TABLE:
            return f"The inputs differ in {self._worst(beyond_rounding, same)}."
        with _quietly():
            by_column = _by_column(self.a, self.b)
            for found in (*_by_row(self.a, self.b), *by_column):
                if (off := self._off(found)).mean() <= FEW_CELLS:
                    rest = f" Beyond that they differ in {self._worst(off, found)}." if off.any() else ""
                    return f"B's input is A's {found.words}.{rest}"
            if _is_monotone(self.a, self.b, self.rounding):
                worst = self._worst(beyond_rounding, same)
                return f"B's input is one rising function of A's, the same in every cell. They differ in {worst}."
            is_rescaled = by_column and self._typical(by_column[0]) < self._typical(same) / 2
            return self._by_variable(by_column[0] if is_rescaled else same)

    def _by_variable(self, found: _Map) -> str:
        off = self._off(found)
        differs = off.any(axis=0)
        opening = "Apart from each variable's centre and scale, the" if found.words else "The"
        words = f"{opening} inputs differ, typically by {self._typical(found):.3g}, in {self._worst(off, found)}."
        if not differs.all():
            which = named(self.columns.names, self.columns.positions[differs], "column")
            words = f"{opening} inputs differ only in {which}: {self._worst(off, found)}."
        is_curved = (
            len(self.a) >= LEAST_CELLS_FOR_FUNCTION and rising_columns(self.a[:, differs], self.b[:, differs]).all()
        )
        return words + " There B's values rise with A's, as when a logarithm or a power differs." * bool(is_curved)

    def _off(self, found: _Map) -> Mask:
        return _apart(found.expected, self.b, 2 * self.rounding + 2 * half_unit(self.a) * np.abs(found.slope))

    def _errors(self, found: _Map) -> Floats:
        """How far B is from what the map makes of A, in A's units."""
        return np.asarray((self.b - found.expected) / np.where(found.slope != 0, found.slope, 1.0))

    def _typical(self, found: _Map) -> float:
        return float(np.nanmedian(np.abs(self._errors(found))[self._off(found)]))

    def _worst(self, off: Mask, found: _Map) -> str:
        errors = self._errors(found)
        i, j = np.unravel_index(np.where(off, np.nan_to_num(np.abs(errors), nan=np.inf), -1.0).argmax(), off.shape)
        a = float(self.a[i, j])
        b = a + float(errors[i, j]) if found.words and np.isfinite(errors[i, j]) else float(self.b[i, j])
        digits = next((d for d in range(3, 17) if f"{a:.{d}g}" != f"{b:.{d}g}"), 3)
        values = f"{a:.{digits}g} against {b:.{digits}g}" + ", in A's units" * bool(found.words)
        row, column = _label(self.rows, int(i), "row"), _label(self.columns, int(j), "column")
        return f"{count(int(off.sum()), 'cell')}, most in ({row}, {column}): {values}"


class _Map(NamedTuple):
    """Words for a map, what it makes of A, and its slope. Medians fit it, so that a few wrong cells do not."""

    words: str
    expected: Floats
    slope: Floats


def _quietly() -> AbstractContextManager[None]:
    """A median warns of a line with nothing to go by."""
    return warnings.catch_warnings(action="ignore", category=RuntimeWarning)


def _label(lines: Lines, at: int, noun: str) -> str:
    position = lines.positions[at]
    return f"{noun} {position + 1:,}" if isinstance(lines.names, pd.RangeIndex) else str(lines.names[position])


def half_unit(cells: Floats) -> float:
    """Of the last decimal, if the numbers were rounded to a few. Whole numbers are taken to be exact."""
    sample = cells[np.isfinite(cells)][:10_000]
    decimals = next((d for d in range(MOST_DECIMALS + 1) if (sample.round(d) == sample).all()), 0)
    return 0.5 * 10.0**-decimals if decimals else 0.0


def _apart(a: Floats, b: Floats, allowed: Floats) -> Mask:
    return np.asarray((np.abs(a - b) > allowed) | (np.isnan(a) != np.isnan(b)))


def _by_row(a: Floats, b: Floats) -> Iterator[_Map]:
    if a.shape[1] >= LEAST_LINES_FOR_MAP:
        factors = np.nan_to_num(np.nanmedian(np.where(a != 0, b / a, np.nan), axis=1, keepdims=True), nan=1.0)
        yield _Map(f"with each row multiplied by a factor, from {_span(factors)}", a * factors, factors)
        shifts = np.nanmedian(b - a, axis=1, keepdims=True)
        yield _Map(f"with a constant added to each row, from {_span(shifts)}", a + shifts, np.ones(1))


def _by_column(a: Floats, b: Floats) -> list[_Map]:
    if (n := len(a)) < LEAST_LINES_FOR_MAP:
        return []
    order = np.argsort(a, axis=0)
    low_a, low_b = (np.take_along_axis(table, order, axis=0) for table in (a, b))
    run, rise = (table[n - n // 2 :] - table[: n // 2] for table in (low_a, low_b))
    slopes = np.nan_to_num(np.nanmedian(np.where(run != 0, rise / run, np.nan), axis=0), nan=1.0)
    offsets = np.nanmedian(b - a * slopes, axis=0)
    words = f"with each column multiplied by a factor, from {_span(slopes)}, and shifted"
    return [_Map(words, a * slopes + offsets, slopes)]


def rising_columns(a: Floats, b: Floats) -> Mask:
    """The columns in which B rises with A from each value to the next, in all but a few cells."""
    order = np.lexsort((b, a), axis=0)
    steps_a, steps_b = (np.diff(np.take_along_axis(table, order, axis=0), axis=0) for table in (a, b))
    # Where A rises B must rise, and where A stays B must stay. A missing cell is passed over.
    contrary = (np.abs(np.sign(steps_a) - np.sign(steps_b)) > 0).sum(axis=0)
    return np.asarray(contrary <= 2 * FEW_CELLS * (steps_a > 0).sum(axis=0))  # One wrong cell can spoil two steps.


def _span(values: Floats) -> str:
    return f"{np.nanmin(values):.4g} to {np.nanmax(values):.4g}"


def _is_monotone(a: Floats, b: Floats, rounding: Floats) -> bool:
    present = np.isfinite(a + b)
    order = np.lexsort((-b[present], a[present]))  # Equal cells of A must have equal cells in B.
    falls = -np.diff(b[present][order]) > 2 * rounding[present][order][1:]
    return len(order) >= LEAST_CELLS_FOR_FUNCTION and bool(falls.mean() <= FEW_FALLS)
