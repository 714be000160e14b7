"""R's `eigen`, and PCA as `eigen(cov(scale(x)))`."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from pcaparity.display import Displayed
from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.numerics.covariance import centred_products
from pcaparity.numerics.standardize import require_varying
from pcaparity.result import PCAResult, Route, component_names, signed_root
from pcaparity.stats.data import Data, NaAction, Projection, not_finite, prepare
from pcaparity.stats.fit import Fit, scores_of
from pcaparity.stats.options import flag, spelling_checked, whole_number
from pcaparity.stats.printing import format_matrix, format_vector
from pcaparity.stats.table import InputTable, as_table

_ASYMMETRY = 100 * np.finfo(float).eps  # the tolerance of R's isSymmetric


@dataclass(frozen=True, eq=False, repr=False)
class Eigen(Displayed):
    """Eigenvalues in descending order, and unit eigenvectors in columns."""

    values: pd.Series
    vectors: pd.DataFrame

    @property
    def result(self) -> PCAResult:
        return PCAResult(variances=self.values, loadings=self.vectors, route="eigen", tool="eigen")

    def __repr__(self) -> str:
        return _printed(self.values, self.vectors)


@dataclass(frozen=True, eq=False, repr=False)
class EigenPCA(Fit):
    """What `eigen_pca` returns. Round-off can leave a null eigenvalue just below zero, as in R."""

    route: ClassVar[Route] = "eigen"
    _function = "eigen_pca"

    @property
    def values(self) -> pd.Series:
        return self.variances

    @property
    def vectors(self) -> pd.DataFrame:
        return self.loadings

    def __repr__(self) -> str:
        return _printed(self.values, self.vectors)


@spelling_checked
def eigen(x: Any, *, symmetric: bool | None = None) -> Eigen:
    """R's `eigen` for a symmetric (p, p) matrix. With `symmetric=True` only the lower triangle is read."""
    table = square_table(x, symmetric=symmetric)
    values, vectors = descending_eigen(table.values)
    names = component_names(len(values))
    return Eigen(pd.Series(values, names, name="values"), pd.DataFrame(vectors, table.columns, names))


@spelling_checked
def eigen_pca(x: Any, *, scale: bool = False, rank: int | None = None, na_action: NaAction = "fail") -> EigenPCA:
    """PCA as R's `eigen(cov(scale(x, scale = scale)))`, by a symmetric eigensolver.

    It shares no solver with `prcomp`. The covariance matrix squares the condition number, so components
    below about 1e-7 of the first are lost.

    Parameters
    ----------
    x, na_action
        As for `prcomp`.
    scale
        Whether to divide each column by its sd.
    rank
        Keep at most this many vectors and scores.

    Returns
    -------
    A fit with `values` (p,), whose divisor is n − 1, `vectors` (p, k) and `scores` (n, k).
    """
    kept = None if rank is None else whole_number("rank", rank, least=1)
    scale = flag("scale", scale)
    data = prepare(x, na_action)
    n = data.shape[0]
    if n < 2:
        raise InputError("A covariance needs at least 2 rows, and the data has 1. Give more rows.")
    sdev, full = covariance_pca(data, divisor=n - 1, scale=scale)
    projection = Projection(full.center, full.scale, np.ascontiguousarray(full.vectors[:, :kept]))
    spreads = None if kept is None else column_norms((full.vectors * sdev.clip(0)).T)
    return EigenPCA(sdev, projection, data.columns, scores_of(data, projection), n, _spreads=spreads)


def covariance_pca(data: Data, *, divisor: int, scale: bool) -> tuple[Floats, Projection]:
    """The signed roots of the eigenvalues of the covariance or correlation matrix, and its eigenvectors."""
    with data.explained():
        products = centred_products(data.numbers)
        sd = require_varying(products.sd(divisor)) if scale else None
    unit = 1.0 if scale else float(products.units.max())
    values, vectors = descending_eigen(products.correlation() if scale else products.covariance(divisor, unit))
    return signed_root(values) * unit, Projection(products.means, sd, vectors)


def descending_eigen(symmetric: Floats) -> tuple[Floats, Floats]:
    # The driver and the triangle that R uses, so that the signs mostly agree too.
    values, vectors = eigh(symmetric, lower=True, driver="evr", check_finite=False)
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])


def square_table(x: Any, *, symmetric: bool | None = None) -> InputTable:
    """A finite, symmetric matrix."""
    table = as_table(x)
    rows, columns = table.shape
    if rows != columns:
        raise InputError(f"The matrix must be square, but it is {rows} × {columns}. Give cov(x), not x itself.")
    values = table.values
    if not np.isfinite(values).all():
        raise not_finite(table)
    sizes = np.sqrt(np.abs(values).max(axis=0))
    if not symmetric and (
        symmetric is False or (np.abs(values - values.T) > _ASYMMETRY * np.outer(sizes, sizes)).any()
    ):
        raise InputError("The matrix must be symmetric. If it differs from that only by rounding, give (m + m.T) / 2.")
    return table


def _printed(values: pd.Series, vectors: pd.DataFrame) -> str:
    numbered = vectors.set_axis([f"[,{i + 1}]" for i in range(vectors.shape[1])], axis=1)
    return f"eigen() decomposition\n$values\n{format_vector(values.tolist())}\n\n$vectors\n{format_matrix(numbered)}\n"
