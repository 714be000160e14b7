"""Tall CSV and Parquet files, a block at a time, by the rules of the one table reader."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.formats import limits
from pcaparity.io.formats.opening import LOADED_WHOLE, PARQUET, no_rows, open_source
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import DecimalMark, Missing, TableOptions
from pcaparity.io.tables.account import Account
from pcaparity.io.tables.census import Census
from pcaparity.io.tables.preparing import Rows, label_frame, prepared, require_rows_left, selection, with_numbers
from pcaparity.io.tables.roles import assign_roles, find_columns, spelt_columns
from pcaparity.io.tables.table import LoadedTable, as_names, load_table
from pcaparity.stats.options import flag, spelling_checked
from pcaparity.stats.stream import Stream

STREAM_ABOVE_BYTES = 500_000_000
_WIDEST_STREAM = 5_000  # a streamed PCA holds a variables × variables matrix


class ScannedTable:
    """LoadedTable's twin for a file that stays on disk. `data` is a Stream, and each pass checks every cell.

    `labels` holds only the columns that were asked for. It and the statement come with the first full pass.
    """

    def __init__(self, source: Source, options: TableOptions, labels: Sequence[str] = ()) -> None:
        self._source, self._options, self._asked = source, options, labels
        self._spelt = spelt_columns(source, labels)
        self._stamp = _stamp(source.path)
        self._first, census = self._survey()
        self._roles = assign_roles(source, self._first, census, options, labels)
        self._label_columns = find_columns(source, self._roles.labels, labels, options)
        self._passed: tuple[int, int, pd.DataFrame] | None = None
        self._final = selection(source, self._roles, (rows.values for rows in self._rows()), options)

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
    def statement(self) -> tuple[str, ...]:
        return self._account().statement

    def to_dict(self) -> dict[str, Any]:
        return self._account().to_dict()

    def _account(self) -> Account:
        return Account(self._source, self._options, self._final, *self._totals()[:2])

    def _totals(self) -> tuple[int, int, pd.DataFrame]:
        while self._passed is None:
            for _ in self._rows():
                pass
        return self._passed

    def _survey(self) -> tuple[Block, Census]:
        """Read on until every named column has shown what it holds: nearly always, in the first block."""
        census, first = Census(self._source, self._options), None
        named = np.array([bool(name) for name in self._source.names])
        for block in self._source.read(self._spelt):
            census.add(block)
            first = first or block
            if (census.numbers + census.words)[named].all():
                break
        if first is None or not census.rows:
            raise no_rows(self.path)
        return first, census

    def _rows(self) -> Iterator[Rows]:
        source, options, roles = self._source, self._options, self._roles
        if _stamp(source.path) != self._stamp:
            raise InputError(f"{source.path} has changed since it was opened. Read it again.")
        census, kept, labels = Census(source, options), 0, []
        for block in source.read(self._spelt):
            start = census.rows
            census.add(block)
            census.require_numbers(roles.variables)
            rows = prepared(source, block, roles, options, start)
            kept += len(rows.index)
            if self._label_columns and self._passed is None:
                labels.append(label_frame(source, block, self._label_columns).iloc[rows.kept].set_axis(rows.index))
            if len(rows.index):
                yield rows
        # With every row counted, this refuses a column that began as text and went on as numbers.
        if late := set(assign_roles(source, self._first, census, options, self._asked).variables) - {*roles.variables}:
            raise InputError(f"{source.path}: column {min(late) + 1} has no name and starts empty. Name or delete it.")
        census.require_no_totals(roles.variables, roles.naming)
        require_rows_left(source, kept, options)
        self._passed = self._passed or (kept, census.rows - kept, pd.concat(labels) if labels else pd.DataFrame())


@spelling_checked
def scan_table(
    path: limits.PathLike,
    *,
    columns: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    na: Missing = "fail",
    log2: bool = False,
    drop_constant: bool = False,
    top: int | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
) -> Stream:
    """Open a tall CSV or Parquet file of any size for `prcomp`, without loading it.

    The options and the rules are those of `read_table`. `drop_constant` and `top` cost one more pass over the file.
    """
    options = TableOptions(
        columns=as_names(columns),
        exclude=as_names(exclude),
        na=na,
        log2=flag("log2", log2),
        drop_constant=flag("drop_constant", drop_constant),
        top=top,
        encoding=encoding,
        header=header,
        decimal=decimal,
    )
    return ScannedTable(open_source(path, options), options).data


def open_table(
    path: limits.PathLike, options: TableOptions, *, labels: Sequence[str] = ()
) -> LoadedTable | ScannedTable:
    """Stream a file that is large and tall, and load any other."""
    file = limits.existing_file(path)
    if not options.transpose and limits.extension(file) not in LOADED_WHOLE and _size(file) > STREAM_ABOVE_BYTES:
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
