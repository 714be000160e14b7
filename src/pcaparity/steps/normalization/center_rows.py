"""Removing each row's mean. After a logarithm that is the centred log-ratio (CLR) transform."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step

_SUM_OF_LOADINGS = 1e-4  # Centred rows give loadings that add up to zero. Round-off in float32 leaves less than this.


@dataclass(frozen=True)
class CenterRows(Step):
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

    def apply(self, x: Prepared) -> Prepared | None:
        # Centring would undo a row's offset, so the recipe without that normalisation gives the same table.
        if (x.has_row_offsets and not x.standardized) or (values := x.dense()) is None:
            return None
        present = len(x.columns) - (0 if x.gaps is None else x.gaps.sum(axis=1))
        return x.with_values(values - (x.row_totals() / present)[:, None])

    def describe(self, x: Prepared) -> str:
        return "removed each row's mean, as the centred log-ratio (CLR) does"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield assign("x", "x.sub(x.mean(axis=1).to_numpy(), axis=0)", "x - rowMeans(x, na.rm = TRUE)")
