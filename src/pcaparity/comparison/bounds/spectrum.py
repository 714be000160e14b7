"""The standard deviations of a PCA, pieced together from what its two results hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcaparity.comparison.bounds.round_off import Perturbation
from pcaparity.comparison.derived import Values, roots, sdev_of, stated
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult


@dataclass(frozen=True, eq=False)
class SideSpectrum:
    """One side's sdev over its largest. `unit` is that largest, or None if the side gives only proportions."""

    side: int
    sdev: Values
    unit: float | None


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Standard deviations in units of the largest."""

    sdev: Floats  # each from the side that knows it best
    rounding: Floats  # of those values
    lowest: Floats  # each from the side that puts it lowest


def side_spectra(sides: Sequence[PCAResult]) -> list[SideSpectrum]:
    """Stated sdev first, and those that are all zero last. Scores stand in only if no side states its sdev."""
    found = []
    for i, side in enumerate(sides):
        if (sdev := stated(side, "sdev")) is not None:
            found.append(_relative(i, sdev, in_data_units=True))
        elif (shares := stated(side, "proportions")) is not None:
            found.append(_relative(i, roots(shares), in_data_units=False))
        elif all(other.sdev is None for other in sides) and (spread := sdev_of(side, side)) is not None:
            found.append(_relative(i, spread, in_data_units=True))
    return sorted(found, key=lambda one: (not one.sdev.numbers.any(), sides[one.side].sdev is None, one.unit is None))


def best_known(spectra: Sequence[SideSpectrum], perturbations: Sequence[Perturbation]) -> Spectrum:
    """`perturbations` has one for each side."""
    size = max((len(spectrum.sdev) for spectrum in spectra), default=0)
    sdev, rounding, lowest, least_error = np.zeros(size), np.zeros(size), np.full(size, np.inf), np.full(size, np.inf)
    for spectrum in spectra:
        values, k = spectrum.sdev.numbers, len(spectrum.sdev)
        error = spectrum.sdev.rounding + perturbations[spectrum.side].sdev_error(values)
        # A side takes over only where it is clearly better. If two equally good sides took turns, the difference
        # between them would look like a gap between components.
        better = np.flatnonzero(error < least_error[:k] / 2)
        sdev[better], rounding[better] = values[better], spectrum.sdev.rounding[better]
        least_error[better] = error[better]
        lowest[:k] = np.minimum(lowest[:k], values)
    return Spectrum(sdev, rounding, lowest)


def _relative(side: int, values: Values, *, in_data_units: bool) -> SideSpectrum:
    finite = np.isfinite(values.numbers)
    known = Values(np.where(finite, values.numbers, 0.0), np.where(finite, values.rounding, np.inf))
    largest = float(np.abs(known.numbers).max()) or 1.0
    return SideSpectrum(side, known.over(largest), largest if in_data_units else None)
