"""Whether a new batch as a whole has shifted from the training rows, which it can with every row inside the limits."""

from functools import reduce

import numpy as np
import pandas as pd
from scipy import special

from pcaparity.exploration.anova import benjamini_hochberg
from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.stats.fit import Fit
from pcaparity.stats.table import InputTable

LEAST_ROWS = 3  # Fewer new rows are no batch, and the test of each row covers them.
_CENTRED = 1e-3  # of the first sdev. Scores about the means average less, even when saved with few digits.
_ROUND_OFF = 1e-9  # of the first sdev. Neither a mean nor an sd that is smaller is told from zero.


def mean_shifts(fit: Fit, new: InputTable, training_rows: int) -> pd.DataFrame | None:
    """A row for each variable, the most shifted first. None if the fit does not tell the training means and sds."""
    n, m, unit = training_rows, new.shape[0], float(fit.sdev.iloc[0])
    if min(n, m) < LEAST_ROWS or fit.center is None or fit.variable_sdev is None or not _is_centred_on_means(fit):
        return None
    moments = reduce(ColumnMoments.merge, (ColumnMoments.of(block.astype(float)) for block in new.blocks()))
    shift = moments.mean - fit.center.to_numpy()
    units = unit * (1.0 if fit.scale is None else fit.scale.to_numpy())
    sd = fit.variable_sdev / unit * (np.sqrt(n / (n - 1)) if fit.result.tool == "princomp" else 1.0)
    p = _p_values(shift / units, np.maximum(sd, _ROUND_OFF) ** 2, n, (moments.sd / units) ** 2, m)
    in_sds = shift / units / np.where(sd > _ROUND_OFF, sd, np.nan)
    table = pd.DataFrame({"shift": shift, "shift_sd": in_sds, "p": p, "p_adjusted": benjamini_hochberg(p)})
    return table.set_axis(fit.loadings.index).sort_values("p", kind="stable")


def _is_centred_on_means(fit: Fit) -> bool:
    """False if its scores show that it was given a centre of the user's own."""
    scores = fit.result.scores
    return scores is None or bool((scores.mean().abs() < _CENTRED * fit.sdev.iloc[0]).all())


def _p_values(shift: Floats, old: Floats, n: int, new: Floats, m: int) -> Floats:
    """Of Student's and of Welch's t test, the larger. `old` and `new` are variances, of n and of m rows.

    Student's alone takes a few wild rows for a shift of all. Welch's alone trusts a batch that happens not to vary.
    """
    pooled = ((n - 1) * old + (m - 1) * new) / (n + m - 2) * (1 / n + 1 / m)
    separate = old / n + new / m
    welch_df = 1 / ((old / n / separate) ** 2 / (n - 1) + (new / m / separate) ** 2 / (m - 1))
    student = special.stdtr(n + m - 2, -np.abs(shift) / np.sqrt(pooled))
    return np.asarray(2 * np.maximum(student, special.stdtr(welch_df, -np.abs(shift) / np.sqrt(separate))))
