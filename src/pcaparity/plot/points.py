"""The score plot and the biplot."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.exploration import geometry
from pcaparity.exploration.components import Components, components_of
from pcaparity.exploration.geometry import Coordinates, Pair
from pcaparity.exploration.outliers import new_outliers
from pcaparity.exploration.outliers import outliers as find_outliers
from pcaparity.exploration.outlying import NewOutliers
from pcaparity.plot.cloud import draw_cloud, frame_cloud
from pcaparity.plot.names import name_points
from pcaparity.plot.style import BLUE, GREY, INK, SKY, axes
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
    newdata: Any = None,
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
    newdata
        New rows to draw on top, or what `pcaparity.outliers` returned for them. The named rows are then of these.
    coordinates
        "autoplot" gives ggfortify's: the scores divided by sdev × √n.
    """
    known = components_of(fit)
    which = geometry.positions(components, known.require_scores().shape[1])
    cloud = geometry.points(known, which, coordinates)
    if newdata is None:
        named = _named_rows(cloud, outliers, partial(_own_outliers, known))
        ax = _draw(ax, known, which, cloud, color, marker, ellipses, BLUE)
    else:
        found = newdata if isinstance(newdata, NewOutliers) else new_outliers(fit, newdata, rank=None)
        new = geometry.points(known, which, coordinates, found.scores)
        named = _named_rows(new, outliers, lambda: found.positions)
        ax = _draw(ax, known, which, cloud, color, marker, ellipses, GREY, in_a_plane(new))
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
    ax = _draw(ax, known, which, cloud, color, marker, ellipses, SKY)  # pale, so that the arrows stand out
    draw_arrows(ax, arrows.index, in_a_plane(arrows), variables)
    return ax


def draw_arrows(ax: Axes, names: pd.Index, tips: NDArray[np.float64], most: int) -> None:
    """The `most` longest, from the origin, with their names."""
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")[: whole_number("variables", most, least=1)]
    style = {"arrowstyle": "-|>", "color": _ARROW_COLOUR, "linewidth": 1.1, "shrinkA": 0, "shrinkB": 0}
    for tip in tips[longest]:
        ax.annotate("", tuple(tip), (0, 0), arrowprops=style, in_layout=False)
    ax.update_datalim(tips[longest] * 1.1)
    if len(longest) < len(tips):
        ax.set_title(f"The {len(longest)} longest of {len(tips):,} arrows", loc="left", fontsize="small")
    name_points(ax, [(names[row], tips[row], _ARROW_COLOUR) for row in longest])


def _draw(
    ax: Axes | None,
    known: Components,
    which: list[int],
    cloud: pd.DataFrame,
    color: Any,
    marker: Any,
    ellipses: bool,
    plain: str,
    new: NDArray[np.float64] | None = None,
) -> Axes:
    xy = in_a_plane(cloud)
    drawn = np.isfinite(xy).all(axis=1)
    color, marker = (None if labels is None else known.align(labels)[drawn] for labels in (color, marker))
    ax = axes(ax)
    draw_cloud(ax, xy[drawn], color, marker, ellipses=ellipses and len(which) == 2, plain=plain, new=new)
    frame_cloud(ax, xy[drawn] if new is None else np.vstack([xy[drawn], new]))
    label_axes(ax, known, which)
    return ax


def label_axes(ax: Axes, known: Components, which: list[int]) -> None:
    ax.set_xlabel(known.title(which[0]))
    if len(which) == 2:
        ax.set_ylabel(known.title(which[1]))
    else:
        ax.set_yticks([])


def in_a_plane(table: pd.DataFrame) -> NDArray[np.float64]:
    """A single component lies on a line."""
    return np.pad(table.to_numpy(), [(0, 0), (0, 2 - table.shape[1])])


def _own_outliers(known: Components) -> NDArray[np.intp]:
    return find_outliers(known).positions if known.scores_are_of_the_fitted_rows else np.empty(0, np.intp)


def _named_rows(
    cloud: pd.DataFrame, wanted: bool | Iterable[Hashable], outliers: Callable[[], NDArray[np.intp]]
) -> pd.DataFrame:
    if isinstance(wanted, bool):
        return cloud.iloc[geometry.worth_naming(cloud, outliers()) if wanted else []]
    names = [wanted] if isinstance(wanted, str) else list(wanted)
    if unknown := [name for name in names if name not in cloud.index]:
        raise InputError(f"outliers= names {listing(unknown)}, but the scores have no such row. Give row names.")
    return cloud.loc[names]


def _ring(ax: Axes, rows: pd.DataFrame) -> _Names:
    xy = in_a_plane(rows)
    if len(xy):
        ax.plot(*xy.T, linestyle="", marker="o", markersize=8, fillstyle="none", markeredgewidth=0.8, color=INK)
    return [(name, position, INK) for name, position in zip(rows.index, xy, strict=True)]
