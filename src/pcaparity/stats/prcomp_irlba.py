"""R's `prcomp_irlba`: the leading components alone, of a table that may be large or sparse."""

import math
from functools import partial
from typing import Any

import numpy as np

from pcaparity.errors import InputError, TooLargeError
from pcaparity.numerics.blocks import Matrix
from pcaparity.numerics.cells import Cells, DenseCells, SparseCells
from pcaparity.numerics.costs import Plan, leading_is_far_quicker
from pcaparity.numerics.implicit import Implicit
from pcaparity.numerics.leading import leading
from pcaparity.numerics.standardize import Choice
from pcaparity.numerics.summary import Summary
from pcaparity.numerics.svd import Decomposition, decompose
from pcaparity.stats.data import NaAction, Projection, prepare
from pcaparity.stats.fit import scores_of
from pcaparity.stats.matrices import sparse_form
from pcaparity.stats.options import center_and_scale, flag, spelling_checked, whole_number
from pcaparity.stats.prcomp import Prcomp, prcomp
from pcaparity.stats.stream import Stream
from pcaparity.stats.table import as_table, is_dask
from pcaparity.text import count


@spelling_checked
def prcomp_irlba(
    x: Any, n: int = 3, center: Any = True, scale: Any = False, retx: bool = True, *, na_action: NaAction = "fail"
) -> Prcomp:
    """The first n principal components, as accurate as `prcomp`'s and far quicker on a large or sparse table.

    The arguments are those of `prcomp`. The table is not copied, centred or made dense. There is no seed and no
    tolerance to choose. Each component's largest loading is positive; in R's irlba the signs are random.

    Returns
    -------
    A fit with `sdev` (n,), `rotation` (variables, n), `x` (rows, n) and `totalvar`.
    """
    k, retx = whole_number("n", n, least=1), flag("retx", retx)
    data = prepare(x, na_action)
    rows, p = data.shape
    if k > min(rows, p):
        raise InputError(
            f"n is {k}, but a table of {count(rows, 'row')} and {count(p, 'column')} has only "
            f"{count(min(rows, p), 'component')}. Ask for no more."
        )
    center, scale = center_and_scale(center, scale, data.columns, p)
    with data.explained():
        svd, size = _decompose(data.numbers, k, center, scale)
    _make_largest_loadings_positive(svd)
    projection = Projection(svd.center, svd.scale, svd.vectors)
    scores = scores_of(data, projection, svd.scores) if retx else None
    root = math.sqrt(max(1, rows - 1))
    return Prcomp(svd.values[:k] / root, projection, data.columns, scores, rows, size / root, _spreads=svd.spreads)


def prcomp_at_least(
    k: int | None, x: Any, *, center: Any = True, scale: Any = False, rank: int | None = None, retx: bool = True
) -> Prcomp:
    """`prcomp` with these options, or only the first k components if all are out of reach or take far longer."""
    full = partial(prcomp, center=center, scale=scale, rank=rank, retx=retx)
    if k is None or isinstance(x, Stream) or is_dask(x):
        return full(x)
    table = as_table(x)
    (n, p), stored = table.shape, sparse_form(table.matrix)
    if not leading_is_far_quicker(n, p, k, None if stored is None else stored.nnz):
        try:
            return full(table)
        except TooLargeError:
            if k >= min(n, p):
                raise
    return prcomp_irlba(table, k, center, scale, retx)


def _decompose(numbers: Matrix | Summary, k: int, center: Choice, scale: Choice) -> tuple[Decomposition, float]:
    """At least k components, and the Euclidean length of the whole prepared table."""
    if isinstance(numbers, Summary) and numbers.n == len(numbers.head):
        numbers = numbers.head
    if not isinstance(numbers, Summary):
        cells = _cells(numbers)
        plan = Plan.for_cells(cells)
        if not plan.prefers_full(k):
            z = Implicit.of(cells, center, scale)
            return leading(z, k, plan), z.size
    svd = decompose(numbers, center, scale, lambda _: k)
    return svd, math.hypot(*svd.values)


def _cells(matrix: Matrix) -> Cells:
    if (sparse := sparse_form(matrix)) is not None:
        return SparseCells.of(sparse)
    n, p = matrix.shape
    return DenseCells(matrix if n >= p else matrix[:n])


def _make_largest_loadings_positive(svd: Decomposition) -> None:
    highest, lowest = svd.vectors.max(axis=0), svd.vectors.min(axis=0)
    # Of loadings that are equally large but for round-off, the first decides.
    level = (1 - 1e-6) * np.maximum(highest, -lowest)
    largest = ((svd.vectors >= level) | (svd.vectors <= -level)).argmax(axis=0)
    signs = np.sign(svd.vectors[largest, np.arange(len(largest))])
    for table in (svd.vectors, svd.scores):
        if table is not None:
            table *= signs
