"""Putting a result together from tables whose quantities are known, each turned the right way round."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.loose.geometry import cell_errors, has_unit_length, is_centred, is_orthogonal
from pcaparity.io.results.loose.names import (
    COMPONENT,
    QUANTITIES,
    SPECTRUM,
    is_position,
    names_components,
    quantity_named,
)
from pcaparity.io.results.loose.part import Part
from pcaparity.result import PCAResult
from pcaparity.stats.printing import SHARE_DECIMALS
from pcaparity.text import listing

_WIDEST_SUMMARY = 6  # a table with more columns is data, even if one of them is called "sd"
_LARGEST_SHARE = 1.01  # a share above 1, by more than rounding explains, is a percentage


@np.errstate(all="ignore")
def quantities_of(part: Part, named: str | None = None) -> dict[str, Part]:
    """What one table holds: by its name, else by its headings, else by its numbers."""
    # A table that is named for the variances may have their shares beside them, or instead of them.
    if named in (None, *SPECTRUM) and (found := spectrum_in(part)):
        return found
    if named:
        return {named: part}
    if min(part.table.shape) > 1:
        columns = components_only(upright(part))
        if is_centred(columns):
            return {"scores": columns}
        if has_unit_length(columns):
            return {"loadings": columns}
    raise InputError(
        f"Cannot tell what {part.origin} holds ({part.size_in_words}). Name it for its content: "
        f"{listing(QUANTITIES, quote=False).replace(' and ', ' or ')}."
    )


def spectrum_in(part: Part) -> dict[str, Part]:
    """The columns or rows that are headed as a quantity, as in R's `summary` or FactoMineR's `eig`."""
    for way in (part, part.transposed()):
        if way.table.shape[1] <= _WIDEST_SUMMARY:
            labels = reversed(list(enumerate(way.table.columns)))
            found = {quantity_named(label): j for j, label in labels if label != "values"}
            if spectrum := {name: _as_r_rounds(way.take([found[name]])) for name in SPECTRUM if name in found}:
                return spectrum
    return {}


def _as_r_rounds(column: Part) -> Part:
    """The summary of a prcomp rounds the shares, and printing or saving them with fewer decimals rounds them again."""
    on_grid = np.allclose(column.values, column.values.round(SHARE_DECIMALS), rtol=0, atol=np.finfo(float).eps)
    if column.table.columns[0] != "Proportion of Variance" or not on_grid:
        return column
    unit = 10.0**-SHARE_DECIMALS
    return replace(column, rounding=unit / 2 + np.where(column.rounding < unit, 0.0, column.rounding))


@np.errstate(all="ignore")
def assemble(parts: Mapping[str, Part], **known: Any) -> PCAResult:
    """`known` holds further keywords of PCAResult."""
    given = {name: part for name, part in parts.items() if name != "variances" or "sdev" not in parts}
    if "components" in given:
        if "loadings" in given:
            both = f"{given['loadings'].origin} and {given['components'].origin}"
            raise InputError(f"{both} both hold loadings. Keep one of them.")
        given["loadings"] = given.pop("components").transposed()
    width = None
    for name in sorted(given, key=QUANTITIES.index):  # loadings before scores
        part = given[name]
        given[name] = _one_row(part, name) if name in SPECTRUM else components_only(upright(part, width))
        width = given[name].table.shape[1] if name == "loadings" else None
    if any(part.is_float32 for part in given.values()):
        known.setdefault("precision", "float32")
    known.setdefault("rounding", {name: part.rounding for name, part in given.items()})
    result = PCAResult(**{name: part.table for name, part in given.items()}, **known)
    if "sdev" in parts and "variances" in parts:
        roots = held_part(assemble({"variances": parts["variances"]}), "sdev")
        require_agreement(given["sdev"], replace(roots, origin=parts["variances"].origin), "sdev")
    return result


def held_part(result: PCAResult, quantity: str) -> Part:
    """A quantity that the result holds, with its rounding."""
    table = pd.DataFrame(getattr(result, quantity))
    rounding = result.rounding.get(quantity, np.zeros(1))
    return Part(table, np.broadcast_to(rounding.reshape(len(rounding), -1), table.shape), quantity)


def require_agreement(first: Part, second: Part, name: str) -> None:
    """Only one of two copies is kept, so a fault in the other would go unseen."""
    size = min(first.table.size, second.table.size)
    a, b = (part.values.ravel()[:size] for part in (first, second))
    with np.errstate(all="ignore"):
        if (np.abs(a - b) > cell_errors(first).ravel()[:size] + second.rounding.ravel()[:size]).any():
            raise InputError(f"{first.origin} and {second.origin} give different {name}. Keep those of one fit.")


def _one_row(part: Part, name: str) -> Part:
    if min(part.table.shape) > 1:
        raise InputError(
            f"{part.origin} should hold one row or column of {name}, but is {part.size_in_words}. "
            f"Keep only that one, or head it {name!r}."
        )
    row = components_only(part if len(part.table) == 1 else part.transposed())
    percent = re.search("(?i)%|percent", str(row.table.index[0])) or (row.values > _LARGEST_SHARE).any()
    if name == "proportions" and percent:
        return replace(row, table=row.table / 100, rounding=row.rounding / 100)
    return row


def upright(part: Part, components: int | None = None) -> Part:
    """With components in columns. Labels decide, then the shape, then the numbers.

    The shorter side holds the components, unless the longer has just the number of `components` that the loadings
    have: `eigh` on wide data gives more components than there are rows.
    """
    rows, columns = part.table.index, part.table.columns
    down, across = names_components(rows), names_components(columns)
    if across and not down:
        return part
    if len(rows) != len(columns):
        turn = len(rows) < len(columns) != components
    elif down and not across:
        turn = True
    elif (unnamed_rows := all(map(is_position, rows))) != all(map(is_position, columns)):
        turn = unnamed_rows
    else:  # Scores, and loadings that were scaled by component, are orthogonal one way only.
        turn = is_orthogonal(part.transposed()) and not is_orthogonal(part)
    return part.transposed() if turn else part


def components_only(part: Part) -> Part:
    """Where columns are called PC1, PC2, ..., those alone and in that order."""
    found = {j: match for j, label in enumerate(part.table.columns) if (match := COMPONENT.fullmatch(str(label)))}
    if not found:
        return part
    if any(match[1] in ("RC", "TC") for match in found.values()):  # psych keeps the numbers from before its rotation
        return part.take(list(found))
    order = sorted(found, key=lambda j: int(found[j][2]))
    numbers = [int(found[j][2]) for j in order]
    if numbers not in (list(range(len(order))), list(range(1, len(order) + 1))):
        raise InputError(
            f"{part.origin} holds {listing(part.table.columns[order])}. Components are compared from the first on: "
            "save them from PC1, with none left out or repeated."
        )
    return part.take(order)
