"""A column that is no variable going in as one, as when a file's index is read as data."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import nan
from typing import Literal, Self

import numpy as np
import pandas as pd

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, data_column
from pcaparity.steps.prepared import ADDED, Prepared
from pcaparity.steps.selection.subsets import MOST_ANNOTATIONS
from pcaparity.steps.step import Aspect, Step


@dataclass(frozen=True)
class AddIndex(Step):
    """It holds a count of the rows, the row names, or the label column `name`: its numbers, or codes for its levels.

    Counts and codes begin at `start`.
    """

    kind: Literal["count", "row-names", "numbers", "codes"]
    start: int = 0
    name: str = ""
    last: bool = False

    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.0
    changes = Aspect.COLUMNS | Aspect.VALUES
    depends = Aspect.ROWS
    degree = nan

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        is_labelled = clues.columns is not None and clues.columns[0] == ADDED
        if x.is_sparse or not (is_labelled or clues.n_columns in (None, len(x.columns) + 1)):
            return
        # Loadings show that there is such a column, and its place matters only to unlabelled ones.
        unseen = 1.4 * (clues.n_columns is None)
        places = (False,) if is_labelled or clues.n_columns is None else (False, True)
        variants = [(0.0, cls("count")), (0.5, cls("count", 1))]
        variants += [(0.1, cls("row-names"))] * (
            not isinstance(x.row_names, pd.RangeIndex) and _are_numbers(x.row_names)
        )
        for name, column in islice(x.annotations.items(), MOST_ANNOTATIONS):
            as_codes = [(0.2, cls("codes", 0, name)), (0.7, cls("codes", 1, name))]
            variants += [(0.2, cls("numbers", 0, name))] if _are_numbers(column) else as_codes
        yield from (
            (unseen + rarity + 0.3 * last, replace(step, last=last)) for rarity, step in variants for last in places
        )

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or x.pairwise is not None or (self.name and self.name not in x.annotations):
            return None
        if not np.isfinite(column := self._column(x)).all():
            return None
        at = len(x.columns) if self.last else 0
        gaps = None if x.gaps is None else np.insert(x.gaps, at, False, axis=1)
        values = np.column_stack([x.values, column] if self.last else [column, x.values])
        return x.with_values(values, columns=np.insert(x.columns, at, ADDED), gaps=gaps)

    def describe(self, x: Prepared) -> str:
        held = {
            "count": f"the row numbers, from {self.start},",
            "row-names": "the row names",
            "numbers": f"the column {self.name!r}",
            "codes": f"the codes of {self.name!r}",
        }
        return f"took {held[self.kind]} as one more variable"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        labels, less = data_column(x, self.name), " - 1" * (not self.start)
        python, r = {
            "count": (f"np.arange(len(x)) + {self.start}.0", f"seq_len(nrow(x)){less}"),
            "row-names": ("x.index.astype(float)", "as.numeric(rownames(x))"),
            "numbers": (f"{labels.python}.astype(float)", f"as.numeric({labels.r})"),
            "codes": (
                f"pd.factorize({labels.python}.astype(str), sort=True)[0] + {self.start}.0",
                f'match({labels.r}, sort(unique(as.character({labels.r})), method = "radix")){less}',
            ),
        }[self.kind]
        place, columns = ("x.shape[1]", f"x, index = {r}") if self.last else ("0", f"index = {r}, x")
        yield CodePair(f'x.insert({place}, "index", {python}, allow_duplicates=True)', f"x <- cbind({columns})")

    @property
    def choice(self) -> Hashable:
        return replace(self, last=False)

    def _column(self, x: Prepared) -> Floats:
        if self.kind == "count":
            return np.arange(len(x.rows), dtype=float) + self.start  # type: ignore[no-any-return]
        labels = np.asarray(x.row_names if self.kind == "row-names" else x.annotations[self.name])[x.rows]
        if self.kind == "codes":
            return np.asarray(pd.factorize(labels.astype(str), sort=True)[0] + self.start, float)
        return np.asarray(pd.to_numeric(labels.astype(str), errors="coerce"), float)


def _are_numbers(labels: pd.Index | pd.Series) -> bool:
    """Judged by the first one: `apply` looks at them all."""
    try:
        float(str(labels.array[0] if isinstance(labels, pd.Series) else labels[0]))
    except ValueError:
        return False
    return True
