"""Making vectors orthonormal, also where round-off has left them no direction of their own."""

import math

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms, has_safe_size, project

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
        if _orthonormalize(tail, tail - leading @ (leading.T @ tail)) > 0.5:
            break  # Otherwise cancellation has cost digits, and another round restores them.
        if attempt:  # Noise of the size of round-off gives a direction to a null vector, and changes no other.
            noise = np.random.default_rng([start, attempt]).standard_normal(tail.shape)
            tail += noise * (np.finfo(float).eps / np.sqrt(len(tail)))


def _orthonormalize(tail: Floats, remainder: Floats) -> float:
    """Write an orthonormal basis of the remainder over the tail. Return the least share of it that remained."""
    if tail.shape[1] == 1 and has_safe_size(squares := remainder.T @ remainder):  # An iteration asks at every step.
        remained = math.sqrt(squares.item() / np.vdot(tail, tail))
        np.divide(remainder, np.sqrt(squares), out=tail)
        return remained
    lengths = column_norms(tail)
    basis, factor = np.linalg.qr(remainder)
    tail[:] = basis * np.copysign(1.0, factor.diagonal())
    return float(np.linalg.svd(factor / np.where(lengths > 0, lengths, 1.0), compute_uv=False)[-1])
