"""What to watch in Python. This module loads before the script does, so it imports no library.

To watch another function, add a row to WATCHED. Its result is read by the same adapter as a saved one.
"""

import sys
from typing import Literal, NamedTuple

Reader = Literal["estimator", "batch", "fit", "scanpy", "eigen", "svd", "moments"]


class Watched(NamedTuple):
    """`data` is the parameter that takes the table. `reader` says how readers.py gets the result."""

    attribute: str
    name: str
    data: str
    reader: Reader

    @property
    def by_hand(self) -> bool:
        """Whether it counts only when the script itself calls it."""
        return self.reader in ("eigen", "svd", "moments")


def _estimator(kind: str, name: str, *methods: str) -> list[Watched]:
    return [Watched(f"{kind}.{method}", name, "X", "estimator") for method in methods]


def _linalg(package: str) -> list[Watched]:
    readers: dict[str, Reader] = {"eigh": "eigen", "eig": "eigen", "svd": "svd"}
    return [Watched(name, f"{package}.linalg.{name}", "a", reader) for name, reader in readers.items()]


def _own(name: str, reader: Reader = "fit") -> Watched:
    return Watched(name, f"pcaparity.{name}", "x", reader)


WATCHED: dict[str, list[Watched]] = {
    "sklearn.decomposition._pca": _estimator("PCA", "sklearn.PCA", "fit", "fit_transform"),
    "sklearn.decomposition._truncated_svd": _estimator("TruncatedSVD", "sklearn.TruncatedSVD", "fit", "fit_transform"),
    "sklearn.decomposition._incremental_pca": [
        *_estimator("IncrementalPCA", "sklearn.IncrementalPCA", "fit"),
        Watched("IncrementalPCA.partial_fit", "sklearn.IncrementalPCA", "X", "batch"),
    ],
    "prince.pca": _estimator("PCA", "prince.PCA", "fit"),
    "statsmodels.multivariate.pca": [Watched("PCA.__init__", "statsmodels.PCA", "data", "estimator")],
    "scanpy.preprocessing._pca": [Watched("pca", "scanpy.pca", "data", "scanpy")],
    "pcaparity.estimator": _estimator("PrComp", "pcaparity.PrComp", "fit", "fit_transform"),
    "pcaparity.stats.prcomp": [_own("prcomp")],
    "pcaparity.stats.prcomp_irlba": [_own("prcomp_irlba")],
    "pcaparity.stats.princomp": [_own("princomp")],
    "pcaparity.stats.eigen": [_own("eigen_pca"), _own("eigen", "eigen")],
    "pcaparity.stats.moments": [_own("cov", "moments"), _own("cor", "moments")],
    "numpy.linalg": _linalg("numpy"),
    "scipy.linalg": _linalg("scipy"),
    "numpy": [Watched("cov", "numpy.cov", "m", "moments"), Watched("corrcoef", "numpy.corrcoef", "x", "moments")],
    "pandas": [Watched(f"DataFrame.{name}", f"pandas.{name}", "self", "moments") for name in ("cov", "corr")],
}

# A PCA that the script reaches through these modules is still its own. Through any other, it is part of another method.
CARRIERS = tuple(
    f"{module}."
    for module in (
        *sys.stdlib_module_names,
        *(f"sklearn.{part}" for part in ("base", "compose", "model_selection", "pipeline", "utils")),
        *(
            "imblearn.pipeline",
            "joblib",
            "pandas",
            "tqdm",
            "prince.pca",
            "prince.utils",
            "statsmodels.multivariate.pca",
        ),
        *("scanpy.preprocessing", "scanpy.neighbors", "scanpy.tools._utils", "legacy_api_wrap"),
    )
)
