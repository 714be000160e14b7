"""The plot of T² against Q, with their limits."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from pcaparity.errors import InputError
from pcaparity.exploration.components import components_of
from pcaparity.exploration.geometry import MOST_NAMED
from pcaparity.exploration.outliers import ALPHA, distances_of, outliers
from pcaparity.exploration.outlying import NewOutliers
from pcaparity.plot.cloud import draw_cloud, draw_new_rows
from pcaparity.plot.names import name_points
from pcaparity.plot.style import BLUE, GREY, INK, axes, legend
from pcaparity.text import count

_LINEAR_REACH = 5  # An axis turns logarithmic if a row lies this many limits out.


def distances(
    fit: Any, *, newdata: Any = None, rank: int | None = None, alpha: float = ALPHA, ax: Axes | None = None
) -> Axes:
    """Each row's T² against its Q, with the limits as dashed lines, and names for the worst rows.

    The options are those of `pcaparity.outliers`. With `newdata`, the limits are those for new rows, and the
    training rows are grey. `newdata` may also be what `outliers(fit, newdata=...)` returned.
    """
    judged = isinstance(newdata, NewOutliers)
    found = newdata if judged else outliers(fit, newdata=newdata, rank=rank, alpha=alpha)
    known = components_of(getattr(fit, "prcomp_", fit))
    own = distances_of(known, found.rank) if known.result.scores is not None else pd.DataFrame(np.empty((0, 2)))
    new = found.distances.to_numpy() if isinstance(found, NewOutliers) else np.empty((0, 2))
    training = own.dropna().to_numpy()
    every = np.vstack([training, new])
    if not len(every) or np.isnan(every).any():
        raise InputError("There is no Q, since no component is left over. Fit all components, and give a lower rank=.")
    ax = axes(ax)
    if len(training):
        draw_cloud(ax, training, None, None, ellipses=False, plain=GREY if len(new) else BLUE)
    entries: list[tuple[Artist, str]] = [(ax.collections[-1], "Training rows")] if len(training) and len(new) else []
    entries += [(draw_new_rows(ax, new), "New rows")] if len(new) else []
    style: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 0.9}
    line = ax.axvline(found.t2_limit, **style)
    ax.axhline(found.q_limit, **style)
    for name, values, limit in zip("xy", every.T, (found.t2_limit, found.q_limit), strict=True):
        if values.max() > _LINEAR_REACH * limit and values.min() > 0:
            ax.set(**{f"{name}scale": "log"})
            getattr(ax, f"{name}axis").set_major_formatter("{x:g}")  # Exponents would be too small for a phone.
    ax.margins(0.08)
    ax.set_xlabel(f"T²: distance within {count(found.rank, 'component')}")
    ax.set_ylabel("Q: what the components leave out")
    legend(ax, [*entries, (line, "Limits")])
    worst = found.table.iloc[:MOST_NAMED]
    name_points(ax, [(name, xy, INK) for name, xy in zip(worst.index, worst[["t2", "q"]].to_numpy(), strict=True)])
    return ax
