"""Tables that a script scaled before its PCA, which their centres and spreads give away."""

from dataclasses import replace

import numpy as np

from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import STANDARDIZED
from pcaparity.steps.prepared import GLANCE, Prepared
from pcaparity.steps.scaling import Scaling

_SCALERS = (Scaling("mean", "sd"), Scaling("mean", "sd", ddof=0), Scaling("min", "range"), Scaling("median", "iqr"))


def earlier_scaling(x: Prepared) -> Scaling | None:
    """The scaler that would leave the columns as they are. Whole numbers, such as 0 and 1, can be so by nature."""
    varies, first = x.statistics.sd() > STANDARDIZED, x.head(GLANCE)
    if not varies.any() or (first == first.round()).all():
        return None
    n, misses = x.statistics.n, {}
    for scaler in _SCALERS[: 2 if x.is_sparse else None]:
        if (np.abs(scaler.centers(x)[varies]) <= STANDARDIZED).all():
            misses[scaler] = np.abs(scaler.scales(x)[varies] * np.sqrt((n - 1) / (n - scaler.ddof)) - 1).max()
    return min((scaler for scaler in misses if misses[scaler] <= STANDARDIZED), key=misses.__getitem__, default=None)


def with_earlier_scaling(solution: Solution) -> Solution:
    """To scale such a table again changes nothing, so this recipe holds as well, and says what was done."""
    recipe = solution.recipe
    if recipe.scale != "none" or solution.factor != 1 or (scaler := earlier_scaling(solution.table)) is None:
        return solution
    scaling = replace(scaler, center="mean") if recipe.center == "mean" else scaler
    return replace(solution, recipe=replace(recipe, scaling=scaling), own=solution)
