"""One table of a result, from a file or a sheet."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pcaparity.errors import InputError, TooLargeError
from pcaparity.io.formats import limits
from pcaparity.io.formats.cells import as_text, as_written_in_c, parse
from pcaparity.io.formats.opening import open_as_likeliest, whole
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.results.files.plink import read_eigenvec
from pcaparity.io.results.loose.names import is_position, is_result_heading
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.places import widened
from pcaparity.io.results.printed.digits import with_rounding
from pcaparity.io.tables.contents import ColumnContents
from pcaparity.io.tables.preparing import row_names
from pcaparity.io.tables.roles import Roles, assign_roles, counts_rows, possible_labels
from pcaparity.io.tables.summary_check import require_no_total_in_result

_WIDEST_LONG_TABLE = 5  # row numbers, label, component, value, and the id of a recipe's step
_LEAST_NEGATIVE = 0.1  # of the fields: well below a half, to leave room for labels


def read_part(path: Path, options: TableOptions) -> Part:
    """A table with its rounding. It may hold NaN: the comparison will say so."""
    if limits.extension(path) == ".eigenvec" and (scores := read_eigenvec(path)):
        return scores
    source = open_as_likeliest(path, options)
    block = whole(source, possible_labels(source, ()))
    contents = ColumnContents(source, options)
    contents.add(block)
    roles = assign_roles(source, block, contents, options, ())
    require_no_total_in_result(source, block, roles)
    columns, naming = sorted({*roles.variables, *_failed_columns(source, contents, roles)}), roles.row_names
    contents.require_numbers(columns)
    if (wide := _from_long_table(source, block, columns)) is not None:
        return with_rounding(wide, str(path))
    if naming is None and len(columns) > 1 and counts_rows(block.values[:, columns[0]]):
        naming, *columns = columns

    def text() -> pa.Array:
        with_text = whole(source, set(columns))
        return as_written_in_c(pa.concat_arrays([with_text.cells(j) for j in columns]), source.decimal)

    names = [source.name(j) for j in columns] if any(source.names) else None
    index = None if naming is None else row_names(block, naming)
    table = pd.DataFrame(block.values[:, columns], index=index, columns=names, copy=False)
    return with_rounding(table, str(path), text if source.printed else None)


def _from_long_table(source: Source, block: Block, numeric: list[int]) -> pd.DataFrame | None:
    """Its cells are all in one column. Beside it, R's row numbers and the numbers of rows and components are whole."""
    if not 2 < len(source.names) <= _WIDEST_LONG_TABLE or (block.values[:, numeric] % 1 > 0).any(axis=0).sum() != 1:
        return None
    kept = [j for j in range(len(source.names)) if j != source.row_names or not counts_rows(block.values[:, j])]
    cells = pd.DataFrame({source.names[j] or j: row_names(block, j) for j in kept}, dtype=object)
    if (wide := widened(cells)) is None:
        return None
    return wide.apply(lambda column: parse(as_text(column.str.replace(",", ".").to_numpy()), ".")[0])


def _failed_columns(source: Source, contents: ColumnContents, roles: Roles) -> list[int]:
    """Components with no number in them. They are kept, since the result would seem to agree without them."""

    def is_meant(j: int) -> bool:
        name = source.names[j]
        if contents.words[j]:
            return is_result_heading(name)
        if name:
            return is_result_heading(name) or is_position(name)
        return not source.printed or any(whole(source, {j}).cells(j).to_pylist())  # nan, or a trailing separator

    return [j for j in np.flatnonzero(contents.numbers == 0).tolist() if j != roles.row_names and is_meant(j)]


def read_unnamed_part(path: Path, options: TableOptions) -> Part | None:
    """A file that may be anything, so its faults are no error. None if it is no table of numbers."""
    with suppress(InputError):
        return read_part(path, options)
    try:
        source = open_as_likeliest(path, options)
        values = whole(source, ()).values
    except TooLargeError:
        return None
    except InputError:
        if is_text_of_signed_numbers(path):  # It may be the scores, cut short.
            raise
        return None
    columns = np.flatnonzero(np.isfinite(values).any(axis=0)).tolist()
    table = pd.DataFrame(values[:, columns], columns=[source.name(j) for j in columns])
    return with_rounding(table, str(path)) if columns else None


def is_text_of_signed_numbers(path: Path) -> bool:
    """Whether the file begins like a table of scores or loadings, in which about half the numbers are negative."""
    with limits.reading(path, "a file"), path.open("rb") as file:
        fields = re.split(rb"[\s,;|]+", file.read(1 << 16))
    return sum(bool(re.fullmatch(rb"-\d*\.\d+([eE].\d+)?", field)) for field in fields) > _LEAST_NEGATIVE * len(fields)
