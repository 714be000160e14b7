"""The outcome of a search for outliers, as plain values and sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.display import Displayed
from pcaparity.exploration.components import percent
from pcaparity.text import count, listing, printable

# Normal data has five outliers in fewer than one table of a million. A few stray rows in a large table leave the
# limits sound for the rest, so it also takes this share of the rows to call them broken.
_MANY_ROWS, _MANY_SHARE = 5, 0.01
_NOT_NORMAL = "as with skewed variables, rare counts or several groups"


@dataclass(frozen=True, eq=False, repr=False)
class Outliers(Displayed):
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
    n_rows: int

    @property
    def headline(self) -> str:
        if not self._limits:
            return "Too few rows to look for outliers"
        return f"{self.finding}. With {count(self.rank, 'component')} kept, a row is flagged if {self._limits}"

    @property
    def _limits(self) -> str:
        limits = {"T²": self.t2_limit, "Q": self.q_limit}
        return " or ".join(f"{name} > {limit:.4g}" for name, limit in limits.items() if limit > 0)

    @property
    def finding(self) -> str:
        if not self._limits:
            return self.headline
        return count(len(self.table), "outlier") if len(self.table) else "No outlier"

    @property
    def breaks_assumption(self) -> bool:
        """Whether so many rows of the fit are past a limit that they are plainly not one normal cloud."""
        return len(self.table) >= max(_MANY_ROWS, _MANY_SHARE * self.n_rows)

    @property
    def assumption(self) -> str:
        words = "The limits assume that the rows are independent, and from one normal distribution."
        if self.breaks_assumption:
            return words
        return f"{words} If so, at most about {100 * self.alpha:g}% of tables have any outlier by chance."

    @property
    def cautions(self) -> tuple[str, ...]:
        if not self.breaks_assumption:
            return ()
        return (
            f"These data plainly break that assumption: {len(self.table):,} of {count(self.n_rows, 'row')} "
            f"({percent(len(self.table) / self.n_rows)}) are past a limit, {_NOT_NORMAL}. Read the list as a "
            "ranking and not as a test, or transform or leave out such variables.",
        )

    def to_dict(self) -> dict[str, Any]:
        rows = zip(self.table.index, self.table.to_dict("records"), strict=True)
        return {
            "rank": self.rank,
            "alpha": self.alpha,
            "t2_limit": self.t2_limit,
            "q_limit": self.q_limit,
            "n_rows": self.n_rows,
            "breaks_assumption": self.breaks_assumption,
            "notes": [self.assumption, *self.cautions],
            "rows": [{"row": str(name), **cells} for name, cells in rows],
        }

    def __repr__(self) -> str:
        table = [self.table.to_string(max_rows=20)] if len(self.table) else []
        return printable("\n".join([self.headline, *table, self.assumption, *self.cautions]))


@dataclass(frozen=True, eq=False, repr=False)
class NewOutliers(Outliers):
    """New rows against a trained PCA. `table` also has `variables`: those that put each row outside, most first.

    Attributes
    ----------
    distances, scores
        `t2` and `q`, and the scores, of every new row.
    training
        The outliers among the training rows, or None if the fit kept no scores.
    shifts
        Each variable's mean in the new rows against its training mean, the most shifted first. None if there are
        too few rows, or the fit does not tell the training means and standard deviations.
    """

    distances: pd.DataFrame
    scores: pd.DataFrame
    training: Outliers | None
    shifts: pd.DataFrame | None

    @property
    def shifted(self) -> list[str]:
        """The variables in which the batch as a whole has shifted."""
        return [] if self.shifts is None else [*map(str, self.shifts.index[self.shifts["p_adjusted"] < self.alpha])]

    @property
    def batch_finding(self) -> str:
        """A sentence, or nothing if the means were not tested."""
        if self.shifts is None:
            return ""
        if not self.shifted:
            return "No variable's mean has shifted."
        return f"The batch as a whole has shifted in {listing(self.shifted, most=3, quote=False)}."

    @property
    def headline(self) -> str:
        return f"{self.batch_finding} {super().headline}" if self.shifted else super().headline

    @property
    def finding(self) -> str:
        outside = len(self.table)
        rows = f"{outside:,} of {count(self.n_rows, 'new row')}" if outside else "No new row"
        limits = "limit of T² (Q is not tested)" if self._lacks_q_limit else "limits"
        return f"{rows} {'lie' if outside > 1 else 'lies'} outside the training {limits}"

    @property
    def _lacks_q_limit(self) -> bool:
        return bool(np.isnan(self.q_limit) and self.distances["q"].notna().any())

    @property
    def breaks_assumption(self) -> bool:
        return self.training is not None and self.training.breaks_assumption

    @property
    def cautions(self) -> tuple[str, ...]:
        cautions = []
        if self.training is not None and self.breaks_assumption:
            share = percent(len(self.training.table) / self.training.n_rows)
            cautions.append(
                f"The training data plainly break that assumption: {share} of their own rows are outliers, "
                f"{_NOT_NORMAL}. So a batch that belongs can have some rows outside too."
            )
        if self._lacks_q_limit:
            cautions.append(
                "Q has no limit, since the fit lacks the variances of the later components, so a row that lies off "
                "the leading ones goes unnoticed. Fit all components to test that."
            )
        return tuple(cautions)

    def to_dict(self) -> dict[str, Any]:
        every = [{"row": str(name), "t2": t2, "q": q} for name, t2, q in self.distances.itertuples()]
        shifts = None if self.shifts is None else self.shifts.rename(str).rename_axis("variable").reset_index()
        return super().to_dict() | {"distances": every, "shifts": None if shifts is None else shifts.to_dict("records")}
