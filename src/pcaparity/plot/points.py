"""The score plot and the biplot."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.exploration import geometry
from pcaparity.exploration.components import Components, components_of
from pcaparity.exploration.geometry import Coordinates, Pair
from pcaparity.exploration.outliers import outliers as find_outliers
from pcaparity.plot.cloud import draw_cloud, frame_cloud
from pcaparity.plot.names import name_points
from pcaparity.plot.style import BLUE, INK, SKY, axes
from pcaparity.stats.options import whole_number
from pcaparity.text import listing

_ARROW_COLOUR = "#8c2d04"

_Names = list[tuple[object, NDArray[np.float64], str]]


def scores(
    fit: Any,
    *,
    components: Pair | None = None,
    color: Any = None,
    marker: Any = None,
    ellipses: bool = True,
    outliers: bool | Iterable[Hashable] = True,
    coordinates: Coordinates = "scores",
    ax: Axes | None = None,
) -> Axes:
    """The rows on two components, with each component's share of the variance on its axis.

    Parameters
    ----------
    fit
        Anything that `compare` takes, or plain scores.
    components
        Counted from 1, as in R; by default (1, 2).
    color, marker
        One label a row. A Series or a dict is aligned by name. Text, a Categorical, and whole numbers with
        at most ten values are categories; other numbers colour on a scale.
    ellipses
        Outline 95% of each colour's category.
    outliers
        Name up to ten of the rows that `pcaparity.outliers` finds; or the names of the rows to point out.
    coordinates
        "autoplot" gives ggfortify's: the scores divided by sdev × √n.
    """
    known = components_of(fit)
    which = geometry.positions(components, known.require_scores().shape[1])
    cloud = geometry.points(known, which, coordinates)
    named = _named_rows(known, cloud, outliers)
    ax = _draw(ax, known, which, cloud, color, marker, ellipses, BLUE)
    name_points(ax, _ring(ax, named))
    return ax


def biplot(
    fit: Any,
    *,
    components: Pair | None = None,
    color: Any = None,
    marker: Any = None,
    ellipses: bool = False,
    variables: int = 12,
    coordinates: Coordinates = "scores",
    ax: Axes | None = None,
) -> Axes:
    """The score plot, with an arrow for each of the `variables` that weigh most on the two components.

    Arrows are the loadings times one constant, as in ggfortify. The other options are those of `scores`.
    """
    known = components_of(fit)
    which = geometry.positions(components, known.require_scores().shape[1])
    cloud = geometry.points(known, which, coordinates)
    arrows = geometry.arrows(known, which, cloud)
    tips = _in_a_plane(arrows)
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")[: whole_number("variables", variables, least=1)]
    ax = _draw(ax, known, which, cloud, color, marker, ellipses, SKY)  # pale, so that the arrows stand out
    style = {"arrowstyle": "-|>", "color": _ARROW_COLOUR, "linewidth": 1.1, "shrinkA": 0, "shrinkB": 0}
    for tip in tips[longest]:
        ax.annotate("", tuple(tip), (0, 0), arrowprops=style, in_layout=False)
    ax.update_datalim(tips[longest] * 1.1)
    if len(longest) < len(tips):
        ax.set_title(f"The {len(longest)} longest of {len(tips):,} arrows", loc="left", fontsize="small")
    name_points(ax, [(arrows.index[row], tips[row], _ARROW_COLOUR) for row in longest])
    return ax


def _draw(
    ax: Axes | None,
    known: Components,
    which: list[int],
    cloud: pd.DataFrame,
    color: Any,
    marker: Any,
    ellipses: bool,
    plain: str,
) -> Axes:
    xy = _in_a_plane(cloud)
    drawn = np.isfinite(xy).all(axis=1)
    color, marker = (None if labels is None else known.align(labels)[drawn] for labels in (color, marker))
    ax = axes(ax)
    draw_cloud(ax, xy[drawn], color, marker, ellipses=ellipses and len(which) == 2, plain=plain)
    frame_cloud(ax, xy[drawn])
    ax.set_xlabel(known.title(which[0]))
    if len(which) == 2:
        ax.set_ylabel(known.title(which[1]))
    else:
        ax.set_yticks([])
    return ax


def _in_a_plane(table: pd.DataFrame) -> NDArray[np.float64]:
    """A single component lies on a line."""
    return np.pad(table.to_numpy(), [(0, 0), (0, 2 - table.shape[1])])


def _named_rows(known: Components, cloud: pd.DataFrame, wanted: bool | Iterable[Hashable]) -> pd.DataFrame:
    if isinstance(wanted, bool):
        return cloud.iloc[geometry.worth_naming(cloud, find_outliers(known).positions) if wanted else []]
    names = [wanted] if isinstance(wanted, str) else list(wanted)
    if unknown := [name for name in names if name not in cloud.index]:
        raise InputError(f"outliers= names {listing(unknown)}, but the scores have no such row. Give row names.")
    return cloud.loc[names]


def _ring(ax: Axes, rows: pd.DataFrame) -> _Names:
    xy = _in_a_plane(rows)
    if len(xy):
        ax.plot(*xy.T, linestyle="", marker="o", markersize=8, fillstyle="none", markeredgewidth=0.8, color=INK)
    return [(name, position, INK) for name, position in zip(rows.index, xy, strict=True)]
