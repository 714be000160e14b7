"""How far two right answers can lie apart: round-off, applied to the spectrum of this PCA.

Everything is in units of σ₁, the largest sdev.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.round_off import Arithmetic, Perturbation, epsilon
from pcaparity.comparison.bounds.spectrum import best_known, side_spectra
from pcaparity.comparison.derived import most_components as most_components
from pcaparity.comparison.derived import number_of_variables
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult, Route

Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Bounds:
    """The spectrum as far as it is known, and the perturbation that the results' arithmetic allows."""

    unit: float  # σ₁ in the units of the data
    sdev: Floats  # each from the side that knows it best
    lowest: Floats  # each from the side that puts it lowest
    rounding: Floats
    complete: bool  # whether all later values are zero
    arithmetic: tuple[Arithmetic, ...]  # of each side
    center: float  # the length of the centre
    worst: Perturbation  # of any component, both sides together
    each: Perturbation  # of each component in `sdev`; at most `worst`
    floor: float = 0.0  # how large a value may be on one side where it is null on the other

    def sdev_error(self, sdev: Floats) -> Floats:
        """How far the first components may lie apart, if they have these sizes."""
        error: Floats = self.each.sdev_error(padded(sdev, len(self.sdev), 0.0))
        return error[: len(sdev)]

    def angles(self, first: Any, second: Any) -> Floats:
        """How far the components at these positions may turn towards each other.

        Values that were rounded coarsely are taken to be as far apart as their rounding allows, so that printing
        alike makes no tie.
        """
        a, b = self.sdev[first], self.sdev[second]
        rounding = self._coarse_rounding[first] + self._coarse_rounding[second]
        larger = Perturbation(*(np.maximum(part[first], part[second]) for part in vars(self.each).values()))
        return larger.angle(a, np.where(np.abs(a - b) < rounding, a - rounding, b))  # type: ignore[no-any-return]

    @cached_property
    def own_angle(self) -> Floats:
        """The error of a vector that has no close neighbour."""
        return self.each.angle(self.sdev, 0.0)  # type: ignore[no-any-return]

    @cached_property
    def undetermined(self) -> Flags:
        """The components that round-off may have made up."""
        return self.own_angle > thresholds.DETERMINED

    @cached_property
    def null_on_a_side(self) -> Flags:
        """The components that at least one side puts within round-off of zero."""
        return self.each.angle(self.lowest.clip(min=0), 0.0) > thresholds.DETERMINED  # type: ignore[no-any-return]

    def with_floor(self, share: float) -> Bounds:
        """Call a value null if it is below this share of σ₁ on one side and within round-off of zero on the other."""
        if not share:
            return self
        null = self.null_on_a_side & (np.abs(self.sdev) <= share)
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
        determined = ~self.undetermined[self.order]
        linked = (self.neighbour_angles > angle) & determined[:-1] & determined[1:]
        if not linked.any():
            return []
        return [np.sort(run) for run in np.split(self.order, np.flatnonzero(~linked) + 1) if len(run) > 1]

    @cached_property
    def ties(self) -> list[Positions]:
        return self.groups(thresholds.DETERMINED)

    @cached_property
    def perhaps_tied(self) -> Flags:
        """Where a tie can be neither seen nor ruled out: at the end of a cut list, or in coarse digits."""
        rounding = self._coarse_rounding[self.order]
        close = -np.diff(self.sdev[self.order]) < rounding[:-1] + rounding[1:]
        flags = np.zeros(len(self.sdev), bool)
        flags[self.order[:-1][close]] = flags[self.order[1:][close]] = True
        if len(flags) and not self.complete:
            flags |= self.angles(self.order, self.order[-1])[np.argsort(self.order)] > thresholds.DETERMINED
            flags[self.order[-1]] = True
        return flags

    @cached_property
    def _coarse_rounding(self) -> Floats:
        return np.where(self.rounding > thresholds.COARSE_ROUNDING * np.abs(self.sdev), self.rounding, 0.0)


