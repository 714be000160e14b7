"""What R's `prcomp` gives for a prepared table: the answer that a result is held against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcaparity.auditing.conventions.forms import Terms
from pcaparity.auditing.reported import TABLES
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult, Route, signed_root
from pcaparity.stats.eigen import descending_eigen
from pcaparity.stats.moments import cor, cov
from pcaparity.stats.prcomp import prcomp
from pcaparity.steps.prepared import Mask, Positions, Prepared
from pcaparity.steps.scaling import Scaling

_NULL = 1e-12  # of the first sdev: an SVD leaves less than this where there is no variance


@dataclass(frozen=True, eq=False)
class Recomputed:
    """`total` is the root of all the variance, and `n` counts the rows that the PCA learnt from.

    Where a solver's own error has been recomputed, `own_sdev` is what it reports and `accurate` is the right answer.
    """

    sdev: Floats
    loadings: Floats
    scores: Floats
    center: Floats
    scale: Floats
    total: float
    n: int
    route: Route = "svd"
    own_sdev: Floats | None = None
    accurate: "Recomputed | None" = None

    @property
    def null_sdev(self) -> float:
        return float(_NULL * self.sdev[0])

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.sdev > self.null_sdev))

    @cached_property
    def offset(self) -> float:
        """The length of the centre, in the units of the scores."""
        return float(column_norms((self.center / self.scale)[:, None])[0])

    def values(self, width: int = 0) -> Floats:
        """The sdev, with zeros up to `width`: an eigensolver reports more null components than an SVD."""
        sdev = self.sdev if self.own_sdev is None else self.own_sdev
        return np.concatenate([sdev, np.zeros(max(0, width - len(sdev)))])

    def table(self, quantity: str, width: int = 0) -> Floats:
        """The quantity with a column for each component."""
        if quantity in TABLES:
            return self.loadings if quantity == "loadings" else self.scores
        sdev = self.values(width)[None]
        return sdev if quantity == "sdev" else (sdev / self.total) * np.abs(sdev / self.total)

    def lengths(self, quantity: str, width: int = 0) -> Floats:
        return self._score_lengths if quantity == "scores" else column_norms(self.table(quantity, width))

    def result(self, width: int = 0) -> PCAResult:
        return PCAResult(
            sdev=self.values(width),
            proportions=self.table("proportions", width),
            loadings=self.loadings,
            scores=self.scores,
            center=self.center,
            scale=self.scale,
            n_obs=self.n,
            route=self.route,
        )

    def terms(self, places: Positions, factor: float) -> Terms:
        """For the components at `places`, had the table been `factor` times as large."""

        def arrow() -> float:
            points = np.abs(self.scores[:, :2]).max(axis=0) / np.sqrt(self.n)
            reach = points / self.sdev[: len(points)] / np.abs(self.loadings[:, :2]).max(axis=0)
            return float(0.8 * reach.min())

        def spread() -> tuple[Floats, Floats]:
            return factor * self._spread.take(places, mode="clip"), factor * (self.accurate or self)._spread

        s = factor * self.values(places.max() + 1)[places]
        return Terms(s, factor * self.sdev, factor * self.total, self.n, spread, arrow)

    @cached_property
    def _score_lengths(self) -> Floats:
        return column_norms(self.scores)

    @cached_property
    def _spread(self) -> Floats:
        return np.asarray(column_norms(self.scores - self.scores.mean(axis=0)) / np.sqrt(self.n))


def recompute(x: Prepared, scaling: Scaling) -> Recomputed | None:
    """None if the recipe has no answer: nothing varies, or a pair of columns is never seen together."""
    if x.pairwise is not None:
        return _pairwise(x, x.pairwise, scaled=scaling.scale == "sd")
    if not x.statistics.spread.any() or (values := x.dense()) is None:
        return None
    center, scale = scaling.centers(x), scaling.scales(x)
    fit = prcomp(values, center=scaling.center == "mean" or center, scale=scale)
    sdev = fit.sdev.to_numpy()
    return Recomputed(sdev, fit.rotation.to_numpy(), fit.x.to_numpy(), center, scale, _total(sdev), len(values))


def _pairwise(x: Prepared, gaps: Mask, *, scaled: bool) -> Recomputed | None:
    mean, spread = x.statistics.mean, x.statistics.spread
    if scaled and not spread.all():
        return None
    moments = (cor if scaled else cov)(np.where(gaps, np.nan, x.values), use="pairwise").to_numpy()
    if not np.isfinite(moments).all():
        return None
    variances, vectors = descending_eigen(moments)
    scale = spread / np.sqrt((~gaps).sum(axis=0) - 1) if scaled else np.ones(len(variances))
    scores = (x.values[slice(None) if x.scored is None else x.scored] - mean) / scale @ vectors
    sdev = signed_root(variances)
    return Recomputed(sdev, vectors, scores, mean, scale, _total(sdev), len(x.rows), "eigen")


def _total(sdev: Floats) -> float:
    """Pairwise deletion can make a variance negative."""
    relative = sdev / sdev[0]
    return float(sdev[0] * np.sqrt(relative @ np.abs(relative)))
