"""Passes over a matrix in blocks of rows that stay in the processor's cache."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pcaparity.numerics.threads import BROAD, fold, shares

Floats = NDArray[np.float64]

_BLOCK_CELLS = 160_000
_LEAST_ROWS = 1024
_BLOCKS_A_PART = 32
_STRIP_ROWS, _STRIP_WEIGHTS = 128, 7800
_RUN_ROWS = 250
_SCRATCH_BYTES = 70e6
_SAFE_SQUARES = (1e-280, 1e280)


class Matrix(Protocol):
    """Anything that gives a slice of its rows as a real array."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


class NotFiniteError(ArithmeticError):
    """The matrix holds a NaN or an infinity. The caller knows the labels, and says where."""


def block_rows(columns: int) -> int:
    """The rows in a block: enough that its fixed cost, which grows as columns², is small beside the rest."""
    return _LEAST_ROWS * max(_BLOCK_CELLS // (_LEAST_ROWS * columns), 1 if columns < BROAD else 2)


def slices(rows: range, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, rows.stop)) for start in rows[::size])


def over_rows[R](matrix: Matrix, work: Callable[[range], R], merge: Callable[[R, R], R]) -> R:
    """Share the rows out among as many threads as have room for a block and two p × p matrices each."""
    n, p = matrix.shape
    size = block_rows(p)

    def split(threads: int) -> list[range]:
        return shares(n, threads * -(-n // (threads * size * _BLOCKS_A_PART)))

    affordable = int(_SCRATCH_BYTES // (8 * p * (size + 2 * p)))
    return fold(work, split, merge, most_threads=min(n // size, affordable), columns=p)


def for_rows(matrix: Matrix, work: Callable[[range], None]) -> None:
    over_rows(matrix, work, lambda *_: None)


def shifted_blocks(matrix: Matrix, rows: range, shift: Floats | None) -> Iterator[tuple[slice, Floats]]:
    """Each block of the rows, less the shift, in a float64 buffer that the next block overwrites."""
    p = matrix.shape[1]
    size = min(block_rows(p), len(rows) or 1)
    shift = shift if shift is not None and shift.any() else None
    buffer = tiled = None
    for where, block in _blocks(matrix, rows, size):
        if shift is None:
            yield where, block.astype(float, copy=False)
            continue
        if buffer is None or tiled is None:
            buffer = np.empty_like(block, dtype=float)
            # NumPy is slow to broadcast along short rows.
            tiled = np.tile(shift, (size if buffer.flags.c_contiguous and p < 256 else 1, 1))
        with np.errstate(invalid="ignore", over="ignore"):
            shifts, target = tiled[: len(block)], buffer[: len(block)]
            shifted = np.subtract(block, shifts, out=target)
        yield where, shifted


def _blocks(matrix: Matrix, rows: range, size: int) -> Iterator[tuple[slice, NDArray[Any]]]:
    """A matrix with a high cost for each slice says, by `cells_a_read`, that several blocks should be read at once."""
    for run in slices(rows, size * max(1, getattr(matrix, "cells_a_read", 0) // (size * matrix.shape[1]))):
        cells = matrix[run]
        for where in slices(range(run.start, run.stop), size):
            yield where, cells[where.start - run.start : where.stop - run.start]


def project(matrix: Matrix, shift: Floats | None, weights: Floats) -> Floats:
    """(matrix − shift) · weights, with no copy of the matrix."""
    product = np.empty((matrix.shape[0], weights.shape[1]))
    weights = np.ascontiguousarray(weights)
    if shift is None and matrix.shape[1] >= BROAD and isinstance(matrix, np.ndarray) and matrix.dtype == float:
        return np.matmul(matrix, weights, out=product)

    def work(rows: range) -> None:
        for where, block in shifted_blocks(matrix, rows, shift):
            # OpenBLAS has quicker kernels for products of under a million steps.
            in_strips = weights.size <= _STRIP_WEIGHTS and len(block) % _STRIP_ROWS == 0
            shape = (-1, _STRIP_ROWS if in_strips else len(block))
            np.matmul(
                block.reshape(*shape, len(weights)), weights, out=product[where].reshape(*shape, weights.shape[1])
            )

    if matrix.shape[1] >= BROAD:
        work(range(len(product)))  # on BLAS's own threads, which are still running after the SVD
    elif len(product):
        for_rows(matrix, work)
    return product


def rough_means(block: NDArray[Any]) -> Floats:
    """Column means to round-off, and exact for a constant column."""
    first = block[0].astype(float)
    with np.errstate(invalid="ignore", over="ignore"):
        means: Floats = first + np.full(len(block), 1 / len(block)) @ (block - first)
    if not np.isfinite(means).all():
        raise NotFiniteError
    return means


def column_sums(*factors: Floats) -> Floats:
    """The column sums of the factors' cell-by-cell product, added in short runs to limit the rounding error."""
    n, p = factors[0].shape
    whole = n - n % _RUN_ROWS
    sums: Floats = np.einsum(",".join(["ij"] * len(factors)) + "->j", *(f[whole:] for f in factors))
    if whole:
        runs = (f[:whole].reshape(n // _RUN_ROWS, _RUN_ROWS, p) for f in factors)
        with np.errstate(over="ignore", invalid="ignore"):
            sums += np.einsum(",".join(["rij"] * len(factors)) + "->rj", *runs).sum(axis=0)
    return sums


def has_safe_size(squares: Floats) -> bool:
    """Whether all of these are far from overflow and from underflow."""
    return bool(squares.min(initial=1) > _SAFE_SQUARES[0] and squares.max(initial=1) < _SAFE_SQUARES[1])


def column_norms(block: Floats) -> Floats:
    """Euclidean lengths, right also where the squares overflow or underflow."""
    squares = column_sums(block, block)
    norms: Floats = np.sqrt(squares)
    if not has_safe_size(squares):
        extreme = ~((squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1]))
        norms[extreme] = np.hypot.reduce(block[:, extreme], axis=0, initial=0.0)
    return norms
