"""The round-off to expect of each component, where the worst case would hide a visible error.

The worst case charges every component with round-off at the size of the largest. Sums over the rows, though, err in
proportion to the variables that are summed. So a small component that loads on small variables is computed well
even beside a huge variable, and only the solver's own few roundings reach it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.comparison.bounds.round_off import Perturbation, epsilon
from pcaparity.comparison.bounds.spectrum import side_spectra
from pcaparity.comparison.bounds.tolerance import Bounds, Flags, bounds_of, padded, scaled_center
from pcaparity.comparison.checks.pair import Vectors
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult


def expected_bounds(sides: Sequence[PCAResult]) -> tuple[Bounds, Flags]:
    """Bounds that are at most the worst case, and the components for which loadings support them."""
    bounds = bounds_of(sides)
    spread, center = np.fmax.reduce([_variable_sizes(side, bounds) for side in sides])
    supported, null = ~np.isnan(spread), _is_null(sides, len(bounds.sdev))
    total = Perturbation()
    for arithmetic in bounds.arithmetic:
        # Without loadings, nothing shows which variables a component rests on. float64's worst case is too small to
        # see, so it stands. float32's is not, so it stands only for null components.
        keeps_worst = null | (arithmetic.precision == "float64")
        total += _unless_plain(arithmetic.solver_perturbation, bounds) + arithmetic.perturbation(
            np.where(supported, spread, np.where(keeps_worst, 1.0, np.abs(bounds.sdev))),
            np.where(np.isnan(center), np.where(keeps_worst | supported, bounds.center, 0.0), center),
        )
    return replace(bounds, each=total.at_most(bounds.each)), supported


def _unless_plain(solver: Perturbation, bounds: Bounds) -> Perturbation:
    """An SVD seldom uses all its allowance, so a component that stands above that gets no more than is not plain."""
    size = np.abs(bounds.sdev)
    return replace(
        solver, data=np.where(size > solver.data, np.minimum(solver.data, thresholds.PLAIN * size), solver.data)
    )


def _variable_sizes(result: PCAResult, bounds: Bounds) -> Floats:
    """Two rows, NaN where unknown: for each component, the sums of |loading| × sd and of |loading| × |centre|."""
    sizes = np.full((2, len(bounds.sdev)), np.nan)
    if result.loadings is None or "loadings" in result.excerpts or not len(bounds.sdev):
        return sizes
    loadings = Vectors.of(result.loadings.to_numpy()[:, : len(bounds.sdev)])
    weights, k = np.abs(loadings.values), loadings.width
    weights /= loadings.divisors
    spreads = np.sqrt(np.einsum("ij,ij,j->i", weights, weights, bounds.sdev[:k] ** 2))
    sizes[0, :k] = spreads @ weights
    if (center := scaled_center(result)) is not None:
        sizes[1, :k] = (center / bounds.unit) @ weights
    sizes[:, np.flatnonzero(loadings.lengths == 0)] = np.nan
    return sizes


def _is_null(sides: Sequence[PCAResult], size: int) -> Flags:
    """The components that all the sides of the best precision put within the solver's round-off of zero."""
    spectra = side_spectra(sides)
    best = min((epsilon(sides[spectrum.side].precision) for spectrum in spectra), default=0.0)
    null = np.ones(size, bool)
    for spectrum in spectra:
        if epsilon(sides[spectrum.side].precision) == best:
            null &= padded(spectrum.sdev.numbers, size, 0.0) <= math.sqrt(thresholds.SOLVER_ROUNDINGS * best)
    return null
