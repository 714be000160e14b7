"""Centred sums of products, for the routes that go through a covariance matrix."""

from dataclasses import dataclass

import numpy as np

from pcaparity.numerics.blocks import Floats, Matrix, column_norms
from pcaparity.numerics.factor import summarise
from pcaparity.numerics.gram import gram, sampled_means
from pcaparity.numerics.memory import require_room
from pcaparity.numerics.summary import Summary


@dataclass(frozen=True)
class Products:
    """Z'Z of the centred data is `sums` × outer(units, units).

    The units are 1, or powers of two where the squares would leave the range of float64.
    """

    n: int
    means: Floats
    sums: Floats
    units: Floats

    def sd(self, divisor: int) -> Floats:
        return np.sqrt(self.sums.diagonal() / divisor) * self.units

    def covariance(self, divisor: int, unit: float = 1.0) -> Floats:
        """In multiples of unit²."""
        units = self.units / unit
        with np.errstate(over="ignore"):
            return self.sums / divisor * units * units[:, None]

    def correlation(self) -> Floats:
        """NaN beside a constant column, and 1 all along the diagonal, as in R."""
        lengths = np.sqrt(self.sums.diagonal())
        with np.errstate(invalid="ignore", divide="ignore"):
            correlation: Floats = np.clip(self.sums / np.outer(lengths, lengths), -1.0, 1.0)
        np.fill_diagonal(correlation, 1.0)
        return correlation


def require_covariance_room(p: int) -> None:
    require_room(p, p, "covariance matrix", copies=5, instead="Use prcomp, which never forms it for wide data.")


def centred_products(data: Matrix | Summary) -> Products:
    if isinstance(data, Summary):
        return _from_summary(data)
    n, p = data.shape
    require_covariance_room(p)
    shift = sampled_means(data)
    products = gram(data, shift)
    if products is not None and (products[0, 1:] ** 2 / n > products.diagonal()[1:] / 2).any():
        # The shift was so far from the mean that correcting the sums afterwards would cancel digits.
        shift = shift + products[0, 1:] / n
        products = gram(data, shift)
    if products is None:
        return _from_summary(summarise(data))
    sums = products[0, 1:]
    return Products(n, shift + sums / n, products[1:, 1:] - np.outer(sums, sums) / n, np.ones(p))


def _from_summary(summary: Summary) -> Products:
    factor = summary.about(None)
    lengths = column_norms(factor) if len(factor) else np.zeros(len(summary.shift))
    units = np.ldexp(1.0, np.frexp(np.where(lengths > 0, lengths, lengths.max()))[1])
    factor = factor / units
    return Products(summary.n, summary.means, factor.T @ factor, units)
