"""A result from the members of a folder, a workbook, an archive, an R list or a printout."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pcaparity.errors import InputError
from pcaparity.io.results.loose.assembly import assemble, quantities_of, spectrum_in
from pcaparity.io.results.loose.names import SPECTRUM, names_components
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.readings import either_way_round, from_table
from pcaparity.io.results.loose.unnamed import ROLES, as_candidate, could_be_components, roles_found
from pcaparity.result import PCAResult, UnidentifiedTable
from pcaparity.text import listing


@dataclass(frozen=True)
class Member:
    """`part` is None if it is no table of numbers. `quantity` is what its name says that it holds.

    `depth` counts the lists or files that it lies within. Of two members named for one quantity, the outer is taken.
    """

    name: str
    part: Part | None
    quantity: str | None = None
    depth: int = 0


def holds_r_scores(title: str, titles: Iterable[str]) -> bool:
    """x is R's name for the scores, and everyone's for the data. It is the scores only beside R's `rotation`."""
    return title == "x" and {"rotation", "scores"} & set(titles) == {"rotation"}


def from_members(members: Sequence[Member], fit: PCAResult | None = None, **known: Any) -> PCAResult | None:
    """The result, or None if no member holds part of one. `fit` is a whole fit that lay among them.

    Every member ends as a quantity of the result, as `unidentified`, or as `unchecked`.
    """
    parts, others = _named_parts(members, fit)
    candidates = {member.name: table for member in others if member.part and (table := as_candidate(member.part))}
    found = roles_found(candidates, _joined(parts, fit))
    for role, name in found.items():
        parts[role] = candidates.pop(name)
        others = [member for member in others if member.name != name]
    if not parts and not fit and len(candidates) == 1:
        only = next(member for member in others if member.name in candidates)
        with suppress(InputError):  # The only table is read as it would be in a file of its own.
            return from_table(
                only.part or candidates[only.name],
                unchecked=[each.name for each in others if each is not only],
                **known,
            )
    if (result := _joined(parts, fit)) is None:
        return None
    unidentified = {
        name: UnidentifiedTable(part.table, part.rounding)
        for name, part in candidates.items()
        if could_be_components(part, result)
    }
    unchecked = [member.name for member in others if member.name not in unidentified]
    result = result.replace(unidentified=unidentified, unchecked=[*result.unchecked, *unchecked], **known)
    return either_way_round(result, found["loadings"]) if "loadings" in found else result


def _named_parts(members: Sequence[Member], fit: PCAResult | None) -> tuple[dict[str, Part], list[Member]]:
    """The quantities that names and headings give, and the members that gave none."""
    taken = set()
    if fit:
        taken = {role for role in ROLES if getattr(fit, role) is not None} | set(SPECTRUM)
    parts: dict[str, Part] = {}
    named: dict[str, Member] = {}
    others = []
    for member in sorted(members, key=lambda member: (member.quantity is None, member.depth)):
        found = {}
        if member.part and member.quantity:
            role = "loadings" if member.quantity == "components" else member.quantity
            first = named.setdefault(role, member)
            if first is not member and first.depth == member.depth and role not in taken:
                raise InputError(f"{listing([first.name, member.name])} both seem to hold {role}. Keep one.")
            if first is member and role not in taken:
                found = quantities_of(member.part, member.quantity)
        elif member.part and not fit and _is_summary(member.name, member.part):
            found = spectrum_in(member.part)
        # A quantity's own table wins over a copy of it in another.
        found = {name: part for name, part in found.items() if name == member.quantity or name not in parts}
        parts |= found
        if not found:
            others.append(member)
    return parts, others


def _is_summary(name: str, part: Part) -> bool:
    """Whether it is by component. A column called "sd" in a table by variable is no sdev."""
    labels = part.table.index, part.table.columns
    return name.lower().startswith(("importance", "summary")) or any(map(names_components, labels))


def _joined(parts: dict[str, Part], fit: PCAResult | None) -> PCAResult | None:
    if not parts:
        return fit
    result = assemble(parts)
    if not fit:
        return result
    added = {role: table for role in ROLES if (table := getattr(result, role)) is not None}
    return fit.replace(
        **added, rounding=result.rounding, excerpts=result.excerpts, unchecked=[*fit.unchecked, *result.unchecked]
    )
