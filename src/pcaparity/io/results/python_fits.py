"""Other Python libraries' fitted objects as keywords of PCAResult. None of those libraries is imported here."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.r_fits import Keywords
from pcaparity.result import PCAResult

_SKLEARN_ROUTES = {"full": "svd", "covariance_eigh": "eigen"}  # the other solvers are iterative
_STATSMODELS_ROUTES = {"svd": "svd", "eig": "eigen"}


def adapt_python_fit(fit: Any) -> tuple[str, Keywords] | None:
    """The tool's name and the keywords, or None if the class is not one that we know."""
    return next((_ADAPTERS[kind](fit) for kind in _kinds(fit) if kind in _ADAPTERS), None)


def _kinds(value: object) -> list[str]:
    return [f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__]


def _require_fitted(fit: Any, attribute: str) -> None:
    if not hasattr(fit, attribute):
        raise InputError(f"This {type(fit).__name__} has not been fitted. Call its fit method first.")


def _sklearn_loadings(fit: Any) -> pd.DataFrame:
    _require_fitted(fit, "components_")
    return pd.DataFrame(fit.components_.T, index=getattr(fit, "feature_names_in_", None))


def _sklearn_spectrum(fit: Any) -> Keywords:
    """Whitening changes none of these. It shows only in scores, which the object does not hold."""
    return {
        "loadings": _sklearn_loadings(fit),
        "variances": fit.explained_variance_,
        "proportions": fit.explained_variance_ratio_,
        "center": fit.mean_,
        "whitened": fit.whiten,
    }


def _sklearn_pca(fit: Any) -> tuple[str, Keywords]:
    keywords = _sklearn_spectrum(fit)
    route = _SKLEARN_ROUTES.get(getattr(fit, "_fit_svd_solver", fit.svd_solver))
    return "sklearn.PCA", keywords | {"n_obs": int(fit.n_samples_), "route": route}


def _incremental_pca(fit: Any) -> tuple[str, Keywords]:
    return "sklearn.IncrementalPCA", _sklearn_spectrum(fit) | {"n_obs": int(fit.n_samples_seen_)}


def _truncated_svd(fit: Any) -> tuple[str, Keywords]:
    """Its explained_variance_ is the variance of uncentred scores about their mean, and no eigenvalue."""
    return "sklearn.TruncatedSVD", {"loadings": _sklearn_loadings(fit)}


def _prcomp_estimator(fit: Any) -> tuple[str, Keywords]:
    _require_fitted(fit, "prcomp_")
    result: PCAResult = fit.prcomp_.result
    names = ("sdev", "proportions", "loadings", "center", "scale", "n_obs", "route", "whitened")
    return "prcomp", {name: getattr(result, name) for name in names}


def _pipeline(pipeline: Any) -> tuple[str, Keywords]:
    *earlier, last = list(_steps(pipeline)) or [None]
    adapted = adapt_python_fit(last)
    if adapted is None:
        raise InputError(f"This Pipeline ends in {type(last).__name__}. Give the part that ends in its PCA: pipe[:-1].")
    tool, keywords = adapted
    if not earlier:
        return adapted
    maps = [*map(_affine, earlier), (keywords.get("center"), keywords.get("scale"))]
    keywords["center"], keywords["scale"] = _composed(maps)
    if (names := _names_after(earlier)) is not None:
        keywords["loadings"] = keywords["loadings"].set_axis(names)
    return tool, keywords


def _steps(pipeline: Any) -> Iterator[Any]:
    for _, step in pipeline.steps:
        if "sklearn.Pipeline" in _kinds(step):
            yield from _steps(step)
        elif step is not None and not isinstance(step, str):
            yield step


def _names_after(steps: list[Any]) -> Any:
    names = getattr(steps[0], "feature_names_in_", None)
    try:
        for step in steps if names is not None else ():
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):  # a step that does not say what became of its columns
        return None
    return names


