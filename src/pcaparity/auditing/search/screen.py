"""Cheap tests that rule most recipes out before anything is decomposed.

Whatever form and order a result's vectors come in, each is an eigenvector of Z'Z (loadings) or ZZ' (scores), and
rotated ones still span an invariant subspace. Testing that takes two passes over the table for all scalings at once.
A recipe that passes must still be proved, so nothing here can make a wrong one count.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pcaparity.auditing.proof.allowances import is_orthogonal
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.search.placement import Placement
from pcaparity.comparison.bounds.round_off import cancellation
from pcaparity.numerics.blocks import Floats, column_norms, slices
from pcaparity.steps.clues import Rounded
from pcaparity.steps.prepared import Positions, Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.statistics import BLOCK_CELLS, DenseStatistics

# These only steer the search. Too strict a value leaves a result unexplained, and too loose a one costs time.
_MOST_ROTATED = 12  # More components than this count as rotated only if they are visibly oblique.
_APPROXIMATE = 0.3  # the largest distance that an approximate solver leaves
_PAIRWISE = 0.7  # the largest distance between a PCA of pairwise covariances and the table with its gaps filled
_CENTRING_EPSILONS = 64  # of round-off that removing a mean leaves, at the size of that mean
_EIGENVALUE_ROOTS = 30  # times the root of epsilon: the error of a small sdev that is taken from cross-products
_NEAR_VECTOR, _NEAR_SPECTRUM = 1e-4, 1e-3  # A recipe that fails by less gets a look for an inaccurate solver.
_CLEAR_ERROR, _CLEAR_LENGTH = 0.1, 1e-3  # A column has a clear direction with less relative error, and more length.
_OBLIQUE = 1e-3  # a cosine between two such columns that neither round-off nor a solver explains
_NEARLY_LARGEST = 0.9  # of the largest column. The first that is this large is taken for PC1.


@dataclass(frozen=True)
class Misfit:
    """`distance` ranks the recipes that fail, from 0 for a perfect fit. A `near` one may be right but inaccurate."""

    passed: bool
    near: bool
    distance: float


@dataclass(frozen=True, eq=False)
class _Probe:
    """A unit vector, the angle by which rounding may have turned it, and the span that it may be mixed within."""

    quantity: str
    vector: Floats
    angle: float
    span: Floats | None = None


@dataclass(frozen=True, eq=False)
class _Scaled:
    """Z for several scalings at once: a column of `centers` and of `factors` for each. Each Z'Z has trace 1."""

    x: Prepared
    centers: Floats
    factors: Floats

    @classmethod
    def of(cls, x: Prepared, scalings: Sequence[Scaling]) -> _Scaled:
        statistics = x.statistics
        centers = np.column_stack([scaling.centers(x) for scaling in scalings])
        factors = 1 / np.column_stack([scaling.scales(x) for scaling in scalings])
        lengths = np.hypot(statistics.spread[:, None], (statistics.mean[:, None] - centers) * np.sqrt(statistics.n))
        return cls(x, centers, factors / column_norms(factors * lengths))

    def times(self, v: Floats) -> Floats:
        return np.asarray(self.x.times(self.factors * v) - (self.centers * self.factors * v).sum(axis=0))

    def transposed_times(self, u: Floats) -> Floats:
        u = u if self.x.weights is None else u * self.x.weights[:, None]
        return np.asarray(self.factors * (self.x.transposed_times(u) - self.centers * u.sum(axis=0)))