def padded(values: Any, size: int, filler: Any) -> Any:
    """The values, cut or filled up to this size."""
    return values[:size] if len(values) >= size else np.concatenate([values, np.full(size - len(values), filler)])


def without_gap(own_angle: Any) -> Any:
    """The tolerance of a vector whose neighbours are not known."""
    return own_angle**thresholds.UNKNOWN_GAP_POWER


def null_components(result: PCAResult) -> Flags:
    """For each value of the result, whether its component holds only round-off."""
    return bounds_of([result]).undetermined


def bounds_of(sides: Sequence[PCAResult], *, unknown_route: Route | None = None) -> Bounds:
    """The worst-case distance between these results, or between one result and the exact answer."""
    n = max((side.n_obs for side in sides if side.n_obs), default=None)
    p = max(filter(None, map(number_of_variables, sides)), default=None)
    spectra = side_spectra(sides)
    unit = spectra[0].unit if spectra else None
    center, constants = np.max([_center_lengths(side) for side in sides], axis=0) / unit if unit else (0.0, 0.0)
    scaled = any(_is_scaled(side, p) for side in sides)
    arithmetic = tuple(
        Arithmetic(
            side.precision,
            side.route or unknown_route,
            n or thresholds.ROWS_IF_UNKNOWN,
            p or 0,
            scaled and not _scales_in_float64(side),
        )
        for side in sides
    )
    perturbations = [one.perturbation(1.0, center) for one in arithmetic]
    spectrum, worst = best_known(spectra, perturbations), sum(perturbations, Perturbation())
    bounds = Bounds(
        unit=unit or 1.0,
        sdev=spectrum.sdev,
        lowest=spectrum.lowest,
        rounding=spectrum.rounding,
        complete=len(spectrum.sdev) >= most_components(n, p),
        arithmetic=arithmetic,
        center=center,
        worst=worst,
        each=Perturbation(*(np.full(len(spectrum.sdev), part) for part in vars(worst).values())),
    )
    # What centring leaves of a constant column is one more small component, and touches no other.
    residue = constants * sum(one.constant_residue for one in arithmetic)
    return bounds.with_floor(min(residue, thresholds.DETERMINED))


def scaled_center(result: PCAResult) -> Floats | None:
    """The size of each variable's centre in the units that were analysed."""
    if result.center is None:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        center = np.abs(result.center.to_numpy() / (1.0 if result.scale is None else result.scale.to_numpy()))
    return np.where(np.isfinite(center), center, 0.0)  # type: ignore[no-any-return]


def _center_lengths(result: PCAResult) -> tuple[float, float]:
    """The length of the scaled centre over the variables that vary, and over the constant ones."""
    center = scaled_center(result)
    if center is None:
        return 0.0, 0.0
    constant = np.zeros(len(center), bool)
    if result.sdev is not None and result.loadings is not None:
        k = min(len(result.sdev), result.loadings.shape[1])
        with np.errstate(invalid="ignore"):
            spread = np.abs(result.loadings.to_numpy()[:, :k]) @ np.abs(result.sdev.to_numpy()[:k])
        constant = spread < epsilon("float64") * center / 4  # less than the gap between floats of that size
    return math.hypot(*center[~constant]), math.hypot(*center[constant])


def _scales_in_float64(result: PCAResult) -> bool:
    """The scalers of a scikit-learn pipeline sum float32 data in float64."""
    return result.precision == "float32" and result.tool == "sklearn.PCA" and result.scale is not None


def _is_scaled(result: PCAResult, p: int | None) -> bool:
    """Whether the variables were standardised, by the PCA or before it."""
    if result.scale is not None and (result.scale != 1).any():
        return True
    if result.sdev is None:
        return False
    with np.errstate(all="ignore"):
        variances = result.sdev.to_numpy() ** 2
        total = variances.sum() if result.proportions is None else variances[0] / result.proportions.to_numpy()[0]
    return bool(abs(total / (p or len(variances)) - 1) <= thresholds.UNIT_VARIANCE)
