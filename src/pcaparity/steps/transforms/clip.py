"""Capping scaled values, as Seurat and scanpy do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.statistics import with_cells
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_CAPS = {10: 0.0, 3: 0.4, 5: 0.5, 2: 1.0, 4: 1.0, 2.5: 1.2, 6: 1.4, 3.5: 1.8, 8: 1.8, 1.5: 2, 7: 2, 1: 2.2, 20: 2.2}


@dataclass(frozen=True)
class Clip(Step):
    cap: float
    both_tails: bool = True

    cause = "clipping"
    omitted = "did not cap any values"
    rarity = 0.15
    changes = Aspect.VALUES
    depends = Aspect.VALUES
    can_come_earlier = False

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if not x.standardized:
            return
        below, above = _reach(x)
        for cap, rarity in _CAPS.items():
            yield from [(rarity, cls(cap))] * (max(below, above) > cap)
            yield from [(rarity + 0.3, cls(cap, both_tails=False))] * (min(below, above) > cap)

    def is_reached(self, x: Prepared) -> bool:
        below, above = _reach(x)
        return max(above, below * self.both_tails) > self.cap

    def apply(self, x: Prepared) -> Prepared | None:
        if not x.standardized or not self.is_reached(x):
            return None
        # A sparse table stays sparse if the cap leaves alone the cells that it does not store.
        if x.shift is not None and self._floor <= x.shift.min() and x.shift.max() <= self.cap:
            shift = x.shift[x.values.indices]
            return x.with_values(
                with_cells(x.values, x.values.data.clip(self._floor - shift, self.cap - shift)), x.shift
            )
        values = x.dense()
        return None if values is None else x.with_values(values.clip(self._floor, self.cap))

    @property
    def parameter(self) -> float | None:
        return self.cap

    def with_parameter(self, value: float) -> Self:
        return replace(self, cap=value)

    def describe(self, x: Prepared) -> str:
        cells = x.values if x.shift is None else x.values.data + x.shift[x.values.indices]
        capped = int(np.count_nonzero((cells > self.cap) | (cells < self._floor)))
        if x.shift is not None:
            unstored = len(x.rows) - np.bincount(x.values.indices, minlength=len(x.columns))
            capped += int(unstored[(x.shift > self.cap) | (x.shift < self._floor)].sum())
        return f"capped {count(capped, 'scaled value')} at {'±' if self.both_tails else '+'}{self.cap:g}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        cap = number(self.cap)
        if self.both_tails:
            yield assign("x", f"x.clip(-{cap}, {cap})", f"pmax(pmin(x, {cap}), -{cap})")
        else:
            yield assign("x", f"x.clip(upper={cap})", f"pmin(x, {cap})")

    @property
    def _floor(self) -> float:
        return -self.cap if self.both_tails else -np.inf


def _reach(x: Prepared) -> tuple[float, float]:
    """How far the values go below and above zero."""
    lowest, highest = x.statistics.limits
    return -float(np.fmin.reduce(lowest)), float(np.fmax.reduce(highest))
