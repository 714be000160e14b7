"""How large T² and Q get by chance, for rows from one normal cloud. `tail` is the chance for one row."""

import numpy as np
from scipy import special

from pcaparity.numerics.blocks import Floats
from pcaparity.stats.prcomp_irlba import prcomp_irlba

_FOLDS = 10


def t2_limit(rows: int, rank: int, tail: float) -> float:
    """For a row that was itself in the fit, T² is (n − 1)²/n times a Beta(k/2, (n − k − 1)/2) variable."""
    if not 0 < rank < rows - 1:
        return np.nan
    return (rows - 1) ** 2 / rows * float(special.betainccinv(rank / 2, (rows - rank - 1) / 2, tail))


def new_t2_limit(rows: int, rank: int, tail: float) -> float:
    """For a row that was not in the fit, T² is k(n² − 1)/(n(n − k)) times an F(k, n − k) variable."""
    if not 0 < rank < rows:
        return np.nan
    return (rows * rows - 1) / rows * (1 / float(special.betaincinv((rows - rank) / 2, rank / 2, tail)) - 1)


def q_limit(variances: Floats, tail: float) -> float:
    """Jackson and Mudholkar's limit, from the variances of the components left over."""
    if not len(variances):
        return np.nan
    theta1, theta2, theta3 = (float(np.sum(variances**power)) for power in (1, 2, 3))
    h0 = 1 - 2 * theta1 * theta3 / (3 * theta2**2)
    if h0 <= 0.01:
        # Their power transformation breaks down here. Pearson's shifted χ² matches the same three moments.
        weight, df = theta3 / theta2, theta2**3 / theta3**2
        return theta1 + weight * (float(special.chdtri(df, tail)) - df)
    normal = -float(special.ndtri(tail))
    return float(
        theta1 * (normal * h0 * np.sqrt(2 * theta2) / theta1 + 1 + theta2 * h0 * (h0 - 1) / theta1**2) ** (1 / h0)
    )


def held_out_q_limit(variances: Floats, rows: int, rank: int, tail: float, *, center: bool) -> float:
    """The limit for a new row, which components fit less well than the rows that they were learnt from.

    It cross-validates a normal table that has exactly these variances. The real rows would not do: a few extreme
    ones raise the limit so far that gross errors pass. The cube root of Q is nearly normal (Wilson and Hilferty),
    so Student's prediction limit applies to it.
    """
    variances = variances[: rows - center]
    draws = np.random.default_rng(0).normal(size=(rows, len(variances)))
    table = np.linalg.qr(draws - draws.mean(axis=0) * center)[0] * np.sqrt(variances * (rows - 1))
    folds, roots = np.arange(rows) % _FOLDS, np.empty(rows)
    for fold in range(min(rows, _FOLDS)):
        held = folds == fold
        k = min(rank, rows - int(held.sum()))
        fit = prcomp_irlba(table[~held], k, center=center, retx=False)
        residuals = table[held] - fit.reconstruct(k, newdata=table[held]).to_numpy()
        roots[held] = np.cbrt(np.square(residuals).sum(axis=1))
    return float(roots.mean() - special.stdtrit(rows - 1, tail) * roots.std(ddof=1) * np.sqrt(1 + 1 / rows)) ** 3
