"""Centring and scaling by the sd, where another step follows. Otherwise they are the PCA's own `Scaling`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, learning_rows
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import LEAVE_CONSTANT_COLUMNS, Scaling, sd_code
from pcaparity.steps.statistics import with_cells
from pcaparity.steps.step import Aspect, Step


@dataclass(frozen=True)
class Standardize(Step):
    """The sd divides by n - `ddof`. A constant column becomes zero."""

    ddof: int = 1

    cause = "scaling"
    omitted = "did not scale the columns"
    rarity = 1.05
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.VALUES
    earlier_rarity = 0.6
    work = 4  # with the limits of its columns, which a cap needs
    degree = 0

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        yield from ((0.0, cls(1)), (0.0, cls(0)))

    def apply(self, x: Prepared) -> Prepared | None:
        mean, sd = x.statistics.mean, x.statistics.sd(self.ddof)
        factors = 1 / np.where(sd > 0, sd, 1.0)
        if x.is_sparse:
            stored = with_cells(x.values, x.values.data * factors[x.values.indices])
            return x.with_values(stored, ((0 if x.shift is None else x.shift) - mean) * factors, standardized=True)
        centred = x.values - mean
        return x.with_values(np.multiply(centred, factors, out=centred), standardized=True)

    def describe(self, x: Prepared) -> str:
        return f"removed the column means and {Scaling('mean', 'sd', self.ddof).describe_scale()}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        table = learning_rows(x)
        sd = sd_code(table, self.ddof, has_gaps=x.gaps is not None)
        yield assign("scales", sd.python, sd.r)
        if not x.statistics.spread.all():
            yield LEAVE_CONSTANT_COLUMNS
        center = "TRUE" if table.r == "x" else f"colMeans({table.r}, na.rm = TRUE)"
        yield assign("x", f"(x - {table.python}.mean()) / scales", f"scale(x, {center}, scales)")
