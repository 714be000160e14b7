"""The signs that LAPACK would give, so that plots are not mirror images of R's.

On a matrix that is tall enough, `gesdd` takes a Householder QR and then the SVD of R. Any other
triangular factor differs from that R only in the signs of its rows, and those follow from the first p
rows of the matrix (Householder reconstruction; Ballard et al. 2015).
"""

import numpy as np
from scipy.linalg.blas import dtrsm

from pcaparity.numerics.blocks import Floats

_LEAF = 32


def takes_qr_first(rows: int, columns: int) -> bool:
    """`gesdd`'s own rule."""
    return rows >= 11 * columns // 6 and rows > columns


def with_householder_signs(factor: Floats, head: Floats) -> Floats:
    """The factor with each row signed as by Householder QR of the matrix that begins with `head`."""
    pivots = factor.diagonal()
    regular = factor + np.diag(pivots == 0)  # An empty column has no sign to find.
    # Past a null pivot the signs are round-off, in R too, and may overflow here.
    with np.errstate(all="ignore"):
        signs = _pivot_signs(dtrsm(1.0, regular, head[: len(factor)], side=1))
    return factor * signs[:, None]


def _pivot_signs(q: Floats) -> Floats:
    """Factor q − diag(signs) into LU in place, choosing each sign opposite to its pivot."""
    size = len(q)
    if size <= _LEAF:
        signs = np.empty(size)
        for i in range(size):
            signs[i] = 1.0 if q[i, i] < 0 else -1.0
            q[i, i] -= signs[i]
            q[i + 1 :, i] /= q[i, i]
            q[i + 1 :, i + 1 :] -= q[i + 1 :, i, None] * q[i, i + 1 :]
        return signs
    first, rest = slice(size // 2), slice(size // 2, None)
    signs = _pivot_signs(q[first, first])
    q[rest, first] = dtrsm(1.0, q[first, first], q[rest, first], side=1)
    q[first, rest] = dtrsm(1.0, q[first, first], q[first, rest], lower=1, diag=1)
    q[rest, rest] -= q[rest, first] @ q[first, rest]
    return np.concatenate([signs, _pivot_signs(q[rest, rest])])
