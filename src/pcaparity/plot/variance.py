"""The scree plot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pcaparity.exploration.components import components_of, percent
from pcaparity.plot.style import BLUE, FAINT, INK, ORANGE, axes, is_narrow, legend
from pcaparity.stats.options import whole_number

_MOST_BARS_WITH_FIGURES, _MOST_NARROW_BARS_WITH_FIGURES = 8, 5


def scree(fit: Any, *, components: int = 20, ax: Axes | None = None) -> Axes:
    """Each component's share of the variance as a bar, and their running total as a line.

    `fit` is anything that `compare` takes. At most the first `components` are drawn.
    """
    known = components_of(fit)
    shares = known.shares[: whole_number("components", components, least=1)]
    numbers = np.arange(1, len(shares) + 1)
    ax = axes(ax)
    bars = ax.bar(numbers, shares, width=0.7, color=BLUE)
    (line,) = ax.plot(numbers, np.cumsum(shares), color=ORANGE, marker="o", markersize=5, clip_on=False)
    if len(shares) <= (_MOST_NARROW_BARS_WITH_FIGURES if is_narrow(ax) else _MOST_BARS_WITH_FIGURES):
        # Inside the tall bars, where the line cannot cross them.
        tall = shares > shares.sum() / 10
        for chosen, padding, colour in ((tall, -17, "white"), (~tall, 4, INK)):
            figures = [percent(share) if wanted else "" for share, wanted in zip(shares, chosen, strict=True)]
            ax.bar_label(bars, figures, padding=padding, fontsize="small", color=colour)
    ax.set_xlim(0.4, len(shares) + 0.6)
    ax.set_ylim(0, 1.07 * (shares.sum() or 1))
    ax.xaxis.set_major_locator(
        MaxNLocator(10 if is_narrow(ax) else 20, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color=FAINT)
    total = len(known.shares)
    ax.set_xlabel("Component" if len(shares) == total else f"Component (the first {len(shares)} of {total:,})")
    ax.set_ylabel("Share of the variance" + ("" if known.shares_are_of_all else f" of these {total} components"))
    entries = [(bars[0], "Each component"), (line, "Cumulative")]
    legend(ax, entries, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    return ax
