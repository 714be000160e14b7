"""The leading singular values and vectors of a centred, scaled table, to the accuracy of a full SVD.

They come from the eigenvectors of Z'Z, which squares the condition number. So each round keeps only the components
near its own largest, and the next round works on what is orthogonal to all that have been found.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dsyrk

from pcaparity.numerics.blocks import Floats, project, slices
from pcaparity.numerics.costs import Plan
from pcaparity.numerics.factor import triangular_factor
from pcaparity.numerics.implicit import Implicit
from pcaparity.numerics.lanczos import lanczos
from pcaparity.numerics.memory import require_room
from pcaparity.numerics.orthogonal import orthonormalize_tail, right_vectors
from pcaparity.numerics.svd import Decomposition
from pcaparity.numerics.threads import serial_blas
from pcaparity.progress import progress

_EPSILON = float(np.finfo(float).eps)
_ROUNDINGS_PER_ROOT_SIZE = 4.0  # The residual that is allowed, times √(n + p): the round-off of a full SVD.
_ROUND_SPAN = 1e-4  # A round keeps the variances down to this share of its largest, so squaring costs them 2 digits.
_NULL = (4 * _EPSILON) ** 2  # A variance below this share of the total is round-off.
_REPEATED = 1e-8  # Lanczos may converge without telling apart variances that agree to this.
_GRAM_BLOCK_CELLS = 2_000_000


def leading(z: Implicit, k: int, plan: Plan) -> Decomposition:
    """k singular values, their right vectors and the scores."""
    found = np.empty((z.shape[1], 0))
    while (done := found.shape[1]) < k:
        vectors, plan = _next_vectors(z, found, k - done, plan)
        found = np.hstack([found, vectors])
        if done:
            orthonormalize_tail(found, done)
    with serial_blas():
        image = z.times(found)
        _, values, turn = np.linalg.svd(triangular_factor(image, None))
        found = found @ turn.T
        if z.is_wide:
            vectors, scores = right_vectors(image, turn.T, values), found * (values * z.size)
        else:
            vectors, scores = found, project(image, None, turn.T * z.size)
    return Decomposition(z.cells.shape[0], values * z.size, vectors, z.center, z.scale, scores)


def _next_vectors(z: Implicit, found: Floats, wanted: int, plan: Plan) -> tuple[Floats, Plan]:
    """One round: the vectors of which it is sure, and the plan for the next."""
    steps = plan.lanczos_steps(wanted, found.shape[1])
    pairs = _by_lanczos(z, found, wanted, plan.block, steps) if steps else None
    values, vectors = pairs or _by_gram(z, found, wanted)
    sure = _within_span(values)
    if pairs and values[0] > _NULL:
        # As many copies of a value as the block has vectors may not be all, and the others would come next.
        ends = np.arange(plan.block - 1, sure - 1)
        repeated = ends[values[ends] > (1 - _REPEATED) * values[ends - plan.block + 1]]
        if repeated.size and values[repeated[0]] - values[sure - 1] > _tolerance(z) * values[0]:
            sure, plan = repeated[0] + 1 - plan.block, replace(plan, block=2 * plan.block)
    return vectors[:, :sure], plan


def _within_span(values: Floats) -> int:
    return len(values) if values[0] <= _NULL else int(np.count_nonzero(values >= _ROUND_SPAN * values[0]))


def _tolerance(z: Implicit) -> float:
    return _ROUNDINGS_PER_ROOT_SIZE * math.sqrt(sum(z.shape)) * _EPSILON


def _by_lanczos(z: Implicit, found: Floats, wanted: int, block: int, steps: int) -> tuple[Floats, Floats] | None:
    def operator(vectors: Floats) -> Floats:
        image = z.times(z.times(vectors), transposed=True)
        return image - found @ (found.T @ image) if found.size else image

    def allowance(values: Floats) -> Floats:
        allowed = np.full(len(values), np.inf)
        sure = _within_span(values)
        allowed[:sure] = np.maximum(_tolerance(z) * np.sqrt(np.abs(values[0] * values[:sure])), _NULL)
        return allowed

    with serial_blas():
        return lanczos(operator, found, wanted, allowance, block=block, steps=steps)


def _by_gram(z: Implicit, found: Floats, wanted: int) -> tuple[Floats, Floats]:
    length, width = z.shape
    instead = "It is needed because the components are too many, or too close together, to iterate. Ask for fewer."
    require_room(width, width, "matrix of products", instead=instead)
    products = np.zeros((width, width), order="F")
    with progress("Multiplying the table by itself", length) as advance:
        for where in slices(range(length), max(256, _GRAM_BLOCK_CELLS // width)):
            block = z.rows(where)
            if found.size:
                block -= (block @ found) @ found.T
            by_columns = block.flags.f_contiguous
            dsyrk(1.0, block if by_columns else block.T, 1.0, products, trans=by_columns, lower=True, overwrite_c=True)
            advance(len(block))
    values, vectors = eigh(products, subset_by_index=(width - wanted, width - 1), overwrite_a=True, check_finite=False)
    return values[::-1], vectors[:, ::-1]
