"""How far two right answers can lie apart, from perturbation theory.

A stable SVD is exact for a matrix within c·ε·σ₁ of the data; an eigensolver is exact for a covariance
matrix within c·ε·σ₁² of the true one. Weyl's bound turns those into errors of the values, and the
Davis-Kahan bound, through the gaps between values, into angles between vectors. Everything here is in
units of σ₁, so the units of the data cannot matter.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult, Route, signed_root

Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

LIMIT = 0.05  # A quantity that may be off by more than this share of itself is not determined.
_COARSE = 2e-3  # Values rounded more than this can be equal without being tied.
_ROWS_IF_UNKNOWN = 1000


@dataclass(frozen=True, eq=False)
class Bounds:
    """The spectrum as far as it is known, and the perturbation that the results' arithmetic allows."""

    unit: float  # σ₁ in the units of the data
    sdev: Floats  # from the side that knows each value best
    least: Floats  # from the side that puts each value lowest
    rounding: Floats
    complete: bool  # whether all later values are zero
    linear: float  # the perturbation of the data
    quadratic: float  # the perturbation of the covariance matrix
    offset: float  # the error of the centre, which shifts all scores alike
    floor: float = 0.0  # how large a value may be on one side where it is null on the other

    def value_error(self, sdev: Floats) -> Floats:
        """Weyl's bound, for values of this size."""
        return _value_error(sdev, self.linear, self.quadratic)

    def angle(self, first: Any, second: Any) -> Floats:
        """How far a vector with the value `first` may turn towards one with the value `second`."""
        gap = np.abs(first - second)
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            angle = (self.linear + self.quadratic / np.maximum(np.abs(first + second), gap)) / gap
        return np.where(gap > 0, angle, np.inf)

    def angles(self, first: Any, second: Any) -> Floats:
        """`angle` between components, by position. Coarse digits that happen to be equal show no tie."""
        a, b = self.sdev[first], self.sdev[second]
        blur = self._coarse_rounding[first] + self._coarse_rounding[second]
        return self.angle(a, np.where(np.abs(a - b) < blur, a - blur, b))

    @cached_property
    def own_angle(self) -> Floats:
        """The error of a vector that has no close neighbour."""
        return self.angle(self.sdev, 0.0)

    @cached_property
    def lost(self) -> Flags:
        """The components that round-off may have made up."""
        return self.own_angle > LIMIT

    def with_floor(self, share: float) -> "Bounds":
        """Call a value null if it is below this share of σ₁ on one side and lost in round-off on the other."""
        if not share:
            return self
        null = (self.angle(self.least, 0.0) > LIMIT) & (np.abs(self.sdev) <= share)
        return replace(self, sdev=np.where(null, 0.0, self.sdev), floor=max(share, self.floor))

    @cached_property
    def order(self) -> Positions:
        return np.argsort(-self.sdev, kind="stable")

    @cached_property
    def neighbour_angles(self) -> Floats:
        """Between each component and the next, in descending order."""
        return self.angles(self.order[:-1], self.order[1:])

    def groups(self, angle: float) -> list[Positions]:
        """The runs of two or more components in which each may turn towards the next by more than `angle`."""
        found = ~self.lost[self.order]
        linked = (self.neighbour_angles > angle) & found[:-1] & found[1:]
        if not linked.any():
            return []
        return [np.sort(run) for run in np.split(self.order, np.flatnonzero(~linked) + 1) if len(run) > 1]

    @cached_property
    def perhaps_tied(self) -> Flags:
        """Where a tie can be neither seen nor ruled out: at the end of a cut list, or in coarse digits."""
        blur = self._coarse_rounding[self.order]
        close = -np.diff(self.sdev[self.order]) < blur[:-1] + blur[1:]
        flags = np.zeros(len(self.sdev), bool)
        flags[self.order[:-1][close]] = flags[self.order[1:][close]] = True
        if len(flags) and not self.complete:
            flags |= self.angles(self.order, self.order[-1])[np.argsort(self.order)] > LIMIT
            flags[self.order[-1]] = True
        return flags

    @cached_property
    def _coarse_rounding(self) -> Floats:
        return np.where(self.rounding > _COARSE * np.abs(self.sdev), self.rounding, 0.0)


def without_gap(own_angle: Any) -> Any:
    """The tolerance of a vector whose neighbours are not known.

    It allows a relative gap down to the cube root of the error: 1e-4 in float64, 0.03 in float32.
    """
    return own_angle ** (2 / 3)


def null_components(result: PCAResult) -> Flags:
    """For each value of the result, whether its component holds only round-off."""
    return bounds_of([result]).lost


