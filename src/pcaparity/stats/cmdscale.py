"""R's `cmdscale`: classical multidimensional scaling, also called principal coordinates analysis."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.memory import require_room
from pcaparity.result import PCAResult, component_names
from pcaparity.stats.eigen import descending_eigen, square_table
from pcaparity.stats.options import flag, spelling_checked, whole_number
from pcaparity.stats.table import InputTable, as_table


@dataclass(frozen=True, eq=False)
class PrincipalCoordinates:
    """R's list, as `cmdscale(list. = TRUE, eig = TRUE, x.ret = TRUE)` gives it.

    Attributes
    ----------
    points : (n, k)
    eig : (n,)
        Every eigenvalue. Negative ones show that the distances are not Euclidean.
    x : (n, n)
        The squared distances, centred by rows and by columns.
    ac
        The constant that was added to the distances.
    GOF
        The first k eigenvalues' share of the absolute values of all, and of the positive ones.
    """

    points: pd.DataFrame
    eig: Floats
    x: Floats
    ac: float
    GOF: tuple[float, float]

    @property
    def result(self) -> PCAResult:
        """For Euclidean distances the points are a PCA's scores, so `compare` takes this."""
        return PCAResult(scores=self.points, route="eigen", tool="cmdscale")


@spelling_checked
def cmdscale(d: Any, k: int = 2, *, eig: bool = True, add: bool = False) -> PrincipalCoordinates:
    """R's `cmdscale`: points in k dimensions whose distances are nearest to `d`.

    Parameters
    ----------
    d : (n, n), or (n(n − 1)/2,)
        Distances: a symmetric table, or a vector in the order of R's `dist` and SciPy's `pdist`.
    k
        From 1 to n − 1. Dimensions whose eigenvalue is not positive are left out, with a warning, as in R.
    eig
        R's option. The eigenvalues are there either way.
    add
        First add to the distances the least constant that makes them Euclidean (Cailliez, 1983).
    """
    flag("eig", eig)
    table, k = _distances(d), whole_number("k", k, least=1)
    n = table.shape[0]
    if k >= n:
        raise InputError(f"k is {k}, but {n:,} points span at most {n - 1:,} dimensions. Ask for no more.")
    require_room(n, n, "table of distances", copies=16 if add else 5, instead="Use fewer points.")
    unit = float(table.values.max()) or 1.0  # so that the squares neither overflow nor underflow
    distances = table.values / unit
    constant = _additive_constant(distances) if flag("add", add) else 0.0
    centred = _doubly_centred((distances + constant * (1 - np.eye(n))) ** 2)
    values, vectors = descending_eigen(-centred / 2)
    positive = int(np.count_nonzero(values[:k] > 0))
    if positive < k:
        warnings.warn(f"Only {positive} of the first {k} eigenvalues are above 0.", stacklevel=3)
    points = vectors[:, :positive] * np.sqrt(values[:positive]) * unit
    with np.errstate(invalid="ignore", over="ignore"):
        of_all, of_positive = values[:k].sum() / np.array([np.abs(values).sum(), values.clip(0).sum()])
        return PrincipalCoordinates(
            pd.DataFrame(points, table.rows, component_names(positive)),
            values * unit * unit,
            centred * unit * unit,
            constant * unit,
            (float(of_all), float(of_positive)),
        )


def _distances(d: Any) -> InputTable:
    table = as_table(d)
    rows, columns = table.shape
    n = (1 + math.isqrt(1 + 8 * rows)) // 2
    if columns == 1 and rows and n * (n - 1) // 2 == rows:
        square = np.zeros((n, n))
        square[np.triu_indices(n, 1)] = table.values[:, 0]
        table = InputTable(square + square.T)
    elif rows != columns:
        raise InputError(
            f"The distances are {rows:,} × {columns:,}. Give a square table of them, or a vector such as "
            "scipy.spatial.distance.pdist(x), and not the data itself."
        )
    if not np.isfinite(table.values).all():
        raise InputError("Some distances are missing or infinite. Leave those points out, or fill both triangles.")
    values = square_table(table).values
    if values.min() < 0 or values.diagonal().max() > 1e-6 * values.max():
        raise InputError(
            "Distances are not negative, and are 0 on the diagonal. If these are similarities, such as correlations, "
            "turn them into distances first, as with sqrt(2 * (1 - s))."
        )
    unnamed = table.rows is None or isinstance(table.rows, pd.RangeIndex)
    return InputTable(values, table.columns if unnamed else table.rows)


def _doubly_centred(square: Floats) -> Floats:
    by_column = square - square.mean(axis=0)
    return np.asarray(by_column - by_column.mean(axis=1, keepdims=True))


def _additive_constant(distances: Floats) -> float:
    """The largest real eigenvalue of Cailliez's matrix."""
    n = len(distances)
    blocks = [[np.zeros((n, n)), -_doubly_centred(distances**2)], [-np.eye(n), 2 * _doubly_centred(distances)]]
    return float(np.linalg.eigvals(np.block(blocks)).real.max())
