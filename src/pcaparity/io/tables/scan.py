"""Tall CSV and Parquet files, a block at a time, by the rules of the one table reader."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.formats import limits
from pcaparity.io.formats.opening import CONTAINERS, LOADED_WHOLE, PARQUET, data_files, no_rows, open_source
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.contents import ColumnContents
from pcaparity.io.tables.description import Described, TableDescription
from pcaparity.io.tables.preparing import Rows, label_frame, prepared, require_rows_left, selection, with_numbers
from pcaparity.io.tables.roles import assign_roles, find_columns, possible_labels
from pcaparity.io.tables.summary_check import SummaryRowCheck
from pcaparity.io.tables.table import LoadedTable, load_table, read_table
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.stats.options import spelling_checked
from pcaparity.stats.stream import Stream

STREAM_ABOVE_BYTES = 500_000_000
_WIDEST_STREAM = 5_000  # a streamed PCA holds a variables × variables matrix


class ScannedTable(Described):
    """Like LoadedTable, for a file that stays on disk. `data` is a Stream, and each pass checks every cell.

    `labels` holds only the columns that were asked for. It and the statement come with the first full pass.
    """

    def __init__(self, source: Source, options: TableOptions, labels: Sequence[str] = ()) -> None:
        self._source, self._options, self._asked = source, options, labels
        self._verbatim = possible_labels(source, labels)
        self._stamp = _stamp(source.path)
        self._first, contents = self._read_start()
        self._roles = assign_roles(source, self._first, contents, options, labels)
        self._label_columns = find_columns(source, self._roles.labels, labels, options)
        self._passed: tuple[int, int, pd.DataFrame] | None = None
        self._final = selection(source, self._roles, (ColumnMoments.of(rows.values) for rows in self._rows()), options)

    @property
    def path(self) -> Path:
        return self._source.path

    @cached_property
    def data(self) -> Stream:
        return Stream(lambda: (rows.frame(self._source, self._roles, self._final) for rows in self._rows()))

    @cached_property
    def labels(self) -> pd.DataFrame:
        return with_numbers(self._totals()[2], self._source.decimal)

    @property
    def cautions(self) -> tuple[str, ...]:
        return self._roles.cautions

    def identifiers(self) -> pd.DataFrame:
        """The label columns that may name the rows. If there are any, this takes a pass over the file."""
        first = label_frame(self._source, self._first, (j for j in self._roles.labels if j != self._roles.row_names))
        distinct = [name for name, labels in first.items() if labels.dropna().is_unique]
        return ScannedTable(self._source, self._options, [*self._asked, *distinct]).labels if distinct else first[[]]

    @cached_property
    def description(self) -> TableDescription:  # type: ignore[override]
        return TableDescription(self._source, self._options, self._final, *self._totals()[:2])

    def _totals(self) -> tuple[int, int, pd.DataFrame]:
        while self._passed is None:
            for _ in self._rows():
                pass
        return self._passed

    def _read_start(self) -> tuple[Block, ColumnContents]:
        """Read on until every named column has shown what it holds: nearly always, in the first block."""
        contents, first = ColumnContents(self._source, self._options), None
        named = np.array([bool(name) for name in self._source.names])
        for block in self._source.read(self._verbatim):
            contents.add(block)
            first = first or block
            if (contents.numbers + contents.words)[named].all():
                break
        if first is None or not contents.rows:
            raise no_rows(self.path)
        return first, contents

    def _rows(self) -> Iterator[Rows]:
        source, options, roles = self._source, self._options, self._roles
        if _stamp(source.path) != self._stamp:
            raise InputError(f"{source.path} has changed since it was opened. Read it again.")
        contents, kept, labels = ColumnContents(source, options), 0, []
        summaries = SummaryRowCheck(source, roles.variables, roles.naming, options)
        for block in source.read(self._verbatim):
            start = contents.rows
            contents.add(block)
            contents.require_numbers(roles.variables)
            if self._passed is None:
                summaries.add(block)
            rows = prepared(source, block, roles, options, start)
            kept += len(rows.index)
            if self._label_columns and self._passed is None:
                labels.append(label_frame(source, block, self._label_columns).iloc[rows.kept].set_axis(rows.index))
            if len(rows.index):
                yield rows
        # With every row counted, this refuses a column that began as text and went on as numbers.
        in_the_end = assign_roles(source, self._first, contents, options, self._asked)
        if late := set(in_the_end.variables) - set(roles.variables):
            raise InputError(f"{source.path}: column {min(late) + 1} has no name and starts empty. Name or delete it.")
        summaries.finish()
        require_rows_left(source, kept, options)
        self._passed = self._passed or (kept, contents.rows - kept, pd.concat(labels) if labels else pd.DataFrame())


def _with_options_of[**P](model: Callable[P, Any]) -> Callable[[Callable[..., Stream]], Callable[P, Stream]]:
    """Give a function the model's keywords, for `help` and for editors, but for those that no stream can take."""

    def decorate(function: Callable[..., Stream]) -> Callable[P, Stream]:
        signature = inspect.signature(model)
        kept = [each for name, each in signature.parameters.items() if name not in ("transpose", "sheet", "layer")]
        vars(function)["__signature__"] = signature.replace(parameters=kept, return_annotation=Stream)
        return spelling_checked(function)

    return decorate


@_with_options_of(read_table)
def scan_table(path: limits.PathLike, **keywords: Any) -> Stream:
    """Open a tall CSV or Parquet file of any size for `prcomp`, without loading it.

    The options and the rules are those of `read_table`. Those that drop variables cost one more pass over the file.
    """
    options = TableOptions.checked(**keywords)
    return ScannedTable(open_source(path, options), options).data


def open_table(
    path: limits.PathLike, options: TableOptions, *, labels: Sequence[str] = ()
) -> LoadedTable | ScannedTable:
    """Stream a file that is large and tall, and load any other."""
    file = data_files(path)[0]
    is_streamable = limits.extension(file) not in (*LOADED_WHOLE, *CONTAINERS)
    if is_streamable and not options.transpose and _size(file) > STREAM_ABOVE_BYTES:
        source = open_source(file, options)
        if len(options.columns or source.names) <= _WIDEST_STREAM:
            return ScannedTable(source, options, labels)
    return load_table(file, options, labels=labels)


def _size(path: Path) -> int:
    """Roughly the bytes that the table would take in memory."""
    if limits.extension(path) in PARQUET:
        from pyarrow import parquet

        with limits.reading(path, "a Parquet file"):
            metadata = parquet.read_metadata(path)
        return int(8 * metadata.num_rows * metadata.num_columns)
    return path.stat().st_size * (4 if path.suffix.lower() in limits.DECOMPRESSORS else 1)


def _stamp(path: Path) -> tuple[int, int]:
    status = limits.existing_file(path).stat()
    return status.st_size, status.st_mtime_ns
