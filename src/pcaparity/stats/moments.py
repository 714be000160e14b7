"""R's `scale`, `cov` and `cor`."""

from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, NotFiniteError
from pcaparity.numerics.covariance import centred_products, require_covariance_room
from pcaparity.numerics.pairwise import pairwise_sums
from pcaparity.numerics.standardize import Choice, of_columns, standardize
from pcaparity.stats.data import complete_cases, not_finite
from pcaparity.stats.options import by_column, spelling_checked
from pcaparity.stats.table import InputTable, as_table
from pcaparity.text import listing

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
_MOST_CANCELLATION = 16  # a sum of squares that shrinks more than this when centred has lost over a digit
_LARGEST_SQUARES = 1e150  # the product of two larger sums could overflow


@spelling_checked
def scale(x: Any, *, center: Any = True, scale: Any = True) -> pd.DataFrame:
    """R's `scale`: subtract the column means, then divide by the root mean square over n − 1.

    Either may instead be False, or one number a column. Missing cells are skipped and stay missing, and
    a constant column becomes NaN. `attrs` holds "scaled:center" and "scaled:scale".
    """
    table = as_table(x)
    n, p = table.shape
    if not n:
        raise InputError("The data has no rows. Give a table with observations in rows and variables in columns.")
    center, scale = by_column("center", center, table.columns, p), by_column("scale", scale, table.columns, p)
    try:
        done = standardize(table.values, center, scale)
        z, means, divisors = done.z, done.center, done.scale
    except NotFiniteError:
        z, means, divisors = _scale_around_missing(table, center, scale)
    if divisors is not None:
        with np.errstate(invalid="ignore", divide="ignore"):
            z[:, divisors == 0] /= 0.0
    frame = pd.DataFrame(z, index=table.rows, columns=table.columns, copy=False)
    used = {"scaled:center": None if center is False else means, "scaled:scale": None if scale is False else divisors}
    frame.attrs = {name: tuple(values.tolist()) for name, values in used.items() if values is not None}
    return frame


def _scale_around_missing(table: InputTable, center: Choice, scale: Choice) -> tuple[Floats, Floats, Floats]:
    if np.isinf(table.values).any():
        raise not_finite(table)
    z = np.array(table.values, order="F")
    means, divisors = np.full((2, z.shape[1]), np.nan)
    for j, column in enumerate(z.T):
        if (present := ~np.isnan(column)).any():
            part = standardize(column[present, None], *(of_columns(how, slice(j, j + 1)) for how in (center, scale)))
            column[present], means[j : j + 1], divisors[j : j + 1] = part.z[:, 0], part.center, part.scale
    return z, means, divisors


@spelling_checked
def cov(x: Any, *, use: str = "everything") -> pd.DataFrame:
    """R's `cov`: the (p, p) covariances of the columns, with the divisor n − 1.

    `use` says what to do with missing cells, and may be shortened as in R: "everything" (their columns
    give NaN), "all.obs" (an error), "complete.obs" (drop their rows), "na.or.complete" (the same, but NaN
    rather than an error if no row is left) or "pairwise.complete.obs" (drop rows pair by pair).
    """
    return _moments(as_table(x), use, correlation=False)


@spelling_checked
def cor(x: Any, *, use: str = "everything") -> pd.DataFrame:
    """R's `cor`: the (p, p) Pearson correlations of the columns. `use` is as for `cov`."""
    return _moments(as_table(x), use, correlation=True)


def _moments(table: InputTable, use: str, *, correlation: bool) -> pd.DataFrame:
    modes = [mode for mode in _USES if isinstance(use, str) and use and mode.startswith(use.replace("_", "."))]
    if len(modes) != 1:
        raise InputError(f"use={use!r} is not known. The choices are {listing(_USES)}.")
    require_covariance_room(table.shape[1])
    if modes[0] == "pairwise.complete.obs":
        matrix = _pairwise(table, correlation=correlation)
    else:
        if modes[0] in ("complete.obs", "na.or.complete"):
            table = complete_cases(table)
        if not table.shape[0] and modes[0] in ("complete.obs", "all.obs"):
            raise InputError("No row is complete. Try use='pairwise', or leave out the emptiest columns.")
        try:
            matrix = _complete(table, correlation=correlation)
        except NotFiniteError:
            matrix = _around_missing(table, correlation=correlation, allowed=modes[0] != "all.obs")
    return pd.DataFrame(matrix, index=table.columns, columns=table.columns, copy=False)


def _complete(table: InputTable, *, correlation: bool) -> Floats:
    n, p = table.shape
    if n < 2:
        return np.full((p, p), np.nan)
    products = centred_products(table.matrix)
    return products.correlation() if correlation else products.covariance(n - 1)


def _around_missing(table: InputTable, *, correlation: bool, allowed: bool) -> Floats:
    """NaN for every pair with a column that has a missing or infinite cell."""
    gaps = np.isnan(table.values).any(axis=0)
    if gaps.any() and not allowed:
        names = listing(table.column_labels()[gaps])
        raise InputError(f"use='all.obs' allows no missing cells, but there are some in {names}. Try use='complete'.")
    whole = np.isfinite(table.values).all(axis=0)
    matrix = np.full((table.shape[1], table.shape[1]), np.nan)
    if whole.any():
        matrix[np.ix_(whole, whole)] = _complete(InputTable(table.values[:, whole]), correlation=correlation)
    if correlation:
        np.fill_diagonal(matrix, 1.0)
    return matrix


def _pairwise(table: InputTable, *, correlation: bool) -> Floats:
    """All pairs at once, from masked sums. Where those sums cancel, the pair is computed again on its own."""
    try:
        units, (counts, sums, squares, products) = pairwise_sums(table.values)
    except NotFiniteError:
        return _pairwise_around_infinite(table.values, correlation=correlation)
    with np.errstate(all="ignore"):
        products, spreads = products - sums * sums.T / counts, squares - sums * sums / counts
        if correlation:
            matrix = np.clip(products / np.sqrt(spreads * spreads.T), -1.0, 1.0)
        else:
            matrix = products / (counts - 1) * np.outer(units, units)
        cancelled = ~((spreads >= squares / _MOST_CANCELLATION) & (squares < _LARGEST_SQUARES)) & (counts >= 2)
    matrix[counts < 2] = np.nan
    for i, j in zip(*np.nonzero(np.triu(cancelled | cancelled.T)), strict=True):
        pair = table.values[:, [i, j]]
        pair = pair[~np.isnan(pair).any(axis=1)]
        matrix[i, j] = matrix[j, i] = _complete(InputTable(pair), correlation=correlation)[0, 1]
    return matrix  # type: ignore[no-any-return]


def _pairwise_around_infinite(values: Floats, *, correlation: bool) -> Floats:
    """NaN for each pair that has an infinite cell in one of its complete rows, as in R."""
    infinite = np.isinf(values)
    matrix = _pairwise(InputTable(np.where(infinite, np.nan, values)), correlation=correlation)
    rows = infinite.any(axis=1)
    spoilt = infinite[rows].T.astype(float) @ ~np.isnan(values[rows]) > 0
    matrix[spoilt | spoilt.T] = np.nan
    return matrix
