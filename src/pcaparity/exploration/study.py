"""A table from a file, with the labels of its rows from the same file or from a sample sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.exploration.sheet import Joined, as_written, join
from pcaparity.provenance import file_sha256
from pcaparity.readers.options import TableOptions
from pcaparity.readers.table import LoadedTable, load_table, read_labels
from pcaparity.text import listing


@dataclass(frozen=True, eq=False)
class Study:
    """`group` and `adjust` are in the order of the table's rows."""

    table: LoadedTable
    group: "pd.Series | None"
    adjust: tuple[pd.Series, ...]
    samples: Path | None
    joined: Joined | None

    @property
    def statement(self) -> tuple[str, ...]:
        return (*self.table.statement, *(self.joined.statement if self.joined else ()))

    def to_dict(self) -> dict[str, Any]:
        if self.samples is None or self.joined is None:
            return {"input": self.table.to_dict(), "samples": None}
        unmatched = {"only_in_table": self.joined.only_in_table, "only_in_sheet": self.joined.only_in_sheet}
        sheet = {"name": self.samples.name, "sha256": file_sha256(self.samples), **unmatched}
        return {"input": self.table.to_dict(), "samples": sheet}


def load_study(
    path: Path, options: TableOptions, *, group: str | None, adjust: Sequence[str], samples: Path | None
) -> Study:
    """A column is taken from the sheet if it is there, else from the table. It stays out of the PCA either way."""
    wanted = [] if group is None else [group, *adjust]
    if samples is None:
        table, joined = load_table(path, options, labels=wanted), None
        labels = table.labels
    else:
        sheet = read_labels(samples, options)
        table = load_table(path, options)
        if in_table := [name for name in wanted if name in table.data.columns]:
            table = load_table(path, options, labels=in_table)
        joined = join(sheet, table.data.index, table.data.columns)
        labels = {**dict(table.labels.items()), **dict(joined.labels.items())}
        if missing := [name for name in wanted if name not in labels]:
            raise InputError(
                f"Neither {samples} nor the table has a column {listing(missing)}. "
                f"The sheet has {listing(sheet.columns, most=12)}."
            )
    covariates = tuple(as_written(labels[name]) for name in adjust)
    return Study(table, None if group is None else labels[group], covariates, samples, joined)
