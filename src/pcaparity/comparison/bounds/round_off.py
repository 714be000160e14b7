"""How much floating-point arithmetic can perturb a PCA.

A stable SVD is exact for a matrix within c·ε·σ₁ of the data. An eigensolver is exact for a covariance matrix within
c·ε·σ₁² of the true one. Sizes here are in units of σ₁, the largest sdev, so the units of the data cannot matter.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcaparity.comparison import thresholds
from pcaparity.result import Precision, Route


def epsilon(precision: Precision) -> float:
    """The gap between 1 and the next number of this precision."""
    return float(np.finfo(precision).eps)


def error_growth(precision: Precision, n: int, p: int) -> float:
    """c: how many roundings a PCA of n rows and p variables can err by."""
    return (
        thresholds.BASE_ROUNDINGS[precision]
        + thresholds.ROUNDINGS_PER_ROOT_SIZE[precision] * math.sqrt(n + p)
        + thresholds.ROUNDINGS_PER_ROOT_RANK[precision] * math.sqrt(min(n, p))
        + thresholds.ROUNDINGS_PER_ROW[precision] * n
    )


def mean_error(precision: Precision, n: int, center: Any) -> Any:
    """How far a running sum of n rows can miss a centre of this length."""
    of_repeats = min(epsilon(precision) * thresholds.MEAN_ROUNDINGS_PER_ROW * n, most_avoidable(precision))
    return center * (epsilon(precision) * _mean_roundings(n) + of_repeats)


def cancellation(precision: Precision, n: int, center: Any) -> Any:
    """The error of a covariance matrix that was formed as X'X before a centre of this length was taken off."""
    return 2 * center * center * epsilon(precision) * (_mean_roundings(n) + thresholds.ROUNDINGS_PER_ROW[precision] * n)


def most_avoidable(precision: Precision) -> float:
    """The most that is excused of an error which a better algorithm would not make."""
    return float(thresholds.MOST_AVOIDABLE * epsilon(precision) ** (2 / 3))


def _mean_roundings(n: int) -> float:
    return 1 + thresholds.MEAN_ROUNDINGS_PER_ROOT_ROW * math.sqrt(n)


@dataclass(frozen=True, eq=False)
class Perturbation:
    """Each member is one number for all components, or an array with one for each."""

    data: Any = 0.0  # of the centred and scaled table
    covariance: Any = 0.0  # of its covariance matrix
    shift: Any = 0.0  # of the centre, which moves all scores alike

    def __add__(self, other: Perturbation) -> Perturbation:
        return Perturbation(self.data + other.data, self.covariance + other.covariance, self.shift + other.shift)

    def at_most(self, other: Perturbation) -> Perturbation:
        return Perturbation(*map(np.minimum, vars(self).values(), vars(other).values(), strict=True))

    def sdev_error(self, sdev: Any) -> Any:
        """Weyl's bound: how far a standard deviation of this size can move."""
        least = np.maximum(np.sqrt(self.covariance) / 2, np.finfo(float).tiny)
        size = np.maximum(np.abs(sdev), least)
        return self.data + self.covariance / size

    def angle(self, first: Any, second: Any) -> Any:
        """Davis and Kahan's bound: how far a vector with the sdev `first` can turn towards one with `second`."""
        gap = np.abs(first - second)
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            angle = (self.data + self.covariance / np.maximum(np.abs(first + second), gap)) / gap
        return np.where(gap > 0, angle, np.inf)


@dataclass(frozen=True)
class Arithmetic:
    """What is known of how one side was computed."""

    precision: Precision
    route: Route | None
    n: int
    p: int
    scaled: bool  # by standard deviations that running sums may have given

    def perturbation(self, spread: Any, center: Any) -> Perturbation:
        """From the sums over variables that have this spread and this centre. An unknown route is taken for eigen."""
        one = epsilon(self.precision)
        growth = one * error_growth(self.precision, self.n, self.p)
        shift = np.minimum(1.0, mean_error(self.precision, self.n, center))
        scaling = mean_error(self.precision, self.n, 1.0) / 2 if self.scaled else 0.0
        # An error of the centre shifts the scores, but reaches the covariance only as its square.
        preparing = Perturbation(one * center + scaling * spread, shift**2, shift)
        if self.route == "svd":
            return preparing + Perturbation(data=growth * spread)
        with np.errstate(over="ignore"):
            cancelled = cancellation(self.precision, self.n, center)
        excused = np.minimum(cancelled, most_avoidable(self.precision))
        return preparing + Perturbation(covariance=growth * spread**2 + excused)

    @property
    def solver_perturbation(self) -> Perturbation:
        """What the solver adds to every component. NumPy, and so scikit-learn, finds eigenvalues in float64."""
        by_svd = 0.0 if self.route == "eigen" else epsilon(self.precision)
        by_eigen = 0.0 if self.route == "svd" else epsilon("float64")
        return Perturbation(thresholds.SOLVER_ROUNDINGS * by_svd, thresholds.SOLVER_ROUNDINGS * by_eigen)

    @property
    def constant_residue(self) -> float:
        """The share of a constant column that centring can leave."""
        return epsilon(self.precision) * (1 + thresholds.CONSTANT_ROUNDINGS_PER_ROW * self.n)
