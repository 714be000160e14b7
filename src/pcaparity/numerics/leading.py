"""The leading singular values and vectors of a centred, scaled table, to the accuracy of a full SVD.

They come from the eigenvectors of Z'Z, which squares the condition number. So each round keeps only the components
near its own largest, and the next round works on what is orthogonal to all that have been found.
"""

import math
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg import eigh
from scipy.linalg.blas import dsymv

from pcaparity.numerics.blocks import Floats, slices
from pcaparity.numerics.costs import Plan
from pcaparity.numerics.factor import triangular_factor
from pcaparity.numerics.implicit import Implicit
from pcaparity.numerics.lanczos import EPSILON, Eigenpairs, NotConvergedError, allowed_residuals, lanczos, within_span
from pcaparity.numerics.memory import require_room
from pcaparity.numerics.orthogonal import orthonormalize_tail, right_vectors
from pcaparity.numerics.svd import Decomposition
from pcaparity.numerics.threads import fold, kept_threads, serial_blas, shares
from pcaparity.progress import progress

_ROUNDINGS_PER_ROOT_SIZE = 4.0  # The residual that is allowed, times √(n + p): the round-off of a full SVD.
_ROUGH_TOLERANCES = 1e-5, 1e-10  # of the eigenvectors along which a float32 matrix is corrected
_ROTATED_ROWS = 4096


def leading(z: Implicit, k: int, plan: Plan) -> Decomposition:
    """k singular values, their right vectors and the scores."""
    z, found = _short_vectors(z, k, plan)
    with serial_blas():
        image = z.times(found)
        _, values, turn = np.linalg.svd(triangular_factor(image, None))
        found = found @ turn.T
        if z.is_transposed:
            vectors, scores = right_vectors(image, turn.T, values), found * (values * z.size)
        else:
            for rows in slices(range(len(image)), _ROTATED_ROWS):
                image[rows] = image[rows] @ (turn.T * z.size)
            vectors, scores = found, image
    return Decomposition(z.cells.shape[0], values * z.size, vectors, z.center, z.scale, scores, z.spreads)


def _short_vectors(z: Implicit, k: int, plan: Plan) -> tuple[Implicit, Floats]:
    """Z as it was held for the route that succeeded, and k eigenvectors of Z'Z."""
    if steps := plan.steps_on_table(k):
        with suppress(NotConvergedError), serial_blas() as threads, kept_threads(threads):
            quick = z.for_iteration(plan.bytes_for_transposes(k))
            solve = partial(lanczos, quick.gram_times, tolerance=_tolerance(z), steps=steps)
            return z.held_as(quick.is_transposed), _in_rounds(solve, quick.shape[1], k)
    return z, _in_rounds(partial(_through_gram, z, plan), z.shape[1], k)


def _in_rounds(solve: Callable[[Floats, int], Eigenpairs], dimension: int, k: int) -> Floats:
    found = np.empty((dimension, 0))
    while (done := found.shape[1]) < k:
        values, vectors = solve(found, k - done)
        found = np.hstack([found, vectors[:, : within_span(values)]])
        if done:
            orthonormalize_tail(found, done)
    return found


def _tolerance(z: Implicit) -> float:
    return _ROUNDINGS_PER_ROOT_SIZE * math.sqrt(sum(z.shape)) * EPSILON


def _through_gram(z: Implicit, plan: Plan, found: Floats, wanted: int) -> Eigenpairs:
    width, steps = z.shape[1], plan.steps_on_gram(wanted + found.shape[1])
    instead = "It is needed because the components are too many, or too close together, to iterate. Ask for fewer."
    require_room(width, width, "matrix of products", copies=2, instead=instead)
    if not found.size and plan.prefers_float32(wanted):
        with suppress(NotConvergedError):
            return _corrected(z, _gram(z, found, np.float32, plan).astype(float), wanted, steps)
    products = _gram(z, found, np.float64, plan)
    with suppress(NotConvergedError), serial_blas():
        if steps:
            return lanczos(partial(_symmetric_times, products), found, wanted, tolerance=_tolerance(z), steps=steps)
    with serial_blas():
        largest = width - wanted, width - 1
        values, vectors = eigh(products.T, subset_by_index=largest, overwrite_a=True, check_finite=False)
    return Eigenpairs(values[::-1], vectors[:, ::-1])


def _corrected(z: Implicit, rough: Floats, wanted: int, steps: int) -> Eigenpairs:
    """From a Gram matrix that is right to 7 digits, and so took half the time.

    One product with the table makes it exact along its own leading eigenvectors. The eigenvectors of that matrix err
    by the product of the two errors. After a second such correction, a last product confirms the result.
    """

    def solve(near: Floats, tolerance: float) -> Eigenpairs:
        errors = z.gram_times(near) - rough @ near if near.size else near
        errors = errors - near @ (near.T @ errors) / 2

        def operator(vector: Floats) -> Floats:
            return _symmetric_times(rough, vector) + errors @ (near.T @ vector) + near @ (errors.T @ vector)  # type: ignore[no-any-return]

        return lanczos(operator, rough[:, :0], wanted, tolerance=tolerance, steps=steps)

    vectors = rough[:, :0]
    with serial_blas():
        for tolerance in (*_ROUGH_TOLERANCES, _tolerance(z) / 10):
            values, vectors = solve(vectors, tolerance)
        # A random mixture of the residuals, each over what it may be, is about as long as the longest or longer.
        mixture = np.random.default_rng(0).choice([-1, 1], len(values)) / allowed_residuals(values, _tolerance(z))
        residual = z.gram_times(vectors @ mixture[:, None])[:, 0] - vectors @ (mixture * values)
    if np.linalg.norm(residual) > 1:
        raise NotConvergedError
    return Eigenpairs(values, vectors)


def _symmetric_times(matrix: Floats, vector: Floats) -> Floats:
    return np.asarray(dsymv(1.0, matrix.T, vector[:, 0], lower=True))[:, None]


def _gram(z: Implicit, found: Floats, dtype: DTypeLike, plan: Plan) -> Floats:
    """Z'Z, for the part of Z that is orthogonal to the columns of `found`."""
    length, width = z.shape
    lines, threads = plan.gram_blocks(np.dtype(dtype).itemsize)

    def work(rows: range) -> Floats:
        products, scratch = np.zeros((width, width), dtype), np.empty((width, width), dtype)
        for block in z.blocks(rows, lines, dtype):
            if found.size:
                for part in slices(range(len(block)), 256):
                    block[part] -= (block[part] @ found) @ found.T
            products += np.matmul(block.T, block, out=scratch)
            with drawing:
                advance(len(block))
        return products

    drawing = threading.Lock()
    with progress("Multiplying the table by itself", length) as advance:
        return fold(
            work, partial(shares, length), lambda a, b: np.add(a, b, out=a), most_threads=threads, columns=width
        )