class Screen:
    def __init__(self, placement: Placement) -> None:
        self._placement, self._side = placement, placement.side
        self._probes = list(_probes(self._side))

    @cached_property
    def _centred_probes(self) -> list[_Probe]:
        """For scores that were taken without removing the centre."""
        scores = self._side.whole_tables.get("scores")
        centred = (
            {} if scores is None else {"scores": Rounded(scores.values - scores.values.mean(axis=0), scores.rounding)}
        )
        has_loadings = "loadings" in self._side.whole_tables
        side = replace(
            self._side, quantities={"loadings": self._side.quantities["loadings"]} if has_loadings else centred
        )
        return list(_probes(side))

    def work(self, x: Prepared, scalings: Sequence[Scaling]) -> float:
        """In cells: a pass over the table for each probe, or else the cross-products and their eigenvalues."""
        n, p = x.shape
        if self._probes:
            return float(x.values.size * len(self._probes))
        products = len({scaling.scale for scaling in scalings}) if n < p else 1
        return n * p * (1 + products * min(n, p) / 300) + len(scalings) * min(n, p) ** 2 * (4 + min(n, p) / 100)

    def __call__(self, x: Prepared, scalings: Sequence[Scaling]) -> list[Misfit]:
        side, (n, p), z = self._side, x.shape, _Scaled.of(x, scalings)
        offsets = np.sqrt(n) * column_norms(z.factors * z.centers)
        # Removing a large mean leaves its round-off behind. Forming X'X first leaves the square of that.
        allowed = np.sqrt(side.epsilon) / 4 + _CENTRING_EPSILONS * side.epsilon * offsets
        cancelled = cancellation(side.precision, n, 1.0) * offsets**2
        if x.projection in ("raw", "separately") and "loadings" not in side.whole_tables:
            return _untested(scalings)  # Such scores are no eigenvectors of anything.
        if probes := self._probes if x.projection == "centred" else self._centred_probes:
            excess, distances = np.fmin.reduce(np.array([_residuals(probe, z) for probe in probes]), axis=0)
            round_off = cancelled + _NEAR_VECTOR
        elif (products := _cross_products(z, scalings)) is not None:
            excess, distances = _of_few_numbers(side, z, products, self._placement.shown(x))
            allowed += _EIGENVALUE_ROOTS * np.sqrt(side.epsilon)
            round_off = np.sqrt(min(n, p) * cancelled) + _NEAR_SPECTRUM
        else:
            return _untested(scalings)
        is_cut = bool(side.tables) and min(table.width for table in side.tables.values()) < min(n - 1, p)
        near = (excess <= allowed + round_off) | (is_cut & (distances < _APPROXIMATE))
        distances = np.nan_to_num(distances, nan=np.inf)
        passed = excess <= allowed if x.pairwise is None else distances < _PAIRWISE
        return list(map(Misfit, passed.tolist(), near.tolist(), distances.tolist(), strict=True))


def _untested(scalings: Sequence[Scaling]) -> list[Misfit]:
    """Where nothing cheap can be said, the usual scalings go straight to the proof."""
    return [Misfit(scaling in (Scaling(), Scaling(scale="sd")), False, 1.0) for scaling in scalings]


def _probes(side: Reported) -> Iterator[_Probe]:
    """The leading column of the table with more digits. An oblique table still has its singular vectors."""
    leading = {quantity: _leading(side, table) for quantity, table in side.whole_tables.items()}
    angles = {quantity: float(side.quantities[quantity].relative_error[at]) for quantity, at in leading.items()}
    oblique = [quantity for quantity, table in side.whole_tables.items() if _is_oblique(table)]
    for quantity in sorted(filter(lambda q: angles[q] < np.inf, angles), key=lambda q: (q in oblique, angles[q]))[:1]:
        table, at = side.quantities[quantity], leading[quantity]
        span = _span(table) if 1 < table.width <= _MOST_ROTATED else None
        yield _Probe(quantity, table.values[:, at] / table.lengths[at], angles[quantity], span)
    for quantity in oblique[:1]:
        table = side.quantities[quantity]
        if np.isfinite(table.lengths).all():
            scaled = table.values / table.lengths.max()
            longest = scaled @ np.linalg.eigh(scaled.T @ scaled)[1][:, -1]
            angle = np.linalg.norm(table.absolute_error) / table.lengths.max()
            yield _Probe(quantity, longest / np.linalg.norm(longest), angle)


def _is_oblique(table: Rounded) -> bool:
    """Whether the first columns that have enough digits are clearly not at right angles."""
    are_long = table.lengths > _CLEAR_LENGTH * np.fmax.reduce(table.lengths)
    clear = np.flatnonzero((table.relative_error < _CLEAR_ERROR) & are_long)[:4]
    angles = table.relative_error[clear]
    return len(clear) > 1 and not is_orthogonal(table.values[:, clear], _OBLIQUE + angles + angles[:, None])


def _leading(side: Reported, table: Rounded) -> int:
    """The column of most variance, as far as the result shows it."""
    sizes = np.nan_to_num((side.spectrum or side.quantities.get("scores") or table).lengths[: table.width])
    return int(np.argmax(sizes > _NEARLY_LARGEST * sizes.max()))


def _span(table: Rounded) -> Floats:
    usable = np.isfinite(table.relative_error) & np.isfinite(table.lengths)
    return np.asarray(np.linalg.qr(table.values[:, usable] / table.lengths[usable])[0])


def _residuals(probe: _Probe, z: _Scaled) -> tuple[Floats, Floats]:
    """For each scaling, how far the probe's image leaves its span: beyond what rounding allows, and as an angle."""
    vector, span, (n, p) = probe.vector[:, None], probe.span, z.x.shape
    if probe.quantity == "loadings":
        divisors = 1.0 if z.x.loading_divisors is None else z.x.loading_divisors[:, None]
        image = z.transposed_times(z.times(vector * divisors)) / divisors
    else:
        image = z.times(z.transposed_times(vector))
    if span is None or span.shape[1] >= min(n - 1, p):
        span = vector  # All the components together span everything, which would rule nothing out.
    residuals = column_norms(image - span @ (span.T @ image))
    return residuals - 4 * probe.angle * np.sqrt(span.shape[1]), residuals / column_norms(image)


