"""The first step in comparing vectors: one sign for each component, for its loadings and its scores together."""

import numpy as np

from pcaparity.comparison.checks.pair import Pair
from pcaparity.numerics.blocks import Floats


def signs_of(pairs: list[Pair]) -> Floats:
    """−1 where B's component points away from A's, else 1.

    Where the loadings and the scores disagree on that, the table that is more alike decides. If they are equally
    alike to two decimals, the loadings do.
    """
    cosines = np.zeros(max((pair.k for pair in pairs), default=0))
    for pair in sorted(pairs, key=lambda pair: pair.quantity != "loadings"):
        so_far = cosines[: pair.k]
        more_alike = (np.abs(pair.cosines).round(2) > np.abs(so_far).round(2)) | (so_far == 0)
        so_far[more_alike] = pair.cosines[more_alike]
    return np.where(cosines < 0, -1.0, 1.0)
