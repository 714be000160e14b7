"""Where the table is in the first rows of a text file or a sheet: titles, header, row names, decimal mark."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import MISSING, as_labels, as_text, is_number, is_word, parse, plain
from pcaparity.io.formats.header import HEADING, numbers_are_names
from pcaparity.io.formats.rereading import missing_marks
from pcaparity.io.formats.source import Block, Source, block_of_columns
from pcaparity.io.options import TableOptions
from pcaparity.text import count, listing

HEAD_ROWS = 200
JUDGED_COLUMNS = 100  # enough to tell a layout, however wide the table

_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class InDoubtError(InputError):
    """A file that can be read in two ways. `likely` holds the options for the likelier one."""

    def __init__(self, message: str, likely: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.likely = likely or {}


@dataclass(frozen=True)
class Row:
    """A row that is not blank, with its cells trimmed."""

    line: int  # the last line that it takes up, from 1
    cells: list[str]
    quoted: bool = False  # whether its last cell has quotes around it

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """Its length without trailing separators."""
        return next((j + 1 for j in reversed(range(len(self.cells))) if self.cells[j]), 0)


@dataclass(frozen=True)
class Layout:
    names: list[str]
    index: tuple[int, ...]  # the unnamed columns in front
    skipped_lines: int
    body: Sequence[Row]  # the first rows of data
    notes: tuple[str, ...]
    short_header: bool = False  # one name short, as R's write.table leaves it, but without R's quotes

    def source(self, path: Path, read: Callable[[Collection[int]], Iterator[Block]], decimal: str) -> Source:
        return Source(path, self.names, read, self.index, decimal=decimal, notes=self.notes)


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest length. Titles and headers come first, so later rows win a tie."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def find_layout(path: Path, head: Sequence[Row], options: TableOptions) -> Layout:
    if not head:
        raise InputError(f"{path} holds no table: all its rows are blank.")
    width = usual_width(head)
    titles = _titles(head, width)
    first, *rest = head[len(titles) :]
    notes = [f"Skipped above the table: {listing((next(filter(None, t.cells))[:40] for t in titles), most=2)}."]
    notes = notes if titles else []
    reach = max((row.reach for row in rest if len(row.cells) == width), default=first.reach)
    short = len(first.cells) == reach - 1
    if not (_is_header(path, first, rest, short, options) if options.header is None else options.header):
        otherwise = f" If it holds names, give {options.spell('header')}." * (options.header is None)
        notes.append(f"The file has no header, so its first row is data.{otherwise * options.for_data}")
        return Layout([""] * width, (), titles[-1].line if titles else 0, [first, *rest], tuple(notes))
    if len(first.cells) < reach - 1:
        raise InputError(
            f"{path}, line {first.line} has {count(len(first.cells), 'name')}, but the rows under it have {reach} "
            "cells. Name every column, and put quotes around numbers like 1,5. If this line is a title, delete it"
            f"{options.skipping([first.line])}."
        )
    names = [""] * short + [first.cells[0].removeprefix("# "), *first.cells[1 : first.reach]]
    names = as_labels(as_text(names)).to_pylist() + [""] * (width - len(names))
    unnamed = takewhile(lambda j: not names[j], range(len(names)))
    index = tuple(j for j in unnamed if any("".join(row.cells[j : j + 1]) for row in rest))
    return Layout(names, index, first.line, rest, tuple(notes), short and not first.quoted)


def find_decimal(path: Path, body: Sequence[Row], delimiter: str, options: TableOptions) -> str:
    """The decimal mark that most numbers use. 1,234 is ambiguous, and so is 1.234 in a file with semicolons."""
    if options.decimal:
        return options.decimal
    if options.thousands in (",", "."):
        return "," if options.thousands == "." else "."
    numbers = [(row.line, plain(cell)) for row in body for cell in row.cells[:JUDGED_COLUMNS] if is_number(cell)]
    marked = [(line, cell) for line, cell in numbers if "." in cell or "," in cell]
    certain = Counter("," if "," in cell else "." for _, cell in marked if not _MAYBE_THOUSANDS.fullmatch(cell))
    if certain:
        return certain.most_common(1)[0][0]
    for line, cell in marked:
        if "," in cell or delimiter == ";":
            mark = "," if "," in cell else "."
            raise InDoubtError(
                f"{path}, line {line}: {cell!r} may have a decimal mark or a thousands separator. If it is a decimal "
                f"mark, give {options.spell('decimal', mark)}. If not, save the file without such separators"
                f"{options.or_give('thousands', mark, to='read them')}.",
                {"decimal": mark},
            )
    return "," if delimiter == ";" else "."


def block_of_rows(
    path: Path, rows: Iterable[Row], width: int, verbatim: Iterable[int], decimal: str, options: TableOptions
) -> Block:
    """Rows that were split in Python. Trailing separators may vary; otherwise each must be as wide as the table."""
    cells: list[str] = []
    lines = []
    for row in rows:
        if len(row.cells) != width:
            raise InputError(
                f"{path}, line {row.line} (starting {row.cells[0][:30]!r}) has {count(len(row.cells), 'cell')}, but "
                f"the table has {count(width, 'column')}. Complete the row or delete it{options.skipping([row.line])}. "
                "A cell that holds the separator needs quotes around it."
            )
        cells += row.cells
        lines.append(row.line)
    columns = [pa.array(cells[j::width], pa.large_string()) for j in range(width)]
    return block_of_columns(pa.table(columns, [""] * width), np.array(lines, dtype=np.int64), set(verbatim), decimal)


def _titles(head: Sequence[Row], width: int) -> Sequence[Row]:
    """The rows above the header. A row with few cells filled is a title only if a header follows it."""
    width = max(row.filled for row in head if len(row.cells) == width)

    def is_note(row: Row) -> bool:
        lone_word = row.filled == 1 and is_word(row.cells[0]) and width > 2
        return lone_word or (row.cells[0].startswith("#") and row.filled != width)

    def is_header(at: int) -> bool:
        cells, measured = head[at].cells, _numeric_columns(head[at + 1 :])
        return bool(measured) and not any(is_number(cells[j]) for j in measured if j < len(cells))

    # In a table of text, such as a sample sheet, only a heading like "sample" shows where the table starts.
    partial = list(takewhile(lambda row: row.cells[0] and row.filled < width, head[:-1]))
    if HEADING.fullmatch(head[len(partial)].cells[0]) and all(map(is_word, head[len(partial)].cells[:width])):
        return partial
    sparse = list(takewhile(lambda row: is_note(row) or 2 * row.filled <= width, head[:-1]))
    if is_header(len(sparse)):
        return sparse
    notes = list(takewhile(is_note, sparse))
    return sparse[:-1] if len(sparse) > len(notes) and is_header(len(sparse) - 1) else notes


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    def is_numeric(j: int) -> bool:
        cells = [row.cells[j] for row in rows if j < len(row.cells) and row.cells[j] not in MISSING]
        return bool(cells) and 2 * sum(map(is_word, cells)) <= len(cells)

    return list(filter(is_numeric, range(min(usual_width(rows), JUDGED_COLUMNS)))) if rows else []


def _is_header(path: Path, first: Row, rest: Sequence[Row], short: bool, options: TableOptions) -> bool:
    if not rest:
        return any(map(is_word, first.cells))
    measured = _numeric_columns(rest)
    if not measured or (first.quoted and not rest[0].quoted and is_number(first.cells[-1])):
        return True
    cells = [""] * short + first.cells
    above = {j: cells[j] for j in measured if j < len(cells)}
    words = [j for j, cell in above.items() if is_word(cell) and cell not in missing_marks(options)]
    if 2 * len(words) >= len(above) or (not cells[0] and _names_rows([row.cells[0] for row in rest])):
        return True
    numbers = [j for j, cell in above.items() if is_number(cell) and cell not in missing_marks(options)]
    verdict = _numbers_are_names(cells, numbers, measured, rest, options)
    if words and not (words == [0] and verdict):  # a word may head an index, or be a bad cell among data
        verdict = None
    if verdict is None:
        raise InDoubtError(
            f"{path}, line {first.line} ({', '.join(first.cells[:4])}) may be column names or data. "
            f"Give {options.spell('header', True)} or {options.spell('header', False)}.",
            {"header": words == [0] or (len(set(above.values())) > 2 and all(map(str.isdecimal, above.values())))},
        )
    return verdict


def _names_rows(cells: list[str]) -> bool:
    """Whether a column under an empty corner is an index, and not data that starts with a missing cell."""
    return all(cell.isdecimal() or not is_number(cell) for cell in cells) and "" not in cells


def _numbers_are_names(
    cells: list[str], numbers: list[int], measured: list[int], rest: Sequence[Row], options: TableOptions
) -> bool | None:
    """`numbers` are the columns in which the first row has a number, and `measured` those in which the rest do."""
    width, marks = min(len(cells), JUDGED_COLUMNS), {*MISSING, *missing_marks(options)}
    rows = [cells, *(row.cells for row in rest if len(row.cells) >= width)]
    if not numbers or len(rows) == 1:
        return False
    text = as_text([row[j].replace(",", ".") if row[j] not in marks else "" for row in rows for j in numbers])
    first, *below = parse(text, ".")[0].reshape(len(rows), -1)
    # Under a word, a column of numbers is an index: its heading counts as a label does.
    labels = [
        [row[j] for row in rows]
        for j in range(min(width, 3))
        if j not in measured or (is_word(cells[j]) and cells[j] not in marks)
    ]
    return numbers_are_names(first, np.array(below), labels)
