"""What an .rds or .RData file holds: a fit, a table, or a list or workspace with these among other things."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.io.formats.rfiles import RList, RObject, open_r
from pcaparity.io.results.files.arrays import stored_members, stored_part
from pcaparity.io.results.loose.assembly import assemble, quantities_of
from pcaparity.io.results.loose.members import Member, from_members
from pcaparity.io.results.memory.mappings import unknown_names
from pcaparity.io.results.r_objects.finding import among_members, pcas_in
from pcaparity.io.results.r_objects.members import NotAPcaError
from pcaparity.result import PCAResult

# Base R's fits have no tables beyond those that are read, so any other was added by the user, and may be the scores.
_BASE_R = ("prcomp", "princomp", "eigen")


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
        return assemble(quantities_of(stored_part(value, str(path)), named), source=str(path))
    if not isinstance(value, RList):
        held = f"an object of class {value.classes[0]!r}, which has no PCA" if value and value.classes else "no PCA"
        raise InputError(f"{path} holds {held}. Save a fit with saveRDS(fit, file).")
    if result := from_members(list(members_of_list(value, path)), source=str(path)):
        return result
    raise unknown_names(path, list(value))


def _with_other_tables(fit: PCAResult, name: str, value: Any, path: Path, *, is_alone: bool) -> PCAResult:
    """The tables beside the only fit may hold its scores. Beside several, nothing says whose they are."""
    others, own = {}, value
    if isinstance(value, RList) and not value.classes and name:
        own = value.get(name)
        others = {key: item for key, item in value.items() if key not in (name, name.partition("$")[0]) and is_alone}
    if fit.tool in _BASE_R and isinstance(own, RList):
        others |= {key: own[key] for key in fit.unchecked if "$" not in key}
        fit = fit.replace(unchecked=[key for key in fit.unchecked if "$" in key])
    place = str(path) if is_alone else f"{name} in {path}"
    source = f"{fit.tool} from {place}" if fit.tool else place
    return from_members(list(members_of_list(others, path)), fit, source=source) or fit


def members_of_list(items: Mapping[str, Any], path: Path, prefix: str = "", depth: int = 0) -> Iterator[Member]:
    """Plain lists within it are opened too. An object with a class, such as an lm, is opened only if it is alone."""
    arrays = {name: item for name, item in items.items() if isinstance(item, pd.DataFrame | pd.Series)}
    yield from stored_members(arrays, path, prefix, depth)
    for name, item in items.items():
        if isinstance(item, RObject):
            if not isinstance(item, RList) or (item.classes and len(items) > 1):
                yield Member(prefix + name, None)
            else:
                yield from members_of_list(item, path, f"{prefix}{name}$", depth + 1)
