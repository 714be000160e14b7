"""Joining a sample sheet to a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.exploration.labels import locate, take
from pcaparity.text import count, listing


@dataclass(frozen=True, eq=False)
class Joined:
    """A sheet's labels in the order of the table's rows, and the names that only one of the two has."""

    labels: pd.DataFrame
    only_in_table: tuple[str, ...]
    only_in_sheet: tuple[str, ...]

    @property
    def statement(self) -> list[str]:
        matched = len(self.labels) - len(self.only_in_table)
        unmatched = {"Not in the sample sheet": self.only_in_table, "Only in the sample sheet": self.only_in_sheet}
        return [
            f"Joined the sample sheet to {matched:,} of {count(len(self.labels), 'row')} by name.",
            *(f"{title}: {listing(names, most=12)}." for title, names in unmatched.items() if names),
        ]


def join(sheet: pd.DataFrame, rows: pd.Index, variables: pd.Index) -> Joined:
    """By name, never by position. The names are the sheet's row names, or the column that holds the most of them."""
    keys = [sheet.index, *(pd.Index(column) for _, column in sheet.items())]
    nameless = rows.dtype.kind == "i"  # names from a file are text
    in_rows = [0 if nameless else _matches(rows, key) for key in keys]
    in_variables = max((_matches(variables, key) for key in keys), default=0)
    if in_variables > max(in_rows, default=0):
        raise InputError(
            f"{count(in_variables, 'name')} in the sample sheet match the table's columns, not its rows. "
            "Samples must be in rows: add --transpose, or leave it out if you gave it."
        )
    if nameless:
        raise InputError(
            "The table has no row names, and a sample sheet is joined by name, never by position. "
            "Give the table a first column of sample names."
        )
    if not any(in_rows):
        raise InputError(
            f"No column of the sample sheet holds the table's row names ({listing(rows, most=3)}). "
            "Give both files the same sample names."
        )
    key = keys[int(np.argmax(in_rows))]
    places = locate(rows, key)
    unused = key.delete(places[places >= 0])
    return Joined(take(sheet, places, rows), tuple(map(str, rows[places < 0])), tuple(map(str, unused)))


def _matches(names: pd.Index, key: pd.Index) -> int:
    return int(np.count_nonzero(locate(names, key.dropna().map(str).unique()) >= 0))
