"""A table from a file, with the labels of its rows from the same file or from a sample sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.exploration.labels import is_measure
from pcaparity.exploration.sheet import Joined, join
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.scan import ScannedTable, open_table
from pcaparity.io.tables.table import ROW_NAMES, LoadedTable, counted_from_one, read_labels
from pcaparity.provenance import file_sha256
from pcaparity.stats.stream import Stream
from pcaparity.text import listing


@dataclass(frozen=True, eq=False)
class Study:
    """For a streamed table, ask for labels and the statement after the fit, or they cost a pass of their own."""

    table: LoadedTable | ScannedTable
    samples: Path | None = None
    joined: Joined | None = None

    @property
    def data(self) -> pd.DataFrame | Stream:
        data = self.table.data
        return Stream(lambda: map(counted_from_one, data)) if isinstance(data, Stream) else counted_from_one(data)

    @property
    def statement(self) -> tuple[str, ...]:
        return (*self.table.statement, *(self.joined.statement if self.joined else ()))

    def column(self, name: str) -> pd.Series:
        """Labels in the order of the rows: the sheet's if it has them, else the table's."""
        in_sheet = self.joined is not None and name in self.joined.labels
        return counted_from_one((self.joined if self.joined and in_sheet else self.table).labels[name])

    def covariate(self, name: str) -> pd.Series:
        """To adjust for or colour by. Numbers with a cell such as '>89' are refused, or each would be a category."""
        column = self.column(name)
        if column.dtype.kind == "O":
            values = pd.Series(column.dropna().unique())
            numbers = pd.to_numeric(values, errors="coerce")
            if len(values) / 2 < numbers.count() < len(values) and is_measure(numbers):
                odd = listing(values[numbers.isna()], most=3)
                raise InputError(f"{name!r} holds numbers, but also {odd}. Mend those cells, or leave them empty.")
        return column

    def to_dict(self) -> dict[str, Any]:
        if self.samples is None or self.joined is None:
            return {"input": self.table.to_dict(), "samples": None}
        unmatched = {"only_in_table": self.joined.only_in_table, "only_in_sheet": self.joined.only_in_sheet}
        columns = {"table_column": self.joined.table_column, "sheet_column": self.joined.sheet_column}
        sheet = {"name": self.samples.name, "sha256": file_sha256(self.samples), **columns, **unmatched}
        return {"input": self.table.to_dict(), "samples": sheet}


def open_study(
    path: Path, options: TableOptions, *, labels: Sequence[str], samples: Path | None, join_on: str | None = None
) -> Study:
    """The columns named in `labels` stay out of the PCA, whichever file they are taken from."""
    if samples is None:
        return Study(open_table(path, options, labels=labels))
    sheet = read_labels(samples, options)
    own = [name for name in labels if name not in sheet]
    try:
        table = open_table(path, options, labels=own)
    except InputError as error:
        if not own:
            raise
        has = listing(sheet.columns.drop(ROW_NAMES, errors="ignore"), most=12)
        raise InputError(f"{error} The sample sheet has {has}, but not {listing(own)}.") from None
    variables = next(iter(_blocks(table))).columns
    not_variables = [*labels, join_on.partition("=")[0]] if join_on else labels
    if in_both := [name for name in not_variables if name in variables]:
        table = open_table(path, options, labels=own + in_both)
    first, *rest = (block.index for block in _blocks(table))
    rows = first.append(rest)
    names = {name: pd.Index(column) for name, column in table.identifiers().items() if name not in labels}
    if rows.dtype.kind != "i":  # row names from a file are text
        names = {table.row_names_column or ROW_NAMES: rows} | names
    return Study(table, samples, join(sheet, names, rows, variables, join_on))


def _blocks(table: LoadedTable | ScannedTable) -> Stream | list[pd.DataFrame]:
    return table.data if isinstance(table.data, Stream) else [table.data]
