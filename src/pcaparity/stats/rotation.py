"""R's `varimax` and `promax`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.stats.options import flag, spelling_checked
from pcaparity.stats.table import as_table

_MOST_ROUNDS = 1000
_R_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class RotatedLoadings:
    """`loadings` are the given ones times `rotmat`."""

    loadings: pd.DataFrame
    rotmat: Floats


@spelling_checked
def varimax(x: Any, *, normalize: bool = True, eps: float = _R_TOLERANCE) -> RotatedLoadings:
    """R's `varimax`: the orthogonal rotation that makes the squared loadings vary most within each component.

    Parameters
    ----------
    x : (p, k)
        Loadings, usually `fit.loadings.iloc[:, :k] * fit.sdev[:k]`.
    normalize
        Bring each row to unit length for the rotation (Kaiser's normalisation).
    eps
        Stop when a round raises the criterion by less than this share.
    """
    loadings = _loadings(x)
    return _rotated(loadings, varimax_matrix(loadings.to_numpy(), normalize=flag("normalize", normalize), eps=eps))


@spelling_checked
def promax(x: Any, *, m: float = 4) -> RotatedLoadings:
    """R's `promax`: a varimax, and then the oblique rotation towards its loadings raised to the power `m`."""
    loadings = _loadings(x)
    if not m > 1:
        raise InputError(f"m must be above 1, not {m!r}. R's default is 4.")
    if np.linalg.matrix_rank(loadings) < loadings.shape[1]:
        raise InputError("The columns of the loadings depend on each other. Give promax fewer components.")
    values = loadings.to_numpy()
    return _rotated(loadings, promax_matrix(values, varimax_matrix(values), m))


def varimax_matrix(loadings: Floats, *, normalize: bool = True, eps: float = _R_TOLERANCE) -> Floats:
    """By the iteration of Lawley and Maxwell, stopped where R stops it."""
    x = unit_rows(loadings) if normalize else loadings / (np.abs(loadings).max() or 1.0)
    rotation, reached = np.eye(x.shape[1]), 0.0
    for _ in range(_MOST_ROUNDS if x.shape[1] > 1 else 0):
        turned = x @ rotation
        left, values, right = np.linalg.svd(x.T @ (turned * (turned**2 - (turned**2).mean(axis=0))))
        rotation, before, reached = left @ right, reached, values.sum()
        if reached <= before * (1 + eps):
            break
    return rotation


def promax_matrix(loadings: Floats, orthogonal: Floats, power: float) -> Floats:
    """Hendrickson and White (1964), from the varimax matrix. Scaled so that the rotated components have variance 1."""
    turned = loadings @ orthogonal / np.abs(loadings).max()
    oblique = np.linalg.lstsq(turned, turned * np.abs(turned) ** (power - 1))[0]
    return np.asarray(orthogonal @ oblique * column_norms(np.linalg.pinv(oblique).T))


def unit_rows(loadings: Floats) -> Floats:
    """A row of zeros stays as it is."""
    lengths = column_norms(loadings.T)[:, None]
    return loadings / np.where(lengths > 0, lengths, 1.0)


def _loadings(x: Any) -> pd.DataFrame:
    loadings = as_table(x).frame()
    if not np.isfinite(loadings.to_numpy()).all():
        raise InputError("The loadings have missing or infinite values. Leave those variables out.")
    return loadings


def _rotated(loadings: pd.DataFrame, matrix: Floats) -> RotatedLoadings:
    return RotatedLoadings(pd.DataFrame(loadings.to_numpy() @ matrix, loadings.index, loadings.columns), matrix)
