"""R's singular value decompositions and principal coordinates, and pcaMethods' fits."""

from typing import Any

import numpy as np
import pandas as pd

from pcaparity.io.formats.rfiles import RObject
from pcaparity.io.results.r_objects.members import stated, unless_ones
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult, Reading

_SAME_VECTORS = 1e-4  # irlba's u and v of a symmetric matrix agree to this; those of a table are far apart
_CENTRED = 1e-12  # the mean of centred scores is round-off, below this share of their largest


def svd(fit: RObject) -> PCAResult:
    """`svd` or `irlba`. Neither says what was decomposed: a table, its transpose or a covariance matrix."""
    d, u, v = fit["d"].to_numpy(), fit.get("u"), fit.get("v")
    known: dict[str, Any] = {"tool": "irlba::irlba"} if "mprod" in fit else {"tool": "svd", "route": "svd"}
    if u is None or v is None:
        return _of_table(d, u, v, known)
    if u.shape == v.shape and np.allclose(u.iloc[:, 0], v.iloc[:, 0], rtol=0, atol=_SAME_VECTORS):
        return PCAResult(variances=d, loadings=v, route="eigen" if "route" in known else None)
    return of_singular_vectors(d, u, v, known)


def of_singular_vectors(d: Floats, u: pd.DataFrame, v: pd.DataFrame, known: dict[str, Any]) -> PCAResult:
    """Of a table whose observations may lie in rows or in columns. `known` holds further fields of the result."""
    turned = Reading(_of_table(d, v, u, known), "it decomposed the table with the observations in columns")
    return _of_table(d, u, v, known).replace(other_readings=[turned])


def _of_table(d: Floats, by_row: Any, by_variable: Any, known: dict[str, Any]) -> PCAResult:
    """Without the rows' vectors their number is unknown, and so are the variances."""
    return PCAResult(
        sdev=None if by_row is None else d / np.sqrt(max(1, len(by_row) - 1)),
        scores=None if by_row is None else by_row.iloc[:, : len(d)] * d[: by_row.shape[1]],
        loadings=None if by_variable is None else by_variable.iloc[:, : len(d)],
        **known,
    )


def prcomp_irlba(fit: RObject) -> PCAResult:
    """Only its centre keeps the names of the variables."""
    center, total = stated(fit.get("center")), fit.first("totalvar")
    if total is not None and stated(fit.get("scale")) is not None and not np.isclose(total, len(fit["rotation"])):
        total = None  # Given a vector as its scale, irlba stores a number that is not the total variance.
    return PCAResult(
        sdev=fit["sdev"],
        proportions=None if total is None else fit["sdev"] ** 2 / total,
        loadings=fit["rotation"] if center is None else fit["rotation"].set_axis(center.index),
        scores=fit.get("x"),
        center=center,
        scale=None if (scale := stated(fit.get("scale"))) is None else scale.to_numpy(),
        tool="irlba::prcomp_irlba",
        whitened=False,
    )


def cmdscale(fit: RObject) -> PCAResult:
    """Its eigenvalues are sums of squares. vegan's wcmdscale has the same members."""
    return PCAResult(variances=fit.get("eig"), scores=fit["points"], route="eigen", tool="cmdscale", whitened=False)


def pcoa(fit: RObject) -> PCAResult:
    """Its `vectors` are the scores."""
    values = fit["values"]
    return PCAResult(
        variances=values["Eigenvalues"],
        proportions=values.get("Relative_eig"),
        scores=fit["vectors"],
        route="eigen",
        tool="ape::pcoa",
        whitened=False,
    )


def pca_methods(fit: RObject) -> PCAResult:
    """`sDev` is the spread of the scores about their mean, which is no singular value unless they are centred."""
    scores: pd.DataFrame = fit["scores"]
    is_centred = fit.first("centered") == "TRUE" or (scores.mean().abs() <= _CENTRED * scores.abs().max()).all()
    is_svd = fit.first("method") == "svd"
    return PCAResult(
        sdev=fit["sDev"] if is_centred else None,
        proportions=fit["R2"],
        loadings=fit["loadings"],
        scores=scores,
        center=stated(fit["center"]) if fit.first("centered") == "TRUE" else None,
        scale=unless_ones(stated(fit["scale"])),
        # With this method, R2 holds the differences of cumulative shares that were rounded to five decimals.
        rounding={"proportions": 1e-5} if is_svd else None,
        route="svd" if is_svd else None,
        tool="pcaMethods::pca",
        whitened=False,
        unchecked=() if is_centred else ("sDev",),
    )
