"""The PCAs among the reductions of a Seurat object or a SingleCellExperiment."""

import re
from collections.abc import Iterator

import pandas as pd

from pcaparity.io.formats.rfiles import RObject
from pcaparity.io.results.r_objects.members import NotAPcaError, stated
from pcaparity.result import PCAResult

# Converting an object from another package's leaves no sign of a PCA but its name.
_NAME_OF_PCA = re.compile(r"(?i)(x_?)?pca?_?")


def seurat_pcas(seurat: RObject) -> Iterator[tuple[str, PCAResult]]:
    return ((name, dim_reduc(each)) for name, each in seurat["reductions"].items() if _is_pca(each))


def _is_run_pca(reduction: RObject) -> bool:
    """Of Seurat's reductions, only RunPCA records the total variance."""
    return reduction.at("misc", "total.variance") is not None


def _is_pca(reduction: RObject) -> bool:
    return _is_run_pca(reduction) or bool(_NAME_OF_PCA.fullmatch(reduction.first("key")))


def dim_reduc(reduction: RObject) -> PCAResult:
    """Seurat reports no proportions. With `weight.by.var = FALSE` its scores are rescaled, which it does not record."""
    if not _is_pca(reduction):
        raise NotAPcaError(
            f"it is a reduction with the key {reduction.first('key')!r}. Save the one that RunPCA() made"
        )
    sdev, loadings, scores = stated(reduction["stdev"]), reduction["feature.loadings"], reduction["cell.embeddings"]
    is_own = _is_run_pca(reduction)
    return PCAResult(
        sdev=sdev,
        loadings=loadings if loadings.size else None,
        scores=scores,
        # With approx = FALSE it calls prcomp, and keeps all of its sdev.
        route="svd" if is_own and sdev is not None and len(sdev) > scores.shape[1] else None,
        tool="Seurat::RunPCA" if is_own else None,
        unchecked=["feature.loadings.projected"] if reduction["feature.loadings.projected"].size else [],
    )


def experiment_pcas(experiment: RObject) -> Iterator[tuple[str, PCAResult]]:
    reductions = experiment.at("int_colData", "listData", "reducedDims", "listData") or {}
    cells = experiment.at("colData", "rownames")
    for name, scores in reductions.items():
        assert isinstance(reductions, RObject)
        result = reduced_dim(reductions, name)
        if result is None and _NAME_OF_PCA.fullmatch(name):
            result = PCAResult(scores=scores)
        if result is not None:
            yield name, result if cells is None else result.replace(scores=scores.set_axis(cells.to_numpy()))


def reduced_dim(holder: RObject, name: str) -> PCAResult | None:
    """scater's scores, which carry the rest as attributes. None for any other member."""
    attributes = holder.attributes(name)
    if "percentVar" not in attributes or not isinstance(holder[name], pd.DataFrame):
        return None
    return PCAResult(
        variances=attributes.get("varExplained"),
        proportions=attributes["percentVar"] / 100,
        loadings=attributes.get("rotation"),
        scores=holder[name],
        tool="scater::runPCA",
        whitened=False,
    )
