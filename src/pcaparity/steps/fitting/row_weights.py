"""Rows that count unequally, as with FactoMineR's `row.w` or `cov.wt`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.covariates import Covariate, covariates
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Aspect, Step


@dataclass(frozen=True)
class RowWeights(Step):
    """The weights are rescaled to add up to the number of rows."""

    covariate: Covariate

    cause = "weights"
    omitted = "used no weights"
    rarity = 0.7
    changes = Aspect.NOTHING
    depends = Aspect.NOTHING

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        yield from ((0.0, cls(covariate)) for covariate in covariates(x) if not covariate.is_factor)

    def apply(self, x: Prepared) -> Prepared | None:
        if x.weights is not None or x.gaps is not None or x.standardized or not self.covariate.exists_in(x):
            return None
        weights = self.covariate.design(x)[:, 0]
        is_usable = (weights > 0).all() and np.ptp(weights) > 0
        return replace(x, weights=weights / weights.mean()) if is_usable else None

    def describe(self, x: Prepared) -> str:
        return f"weighted the rows by {self.covariate.describe(x)}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        weights = self.covariate.code(x)
        yield assign("w", weights.python, weights.r)
        yield assign("w", "w / w.mean()", "w / mean(w)")

    def pca_code(self, x: Prepared, scaling: Scaling) -> list[CodePair]:
        lines = [assign("z", "x - w @ x / len(x)", "sweep(x, 2, colMeans(w * x))")]
        if scaling.scale == "sd":
            python, r = (f"({n} - 1)" if scaling.ddof else n for n in ("len(x)", "nrow(x)"))
            lines.append(
                assign("z", f"z / np.sqrt(w @ z**2 / {python})", f'sweep(z, 2, sqrt(colSums(w * z^2) / {r}), "/")')
            )
        return [
            *lines,
            assign("fit", "pp.prcomp(z.mul(np.sqrt(w), axis=0), center=False)", "prcomp(z * sqrt(w), center = FALSE)"),
            CodePair("fit = fit.result.replace(scores=fit.predict(z))", "fit$x <- z %*% fit$rotation"),
        ]
