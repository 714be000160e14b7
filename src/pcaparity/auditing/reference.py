"""What R's `prcomp` gives for a prepared matrix: the answer that a result is held against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcaparity.auditing.forms import Terms
from pcaparity.auditing.matrix import Matrix
from pcaparity.auditing.recipe import Preparation, Scaling
from pcaparity.auditing.side import VECTORS
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult, Route
from pcaparity.stats.eigen import descending_eigen
from pcaparity.stats.moments import cor, cov
from pcaparity.stats.prcomp import prcomp


@dataclass(frozen=True, eq=False)
class Reference:
    """`sdev` holds every component.

    Where a solver's own error has been recomputed, `leading` replaces its start and `accurate` is the right answer.
    """

    sdev: Floats
    loadings: Floats
    scores: Floats
    center: Floats
    scale: Floats
    route: Route = "svd"
    leading: Floats | None = None
    accurate: "Reference | None" = None

    @property
    def n(self) -> int:
        return len(self.scores)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.sdev > 1e-12 * self.sdev[0]))

    def vectors(self, quantity: str) -> Floats:
        return self.loadings if quantity == "loadings" else self.scores

    def values(self, width: int = 0) -> Floats:
        """The sdev, with zeros up to `width`: an eigensolver reports more null components than an SVD."""
        sdev = self.sdev if self.leading is None else self.leading
        return np.concatenate([sdev, np.zeros(max(0, width - len(sdev)))])

    @cached_property
    def total(self) -> float:
        """The root of the total variance. Pairwise deletion can make a variance negative."""
        relative = self.sdev / self.sdev[0]
        return float(self.sdev[0] * np.sqrt(relative @ np.abs(relative)))

    @cached_property
    def offset(self) -> float:
        """The size of the centre, in the units of the scores."""
        return float(column_norms((self.center / self.scale)[:, None])[0])

    def table(self, quantity: str, width: int) -> Floats:
        """The quantity as a Side holds it."""
        if quantity in VECTORS:
            return self.vectors(quantity)
        sdev = self.values(width)[None]
        return sdev if quantity == "sdev" else (sdev / self.total) * np.abs(sdev / self.total)

    def sizes(self, quantity: str, width: int) -> Floats:
        return self._score_sizes if quantity == "scores" else column_norms(self.table(quantity, width))

    def result(self, width: int) -> PCAResult:
        return PCAResult(
            sdev=self.values(width),
            proportions=self.table("proportions", width),
            loadings=self.loadings,
            scores=self.scores,
            center=self.center,
            scale=self.scale,
            route=self.route,
        )

    def terms(self, places: Positions, gain: float) -> Terms:
        """For the components at `places`, had the matrix been `gain` times as large."""

        def arrow() -> float:
            points = np.abs(self.scores[:, :2]).max(axis=0) / (
                self.sdev[: self.scores[:, :2].shape[1]] * np.sqrt(self.n)
            )
            return float(0.8 * (points / np.abs(self.loadings[:, :2]).max(axis=0)).min())

        def spread() -> tuple[Floats, Floats]:
            return gain * self._spread.take(places, mode="clip"), gain * (self.accurate or self)._spread

        s = gain * self.values(places.max() + 1)[places]
        return Terms(s, gain * self.sdev, gain * self.total, self.n, spread, arrow)

    @cached_property
    def _score_sizes(self) -> Floats:
        return column_norms(self.scores)

    @cached_property
    def _spread(self) -> Floats:
        return np.asarray(column_norms(self.scores - self.scores.mean(axis=0)) / np.sqrt(self.n))


def decompose(matrix: Matrix, preparation: Preparation, scaling: Scaling) -> Reference | None:
    """None if the recipe has no answer: nothing varies, or a pair of columns is never seen together."""
    center, scale = matrix.center(scaling), matrix.scale(scaling)
    if preparation.missing == "pairwise":
        return _pairwise(matrix, scaling, blank_scores=preparation.blank_scores)
    if not matrix.spread.any():
        return None
    fit = prcomp(matrix.values, center=scaling.center == "mean" or center, scale=scale)
    return Reference(fit.sdev.to_numpy(), fit.rotation.to_numpy(), fit.x.to_numpy(), center, scale)


def _pairwise(matrix: Matrix, scaling: Scaling, *, blank_scores: bool) -> Reference | None:
    """The scores are those of the rows with each missing cell at its column's mean; blank ones are zero."""
    assert matrix.filled is not None
    gappy = np.where(matrix.filled, np.nan, matrix.values)
    scaled = scaling.scale == "sd"
    if scaled and not matrix.spread.all():
        return None
    moments = (cor if scaled else cov)(gappy, use="pairwise").to_numpy()
    if not np.isfinite(moments).all():
        return None
    values, vectors = descending_eigen(moments)
    scale = matrix.spread / np.sqrt((~matrix.filled).sum(axis=0) - 1) if scaled else np.ones(len(values))
    sdev = np.copysign(np.sqrt(np.abs(values)), values)
    scores = (matrix.values - matrix.mean) / scale @ vectors
    scores[matrix.filled.any(axis=1) & blank_scores] = 0
    return Reference(sdev, vectors, scores, matrix.mean, scale, "eigen")
