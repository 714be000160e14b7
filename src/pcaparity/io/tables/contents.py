"""What the columns of a table hold, counted block by block, and the errors for cells that are not numbers."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import FIGURE, GROUPED, is_number, matches
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.text import count

_WITH_UNIT = re.compile(r"-?([$€£¥￥]) ?[0-9.,]+|-?[0-9.,]*[0-9]\s?([%％‰€*]+|[a-zA-Zµμ°/]+)")
_NAME = r"^[^<>≤≥#]*\pL"


class ColumnContents:
    """Tells columns of labels from columns of numbers, which may have bad cells."""

    def __init__(self, source: Source, options: TableOptions) -> None:
        self.source, self.options = source, options
        self.rows = self._last_line = 0
        self.numbers, self.words, self._figures, self._names = np.zeros((4, len(source.names)), dtype=np.int64)
        self._measured = np.zeros(len(source.names), bool)  # whether a number with a fraction is among the words
        self._first_word: dict[int, tuple[Block, int]] = {}

    def add(self, block: Block) -> None:
        present = ~np.isnan(block.values)
        numbers, words = present.sum(axis=0), block.words.sum(axis=0)
        self.rows, self._last_line = self.rows + len(block), int(block.lines.max(initial=0))
        self.numbers += numbers
        self.words += words
        for j in np.flatnonzero(words).tolist():
            self._first_word.setdefault(j, (block, int(block.words[:, j].argmax())))
            if numbers[j] < words[j] and j != self.source.row_names:
                cells = block.text[j].filter(block.words[:, j])
                figures = matches(cells, FIGURE)
                self._figures[j] += figures.sum()
                self._names[j] += pc.count_distinct(cells.filter(~figures & matches(cells, _NAME))).as_py()
            self._measured[j] |= (np.floor(block.values[:, j]) < block.values[:, j]).any()

    def is_text(self, column: int) -> bool:
        """Whether a column holds labels: only words, or a few whole numbers among many different names."""
        if self.numbers[column]:
            return bool(self._names[column] > 2 * self.numbers[column] and not self._measured[column])
        return bool(self.words[column] and 2 * self._figures[column] <= self.words[column])

    def require_numbers(self, columns: list[int]) -> None:
        """Raise at the first cell of these columns that is neither a number nor missing."""
        faulty = [j for j in columns if self.words[j]]
        if not faulty:
            return
        column = min(faulty, key=lambda j: self._first_word[j][0].lines[self._first_word[j][1]])
        block, row = self._first_word[column]
        cell, name = block.cell(row, column), self.source.name(column)
        others = int(self.words[faulty].sum()) - 1
        more = f" (and {count(others, 'more cell')} like it)" if others else ""
        raise InputError(
            f"{place(self.source, block, row)}, column {name!r}: {cell[:40]!r} is not a number{more}. "
            + self._remedy(cell, name, block.words[row, columns], int(block.lines[row]), is_first=row == 0)
        )

    def _remedy(self, cell: str, name: str, words_in_row: NDArray[np.bool_], line: int, *, is_first: bool) -> str:
        options = self.options
        leave_out = options.or_give("exclude", [name], to="leave the column out")
        bare = re.sub("|".join(map(re.escape, options.split(options.strip, ()))), "", cell).strip()
        if re.fullmatch(f"[-+]?{GROUPED}", bare):
            mark = re.sub("[\xa0\u202f]", " ", bare.lstrip("-+0123456789")[0]).replace("’", "'")
            return f"Save the file without thousands separators{options.or_give('thousands', mark, to='read them')}."
        if is_number(cell):
            other = options.or_give("decimal", "," if "," in cell else ".", to="change it")
            return f"The decimal mark was taken to be {self.source.decimal!r}. Use one throughout{other}."
        if unit := _WITH_UNIT.fullmatch(cell):
            strip = options.or_give("strip", [*options.strip, unit[1] or unit[2]], to="read the number alone")
            return f"Write plain numbers there{strip}{leave_out}."
        skip = "" if self.source.unit == "column" else options.skipping([line])
        marks = options.or_give("na_values", [*options.na_values, cell], to="read it so")
        if re.match(FIGURE, cell) or 2 * words_in_row.sum() <= len(words_in_row) or len(words_in_row) == 1:
            row = f" If the row is not data, delete it{skip}." * bool(skip and line == self._last_line)
            row += " If the header is lower down, delete the titles above it." * (is_first and len(words_in_row) == 1)
            return f"Write a plain number there, or NA if it is missing{marks}{leave_out}.{row}"
        return f"If this row holds units, headings or a note, delete it{skip}. If a cell is missing, write NA{marks}."


def place(source: Source, block: Block, row: int) -> str:
    """'data.csv, line 7 ('Alaska')'."""
    column = source.row_names or 0
    named = source.row_names is not None or (block.words[row, 0] and block.words[:, 0].all())
    return f"{source.path}, {source.unit} {block.lines[row]}" + (
        f" ({block.cell(row, column)!r})" if named and block.cell(row, column) else ""
    )
