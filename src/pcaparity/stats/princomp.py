"""R's `princomp`: PCA by the eigenvectors of a covariance matrix with the divisor n."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats
from pcaparity.result import Route, signed_root
from pcaparity.stats.data import Data, NaAction, Projection, prepare
from pcaparity.stats.eigen import covariance_pca, descending_eigen, square_table
from pcaparity.stats.fit import Fit, scores_of
from pcaparity.stats.options import by_column, flag, spelling_checked, whole_number
from pcaparity.stats.printing import format_named
from pcaparity.text import listing

# R's princomp takes a negative eigenvalue for round-off down to this share of the first, and refuses a lower one.
_NEGATIVE_ROUND_OFF = -9 * np.finfo(float).eps


@dataclass(frozen=True, eq=False, repr=False)
class Princomp(Fit):
    """What `princomp` returns."""

    route: ClassVar[Route] = "eigen"
    _function = "princomp"
    _prefix = "Comp."

    def predict(self, newdata: Any = None) -> Any:
        if self.center is None:
            raise InputError("This fit knows no means. Give covmat={'cov': ..., 'center': ...} to get scores.")
        return super().predict(newdata)

    def __repr__(self) -> str:
        counts = f" {len(self.loadings)}  variables and  {self.n_obs or 'NA'} observations."
        return f"Standard deviations:\n{format_named(self.sdev)}\n\n{counts}"


@spelling_checked
def princomp(
    x: Any = None,
    *,
    cor: bool = False,
    covmat: Any = None,
    fix_sign: bool = True,
    scores: bool = True,
    na_action: NaAction = "fail",
) -> Princomp:
    """Principal components as R's `princomp` gives them.

    Parameters
    ----------
    x, na_action
        As for `prcomp`, with at least as many rows as columns.
    cor
        Use the correlation matrix: divide each column by its sd, computed with the divisor n.
    covmat : (p, p), or a mapping with "cov" and optionally "center" and "n_obs"
        Decompose this covariance matrix instead. There are scores only if both `x` and a centre are given.
    fix_sign
        Make the first variable's loading non-negative in every component.
    scores
        Whether to compute the scores.

    Returns
    -------
    A fit with `sdev` (p,), whose divisor is n, `loadings` (p, p) and `scores` (n, p).
    """
    cor, fix_sign, scores = flag("cor", cor), flag("fix_sign", fix_sign), flag("scores", scores)
    data = None if x is None else prepare(x, na_action)
    if covmat is not None:
        sdev, found, variables, n = _from_covmat(covmat, data, cor=cor)
    elif data is not None:
        (n, p), variables = data.shape, data.columns
        if n < p:
            raise InputError(f"princomp needs at least as many rows as variables, and has {n} × {p}. Use prcomp.")
        sdev, found = covariance_pca(data, divisor=n, scale=cor)
    else:
        raise InputError("princomp needs the data, or a covariance matrix as covmat=.")
    vectors = found.vectors * np.where(found.vectors[0] < 0, -1.0, 1.0) if fix_sign else found.vectors
    projection = Projection(found.center, np.ones(len(sdev)) if found.scale is None else found.scale, vectors)
    held = scores_of(data, projection) if scores and data is not None and found.center is not None else None
    return Princomp(np.maximum(sdev, 0.0), projection, variables, held, n)


def _from_covmat(covmat: Any, data: Data | None, *, cor: bool) -> tuple[Floats, Projection, pd.Index | None, Any]:
    parts = covmat if isinstance(covmat, Mapping) else {"cov": covmat}
    if "cov" not in parts:
        raise InputError(f"covmat has the keys {listing(parts)}. Give the covariance matrix under 'cov'.")
    table = square_table(parts["cov"])
    matrix, p = table.values, table.shape[1]
    variables = table.columns if table.columns is not None or data is None else data.columns
    if data is not None and (data.shape[1] != p or not (data.columns is None or data.columns.equals(variables))):
        raise InputError("x and covmat have different variables. Give both the same ones, in the same order.")
    if cor and not (matrix.diagonal() > 0).all():
        raise InputError("cor=True needs a positive variance for every variable. Remove the constant ones from covmat.")
    scale = np.sqrt(matrix.diagonal()) if cor else None
    values, vectors = descending_eigen(matrix / np.outer(scale, scale) if scale is not None else matrix)
    if values[-1] < _NEGATIVE_ROUND_OFF * values[0]:
        raise InputError(
            f"covmat is not non-negative definite: it has the eigenvalue {values[-1]:.3g}. "
            "Compute it from complete rows, or use eigen(covmat), which allows that."
        )
    center = by_column("center", parts.get("center", False), variables, p)
    n = parts.get("n_obs", parts.get("n.obs"))
    projection = Projection(None if isinstance(center, bool) else center, scale, vectors)
    return signed_root(values), projection, variables, None if n is None else whole_number("n_obs", n, least=1)
