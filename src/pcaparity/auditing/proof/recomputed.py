"""What R's `prcomp` gives for a prepared table: the answer that a result is held against."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pcaparity.auditing.conventions.forms import Terms
from pcaparity.auditing.reported import TABLES
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.numerics.costs import leading_is_far_quicker
from pcaparity.result import PCAResult, Route, signed_root
from pcaparity.stats.eigen import descending_eigen
from pcaparity.stats.moments import cor, cov
from pcaparity.stats.prcomp import prcomp
from pcaparity.stats.prcomp_irlba import prcomp_irlba
from pcaparity.steps.prepared import Mask, Positions, Prepared
from pcaparity.steps.scaling import Scaling

_NULL = 1e-12  # of the first sdev: an SVD leaves less than this where there is no variance
_SPARE_COMPONENTS = 2  # to show whether the last one needed is tied with the next


@dataclass(frozen=True, eq=False)
class Recomputed:
    """`total` is the root of all the variance, and `n` counts the rows that the PCA learnt from.

    `sdev` has every component, unless the table is so large that only the leading ones were computed. `shown` has the
    lines of the scores or the loadings that an excerpt is held against. Where a solver's own error has been recomputed,
    `own_sdev` is what it reports and `accurate` is the right answer.
    """

    sdev: Floats
    loadings: Floats
    scores: Floats
    center: Floats
    scale: Floats
    total: float
    n: int
    source: Prepared
    route: Route = "svd"
    shown: Mapping[str, Positions] = field(default_factory=dict)
    own_sdev: Floats | None = None
    accurate: Recomputed | None = None

    @property
    def null_sdev(self) -> float:
        return float(_NULL * self.sdev[0])

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.sdev > self.null_sdev))

    @property
    def is_whole(self) -> bool:
        """Whether it has every component."""
        return len(self.sdev) >= min(self.n - 1, len(self.loadings))

    @property
    def most_components(self) -> int:
        return self.rank if self.is_whole else min(self.n - 1, len(self.loadings))

    @property
    def is_plain(self) -> bool:
        """Whether its scores are the projections of equally weighted rows that it learnt from, on unit loadings."""
        x = self.source
        return x.weights is None and x.loading_divisors is None and x.projection == "centred"

    def times(self, vectors: Floats) -> Floats:
        """The centred and scaled table times a matrix."""
        weights = vectors / self.scale[:, None]
        return np.asarray(self.source.times(weights) - self.center @ weights)

    def transposed_times(self, vectors: Floats) -> Floats:
        product = self.source.transposed_times(vectors) - np.outer(self.center, vectors.sum(axis=0))
        return np.asarray(product / self.scale[:, None])

    @cached_property
    def offset(self) -> float:
        """The length of the centre, in the units of the scores."""
        return float(column_norms((self.center / self.scale)[:, None])[0])

    def values(self, width: int = 0) -> Floats:
        """The sdev, with zeros up to `width`: an eigensolver reports more null components than an SVD."""
        sdev = self.sdev if self.own_sdev is None else self.own_sdev
        return np.concatenate([sdev, np.zeros(max(0, width - len(sdev)))])

    def values_at(self, places: Positions) -> Floats:
        return self.values(int(places.max()) + 1)[places]

    def showing(self, shown: Mapping[str, Positions]) -> Recomputed:
        return replace(self, shown=shown) if shown else self

    def table(self, quantity: str, width: int = 0) -> Floats:
        """The lines of the quantity that are shown."""
        whole = self.whole(quantity, width)
        return whole[self.shown[quantity]] if quantity in self.shown else whole

    def whole(self, quantity: str, width: int = 0) -> Floats:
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

        s = factor * self.values_at(places)
        weights = self.source.weights
        unbiased = self.n - 1 if weights is None else self.n - float(weights @ weights) / self.n
        return Terms(s, factor * self.sdev, factor * self.total, self.n, len(self.loadings), unbiased, spread, arrow)

    @cached_property
    def _score_lengths(self) -> Floats:
        return column_norms(self.table("scores"))

    @cached_property
    def _spread(self) -> Floats:
        return np.asarray(column_norms(self.scores - self.scores.mean(axis=0)) / np.sqrt(self.n))


def components_to_compute(x: Prepared, needed: int) -> int | None:
    """None where all of them cost little more than those `needed`. A sparse table is not made dense for them."""
    k = needed + _SPARE_COMPONENTS
    is_few = k < min(x.statistics.n, len(x.columns))
    return k if is_few and ((x.is_sparse and 4 * k < min(x.shape)) or leading_is_far_quicker(*x.shape, k)) else None


def recompute(x: Prepared, scaling: Scaling, k: int | None) -> Recomputed | None:
    """The first k components, or all. None if the recipe has no answer, as when nothing varies."""
    if x.pairwise is not None:
        return _pairwise(x, x.pairwise, scaled=scaling.scale == "sd")
    center, scale, statistics = scaling.centers(x), scaling.scales(x), x.statistics
    values = x.values if k and x.is_sparse and x.weights is None else x.dense()
    if not statistics.spread.any() or values is None:
        return None
    options: dict[str, Any] = {"center": scaling.center == "mean" or center, "scale": scale}
    if x.weights is not None:
        values, options["center"] = (values - center)[x.weights > 0] * np.sqrt(x.weights[x.weights > 0, None]), False
    elif values is x.values and x.shift is not None:
        options["center"] = center - x.shift
    fit = prcomp_irlba(values, n=k, **options) if k else prcomp(values, **options)
    lengths = np.hypot(statistics.spread, (statistics.mean - center) * np.sqrt(statistics.n)) / scale
    total = float(column_norms(lengths[:, None])[0] / np.sqrt(statistics.n - 1))
    answer = Recomputed(
        fit.sdev.to_numpy(), fit.rotation.to_numpy(), fit.x.to_numpy(), center, scale, total, statistics.n, x
    )
    return answer if answer.is_plain else _as_reported(answer, x, scaling)


def _as_reported(answer: Recomputed, x: Prepared, scaling: Scaling) -> Recomputed:
    """With scores for every row, taken as the recipe takes them."""
    vectors = answer.loadings
    if x.projection == "centred":
        scores = answer.times(vectors)
    elif x.projection == "separately" and x.weights is not None:
        scores, others = answer.times(vectors), np.flatnonzero(x.weights == 0)
        own = replace(x, weights=1 - x.weights)
        weights = vectors / scaling.scales(own)[:, None]
        scores[others] = x.times(weights)[others] - scaling.centers(own) @ weights
    else:
        scores = x.times(vectors / answer.scale[:, None] if x.projection == "scaled" else vectors)
    return replace(
        answer, scores=scores, loadings=vectors if x.loading_divisors is None else vectors / x.loading_divisors[:, None]
    )


def _pairwise(x: Prepared, gaps: Mask, *, scaled: bool) -> Recomputed | None:
    mean, spread = x.statistics.mean, x.statistics.spread
    if scaled and not spread.all():
        return None
    moments = (cor if scaled else cov)(np.where(gaps, np.nan, x.values), use="pairwise").to_numpy()
    if not np.isfinite(moments).all():
        return None
    variances, vectors = descending_eigen(moments)
    scale = spread / np.sqrt((~gaps).sum(axis=0) - 1) if scaled else np.ones(len(variances))
    sdev, scores = signed_root(variances), (x.values - mean) / scale @ vectors
    return Recomputed(sdev, vectors, scores, mean, scale, float(np.sqrt(variances.sum())), len(x.rows), x, "eigen")
