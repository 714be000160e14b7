"""The numbers of a printed table, with their labels and their rounding."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import as_text, parse
from pcaparity.io.results.loose.names import component_number, names_components
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.places import widened
from pcaparity.io.results.printed.block import PrintedBlock
from pcaparity.io.results.printed.digits import Digits, are_float16, are_float32, rounding_of_print, with_float16
from pcaparity.io.results.printed.lines import is_number
from pcaparity.result import Excerpt

_ROW_NUMBER = re.compile(r"\[(\d+),\]|(0|[1-9]\d*):?")


def numbers_of(block: PrintedBlock, origin: str, *, is_by_r: bool, may_have_blanks: bool) -> Part | None:
    """None if it has none. Columns of text are left out, and the first may name the rows."""
    cells = _labelled(block.cells)
    beside: tuple[str, ...] = ()
    if (wide := widened(cells)) is not None:  # The print may stop within a row or a component.
        cells = max(wide.dropna(axis=0), wide.dropna(axis=1), key=lambda table: table.size)
        beside = ("last lines of a long table",) if cells.size < wide.size else ()
        block = replace(block, tails=(0, 0), lengths=(None, None))
    is_blank = (cells == "").to_numpy()
    holds_numbers = (cells.map(is_number).to_numpy(dtype=bool) | is_blank).all(axis=0)
    if broken := [name for name in cells.columns[~holds_numbers] if component_number(name) is not None]:
        raise InputError(f"{origin}: {broken[0]} holds something that is not a number. Copy the printout again.")
    cells, is_blank = _marked_as_percent(cells.iloc[:, holds_numbers]), is_blank[:, holds_numbers]
    if cells.empty:
        return None
    text = as_text([cell.removesuffix("%") for cell in cells.to_numpy().ravel(order="F")])
    values = parse(text, ".")[0].reshape(cells.shape, order="F")
    digits = Digits(text, values)
    rounding = rounding_of_print(digits, drops_zeros=block.drops_zeros, is_by_r=is_by_r)
    is_float32 = "float32" in block.dtype or are_float32(digits)
    values, rounding = values * block.factor, rounding * block.factor
    if is_float32:  # The shortest text of a float32 number may be half a step from it.
        rounding = np.maximum(rounding, np.nan_to_num(np.spacing(np.abs(values).astype(np.float32))) / 2)
    if "float16" in block.dtype or are_float16(values):
        is_float32, rounding = True, with_float16(values, rounding)
    if is_blank.any() and not may_have_blanks:
        row = int(is_blank.any(axis=1).argmax())
        raise InputError(f"{origin}: line {block.line + row} should hold a number under each heading. Copy it again.")
    if is_blank.any():  # R leaves out the loadings below a cutoff, which is below every one that it shows.
        are_cut = is_blank.any(axis=0) | [component_number(name) is not None for name in cells.columns]
        cutoff = np.nanmin((np.abs(values) + rounding)[:, are_cut], initial=np.inf)
        values, rounding = np.where(is_blank, 0.0, values), np.where(is_blank, cutoff, rounding)
    # A print that shows all the lines that it states may be a head(), so that size says nothing of the whole table.
    rows, columns = (
        Excerpt(tail, length if length and length > shown else None)
        for tail, length, shown in zip(block.tails, block.lengths, block.cells.shape, strict=True)
    )
    if columns.tail:
        columns = Excerpt(int(holds_numbers[-columns.tail :].sum()), columns.length if holds_numbers.all() else None)
    if _is_diagonal(values):  # MATLAB's eig and svd return their spectra so
        return Part(pd.DataFrame(np.diag(values)), np.diag(rounding)[:, None], origin, is_float32, (rows, None))
    table = pd.DataFrame(values, cells.index, cells.columns)
    return Part(table, rounding, origin, is_float32, (rows, columns), beside=beside)


def _is_diagonal(values: np.ndarray) -> bool:
    """The loadings of uncorrelated variables are diagonal too, but hold only 1 and -1."""
    diagonal = np.diag(values)
    return len(diagonal) > 1 and np.array_equal(values, np.diag(diagonal)) and not np.isin(diagonal, (1, -1)).all()


def _labelled(cells: pd.DataFrame) -> pd.DataFrame:
    """Row numbers become numbers. A first column of distinct names replaces them."""
    if len(cells) == 1 and "" in cells.columns:
        cells = cells.set_axis(pd.RangeIndex(cells.shape[1]), axis=1)
    if all(isinstance(name, str) and re.fullmatch(r"0|[1-9]\d*", name) for name in cells.columns):
        cells = cells.set_axis([int(name) for name in cells.columns], axis=1)
    if not isinstance(cells.index, pd.RangeIndex):
        numbers = [_ROW_NUMBER.fullmatch(label) for label in cells.index]
        if not all(numbers):
            return cells.set_axis([label.removesuffix(":") for label in cells.index])
        is_bracketed = cells.index[0] == "[1,]"
        cells = cells.set_axis([int(found[1] or found[2]) for found in numbers if found])
        if is_bracketed and cells.index[-1] == len(cells):
            return cells.reset_index(drop=True)
    first = cells.iloc[:, 0]
    is_cut = any(cell.endswith(("…", "~", "...")) for cell in first)
    if cells.shape[1] > 1 and first.is_unique and not is_cut and not any(map(is_number, first)):
        return cells.iloc[:, 1:].set_axis(list(first))
    return cells


def _marked_as_percent(cells: pd.DataFrame) -> pd.DataFrame:
    """A list whose numbers have percent signs holds shares, whatever it is called."""
    marks = cells.map(lambda cell: cell.endswith("%"))
    for axis, labels in enumerate(cells.axes):
        if marks.any(axis=None) and not names_components(labels) and (len(labels) == 1 or min(cells.shape) > 1):
            whole = marks.all(axis=1 - axis)
            names = ["%" if mark and "cum" not in str(n).lower() else n for n, mark in zip(labels, whole, strict=True)]
            cells = cells.set_axis(names, axis=axis)
    return cells
