"""What an .rds or .RData file holds: a fit, a table, or a list or workspace with these among other things."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.io.formats.rfiles import RList, RObject, open_r
from pcaparity.io.results.files.arrays import stored_members, stored_part
from pcaparity.io.results.loose.members import Member, from_members
from pcaparity.io.results.loose.names import quantity_named
from pcaparity.io.results.loose.readings import from_table
from pcaparity.io.results.memory.mappings import unknown_names
from pcaparity.io.results.r_objects.finding import among_members, pcas_in
from pcaparity.io.results.r_objects.members import NotAPcaError, may_hold_results
from pcaparity.result import PCAResult

# Base R's fits have no tables beyond those that are read, so any other was added by the user, and may be the scores.
_BASE_R = ("prcomp", "princomp", "eigen")
_LARGEST_UNNAMED = 20_000_000  # cells; a larger matrix in a workspace is data, unless its name says otherwise


def from_r_file(path: Path, choice: Choice, named: str | None) -> PCAResult:
    """`named` is the quantity that the file's name mentions."""
    objects = open_r(path)
    value = objects.get("", objects)
    try:
        fits = pcas_in(objects, next(iter(objects))) if len(objects) == 1 else among_members(objects)
    except NotAPcaError as reason:
        raise InputError(f"{path} holds no PCA: {reason}.") from None
    if fits or choice.name is not None:
        name = choice.among(fits, path, "PCAs")
        return _with_other_tables(fits[name], name, value, path, is_alone=len(fits) == 1)
    if isinstance(value, pd.DataFrame | pd.Series):
        return from_table(stored_part(value, str(path)), named, source=str(path))
    if not isinstance(value, RList):
        held = f"an object of class {value.classes[0]!r}, which has no PCA" if value and value.classes else "no PCA"
        raise InputError(f"{path} holds {held}. Save a fit with saveRDS(fit, file).")
    if result := from_members(list(members_of_list(value, path)), source=str(path)):
        return result
    raise unknown_names(path, list(value))


def _with_other_tables(fit: PCAResult, name: str, value: Any, path: Path, *, is_alone: bool) -> PCAResult:
    """The tables beside the only fit may hold its scores. Beside several, nothing says whose they are."""
    members: list[Member] = []
    own = value
    if isinstance(value, RList) and not value.classes and name:
        own = value.get(name)
        beside = [key for key in value if key not in (name, name.partition("$")[0])]
        members += members_of_list(value.only(beside), path) if is_alone else ()
    if fit.tool in _BASE_R and isinstance(own, RList):
        members += members_of_list(own.only(key for key in fit.unchecked if "$" not in key), path)
        fit = fit.replace(unchecked=[key for key in fit.unchecked if "$" in key])
    place = str(path) if is_alone else f"{name} in {path}"
    return from_members(members, fit, source=f"{fit.tool} from {place}" if fit.tool else place) or fit


def members_of_list(items: RList, path: Path, prefix: str = "", depth: int = 0) -> Iterator[Member]:
    """Plain lists within it are opened too. An object with a class, such as an lm, is opened only if it is alone."""
    unread = [name for name in items if items.matrix_cells(name) > _LARGEST_UNNAMED and not quantity_named(name)]
    read = {name: items[name] for name in items if name not in unread}
    if "pcoa" in items.classes:  # Everywhere else, vectors are loadings.
        read = {"scores" if name == "vectors" else name: item for name, item in read.items()}
    arrays = {name: item for name, item in read.items() if isinstance(item, pd.DataFrame | pd.Series)}
    yield from stored_members(arrays, path, prefix, depth)
    for name, item in read.items():
        if isinstance(item, RList) and may_hold_results(item, depth) and (len(items) == 1 or not item.classes):
            yield from members_of_list(item, path, f"{prefix}{name}$", depth + 1)
        elif isinstance(item, RObject):
            unread.append(name)
    yield from (Member(prefix + name, None) for name in unread)
