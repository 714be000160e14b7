"""Taking the columns as the observations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import ADDED, Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count


@dataclass(frozen=True)
class Transpose(Step):
    cause = "transposed-input"
    omitted = "took the table's {rows} as the observations"
    rarity = 0.0
    changes = Aspect.ROWS | Aspect.COLUMNS
    depends = Aspect.NOTHING

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterable[tuple[float, Self]]:
        """Nothing: a result's labels and shapes settle which way round the table went in, before any search."""
        return ()

    def apply(self, x: Prepared) -> Prepared | None:
        if x.weights is not None or x.pairwise is not None or ADDED in x.columns or len(x.columns) < 2:
            return None
        values = x.values if x.shift is None else x.dense()
        if values is None:
            return None
        turned = values.T if isinstance(values, np.ndarray) else values.T.tocsr()
        gaps = None if x.gaps is None else x.gaps.T
        return replace(x, values=turned, rows=x.columns, columns=x.rows, shift=None, gaps=gaps, transposed=True)

    def describe(self, x: Prepared) -> str:
        return f"took the table transposed, with its {count(len(x.columns), 'column')} as the observations"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", "x.T", "t(x)")
