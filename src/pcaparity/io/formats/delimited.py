"""Delimited text. Arrow parses the regular blocks of a file; the csv module, which is slower, the others."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from pcaparity.errors import InputError, TooLargeError
from pcaparity.io.formats import limits
from pcaparity.io.formats.cells import MISSING, is_number, matches
from pcaparity.io.formats.layout import (
    HEAD_ROWS,
    JUDGED_COLUMNS,
    Layout,
    Row,
    block_of_rows,
    find_decimal,
    find_layout,
    usual_width,
)
from pcaparity.io.formats.source import Block, Source, block_of_columns
from pcaparity.io.options import TableOptions
from pcaparity.progress import progress

BLOCK_CHARACTERS = 1 << 24
_HEAD_CHARACTERS = 1 << 18
_LINES_IN_A_CELL = 100
_PREAMBLE = re.compile(r'"?!([Ss]eries|Sample)_|```|sep=.$')  # GEO's annotations, a code fence, and Excel's hint
_GEO_END = b"!series_matrix_table_end"


def open_delimited(path: Path, options: TableOptions) -> Source:
    with open_text(path, options) as (text, _):
        lines = _head(path, text, options)
    delimiter = _find_delimiter(path, lines, options)
    layout = find_layout(path, list(_rows(path, lines, delimiter)), options)
    if delimiter == "," and layout.short_header and not options.header:
        _refuse_split_numbers(path, layout.body, options)
    decimal = find_decimal(path, layout.body, delimiter, options)
    body = _Body(path, options, layout, delimiter, decimal)
    return replace(layout.source(path, body.blocks, decimal), unit="line", printed=True)


@contextmanager
def open_text(path: Path, options: TableOptions) -> Iterator[tuple[IO[str], IO[bytes]]]:
    """The file as text with plain line ends, and the bytes underneath, whose position shows the progress."""
    with limits.reading(path, "text"), path.open("rb") as raw, ExitStack() as stack:
        decompress = limits.DECOMPRESSORS.get(path.suffix.lower())
        data = stack.enter_context(decompress(raw)) if decompress else raw
        start = data.peek(3)
        marked = "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None
        encoding = marked or (None if start.startswith(codecs.BOM_UTF8) else options.encoding) or "utf-8-sig"
        try:
            yield stack.enter_context(io.TextIOWrapper(data, encoding)), raw
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 12, 0) : error.end + 12].decode("ascii", "replace")
            raise InputError(
                f"{path} is not {options.encoding or 'UTF-8'} text (near {near!r}). Save it as UTF-8, or name its "
                f"encoding: {options.spell('encoding', 'gbk')} for simplified Chinese, big5 for traditional, "
                "cp1252 for Western European."
            ) from None


@dataclass(frozen=True)
class _Chunk:
    """A block of text as UTF-8. It ends at a line end outside quotes."""

    data: bytes
    lines: int
    quotes: int

    @classmethod
    def read(cls, path: Path, text: IO[str]) -> _Chunk:
        parts = [text.read(BLOCK_CHARACTERS).encode(), _line(path, text).encode()]
        quotes = sum(_occurrences(part, '"') for part in parts)
        while quotes % 2 and parts[-1] and len(parts) < _LINES_IN_A_CELL:
            parts.append(_line(path, text).encode())
            quotes += parts[-1].count(b'"')
        data = b"".join(parts)
        if (end := data.find(_GEO_END, max(len(data) - 4096, 0))) >= 0:
            data = data[: data.rfind(b"\n", 0, end) + 1]
        if not parts[-1]:  # the end of the file, where blank lines, or no line end at all, are common
            data = data.rstrip(b"\n\x1a").removesuffix(b"```").rstrip(b"\n")
            data += b"\n" * bool(data)
        return cls(data, _occurrences(data, "\n"), quotes)


def _arrow_copy(data: bytes) -> pa.Buffer:
    """Arrow's threads may let go of their input while Python exits. If Python owned it, the process would abort."""
    buffer = pa.allocate_buffer(len(data))
    pa.FixedSizeBufferWriter(buffer).write(data)
    return buffer


