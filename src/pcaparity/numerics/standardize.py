"""Centring and scaling as R's `scale` does them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats, NotFiniteError, column_norms, column_sums

Choice = bool | Floats  # find it from the data, leave it out, or use these values

_SMALL_CELLS = 200_000
_NEGLIGIBLE = 1e-15
_CHANGES_SQUARES = 1e-8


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


def of_columns(choice: Choice, columns: slice) -> Choice:
    return choice if isinstance(choice, bool) else choice[columns]


def spread(z: Floats, n: int) -> Floats:
    """Each column's root mean square over n − 1; `z` may be a triangular factor."""
    return column_norms(z) / math.sqrt(max(1, n - 1))


def require_varying(scale: Floats) -> Floats:
    if not scale.all():
        raise ConstantColumnsError(np.flatnonzero(scale == 0))
    return scale


def standardize(x: NDArray[Any], center: Choice, scale: Choice, *, out: Floats | None = None) -> Standardized:
    """A centred and scaled float64 copy. A constant column gets a scale of zero, and stays zero."""
    n = len(x)
    # R sums in extended precision. The signs of a small table's components can depend on the last bit.
    sums = np.longdouble if x.size < _SMALL_CELLS else float
    with np.errstate(invalid="ignore", over="ignore"):
        means = (np.add.reduce(x, dtype=sums) / n).astype(float) if center is True else given(center)
        z = np.subtract(x, 0.0 if means is None else means, dtype=float, out=out)
        sizes = spread(z, n)
    if not sizes.max() < np.inf:
        raise NotFiniteError
    if center is True and means is not None:
        # Centre a second time: rounding leaves part of a large mean, which must not remain in a constant column.
        residue = column_sums(z) / n
        residue *= np.abs(residue) > _NEGLIGIBLE * sizes
        if residue.any():
            z -= residue
            means += residue
            sizes = spread(z, n) if scale is True and (np.abs(residue) > _CHANGES_SQUARES * sizes).any() else sizes
    divisors = sizes if scale is True else given(scale)
    if divisors is not None:
        z /= np.where(divisors == 0, 1.0, divisors)
    return Standardized(z, means, divisors)
