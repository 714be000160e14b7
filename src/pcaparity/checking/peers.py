"""Other Python libraries, each with the settings that should make it equal R's `prcomp`.

None of them scales by an sd with the divisor n - 1, so the columns are divided first. The centring is their own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.reading import as_result
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult


@dataclass(frozen=True)
class Peer:
    function: Callable[..., PCAResult]
    package: str
    options: tuple[str, ...] = ("center", "scale")


def peer_versions(peer: Peer) -> dict[str, str]:
    try:
        return {peer.package: metadata.version(peer.package)}
    except metadata.PackageNotFoundError:
        raise InputError(f"{peer.package} is not installed. Run: pip install {peer.package}") from None


def _divided(x: Floats, center: bool, scale: bool) -> Floats:
    if not scale:
        return x
    spread: Floats = x.std(axis=0, ddof=1) if center else np.sqrt((x**2).sum(axis=0) / (len(x) - 1))
    return x / spread


def _scikit_learn(solver: str, x: Floats, *, center: bool, scale: bool) -> PCAResult:
    pca = import_module("sklearn.decomposition").PCA(svd_solver=solver)
    scores = pca.fit_transform(_divided(x, center, scale))
    return as_result(pca).replace(scores=scores)


def _statsmodels(x: Floats, *, center: bool, scale: bool) -> PCAResult:
    pca = import_module("statsmodels.multivariate.pca").PCA(
        _divided(x, center, scale), standardize=False, demean=center, normalize=False, svd_full_matrices=False
    )
    return PCAResult(variances=pca.eigenvals / (len(x) - 1), loadings=pca.loadings, scores=pca.factors, route="svd")


def _prince(x: Floats, *, center: bool, scale: bool) -> PCAResult:
    frame = pd.DataFrame(_divided(x, center, scale)).rename(columns=str)
    pca = import_module("prince").PCA(
        n_components=min(x.shape), rescale_with_mean=center, rescale_with_std=False, engine="scipy"
    )
    scores = pca.fit_transform(frame)
    variances = pca.eigenvalues_ * len(x) / (len(x) - 1)
    return PCAResult(variances=variances, components=pca.svd_.V, scores=scores, route="svd")


PEERS = {
    "sklearn": Peer(partial(_scikit_learn, "full"), "scikit-learn", options=("scale",)),  # it always centres
    "sklearn-auto": Peer(partial(_scikit_learn, "auto"), "scikit-learn", options=("scale",)),
    "statsmodels": Peer(_statsmodels, "statsmodels"),
    "prince": Peer(_prince, "prince"),
}
