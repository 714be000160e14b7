"""Joining a sample sheet to a table by the names of the samples."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.exploration.labels import locate, take
from pcaparity.io.tables.roles import is_identifier_name
from pcaparity.io.tables.table import ROW_NAMES
from pcaparity.text import count, listing


@dataclass(frozen=True, eq=False)
class Joined:
    """A sheet's labels in the order of the table's rows, and the names that only one of the two has."""

    labels: pd.DataFrame
    table_column: str
    sheet_column: str
    only_in_table: tuple[str, ...]
    only_in_sheet: tuple[str, ...]

    @property
    def statement(self) -> list[str]:
        matched = len(self.labels) - len(self.only_in_table)
        unmatched = {"Not in the sample sheet": self.only_in_table, "Only in the sample sheet": self.only_in_sheet}
        return [
            f"Joined the sample sheet to {matched:,} of {count(len(self.labels), 'row')} by name: "
            f"its {_described(self.sheet_column)} to the table's {_described(self.table_column)}.",
            *(f"{title}: {listing(names, most=12)}." for title, names in unmatched.items() if names),
        ]


@dataclass(frozen=True, eq=False)
class _Pairing:
    """A column of the table and one of the sheet that share names. `places` gives each row's sheet row, or -1."""

    table_column: str
    sheet_column: str
    names: pd.Index
    sheet_names: pd.Index
    places: NDArray[np.intp]

    @property
    def matches(self) -> int:
        return int(np.count_nonzero(self.places >= 0))

    @property
    def option(self) -> str:
        return f"--join-on {shlex.quote(f'{self.table_column}={self.sheet_column}')}"

    def contradicts(self, other: _Pairing) -> bool:
        return bool(((self.places != other.places) & (self.places >= 0) & (other.places >= 0)).any())

    def is_by_names(self, first_in_sheet: str) -> bool:
        """Whether both columns hold names. Numbers also match a run order by chance, so for them headings decide."""
        if not _are_numbers(self.names[self.places >= 0]):
            return True
        if self.sheet_column == ROW_NAMES:
            return not _counts_rows(self.sheet_names)
        is_heading_of_names = self.sheet_column == self.table_column or is_identifier_name(self.sheet_column)
        return is_heading_of_names or (self.sheet_column == first_in_sheet and not self.names_are_small)

    @property
    def names_are_small(self) -> bool:
        """Whether the table's names are numbers that a count of the sheet's rows could reach."""
        return bool(pd.to_numeric(self.names[self.places >= 0]).max() <= len(self.sheet_names))


def join(
    sheet: pd.DataFrame, names: Mapping[str, pd.Index], rows: pd.Index, variables: pd.Index, join_on: str | None = None
) -> Joined:
    """By name, never by position. `names` holds the columns of the table that may name its `rows`."""
    keys = {str(heading): _as_names(pd.Index(column)) for heading, column in sheet.items()}
    names = {heading: text for heading, column in names.items() if (text := _as_names(column)).dropna().is_unique}
    if join_on is not None:
        names, keys = _asked_for(join_on, names, keys)
    pairings = list(_pairings(names, keys))
    _require_samples_in_rows(variables, keys, max((pairing.matches for pairing in pairings), default=0))
    if not names:
        raise InputError(
            "The table has no row names, and a sample sheet is joined by name, never by position. "
            "Give the table a first column of distinct sample names."
        )
    if not pairings:
        raise InputError(
            "No column of the sample sheet holds the table's row names "
            f"({listing(next(iter(names.values())), most=3)}). Give both files the same sample names."
        )
    by_names = pairings if join_on else [p for p in pairings if p.is_by_names(str(sheet.columns[0]))]
    if not by_names:
        raise _question("Only numbers match, and they may just count the rows", pairings)
    best = _unrivalled(by_names)
    if len(repeated := best.sheet_names[best.sheet_names.duplicated()].dropna().unique().intersection(best.names)):
        raise InputError(
            f"The sample sheet has duplicate names in its {_described(best.sheet_column)}: {listing(repeated)}. "
            "Give each sample one row."
        )
    unused = best.sheet_names.delete(best.places[best.places >= 0]).dropna()
    unmatched = (tuple(map(str, side)) for side in (best.names[best.places < 0], unused))
    return Joined(take(sheet, best.places, rows), best.table_column, best.sheet_column, *unmatched)


