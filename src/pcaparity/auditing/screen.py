"""Cheap tests that rule most recipes out before anything is decomposed.

Whatever form and order a result's vectors come in, each is an eigenvector of Z'Z (loadings) or ZZ' (scores), and
rotated ones still span an invariant subspace. Testing that takes two passes over the matrix for all scalings at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pcaparity.auditing.matrix import BLOCK_CELLS, Matrix
from pcaparity.auditing.recipe import Scaling
from pcaparity.auditing.side import Numbers, Side
from pcaparity.numerics.blocks import Floats, column_norms, slices

_MOST_ROTATED = 12  # More components than this count as rotated only if they are visibly oblique.
_APPROXIMATE = 0.3  # the largest distance that an approximate solver leaves


@dataclass(frozen=True)
class Misfit:
    """`distance` ranks the recipes that fail, from 0 for a perfect fit. A `near` one may be right but inaccurate."""

    passed: bool
    near: bool
    distance: float


@dataclass(frozen=True, eq=False)
class _Probe:
    """A unit vector, how far rounding may have turned it, and the span of those that it may be mixed with."""

    quantity: str
    vector: Floats
    blur: float
    span: Floats | None = None


class Screen:
    def __init__(self, side: Side) -> None:
        self._side = side
        self._probes = list(_probes(side))

    def work(self, matrix: Matrix, scalings: Sequence[Scaling]) -> float:
        """In cells: a pass over the matrix for each probe, or else the products and their eigenvalues."""
        n, p = len(matrix.rows), len(matrix.columns)
        if self._probes:
            return n * p * len(self._probes)
        products = len({scaling.scale for scaling in scalings}) if n < p else 1
        return n * p * (1 + products * min(n, p) / 300) + len(scalings) * min(n, p) ** 2 * (4 + min(n, p) / 100)

    def __call__(self, matrix: Matrix, scalings: Sequence[Scaling]) -> list[Misfit]:
        side, (n, p) = self._side, matrix.values.shape
        centers = np.column_stack([matrix.center(scaling) for scaling in scalings])
        weights = 1 / np.column_stack([matrix.scale(scaling) for scaling in scalings])
        lengths = np.hypot(matrix.spread[:, None], (matrix.mean[:, None] - centers) * np.sqrt(n))
        weights /= column_norms(weights * lengths)  # Z'Z now has trace 1
        offsets = np.sqrt(n) * column_norms(weights * centers)
        # Removing a large mean leaves its round-off behind; forming X'X first, its square.
        allowed = np.sqrt(side.epsilon) / 4 + 64 * side.epsilon * offsets
        round_off = 1e-4 + side.epsilon * offsets**2 * (16 + np.sqrt(n))
        if self._probes:
            found = np.array([_residuals(probe, matrix, centers, weights) for probe in self._probes])
            excess, distances = np.fmin.reduce(found, axis=0)
        elif side.spectrum is not None:
            excess, distances = _spectra(side, side.spectrum, _products(matrix, scalings, centers, weights))
            allowed, round_off = allowed + 30 * np.sqrt(side.epsilon), np.sqrt(min(n, p) * (round_off - 1e-4)) + 1e-3
        else:
            return [Misfit(False, False, np.inf)] * len(scalings)
        is_cut = bool(side.vectors) and min(vectors.width for vectors in side.vectors.values()) < min(n - 1, p)
        near = (excess <= allowed + round_off) | (is_cut & (distances < _APPROXIMATE))
        distances = np.nan_to_num(distances, nan=np.inf)
        return list(map(Misfit, (excess <= allowed).tolist(), near.tolist(), distances.tolist()))


def _probes(side: Side) -> Iterator[_Probe]:
    """The leading column of the sharper table. A rotation that leaves it oblique keeps its singular vectors."""
    leading = {quantity: _leading(side, vectors) for quantity, vectors in side.vectors.items()}
    blurs = {quantity: float(side.numbers[quantity].blur[first]) for quantity, first in leading.items()}
    oblique = [quantity for quantity, vectors in side.vectors.items() if _is_oblique(vectors)]
    for quantity in sorted(filter(lambda q: blurs[q] < np.inf, blurs), key=lambda q: (q in oblique, blurs[q]))[:1]:
        vectors, first = side.numbers[quantity], leading[quantity]
        span = _span(vectors) if 1 < vectors.width <= _MOST_ROTATED else None
        yield _Probe(quantity, vectors.values[:, first] / vectors.sizes[first], blurs[quantity], span)
    for quantity in oblique[:1]:
        vectors = side.numbers[quantity]
        if np.isfinite(vectors.sizes).all():
            scaled = vectors.values / vectors.sizes.max()
            longest = scaled @ np.linalg.eigh(scaled.T @ scaled)[1][:, -1]
            yield _Probe(
                quantity, longest / np.linalg.norm(longest), np.linalg.norm(vectors.slack) / vectors.sizes.max()
            )


def _is_oblique(vectors: Numbers) -> bool:
    """Whether the first columns that say anything are clearly not at right angles."""
    sharp = np.flatnonzero((vectors.blur < 0.1) & (vectors.sizes > 1e-3 * np.fmax.reduce(vectors.sizes)))[:4]
    unit, blur = vectors.values[:, sharp] / vectors.sizes[sharp], vectors.blur[sharp]
    return bool((np.abs(np.triu(unit.T @ unit, 1)) > 1e-3 + blur + blur[:, None]).any())


def _leading(side: Side, vectors: Numbers) -> int:
    """The column of most variance, as far as the result shows it."""
    sizes = np.nan_to_num((side.spectrum or side.numbers.get("scores") or vectors).sizes[: vectors.width])
    return int(np.argmax(sizes > 0.9 * sizes.max()))


def _span(vectors: Numbers) -> Floats:
    usable = np.isfinite(vectors.blur) & np.isfinite(vectors.sizes)
    return np.asarray(np.linalg.qr(vectors.values[:, usable] / vectors.sizes[usable])[0])


def _residuals(probe: _Probe, matrix: Matrix, centers: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each scaling, how far the probe's image leaves its span: beyond what rounding allows, and as an angle."""

    def forward(v: Floats) -> Floats:
        return np.asarray(matrix.values @ (weights * v) - (centers * weights * v).sum(axis=0))

    def back(u: Floats) -> Floats:
        return np.asarray(weights * ((u.T @ matrix.values).T - centers * u.sum(axis=0)))

    vector, span = probe.vector[:, None], probe.span
    image = back(forward(vector)) if probe.quantity == "loadings" else forward(back(vector))
    if span is None or span.shape[1] >= min(len(matrix.rows) - 1, len(matrix.columns)):
        span = vector  # all the components together span everything, which would rule nothing out
    residuals = column_norms(image - span @ (span.T @ image))
    return residuals - 4 * probe.blur * np.sqrt(span.shape[1]), residuals / column_norms(image)


