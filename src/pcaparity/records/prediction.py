"""Scores of new rows, from an answer that R gave earlier."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult
from pcaparity.stats.data import Projection
from pcaparity.stats.fit import with_variables

_PLAIN = ("prcomp", "princomp", "eigen_pca", "irlba::prcomp_irlba")  # Their scores are the data times the loadings.
_REPRODUCED = 1e-8  # of the largest score


def predict(result: PCAResult, data: pd.DataFrame | None, newdata: Any) -> pd.DataFrame:
    """`data` is the table that went into the PCA. Columns are matched by name where both have names."""
    if newdata is None and result.scores is not None:
        return result.scores
    projection = _projection(result, data)
    if projection is None or result.loadings is None:
        raise InputError(
            f"This answer of {result.tool or 'R'} does not determine the scores of new rows. "
            "Have the script make a fit that keeps its centre and its scores, as prcomp does."
        )
    if newdata is None:
        raise InputError("This fit kept no scores. Give predict the data.")
    names = result.loadings.index
    table = with_variables(newdata, None if isinstance(names, pd.RangeIndex) else names, len(names))
    with np.errstate(invalid="ignore"):
        scores = projection(table.matrix)
    return pd.DataFrame(scores, index=table.rows, columns=result.loadings.columns[: scores.shape[1]])


def _projection(result: PCAResult, data: pd.DataFrame | None) -> Projection | None:
    """Other tools rescale, weight or rotate their scores. For those, it is the map that gives R's own scores."""
    if result.loadings is None:
        return None
    center, scale = (None if each is None else each.to_numpy() for each in (result.center, result.scale))
    stated = Projection(center, scale, result.loadings.to_numpy())
    if result.tool in _PLAIN:
        return stated
    if data is None or result.scores is None or data.shape != (len(result.scores), len(result.loadings)):
        return None
    x, scores = data.to_numpy(), result.scores.to_numpy()
    whole = np.isfinite(x).all(axis=1) & np.isfinite(scores).all(axis=1)
    x, scores = x[whole], scores[whole]
    maps = _maps(stated, x, scores) if len(x) > 1 else ()
    return next((each for each in maps if np.abs(each(x) - scores).max() <= _REPRODUCED * np.abs(scores).max()), None)


def _maps(stated: Projection, x: Floats, scores: Floats) -> Iterator[Projection]:
    """The loadings with a factor each; then any affine map, if the rows are enough to determine one."""
    mean, spread = x.mean(axis=0), np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    vectors = stated.vectors[:, : scores.shape[1]]
    for center, scale in ((stated.center, stated.scale), (mean, None), (mean, spread)):
        plain = Projection(center, scale, vectors)(x)
        squares = (plain**2).sum(axis=0)
        yield Projection(center, scale, vectors * (plain * scores).sum(axis=0) / np.where(squares > 0, squares, 1))
    center = mean if stated.center is None else stated.center
    weights, _, rank, _ = np.linalg.lstsq((x - center) / spread, scores)
    if rank == x.shape[1]:
        yield Projection(center, spread, weights.astype(float))
