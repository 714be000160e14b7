"""R's `prcomp`: PCA by singular value decomposition."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.svd import decompose
from pcaparity.result import PCAResult, Route
from pcaparity.stats.data import NaAction, Projection, prepare
from pcaparity.stats.fit import Fit, HeldScores, Importance, scores_of
from pcaparity.stats.options import center_and_scale, flag, spelling_checked, whole_number
from pcaparity.stats.printing import SHARE_DECIMALS, format_matrix, format_vector


@dataclass(frozen=True, eq=False, repr=False)
class Prcomp(Fit):
    """What `prcomp` and `prcomp_irlba` return, under R's names."""

    _total_sdev: float | None = None  # if `sdev` has only the leading components

    route: ClassVar[Route] = "svd"
    _function = "prcomp"

    @classmethod
    def from_result(cls, result: PCAResult, variable_sdev: Floats | None = None) -> Prcomp:
        """A fit that can predict, from a record with sdev, loadings, and the centre and scale that were used."""
        if result.sdev is None or result.loadings is None:
            raise InputError(f"{result.source or 'The result'} needs both sdev and loadings to project new rows.")
        center, scale = (None if v is None else v.to_numpy(copy=True) for v in (result.center, result.scale))
        projection = Projection(center, scale, result.loadings.to_numpy(copy=True))
        scores = None if result.scores is None else HeldScores(result.scores.to_numpy(copy=True), result.scores.index)
        sdev, shares, total = result.sdev.to_numpy(copy=True), result.proportions, None
        is_cut = len(sdev) < min(len(result.loadings), result.n_obs or math.inf)
        if is_cut and shares is not None and shares.iloc[0] > 0:
            total = sdev[0] / math.sqrt(shares.iloc[0])
        return cls(sdev, projection, result.loadings.index, scores, result.n_obs, total, _spreads=variable_sdev)

    @property
    def totalvar(self) -> float:
        """The variance of all components together, computed or not."""
        return float(self.variances.sum()) if self._total_sdev is None else self._total_sdev * self._total_sdev

    def _shares(self) -> Floats:
        return super()._shares() if self._total_sdev is None else (self._sdev / self._total_sdev) ** 2

    @property
    def rotation(self) -> pd.DataFrame:
        return self.loadings

    @property
    def x(self) -> Any:
        return self.scores

    def summary(self) -> Importance:
        """Standard deviations, and shares of the variance rounded to five decimals as R rounds them."""
        importance = self._importance()
        importance.iloc[1:] = importance.iloc[1:].round(SHARE_DECIMALS)
        k, p = self.rotation.shape[1], len(self.sdev)
        title = "Importance of components:" if k == p else f"Importance of first k={k} (out of {p}) components:"
        return Importance(importance, title, digits=4, shown=k)

    def __repr__(self) -> str:
        p, k = self.rotation.shape
        return (
            f"Standard deviations (1, .., p={len(self._sdev)}):\n{format_vector(self._sdev.tolist())}\n\n"
            f"Rotation (n x k) = ({p} x {k}):\n{format_matrix(self.rotation)}"
        )


@spelling_checked
def prcomp(
    x: Any,
    *,
    center: Any = True,
    scale: Any = False,
    tol: float | None = None,
    rank: int | None = None,
    retx: bool = True,
    na_action: NaAction = "fail",
) -> Prcomp:
    """Principal components as R's `prcomp` gives them, with R's own signs on tall data of full rank.

    Parameters
    ----------
    x : (n, p)
        Observations in rows: an array, a pandas or Polars frame, a sparse matrix, a memory map, a
        stream from `scan_table`, or a Dask array or frame. It is never changed.
    center : bool or (p,)
        Subtract the column means, or these values.
    scale : bool or (p,)
        Divide by each column's root mean square over n − 1 (its sd, if centred), or by these values.
    tol
        Keep only the components whose sdev exceeds `tol` times the first.
    rank
        Keep at most this many components. Like `tol`, it trims `rotation` and `x`, never `sdev`.
    retx
        Whether to compute the scores, `x`.
    na_action
        For rows with a missing cell: "fail", "omit", or "exclude", which omits them from the fit and
        gives them NaN scores.

    Returns
    -------
    A fit with `sdev` (min(n, p),), whose divisor is max(1, n − 1), `rotation` (p, k) and `x` (n, k).
    """
    most = math.inf if rank is None else whole_number("rank", rank, least=1)
    if tol is not None and not (isinstance(tol, numbers.Real) and 0 <= tol < 1):
        raise InputError(f"tol must be at least 0 and below 1, not {tol!r}.")
    retx = flag("retx", retx)
    data = prepare(x, na_action)
    n, p = data.shape

    def keep(values: Floats) -> int:
        above = len(values) if tol is None else max(1, int(np.count_nonzero(values > tol * values[0])))
        return int(min(above, most))

    center, scale = center_and_scale(center, scale, data.columns, p)
    with data.explained():
        svd = decompose(data.numbers, center, scale, keep)
    projection = Projection(svd.center, svd.scale, svd.vectors)
    scores = scores_of(data, projection, svd.scores) if retx else None
    return Prcomp(svd.values / math.sqrt(max(1, n - 1)), projection, data.columns, scores, n, _spreads=svd.spreads)
