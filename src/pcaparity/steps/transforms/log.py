"""A logarithm of every cell."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import e, log
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import GLANCE, Prepared
from pcaparity.steps.statistics import with_cells
from pcaparity.steps.step import Aspect, Step

_PSEUDOCOUNTS = {1.0: 0.0, 0.0: 0.0, 0.5: 1.5, 0.1: 2.2, 0.01: 2.5, 1e-3: 2.6, 1e-6: 2.6, 2.0: 2.6, 10.0: 2.6, 5.0: 2.8}
_OF_COUNTS = 0.5  # Counts need a pseudocount, and their tools differ in it.
_FOR_ZEROS = {0.5: 0.8, 1.0: 0.9, 0.65: 1.2}  # times the least value above zero
BASES = {e: 0.0, 2.0: 0.0, 10.0: 0.1}
_FUNCTIONS = {e: np.log, 2.0: np.log2, 10.0: np.log10}


@dataclass(frozen=True)
class Log(Step):
    """log(x + `pseudocount`) to the base e, 2 or 10. With `only_zeros`, it is added to the zeros alone."""

    pseudocount: float
    base: float = e
    only_zeros: bool = False

    cause = "log-transform"
    omitted = "took no logarithm"
    rarity = 1.0
    changes = Aspect.VALUES
    depends = Aspect.VALUES
    any_multiple = "any base gives this result"

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        lowest = np.fmin.reduce(x.head(GLANCE), axis=None)
        yield from (
            (rarity * (_OF_COUNTS if clues.has_counts else 1), cls(added))
            for added, rarity in _PSEUDOCOUNTS.items()
            if not lowest <= -added
        )
        if lowest == 0 and (cells := x.values.data if x.is_sparse else x.values).any():
            least = float(cells.min(where=cells > 0, initial=np.inf))
            for share, rarity in _FOR_ZEROS.items():
                yield rarity + (not x.has_counts), cls(share * least, only_zeros=True)

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse and x.shift is None:
            return self._of_sparse(x)
        values = x.dense()
        if values is None or not self._allows(np.fmin.reduce(values, axis=None)):
            return None
        shifted = values + (self.pseudocount * (values == 0) if self.only_zeros else self.pseudocount)
        logs = _FUNCTIONS[self.base](shifted, out=shifted)
        return x.with_values(logs, has_row_offsets=x.normalized and not self.pseudocount)

    @property
    def parameter(self) -> float | None:
        return self.pseudocount or None

    def with_parameter(self, value: float) -> Self:
        return replace(self, pseudocount=value)

    def describe(self, x: Prepared) -> str:
        if self.only_zeros:
            return f"replaced the zeros by {self.pseudocount:.6g} and took {Log(0.0, self.base).call('x')}"
        return f"took {replace(self, pseudocount=float(f'{self.pseudocount:.6g}')).call('x')}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", f"np.{self.call('x')}", self.call("x"))

    def multiples(self) -> Iterator[tuple[float, Self, float]]:
        return ((rarity, replace(self, base=base), log(self.base) / log(base)) for base, rarity in BASES.items())

    def call(self, table: str) -> str:
        added = f" + {number(self.pseudocount)}" * bool(self.pseudocount) + f" * ({table} == 0)" * self.only_zeros
        return f"{_FUNCTIONS[self.base].__name__}({table}{added})"

    def _allows(self, lowest: float) -> bool:
        return lowest == 0 if self.only_zeros else not lowest <= -self.pseudocount

    def _of_sparse(self, x: Prepared) -> Prepared | None:
        """log(x + c) is log1p(x / c) + log(c), and the first term is zero where x is."""
        if not self._allows(x.values.data.min(initial=0.0)):
            return None
        ratios = x.values.data / self.pseudocount
        logs = np.log(ratios + (ratios == 0)) if self.only_zeros else np.log1p(ratios, out=ratios)
        stored = with_cells(x.values, np.divide(logs, log(self.base), out=logs))
        shift = log(self.pseudocount, self.base)
        return x.with_values(stored, np.full(len(x.columns), shift) if shift else None)
