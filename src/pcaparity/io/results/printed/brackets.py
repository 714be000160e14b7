"""Numbers in square brackets, as NumPy and Python print them."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.printed.block import PrintedBlock
from pcaparity.io.results.printed.lines import GAP, NUMBER, PROMPT, is_figure, is_gap

_OPENING = re.compile(r"(?<![\w\])])\[")
_TOKEN = re.compile(rf"(?:[\s,)']|array\(|np\.float\d+\(|dtype=\w+)*(\[|\]|{GAP}|(?:{NUMBER})%?)")
_R_SIZE = r"\.?[Dd]im = (?:c\(\d+L,\s+\d+L\s*\)|\d+:\d+)"
_TRAILER = re.compile(rf"(?:,\s*(?:(?:shape|size)=\([\d, ]*\)|dtype=[\w.]+|{_R_SIZE}))*\)?")


def split_at_brackets(text: str, origin: str) -> Iterator[tuple[int, str, PrintedBlock | None]]:
    """Each array, after the number of the line at which the text before it starts, and that text."""
    done, line, at = 0, 1, 0
    while opening := _OPENING.search(text, at):
        start = opening.start()
        rows, at = _rows(text, start)
        cells = [cell for row in rows for cell in row]
        is_index = not any(map(is_figure, cells)) and (len(cells) < 2 or len(rows) > 1)  # [1], [1,]
        is_share = len(cells) == 1 and cells[0].endswith("%")  # Axis.1 [36.2%]
        if is_index or is_share or PROMPT.match(text, text.rfind("\n", 0, start) + 1):
            continue
        trailer = _TRAILER.match(text, at)
        assert trailer is not None
        first = line + text.count("\n", done, start)
        yield line, text[done:start], _block(rows, trailer[0], first, origin)
        done = at = trailer.end()
        line = first + text.count("\n", start, done)
    yield line, text[done:], None


def _rows(text: str, at: int) -> tuple[list[list[str]], int]:
    """The innermost lists from the bracket at `at` on, and where they end. The text may stop before they close."""
    rows: list[list[str]] = []
    depth, is_open = 0, False
    while token := _TOKEN.match(text, at):
        at = token.end()
        if token[1] in "[]":
            depth, is_open = depth + (1 if token[1] == "[" else -1), False
            if not depth:
                return rows, at
        elif is_open:
            rows[-1].append(token[1])
        else:
            rows.append([token[1]])
            is_open = True
    if text[at:].partition("\n")[0].strip(" ,"):  # [60 rows x 20 columns]
        return [], at
    return rows[:-1] if is_open and len(rows) > 1 and len(rows[-1]) < len(rows[0]) else rows, at


def _block(rows: list[list[str]], trailer: str, line: int, origin: str) -> PrintedBlock:
    width = max(map(len, rows))
    rows = [["..."] * width if all(map(is_gap, row)) else row for row in rows]
    if any(len(row) != width for row in rows):
        raise InputError(f"{origin}, line {line}: the rows of this array differ in length. Copy it again as it is.")
    cells = np.array(rows, dtype=object)
    stated = [int(size) for size in re.findall(r"\d+", re.sub(r"dtype=[\w.]+", "", trailer))]
    if "im = " in trailer and np.prod(stated) == cells.size:  # R's dput() lists a matrix column after column
        cells = cells.reshape(stated, order="F")
    lengths = (stated[-2] if len(stated) > 1 else None, stated[-1] if stated else None)
    return PrintedBlock(line, pd.DataFrame(cells), lengths=lengths, drops_zeros=True, dtype=trailer)
