"""Keeping the variants whose minor allele is common enough, as PLINK's `--maf` does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import Mask, Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_FREQUENCIES = {0.05: 0.0, 0.01: 0.0, 0.1: 0.3, 0.02: 0.5, 0.03: 0.8, 0.2: 0.8}
_ROUND_OFF = 1e-9  # A frequency that equals the threshold passes.


@dataclass(frozen=True)
class KeepCommonVariants(Step):
    least: float

    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.3
    changes = Aspect.COLUMNS
    depends = Aspect.ROWS | Aspect.VALUES
    can_come_earlier = False
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.has_dosages:
            yield from ((rarity, cls(least)) for least, rarity in _FREQUENCIES.items())

    def apply(self, x: Prepared) -> Prepared | None:
        return x.take_columns(np.flatnonzero(self._kept(x)))

    def describe(self, x: Prepared) -> str:
        kept = f"{int(self._kept(x).sum()):,} of {count(len(x.columns), 'column')}"
        return f"kept the {kept} whose minor allele frequency is at least {self.least:g}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        least = f"{number(self.least)} - {number(_ROUND_OFF)}"
        yield assign("f", "x.mean().to_numpy() / 2", "colMeans(x, na.rm = TRUE) / 2")
        yield assign("x", f"x.loc[:, np.minimum(f, 1 - f) >= {least}]", f"x[, pmin(f, 1 - f) >= {least}, drop = FALSE]")

    def _kept(self, x: Prepared) -> Mask:
        frequencies = x.statistics.mean / 2
        return np.asarray(np.minimum(frequencies, 1 - frequencies) >= self.least - _ROUND_OFF)
