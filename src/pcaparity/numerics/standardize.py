"""Centring and scaling as R's `scale` does them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, NotFiniteError, column_norms

Choice = bool | Floats  # find it from the data, leave it out, or use these values


class ConstantColumnsError(ArithmeticError):
    """Columns that cannot be scaled. The caller knows their names."""

    def __init__(self, columns: NDArray[np.intp]) -> None:
        super().__init__(columns)
        self.columns = columns


@dataclass(frozen=True)
class Standardized:
    z: Floats
    center: Floats | None
    scale: Floats | None


def given(choice: Choice) -> Floats | None:
    return None if isinstance(choice, bool) else choice


def spread(z: Floats, n: int) -> Floats:
    """Each column's root mean square over n − 1; `z` may be a triangular factor."""
    return column_norms(z) / np.sqrt(max(1, n - 1))  # type: ignore[no-any-return]


def require_varying(scale: Floats) -> Floats:
    if not scale.all():
        raise ConstantColumnsError(np.flatnonzero(scale == 0))
    return scale


def standardize(x: NDArray[Any], center: Choice, scale: Choice, out: Floats | None = None) -> Standardized:
    """A centred and scaled float64 copy. Found scales of zero are returned, and their columns left zero."""
    n = len(x)
    means = given(center)
    average = np.full(n, 1 / n)
    with np.errstate(invalid="ignore", over="ignore"):
        if center is True:
            # The second step removes what rounding left of a large mean, and all of a constant column.
            first = x[0].astype(float)
            z = np.subtract(x, first, out=out)
            means = first + average @ z
            np.subtract(x, means, out=z)
            residue = average @ z
            z -= residue
            means += residue
        else:
            z = np.subtract(x, 0.0 if means is None else means, out=out, dtype=float)
            residue = average @ z
    if not np.isfinite(residue).all():
        raise NotFiniteError
    divisors = spread(z, n) if scale is True else given(scale)
    if divisors is not None:
        z /= np.where(divisors == 0, 1.0, divisors)
    return Standardized(z, means, divisors)
