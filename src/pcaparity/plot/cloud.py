"""A cloud of points, with labels shown as colours and markers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from pcaparity.exploration.geometry import ellipse
from pcaparity.exploration.labels import as_categories, is_measure
from pcaparity.plot.style import BLUE, FAINT, GREY, INK, PALETTE, SEQUENTIAL, SPACE, VERMILLION, Entry, legend, write

_MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
_MOST_CATEGORIES = 16  # each colour with two markers
_MOST_VECTOR_POINTS = 1500
_LAYER_POINTS, _MOST_LAYERS = 3000, 10
_MOST_LOPSIDED = 4


@dataclass(frozen=True)
class _Key:
    """Categories for a legend. Code -1 stands for the rows in `rest`: no label, or one category too many."""

    title: object
    codes: NDArray[np.intp]
    names: list[str]
    rest: str | None


def draw_cloud(
    ax: Axes,
    xy: NDArray[np.float64],
    color: pd.Series | None,
    marker: pd.Series | None,
    *,
    ellipses: bool,
    plain: str = BLUE,
    new: NDArray[np.float64] | None = None,
) -> None:
    """Draw the points with their legend or colour bar. Without labels they are `plain`. `new` rows go on top."""
    measure = color if color is not None and is_measure(color) else None
    hues = _key(None if measure is not None else color, _MOST_CATEGORIES if marker is None else len(PALETTE), len(xy))
    shapes = _key(marker, len(_MARKERS), len(xy))
    scale = None if measure is None else _colour_bar(ax, measure)
    values = None if measure is None else measure.to_numpy(dtype=float, na_value=np.nan)
    hue_codes = hues.codes if values is None else np.where(np.isfinite(values), 0, -1)
    for hue, shape, rows in _layers(hue_codes, shapes.codes):
        paint: dict[str, Any] = {"color": plain if color is None else _colour(hue)}
        if scale is not None and values is not None and hue >= 0:
            paint = {"c": values[rows], "cmap": scale.cmap, "norm": scale.norm}
        ax.scatter(xy[rows, 0], xy[rows, 1], marker=_marker(hue, shape), **paint, **_weight(len(xy), filled=shape >= 0))
    if ellipses and len(hues.names) <= len(PALETTE):
        for hue in range(len(hues.names)):
            _outline(ax, xy, hues.codes == hue, _colour(hue))
    colours, markers = _entries(hues, by_colour=True), _entries(shapes, by_colour=False)
    entries = [*colours, SPACE, *markers] if colours and markers else colours + markers
    if new is not None:
        entries = [
            *([*entries, SPACE] if entries else [(ax.collections[-1], "Training rows")]),
            (draw_new_rows(ax, new, over_colours=color is not None), "New rows"),
        ]
    if entries:
        above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 5, "borderaxespad": 0}
        legend(ax, entries, **(above if scale else {}))


def draw_new_rows(ax: Axes, xy: NDArray[np.float64], *, over_colours: bool = False) -> Artist:
    """Crosses, which no category has."""
    weight: dict[str, Any] = _weight(len(xy), filled=False) | {"linewidths": 1.2}
    return ax.scatter(xy[:, 0], xy[:, 1], marker="+", color=INK if over_colours else VERMILLION, **weight)


def draw_origin(ax: Axes) -> None:
    ax.axhline(0, color=FAINT, linewidth=0.9, zorder=0)
    ax.axvline(0, color=FAINT, linewidth=0.9, zorder=0)


def frame_cloud(ax: Axes, xy: NDArray[np.float64]) -> None:
    """Lines through the origin, and one unit for both axes unless that would flatten the cloud to a line."""
    draw_origin(ax)
    ax.margins(0.08)
    reach = np.ptp(xy, axis=0)
    shared = ax.get_shared_x_axes().get_siblings(ax)[1:] or ax.get_shared_y_axes().get_siblings(ax)[1:]
    if reach.max() < _MOST_LOPSIDED * reach.min() and not shared:
        ax.set_aspect("equal", adjustable="datalim")


def _outline(ax: Axes, xy: NDArray[np.float64], members: NDArray[np.bool_], colour: str) -> None:
    if (outline := ellipse(xy[members])) is None:
        return
    halo = [withStroke(linewidth=2.6, foreground="white")] if len(xy) > _MOST_VECTOR_POINTS else []
    ax.add_artist(Line2D(*outline.T, color=colour, linewidth=1.2, path_effects=halo))
    # A small group's ellipse can be huge: it may widen the view a little, and is cut off after that.
    room = np.ptp(xy, axis=0) / 5
    ax.update_datalim(outline.clip(xy.min(axis=0) - room, xy.max(axis=0) + room))


def _key(labels: pd.Series | None, most: int, rows: int) -> _Key:
    if labels is None:
        return _Key(None, np.zeros(rows, dtype=np.intp), [], None)
    categories = as_categories(labels)
    sizes = pd.Series(categories).value_counts(sort=False).to_numpy()
    kept = np.sort(np.argsort(-sizes, kind="stable")[:most])
    others = len(sizes) - len(kept)
    rest = [f"{others:,} more"] * (others > 0) + ["no label"] * bool(categories.isna().any())
    codes = pd.Index(kept).get_indexer(categories.codes)
    return _Key(labels.name, codes, [str(name) for name in categories.categories[kept]], " or ".join(rest) or None)


def _layers(hues: NDArray[np.intp], shapes: NDArray[np.intp]) -> list[tuple[int, int, NDArray[np.intp]]]:
    """Sets of rows with one colour and marker. Large groups are split and interleaved, so none hides another."""
    layer = np.random.default_rng(0).integers(min(1 + len(hues) // _LAYER_POINTS, _MOST_LAYERS), size=len(hues))
    layer *= bool(np.ptp(hues))
    looks = pd.DataFrame({"layer": np.where(hues < 0, -1, layer), "hue": hues, "shape": shapes})
    groups = looks.groupby(["layer", "hue", "shape"]).indices
    return [(int(hue), int(shape), rows) for (_, hue, shape), rows in sorted(groups.items())]


def _weight(points: int, *, filled: bool) -> dict[str, Any]:
    """Smaller and fainter as the cloud grows, so that its density shows."""
    crowding = max(points / 150, 1.0)
    return {
        "s": max(30 * crowding**-0.45, 2.0),
        "alpha": max(0.85 * crowding**-0.13, 0.3),
        "linewidths": 0 if filled else 0.8,
        "rasterized": points > _MOST_VECTOR_POINTS,
    }


def _colour(hue: int) -> str:
    return GREY if hue < 0 else PALETTE[hue % len(PALETTE)]


def _marker(hue: int, shape: int) -> str:
    return "x" if shape < 0 else _MARKERS[shape + max(hue, 0) // len(PALETTE)]


def _colour_bar(ax: Axes, measure: pd.Series) -> ScalarMappable:
    norm = Normalize()
    norm.autoscale(np.ma.masked_invalid(measure.to_numpy(dtype=float, na_value=np.nan)))
    scale = ScalarMappable(norm, SEQUENTIAL)
    bar = ax.figure.colorbar(scale, ax=ax, pad=0.02, aspect=28)
    bar.outline.set_visible(False)
    write(bar.ax.yaxis.label, "" if measure.name is None else measure.name)
    return scale


def _entries(key: _Key, *, by_colour: bool) -> list[Entry]:
    def symbol(code: int) -> Line2D:
        colour, marker = (_colour(code), _marker(code, 0)) if by_colour else (INK, _marker(0, code))
        return Line2D([], [], linestyle="", marker=marker, color=colour, markersize=5.5)

    heading: list[Entry] = [] if key.title is None else [(None, key.title)]
    rest = [] if key.rest is None else [(symbol(-1), key.rest)]
    return [*heading, *((symbol(code), name) for code, name in enumerate(key.names)), *rest]
