"""A result saved as tables: one file, a folder of them, or an .npz archive."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcaparity.errors import InputError
from pcaparity.io.formats import limits
from pcaparity.io.formats.cells import as_written_in_c
from pcaparity.io.formats.opening import open_as_likeliest, whole
from pcaparity.io.formats.source import Source
from pcaparity.io.options import TableOptions
from pcaparity.io.results.digits import (
    Digits,
    Floats,
    sample_of,
    single_precision,
)
from pcaparity.io.results.parts import Part, heads_numbers, is_count
from pcaparity.io.tables.census import Census
from pcaparity.io.tables.preparing import row_names
from pcaparity.io.tables.roles import Roles, assign_roles, counts_rows, spelt_columns


def read_part(path: Path, options: TableOptions) -> Part:
    """A table with its rounding. It may hold NaN: the comparison will say so."""
    source = open_as_likeliest(path, options)
    block = whole(source, spelt_columns(source, ()))
    census = Census(source, options)
    census.add(block)
    roles = assign_roles(source, block, census, options, ())
    census.require_no_totals(roles.variables, roles.naming)
    columns, naming = sorted({*roles.variables, *_failed_columns(source, census, roles)}), roles.row_names
    census.require_numbers(columns)
    if naming is None and len(columns) > 1 and counts_rows(block.values[:, columns[0]]):
        naming, *columns = columns

    def spelling() -> pa.Array:
        spelt = whole(source, set(columns))
        return as_written_in_c(pa.concat_arrays([spelt.cells(j) for j in columns]), source.decimal)

    part = part_of_numbers(block.values[:, columns], str(path), spelling if source.printed else None)
    names = [source.name(j) for j in columns] if any(source.names) else None
    index = None if naming is None else row_names(block, naming)
    return replace(part, table=pd.DataFrame(part.table.to_numpy(), index=index, columns=names, copy=False))


def _failed_columns(source: Source, census: Census, roles: Roles) -> list[int]:
    """Components with no number in them. Set aside as empty or as labels, they would leave the rest to agree."""

    def is_meant(j: int) -> bool:
        name = source.names[j]
        if census.words[j]:
            return heads_numbers(name)
        if name:
            return heads_numbers(name) or is_count(name)
        return not source.printed or any(whole(source, {j}).cells(j).to_pylist())  # nan, or a trailing separator

    return [j for j in np.flatnonzero(census.numbers == 0).tolist() if j != roles.row_names and is_meant(j)]


def part_of_numbers(values: Floats, origin: str, spelling: Callable[[], pa.Array] | None = None) -> Part:
    """Numbers from a file, with their precision. `spelling` fetches their text, where they were text."""
    sample = sample_of(values)
    if (single := single_precision(values, sample)) is not None:
        return Part(pd.DataFrame(single, copy=False), np.zeros(values.shape), origin, single=True)
    if sample is not values:  # among so many cells, trailing zeros tell nothing more
        rounding = Digits.of_values(sample).extended_to(values)
    elif spelling:
        rounding = Digits(spelling(), values).rounding()
    else:  # stored as binary, 2.5 or 4 is more likely exact than rounded
        digits = Digits.of_values(values)
        rounding = digits.rounding() if digits.most > 2 or digits.decimals.max() > 1 else np.zeros(values.shape)
    return Part(pd.DataFrame(values, copy=False), rounding, origin)


def read_arrays(path: Path) -> dict[str, Any]:
    """The arrays of an .npz archive. Pickled ones are never loaded, and come as None."""
    arrays = {}
    with limits.reading(path, "an .npz archive"), limits.open_archive(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                version = np.lib.format.read_magic(member)
                read = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
                shape, _, dtype = read(member)
                limits.require_unpacked_size(path, np.prod(shape, dtype=float) * dtype.itemsize)
                member.seek(0)
                arrays[name.removesuffix(".npy")] = None if dtype.hasobject else np.lib.format.read_array(member)
    if not any(array is not None for array in arrays.values()):
        raise InputError(f"{path} holds only pickled objects, which can run code. Save plain arrays of numbers.")
    return arrays
