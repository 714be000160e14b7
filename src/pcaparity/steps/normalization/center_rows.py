"""Removing each row's mean or median. After a logarithm, the first is the centred log-ratio (CLR) transform."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step

_SUM_OF_LOADINGS = 1e-4  # Centred rows give loadings that add up to zero. Round-off in float32 leaves less than this.
_LEAST_FOR_MEDIAN = 10  # columns. Medians are removed from log intensities, not from a few measurements.


@dataclass(frozen=True)
class CenterRows(Step):
    by: Literal["mean", "median"] = "mean"

    cause = "normalization"
    omitted = "did not normalise the rows"
    rarity = 0.3
    changes = Aspect.VALUES
    depends = Aspect.COLUMNS | Aspect.VALUES
    earlier_rarity = 1.0

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if len(x.columns) < 3:
            return
        is_shown = False
        if (loadings := clues.loadings) is not None:
            allowed = loadings.bounds[:, 0].sum() + _SUM_OF_LOADINGS * loadings.lengths[0]
            is_shown = abs(loadings.values[:, 0].sum()) <= allowed
        yield 0.0 if is_shown else 0.6 if clues.has_counts and not x.is_sparse else 2.2, cls()
        yield from [(1.6, cls("median"))] * (len(x.columns) >= _LEAST_FOR_MEDIAN and not x.is_sparse)

    def apply(self, x: Prepared) -> Prepared | None:
        # Centring would undo a row's offset, so the recipe without that normalisation gives the same table.
        if (x.has_row_offsets and not x.standardized) or (values := x.dense()) is None:
            return None
        if self.by == "median":
            return x.with_values(values - (np.median if x.gaps is None else np.nanmedian)(values, axis=1)[:, None])
        present = len(x.columns) - (0 if x.gaps is None else x.gaps.sum(axis=1))
        return x.with_values(values - (x.row_totals() / present)[:, None])

    def describe(self, x: Prepared) -> str:
        return f"removed each row's {self.by}" + ", as the centred log-ratio (CLR) does" * (self.by == "mean")

    def code(self, x: Prepared) -> Iterator[CodePair]:
        r = "rowMeans(x, na.rm = TRUE)" if self.by == "mean" else "apply(x, 1, median, na.rm = TRUE)"
        yield assign("x", f"x.sub(x.{self.by}(axis=1).to_numpy(), axis=0)", f"x - {r}")
