"""Rows that lie far out within the leading components (Hotelling's T²) or far off them (the Q residual)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from pcaparity.errors import InputError
from pcaparity.exploration.components import Components, components_of
from pcaparity.numerics.blocks import Floats
from pcaparity.stats.options import whole_number
from pcaparity.text import count, printable

ALPHA = 0.05
_LEADING_SHARE = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Outliers:
    """The rows past a limit, worst first: `table` has their `t2` and `q`, and `positions` counts them from 0.

    The limits are set so that normal data has any outlier at all with a chance of at most about `alpha`.
    A limit is NaN where its statistic says nothing: Q when no component is left over, T² when n = rank + 1.
    """

    table: pd.DataFrame
    positions: NDArray[np.intp]
    rank: int
    alpha: float
    t2_limit: float
    q_limit: float

    @property
    def headline(self) -> str:
        found = count(len(self.table), "outlier") if len(self.table) else "No outlier"
        limits = [f"{name} > {limit:.4g}" for name, limit in (("T²", self.t2_limit), ("Q", self.q_limit)) if limit > 0]
        if not limits:
            return "Too few rows to look for outliers"
        return f"{found} on {count(self.rank, 'component')} ({' or '.join(limits)})"

    def to_dict(self) -> dict[str, Any]:
        rows = [{"row": str(name), "t2": t2, "q": q} for name, t2, q in self.table.itertuples()]
        return {
            "rank": self.rank,
            "alpha": self.alpha,
            "t2_limit": self.t2_limit,
            "q_limit": self.q_limit,
            "rows": rows,
        }

    def __repr__(self) -> str:
        return printable(self.headline + ("\n" + self.table.to_string(max_rows=20) if len(self.table) else ""))


def outliers(fit: Any, *, rank: int | None = None, alpha: float = ALPHA) -> Outliers:
    """Find the rows with a large T² = Σ score² / variance, or a large Q = their squared residual.

    `rank` is the number of leading components; by default the fewest that reach 80% of the variance.
    Q needs the scores of the others, so fit without `rank=` and give it here.
    """
    known = components_of(fit)
    search = OutlierSearch(known, rank=rank, alpha=alpha)
    for block in known.blocks():
        search.add(block.index, known.standardised(block))
    return search.result()


def components_reaching(known: Components, share: float) -> int:
    """The fewest leading components with this share of the variance; all that are known if they fall short."""
    return min(int(np.searchsorted(np.cumsum(known.shares), share - 1e-12)) + 1, len(known.shares))


class OutlierSearch:
    """Takes standardised scores a block at a time, and keeps only the rows past a limit."""

    def __init__(self, known: Components, *, rank: int | None, alpha: float = ALPHA) -> None:
        if not 0 < alpha < 1:
            raise InputError(f"alpha={alpha!r} is not a probability. Give a number between 0 and 1, such as 0.05.")
        wanted = components_reaching(known, _LEADING_SHARE) if rank is None else whole_number("rank", rank, least=1)
        self._rank = min(wanted, len(known.scored))
        self._alpha, self._seen = alpha, 0
        self._found: list[pd.DataFrame] = []
        left_over = known.sdev[known.scored[self._rank :]] if known.complete else np.empty(0)
        # Q is worked out in units of the largest variance left over, so that its cubes cannot overflow.
        self._unit = float(left_over.max(initial=0.0))
        self._variances = (left_over / self._unit) ** 2
        rows = known.n_rows
        tail = alpha / rows / (2 if len(left_over) else 1)  # Bonferroni, over rows and statistics
        self._limits = np.array([t2_limit(rows, self._rank, tail), q_limit(self._variances, tail)])

    def add(self, rows: pd.Index, standardised: Floats) -> Floats:
        """Return each row's larger statistic, as a multiple of its limit."""
        squares = standardised**2
        t2 = squares[:, : self._rank].sum(axis=1)
        q = squares[:, self._rank :] @ self._variances if len(self._variances) else np.full(len(rows), np.nan)
        excess: Floats = np.nan_to_num(np.fmax(t2 / self._limits[0], q / self._limits[1]))
        past = np.flatnonzero(excess > 1)
        found = {"t2": t2[past], "q": q[past], "excess": excess[past], "position": past + self._seen}
        self._found.append(pd.DataFrame(found, index=rows[past]))
        self._seen += len(rows)
        return excess

    def result(self) -> Outliers:
        found = pd.concat([part for part in self._found if len(part)] or self._found[:1])
        found = found.sort_values("excess", ascending=False, kind="stable")
        square = self._unit * self._unit
        table = found[["t2"]].assign(q=found["q"].to_numpy() * square)
        t2, q = map(float, self._limits)
        return Outliers(table, found["position"].to_numpy(), self._rank, self._alpha, t2, q * square)


def t2_limit(rows: int, rank: int, tail: float) -> float:
    """For a row that was itself in the fit, T² is (n − 1)²/n times a Beta(k/2, (n − k − 1)/2) variable."""
    if not 0 < rank < rows - 1:
        return np.nan
    return (rows - 1) ** 2 / rows * float(special.betainccinv(rank / 2, (rows - rank - 1) / 2, tail))


def q_limit(variances: Floats, tail: float) -> float:
    """Jackson and Mudholkar's limit, from the variances of the components left over."""
    if not len(variances):
        return np.nan
    theta1, theta2, theta3 = (float(np.sum(variances**power)) for power in (1, 2, 3))
    h0 = 1 - 2 * theta1 * theta3 / (3 * theta2**2)
    if h0 <= 0.01:
        # Their power transformation breaks down here. Pearson's shifted χ² matches the same three moments.
        weight, df = theta3 / theta2, theta2**3 / theta3**2
        return theta1 + weight * (float(special.chdtri(df, tail)) - df)
    normal = -float(special.ndtri(tail))
    return float(
        theta1 * (normal * h0 * np.sqrt(2 * theta2) / theta1 + 1 + theta2 * h0 * (h0 - 1) / theta1**2) ** (1 / h0)
    )
