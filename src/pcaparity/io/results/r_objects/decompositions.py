"""R's singular value decompositions and principal coordinates, and pcaMethods' fits."""

import numpy as np
import pandas as pd

from pcaparity.io.formats.rfiles import RObject
from pcaparity.io.results.r_objects.members import stated, unless_ones
from pcaparity.result import PCAResult

_SAME_VECTORS = 1e-4  # irlba's u and v of a symmetric matrix agree to this; those of a table are far apart
_CENTRED = 1e-12  # the mean of centred scores, as a share of their largest


def svd(fit: RObject) -> PCAResult:
    """`svd` or `irlba`, of a table with observations in rows or of a covariance matrix. Neither states variances."""
    d, u, v = fit["d"].to_numpy(), fit.get("u"), fit.get("v")
    known = PCAResult(sdev=d, tool="irlba::irlba") if "mprod" in fit else PCAResult(sdev=d, tool="svd", route="svd")
    if u is None:  # The number of rows is unknown, so the variances are too.
        return known.replace(sdev=None, loadings=v)
    if v is not None and u.shape == v.shape and np.allclose(u.iloc[:, 0], v.iloc[:, 0], rtol=0, atol=_SAME_VECTORS):
        return known.replace(sdev=np.sqrt(d), loadings=v, tool=None, route="eigen" if known.route else None)
    k = min(len(d), u.shape[1])
    loadings = None if v is None else v.iloc[:, : len(d)]
    return known.replace(sdev=d / np.sqrt(max(1, len(u) - 1)), loadings=loadings, scores=u.iloc[:, :k] * d[:k])


def prcomp_irlba(fit: RObject) -> PCAResult:
    """Only its centre keeps the names of the variables."""
    center, total = stated(fit.get("center")), fit.first("totalvar")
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
