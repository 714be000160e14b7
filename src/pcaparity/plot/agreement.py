"""The parity plot: two results side by side, and how far apart they are."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, StepPatch
from matplotlib.ticker import MaxNLocator

from pcaparity.comparison.outcome import Comparison
from pcaparity.errors import InputError
from pcaparity.exploration.components import components_of
from pcaparity.plot.cloud import draw_cloud, frame_cloud
from pcaparity.plot.style import BLUE, FAINT, GREY, INK, VERMILLION, Entry, axes, is_narrow, legend, write
from pcaparity.result import PCAResult

_SYMBOLS = {"sdev": "o", "proportions": "D", "loadings": "^", "scores": "s"}
# Errors are drawn in tolerances. Past these powers of ten, as 0 and NaN are, they sit on the edge.
_LEAST_POWER, _MOST_POWER = -6, 18


def parity(comparison: Comparison, *, names: tuple[str, str] | None = None, ax: Axes | None = None) -> Axes:
    """Both sides' first two components, and below them each component's worst error against its tolerance.

    `names` title the two sides; by default their sources do. `ax` is divided in three: the panel of
    errors is the one returned.
    """
    if not isinstance(comparison, Comparison):
        raise InputError(f"parity draws what compare(a, b) returns, not a {type(comparison).__name__}.")
    sides = (comparison.a, comparison.b)
    ax = axes(ax, height=6.4)
    quantity = next((q for q in ("scores", "loadings") if all(_width(side, q) >= 2 for side in sides)), None)
    panels = _divide(ax)
    reversed_in_b = _opposite_signs(comparison, quantity)
    for panel, side, flipped, name in zip(panels, sides, ((), reversed_in_b), names or _names(*sides), strict=True):
        if quantity:
            _draw_plane(axes(panel), side, quantity, flipped)
        else:
            _draw_spectrum(axes(panel), side)
        write(panel.title, name, longest=32 if is_narrow(ax) else 44).set_fontsize("medium")
    _draw_errors(ax, comparison)
    return ax


def _opposite_signs(comparison: Comparison, quantity: str | None) -> tuple[str, ...]:
    """The drawn components that point opposite ways in the drawn table, also where they are tied or differ."""
    for pair in comparison.pairs:
        if pair.quantity == quantity:
            return tuple(comparison.components[i].name for i in np.flatnonzero(pair.cosines[:2] < 0))
    return comparison.flipped


def _names(a: PCAResult, b: PCAResult) -> tuple[str, str]:
    return (a.source, b.source) if a.source and b.source and a.source != b.source else ("A", "B")


def _width(side: PCAResult, quantity: str) -> int:
    table = getattr(side, quantity)
    return 0 if table is None else int(table.shape[1])


def _divide(ax: Axes) -> list[Axes]:
    """Shrink the axes to the lower part of their place, and return two new ones above, side by side if they fit."""
    place, box = ax.get_subplotspec(), ax.get_position()
    shape: dict[str, Any] = {"nrows": 2, "ncols": 2, "height_ratios": (5, 4), "hspace": 0.06, "wspace": 0.06}
    if is_narrow(ax):
        shape |= {"nrows": 3, "ncols": 1, "height_ratios": (5, 5, 5), "hspace": 0.08}
    if ax.get_figure(root=True).get_layout_engine() is None:  # type: ignore[union-attr]
        shape |= {"hspace": 0.45, "wspace": 0.3}
    if place is None:
        grid: Any = ax.figure.add_gridspec(left=box.x0, right=box.x1, bottom=box.y0, top=box.y1, **shape)
    else:
        grid = place.subgridspec(**shape)
    ax.set_subplotspec(grid[-1, :])
    return [ax.figure.add_subplot(grid[panel]) for panel in (0, 1)]


def _draw_plane(ax: Axes, side: PCAResult, quantity: str, flipped: tuple[str, ...]) -> None:
    table: pd.DataFrame = getattr(side, quantity).iloc[:, :2]
    xy = table.to_numpy() * np.where(table.columns.isin(flipped), -1, 1)
    xy = xy[np.isfinite(xy).all(axis=1)]
    if len(xy):
        draw_cloud(ax, xy, None, None, ellipses=False)
        frame_cloud(ax, xy)
    if is_narrow(ax):
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for axis, name in zip((ax.xaxis, ax.yaxis), table.columns, strict=True):
        axis.set_label_text(f"{name} {quantity}" + (", sign reversed" if name in flipped else ""))


def _draw_spectrum(ax: Axes, side: PCAResult) -> None:
    """For sides with no plane in common: whatever each says of its components' size."""
    if side.sdev is None and side.proportions is None and side.scores is None:
        ax.text(0.5, 0.5, "loadings only", transform=ax.transAxes, horizontalalignment="center", color=GREY)
        ax.set(xticks=[], yticks=[])
        return
    values = side.proportions if side.sdev is None and side.proportions is not None else components_of(side).sdev
    shown = np.asarray(values)[:20]
    ax.bar(np.arange(1, len(shown) + 1), np.where(np.isfinite(shown), shown, np.nan), color=BLUE, width=0.7)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _number_by_places(ax, side)
    ax.set(xlabel="Component", ylabel="Share of the variance" if values is side.proportions else "Standard deviation")


