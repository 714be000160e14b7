"""Which components the columns of a table are."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, takewhile

import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.loose.names import COMPONENT, component_number, is_position
from pcaparity.io.results.loose.part import Part
from pcaparity.text import listing


def components_only(part: Part) -> Part:
    """Where columns are called PC1, PC2, ..., those alone and in that order."""
    found = {j: match for j, label in enumerate(part.table.columns) if (match := COMPONENT.fullmatch(str(label)))}
    if not found:
        return part
    if _are_rotated(part):
        return part.only(list(found))
    order = sorted(found, key=lambda j: int(found[j][2]))
    if len({int(match[2]) for match in found.values()}) < len(found):
        raise InputError(f"{part.origin} holds {listing(part.table.columns[order])}. Keep each component once.")
    return part if order == list(range(part.table.shape[1])) else part.only(order)


def widened(cells: pd.DataFrame) -> pd.DataFrame | None:
    """A long table of text, as from tidy(), melt() or stack(), with a column for each component. None for any other."""
    if not cells.columns.is_unique:
        return None
    named = [name for name in ("component", "PC") if name in cells and "value" in cells]
    listed = (name for name, column in cells.items() if not column.is_unique and all(map(COMPONENT.fullmatch, column)))
    by, value = next(chain(named, listed), None), "value" if "value" in cells else cells.columns[-1]
    if by is None or cells.columns[0] in (by, value) or cells.duplicated([cells.columns[0], by]).any():
        return None
    rows: dict[str, dict[str, str]] = {}
    for label, component, cell in zip(cells.iloc[:, 0], cells[by], cells[value], strict=True):
        rows.setdefault(label, {})[f"PC{component}" if component.isdecimal() else component] = cell
    return pd.DataFrame.from_dict(rows, orient="index", dtype=object).loc[list(rows)]


def in_common_places(parts: Mapping[str, Part]) -> tuple[dict[str, Part], list[int], list[str]]:
    """The tables cut so that each has the first of one list of components, that list, and names for what was cut.

    A table that starts at a later component decides the list, since it would otherwise be lost whole.
    """
    own = {name: _places(part) for name, part in parts.items()}
    longest = max(own.values(), key=len)
    if any(places != longest[: len(places)] for places in own.values()):
        longest = next((places for places in own.values() if places[0]), list(range(len(longest))))
    kept, cut = {}, []
    for name, part in parts.items():
        at = {place: j for j, place in enumerate(own[name])}
        columns = [at[place] for place in takewhile(at.__contains__, longest)]
        if len(columns) < part.table.shape[1]:
            cut.append(f"{name} of other components")
            part = part.take(columns)
        if columns:
            kept[name] = part
    return kept, longest, cut


def at_place(part: Part, place: int) -> Part:
    """With its columns named as the components from `place` on."""
    return replace(part, table=part.table.set_axis([f"PC{place + 1 + j}" for j in range(part.table.shape[1])], axis=1))


def _places(part: Part) -> list[int]:
    """Counted from 0. The columns after a `...` are left out unless their labels or the stated width number them."""
    labels, extent = part.table.columns, part.extents[1]
    numbers = [number for label in labels if (number := component_number(label)) is not None]
    if numbers and not _are_rotated(part):
        return [number - (numbers[0] > 0) for number in numbers]
    first = list(range(len(labels) - (extent.tail if extent else 0)))
    if not extent or not extent.tail:
        return first
    if all(map(is_position, labels)):
        counts = [int(re.sub(r"\D", "", str(label))) for label in labels]
        if counts[-1] - counts[0] >= len(counts) and counts == sorted(set(counts)):
            return [each - counts[0] for each in counts]
    return first + (list(range(extent.length - extent.tail, extent.length)) if extent.length else [])


def _are_rotated(part: Part) -> bool:
    """psych sorts rotated components by variance, and keeps the numbers that they had before."""
    return any(re.match(r"[RT]C\d", str(label)) for label in part.table.columns)
