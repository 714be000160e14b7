"""R's fitted objects as keywords of PCAResult."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pcaparity.io.formats.rfiles import RList

Keywords = dict[str, Any]


def adapt_r_fit(fit: RList) -> tuple[str, Keywords] | None:
    """The tool's name and the keywords, or None if the class is not one that we know."""
    classes = fit.classes or (("eigen",) if set(fit) == {"values", "vectors"} else ())
    if "dudi" not in classes:  # other packages use ade4's class name
        classes = tuple(name for name in classes if name != "pca")
    return next((_ADAPTERS[name](fit) for name in classes if name in _ADAPTERS), None)


def analysed_rows(scores: Any) -> Any:
    """Without the empty rows that `na.exclude` puts back."""
    return None if scores is None else scores.dropna(how="all") if scores.isna().all(axis=1).any() else scores


def _vector(value: Any) -> Any:
    """R says FALSE, or NA, where it has no centre or scale."""
    return value if isinstance(value, pd.Series) and value.dtype.kind == "f" and value.notna().all() else None


def _prcomp(fit: RList) -> tuple[str, Keywords]:
    # Other packages give their approximate or partial fits this class after one of their own.
    own = fit.classes in (("prcomp",), ("summary.prcomp",))
    scores = analysed_rows(fit.get("x")) if "na.action" in fit else fit.get("x")
    return "prcomp" if own else "", {
        "sdev": fit["sdev"],
        "rotation": fit["rotation"],
        "scores": scores,
        "center": _vector(fit.get("center")),
        "scale": _vector(fit.get("scale")),
        "route": "svd" if own else None,
        "whitened": False,
    }


def _princomp(fit: RList) -> tuple[str, Keywords]:
    scale, n_obs = _vector(fit.get("scale")), _vector(fit.get("n.obs"))
    return "princomp", {
        "sdev": fit["sdev"],
        "loadings": fit["loadings"],
        "scores": analysed_rows(fit.get("scores")) if "na.action" in fit else fit.get("scores"),
        "center": _vector(fit.get("center")),
        "scale": None if scale is None or (scale == 1).all() else scale,
        "n_obs": None if n_obs is None else int(n_obs.iloc[0]),
        "whitened": False,
        "route": "eigen",
    }


def _eigen(fit: RList) -> tuple[str, Keywords]:
    return "eigen", {"variances": fit["values"], "loadings": fit.get("vectors"), "route": "eigen"}


def _factominer(fit: RList) -> tuple[str, Keywords]:
    loadings, scores, call = fit["var"]["coord"], fit["ind"]["coord"], fit["call"]
    loadings, scores = pd.DataFrame(loadings), pd.DataFrame(scores)  # vectors, with ncp = 1
    scale = call["ecart.type"].to_numpy()
    # Recent versions turn to an iterative solver when few components are wanted, and then list only those.
    complete = len(fit["eig"]) >= min(len(scores) - 1, len(loadings))
    return "FactoMineR::PCA", {
        "variances": fit["eig"].iloc[:, 0],
        "proportions": fit["eig"].iloc[:, 1] / 100,
        "loadings": loadings,
        "scores": scores,
        "center": call["centre"].to_numpy(),
        "scale": None if (scale == 1).all() else scale,
        "route": "svd" if complete else None,
    }


def _ade4(fit: RList) -> tuple[str, Keywords]:
    center, scale = fit["cent"].to_numpy(), fit["norm"].to_numpy()
    return "ade4::dudi.pca", {
        "variances": fit["eig"],
        "loadings": fit["c1"],
        "scores": fit["li"],
        "center": center if center.any() else None,
        "scale": None if (scale == 1).all() else scale,
        "route": "eigen",
    }


def _psych(fit: RList) -> tuple[str, Keywords]:
    keywords = {"variances": fit["values"], "loadings": fit["loadings"], "scores": fit.get("scores")}
    return "psych::principal", keywords | {"route": "eigen"}


def _vegan(fit: RList) -> tuple[str, Keywords]:
    if fit.get("CCA") or fit.get("pCCA"):
        raise ValueError("it is a constrained ordination")
    axes = fit["CA"]
    return "vegan::rda", {"variances": axes["eig"], "loadings": axes["v"], "scores": axes["u"], "route": "svd"}


_ADAPTERS: dict[str, Callable[[RList], tuple[str, Keywords]]] = {
    "prcomp": _prcomp,
    "summary.prcomp": _prcomp,
    "princomp": _princomp,
    "summary.princomp": _princomp,
    "eigen": _eigen,
    "PCA": _factominer,
    "pca": _ade4,
    "principal": _psych,
    "rda": _vegan,
}
