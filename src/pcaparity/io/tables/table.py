"""The one table reader."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.formats.limits import PathLike
from pcaparity.io.formats.opening import open_as_likeliest, open_data, whole
from pcaparity.io.objects.container import Chosen
from pcaparity.io.options import DecimalMark, Missing, TableOptions, ThousandsMark
from pcaparity.io.tables.cautions import followed_by
from pcaparity.io.tables.contents import ColumnContents
from pcaparity.io.tables.description import Described, TableDescription
from pcaparity.io.tables.layers import table_of_layer
from pcaparity.io.tables.preparing import label_frame, prepared, require_rows_left, selection, with_numbers
from pcaparity.io.tables.roles import assign_roles, possible_labels, require_distinct
from pcaparity.io.tables.summary_check import require_no_summary_rows
from pcaparity.io.tables.transposing import transposed
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.stats.options import spelling_checked
from pcaparity.stats.table import SparseTable

ROW_NAMES = "row.names"  # as R's merge() calls them


@dataclass(frozen=True, repr=False)
class LoadedTable(Described):
    """A table in memory. `labels` holds its text and ID columns and those asked for, or an object's annotations."""

    data: pd.DataFrame | SparseTable
    labels: pd.DataFrame
    description: TableDescription

    @property
    def path(self) -> Path:
        return self.description.source.path

    @property
    def cautions(self) -> tuple[str, ...]:
        """The sentences of the statement that suggest a misreading."""
        return self.description.roles.cautions

    def identifiers(self) -> pd.DataFrame:
        """The label columns, by which a sample sheet may be joined."""
        return self.labels

    def __repr__(self) -> str:
        return "\n".join(self.statement)


@spelling_checked
def read_table(
    path: Any,
    *,
    transpose: bool | None = None,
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
    thousands: ThousandsMark | None = None,
    na_values: str | float | Iterable[str | float] | None = None,
    strip: str | Iterable[str] | None = None,
    skip_rows: int | Iterable[int] | None = None,
    make_unique: bool = False,
    keep_summary_rows: bool = False,
    layer: str | None = None,
) -> pd.DataFrame | SparseTable:
    """Read the numbers of a table: delimited text (also compressed), .xlsx, Parquet, .npy or .rds.

    It also reads the matrix of a saved object, an .h5ad file or an AnnData, a 10x folder or .h5 file,
    Matrix Market or sparse .npz.
    Text and ID columns are left out; `frame.attrs["statement"]` says which. The options act in this order.

    Parameters
    ----------
    transpose
        The file has variables in rows. By default a table has not, and an object lies as its format has it.
    columns, exclude
        The variables to use, and the columns to leave out, by name.
    na : "fail", "omit", "omit-variables" or "keep"
        Missing cells are an error, or their rows are dropped, or their variables are, or they become NaN.
    log2
        Take log2(x + 1).
    drop_constant
        Leave out the variables that are constant over the rows that remain.
    top
        Keep this many variables, those of most variance.
    sheet, encoding, header, decimal, thousands
        Needed only where the file does not settle them: a sheet's name or number from 1, an encoding other than
        Unicode, whether the first row holds names, the decimal mark and the thousands separator.
    na_values
        Further marks for a missing cell, such as "." or -999.
    strip
        Text to remove from before or after numbers, such as "%", "$" or "mg".
    skip_rows
        Lines of the file to skip, counted from 1 as in error messages.
    make_unique
        Number repeated names as R's `make.unique` does: a, a.1, a.2.
    keep_summary_rows
        Accept rows that equal the total, the mean or another summary of the other rows.
    layer
        Which layer of an object, or which table of a workspace. By default the raw counts.

    Returns
    -------
    A float64 frame, with any row names as its index. Sparse data gives a `SparseTable`, with `.csr`, `.index`
    and `.columns`, which the PCA functions and `audit` take.
    """
    given = {name: value for name, value in locals().items() if name != "path"}
    table = load_table(path, TableOptions.checked(**given))
    table.data.attrs["statement"] = " ".join(table.statement)
    return table.data


def load_table(path: Any, options: TableOptions, *, labels: Sequence[str] = ()) -> LoadedTable:
    """Read a table with its labels. The columns named in `labels` stay out of the data, even if they are numbers."""
    source = open_data(path, options)
    if isinstance(source, Chosen):
        return LoadedTable(*table_of_layer(source, options, labels))
    block = whole(source, possible_labels(source, labels))
    remaining = options
    if options.transpose:
        source, block, remaining = transposed(source, block, options, labels)
    contents = ColumnContents(source, options)
    contents.add(block)
    roles = assign_roles(source, block, contents, remaining, labels)
    with followed_by(roles.cautions):
        require_no_summary_rows(source, block, roles.variables, roles.naming, options)
        rows = prepared(source, block, roles, options)
    require_rows_left(source, len(rows.index), options)
    final = selection(source, roles, map(ColumnMoments.of, [rows.values]), options)
    description = TableDescription(source, options, final, len(rows.index), len(block) - len(rows.index))
    label_columns = label_frame(source, block, roles.labels).iloc[rows.kept].set_axis(rows.index)
    return LoadedTable(rows.frame(source, roles, final), with_numbers(label_columns, source.decimal), description)


def read_labels(path: PathLike, options: TableOptions | None = None) -> pd.DataFrame:
    """Read a sample sheet, with every column as labels. A first column without a name is called ROW_NAMES.

    Of the options, only the encoding applies: the others describe the data's file.
    """
    options = replace((options or TableOptions()).for_other_file(), header=True)
    source = open_as_likeliest(path, options)
    block = whole(source, range(len(source.names)))
    if not any(source.names):
        raise InputError(f"{source.path} has no named column. Give it a header, with the samples' names first.")
    source = replace(source, names=[name or ROW_NAMES * (j == source.row_names) for j, name in enumerate(source.names)])
    columns = sorted((j for j, name in enumerate(source.names) if name), key=lambda j: j != source.row_names)
    require_distinct(source, columns, options)
    return with_numbers(label_frame(source, block, columns), source.decimal)


def counted_from_one(rows: Any) -> Any:
    """A file's rows that have no names, numbered as R would."""
    if rows.index.dtype.kind != "i":
        return rows
    if isinstance(rows, SparseTable):
        return replace(rows, index=rows.index + 1)
    renumbered = rows.copy(deep=False)
    renumbered.index += 1
    return renumbered
