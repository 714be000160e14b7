"""The PCA that scanpy leaves in an AnnData."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.result import PCAResult
from pcaparity.stats.table import as_table, main_matrix


def from_anndata(data: Any, choice: Choice, holder: str = "This AnnData") -> PCAResult:
    """A PCA goes by the key of its scores: scanpy's default, or what `key_added` named."""
    pcas = {key: (key,) * 3 for key, record in data.uns.items() if _is_pca_record(record) and key in data.obsm}
    if "PCs" in data.varm or ("X_pca" in data.obsm and "X_pca" not in pcas):
        pcas = {"X_pca": ("X_pca", "PCs", "pca")} | {key: keys for key, keys in pcas.items() if key != "X_pca"}
    if not pcas:
        raise InputError(f"{holder} has no obsm['X_pca'] or varm['PCs']. Run scanpy.pp.pca on it first.")
    keys = pcas[choice.among(pcas, holder, "PCAs")]
    scores, loadings, record = data.obsm.get(keys[0]), data.varm.get(keys[1]), data.uns.get(keys[2], {})
    settings = record.get("params", {})
    is_centred = settings.get("zero_center", True)  # If not, TruncatedSVD gave the variances, which are no eigenvalues.
    return PCAResult(
        variances=record.get("variance") if is_centred else None,
        proportions=record.get("variance_ratio") if is_centred else None,
        loadings=None if loadings is None else _of_analysed_genes(data, loadings, settings),
        scores=None if scores is None else pd.DataFrame(np.asarray(scores), index=data.obs_names),
        n_obs=data.n_obs,
        tool="scanpy.pca",
        whitened=False,
        unchecked=[f"obsm[{key!r}]" for key in data.obsm if key != keys[0]],
    )


def _is_pca_record(record: Any) -> bool:
    return isinstance(record, Mapping) and {"variance", "variance_ratio"} <= record.keys()


def _of_analysed_genes(data: Any, vectors: Any, settings: Mapping[str, Any]) -> pd.DataFrame:
    """Genes that a mask left out have loadings of zero or NaN. These decide, since the mask may have changed since.

    A constant gene has zeros too, though it was analysed. It is kept if the mask keeps it and fits the loadings.
    """
    loadings = pd.DataFrame(np.asarray(vectors), index=data.var_names)
    has_loading = loadings.fillna(0).any(axis=1).to_numpy()
    mask = settings.get("mask_var")
    if mask is None and settings.get("use_highly_variable"):  # as scanpy recorded it before 1.10
        mask = "highly_variable"
    if mask is None and settings:  # scanpy recorded that it used every gene
        return loadings
    mask = np.asarray(data.var.get(mask, ()) if isinstance(mask, str) else mask, dtype=bool)
    if mask.shape != has_loading.shape or (has_loading & ~mask).any():
        return loadings[has_loading]
    doubtful = np.flatnonzero(mask & ~has_loading)
    values = data.layers.get(settings["layer"]) if "layer" in settings else main_matrix(data)
    if len(doubtful) and values is not None and np.ptp(as_table(values[:, doubtful]).values, axis=0).any():
        return loadings[has_loading]
    return loadings[mask]
