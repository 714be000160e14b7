"""Naming points so that the names cover neither one another nor the edge of the plot."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, BboxBase
from numpy.typing import NDArray

from pcaparity.plot.style import GREY, write

_DISTANCES = (5, 13, 24, 38, 54, 72, 92)  # in points; past the first, a line leads to the name
_TURNS = (0, 35, -35, 70, -70, 110, -110, 145, -145, 180)  # in degrees from straight outwards
_PLACES = sorted(product(_DISTANCES, _TURNS), key=lambda place: place[0] + abs(place[1]) / 4)


def name_points(ax: Axes, names: Sequence[tuple[object, NDArray[np.float64], str]]) -> None:
    """Write each (name, position, colour) at the first free place around it, trying away from the origin first.

    The most important come first, since a name is left out if it could only be written over another.
    """
    if not names:
        return
    _settle(ax)
    pixels = ax.figure.dpi / 72
    anchors = ax.transData.transform([position for _, position, _ in names])
    is_linear = ax.get_xscale() == ax.get_yscale() == "linear"
    origin = ax.transData.transform((0, 0)) if is_linear else ax.bbox.min
    points = [Bbox([anchor, anchor]).padded(2 * pixels) for anchor in anchors]
    written: list[Bbox] = []
    for (name, position, colour), anchor in zip(names, anchors, strict=True):
        probe = write(ax.text(0, 0, "", fontsize="small"), name)
        size = np.array(probe.get_window_extent().size)
        probe.remove()
        outwards = anchor - origin
        places = [
            (distance, _box(anchor, np.arctan2(*outwards[::-1]) + np.radians(turn), distance * pixels, size))
            for distance, turn in _PLACES
        ]
        free = [(distance, box) for distance, box in places if _is_free(box, written, ax)]
        if not free:
            continue
        distance, box = min(free, key=lambda place: _clashes(place[1], points, ax.bbox))
        written.append(box.padded(pixels))
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2}
        text = ax.annotate(
            "",
            tuple(position),
            tuple((box.get_points().mean(axis=0) - anchor) / pixels),
            textcoords="offset points",
            horizontalalignment="center",
            verticalalignment="center",
            fontsize="small",
            color=colour,
            bbox={"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none", "alpha": 0.7},
            arrowprops=leader if distance > _DISTANCES[0] else None,
            in_layout=False,
        )
        write(text, name)


def _settle(ax: Axes) -> None:
    """Bring the axes to the size and limits that they will be drawn with."""
    figure = ax.get_figure(root=True)
    if figure and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    ax.autoscale_view()
    ax.apply_aspect()


def _box(anchor: NDArray[np.float64], angle: float, distance: float, size: NDArray[np.float64]) -> Bbox:
    """A box of this size whose near side is `distance` from the anchor."""
    direction = np.array([np.cos(angle), np.sin(angle)])
    centre = anchor + direction * distance + direction / np.abs(direction).max() * size / 2
    return Bbox([centre - size / 2, centre + size / 2])


def _is_free(box: Bbox, written: Sequence[Bbox], ax: Axes) -> bool:
    """The axes' own numbers and titles are to the left and below."""
    return _is_within(box, Bbox(np.array([ax.bbox.min, ax.figure.bbox.max]))) and not box.count_overlaps(written)


def _clashes(box: Bbox, points: Sequence[Bbox], frame: BboxBase) -> int:
    return box.count_overlaps(points) + 2 * (not _is_within(box, frame))


def _is_within(box: Bbox, frame: BboxBase) -> bool:
    return frame.contains(*box.min) and frame.contains(*box.max)
