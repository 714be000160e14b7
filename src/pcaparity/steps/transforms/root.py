"""A root of every cell. The square root of proportions is Hellinger's transform."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.statistics import with_cells
from pcaparity.steps.step import Aspect, Step

_ROOTS = {2: (0.0, "square"), 3: (1.2, "cube"), 4: (1.2, "fourth")}
_NOT_COUNTS = 1.2


@dataclass(frozen=True)
class Root(Step):
    index: int = 2

    cause = "power-transform"
    omitted = "took no roots"
    rarity = 1.1
    changes = Aspect.VALUES
    depends = Aspect.VALUES

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.is_non_negative:
            yield from ((rarity + _NOT_COUNTS * (not clues.has_counts), cls(k)) for k, (rarity, _) in _ROOTS.items())

    def apply(self, x: Prepared) -> Prepared | None:
        cells = x.values.data if x.is_sparse else x.values
        if x.shift is not None or np.fmin.reduce(cells, axis=None) < 0:
            return None
        roots = cells ** (1 / self.index)
        return x.with_values(with_cells(x.values, roots) if x.is_sparse else roots)

    def describe(self, x: Prepared) -> str:
        return f"took {_ROOTS[self.index][1]} roots"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", f"np.{self.call('x')}", "sqrt(x)" if self.index == 2 else f"x^(1 / {self.index})")

    def call(self, table: str) -> str:
        """In NumPy's terms, which for a square root are R's too."""
        return f"sqrt({table})" if self.index == 2 else f"power({table}, 1 / {self.index})"
