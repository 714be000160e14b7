"""Arrays that were stored by name, in an .npz archive or an R list."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pcaparity.errors import InputError
from pcaparity.io.formats import limits
from pcaparity.io.results.loose.members import Member, holds_r_scores
from pcaparity.io.results.loose.names import quantity_named
from pcaparity.io.results.loose.part import Part, part_in_memory
from pcaparity.io.results.printed.digits import with_rounding


def stored_part(value: Any, origin: str) -> Part:
    """Numbers in a file may have been rounded before they were stored."""
    if value is None:
        raise InputError(f"{origin} is not an array of numbers, and pickles are never loaded. Save plain numbers.")
    exact = part_in_memory(value, origin)
    rounded = with_rounding(exact.table, origin)
    if exact.rounding.any():  # float16
        return exact
    return replace(rounded, is_float32=exact.is_float32 or rounded.is_float32)


def stored_members(arrays: Mapping[str, Any], path: Path, prefix: str = "", depth: int = 0) -> Iterator[Member]:
    """A name counts only if it is exactly that of a quantity: a workspace may well hold `gene_sd` or `z_scores`."""
    for name, array in arrays.items():
        quantity = "scores" if holds_r_scores(name, arrays) else quantity_named(name)
        try:
            part = stored_part(array, f"{prefix + name!r} in {path}")
        except InputError:
            if quantity and not depth:
                raise
            part = None
        if quantity or part is None or part.table.size > 1:  # A single number is a setting.
            yield Member(prefix + name, part, quantity, depth)


def read_arrays(path: Path) -> dict[str, Any]:
    """The arrays of an .npz archive. Pickled ones are never loaded, and come as None."""
    arrays = {}
    with limits.reading(path, "an .npz archive"), limits.open_archive(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                cells, dtype = limits.declared_array(member)
                limits.require_unpacked_size(path, cells * dtype.itemsize)
                member.seek(0)
                arrays[name.removesuffix(".npy")] = None if dtype.hasobject else np.lib.format.read_array(member)
    if not any(array is not None for array in arrays.values()):
        raise InputError(f"{path} holds only pickled objects, which can run code. Save plain arrays of numbers.")
    return arrays
