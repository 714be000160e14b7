"""The signs that LAPACK would give, so that plots are not mirror images of R's.

On a matrix that is tall enough, `gesdd` takes a Householder QR and then the SVD of R. Any other
triangular factor differs from that R only in the signs S of its rows. They follow from the first p rows
H of the matrix: in the LU factorisation of H − SR without pivoting, each sign is opposite to its pivot
(Householder reconstruction; Ballard et al. 2015).
"""

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms, slices

_PANEL = 40
_ZERO = np.finfo(float).eps  # R finds an exact zero where a cell equals its column's mean; we find round-off.


def takes_qr_first(rows: int, columns: int) -> bool:
    """`gesdd`'s own rule."""
    return rows >= 11 * columns // 6 and rows > columns


def householder_signs(factor: Floats, head: Floats) -> Floats:
    """The sign by which to multiply each row of the factor of the matrix that begins with `head`."""
    p = len(factor)
    lengths = column_norms(factor)
    units = np.where(lengths > 0, lengths, 1.0)
    lu, signs = head[:p] / units, np.empty(p)
    # After a zero pivot, round-off decides the signs, in R too, and the numbers may overflow.
    with np.errstate(all="ignore"):
        for panel in slices(range(p), _PANEL):
            done, on, later = slice(panel.start), slice(panel.start, p), slice(panel.stop, p)
            lu[on, panel] -= lu[on, done] @ lu[done, panel]
            signs[panel], inverse_lower, inverse_upper = _factor_panel(
                lu[panel, panel], factor[panel, panel] / units[panel]
            )
            lu[panel, later] -= (
                lu[panel, done] @ lu[done, later] + signs[panel, None] * factor[panel, later] / units[later]
            )
            lu[panel, later] = inverse_lower @ lu[panel, later]
            lu[later, panel] = lu[later, panel] @ inverse_upper
    return signs


def _factor_panel(head: Floats, factor: Floats) -> tuple[Floats, Floats, Floats]:
    """The signs, L⁻¹ and U⁻¹. Elimination builds the inverses in a border of identity matrices."""
    size = len(head)
    bordered = np.zeros((2 * size, 2 * size))
    bordered[:size, :size] = head
    bordered[:size, size:] = bordered[size:, :size] = np.eye(size)
    signs = np.empty(size)
    for i in range(size):
        signs[i] = 1.0 if (bordered[i, i] < -_ZERO * abs(factor[i, i])) == (factor[i, i] > 0) else -1.0
        bordered[i, i:size] -= signs[i] * factor[i, i:]
        live = slice(i + 1, size + i + 1)
        bordered[live, i] /= bordered[i, i] or 1.0
        bordered[live, live] -= bordered[live, i, None] * bordered[i, live]
    return signs, bordered[:size, size:], bordered[size:, :size]
