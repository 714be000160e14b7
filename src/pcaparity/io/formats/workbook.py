"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pcaparity.errors import InputError, TooLargeError
from pcaparity.io.formats import limits
from pcaparity.io.formats.layout import HEAD_ROWS, Row, block_of_rows, find_decimal, find_layout
from pcaparity.io.formats.source import Source
from pcaparity.io.options import TableOptions
from pcaparity.text import count, listing

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"')
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c [^>]*t=)"e"')


def sheet_names(path: Path) -> list[str]:
    with _opened(path) as book:
        return list(book.sheet_names)


def open_workbook(path: Path, options: TableOptions) -> Source:
    with _opened(path) as book:
        name = _chosen(path, book, options)
        grid = _sheet(book, name).to_python(skip_empty_area=False)
        others = [other for other in book.sheet_names if other != name]
    rows = [row for line, cells in enumerate(grid, 1) if (row := Row(line, list(map(_text, cells)))).filled]
    rows = [row for row in rows if row.line not in options.skip_rows]
    layout = find_layout(path, rows[:HEAD_ROWS], options)
    body = [row for row in rows if row.line > layout.skipped_lines]
    # Only numbers that were typed as text have a decimal mark of their own.
    typed = [Row(row.line, [cell.strip() for cell in grid[row.line - 1] if type(cell) is str]) for row in layout.body]
    decimal = find_decimal(path, typed, "", options)
    if decimal != ".":
        body = [Row(row.line, [_text(cell, decimal) for cell in grid[row.line - 1]]) for row in body]
    source = layout.source(
        path, lambda verbatim: iter([block_of_rows(path, body, len(layout.names), verbatim, decimal, options)]), decimal
    )
    choice = f"Read the sheet {name!r}, and not {listing(others)}; choose with {options.spell('sheet', 'NAME')}."
    return replace(source, notes=(choice, *source.notes)) if others else source


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineWorkbook

    with limits.reading(path, "an Excel workbook"), CalamineWorkbook.from_filelike(_checked(path)) as book:
        yield book


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _text(cell: object, decimal: str = ".") -> str:
    """A float's repr reads back to the same bits."""
    return repr(cell).removesuffix(".0").replace(".", decimal) if type(cell) is float else str(cell).strip()


def _chosen(path: Path, book: Any, options: TableOptions) -> str:
    """The sheet asked for, by name or number; else the first visible one with more than a column of notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names: list[str] = book.sheet_names
    if options.sheet is None:
        usual = (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
        shown = [sheet.name for sheet in book.sheets_metadata if (sheet.visible, sheet.typ) == usual] or names
        tables = (name for name in shown if len(shown) == 1 or _sheet(book, name).width > 1)
        return str(next(tables, shown[0]))
    known = {str(number): name for number, name in enumerate(names, 1)} | {name: name for name in names}
    if options.sheet not in known:
        raise InputError(
            f"{path} has no sheet {options.sheet!r}. It has {count(len(names), 'sheet')}: {listing(names)}."
        )
    return known[options.sheet]


def _checked(path: Path) -> io.BytesIO:
    """The workbook within our limits, and with cells like #DIV/0! as text: calamine would read them as empty."""
    copy = io.BytesIO()
    with limits.open_archive(path) as archive, zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            if "worksheets/" in name:
                _require_extent(path, part)
            target.writestr(name, _ERROR_CELL.sub(rb'\1"str"', part) if b't="e"' in part else part)
    copy.seek(0)
    return copy


def _require_extent(path: Path, sheet: bytes) -> None:
    """calamine holds the whole rectangle, however empty, so one stray cell can ask for gigabytes."""
    extent = _EXTENT.search(sheet, 0, 4096)
    corners = [extent.groups()] if extent else _CELL.findall(sheet)
    column = max((letters for letters, _ in corners), key=lambda letters: (len(letters), letters), default=b"").decode()
    rows = max((int(number) for _, number in corners), default=0)
    columns = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(column)))
    if rows * columns > limits.SHEET_CELLS:
        raise TooLargeError(
            f"{path} has a sheet that reaches to cell {column}{rows}, past the limit of {limits.SHEET_CELLS:,} cells. "
            "Delete any stray cells, or save the table as CSV."
        )
