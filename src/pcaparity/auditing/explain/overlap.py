"""The rows and the columns that two prepared tables share. Tables from two datasets are lined up by their labels."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pcaparity.comparison.lineup.labels import match
from pcaparity.steps.names import named
from pcaparity.steps.prepared import ADDED, Positions, Prepared


class Lines(NamedTuple):
    """Some of the data's rows, or of its columns."""

    names: pd.Index
    positions: Positions

    @classmethod
    def rows(cls, x: Prepared, positions: Positions | None = None) -> "Lines":
        return cls(x.row_names, x.rows if positions is None else positions)

    @classmethod
    def columns(cls, x: Prepared) -> "Lines":
        return cls(x.column_names, x.columns)

    def shared_with(self, other: "Lines") -> tuple[Positions, Positions]:
        """Where the shared ones are among its own lines, and among the other's."""
        theirs = other.positions
        if self.names is not other.names:
            found = match(other.names, self.names)
            translation = np.full(len(other.names), ADDED - 1)
            translation[found.a] = found.b
            theirs = np.where(theirs == ADDED, ADDED, translation[theirs])
        return np.intersect1d(self.positions, theirs, return_indices=True)[1:]

    def are_those_of(self, other: "Lines") -> bool:
        return len(self.positions) == len(other.positions) == len(self.shared_with(other)[0])

    def describe_others(self, other: "Lines", noun: str) -> str:
        """Those that the other lacks, or ""."""
        rest = np.delete(self.positions, self.shared_with(other)[0])
        return named(self.names, rest[rest != ADDED], noun) if (rest != ADDED).any() else ""
