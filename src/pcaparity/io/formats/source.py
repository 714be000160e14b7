"""A table file of any format, as names and blocks of parsed cells."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcaparity.io.formats.cells import as_text, parse


@dataclass(frozen=True)
class Block:
    """Some rows of a table."""

    values: NDArray[np.float64]  # NaN where a cell holds no number
    words: NDArray[np.bool_]  # the cells that are neither numbers nor missing
    text: Mapping[int, pa.Array]  # cells as written: of each column with a word, and of those asked for
    lines: NDArray[np.int64]  # where a user finds each row in the file, from 1

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Block:
        positions = pa.array(np.arange(len(self))[which])
        text = {j: cells.take(positions) for j, cells in self.text.items()}
        return Block(self.values[which], self.words[which], text, self.lines[which])

    def cells(self, column: int) -> pa.Array:
        return self.text[column] if column in self.text else as_text(self.values[:, column])

    def cell(self, row: int, column: int) -> str:
        if column in self.text:
            return str(self.text[column][row].as_py())
        return str(as_text(self.values[row : row + 1, column])[0].as_py())


@dataclass(frozen=True)
class Source:
    """An opened table. `read` starts at the first row, and keeps the text of the columns that it is given."""

    path: Path
    names: Sequence[str]  # empty for a column that has none
    read: Callable[[Collection[int]], Iterator[Block]]
    index: tuple[int, ...] = ()  # the columns that the format itself marks as row names
    categories: tuple[int, ...] = ()  # factors, which are labels even if their levels are numbers
    unit: str = "row"  # what `Block.lines` counts
    decimal: str = "."
    printed: bool = False  # whether the numbers were text, and so may have been rounded
    notes: tuple[str, ...] = ()

    @property
    def row_names(self) -> int | None:
        return self.index[0] if self.index else None

    def name(self, column: int) -> str:
        """The column's name, or the one that R would give it."""
        return self.names[column] or f"V{column + (self.row_names is None or column <= self.row_names)}"


def block_of_numbers(values: NDArray[np.generic]) -> Block:
    return Block(np.asarray(values, dtype=float), np.zeros(values.shape, bool), {}, np.arange(1, len(values) + 1))


def block_of_columns(table: pa.Table, lines: NDArray[np.int64], verbatim: Collection[int], decimal: str = ".") -> Block:
    """Parse Arrow columns. Columns are handled together, since a table may have 50,000 of them."""
    n, types = len(lines), table.schema.types
    numeric = [j for j, kind in enumerate(types) if kind == pa.float64() or _holds_numbers(kind)]
    others = sorted(set(range(len(types))).difference(numeric))
    values = np.empty((n, len(types)), order="F")
    words = np.zeros(values.shape, bool, order="F")
    text = {j: as_text(table.column(j).combine_chunks()) for j in set(verbatim).intersection(numeric)}
    if numeric and n:
        _copy_numbers(table.select(numeric), values, numeric)
    if others:
        columns = [table.column(j) for j in others]
        if len({column.type for column in columns}) > 1:
            columns = [pa.chunked_array([as_text(column.combine_chunks())]) for column in columns]
        cells = as_text(
            pa.chunked_array([c for column in columns for c in column.chunks], columns[0].type).combine_chunks()
        )
        values[:, others], words[:, others] = (part.reshape(len(others), n).T for part in parse(cells, decimal))
        with_words = set(np.flatnonzero(words.any(axis=0)).tolist())
        text |= {j: cells.slice(i * n, n) for i, j in enumerate(others) if j in with_words or j in verbatim}
    return Block(values, words, text, lines)


def joined(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    text = {j: pa.concat_arrays([b.cells(j) for b in blocks]) for j in set().union(*(b.text for b in blocks))}
    values, words = np.concatenate([b.values for b in blocks]), np.concatenate([b.words for b in blocks])
    return Block(values, words, text, np.concatenate([b.lines for b in blocks]))


def _holds_numbers(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))


def _copy_numbers(table: pa.Table, values: NDArray[np.float64], columns: list[int]) -> None:
    if set(table.schema.types) != {pa.float64()}:
        table = table.cast(pa.schema([(name, pa.float64()) for name in table.column_names]), safe=False)
    start = 0
    for batch in table.to_batches():
        if len(batch):
            values[start : start + len(batch), columns] = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy()
        start += len(batch)