def _spectra(side: Side, told: Numbers, products: Floats) -> tuple[Floats, Floats]:
    """The same for the shape of the spectrum. Its size depends on the form."""
    falling = np.argsort(-told.values[0])[: products.shape[1]]
    first = told.values[0, falling[0]]
    shape = told.values[0, falling].clip(0) / first
    slack = (told.slack[falling] + shape * told.slack[falling[0]]) / first
    values = np.linalg.eigvalsh(np.nan_to_num(products, posinf=0, neginf=0))[:, ::-1][:, : len(shape)]
    # sdev is a root of the variances; proportions are shares of that root, its square or its fourth power.
    powers = (0.5,) if "sdev" in side.numbers else (0.5, 1.0, 2.0)
    errors = np.array([np.abs((values.clip(0) / values[:, :1]) ** power - shape) for power in powers])
    return (errors - 2 * slack).max(axis=2).min(axis=0), errors.max(axis=2).min(axis=0)


def _products(matrix: Matrix, scalings: Sequence[Scaling], centers: Floats, weights: Floats) -> Floats:
    """For each scaling Z'Z or ZZ', whichever is smaller, up to a constant."""
    n, p = matrix.values.shape
    offsets, w = matrix.mean - centers.T, weights.T
    if n >= p:
        shift = offsets * w
        return np.asarray(matrix.scatter * w[:, :, None] * w[:, None] + n * shift[:, :, None] * shift[:, None])
    products, crosses = np.zeros((len(scalings), n, n)), np.zeros((len(scalings), n))
    scales = np.array([scaling.scale for scaling in scalings])
    by_scale = [np.flatnonzero(scales == scale) for scale in np.unique(scales)]  # One product serves every centre.
    for columns in slices(range(p), max(n, BLOCK_CELLS // n)):
        centred = matrix.values[:, columns] - matrix.mean[columns]
        for alike in by_scale:
            z = centred * w[alike[0], columns]
            shifts = offsets[alike, columns] * w[alike[0], columns]
            crosses[alike] += shifts @ z.T + (shifts**2).sum(axis=1, keepdims=True) / 2
            products[alike] += z @ z.T
    return products + crosses[:, None] + crosses[:, :, None]
