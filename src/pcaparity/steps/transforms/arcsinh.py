"""Transforms that are logarithms for large values and gentler near zero: the arcsinh of cytometry, and DESeq2's VST."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import log, log2, nan
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.statistics import with_cells
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.log import Log

_COFACTORS = {5.0: 0.0, 1.0: 0.1, 150.0: 0.2}  # for mass cytometry, for none, and for flow cytometry


@dataclass(frozen=True)
class Arcsinh(Step):
    cofactor: float

    cause, omitted = Log.cause, Log.omitted
    rarity = 2.3
    changes = Aspect.VALUES
    depends = Aspect.VALUES
    degree = nan

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        return ((rarity, cls(cofactor)) for cofactor, rarity in _COFACTORS.items())

    def apply(self, x: Prepared) -> Prepared | None:
        if x.shift is not None:
            return None
        cells = np.arcsinh((x.values.data if x.is_sparse else x.values) / self.cofactor)
        return x.with_values(with_cells(x.values, cells) if x.is_sparse else cells)

    @property
    def parameter(self) -> float:
        return self.cofactor

    def with_parameter(self, value: float) -> Self:
        return replace(self, cofactor=value)

    def describe(self, x: Prepared) -> str:
        return f"took asinh(x / {self.cofactor:.6g})"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", f"np.arcsinh(x / {number(self.cofactor)})", f"asinh(x / {number(self.cofactor)})")


@dataclass(frozen=True)
class StabilizeVariance(Step):
    """The VST for counts whose dispersion is a + b / mean. It depends only on `dispersion`, which is a / (1 + b).

    That one number is fitted to the result, so DESeq2's own estimation of a and b need not be repeated.
    """

    dispersion: float = 0.05  # where the fit starts

    cause, omitted = Log.cause, Log.omitted
    rarity = 1.3
    changes = Aspect.VALUES
    depends = Aspect.VALUES
    can_come_earlier = False
    is_estimated = True
    work = 3
    degree = nan

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if clues.has_counts and x.normalized and not x.is_sparse:
            yield 0.0, cls()

    def apply(self, x: Prepared) -> Prepared | None:
        if x.is_sparse or not x.normalized or x.values.min() < 0:
            return None
        return x.with_values(np.arcsinh(np.sqrt(self.dispersion * x.values)) * (2 / log(2)) - log2(4 * self.dispersion))

    @property
    def parameter(self) -> float:
        return self.dispersion

    def with_parameter(self, value: float) -> Self:
        return replace(self, dispersion=value)

    def describe(self, x: Prepared) -> str:
        trend = f"asymptDisp / (1 + extraPois) = {self.dispersion:.6g}"
        return f"took DESeq2's variance-stabilising transform (vst, with {trend})"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("d", number(self.dispersion))
        yield assign(
            "x",
            "2 * np.arcsinh(np.sqrt(d * x)) / np.log(2) - np.log2(4 * d)",
            "2 * asinh(sqrt(d * x)) / log(2) - log2(4 * d)",
        )
