"""Cheap tests that rule most recipes out before anything is decomposed.

Whatever form and order a result's vectors come in, each is an eigenvector of Z'Z (loadings) or ZZ' (scores), and
rotated ones still span an invariant subspace. Testing that takes two passes over the matrix for all scalings at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcaparity.auditing.matrix import Matrix
from pcaparity.auditing.recipe import Scaling
from pcaparity.auditing.side import Numbers, Side
from pcaparity.numerics.blocks import Floats, column_norms

_MOST_ROTATED = 12  # more components than this count as rotated only if they are visibly oblique


@dataclass(frozen=True)
class Misfit:
    """`distance` ranks the recipes that fail: 0 is a perfect fit."""

    passed: bool
    distance: float


class Screen:
    def __init__(self, side: Side) -> None:
        self._side = side
        self._floor = 1e-9 if side.precision == "float64" else 1e-4
        usable = {q: v for q, v in side.vectors.items() if np.isfinite(v.blur[_leading(side, v)])}
        self._quantity = min(usable, key=lambda q: usable[q].blur[_leading(side, usable[q])], default=None)
        if self._quantity is not None:
            vectors = usable[self._quantity]
            first = _leading(side, vectors)
            self._vector = vectors.values[:, first] / vectors.sizes[first]
            self._blur = float(vectors.blur[first])
            self._oblique = any(map(is_oblique, side.vectors.values()))
            self._span = _span(vectors) if self._oblique or 1 < vectors.width <= _MOST_ROTATED else None

    def __call__(self, matrix: Matrix, scalings: Sequence[Scaling]) -> list[Misfit]:
        n = len(matrix.rows)
        offsets = np.column_stack([matrix.mean - matrix.center(scaling) for scaling in scalings])
        weights = 1 / np.column_stack([matrix.scale(scaling) for scaling in scalings])
        weights /= column_norms(weights * np.hypot(matrix.spread[:, None], offsets * np.sqrt(n)))  # Z'Z now has trace 1
        if self._quantity is not None:
            residuals, distances, allowed = self._residuals(matrix.centred, offsets, weights)
        elif self._side.spectrum is not None:
            residuals, distances, allowed = self._spectra(matrix, offsets, weights, self._side.spectrum)
        else:
            return [Misfit(False, np.inf)] * len(scalings)
        # Removing a large mean leaves its round-off behind.
        allowed += self._floor + 64 * self._side.epsilon * np.sqrt(n) * column_norms(weights * matrix.mean[:, None])
        distances = np.nan_to_num(distances, nan=np.inf)
        return [Misfit(bool(r <= a), float(d)) for r, a, d in zip(residuals, allowed, distances, strict=True)]

    def _residuals(self, centred: Floats, offsets: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        def forward(v: Floats) -> Floats:
            return np.asarray(centred @ (weights * v) + (offsets * weights * v).sum(axis=0))

        def back(u: Floats) -> Floats:
            return np.asarray(weights * ((u.T @ centred).T + offsets * u.sum(axis=0)))

        vector = self._vector[:, None]
        image = back(forward(vector)) if self._quantity == "loadings" else forward(back(vector))
        span = self._span
        if span is None or (span.shape[1] >= min(len(centred) - 1, centred.shape[1]) and not self._oblique):
            span = vector  # all the components together span everything, which would rule nothing out
        residuals = column_norms(image - span @ (span.T @ image))
        return (
            residuals,
            residuals / column_norms(image),
            np.full(len(residuals), 4 * self._blur * np.sqrt(span.shape[1])),
        )

    def _spectra(
        self, matrix: Matrix, offsets: Floats, weights: Floats, told: Numbers
    ) -> tuple[Floats, Floats, Floats]:
        """Compares the shape of the spectrum, since every form multiplies it by some constant."""
        falling = np.argsort(-told.values[0])[: min(matrix.values.shape)]
        shape = told.values[0, falling].clip(0) / told.values[0, falling[0]]
        slack = (told.slack[falling] + shape * told.slack[falling[0]]) / told.values[0, falling[0]]
        values = np.linalg.eigvalsh(np.nan_to_num(_products(matrix, offsets, weights)))[:, ::-1][:, : len(shape)]
        ratios = values.clip(0) / values[:, :1]
        # sdev is a root of the variances; proportions are shares of that root, its square or its fourth power.
        powers = (0.5,) if "sdev" in self._side.numbers else (0.5, 1.0, 2.0)
        errors = np.array([np.abs(ratios**power - shape) for power in powers])
        residuals = (errors - 2 * slack).max(axis=2).min(axis=0)
        return residuals, errors.max(axis=2).min(axis=0), np.full(len(residuals), 30 * np.sqrt(self._side.epsilon))


def is_oblique(vectors: Numbers) -> bool:
    """Whether the leading columns that say anything are clearly not at right angles."""
    sharp = np.flatnonzero((vectors.blur < 0.1) & (vectors.sizes > 1e-3 * np.nanmax(vectors.sizes)))[:4]
    unit = vectors.values[:, sharp] / vectors.sizes[sharp]
    blur = vectors.blur[sharp]
    return bool((np.abs(np.triu(unit.T @ unit, 1)) > 1e-3 + blur + blur[:, None]).any())


def _leading(side: Side, vectors: Numbers) -> int:
    """The column of most variance, as far as the result shows it."""
    sizes = (side.spectrum or side.numbers.get("scores") or vectors).sizes[: vectors.width]
    return int(np.argmax(np.nan_to_num(sizes) > 0.9 * np.nanmax(sizes)))


def _span(vectors: Numbers) -> Floats:
    usable = np.isfinite(vectors.blur) & np.isfinite(vectors.sizes)
    return np.asarray(np.linalg.qr(vectors.values[:, usable] / vectors.sizes[usable])[0])


def _products(matrix: Matrix, offsets: Floats, weights: Floats) -> Floats:
    """For each scaling, Z'Z or ZZ', whichever is smaller."""
    n, p = matrix.values.shape
    if n < p:
        tables = ((matrix.centred + o) * w for o, w in zip(offsets.T, weights.T, strict=True))
        return np.array([z @ z.T for z in tables])
    w, shift = weights.T, (offsets * weights).T
    return np.asarray(matrix.scatter * w[:, :, None] * w[:, None] + n * shift[:, :, None] * shift[:, None])