def _draw_errors(ax: Axes, comparison: Comparison) -> None:
    total = len(comparison.components)
    size = float(np.clip(14 / np.sqrt(max(total, 1)), 2.2, 6))
    entries: list[Entry] = []
    quantities = [quantity for quantity in _SYMBOLS if quantity in comparison.worst]
    for place, quantity in enumerate(quantities):
        offset = (place - (len(quantities) - 1) / 2) * 0.14
        cells = [(x, c) for x, one in enumerate(comparison.components, 1) for c in one.cells if c.quantity == quantity]
        x = np.array([number + offset for number, _ in cells])
        excess = np.clip([cell.excess for _, cell in cells], 10.0**_LEAST_POWER, 10.0**_MOST_POWER)
        look: dict[str, Any] = {"linestyle": "", "marker": _SYMBOLS[quantity], "markeredgewidth": 0}
        for colour, chosen in ((BLUE, excess <= 1), (VERMILLION, excess > 1)):
            ax.plot(x[chosen], excess[chosen], color=colour, markersize=size, **look)
        entries.append((Line2D([], [], color=INK, **look), quantity))
    entries.append((ax.axhline(1, color=VERMILLION, linestyle="--", linewidth=1), "tolerance"))
    unverified = [one.status in ("undetermined", "inconclusive") for one in comparison.components]
    if any(unverified):
        heights, edges = np.array(unverified, dtype=float), np.arange(total + 1) + 0.5
        band = StepPatch(heights, edges, transform=ax.get_xaxis_transform(), color=FAINT, linewidth=0, zorder=0)
        entries.append((Patch(color=FAINT), "not verified"))
        ax.add_artist(band)
    _scale_errors(ax)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    _number_by_places(ax, comparison.a)
    ax.set(xlim=(0.5, max(total, 1) + 0.5), xlabel="Component", ylabel="Difference ÷ tolerance")
    legend(ax, entries, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(entries), borderaxespad=0)


def _number_by_places(ax: Axes, side: PCAResult) -> None:
    if side.places:
        ax.set_xticks(np.arange(len(side.places)) + 1, [str(place + 1) for place in side.places])


def _scale_errors(ax: Axes) -> None:
    """A logarithmic axis that has a tick at 1, the tolerance."""
    drawn = np.concatenate([(1e-2, 10), *(line.get_ydata() for line in ax.lines)])
    lowest, highest = drawn.min(), drawn.max()
    step = 1 if highest / lowest < 1e6 else 2 if highest / lowest < 1e11 else 6
    powers = range(_LEAST_POWER, _MOST_POWER + 1, step)
    edges = {_LEAST_POWER: "≤ ", _MOST_POWER: "≥ "}
    labels = [edges.get(power, "") + (f"{10.0**power:g}" if abs(power) < 3 else f"1e{power}") for power in powers]
    ax.set_yscale("log")
    ax.set_yticks([10.0**power for power in powers], labels)
    ax.set_yticks([], minor=True)
    margin = (highest / lowest) ** 0.1
    ax.set_ylim(lowest / margin, highest * margin)
