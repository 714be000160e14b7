"""Storing the data as float32, for a PCA that may itself run in float64."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step


@dataclass(frozen=True)
class SinglePrecision(Step):
    cause = "float32"
    omitted = "kept the data in float64"
    rarity = 3.0
    changes = Aspect.VALUES
    depends = Aspect.VALUES
    can_come_earlier = False

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if not clues.is_rounded:
            yield 0.0, cls()

    def apply(self, x: Prepared) -> Prepared | None:
        rounded = x.values.astype(np.float32).astype(float)
        return None if abs(rounded - x.values).max() == 0 else x.with_values(rounded, x.shift)

    def describe(self, x: Prepared) -> str:
        return "rounded the data to float32"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield CodePair(
            'x = x.astype("float32").astype(float)', 'x[] <- readBin(writeBin(c(x), raw(), 4), "double", length(x), 4)'
        )
