"""A result saved as tables: one file, a folder of them, or an .npz archive."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcaparity.errors import InputError
from pcaparity.readers import limits
from pcaparity.readers.cells import as_written_in_c
from pcaparity.readers.census import Census
from pcaparity.readers.digits import (
    R_DIGITS,
    SAMPLE_CELLS,
    Digits,
    Floats,
    half_unit,
    sample_of,
    significant_rounding,
    single_precision,
)
from pcaparity.readers.formats import open_as_likeliest, whole
from pcaparity.readers.options import TableOptions
from pcaparity.readers.parts import Part
from pcaparity.readers.preparing import row_names
from pcaparity.readers.roles import assign_roles, counts_rows, spelt_columns
from pcaparity.readers.source import Source


def read_part(path: Path, options: TableOptions) -> Part:
    """A table with its rounding. It may hold NaN: the comparison will say so."""
    source = open_as_likeliest(path, options)
    block = whole(source, spelt_columns(source, ()))
    census = Census(source, options)
    census.add(block)
    roles = assign_roles(source, block, census, options, ())
    columns, naming = roles.variables, roles.row_names
    if naming is None and len(columns) > 1 and counts_rows(block.values[:, columns[0]]):
        naming, *columns = columns
    values = block.values[:, columns]
    part = part_of_numbers(values, str(path), source, columns)
    names = [source.name(j) for j in columns] if any(source.names) else None
    index = None if naming is None else row_names(block, naming)
    return replace(part, table=pd.DataFrame(part.table.to_numpy(), index=index, columns=names, copy=False))


def part_of_numbers(
    values: Floats, origin: str, source: Source | None = None, columns: list[int] | None = None
) -> Part:
    if (single := single_precision(values)) is not None:
        return Part(pd.DataFrame(single, copy=False), np.broadcast_to(0.0, values.shape), origin, single=True)
    return Part(pd.DataFrame(values, copy=False), _rounding(values, source, columns or []), origin)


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


def _rounding(values: Floats, source: Source | None, columns: list[int]) -> Floats:
    if values.size > 2 * SAMPLE_CELLS:  # a large table at full length need not be read again as text
        sample = Digits.of_values(sample_of(values))
        if sample.most > R_DIGITS:
            return np.broadcast_to(0.0, values.shape)
        if sample.most == R_DIGITS:
            return np.maximum(significant_rounding(values, R_DIGITS), half_unit(sample.decimals.max()))
    if source is None or not source.printed:
        digits = Digits.of_values(values)
        # Stored as binary, 2.5 or 4 is more likely exact than rounded.
        return digits.rounding() if digits.most > 2 or digits.decimals.max() > 1 else np.zeros(values.shape)
    spelt = whole(source, set(columns))
    cells = as_written_in_c(pa.concat_arrays([spelt.cells(j) for j in columns]), source.decimal)
    return Digits(cells, values).rounding()