def _occurrences(data: bytes, character: str) -> int:
    """Several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


@dataclass(frozen=True)
class _Body:
    """The rows under the header."""

    path: Path
    options: TableOptions
    layout: Layout
    delimiter: str
    decimal: str

    def blocks(self, verbatim: Collection[int]) -> Iterator[Block]:
        width, line = len(self.layout.names), self.layout.skipped_lines
        with_words: set[int] = set()
        guessed = {j for row in self.layout.body[:1] for j, cell in enumerate(row.cells) if not is_number(cell)}
        with (
            open_text(self.path, self.options) as (text, raw),
            progress(f"Reading {self.path.name}", self.path.stat().st_size) as advance,
        ):
            for _ in range(line):
                text.readline()
            position = 0
            while (chunk := _Chunk.read(self.path, text)).data:
                if width == 1:  # where "" is pandas' missing cell, not a blank row
                    chunk = replace(chunk, data=re.sub(b'(?m)^""$', b"NA", chunk.data))
                block = self._by_arrow(chunk, line, guessed.union(verbatim), verbatim)
                if block is None:
                    block = self._by_arrow(chunk, line, range(width), verbatim)
                if block is None:
                    rows = _rows(self.path, io.StringIO(chunk.data.decode()), self.delimiter, line)
                    rows = (self._fitted(row) for row in rows if row.line not in self.options.skip_rows)
                    block = block_of_rows(self.path, rows, width, verbatim, self.decimal, self.options)
                guessed = with_words = with_words.union(np.flatnonzero(block.words.any(axis=0)).tolist())
                line += chunk.lines
                advance(raw.tell() - position)
                position = raw.tell()
                if len(block):
                    yield block

    def _fitted(self, row: Row) -> Row:
        """With as many trailing separators as the table has."""
        names = self.layout.names
        if len(row.cells) == len(names) or row.reach > len(names):
            return row
        needed = Row(0, names).reach or self.layout.body[0].reach
        return row if len(row.cells) < needed else replace(row, cells=(row.cells + [""] * len(names))[: len(names)])

    def _by_arrow(self, chunk: _Chunk, line: int, text: Collection[int], verbatim: Collection[int]) -> Block | None:
        """None unless each line is one full row, with numbers in all but the `text` columns."""
        names = [str(j) for j in range(len(self.layout.names))]
        try:
            table = arrow_csv.read_csv(
                _arrow_copy(chunk.data),
                arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 20, 4096 * len(names))),
                arrow_csv.ParseOptions(delimiter=self.delimiter),
                arrow_csv.ConvertOptions(
                    column_types={n: pa.large_string() if j in text else pa.float64() for j, n in enumerate(names)},
                    null_values=MISSING,
                    decimal_point=self.decimal,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if len(table) != chunk.lines or (self.delimiter == " " and re.search(b"(?m)^ |  | $", chunk.data)):
            return None
        block = block_of_columns(table, line + 1 + np.arange(len(table)), verbatim, self.decimal)
        blank = np.isnan(block.values[:, 0]) & ~block.words[:, 0]
        if (np.isnan(block.values[blank]) & ~block.words[blank]).all(axis=1).any():
            return None
        # Arrow keeps a quote that follows padding, and accepts one that is never closed. The csv module handles both.
        quotes_left = chunk.quotes and any(matches(cells, '^"').any() for cells in block.text.values())
        return None if quotes_left or chunk.quotes % 2 else block


def _line(path: Path, text: IO[str]) -> str:
    line = text.readline(limits.LINE_CHARACTERS)
    if len(line) == limits.LINE_CHARACTERS:
        raise TooLargeError(
            f"{path} has a line of more than {limits.LINE_CHARACTERS:,} characters, the limit. "
            "Save a table that wide as Parquet or .npy."
        )
    return line


def _head(path: Path, text: IO[str], options: TableOptions) -> list[str]:
    """The first lines. Those to be skipped, and those of a known preamble, are made blank."""
    lines: list[str] = []
    rows = size = 0
    while (rows < 8 or (rows < HEAD_ROWS and size < _HEAD_CHARACTERS)) and (line := _line(path, text)):
        if "\0" in line:
            raise InputError(
                f"{path} is not text. Tables may be delimited text, .xlsx, .parquet, .npy or .rds, under their own "
                "extension. UTF-16 with no byte-order mark needs its encoding named, as utf-16-le."
            )
        line = "\n" if len(lines) + 1 in options.skip_rows or _PREAMBLE.match(line) else line
        lines.append(line)
        rows, size = rows + bool(line.strip(',;\t\n "') and line[0] != "#"), size + len(line)
    return lines


def _rows(path: Path, lines: Iterable[str], delimiter: str, before: int = 0) -> Iterator[Row]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            yield latest.strip(" \n") + "\n"

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True)
    start = before + 1
    unclosed = "{}, line {} opens a quote that is not closed. Close or remove it."
    try:
        for cells in reader:
            line = before + reader.line_num
            if line > start and any(cell.count(delimiter) >= max(len(cells) - 1, 1) and "\n" in cell for cell in cells):
                raise InputError(unclosed.format(path, start))
            start = line + 1
            if any(trimmed := [cell.strip() for cell in cells]):
                yield Row(line, trimmed, latest.rstrip().endswith('"'))
    except csv.Error:
        raise InputError(unclosed.format(path, start)) from None


def _find_delimiter(path: Path, lines: list[str], options: TableOptions) -> str:
    """The separator that gives the most rows of one width, then the most numbers.

    `csv.Sniffer` goes by the counts of characters alone, and so splits R's `write.csv2` at its decimal commas.
    """
    fits: dict[str, tuple[int, int]] = {}
    for delimiter in "\t;,| ":
        if any(delimiter in line for line in lines) and (rows := _trial(path, lines, delimiter)):
            width = usual_width(rows)
            regular = [row for row in rows if len(row.cells) == width]
            cells = [cell for row in regular[-20:] for cell in row.cells[:JUDGED_COLUMNS]]
            numbers = sum(map(is_number, cells))
            short_header = len(rows[0].cells) == width - 1 > 1
            is_data = delimiter != " " or not fits or 2 * numbers > len(cells)
            if width > 1 and is_data and not (delimiter == "," and _one_column_with_commas(rows, lines, options)):
                fits[delimiter] = (len(regular) + short_header, numbers)
    return max(fits, key=fits.__getitem__, default="\t")


def _trial(path: Path, lines: list[str], delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # the wrong separator, or a fault that the real reading will name
        rows.extend(islice(_rows(path, lines, delimiter), HEAD_ROWS))
    return rows


def _refuse_split_numbers(path: Path, body: Sequence[Row], options: TableOptions) -> None:
    """R writes a header that is one name short. An unquoted number like 2,613.5 in each row has the same effect."""
    for j in range(min(len(body[0].cells), JUDGED_COLUMNS) - 1):
        pairs = [",".join(row.cells[j : j + 2]) for row in body]
        if all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}(\.\d+)?", pair) for pair in pairs):
            raise InputError(
                f"{path}, line {body[0].line} has a cell more than the header, and {pairs[0]} looks like one number. "
                "Save the file without thousands separators. If its first column holds row names, name that column"
                f"{options.or_give('header', to='take the header as it stands')}."
            )


def _one_column_with_commas(rows: list[Row], lines: list[str], options: TableOptions) -> bool:
    """Under a single name, 2,48 is one number, not a row name and a value."""
    if not all(is_number(line.strip()) or line.strip() in MISSING for line in lines[rows[0].line :]):
        return False
    return options.decimal == "," or len(rows[0].cells) == 1
