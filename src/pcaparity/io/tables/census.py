"""What the columns of a table hold, counted block by block, and the faults that the count shows."""

import re

import numpy as np
import pyarrow.compute as pc

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import FIGURE, GROUPED, is_number, matches
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.text import count

_NAME = r"^[^<>≤≥#]*\pL"
_TOTAL = re.compile(r"(?i)((grand|sub|column)[ -]?)?(totals?|sum|summe|gesamt|mean|average):?|[合总總小][计計]|平均值?")


class Census:
    """Tells columns of labels from columns of numbers, which may have bad cells."""

    def __init__(self, source: Source, options: TableOptions) -> None:
        self.source, self.options = source, options
        self.rows = 0
        self.numbers, self.words, self._figures, self._names = np.zeros((4, len(source.names)), dtype=np.int64)
        self._sums = np.zeros(len(source.names))
        self._measured = np.zeros(len(source.names), bool)  # whether a number with a fraction is among the words
        self._first_word: dict[int, tuple[Block, int]] = {}
        self._last: Block

    def add(self, block: Block) -> None:
        present = ~np.isnan(block.values)
        numbers, words = present.sum(axis=0), block.words.sum(axis=0)
        self.rows, self._last = self.rows + len(block), block
        self.numbers += numbers
        self.words += words
        with np.errstate(all="ignore"):
            self._sums += block.values.sum(axis=0)
        for j in np.flatnonzero(words).tolist():
            self._first_word.setdefault(j, (block, int(block.words[:, j].argmax())))
            if numbers[j] < words[j] and j != self.source.row_names:
                cells = block.text[j].filter(block.words[:, j])
                figures = matches(cells, FIGURE)
                self._figures[j] += figures.sum()
                self._names[j] += pc.count_distinct(cells.filter(~figures & matches(cells, _NAME))).as_py()
            self._measured[j] |= (np.floor(block.values[:, j]) < block.values[:, j]).any()

    def is_text(self, column: int) -> bool:
        """Whole numbers may occur among many different names, but not among a few words like ND or <5."""
        if self.numbers[column]:
            return bool(self._names[column] > 2 * self.numbers[column] and not self._measured[column])
        return bool(self.words[column] and 2 * self._figures[column] <= self.words[column])

    def require_numbers(self, columns: list[int]) -> None:
        """Raise at the first cell of these columns that is neither a number nor missing."""
        spoilt = [j for j in columns if self.words[j]]
        if not spoilt:
            return
        column = min(spoilt, key=lambda j: self._first_word[j][0].lines[self._first_word[j][1]])
        block, row = self._first_word[column]
        cell, name = block.cell(row, column), self.source.name(column)
        others = int(self.words[spoilt].sum()) - 1
        more = f" (and {count(others, 'more cell')} like it)" if others else ""
        raise InputError(
            f"{place(self.source, block, row)}, column {name!r}: {cell[:40]!r} is not a number{more}. "
            + self._remedy(cell, name, block.words[row, columns])
        )

    def _remedy(self, cell: str, name: str, row: np.ndarray) -> str:
        leave_out = f", or leave the column out with {self.options.spell('exclude', [name])}" * self.options.for_data
        if re.fullmatch(f"[-+]?{GROUPED}", cell):
            return f"Save the file without thousands separators{leave_out}."
        if is_number(cell):
            option = f", or give {self.options.spell('decimal', ',' if ',' in cell else '.')}" * self.options.for_data
            return f"The decimal mark was taken to be {self.source.decimal!r}. Use one throughout{option}."
        if re.match(FIGURE, cell) or 2 * row.sum() <= len(row) or len(row) == 1:
            return f"Write a plain number there, or NA if it is missing{leave_out}."
        return "If this row holds units, headings or a note, delete it."

    def require_no_totals(self, columns: list[int], labels: list[int]) -> None:
        """Raise if a last row is called a total, or is the sum of the rows above it.

        In a result it must be both: a variable may be called Total, and a variance may equal the sum of the others.
        """
        block = self._last
        rows = range(max(len(block) - 3, 0), len(block))
        called = [i for i in rows for j in labels[:2] if _is_called_total(block, i, j)]
        last = block.values[-1, columns]
        with np.errstate(all="ignore"):
            excess = np.abs(self._sums[columns] - 2 * last)
            if self.options.for_data:  # in a small or sparse table, a row may add up by chance
                if labels and _hints_at_total(block, labels[0]):  # then it may be rounded, or a mean
                    above = self._sums[columns] - last
                    sums_up = any(np.allclose(last, above / n, rtol=0.01, atol=0) for n in (1, self.rows - 1))
                else:
                    sums_up = bool((excess <= 1e-5 * np.abs(last)).all())
                found = called or (sums_up and self.rows > 4 and np.count_nonzero(last) > 1)
            else:
                found = called and (excess <= 0.01 * np.abs(block.values[:, columns]).max(axis=0)).all()
        if found:
            raise InputError(
                f"{place(self.source, block, min(called, default=len(block) - 1))} looks like a row of totals, "
                f"which would distort the PCA. Delete it or, if it is data, {'rename it' if called else 'move it up'}."
            )


def _is_called_total(block: Block, row: int, column: int) -> bool:
    cell = block.cell(row, column)
    return bool(_TOTAL.fullmatch(cell)) and pc.sum(pc.equal(block.cells(column), cell)).as_py() == 1


def _hints_at_total(block: Block, column: int) -> bool:
    """The last row has a name like 'Total (all sites)', or lacks the name that the row above it has."""
    name = block.cell(len(block) - 1, column)
    return bool(_TOTAL.search(name)) if name else len(block) > 1 and bool(block.cell(len(block) - 2, column))


def place(source: Source, block: Block, row: int) -> str:
    """'data.csv, line 7 ('Alaska')'."""
    column = source.row_names or 0
    named = source.row_names is not None or (block.words[row, 0] and block.words[:, 0].all())
    return f"{source.path}, {source.unit} {block.lines[row]}" + (
        f" ({block.cell(row, column)!r})" if named and block.cell(row, column) else ""
    )
