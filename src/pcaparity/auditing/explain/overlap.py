"""The rows and the columns that two prepared tables share. Tables from two datasets are lined up by their labels."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pcaparity.comparison.lineup.labels import match
from pcaparity.steps.names import named
from pcaparity.steps.prepared import ADDED, UNPAIRED, Dataset, Positions, Prepared


class Lines(NamedTuple):
    """Some of the data's rows, or of its columns."""

    names: pd.Index
    positions: Positions
    dataset: Dataset

    @classmethod
    def rows(cls, x: Prepared, positions: Positions | None = None) -> Lines:
        return cls(x.row_names, x.rows if positions is None else positions, x.dataset)

    @classmethod
    def columns(cls, x: Prepared, positions: Positions | None = None) -> Lines:
        return cls(x.column_names, x.columns if positions is None else positions, x.dataset)

    def shared_with(self, other: Lines) -> tuple[Positions, Positions]:
        """Where the shared ones are among its own lines, and among the other's."""
        theirs = other.positions
        if self.names is not other.names:
            own, others = self._pairs(other)
            translation = np.full(len(other.names), UNPAIRED)
            translation[others] = own
            theirs = np.where(theirs == ADDED, ADDED, translation[theirs])
        return np.intersect1d(self.positions, theirs, return_indices=True)[1:]

    def _pairs(self, other: Lines) -> tuple[Positions, Positions]:
        """Positions in its own dataset and in the other's, by counterparts where there are any, or else by label."""
        for first, second, order in ((self, other, 1), (other, self, -1)):
            for known in (first.dataset.row_counterparts, first.dataset.column_counterparts):
                if known is not None and known.names is second.names and len(known.positions) == len(first.names):
                    paired = np.flatnonzero(known.positions != UNPAIRED)
                    own, others = (paired, known.positions[paired])[::order]
                    return own, others
        found = match(other.names, self.names)
        return found.b, found.a

    def are_those_of(self, other: Lines) -> bool:
        return len(self.positions) == len(other.positions) == len(self.shared_with(other)[0])

    def describe_others(self, other: Lines, noun: str) -> str:
        """Those that the other lacks, or ""."""
        rest = np.delete(self.positions, self.shared_with(other)[0])
        return named(self.names, rest[rest != ADDED], noun) if (rest != ADDED).any() else ""