def bounds_of(sides: Sequence[PCAResult], *, unknown_route: Route = "eigen") -> Bounds:
    """The bounds on the distance between these results, or between one result and the exact answer."""
    n = max((side.n_obs for side in sides if side.n_obs), default=None)
    p = max((len(side.loadings) for side in sides if side.loadings is not None), default=None)
    spectra = _spectra(sides)
    unit = spectra[0].unit if spectra else 1.0
    centers = np.max([_center_sizes(side) for side in sides], axis=0) / unit
    center, constants = centers if spectra and spectra[0].in_data_units else (0.0, 0.0)
    rows = n or _ROWS_IF_UNKNOWN
    linear, quadratic, offset, residue = [], [], [], 0.0
    for side in sides:
        epsilon = float(np.finfo(side.precision).eps)
        # Sums of repeated values err in proportion to n. In float32 that is too much to excuse.
        growth = 48 + 4 * math.sqrt(rows + (p or 0)) + (rows / 16 if side.precision == "float64" else 0)
        # A plain sum misses a mean by about √n roundings. That shifts the scores, but reaches the
        # covariance only as its square.
        offset.append(min(1.0, epsilon * center * (1 + math.sqrt(rows) / 2)))
        # What centring leaves of a constant column is one more small component, and touches no other.
        residue += epsilon * (1 + rows / 4) * constants
        if (side.route or unknown_route) == "svd":
            linear.append(epsilon * (center + growth))
            quadratic.append(offset[-1] ** 2)
        else:
            # X'X formed before centring loses digits to the means. Excuse a third of them at most.
            uncentred = min(2 * offset[-1] * center, 3 * epsilon ** (2 / 3))
            linear.append(epsilon * center)
            quadratic.append(offset[-1] ** 2 + epsilon * growth + uncentred)
    sdev, least, rounding = _best_known(spectra, linear, quadratic)
    complete = len(sdev) >= most_components(n, p)
    return Bounds(unit, sdev, least, rounding, complete, sum(linear), sum(quadratic), sum(offset)).with_floor(
        min(residue, LIMIT)
    )


def most_components(n: int | None, p: int | None) -> float:
    """How many components of a centred table can have any variance."""
    return min((n or math.inf) - 1, p or math.inf)


def _value_error(sdev: Floats, linear: float, quadratic: float) -> Floats:
    return linear + quadratic / np.maximum(np.abs(sdev), max(math.sqrt(quadratic) / 2, 1e-300))


def _center_sizes(result: PCAResult) -> tuple[float, float]:
    """The length of the centre in scaled units: over the variables that vary, and over the constant ones."""
    if result.center is None:
        return 0.0, 0.0
    with np.errstate(divide="ignore", invalid="ignore"):
        center = np.abs(result.center.to_numpy() / (1.0 if result.scale is None else result.scale.to_numpy()))
        center = np.where(np.isfinite(center), center, 0.0)
        constant = np.zeros(len(center), bool)
        if result.sdev is not None and result.loadings is not None:
            k = min(len(result.sdev), result.loadings.shape[1])
            spread = np.abs(result.loadings.to_numpy()[:, :k]) @ np.abs(result.sdev.to_numpy()[:k])
            constant = spread < np.finfo(float).eps * center / 10
    return math.hypot(*center[~constant]), math.hypot(*center[constant])


@dataclass(frozen=True)
class _Spectrum:
    """Numbers that are proportional to one side's sdev."""

    side: int
    values: Floats
    rounding: Floats
    in_data_units: bool

    @property
    def unit(self) -> float:
        return float(np.abs(self.values).max()) or 1.0


def _spectra(sides: Sequence[PCAResult]) -> list[_Spectrum]:
    """Each side's sdev; failing that its proportions, or the spread of scores that are not whitened."""
    stated, inferred = [], []
    for i, side in enumerate(sides):
        if side.sdev is not None:
            stated.append(_spectrum(i, side.sdev.to_numpy(), side.rounding.get("sdev", 0.0), True))
        elif side.proportions is not None:
            roots = signed_root(side.proportions.to_numpy())
            bound = side.rounding.get("proportions", np.zeros(1))
            inferred.append(_spectrum(i, roots, np.sqrt(roots * roots + bound) - np.abs(roots), False))
        elif side.scores is not None and all(other.sdev is None for other in sides):
            spread = column_norms(np.nan_to_num(side.scores.to_numpy())) / math.sqrt(max(1, len(side.scores) - 1))
            bound = side.rounding.get("scores", np.zeros((1, 1))).max(axis=0)
            if np.ptp(spread) > LIMIT * spread.max() / 10 + 2 * np.max(bound):
                inferred.append(_spectrum(i, spread, bound, True))
    return sorted(stated + inferred, key=lambda spectrum: not spectrum.values.any())


def _spectrum(side: int, values: Floats, rounding: Any, in_data_units: bool) -> _Spectrum:
    finite = np.isfinite(values)
    return _Spectrum(side, np.where(finite, values, 0.0), np.where(finite, rounding, np.inf), in_data_units)


def _best_known(spectra: list[_Spectrum], linear: list[float], quadratic: list[float]) -> tuple[Floats, Floats, Floats]:
    size = max((len(spectrum.values) for spectrum in spectra), default=0)
    sdev, least, rounding, doubt = np.zeros(size), np.full(size, np.inf), np.zeros(size), np.full(size, np.inf)
    for spectrum in spectra:
        values, bound = spectrum.values / spectrum.unit, spectrum.rounding / spectrum.unit
        error = bound + _value_error(values, linear[spectrum.side], quadratic[spectrum.side])
        # Near-equal sides must not take turns, or their difference would pass for a gap.
        better = np.flatnonzero(error < doubt[: len(values)] / 2)
        sdev[better], rounding[better], doubt[better] = values[better], bound[better], error[better]
        least[: len(values)] = np.minimum(least[: len(values)], values)
    return sdev, least, rounding
