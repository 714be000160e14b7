"""The triangular factor of a tall matrix, at the speed of a Gram matrix and the accuracy of QR.

The Cholesky factor of Z'Z is quick, but wrong in the directions where the columns nearly cancel.
Those few directions are measured again on the data, by Householder QR.
"""

import numpy as np
from scipy.linalg import eigh

from pcaparity.numerics.blocks import Floats, Matrix, NotFiniteError, over_rows, shifted_blocks
from pcaparity.numerics.gram import gram, sampled_means
from pcaparity.numerics.summary import Summary, head_rows, triangle
from pcaparity.numerics.threads import serial_blas

# With columns of unit length, an eigenvalue λ of the Gram matrix has a relative error of a few ε/λ.
_WEAK = 1e-3


def summarise(matrix: Matrix) -> Summary:
    """The summary of one or more rows."""
    n, p = matrix.shape
    shift = sampled_means(matrix)
    return Summary(n, shift, triangular_factor(matrix, shift), np.array(matrix[: head_rows(p)]))


def triangular_factor(matrix: Matrix, shift: Floats | None, null: Floats | None = None) -> Floats:
    """R of [1, matrix − shift], or of the matrix alone if there is no shift. `null` is a known null vector."""
    n, p = matrix.shape
    products = gram(matrix, shift) if n > p else None
    factor = householder_factor(matrix, shift) if products is None else _gram_factor(matrix, shift, products, null)
    if not np.isfinite(factor).all():
        raise NotFiniteError
    return factor


def householder_factor(matrix: Matrix, shift: Floats | None, directions: Floats | None = None) -> Floats:
    """The same factor by QR of each block, or the factor of that matrix times `directions`."""

    def merge(first: Floats, second: Floats) -> Floats:
        return triangle(np.vstack([first, second]))

    def columns(block: Floats) -> Floats:
        if shift is None:
            return block if directions is None else block @ directions
        if directions is None:
            return np.column_stack([np.ones(len(block)), block])
        return block @ directions[1:] + directions[0]  # type: ignore[no-any-return]

    def work(rows: range) -> Floats:
        blocks = (columns(block) for _, block in shifted_blocks(matrix, rows, shift))
        factor = triangle(next(blocks))
        for block in blocks:
            factor = merge(factor, block)
        return factor

    return over_rows(matrix, work, merge)


def _gram_factor(matrix: Matrix, shift: Floats | None, products: Floats, null: Floats | None) -> Floats:
    lengths: Floats = np.sqrt(products.diagonal())
    units = np.where(lengths > 0, lengths, 1.0)
    products /= units
    products /= units[:, None]
    np.fill_diagonal(products, 1.0)  # also for a column of zeros, which its length of 0 restores later
    weak = _weak_directions(products, None if null is None or not lengths.all() else null * lengths)
    if not weak.size:
        return np.linalg.cholesky(products.T, upper=True) * lengths
    # Raise the small eigenvalues so that Cholesky succeeds, then replace those directions with their QR factor.
    strong = np.linalg.cholesky(products + weak @ weak.T, upper=True)
    strong -= (strong @ weak) @ weak.T
    measured = householder_factor(matrix, shift, weak / units[:, None]) @ weak.T
    return triangle(np.vstack([strong, measured])) * lengths


def _weak_directions(products: Floats, null: Floats | None) -> Floats:
    """Orthonormal eigenvectors for the small eigenvalues. One Cholesky shows whether any exist besides `null`."""
    known = np.empty((len(products), 0)) if null is None else (null / np.linalg.norm(null))[:, None]
    trial = products.copy() if null is None else products + known * known.T
    trial.flat[:: len(trial) + 1] -= _WEAK
    try:
        np.linalg.cholesky(trial.T, upper=True)
    except np.linalg.LinAlgError:
        with serial_blas():
            return eigh(products, subset_by_value=(-np.inf, 2 * _WEAK), check_finite=False)[1]  # type: ignore[no-any-return]
    return known