def _affine(step: Any) -> tuple[Any, Any] | None:
    """What a scaler subtracts and then divides by; None for any other step."""
    match _kinds(step)[0]:
        case "sklearn.StandardScaler":
            return step.mean_ if step.with_mean else None, step.scale_
        case "sklearn.RobustScaler":
            return step.center_, step.scale_
        case "sklearn.MaxAbsScaler":
            return None, step.scale_
        case "sklearn.MinMaxScaler":
            return -step.min_ / step.scale_, 1 / step.scale_
    return None


def _composed(maps: list[tuple[Any, Any] | None]) -> tuple[Any, Any]:
    """One centre and scale for all the steps. After a step of another kind, none maps the data to the scores."""
    center = scale = None
    for step in maps:
        if step is None:
            return None, None
        if step[0] is not None:
            center = (0.0 if center is None else center) + np.asarray(step[0]) * (1.0 if scale is None else scale)
        if step[1] is not None:
            scale = (1.0 if scale is None else scale) * np.asarray(step[1])
    return center, scale


def _statsmodels(fit: Any) -> tuple[str, Keywords]:
    plain = np.ptp(fit.weights) == 0 and fit._missing != "fill-em"
    return "statsmodels.PCA", {
        "variances": fit.eigenvals,
        "loadings": fit.loadings,
        "scores": fit.scores,
        "center": fit._mu if plain and (fit._demean or fit._standardize) else None,
        "scale": fit._sigma if plain and fit._standardize else None,
        "route": _STATSMODELS_ROUTES.get(fit._method),
    }


def _prince(fit: Any) -> tuple[str, Keywords]:
    _require_fitted(fit, "svd_")
    # It pads with zeros when asked for more components than there are, and lists supplementary variables last.
    p = fit.svd_.V.shape[1]
    k = min(len(fit.svd_.s), len(fit.svd_.U), p)
    center, scale = _affine(getattr(fit, "scaler_", None)) or (None, None)
    return "prince.PCA", {
        "variances": fit.eigenvalues_[:k],
        "proportions": fit.percentage_of_variance_[:k] / 100,
        "loadings": fit.column_coordinates_.iloc[:p, :k],
        "scores": pd.DataFrame((fit.svd_.U * fit.svd_.s)[:, :k], index=fit.row_contributions_.index),
        "center": center,
        "scale": scale,
        "route": "svd" if fit.engine == "scipy" else None,
    }


def _anndata(data: Any) -> tuple[str, Keywords]:
    if "X_pca" not in data.obsm and "PCs" not in data.varm:
        raise InputError("This AnnData has no obsm['X_pca'] or varm['PCs']. Run scanpy.pp.pca on it first.")
    record = data.uns.get("pca", {})
    settings = record.get("params", {})
    keywords: Keywords = {"n_obs": data.n_obs}
    if "X_pca" in data.obsm:
        keywords["scores"] = pd.DataFrame(np.asarray(data.obsm["X_pca"]), index=data.obs_names)
    if "PCs" in data.varm:
        loadings = pd.DataFrame(np.asarray(data.varm["PCs"]), index=data.var_names)
        mask = settings.get("mask_var", "highly_variable" if settings.get("use_highly_variable") else None)
        # Genes that were masked out have rows of zeros.
        used = data.var.get(mask, loadings.any(axis=1)) if isinstance(mask, str) else mask
        keywords["loadings"] = loadings if used is None else loadings[np.asarray(used, dtype=bool)]
    if settings.get("zero_center", True):  # otherwise they come from TruncatedSVD
        keywords |= {"variances": record.get("variance"), "proportions": record.get("variance_ratio")}
    return "scanpy.pca", keywords


_ADAPTERS = {
    "sklearn.PCA": _sklearn_pca,
    "sklearn.IncrementalPCA": _incremental_pca,
    "sklearn.TruncatedSVD": _truncated_svd,
    "sklearn.Pipeline": _pipeline,
    "pcaparity.PrComp": _prcomp_estimator,
    "statsmodels.PCA": _statsmodels,
    "prince.PCA": _prince,
    "anndata.AnnData": _anndata,
}
