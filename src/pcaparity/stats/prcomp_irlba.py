"""R's `prcomp_irlba`: the leading components alone, of a table that may be large or sparse."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Matrix
from pcaparity.numerics.cells import Cells, DenseCells, SparseCells
from pcaparity.numerics.costs import Plan
from pcaparity.numerics.implicit import Implicit
from pcaparity.numerics.leading import leading
from pcaparity.numerics.standardize import Choice
from pcaparity.numerics.summary import Summary
from pcaparity.numerics.svd import Decomposition, decompose
from pcaparity.stats.data import NaAction, Projection, prepare
from pcaparity.stats.fit import scores_of
from pcaparity.stats.options import center_and_scale, flag, spelling_checked, whole_number
from pcaparity.stats.prcomp import Prcomp
from pcaparity.text import count


@dataclass(frozen=True, eq=False, repr=False)
class PrcompIrlba(Prcomp):
    """What `prcomp_irlba` returns. `sdev` has only the leading components, and shares are of `totalvar`."""

    _total_sdev: float

    @property
    def totalvar(self) -> float:
        """The variance of all components together, computed or not."""
        return self._total_sdev * self._total_sdev

    @cached_property
    def proportions(self) -> pd.Series:
        """Each component's share of all the variance."""
        with np.errstate(invalid="ignore"):
            return self._by_component((self._sdev / self._total_sdev) ** 2, "proportions")


@spelling_checked
def prcomp_irlba(
    x: Any, n: int = 3, center: Any = True, scale: Any = False, retx: bool = True, *, na_action: NaAction = "fail"
) -> PrcompIrlba:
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
    svd = _largest_loadings_positive(svd)
    projection = Projection(svd.center, svd.scale, svd.vectors)
    scores = scores_of(data, projection, svd.scores) if retx else None
    root = math.sqrt(max(1, rows - 1))
    return PrcompIrlba(svd.values[:k] / root, projection, data.columns, scores, rows, size / root)


def _decompose(numbers: Matrix | Summary, k: int, center: Choice, scale: Choice) -> tuple[Decomposition, float]:
    """At least k components, and the Euclidean length of the whole prepared table."""
    if not isinstance(numbers, Summary):
        cells = _cells(numbers)
        plan = Plan.for_cells(cells)
        if not plan.prefers_full(k):
            z = Implicit.of(cells, center, scale)
            return leading(z, k, plan), z.size
    svd = decompose(numbers, center, scale, lambda _: k)
    return svd, math.hypot(*svd.values)


def _cells(matrix: Matrix) -> Cells:
    if (sparse := getattr(matrix, "by_rows", None)) is not None:
        return SparseCells.of(sparse)
    n, p = matrix.shape
    return DenseCells(matrix if n >= p else matrix[:n])


def _largest_loadings_positive(svd: Decomposition) -> Decomposition:
    sizes = np.abs(svd.vectors)
    # Of loadings that are equal but for round-off, the first decides.
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=0)).argmax(axis=0)
    signs = np.sign(svd.vectors[largest, np.arange(len(largest))])
    scores = None if svd.scores is None else np.multiply(svd.scores, signs, out=svd.scores)
    return replace(svd, vectors=svd.vectors * signs, scores=scores)
