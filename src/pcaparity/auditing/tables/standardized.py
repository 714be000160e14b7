"""Tables that a script standardised before its PCA, which their means and spreads give away."""

from dataclasses import replace

import numpy as np

from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import STANDARDIZED
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.scaling import Scaling


def standardized_with(means: Floats, sds: Floats, n: float) -> int | None:
    """The ddof with which the columns that vary have mean 0 and standard deviation 1, or None."""
    varies = sds > STANDARDIZED
    if not varies.any() or not (np.abs(means[varies]) <= STANDARDIZED).all():
        return None
    misses = [np.abs(sds[varies] * np.sqrt((n - 1) / (n - ddof)) - 1).max() for ddof in (0, 1)]
    return int(np.argmin(misses)) if min(misses) <= STANDARDIZED else None


def with_earlier_scaling(solution: Solution) -> Solution:
    """To standardise such a table again changes nothing, so this recipe holds as well, and says what was done."""
    if solution.recipe.scale != "none" or solution.factor != 1:
        return solution
    statistics = solution.table.statistics
    if (ddof := standardized_with(statistics.mean, statistics.sd(), statistics.n)) is None:
        return solution
    return replace(solution, recipe=replace(solution.recipe, scaling=Scaling("mean", "sd", ddof)), own=solution)
