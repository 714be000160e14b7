"""R's fitted objects."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from pcaparity.io.formats.rfiles import RList, RObject
from pcaparity.io.results.r_objects import decompositions, modelling, single_cell
from pcaparity.io.results.r_objects.members import NotAPcaError, stated, unless_ones
from pcaparity.result import PCAResult


def from_r_fit(fit: RObject) -> PCAResult | None:
    """None if its class is not one that we know. The tables and vectors that are not read are its `unchecked`."""
    classes = fit.classes or tuple(name for name, (must, may) in _CLASSLESS.items() if must <= set(fit) <= must | may)
    if "totalvar" in fit and "summary.prcomp" in classes:  # irlba's summary drops its own class
        classes = ("irlba_prcomp",)
    if "dudi" not in classes:  # other packages use ade4's class name
        classes = tuple(name for name in classes if name != "pca")
    for name in classes:
        if found := _ADAPTERS.get(name.removeprefix("summary.")):
            adapter, accounted_for = found
            result = adapter(fit)
            if accounted_for is None:
                return result
            return result.replace(unchecked=_other_arrays(fit, accounted_for.split()))
    return None


def _other_arrays(value: RObject, accounted_for: list[str], prefix: str = "") -> Iterator[str]:
    for name in value:
        if prefix + name in accounted_for:
            continue
        if isinstance(item := value[name], RList):
            yield from _other_arrays(item, accounted_for, f"{prefix}{name}$")
        elif isinstance(item, pd.DataFrame | pd.Series) and item.size > 1:
            yield prefix + name


def _analysed_rows(fit: RObject, name: str) -> Any:
    """The scores without the empty rows that `na.exclude` puts back."""
    scores = fit.get(name)
    return scores.dropna(how="all") if scores is not None and "na.action" in fit else scores


def _prcomp(fit: RObject) -> PCAResult:
    # Other packages give their approximate or partial fits this class after one of their own.
    own = fit.classes in (("prcomp",), ("summary.prcomp",))
    return PCAResult(
        sdev=fit["sdev"],
        rotation=fit["rotation"],
        scores=_analysed_rows(fit, "x"),
        center=stated(fit.get("center")),
        scale=stated(fit.get("scale")),
        route="svd" if own else None,
        tool="prcomp" if own else None,
        whitened=False,
    )


def _princomp(fit: RObject) -> PCAResult:
    n_obs = stated(fit.get("n.obs"))
    return PCAResult(
        sdev=fit["sdev"],
        loadings=fit["loadings"],
        scores=_analysed_rows(fit, "scores"),
        center=stated(fit.get("center")),
        scale=unless_ones(stated(fit.get("scale"))),
        n_obs=None if n_obs is None else int(n_obs.iloc[0]),
        route="eigen",
        tool="princomp",
        whitened=False,
    )


def _eigen(fit: RObject) -> PCAResult:
    return PCAResult(variances=fit["values"], loadings=fit.get("vectors"), route="eigen", tool="eigen")


def _factominer(fit: RObject) -> PCAResult:
    loadings, scores = pd.DataFrame(fit["var"]["coord"]), pd.DataFrame(fit["ind"]["coord"])  # vectors, with ncp = 1
    # Recent versions turn to an iterative solver when few components are wanted, and then list only those.
    complete = len(fit["eig"]) >= min(len(scores) - 1, len(loadings))
    return PCAResult(
        variances=fit["eig"].iloc[:, 0],
        proportions=fit["eig"].iloc[:, 1] / 100,
        loadings=loadings,
        scores=scores,
        center=fit["call"]["centre"].to_numpy(),
        scale=unless_ones(fit["call"]["ecart.type"].to_numpy()),
        route="svd" if complete else None,
        tool="FactoMineR::PCA",
        whitened=False,
    )


def _ade4(fit: RObject) -> PCAResult:
    return PCAResult(
        variances=fit["eig"],
        loadings=fit["c1"],
        scores=fit["li"],
        center=fit["cent"].to_numpy() if fit["cent"].any() else None,
        scale=unless_ones(fit["norm"].to_numpy()),
        route="eigen",
        tool="ade4::dudi.pca",
        whitened=False,
    )


def _psych(fit: RObject) -> PCAResult:
    values, loadings, scores = fit["values"], fit["loadings"], fit.get("scores")
    return PCAResult(variances=values, loadings=loadings, scores=scores, route="eigen", tool="psych::principal")


def _vegan(fit: RObject) -> PCAResult:
    if fit.get("CCA") or fit.get("pCCA"):
        raise NotAPcaError("it is a constrained ordination. Save what rda() returns without constraints")
    axes = fit["CA"]
    return PCAResult(variances=axes["eig"], loadings=axes["v"], scores=axes["u"], route="svd", tool="vegan::rda")


# Functions that return a plain list: the members that it must have, and those that it may have.
_CLASSLESS = {
    "eigen": ({"values", "vectors"}, set()),
    "svd": ({"d", "v"}, {"u", "iter", "mprod"}),
    "svd without v": ({"d", "u"}, set()),
    "cmdscale": ({"points", "GOF"}, {"eig", "x", "ac"}),
}

# By class: the adapter, and the members that it reads or that only record the input. None stands for all of them.
_ADAPTERS: dict[str, tuple[Callable[[RObject], PCAResult], str | None]] = {
    "prcomp": (_prcomp, "sdev rotation x center scale importance na.action"),
    "princomp": (_princomp, "sdev loadings scores center scale na.action"),
    "eigen": (_eigen, "values vectors"),
    "PCA": (_factominer, "eig var$coord ind$coord call"),
    "pca": (_ade4, "eig c1 li cent norm tab cw lw"),
    "principal": (_psych, "values loadings scores"),
    "rda": (_vegan, "CA$eig CA$u CA$v Ybar colsum"),
    "svd": (decompositions.svd, None),
    "svd without v": (decompositions.svd, None),
    "irlba_prcomp": (decompositions.prcomp_irlba, "sdev rotation x center scale importance"),
    "cmdscale": (decompositions.cmdscale, "points eig x GOF"),
    "wcmdscale": (decompositions.cmdscale, "points eig x GOF weights"),
    "pcoa": (decompositions.pcoa, "values vectors correction"),
    "pcaRes": (decompositions.pca_methods, None),
    "preProcess": (modelling.caret, None),
    "DimReduc": (single_cell.dim_reduc, None),
}
