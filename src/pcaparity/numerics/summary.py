"""The summary of a block of rows. Summaries merge, so memory, files and Dask share one algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.threads import serial_blas


@dataclass(frozen=True)
class Summary:
    """All that a PCA needs to know of n rows X, in O(p²) numbers.

    `factor` is the triangular R of [1, X − shift] = QR. The column of ones does the centring, to twice
    the working precision: what is left of R without it is the factor of the exactly centred rows.
    `head` holds the first 2p rows, from which LAPACK's signs follow.
    """

    n: int
    shift: Floats
    factor: Floats
    head: NDArray[Any]

    @property
    def means(self) -> Floats:
        return self.shift + self.factor[0, 1:] / self.factor[0, 0]  # type: ignore[no-any-return]

    def about(self, center: Floats | None) -> Floats:
        """The triangular factor of X − center; of the centred rows if that is None."""
        return self.factor[1:, 1:] if center is None else triangle(self._moved_to(center)[:, 1:])

    def merge(self, later: Summary) -> Summary:
        n = self.n + later.n
        # A shift near the joint mean avoids cancellation when the means are large or drift between blocks.
        shift = self.shift + (later.shift - self.shift) * (later.n / n)
        factor = triangle(np.vstack([self._moved_to(shift), later._moved_to(shift)]))
        missing = head_rows(len(shift)) - len(self.head)
        return Summary(n, shift, factor, np.vstack([self.head, later.head[:missing]]) if missing else self.head)

    def _moved_to(self, shift: Floats) -> Floats:
        factor = self.factor.copy()
        factor[0, 1:] += factor[0, 0] * (self.shift - shift)
        return factor


def head_rows(columns: int) -> int:
    return 2 * columns


def triangle(rows: Floats) -> Floats:
    """R of a Householder QR, with no more rows than the matrix has."""
    from scipy.linalg.lapack import dgeqrt

    size = min(rows.shape)
    with serial_blas():  # SciPy's BLAS threads would compete with NumPy's.
        packed: Floats = dgeqrt(min(size, 32), rows)[0]
    return np.triu(packed[:size])
