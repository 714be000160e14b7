"""Making vectors orthonormal, also where round-off has left them no direction of their own."""

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms, project

_TRUSTED = 1e-3  # Z'u/d is orthonormal to ε over this share of the largest d.


def right_vectors(transposed: Floats, left: Floats, values: Floats) -> Floats:
    """V = Z'U/d, given Z'. It loses its direction as d falls to zero, so the last columns are made orthonormal."""
    trusted = int(np.count_nonzero(values > _TRUSTED * values[0]))
    divisors = np.concatenate([values[:trusted], np.full(len(values) - trusted, values[0] or 1.0)])
    vectors = project(transposed, None, left / divisors)
    orthonormalize_tail(vectors, trusted)
    return vectors


def orthonormalize_tail(vectors: Floats, start: int) -> None:
    """In place, make each column from `start` on orthonormal to all before it."""
    leading, tail = vectors[:, :start], vectors[:, start:]
    if not tail.size:
        return
    for attempt in range(8):
        lengths = column_norms(tail)
        basis, factor = np.linalg.qr(tail - leading @ (leading.T @ tail))
        survived = np.linalg.svd(factor / np.where(lengths > 0, lengths, 1.0), compute_uv=False)[-1]
        tail[:] = basis * np.copysign(1.0, factor.diagonal())
        if survived > 0.5:  # Otherwise cancellation has cost digits, and another round restores them.
            break
        if attempt:  # Noise of the size of round-off gives a direction to a null vector, and changes no other.
            noise = np.random.default_rng([start, attempt]).standard_normal(tail.shape)
            tail += noise * (np.finfo(float).eps / np.sqrt(len(tail)))
