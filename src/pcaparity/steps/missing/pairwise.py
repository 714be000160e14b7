"""Pairwise deletion: each covariance comes from the rows that have both values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count


@dataclass(frozen=True)
class Pairwise(Step):
    """An incomplete row is scored with each missing cell at its column's mean."""

    cause = "missing-values"
    omitted = "had no missing cells"
    rarity = 0.3
    changes = Aspect.GAPS | Aspect.VALUES
    depends = Aspect.ROWS | Aspect.VALUES
    can_come_earlier = False

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.gaps is not None:
            yield 0.0, cls()

    def apply(self, x: Prepared) -> Prepared | None:
        if x.gaps is None or x.weights is not None or not np.isfinite(x.statistics.mean).all():
            return None
        return x.with_values(np.where(x.gaps, x.statistics.mean, x.values), gaps=None, pairwise=x.gaps)

    def describe(self, x: Prepared) -> str:
        cells = count(x.missing_cells, "missing cell")
        return f"took each covariance from the rows that have both values, around {cells} (pairwise deletion)"

    def code(self, x: Prepared) -> Iterable[CodePair]:
        return ()

    def pca_code(self, x: Prepared, scaling: Scaling) -> list[CodePair]:
        scaled = scaling.scale == "sd"
        moment = "cor" if scaled else "cov"
        lines = [
            assign("e", f'pp.eigen(pp.{moment}(x, use="pairwise"))', f'eigen({moment}(x, use = "pairwise"))'),
            assign("z", f"pp.scale(x, scale={scaled})", f"scale(x, scale = {str(scaled).upper()})"),
            CodePair("z = z.fillna(0)", "z[is.na(z)] <- 0"),
        ]
        python, r = "e.values", "e$values"
        if scaled and scaling.ddof == 0:
            lines.append(assign("z", "z * np.sqrt(len(x) / (len(x) - 1))", "z * sqrt(nrow(x) / (nrow(x) - 1))"))
            python, r = f"{python} * len(x) / (len(x) - 1)", f"{r} * nrow(x) / (nrow(x) - 1)"
        fit = assign(
            "fit",
            f"pp.PCAResult(variances={python}, loadings=e.vectors, scores=z @ e.vectors)",
            f"list(sdev = sign(e$values) * sqrt(abs({r})), rotation = e$vectors, x = z %*% e$vectors)",
        )
        return [*lines, fit]
