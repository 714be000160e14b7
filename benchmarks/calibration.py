"""How much of the comparison's tolerances real libraries use: python benchmarks/calibration.py [SEED].

Every library computes the PCA of seeded tables of many shapes and kinds, in float64 and, where it can, in float32.
Each result is compared with prcomp's in float64. The script prints, for each library and precision, how many pairs
were not "the same": those that are really wrong within their first four digits, and the others, which are false
alarms. It also prints the largest error of the passing pairs, as a share of its tolerance.
A library that is not installed is left out.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
from sklearn.decomposition import PCA, IncrementalPCA

import pcaparity as pp
from pcaparity.io.results.reading import as_result

SHAPES = [(8, 3), (30, 5), (20, 200), (150, 40), (1000, 8), (1500, 120), (10_000, 6), (100_000, 4)]
KINDS = ["correlated", "noise", "means", "counts", "dummies", "collinear", "graded", "one large", "mixed units"]
READ_DIGITS = 4
R_CODE = """
for (file in Sys.glob("*.bin")) {
  sizes <- as.integer(strsplit(file, "[-.]")[[1]][2:4])
  x <- matrix(readBin(file, "double", sizes[1] * sizes[2]), sizes[1], byrow = TRUE)
  saveRDS(prcomp(x, scale. = sizes[3] == 1), paste0(file, ".prcomp.rds"), compress = FALSE)
  saveRDS(eigen(if (sizes[3] == 1) cor(x) else cov(x)), paste0(file, ".eigen.rds"), compress = FALSE)
}
"""


def table(kind: str, n: int, p: int, rng: np.random.Generator) -> np.ndarray:
    noise = rng.normal(size=(n, p))
    correlated = noise @ rng.normal(size=(p, p))
    match kind:
        case "correlated":
            return correlated
        case "means":
            return correlated + rng.uniform(-5, 5, p) * correlated.std(axis=0)
        case "counts":
            return np.log1p(rng.poisson(rng.uniform(2, 20, p), (n, p)))
        case "dummies":
            return np.vstack([np.zeros(p), np.ones(p), rng.random((n - 2, p)) < rng.uniform(0.1, 0.6, p)])
        case "collinear":
            return np.column_stack([correlated[:, 1:], correlated[:, 1] + correlated[:, 2]])
        case "graded":
            return noise * np.logspace(0, -4, p) @ np.linalg.qr(rng.normal(size=(p, p)))[0]
        case "one large":
            return (noise + 3) * rng.permutation([2000, *rng.uniform(0.5, 2, p - 1)])
        case "mixed units":
            return (correlated + 2) * 10 ** rng.uniform(-2, 2, p)
    return noise


def scikit_learn(solver: str, x: np.ndarray) -> Any:
    pca = PCA(min(x.shape) - (solver == "arpack"), svd_solver=solver, random_state=0)
    scores = pca.fit_transform(x)
    return as_result(pca).replace(scores=scores)


def incremental(x: np.ndarray) -> Any:
    """It hands back float64 even where it computed in float32, so the precision must be stated."""
    return as_result(IncrementalPCA(batch_size=max(len(x) // 5, x.shape[1])).fit(x)).replace(precision=x.dtype.name)


def by_svd(svd: Callable[..., Any], x: np.ndarray) -> Any:
    u, d, vt = svd(x - x.mean(axis=0), full_matrices=False)
    return pp.PCAResult(sdev=d / (len(x) - 1) ** 0.5, components=vt, scores=u * d, center=x.mean(axis=0), route="svd")


def by_eigh(eigh: Callable[..., Any], x: np.ndarray) -> Any:
    z = x - x.mean(axis=0)
    values, vectors = eigh(z.T @ z / (len(x) - 1))
    vectors = vectors[:, ::-1]
    return pp.PCAResult(
        variances=values[::-1], loadings=vectors, scores=z @ vectors, center=x.mean(axis=0), route="eigen"
    )


def statsmodels(method: str, x: np.ndarray) -> Any:
    from statsmodels.multivariate.pca import PCA

    fit = PCA(x, ncomp=2, standardize=False, normalize=False, method=method, svd_full_matrices=False)
    route = "svd" if method == "svd" else "eigen"
    return pp.PCAResult(variances=fit.eigenvals / (len(x) - 1), loadings=fit.loadings, scores=fit.factors, route=route)


def prince(x: np.ndarray) -> Any:
    from prince import PCA

    fit = PCA(n_components=min(x.shape), rescale_with_std=False, engine="scipy")
    scores = fit.fit_transform(pd.DataFrame(x).rename(columns=str))
    return pp.PCAResult(
        variances=fit.eigenvalues_ * len(x) / (len(x) - 1), components=fit.svd_.V, scores=scores, route="svd"
    )


def scanpy(x: np.ndarray) -> Any:
    import anndata
    import scanpy

    data = anndata.AnnData(x)
    scanpy.pp.pca(data, n_comps=min(30, min(x.shape) - 1), dtype=x.dtype.name)
    return data


BOTH, DOUBLE = ("float64", "float32"), ("float64",)
LIBRARIES = {
    **{
        f"scikit-learn {solver}": (partial(scikit_learn, solver), BOTH)
        for solver in ("full", "covariance_eigh", "arpack", "randomized")
    },
    "scikit-learn IncrementalPCA": (incremental, BOTH),
    "numpy svd": (partial(by_svd, np.linalg.svd), BOTH),
    "numpy eigh": (partial(by_eigh, np.linalg.eigh), BOTH),
    "scipy svd": (partial(by_svd, scipy.linalg.svd), BOTH),
    "scipy eigh": (partial(by_eigh, scipy.linalg.eigh), BOTH),
    "statsmodels svd": (partial(statsmodels, "svd"), DOUBLE),
    "statsmodels eig": (partial(statsmodels, "eig"), DOUBLE),
    "prince": (prince, DOUBLE),
    "scanpy": (scanpy, BOTH),
}


def comparisons(seed: int, folder: Path) -> Iterator[tuple[str, str, str, pp.Comparison]]:
    """The library, the precision, the table and the comparison of each pair."""
    missing = [name for name in ("statsmodels", "prince", "scanpy") if not importlib.util.find_spec(name)]
    for_r = {}
    for number, (kind, (n, p), scale) in enumerate(product(KINDS, SHAPES, (False, True))):
        x = table(kind, n, p, np.random.default_rng([seed, number]))
        about, exact = f"{kind}, {n} × {p}{', scaled' * scale}", pp.prcomp(x, scale=scale)
        x.tofile(folder / (file := f"{number}-{n}-{p}-{int(scale)}.bin"))
        for_r[file] = about, exact
        for name, (fit, precisions) in LIBRARIES.items():
            for precision in precisions if name.split()[0] not in missing else ():
                given = x.astype(precision)
                given = (given - given.mean(axis=0)) / given.std(axis=0, ddof=1) if scale else given
                yield name, precision, about, pp.compare(exact, fit(given))
    if shutil.which("Rscript"):
        subprocess.run(["Rscript", "-e", R_CODE], cwd=folder, check=True)
        for (file, (about, exact)), function in product(for_r.items(), ("prcomp", "eigen")):
            yield f"R {function}", "float64", about, pp.compare(exact, folder / f"{file}.{function}.rds")


def main(seed: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for library, precision, about, comparison in comparisons(seed, Path(folder)):
            used = max(cell.excess for cell in comparison.worst.values())
            inaccurate = not comparison.ok and comparison.digits < READ_DIGITS
            rows.append(
                (precision, library, inaccurate, not (comparison.ok or inaccurate), used if comparison.ok else np.nan)
            )
            if not comparison.ok:
                worst = [*comparison.differences, comparison.headline][0]
                print(f"{library}, {precision}, {about}: {comparison.verdict}, {comparison.digits:.1f} digits: {worst}")
    pairs = pd.DataFrame(rows, columns=["precision", "library", "inaccurate", "alarm", "used"])
    figures = {
        "pairs": ("alarm", "size"),
        "inaccurate": ("inaccurate", "sum"),
        "false alarms": ("alarm", "sum"),
        "median": ("used", "median"),
        "most": ("used", "max"),
    }
    for groups in (["precision", "library"], ["precision"]):
        print(pairs.groupby(groups).agg(**figures).to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
