"""The variables' correlations with two components, and their contributions to some."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter

from pcaparity.exploration import geometry
from pcaparity.exploration.components import components_of
from pcaparity.exploration.geometry import Pair
from pcaparity.exploration.new_rows import trained_fit
from pcaparity.plot.cloud import draw_origin
from pcaparity.plot.points import draw_arrows, in_a_plane, label_axes
from pcaparity.plot.style import BLUE, FAINT, GREY, VERMILLION, axes, legend, plain_label, write
from pcaparity.stats.options import whole_number
from pcaparity.text import listing


def circle(fit: Any, *, components: Pair | None = None, variables: int = 20, ax: Axes | None = None) -> Axes:
    """The correlation circle, as factoextra's `fviz_pca_var`: an arrow to each variable's correlations.

    An arrow that reaches the circle lies wholly in this plane. The `variables` longest are drawn.
    """
    fit = trained_fit(fit)
    which = geometry.positions(components, fit.correlations.shape[1])
    ax = axes(ax, height=6.0)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=GREY, linewidth=1))
    draw_origin(ax)
    ax.set(xlim=(-1.25, 1.25), ylim=(-1.12, 1.12), aspect="equal", xticks=np.linspace(-1, 1, 5))
    ax.set_yticks(np.linspace(-1, 1, 5))
    label_axes(ax, components_of(fit), which)
    arrows = fit.correlations.iloc[:, which].dropna()
    draw_arrows(ax, arrows.index, in_a_plane(arrows), variables)
    return ax


def contributions(
    fit: Any, *, components: int | str | Sequence[int | str] = 1, variables: int = 20, ax: Axes | None = None
) -> Axes:
    """The `variables` that contribute most to one component or several, as factoextra's `fviz_contrib`.

    Several components are weighted by their variances. The dashed line is where equal contributions would lie.
    """
    fit = trained_fit(fit)
    which = geometry.any_positions(components, fit.contributions.shape[1])
    every = fit.contributions.iloc[:, which]
    shares = fit.proportions.to_numpy()[which]
    percents = (every @ (shares / shares.sum() if shares.any() else np.full(len(which), 1 / len(which)))).nlargest(
        whole_number("variables", variables, least=1)
    )
    ax = axes(ax, height=max(2.4, 1.2 + 0.22 * len(percents)))
    places = np.arange(len(percents))
    ax.barh(places, percents, height=0.72, color=BLUE)
    line = ax.axvline(100 / len(every), color=VERMILLION, linestyle="--", linewidth=1.1)
    ax.set_yticks(places, [plain_label(name) for name in percents.index])
    for label, name in zip(ax.get_yticklabels(), percents.index, strict=True):
        write(label, name)
    ax.set_ylim(len(percents) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_formatter(PercentFormatter(100))
    ax.grid(axis="x", color=FAINT)
    cut = f" (the largest {len(percents)} of {len(every):,})" if len(percents) < len(every) else ""
    ax.set_xlabel(f"Contribution to {listing((f'PC{k + 1}' for k in which), quote=False)}{cut}")
    legend(ax, [(line, "If all were equal")], loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)
    return ax
