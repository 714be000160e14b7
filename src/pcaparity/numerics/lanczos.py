"""The largest eigenvalues of a positive semidefinite operator, by block Lanczos with thick restarts."""

import math
from collections.abc import Callable

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.orthogonal import orthonormalize_tail
from pcaparity.progress import progress

# Given the leading Ritz values, the largest residual that each may have.
Allowance = Callable[[Floats], Floats]

_BLOCKS_A_RESTART = 16
_MOST_DIGITS_A_STEP = 3
_DIGITS = 14


def basis_size(wanted: int, block: int) -> int:
    return _kept_size(wanted, block) + (_BLOCKS_A_RESTART + 1) * block


def _kept_size(wanted: int, block: int) -> int:
    return wanted + max(wanted // 2, 3 * block)


def lanczos(
    operator: Callable[[Floats], Floats], found: Floats, wanted: int, allowance: Allowance, *, block: int, steps: int
) -> tuple[Floats, Floats] | None:
    """Falling eigenvalues and their vectors, orthogonal to the columns of `found`. None if `steps` are too few.

    Of a repeated eigenvalue it finds no more copies than the block has vectors.
    """
    dimension, first = found.shape
    basis = np.empty((dimension, first + basis_size(wanted, block)), order="F")
    basis[:, :first] = found
    searched = basis[:, first:]
    searched[:, :block] = np.random.default_rng(first).standard_normal((dimension, block))
    orthonormalize_tail(basis[:, : first + block], first)
    projected = np.zeros((searched.shape[1],) * 2)  # searched' · operator · searched, in its upper triangle
    size = coupled = next_check = 0
    with progress("Finding the leading components", _DIGITS) as advance:
        digits_left: float = _DIGITS
        for step in range(steps):
            last, size = slice(size, size + block), size + block
            image = operator(searched[:, last])
            # In exact arithmetic the image has nothing along the vectors before `coupled`.
            projected[coupled:size, last] = along = searched[:, coupled:size].T @ image
            image -= searched[:, coupled:size] @ along
            searched[:, size : size + block] = image
            orthonormalize_tail(basis[:, : first + size + block], first + size)
            coupled, is_full = last.start, size + 2 * block > searched.shape[1]
            if size < wanted or not (is_full or step >= next_check):
                continue
            values, turns = (part[..., ::-1] for part in np.linalg.eigh(projected[:size, :size], UPLO="U"))
            residuals = np.linalg.norm(searched[:, size : size + block].T @ image @ turns[last, :wanted], axis=0)
            excess = float((residuals / allowance(values[:wanted])).max())
            if excess <= 1:
                return values[:wanted], searched[:, :size] @ turns[:, :wanted]
            advance(max(0.0, digits_left - math.log10(excess)))
            digits_left = min(digits_left, math.log10(excess))
            next_check = step + math.ceil(math.log10(excess) / _MOST_DIGITS_A_STEP)
            if is_full:
                kept = _kept_size(wanted, block)
                searched[:, :kept] = searched[:, :size] @ turns[:, :kept]
                searched[:, kept : kept + block] = searched[:, size : size + block]
                projected[:] = 0
                np.fill_diagonal(projected[:kept, :kept], values[:kept])
                size, coupled = kept, 0
    return None
