"""Where the points, arrows and ellipses of a plot go."""

from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.exploration.components import Components
from pcaparity.text import count, listing

Coordinates = Literal["scores", "autoplot"]
Pair = tuple[int | str, ...]

MOST_NAMED = 10
_ELLIPSE_LEVEL = 0.95
_ARROW_REACH = 0.8  # of the points' reach, as in ggfortify


def positions(pair: Pair | None, available: int) -> list[int]:
    """Components counted from 1, or named, as positions from 0. By default the first two, or the only one."""
    if pair is None:
        return list(range(min(2, available)))
    found = any_positions(pair, available)
    if len(found) != 2:
        raise InputError(f"components={pair!r} is not a pair. They count from 1, as in R: (1, 2) is PC1 against PC2.")
    return found


def any_positions(components: object, available: int) -> list[int]:
    """The same for one component or several."""
    numbers = [str(which).removeprefix("PC") for which in np.atleast_1d(np.array(components, dtype=object))]
    if not numbers or not all(number.isdecimal() and 1 <= int(number) <= available for number in numbers):
        raise InputError(
            f"components={components!r} is not among this result's {count(available, 'component')}. "
            "They count from 1, as in R: 1 is PC1."
        )
    return [int(number) - 1 for number in numbers]


def points(
    known: Components, which: list[int], coordinates: Coordinates, new: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The scores as they are, or divided by sdev × √n as ggfortify's `autoplot` and R's `biplot` draw them.

    `new` holds the scores of other rows, to place instead of the fit's own.
    """
    if coordinates not in get_args(Coordinates):
        raise InputError(f"coordinates={coordinates!r} is not known. The choices are {listing(get_args(Coordinates))}.")
    scores = (known.require_scores() if new is None else new).iloc[:, which]
    if coordinates == "scores":
        return scores
    sdev = known.sdev[which]
    return scores / np.where(sdev > 0, sdev * np.sqrt(len(known.require_scores())), 1.0)


def arrows(known: Components, which: list[int], cloud: pd.DataFrame) -> pd.DataFrame:
    """The loadings times one constant, so that they fill the cloud without leaving it."""
    loadings = known.result.loadings
    if loadings is None or loadings.shape[1] <= max(which):
        raise InputError("This result has no loadings for these components. Give a whole fit, or use plot.scores.")
    loadings = loadings.iloc[:, which]
    room = cloud.abs().max() / loadings.abs().max()
    return loadings * _ARROW_REACH * room[room > 0].min()


def worth_naming(cloud: pd.DataFrame, outliers: NDArray[np.intp]) -> NDArray[np.intp]:
    """Which outliers, given worst first, to name: the worst few, then those farthest out in this plane."""
    worst, others = outliers[: MOST_NAMED // 3], outliers[MOST_NAMED // 3 :]
    reach = (cloud.iloc[others] / cloud.abs().max()).pow(2).sum(axis=1).to_numpy()
    return np.append(worst, others[np.argsort(-reach, kind="stable")])[:MOST_NAMED]


def ellipse(cloud: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The outline that holds 95% of a normal cloud like this one, or None for fewer than four points.

    Its squared radius is 2 F(2, n − 1), as in ggplot2's `stat_ellipse(type = "norm")`.
    """
    df = len(cloud) - 1
    if df < 3:
        return None
    radius = np.sqrt(df * ((1 - _ELLIPSE_LEVEL) ** (-2 / df) - 1))
    centre = cloud.mean(axis=0)
    _, lengths, directions = np.linalg.svd(cloud - centre, full_matrices=False)
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return centre + (circle * lengths * radius / np.sqrt(df)) @ directions  # type: ignore[no-any-return]
