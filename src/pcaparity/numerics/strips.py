"""Products with a table that is cut into strips of whole rows or whole columns, shared among threads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcaparity.numerics.blocks import Floats, slices
from pcaparity.numerics.threads import fold, shares

EVERY = slice(None)
_SUM_CELLS = 2_000_000  # Each thread holds two arrays of this size, so a larger product is made in parts.


@dataclass(frozen=True)
class Strip:
    """`read` gives the cells, dense or sparse, or with True their transpose."""

    rows: slice
    columns: slice
    read: Callable[[bool], Any]

    def sides(self, transposed: bool) -> tuple[slice, slice]:
        return (self.columns, self.rows) if transposed else (self.rows, self.columns)


def over_strips[R](strips: Sequence[Strip], work: Callable[[Sequence[Strip]], R], merge: Callable[[R, R], R]) -> R:
    def split(threads: int) -> list[Sequence[Strip]]:
        return [strips[part.start : part.stop] for part in shares(len(strips), threads)]

    return fold(work, split, merge, most_threads=len(strips), columns=0)


def product(strips: Sequence[Strip], shape: tuple[int, ...], factor: Floats, transposed: bool) -> Floats:
    """Strips that each give some rows of the product write into one array. Otherwise each thread keeps a sum."""
    size = shape[transposed], factor.shape[1]
    is_sum = strips[0].sides(transposed)[0] == EVERY
    if is_sum and size[1] > (most := max(1, _SUM_CELLS // size[0])):
        whole = np.empty(size)
        for some in slices(range(size[1]), most):
            whole[:, some] = product(strips, shape, np.ascontiguousarray(factor[:, some]), transposed)
        return whole
    shared = np.empty(0 if is_sum else size)

    def work(part: Sequence[Strip]) -> Floats:
        result = np.zeros(size) if is_sum else shared
        for strip in part:
            rows, columns = strip.sides(transposed)
            if is_sum:
                result += strip.read(transposed) @ factor[columns]
            else:
                result[rows] = strip.read(transposed) @ factor
        return result

    return over_strips(strips, work, lambda a, b: np.add(a, b, out=a) if is_sum else a)


def column_totals(
    strips: Sequence[Strip], columns: int, of_strip: Callable[[Strip], tuple[Any, Floats, Floats]]
) -> tuple[Floats, Floats]:
    """Each column's sum and Euclidean length, given a function that returns some columns and theirs in a strip."""

    def work(part: Sequence[Strip]) -> tuple[Floats, Floats]:
        sums, norms = np.zeros(columns), np.zeros(columns)
        with np.errstate(invalid="ignore", over="ignore"):
            for strip in part:
                where, more_sums, more_norms = of_strip(strip)
                sums[where] += more_sums
                norms[where] = np.hypot(norms[where], more_norms)
        return sums, norms

    with np.errstate(invalid="ignore", over="ignore"):
        return over_strips(strips, work, lambda a, b: (a[0] + b[0], np.hypot(a[1], b[1])))
