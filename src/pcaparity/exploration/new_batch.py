"""A second table, read so that it has the variables of the first."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.table import LoadedTable, load_table


def open_new_batch(
    path: Path, options: TableOptions, variables: pd.Index, skip_rows: tuple[int, ...] = ()
) -> LoadedTable:
    """With the training table's options, except that its variables stand in for the options that chose them.

    Lines to skip and columns to exclude were named for the training file, and this one need not have them. So lines
    are skipped only if it cannot be read otherwise, and columns are excluded only if it has them. `skip_rows`
    are this file's own.
    """
    same = replace(
        options,
        columns=tuple(map(str, variables)),
        top=None,
        drop_constant=False,
        na="omit" if options.na == "omit" else "keep",  # A gap is refused when the rows are judged.
    )
    plain = replace(same, skip_rows=skip_rows, exclude=())
    # Only in a transposed file can an excluded column be other than a variable, and so not be left out anyway.
    excluded = dict.fromkeys([options.exclude if options.transpose else (), ()])
    for lines, columns in product([skip_rows] if skip_rows else dict.fromkeys([(), options.skip_rows]), excluded):
        with suppress(InputError):
            return load_table(path, replace(same, skip_rows=lines, exclude=columns))
    try:
        return load_table(path, plain)
    except InputError as error:
        reason = str(error).replace("--skip-rows", "--new-skip-rows")
        raise type(error)(f"The new table is read with the training table's options and variables. {reason}") from None
