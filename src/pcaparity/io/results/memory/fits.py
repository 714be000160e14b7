"""Other Python libraries' fitted objects."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.memory.preprocessing import Columns, after, kinds_of, steps_of
from pcaparity.result import PCAResult, Route

_SKLEARN_ROUTES: dict[str, Route] = {"full": "svd", "covariance_eigh": "eigen"}  # the other solvers are iterative
_STATSMODELS_ROUTES: dict[str, Route] = {"svd": "svd", "eig": "eigen"}


def from_python_fit(fit: Any) -> PCAResult | None:
    """None if its class is not one that we know."""
    return next((_ADAPTERS[kind](fit) for kind in kinds_of(fit) if kind in _ADAPTERS), None)


def _require_fitted(fit: Any, attribute: str) -> None:
    if not hasattr(fit, attribute):
        raise InputError(f"This {type(fit).__name__} has not been fitted. Call its fit method first.")


def _sklearn_loadings(fit: Any) -> pd.DataFrame:
    _require_fitted(fit, "components_")
    return pd.DataFrame(fit.components_.T, index=getattr(fit, "feature_names_in_", None))


def _sklearn_pca(fit: Any) -> PCAResult:
    """PCA or IncrementalPCA. Neither holds scores, which are all that whitening changes."""
    is_incremental = hasattr(fit, "partial_fit")
    return PCAResult(
        loadings=_sklearn_loadings(fit),
        variances=fit.explained_variance_,
        proportions=fit.explained_variance_ratio_,
        center=fit.mean_,
        n_obs=int(fit.n_samples_seen_ if is_incremental else fit.n_samples_),
        route=None if is_incremental else _SKLEARN_ROUTES.get(getattr(fit, "_fit_svd_solver", fit.svd_solver)),
        tool="sklearn.IncrementalPCA" if is_incremental else "sklearn.PCA",
        whitened=fit.whiten,
    )


def _truncated_svd(fit: Any) -> PCAResult:
    """Its explained_variance_ is the variance of uncentred scores about their mean, and no eigenvalue."""
    unchecked = ("explained_variance_", "singular_values_")
    return PCAResult(loadings=_sklearn_loadings(fit), tool="sklearn.TruncatedSVD", whitened=False, unchecked=unchecked)


def _prcomp_estimator(fit: Any) -> PCAResult:
    _require_fitted(fit, "prcomp_")
    result: PCAResult = fit.prcomp_.result
    return result


def _pipeline(pipeline: Any) -> PCAResult:
    *earlier, last = list(steps_of(pipeline)) or [None]
    result = from_python_fit(last)
    if result is None:
        raise InputError(f"This Pipeline ends in {type(last).__name__}. Give the part that ends in its PCA: pipe[:-1].")
    if not earlier or result.loadings is None:
        return result
    columns = after(earlier, Columns(getattr(earlier[0], "feature_names_in_", None)))
    columns = columns.standardised(result.center, result.scale)
    loadings = result.loadings if columns.names is None else result.loadings.set_axis(columns.names)
    return result.replace(loadings=loadings, center=columns.center, scale=columns.scale)


def _statsmodels(fit: Any) -> PCAResult:
    is_plain = np.ptp(fit.weights) == 0 and fit._missing != "fill-em"
    return PCAResult(
        variances=fit.eigenvals,
        loadings=fit.loadings,
        scores=fit.scores,
        center=fit._mu if is_plain and (fit._demean or fit._standardize) else None,
        scale=fit._sigma if is_plain and fit._standardize else None,
        route=_STATSMODELS_ROUTES.get(fit._method),
        tool="statsmodels.PCA",
        whitened=None if fit._normalize else False,  # Normalised scores have length one, not variance one.
        unchecked=("coeff", "projection", "rsquare", "ic"),
    )


def _prince(fit: Any) -> PCAResult:
    _require_fitted(fit, "svd_")
    # It pads with zeros when asked for more components than there are, and lists supplementary variables last.
    p = fit.svd_.V.shape[1]
    k = min(len(fit.svd_.s), len(fit.svd_.U), p)
    columns = after(list(steps_of(getattr(fit, "scaler_", None))), Columns())
    return PCAResult(
        variances=fit.eigenvalues_[:k],
        proportions=fit.percentage_of_variance_[:k] / 100,
        loadings=fit.column_coordinates_.iloc[:p, :k],
        scores=pd.DataFrame((fit.svd_.U * fit.svd_.s)[:, :k], index=fit.row_contributions_.index),
        center=columns.center,
        scale=columns.scale,
        route="svd" if fit.engine == "scipy" else None,
        tool="prince.PCA",
        whitened=False,
        unchecked=("row_contributions_", "column_contributions_", "column_cosine_similarities_"),
    )


_ADAPTERS: dict[str, Callable[[Any], PCAResult]] = {
    "sklearn.PCA": _sklearn_pca,
    "sklearn.IncrementalPCA": _sklearn_pca,
    "sklearn.TruncatedSVD": _truncated_svd,
    "sklearn.Pipeline": _pipeline,
    "pcaparity.PrComp": _prcomp_estimator,
    "statsmodels.PCA": _statsmodels,
    "prince.PCA": _prince,
}
