"""Regressing scores on the data.

However they were centred and scaled, scores are a linear function of the columns that went in. With more rows than
columns, a regression finds that function, and so which rows and columns were used.
"""

from collections.abc import Iterator

import numpy as np

from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.steps.clues import Rounded

SPARE_ROWS = 6  # beyond one a column, so that a wrong guess leaves a residual
MOST_COLUMNS = 300  # A regression costs the square of this for each row.
COMPONENTS = 3  # The first few say as much as all.
RESIDUAL = 1e-6  # what an exact fit may leave, as a share of the scores


def with_logarithms(values: Floats) -> Iterator[Floats]:
    """The values, and the logarithms that a later step may have taken of them."""
    yield values
    if values.size:
        lowest = np.nanmin(values, axis=0)
        for pseudocount in (1, 0):
            if (lowest > -pseudocount).any():
                yield np.log(np.where(lowest > -pseudocount, values + pseudocount, 1.0))


def exact_fit(table: Floats, scores: Rounded) -> Floats | None:
    """The intercept and the slopes that give the first scores from these rows, if any do."""
    n, p = table.shape
    targets = scores.values[:, :COMPONENTS]
    if n < p + SPARE_ROWS or not (np.isfinite(table).all() and np.isfinite(targets).all()):
        return None
    mean, sd = table.mean(axis=0), np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)
    design = np.column_stack([np.ones(n), (table - mean) / sd])
    allowed = scores.absolute_error[:COMPONENTS] + RESIDUAL * scores.lengths[:COMPONENTS].max()
    # Most guesses fail, and the triangle shows their residuals for a fraction of the cost of a solution.
    triangle = np.linalg.qr(np.column_stack([design, targets]), mode="r")
    if (column_norms(triangle[p + 1 :, p + 1 :]) > allowed).any():
        return None
    coefficients = np.linalg.lstsq(design, targets, rcond=1e-12)[0]
    if (column_norms(design @ coefficients - targets) > allowed).any():
        return None
    slopes = coefficients[1:] / sd[:, None]
    return np.vstack([coefficients[0] - mean @ slopes, slopes])