def _pairings(names: Mapping[str, pd.Index], keys: Mapping[str, pd.Index]) -> Iterator[_Pairing]:
    for table_column, ours in names.items():
        for sheet_column, theirs in keys.items():
            if ((places := _places(ours, theirs)) >= 0).any():
                yield _Pairing(table_column, sheet_column, ours, theirs, places)


def _unrivalled(pairings: list[_Pairing]) -> _Pairing:
    """The pairing with the most matches, unless another is as credible and pairs the rows differently."""

    def is_outranked(one: _Pairing) -> bool:
        has_other_names = any(other.table_column != ROW_NAMES for other in pairings)
        if one.table_column == ROW_NAMES and has_other_names and _counts_rows(one.names):
            return True
        same_names = [other for other in pairings if other.table_column == one.table_column and other is not one]
        return any(other.matches > 2 * one.matches for other in same_names)

    credible = [pairing for pairing in pairings if not is_outranked(pairing)]
    best = max(credible, key=lambda pairing: pairing.matches)
    if rivals := [pairing for pairing in credible if pairing.contradicts(best)]:
        raise _question("The sample sheet can be joined in ways that pair the rows differently", [best, *rivals])
    return best


def _question(problem: str, pairings: list[_Pairing]) -> InputError:
    options = " or ".join(f"{p.option} ({count(p.matches, 'match', 'matches')})" for p in pairings[:6])
    return InputError(f"{problem}. Say which columns name the samples, as TABLE=SHEET: {options}.")


def _asked_for(
    join_on: str, names: Mapping[str, pd.Index], keys: Mapping[str, pd.Index]
) -> tuple[dict[str, pd.Index], dict[str, pd.Index]]:
    """A lone heading is the sheet's, and the table's too if it has such a column."""
    ours, _, theirs = ("", "", join_on) if join_on in keys else join_on.rpartition("=")
    for heading, known, file in ((theirs, keys, "sample sheet"), (ours, ["", *names], "table")):
        if heading not in known:
            raise InputError(
                f"--join-on: the {file} has no column of names called {heading!r}. "
                f"It has {listing(filter(None, known), most=12) or 'none'}."
            )
    ours = ours or (theirs if theirs in names else "")
    return {ours: names[ours]} if ours else dict(names), {theirs: keys[theirs]}


def _require_samples_in_rows(variables: pd.Index, keys: Mapping[str, pd.Index], in_rows: int) -> None:
    in_variables = max(int(np.count_nonzero(_places(variables, key) >= 0)) for key in keys.values())
    if in_variables > in_rows:
        raise InputError(
            f"{count(in_variables, 'name')} in the sample sheet match the table's columns, not its rows. "
            "Samples must be in rows: add --transpose, or leave it out if you gave it."
        )


def _places(names: pd.Index, key: pd.Index) -> NDArray[np.intp]:
    """Where each name first stands in the key, or -1. A missing name matches nothing."""
    usable = np.flatnonzero(key.notna() & ~key.duplicated())
    return np.where(names.isna(), -1, np.append(usable, -1)[locate(names, key[usable])])  # type: ignore[no-any-return]


def _as_names(column: pd.Index) -> pd.Index:
    """As text. Whole numbers that a gap turned into floats are whole again."""
    return column.map(lambda name: str(name).removesuffix(".0") if isinstance(name, float) else str(name), "ignore")


def _are_numbers(names: pd.Index) -> bool:
    return all(str(name).isdecimal() for name in names)


def _counts_rows(names: pd.Index) -> bool:
    """Rising numbers: the row numbers of R or pandas, perhaps after a filter."""
    return _are_numbers(names) and bool(pd.to_numeric(names).is_monotonic_increasing)


def _described(column: str) -> str:
    return "row names" if column == ROW_NAMES else f"column {column!r}"
