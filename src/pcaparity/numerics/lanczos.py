"""The largest eigenvalues of a positive semidefinite operator, by Lanczos with thick restarts.

One vector at a time needs the fewest products, but can miss the copies of a repeated value. So a second, shorter run
shows that nothing was missed, or else the search goes on.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.orthogonal import orthonormalize_tail
from pcaparity.progress import progress

Operator = Callable[[Floats], Floats]  # of a matrix with one column

EPSILON = float(np.finfo(float).eps)
NULL = (4 * EPSILON) ** 2  # An eigenvalue below this is round-off, if all of them add up to 1.
_SPAN = 1e-4  # Eigenvalues down to this share of the largest are found, so that squaring costs a vector 2 digits.
_TIED = 1e-11  # Values that agree to this may stand in for each other.
_MISS_CHANCE = 1e-7  # that a random vector has so little of a missed eigenvector that the second run overlooks it
_MOST_DIGITS_A_STEP = 1.0


class Eigenpairs(NamedTuple):
    """Falling values, and vectors in columns."""

    values: Floats
    vectors: Floats


class NotConvergedError(ArithmeticError):
    """The steps that were allowed are too few."""


def within_span(values: Floats) -> int:
    """How many of these falling eigenvalues are near enough to the first to be accurate."""
    return len(values) if values[0] <= NULL else int(np.count_nonzero(values >= _SPAN * values[0]))


def allowed_residuals(values: Floats, tolerance: float) -> Floats:
    """Those of the singular vectors of a table that is off by `tolerance` of its largest singular value."""
    allowed: Floats = tolerance * np.sqrt(np.abs(values.max() * values))
    return allowed.clip(min=NULL)


def basis_size(wanted: int) -> int:
    return _kept_size(wanted) + wanted + 30


def _kept_size(wanted: int) -> int:
    return wanted + max(wanted // 2, 15)


def lanczos(operator: Operator, found: Floats, wanted: int, *, tolerance: float, steps: int) -> Eigenpairs:
    """The `wanted` largest pairs that are orthogonal to the columns of `found`, as far as they are `within_span`."""
    steps_left = iter(range(steps))

    def counted(vector: Floats) -> Floats:
        if next(steps_left, None) is None:
            raise NotConvergedError
        return operator(vector)

    best = Eigenpairs(np.empty(0), found[:, :0])
    random = np.random.default_rng(found.shape[1])
    while True:
        search = _search(counted, np.hstack([found, best.vectors]), best.values, wanted, tolerance, random)
        values = np.concatenate([best.values, search.converged.values])
        order = np.argsort(-values, kind="stable")[:wanted]
        order = order[: within_span(values[order])]
        best = Eigenpairs(values[order], np.hstack([best.vectors, search.converged.vectors])[:, order])
        # Another copy of the last value would change nothing, or be found with the next span.
        last = best.values[-1]
        above = best.values[best.values > last * (1 + _TIED) + 8 * math.sqrt(abs(last) * NULL) + NULL]
        if not above.size or not search.misses_any(counted, 0.9 * above[-1] + 0.1 * last, random):
            return best


@dataclass(frozen=True)
class _Search:
    """The operator maps the `basis` into itself, but for each Ritz vector's residual, which lies along `next`."""

    converged: Eigenpairs
    basis: Floats
    next: Floats
    ritz_values: Floats
    residuals: Floats

    def misses_any(self, operator: Operator, level: float, random: np.random.Generator) -> bool:
        """Whether the operator has more eigenvalues above this level than the search knows of.

        It has just if the Schur complement of the basis has any (Haynsworth). Lanczos on that, from a random vector,
        either finds one, or bounds the share that its eigenvector can have of the random vector.
        """
        below = self.ritz_values < level
        feedback = (self.residuals[below] ** 2 / (level - self.ritz_values[below])).sum()
        vector = self._outside(random.standard_normal(self.next.shape))
        previous, length, pivot = np.zeros_like(vector), float(np.linalg.norm(vector)), math.inf
        chance = math.sqrt(len(vector))
        while chance > _MISS_CHANCE:
            vector /= length
            image = operator(vector) + self.next * (feedback * np.vdot(self.next, vector))
            diagonal = float(np.vdot(vector, image))
            pivot = level - diagonal - length**2 / pivot
            if pivot <= 0:  # By Sturm's rule, a Ritz value has passed the level.
                return True
            previous, vector = vector, self._outside(image - diagonal * vector - length * previous)
            length = float(np.linalg.norm(vector))
            chance *= length / pivot
        return False

    def _outside(self, vector: Floats) -> Floats:
        for _ in range(2):
            along = self.basis.T @ vector
            vector = vector - self.basis @ along
            if np.vdot(along, along) < np.vdot(vector, vector):  # Otherwise cancellation has cost digits.
                break
        return vector


def _search(
    operator: Operator, locked: Floats, known: Floats, wanted: int, tolerance: float, random: np.random.Generator
) -> _Search:
    """Iterate beside the `locked` vectors until each Ritz value that ranks among the `known` ones has converged."""
    first, most = locked.shape[1], basis_size(wanted)
    basis = np.empty((len(locked), first + most + 1), order="F")
    basis[:, :first], basis[:, first] = locked, random.standard_normal(len(locked))
    orthonormalize_tail(basis[:, : first + 1], first)
    own, projected = basis[:, first:], np.zeros((most, most))  # own' · operator · own, in its upper triangle
    size = coupled = 0
    wait, digits = wanted - len(known), -math.log10(tolerance)
    with progress("Finding the leading components", digits) as advance:
        while True:
            image = operator(own[:, size : size + 1])[:, 0]
            # In exact arithmetic the image has nothing along the vectors before `coupled`.
            near = own[:, coupled : size + 1]
            projected[coupled : size + 1, size] = along = image @ near
            coupled, size, wait = size, size + 1, wait - 1
            own[:, size] = image = image - near @ along
            orthonormalize_tail(basis[:, : first + size + 1], first + size)
            if wait > 0 and size < most:
                continue
            values, turns = (part[..., ::-1] for part in np.linalg.eigh(projected[:size, :size], UPLO="U"))
            residuals = np.abs(image @ own[:, size] * turns[-1])
            ranked = np.sort(np.concatenate([known, values]))[::-1][:wanted]
            needed = min(wanted, max(1, np.count_nonzero(values >= ranked[within_span(ranked) - 1])))
            allowed = allowed_residuals(np.append(values[:needed], ranked[0]), tolerance)[:-1]
            if (excess := (residuals[:needed] / allowed).max()) <= 1:
                converged = Eigenpairs(values[:needed], own[:, :size] @ turns[:, :needed])
                return _Search(converged, basis[:, : first + size], own[:, size : size + 1], values, residuals)
            advance(max(0.0, digits - math.log10(excess)))
            digits, wait = min(digits, math.log10(excess)), math.ceil(math.log10(excess) / _MOST_DIGITS_A_STEP)
            if size == most:
                kept = _kept_size(wanted)
                own[:, :kept], own[:, kept] = own[:, :size] @ turns[:, :kept], own[:, size]
                projected[:] = 0
                np.fill_diagonal(projected[:kept, :kept], values[:kept])
                size, coupled = kept, 0
