"""Sums of products, in one pass over the rows."""

import numpy as np

from pcaparity.numerics.blocks import Floats, Matrix, NotFiniteError, over_rows, rough_means, shifted_blocks

_SAMPLES, _SAMPLE_ROWS = 16, 16
_NEAR_ZERO = 0.35
_SAFE_SQUARES = (1e-270, 1e290)


def sampled_means(matrix: Matrix) -> Floats:
    """An estimate of the column means, from rows spread over the whole matrix."""
    n = matrix.shape[0]
    if n <= _SAMPLES * _SAMPLE_ROWS:
        return rough_means(matrix[:n])
    starts = (i * (n - _SAMPLE_ROWS) // (_SAMPLES - 1) for i in range(_SAMPLES))
    sample = np.vstack([matrix[start : start + _SAMPLE_ROWS] for start in starts])
    means = rough_means(sample)
    # Data that is centred already needs no shift, and then no buffer either.
    is_centred = (np.abs(means) < np.abs(sample).mean(axis=0, dtype=float) * _NEAR_ZERO).all()
    return np.zeros_like(means) if is_centred else means


def gram(matrix: Matrix, shift: Floats | None) -> Floats | None:
    """Z'Z for Z = [1, matrix − shift], or the matrix alone. None if the squares overflow or underflow."""
    n, p = matrix.shape

    def work(rows: range) -> tuple[Floats, Floats]:
        products, sums, scratch = np.zeros((p, p)), np.zeros(p), np.empty((p, p))
        ones = None
        with np.errstate(invalid="ignore", over="ignore"):
            for _, block in shifted_blocks(matrix, rows, shift):
                products += np.matmul(block.T, block, out=scratch)
                if shift is not None:
                    ones = np.ones(len(block)) if ones is None else ones
                    sums += ones[: len(block)] @ block
        return products, sums

    with np.errstate(invalid="ignore", over="ignore"):
        products, sums = over_rows(matrix, work, lambda a, b: (a[0] + b[0], a[1] + b[1]))
    if not _in_range(matrix, shift, products.diagonal()):
        return None
    if shift is None:
        return products
    bordered = np.empty((p + 1, p + 1))
    bordered[0, 0], bordered[0, 1:], bordered[1:, 0], bordered[1:, 1:] = n, sums, sums, products
    return bordered


def _in_range(matrix: Matrix, shift: Floats | None, squares: Floats) -> bool:
    """Whether every sum of squares is either of a safe size or truly zero."""
    doubtful = np.flatnonzero(~((squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])))
    if not doubtful.size:
        return True
    level = 0.0 if shift is None else shift[doubtful]

    def is_constant(rows: range) -> bool:
        constant = True
        for _, block in shifted_blocks(matrix, rows, None):
            cells = block[:, doubtful]
            if not (cells == level).all():
                constant = False
                if not np.isfinite(cells).all():
                    raise NotFiniteError
        return constant

    return over_rows(matrix, is_constant, lambda a, b: a and b)
