"""What an .rds or .RData file holds: a fit, a table, or a list or workspace with these among other things."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pcaparity.errors import InputError
from pcaparity.io.formats.rfiles import RList
from pcaparity.io.results.files.arrays import stored_members
from pcaparity.io.results.loose.members import Member, from_members
from pcaparity.io.results.memory.mappings import unknown_names
from pcaparity.io.results.r_objects.fits import from_r_fit
from pcaparity.result import PCAResult
from pcaparity.text import listing

# Base R's fits have no tables beyond those that are read, so any other was added by the user, and may be the scores.
_BASE_R = ("prcomp", "princomp", "eigen")


def from_r_list(value: RList, path: Path) -> PCAResult:
    try:
        lists = {"": value} | {name: item for name, item in value.items() if isinstance(item, RList)}
        fits = {name: fit for name, item in lists.items() if (fit := from_r_fit(item))}
    except (KeyError, AttributeError, TypeError, ValueError) as error:
        reason = f"it lacks ${error.args[0]}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} does not hold a whole PCA: {reason}. Save the fit as R returned it.") from None
    if len(fits) > 1 and "" not in fits:
        raise InputError(f"{path} holds several fits: {listing(fits)}. Save the one that you mean with saveRDS().")
    name, fit = next(iter(fits.items()), (None, None))
    others = {} if name == "" else {key: item for key, item in value.items() if key != name}
    if fit and fit.tool in _BASE_R:
        others |= {key: lists[name or ""][key] for key in fit.unchecked if "$" not in key}
        fit = fit.replace(unchecked=[key for key in fit.unchecked if "$" in key])
    source = f"{fit.tool} from {path}" if fit and fit.tool else str(path)
    if result := from_members(list(members_of_list(others, path)), fit, source=source):
        return result
    raise unknown_names(path, list(value))


def members_of_list(items: dict[str, Any], path: Path, prefix: str = "", depth: int = 0) -> Iterator[Member]:
    """Plain lists within it are opened too. An object with a class, such as an lm, is opened only if it is alone."""
    arrays = {name: item for name, item in items.items() if item is not None and not isinstance(item, RList)}
    yield from stored_members(arrays, path, prefix, depth)
    for name, item in items.items():
        if isinstance(item, RList):
            if item.classes and len(items) > 1:
                yield Member(prefix + name, None)
            else:
                yield from members_of_list(item, path, f"{prefix}{name}$", depth + 1)
