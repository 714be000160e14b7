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
from pcaparity.auditing.tables.slips import fillings, normalized_rows, other_pseudocount, reordering
from pcaparity.auditing.tables.standardized import earlier_scaling
from pcaparity.auditing.thresholds import (
    EQUAL_CELLS,
    FEW_CELLS,
    FEW_FALLS,
    FEW_IN_SMALL_TABLE,
    LEAST_CELLS_FOR_FUNCTION,
    LEAST_LINES_FOR_MAP,
    MOST_DECIMALS,
    ROUNDED_CELLS,
    STANDARDIZED,
)
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.names import named
from pcaparity.steps.prepared import MOST_DENSE_CELLS, Mask, Prepared
from pcaparity.text import count

_RESCALED = "Apart from each variable's centre and scale, the"
_MOST_FACTORS = 4  # that are listed

_NEARLY_EVERY = 0.75  # A row that differs in this share of its cells is another row, and not one with wrong cells.


@dataclass(frozen=True, eq=False)
class SharedCells:
    """The cells that both tables have, lined up."""

    a: Floats
    b: Floats
    rows: Lines
    columns: Lines
    tables: tuple[Prepared, ...] = ()

    @classmethod
    def of(cls, x: Prepared, y: Prepared) -> SharedCells:
        """Of a very large table, only the first rows."""
        rows, columns = Lines.rows(x).shared_with(Lines.rows(y)), Lines.columns(x).shared_with(Lines.columns(y))
        first = slice(MOST_DENSE_CELLS // 4 // max(1, len(columns[0])))
        a, b = (table.block(r[first], c) for table, r, c in zip((x, y), rows, columns, strict=True))
        return cls(a, b, Lines.rows(x, x.rows[rows[0][first]]), Lines.columns(x, x.columns[columns[0]]), (x, y))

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
        return bool(self._beyond_rounding.mean() <= FEW_CELLS)

    @cached_property
    def _beyond_rounding(self) -> Mask:
        return _apart(self.a, self.b, self.rounding + half_unit(self.a))

    @cached_property
    def _column_maps(self) -> list[_Map]:
        with quietly():
            return _by_column(self.a, self.b)

    @cached_property
    def differ_only_in_scale(self) -> bool:
        """Whether a factor and a shift for each column turn A into B."""
        with quietly():
            return any(not self._off(found).any() for found in self._column_maps)

    @cached_property
    def is_standardized(self) -> bool:
        """Whether either table was scaled beforehand, so that factors and shifts between them say nothing."""
        return any(map(earlier_scaling, self.tables))

    @property
    def correlation(self) -> float:
        present = np.isfinite(self.a + self.b)
        return float(np.nan_to_num(np.corrcoef(self.a[present], self.b[present])[0, 1]))

    def describe(self) -> str:
        """The simplest relation that holds for all cells but a few."""
        if not self.a.size:
            return "Their cells could not be paired, so they were not compared."
        same = _Map("", self.a, np.ones(1))
        beyond_rounding = self._beyond_rounding
        if not beyond_rounding.any():
            return f"The inputs differ only by rounding, in {self._worst(self.unequal, same)}."
        with quietly():
            if beyond_rounding.mean() <= FEW_CELLS or beyond_rounding.sum() <= FEW_IN_SMALL_TABLE:
                return f"The inputs differ in {self._worst(beyond_rounding, same)}.{self._fillings(same)}"
            by_column = self._column_maps
            for found in (*by_column, *_by_row(self.a, self.b)):
                if not self._off(found).any():
                    return self._of_map(found)
            if logarithms := self._of_logarithms():
                return logarithms
            for found in (*_by_row(self.a, self.b), *by_column):
                if self._off(found).mean() <= FEW_CELLS:
                    return self._of_map(found)
            if beyond_rounding.any(axis=0).all() and _is_monotone(self.a, self.b, self.rounding):
                worst = self._worst(beyond_rounding, same)
                return f"B's input is one rising function of A's, the same in every cell. They differ in {worst}."
            is_rescaled = by_column and (self.is_standardized or self._typical(by_column[0]) < self._typical(same) / 2)
            return self._by_variable(by_column[0] if is_rescaled else same)

    def _of_map(self, found: _Map) -> str:
        off, is_by_column = self._off(found), found.slope.shape == self.a.shape[1:]
        rest = f"differ in {self._worst(off, found)}.{self._fillings(found)}" if off.any() else ""
        if is_by_column and self.is_standardized:
            return f"{_RESCALED} inputs {rest or 'agree.'}"
        words = self._of_units(found) if is_by_column else found.words
        return f"B's input is A's {words}." + f" Beyond that they {rest}" * bool(rest)

    def _of_units(self, found: _Map) -> str:
        """Each factor with its columns, if there are few factors."""
        offsets = np.where(np.abs(found.offset) > 2 * np.nanmax(self.rounding, axis=0), found.offset, 0)
        changes = pd.Series(map(_conversion, found.slope, offsets, strict=True))
        groups = {words: at for words, at in changes.groupby(changes, sort=False).indices.items() if words}
        if not 0 < len(groups) <= _MOST_FACTORS:
            return found.words
        parts = (
            f"{named(self.columns.names, self.columns.positions[at], 'column')} {words}" for words, at in groups.items()
        )
        return f"with {'; '.join(parts)}, as when units, a decimal mark or the base of a logarithm differ"

    def _of_logarithms(self) -> str:
        for sign, (logs, other) in ((1, (self.a, self.b)), (-1, (self.b, self.a))):
            if len(logs) >= LEAST_LINES_FOR_MAP and (more := other_pseudocount(logs, other)):
                return (
                    "The inputs are logarithms of the same numbers, but the pseudocount added first is "
                    f"{'larger' if sign * more > 0 else 'smaller'} in B, by {abs(more):.9g}. Check the base too."
                )
        return ""

    def _by_variable(self, found: _Map) -> str:
        off = self._off(found)
        differs = off.any(axis=0)
        opening = _RESCALED if found.words else "The"
        words = f"{opening} inputs differ, typically by {self._typical(found):.3g}, in {self._worst(off, found)}."
        if not differs.all():
            which = named(self.columns.names, self.columns.positions[differs], "column")
            words = f"{opening} inputs differ only in {which}: {self._worst(off, found)}."
        a, b = self.a[:, differs], self.b[:, differs]
        is_curved = a.size >= LEAST_CELLS_FOR_FUNCTION and len(a) >= LEAST_LINES_FOR_MAP and rising_columns(a, b).all()
        curve = " There B's values rise with A's, as when a logarithm, its pseudocount or a power differs."
        hints = reordering(a, b), normalized_rows(self.a, self.b)
        return words + (
            self._fillings(found) or curve * bool(is_curved) or "".join(f" {hint}" for hint in hints if hint)
        )

    def _fillings(self, found: _Map) -> str:
        words = fillings(self.a, self.b, found.undone(self.b), found.expected, self._off(found))
        return words and f" {words}"

    def in_units_of_a(self, cells: Floats) -> Floats:
        """Other rows of B, with its rescaling of the shared cells undone."""
        with quietly():
            return next((found.undone(cells) for found in self._column_maps), cells)

    def _off(self, found: _Map) -> Mask:
        return _apart(found.expected, self.b, 2 * self.rounding + 2 * half_unit(self.a) * np.abs(found.slope))

    def _errors(self, found: _Map) -> Floats:
        """How far B is from what the map makes of A, in A's units."""
        return found.undone(self.b) - self.a

    def _typical(self, found: _Map) -> float:
        return float(np.nanmedian(np.abs(self._errors(found))[self._off(found)]))

    def _worst(self, off: Mask, found: _Map) -> str:
        errors = self._errors(found)
        i, j = np.unravel_index(np.where(off, np.nan_to_num(np.abs(errors), nan=np.inf), -1.0).argmax(), off.shape)
        a = float(self.a[i, j])
        b = float(found.undone(self.b)[i, j])
        b = 0.0 if found.words and abs(b) < ROUNDED_CELLS * abs(np.nanmax(self.a[:, j])) else b
        digits = next((d for d in range(3, 17) if f"{a:.{d}g}" != f"{b:.{d}g}"), 3)
        values = f"{a:.{digits}g} against {b:.{digits}g}" + ", in A's units" * bool(found.words)
        row, column = _label(self.rows, int(i), "row"), _label(self.columns, int(j), "column")
        return f"{count(int(off.sum()), 'cell')}, most in ({row}, {column}): {values}"


class _Map(NamedTuple):
    """Words for a map, what it makes of A, and its slope. Medians fit it, so that a few wrong cells do not."""

    words: str
    expected: Floats
    slope: Floats
    offset: Floats | float = 0.0

    def undone(self, b: Floats) -> Floats:
        return np.asarray((b - self.offset) / np.where(self.slope != 0, self.slope, 1.0))


def quietly() -> AbstractContextManager[None]:
    """A median warns of a line with nothing to go by."""
    return warnings.catch_warnings(action="ignore", category=RuntimeWarning)


def _conversion(factor: float, shift: float) -> str:
    parts = f"multiplied by {factor:.4g}", f"shifted by {shift:.4g}"
    return " and ".join(part for part in parts if part not in ("multiplied by 1", "shifted by 0"))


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
        yield _Map(f"with a constant added to each row, from {_span(shifts)}", a + shifts, np.ones(1), shifts)


def _by_column(a: Floats, b: Floats) -> list[_Map]:
    if (n := len(a)) < LEAST_LINES_FOR_MAP:
        return []
    order = np.argsort(a, axis=0)
    low_a, low_b = (np.take_along_axis(table, order, axis=0) for table in (a, b))
    run, rise = (table[n - n // 2 :] - table[: n // 2] for table in (low_a, low_b))
    slopes = np.nan_to_num(np.nanmedian(np.where(run != 0, rise / run, np.nan), axis=0), nan=1.0)
    offsets = np.nanmedian(b - a * slopes, axis=0)
    # Where a column of B is unrelated to A's, that slope is near 0, and would blow its values up.
    spreads = np.nanstd(b, axis=0) / np.nanstd(a, axis=0)
    misses = np.nanmedian(np.abs(b - a * slopes - offsets), axis=0)
    is_unrelated = np.isfinite(spreads) & (misses > np.abs(slopes) * np.nanstd(a, axis=0))
    slopes = np.where(is_unrelated, spreads, slopes)
    offsets = np.where(is_unrelated, np.nanmean(b - a * slopes, axis=0), offsets)
    words = f"with each column multiplied by a factor, from {_span(slopes)}, and shifted"
    return [_Map(words, a * slopes + offsets, slopes, offsets)]


def unlike_rows(a: Floats, b: Floats) -> Mask:
    """The few rows that differ in nearly every cell, if rescaling the columns gives the others."""
    with quietly():
        for found in _by_column(a, b):
            unlike = _apart(found.expected, b, STANDARDIZED * np.nanstd(b, axis=0)).mean(axis=1) > _NEARLY_EVERY
            return np.asarray(unlike & (unlike.mean() < 0.5))
    return np.zeros(len(a), bool)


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
