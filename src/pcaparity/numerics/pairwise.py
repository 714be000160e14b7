"""For each pair of columns, sums over the rows in which neither is missing."""

from operator import add

import numpy as np

from pcaparity.numerics.blocks import Floats, NotFiniteError, column_sums, over_rows, shifted_blocks
from pcaparity.numerics.moments import ColumnMoments

_SAMPLE_ROWS = 1000


def pairwise_sums(x: Floats) -> tuple[Floats, Floats]:
    """Each column's unit, and four p × p matrices for Z = (x − a rough mean) / unit.

    Over the rows that have columns i and j, they hold the count, and the sums of zᵢ, of zᵢ² and of zᵢzⱼ.
    """
    p = x.shape[1]
    shift, units = _rough_moments(x)

    def work(rows: range) -> Floats:
        counts, sums, squares, products = totals = np.zeros((4, p, p))
        with np.errstate(invalid="ignore", over="ignore"):
            for where, block in shifted_blocks(x, rows, shift):
                z, missing = block / units, np.isnan(x[where])
                np.copyto(z, 0, where=missing)
                products += z.T @ z
                # Only a row with a gap counts for some pairs and not for others.
                gaps = np.flatnonzero(missing.any(axis=1))
                holed, present = z[gaps], (~missing[gaps]).astype(float)
                z[gaps] = 0
                counts += present.T @ present + (len(z) - len(gaps))
                sums += holed.T @ present + column_sums(z)[:, None]
                squares += (holed * holed).T @ present + column_sums(z, z)[:, None]
        return totals

    with np.errstate(invalid="ignore", over="ignore"):
        totals: Floats = over_rows(x, work, add)
    if not np.isfinite(totals[2]).all() and np.isinf(x).any():
        raise NotFiniteError
    return units, totals


def _rough_moments(x: Floats) -> tuple[Floats, Floats]:
    """Means and standard deviations of a sample of the rows; of all rows, for a column that does not vary in it."""
    if not len(x):
        return np.zeros(x.shape[1]), np.ones(x.shape[1])
    with np.errstate(invalid="ignore"):
        sample = ColumnMoments.of(x[:: max(1, len(x) // _SAMPLE_ROWS)])
        means, sd = sample.mean, sample.sd
        if (flat := sd == 0).any():
            whole = ColumnMoments.of(x[:, flat])
            means[flat], sd[flat] = whole.mean, whole.sd
    return means, np.where(sd > 0, sd, 1.0)
