"""The one table reader."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.formats.limits import PathLike
from pcaparity.io.formats.opening import open_as_likeliest, open_source, whole
from pcaparity.io.options import DecimalMark, Missing, TableOptions
from pcaparity.io.tables.account import Account
from pcaparity.io.tables.census import Census
from pcaparity.io.tables.preparing import label_frame, prepared, require_rows_left, row_names, selection, with_numbers
from pcaparity.io.tables.roles import assign_roles, counts_rows, require_distinct, spelt_columns
from pcaparity.io.tables.transposing import transposed
from pcaparity.stats.options import flag, spelling_checked
from pcaparity.text import listing


@dataclass(frozen=True, repr=False)
class LoadedTable:
    """A table in memory. `labels` holds its text and ID columns and those that were asked for."""

    data: pd.DataFrame
    labels: pd.DataFrame
    account: Account

    @property
    def path(self) -> Path:
        return self.account.source.path

    @property
    def statement(self) -> tuple[str, ...]:
        """Sentences that say what was read and what was set aside."""
        return self.account.statement

    def to_dict(self) -> dict[str, Any]:
        return self.account.to_dict()

    def __repr__(self) -> str:
        return "\n".join(self.statement)


@spelling_checked
def read_table(
    path: PathLike,
    *,
    transpose: bool = False,
    columns: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    na: Missing = "fail",
    log2: bool = False,
    drop_constant: bool = False,
    top: int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
) -> pd.DataFrame:
    """Read the numbers of a table: delimited text (also compressed), .xlsx, Parquet, .npy or .rds.

    Text and ID columns are left out; `frame.attrs["statement"]` says which. The options act in this order.

    Parameters
    ----------
    transpose
        The file has variables in rows.
    columns, exclude
        The variables to use, and the columns to leave out, by name.
    na : "fail", "omit" or "keep"
        Missing cells are an error, or their rows are dropped, or they become NaN.
    log2
        Take log2(x + 1).
    drop_constant
        Leave out the variables that are constant over the rows that remain.
    top
        Keep this many variables, those of most variance.
    sheet, encoding, header, decimal
        Needed only where the file does not settle them: a sheet's name or number from 1, an encoding other than
        Unicode, whether the first row holds names, and "." or ",".

    Returns
    -------
    A float64 frame, with any row names as its index.
    """
    options = TableOptions(
        transpose=flag("transpose", transpose),
        columns=as_names(columns),
        exclude=as_names(exclude),
        na=na,
        log2=flag("log2", log2),
        drop_constant=flag("drop_constant", drop_constant),
        top=top,
        sheet=None if sheet is None else str(sheet),
        encoding=encoding,
        header=header,
        decimal=decimal,
    )
    table = load_table(path, options)
    table.data.attrs["statement"] = " ".join(table.statement)
    return table.data


def load_table(path: PathLike, options: TableOptions, *, labels: Sequence[str] = ()) -> LoadedTable:
    """Read a table with its labels. The columns named in `labels` stay out of the data, even if they are numbers."""
    source = open_source(path, options)
    block = whole(source, spelt_columns(source, labels))
    remaining = options
    if options.transpose:
        source, block, remaining = transposed(source, block, options, labels)
    census = Census(source, options)
    census.add(block)
    roles = assign_roles(source, block, census, remaining, labels)
    census.require_no_totals(roles.variables, roles.naming)
    rows = prepared(source, block, roles, options)
    require_rows_left(source, len(rows.index), options)
    final = selection(source, roles, [rows.values], options)
    account = Account(source, options, final, len(rows.index), len(block) - len(rows.index))
    label_columns = label_frame(source, block, roles.labels).iloc[rows.kept].set_axis(rows.index)
    return LoadedTable(rows.frame(source, roles, final), with_numbers(label_columns, source.decimal), account)


def read_labels(path: PathLike, options: TableOptions | None = None) -> pd.DataFrame:
    """Read a sample sheet: every column as labels, indexed by its row names or else its first column.

    Of the options, only the encoding applies: the others describe the data's file.
    """
    options = replace((options or TableOptions()).for_other_file(), header=True)
    source = open_as_likeliest(path, options)
    block = whole(source, range(len(source.names)))
    columns = [j for j, name in enumerate(source.names) if name and j != source.row_names]
    require_distinct(source, columns)
    if not columns:
        raise InputError(f"{source.path} has no named column. Give it a header, with the samples' names first.")
    index = row_names(block, columns[0])
    # Row names come first, unless they are only the counter that pandas or R put before the real names.
    if source.row_names is not None:
        only_count = counts_rows(block.values[:, source.row_names]) and index.is_unique and len(columns) > 1
        index = index if only_count and block.words[:, columns[0]].all() else row_names(block, source.row_names)
    if index.has_duplicates:
        raise InputError(
            f"{source.path} has duplicate names in its first column: {listing(index[index.duplicated()].unique())}. "
            "Put the samples' names first, and give each sample one row."
        )
    return with_numbers(label_frame(source, block, columns), source.decimal).set_axis(index)


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    if names is None:
        return ()
    return tuple(map(str, names)) if isinstance(names, Iterable) and not isinstance(names, str) else (str(names),)


def counted_from_one(rows: Any) -> Any:
    """A file's rows that have no names, numbered as R would."""
    if rows.index.dtype.kind != "i":
        return rows
    renumbered = rows.copy(deep=False)
    renumbered.index += 1
    return renumbered
