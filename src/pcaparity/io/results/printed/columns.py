"""Cutting lines into columns: by their alignment or, where a paste has lost it, by counting from the right."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise, takewhile

import pandas as pd

from pcaparity.io.formats.cells import UNSIGNED
from pcaparity.io.results.loose.names import component_number
from pcaparity.io.results.printed.lines import Line, Token, is_figure, is_gap, is_number


def aligned(heading: Line, rows: Sequence[Line]) -> pd.DataFrame | None:
    """A column is what lies between strips that are blank in every line. Only this can show a blank cell."""
    if not heading.tokens:
        return None
    # The first line of a paste often loses its indent.
    lost = max(row.tokens[-1].end for row in rows) - heading.tokens[-1].end
    for shift in (0, lost) if lost > 0 else (0,):
        names = [Token(token.text, token.start + shift, token.end + shift) for token in heading.tokens]
        if (table := _between_strips(names, rows)) is not None:
            return table
    return None


def counted(heading: Line, rows: Sequence[Line]) -> pd.DataFrame | None:
    """Each name heads one of the last tokens of every row."""
    words, phrases = [token.text for token in heading.tokens], re.split(r"\s{2,}", heading.spaced.strip())
    for names in (words, phrases) if len(phrases) > 1 or not any(map(component_number, words)) else (words,):
        table = _from_the_right(rows, len(names))
        # One line of numbers alone is part of a named vector, so its first number is no label.
        is_vector = len(rows) == 1 and rows[0].figures == len(rows[0].tokens) > len(names)
        if table is not None and not is_vector and table.map(is_number).any(axis=None):
            return table.set_axis(names, axis=1)
    return None


def unheaded(rows: Sequence[Line]) -> pd.DataFrame | None:
    """The numbers that end each row. Whole numbers before the first fraction are a label, except in a spectrum."""
    full = [row for row in rows if not _is_all_gaps(row)]
    ends = [list(takewhile(lambda token: token.is_number or token.is_gap, reversed(row.tokens))) for row in full]
    width = max((i for end in ends for i, token in enumerate(end, 1) if is_figure(token.text)), default=0)
    if width and len(rows) == 1 and _is_spectrum(rows[0]):
        width = len(rows[0].tokens)
    return _from_the_right(rows, width) if width and min(map(len, ends)) >= width else None


def _is_spectrum(row: Line) -> bool:
    """As in 18641 1455.3 9.4311. Two numbers alone are more often a row's number and its cell."""
    numbers = [float(token.text) for token in row.tokens if re.fullmatch(UNSIGNED, token.text)]
    return len(numbers) == len(row.tokens) > 2 and numbers == sorted(numbers, reverse=True)


def _between_strips(names: list[Token], rows: Sequence[Line]) -> pd.DataFrame | None:
    lines = [names, *([] if _is_all_gaps(row) else row.tokens for row in rows)]
    starts = _column_starts([token for line in lines for token in line])
    grid: list[list[list[Token]]] = [[[] for _ in starts] for _ in lines]
    for cells, line in zip(grid, lines, strict=True):
        for token in line:
            cells[bisect_right(starts, token.start) - 1].append(token)
    labels: list[list[Token]] = [[] for _ in rows]
    headings: list[list[Token]] = []
    columns: list[list[list[Token]]] = []
    waiting: list[Token] = []  # the first words of a heading that is wider than its numbers
    for heading, *cells in zip(*grid, strict=True):
        if not heading and not waiting:
            if columns and _has_figures(cells):
                return None
            earlier = columns[-1] if columns else labels
            if not (columns and _has_figures(earlier)):  # Otherwise these words start a later column of text.
                earlier[:] = [start + rest for start, rest in zip(earlier, cells, strict=True)]
        elif not any(cells) and component_number(_joined(heading)) is None:
            waiting += heading
        else:
            headings.append(waiting + heading)
            columns.append(cells)
            waiting = []
    if waiting or not all(map(_lies_under, headings, columns, strict=False)) or _hide_a_column(labels):
        return None
    texts = [[_joined(column[i]) if line else "..." for column in columns] for i, line in enumerate(lines[1:])]
    return _table(texts, list(map(_joined, labels))).set_axis(list(map(_joined, headings)), axis=1)


def _column_starts(tokens: list[Token]) -> list[int]:
    starts, reached = [], -1
    for start, end in sorted({(token.start, token.end) for token in tokens}):
        if start > reached:
            starts.append(start)
        reached = max(reached, end)
    return starts


def _lies_under(heading: list[Token], cells: list[list[Token]]) -> bool:
    """Whether a column of numbers has one in each cell, and ends with its heading or lies within it."""
    tokens = [token for cell in cells for token in cell]
    if not _has_figures(cells):
        return True
    are_several = sum(component_number(token.text) is not None for token in heading) > 1
    are_several |= any(second.start - first.end > 1 for first, second in pairwise(heading))
    if not heading or are_several or max(map(len, cells)) > 1:
        return False
    start, end = min(token.start for token in tokens), max(token.end for token in tokens)
    return end == heading[-1].end or (len(heading) == 1 and heading[0].start <= start and end < heading[0].end)


def _has_figures(cells: list[list[Token]]) -> bool:
    return any(is_figure(token.text) for cell in cells for token in cell)


def _hide_a_column(labels: list[list[Token]]) -> bool:
    """Whether a column was taken for part of the labels. A label may itself be a number, such as a wavelength."""
    return 2 * sum(any(is_figure(token.text) for token in label[1:]) for label in labels) > len(labels)


def _from_the_right(rows: Sequence[Line], width: int) -> pd.DataFrame | None:
    full = [row.tokens for row in rows if not _is_all_gaps(row)]
    if not width or any(len(tokens) < width for tokens in full) or _hide_a_column([each[:-width] for each in full]):
        return None
    if len({len(tokens) > width for tokens in full}) > 1:  # A row lacks a cell, or its label.
        return None
    cells = [["..."] * width if _is_all_gaps(row) else [token.text for token in row.tokens[-width:]] for row in rows]
    return _table(cells, [_joined(row.tokens[:-width]) for row in rows])


def _table(cells: list[list[str]], labels: list[str]) -> pd.DataFrame:
    is_labelled = any(label and not is_gap(label) for label in labels)
    return pd.DataFrame(cells, index=labels if is_labelled else None, dtype=object)


def _is_all_gaps(row: Line) -> bool:
    return all(token.is_gap for token in row.tokens)


def _joined(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)
