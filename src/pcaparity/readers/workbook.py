"""Excel workbooks."""

import io
import re
import zipfile
from pathlib import Path

from pcaparity.errors import InputError, TooLargeError
from pcaparity.readers import limits
from pcaparity.readers.layout import HEAD_ROWS, Row, block_of_rows, find_layout
from pcaparity.readers.options import TableOptions
from pcaparity.readers.source import Source
from pcaparity.text import count, listing

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c [^>]*t=)"e"')


def open_workbook(path: Path, options: TableOptions) -> Source:
    from python_calamine import CalamineWorkbook

    with limits.reading(path, "an Excel workbook"), CalamineWorkbook.from_filelike(_checked(path)) as book:
        name = _chosen(path, book, options)
        grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        others = [other for other in book.sheet_names if other != name]
    rows = [row for line, cells in enumerate(grid, 1) if (row := Row(line, list(map(_text, cells)))).filled]
    layout = find_layout(path, rows[:HEAD_ROWS], options)
    body = [row for row in rows if row.line > layout.skipped_lines]
    notes = (f"Read the sheet {name!r}, and not {listing(others)}.",) if others else ()
    decimal = options.decimal or "."
    if decimal == ",":  # only for numbers that were typed as text
        body = [
            Row(
                r.line,
                [
                    c.replace(".", ",") if type(v) is float else c
                    for c, v in zip(r.cells, grid[r.line - 1], strict=True)
                ],
            )
            for r in body
        ]
    return Source(
        path,
        layout.names,
        lambda spelt: iter([block_of_rows(path, body, len(layout.names), spelt, decimal)] if body else []),
        layout.row_names,
        decimal=decimal,
        notes=notes + layout.notes,
    )


def _text(cell: object) -> str:
    """A float's repr reads back to the same bits."""
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell).strip()


def _chosen(path: Path, book: "object", options: TableOptions) -> str:
    """The sheet asked for, by name or number; else the first visible one that holds anything."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names: list[str] = book.sheet_names  # type: ignore[attr-defined]
    if options.sheet is None:
        shown = (
            sheet.name
            for sheet in book.sheets_metadata  # type: ignore[attr-defined]
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        )
        return next((name for name in shown if book.get_sheet_by_name(name).height), names[0])  # type: ignore[attr-defined]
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
            if extent := _EXTENT.search(part, 0, 4096):
                _require_extent(path, extent[1].decode(), int(extent[2]))
            target.writestr(name, _ERROR_CELL.sub(rb'\1"str"', part) if b't="e"' in part else part)
    copy.seek(0)
    return copy


def _require_extent(path: Path, column: str, rows: int) -> None:
    columns = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(column)))
    if rows * columns > limits.SHEET_CELLS:
        raise TooLargeError(
            f"{path} has a sheet that reaches to cell {column}{rows}, past the limit of {limits.SHEET_CELLS:,} cells. "
            "Delete any stray cells, or save the table as CSV."
        )
