"""Putting a result together from tables whose quantities are known, each turned the right way round."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.loose.geometry import cell_errors, is_orthogonal
from pcaparity.io.results.loose.names import (
    QUANTITIES,
    SPECTRUM,
    component_number,
    is_position,
    names_components,
    quantity_named,
)
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.places import components_only, in_common_places
from pcaparity.result import PCAResult
from pcaparity.stats.printing import SHARE_DECIMALS
from pcaparity.text import listing

_SHORT_HEADINGS = {"var": "variances", "ratio": "proportions", "prop": "proportions", "pct": "proportions"}
_WIDEST_SUMMARY = 6  # a table with more columns is data, even if one of them is called "sd"
_LARGEST_SHARE = 1.01  # a share above 1, by more than rounding explains, is a percentage


@np.errstate(all="ignore")
def quantities_of(part: Part, named: str) -> dict[str, Part]:
    """What a table holds whose name says `named`. One of variances may have their shares beside them, or instead."""
    return (spectrum_in(part) if named in SPECTRUM else {}) or {named: part}


def spectrum_in(part: Part) -> dict[str, Part]:
    """The columns or rows that are headed as a quantity, as in R's `summary` or FactoMineR's `eig`."""
    for way in (part, part.transposed()):
        if way.table.shape[1] <= _WIDEST_SUMMARY:
            labels = reversed(list(enumerate(way.table.columns)))
            found = {_quantity_heading(label, way.values[:, j]): j for j, label in labels}
            if kept := {name: found[name] for name in SPECTRUM if name in found}:
                totals = _running_totals(way) if "proportions" in kept else {}
                beside = way.only([*kept.values(), *(j for j, agrees in totals.items() if agrees)]).beside
                wrong = listing(way.table.columns[j] for j, agrees in totals.items() if not agrees)
                way = replace(way, beside=beside, contradicted_by="" if all(totals.values()) else wrong)
                return {name: _as_r_rounds(way.take([j])) for name, j in kept.items()}
    return {}


def _running_totals(part: Part) -> dict[int, bool]:
    """The cumulative columns, and whether each adds up the shares or another column, be it in percent or not."""
    numbers = [component_number(label) or i + 1 for i, label in enumerate(part.table.index)]
    if part.extents[0] and part.extents[0].tail:
        return {}
    # The step to a component is known only if the one before it is shown.
    is_known = np.diff(numbers, prepend=0) == 1
    is_known[0] &= names_components(part.table.index) or part.table.index[0] in (0, 1)
    columns = [_as_r_rounds(part.take([j])) for j in range(part.table.shape[1])]

    def adds_up(total: Part, terms: Part) -> bool:
        steps, errors = np.diff(total.values[:, 0], prepend=0), cell_errors(total)[:, 0]
        errors = errors + np.r_[0, errors[:-1]]
        return any(
            (np.abs(steps - unit * terms.values[:, 0]) <= errors + unit * cell_errors(terms)[:, 0])[is_known].all()
            for unit in (1, 100, 0.01)
        )

    return {
        j: any(adds_up(total, terms) for terms in columns if terms is not total)
        for j, total in enumerate(columns)
        if is_known.any() and re.match("(?i)cum", str(part.table.columns[j]))
    }


def _quantity_heading(label: object, values: np.ndarray) -> str | None:
    """A short heading such as 'var' may head anything, so it counts only above numbers that fall throughout."""
    falls = len(values) > 1 and values[-1] >= 0 and (np.diff(values) < 0).all()
    short = _SHORT_HEADINGS.get(str(label).lower()) if falls else None
    return None if label == "values" else quantity_named(label) or short


def _as_r_rounds(column: Part) -> Part:
    """The summary of a prcomp rounds the shares, and printing or saving them with fewer decimals rounds them again."""
    on_grid = np.allclose(column.values, column.values.round(SHARE_DECIMALS), rtol=0, atol=np.finfo(float).eps)
    if column.table.columns[0] not in ("Proportion of Variance", "Cumulative Proportion") or not on_grid:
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
    given, places, cut = in_common_places(given)
    beside = (name for part in given.values() for name in part.beside)
    known["unchecked"] = dict.fromkeys([*known.get("unchecked", ()), *beside, *cut])
    known.setdefault("contradicted_by", max((part.contradicted_by for part in given.values()), default=""))
    known.setdefault("places", places)
    known.setdefault(
        "excerpts",
        {name: lines for name in ("loadings", "scores") if name in given and (lines := given[name].extents[0])},
    )
    if any(part.is_float32 for part in given.values()):
        known.setdefault("precision", "float32")
    known.setdefault("rounding", {name: part.rounding for name, part in given.items()})
    result = PCAResult(**{name: part.table for name, part in given.items()}, **known)
    if "sdev" in given and "variances" in parts:
        roots = held_part(assemble({"variances": parts["variances"]}), "sdev")
        require_agreement(given["sdev"], replace(roots, origin=parts["variances"].origin), "sdev")
    return result


def held_part(result: PCAResult, quantity: str) -> Part:
    """A quantity that the result holds, with its rounding."""
    table = pd.DataFrame(getattr(result, quantity))
    rounding = result.rounding.get(quantity, np.zeros(1))
    rounding = np.broadcast_to(rounding.reshape(len(rounding), -1), table.shape)
    return Part(table, rounding, quantity).as_lines(result.excerpts.get(quantity))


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
    # broom's "percent" holds shares, so that word alone decides nothing.
    percent = re.search("(?i)%|percent.|.percent", str(row.table.index[0])) or (row.values > _LARGEST_SHARE).any()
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
    if part.is_upright or (across and not down):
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
