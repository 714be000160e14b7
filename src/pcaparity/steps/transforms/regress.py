"""Replacing each column by its residuals from a linear model, as Seurat's `vars.to.regress` and scanpy's
`regress_out` do."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps import regression
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.covariates import Covariate, covariates, measures
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import listing

# Scores of residuals owe nothing to the covariate, or a little if the residuals were capped. By chance alone, a
# covariate explains about 1/n of them.
_SHARE_OF_CHANCE, _LEFT_BY_CAPPING = 0.1, 1e-4
_MOST_GUESSED = 6


@dataclass(frozen=True)
class RegressOut(Step):
    covariates: tuple[Covariate, ...]

    cause = "regressed-out"
    omitted = "did not regress anything out"
    rarity = 0.3
    changes = Aspect.VALUES
    depends = Aspect.ROWS | Aspect.VALUES
    earlier_rarity = 0.6

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if not (known := [*(measures(x) if clues.has_counts else ()), *covariates(x)]):
            return
        if (scores := clues.scores_of(x)) is None:
            yield from ((1.6, cls((covariate,))) for covariate in known[:_MOST_GUESSED])
            return
        clues.spend(len(known) * len(x.rows))
        leading = scores.take(np.s_[:, : regression.COMPONENTS])
        rounding = float(leading.relative_error.max())
        absent = [c for c in known if _is_absent(c.design(x), leading.values / leading.lengths, rounding)]
        yield from ((0.2 * (len(absent) > 1), cls((covariate,))) for covariate in absent)
        # A factor includes its own codes as numbers.
        together = tuple({(covariate.kind, covariate.key): covariate for covariate in absent}.values())
        yield from [(0.1, cls(together))] * (len(together) > 1)
        # One covariate can look absent only because it correlates with another.
        if len(together) > 2:
            yield from ((0.3, cls(rest)) for rest in combinations(together, len(together) - 1))
        if together and x.expressed is not None:
            yield 0.3, cls(tuple(replace(covariate, filtered=False) for covariate in together))

    def apply(self, x: Prepared) -> Prepared | None:
        if x.gaps is not None or x.weights is not None or not all(c.exists_in(x) for c in self.covariates):
            return None
        basis = _basis(np.column_stack([covariate.design(x) for covariate in self.covariates]))
        if basis is None or (values := x.dense()) is None:
            return None
        fitted = basis @ x.transposed_times(basis).T
        fitted += x.statistics.mean
        return x.with_values(np.subtract(values, fitted, out=fitted))

    @property
    def choice(self) -> Hashable:
        return frozenset(replace(covariate, filtered=True) for covariate in self.covariates)

    def describe(self, x: Prepared) -> str:
        return f"regressed {listing((c.describe(x) for c in self.covariates), quote=False)} out of every column"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        terms = [covariate.code(x) for covariate in self.covariates]
        python, r = ", ".join(term.python for term in terms), ", ".join(term.r for term in terms)
        yield assign("design", f"np.column_stack([np.ones(len(x)), {python}])", f"cbind(1, {r})")
        yield CodePair("x = x - design @ np.linalg.lstsq(design, x)[0]", "x[] <- qr.resid(qr(design), x)")


def _basis(design: Floats) -> Floats | None:
    """Orthonormal, for the centred columns. None if a value is missing, or nothing varies."""
    centred = design - design.mean(axis=0)
    if not np.isfinite(centred).all() or not (varies := np.ptp(design, axis=0) > 0).any():
        return None
    vectors, values, _ = np.linalg.svd(centred[:, varies] / column_norms(centred[:, varies]), full_matrices=False)
    return np.asarray(vectors[:, values > 1e-9])


def _is_absent(design: Floats, unit_scores: Floats, rounding: float) -> bool:
    if (basis := _basis(design)) is None:
        return False
    explained = ((basis.T @ unit_scores) ** 2).mean()
    return bool(explained <= max(_SHARE_OF_CHANCE / len(design), _LEFT_BY_CAPPING, rounding**2))