def _of_few_numbers(side: Reported, z: _Scaled, products: Floats, shown: Mapping[str, Positions]) -> Floats:
    """The same for a result that has no whole vector, which takes a decomposition of the cross-products."""
    products, found = np.nan_to_num(products, posinf=0, neginf=0), []
    if side.spectrum is not None:
        found.append(_spectra(side, side.spectrum, np.asarray(np.linalg.eigvalsh(products)[:, ::-1])))
    if shown:
        vectors = np.asarray(np.linalg.eigh(products)[1][:, :, ::-1])
        found += [_excerpt(side, quantity, z, vectors, lines) for quantity, lines in shown.items()]
    return np.asarray(np.max(found, axis=0) if found else np.full((2, len(products)), np.inf))


def _excerpt(side: Reported, quantity: str, z: _Scaled, vectors: Floats, lines: Positions) -> tuple[Floats, Floats]:
    """How far the first column of an excerpt is from those lines of its component, or of a rotation of several."""
    table, (n, p) = side.quantities[quantity], z.x.shape
    may_be_rotated = 1 < table.width <= min(_MOST_ROTATED, len(lines) - 2) and side.has_leading_components
    images = []
    for place in side.places[: table.width if may_be_rotated else 1].clip(max=vectors.shape[2] - 1):
        image = vectors[:, :, place].T
        if n < p:  # The cross-products were those of the rows.
            roots = np.ones(n) if z.x.weights is None else np.sqrt(np.where(z.x.weights > 0, z.x.weights, 1.0))
            image = z.transposed_times(image / roots[:, None])
        if quantity == "scores":
            image = z.times(image) if z.x.projection == "centred" else z.x.times(z.factors * image)
        images.append(image[lines].T)
    basis = np.linalg.qr(np.nan_to_num(np.stack(images, axis=2)))[0]
    unit = table.values[:, 0] / table.lengths[0]
    residuals = column_norms((unit - np.einsum("slk,sk->sl", basis, unit @ basis)).T)
    return residuals - 2 * table.relative_error[0], residuals


def _spectra(side: Reported, spectrum: Rounded, variances: Floats) -> tuple[Floats, Floats]:
    """How far the shape of the spectrum is from each scaling's. Its size depends on the form."""
    places = side.places[: spectrum.width]
    places = places[places < variances.shape[1]] if places[0] < variances.shape[1] else np.zeros(1, np.intp)
    falling = np.argsort(-spectrum.values[0])[: len(places)]
    first, rounding = spectrum.values[0, falling[0]], spectrum.absolute_error[falling]
    shape, values = spectrum.values[0, falling].clip(0) / first, variances[:, places]
    # sdev is a root of the variances. Proportions are shares of that root, its square or its fourth power.
    powers = (0.5,) if "sdev" in side.quantities else (0.5, 1.0, 2.0)
    errors = np.array([np.abs((values.clip(0) / values[:, :1]) ** power - shape) for power in powers])
    allowed = 2 * (rounding + shape * rounding[0]) / first
    return (errors - allowed).max(axis=2).min(axis=0), errors.max(axis=2).min(axis=0)


def _cross_products(z: _Scaled, scalings: Sequence[Scaling]) -> Floats | None:
    """For each scaling Z'Z or ZZ', whichever is smaller. None for a sparse table, where they cost too much."""
    statistics, (n, p) = z.x.statistics, z.x.shape
    if not isinstance(statistics, DenseStatistics):
        return None
    offsets, factors = statistics.mean - z.centers.T, z.factors.T
    if n >= p:
        shift = offsets * factors
        scatter = statistics.scatter * factors[:, :, None] * factors[:, None]
        return np.asarray(scatter + statistics.n * shift[:, :, None] * shift[:, None])
    products, crosses = np.zeros((len(scalings), n, n)), np.zeros((len(scalings), n))
    scales = np.array([scaling.scale for scaling in scalings])
    by_scale = [np.flatnonzero(scales == scale) for scale in np.unique(scales)]  # One product serves every centre.
    for columns in slices(range(p), max(n, BLOCK_CELLS // n)):
        centred = z.x.values[:, columns] - statistics.mean[columns]
        for alike in by_scale:
            block = centred * factors[alike[0], columns]
            shifts = offsets[alike, columns] * factors[alike[0], columns]
            crosses[alike] += shifts @ block.T + (shifts**2).sum(axis=1, keepdims=True) / 2
            products[alike] += block @ block.T
    products += crosses[:, None] + crosses[:, :, None]
    return products if z.x.weights is None else products * np.sqrt(np.outer(z.x.weights, z.x.weights))
