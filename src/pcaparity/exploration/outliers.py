"""Rows that lie far out within the leading components (Hotelling's T²) or far off them (the Q residual)."""

from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.exploration.components import Components, components_of
from pcaparity.exploration.limits import q_limit, t2_limit
from pcaparity.exploration.new_rows import judge_new_rows, trained_fit
from pcaparity.exploration.outlying import NewOutliers, Outliers
from pcaparity.numerics.blocks import Floats
from pcaparity.stats.options import whole_number

ALPHA = 0.05
_LEADING_SHARE = 0.8


def outliers(fit: Any, *, newdata: Any = None, rank: int | None = None, alpha: float = ALPHA) -> Outliers:
    """Find the rows with a large T² = Σ score² / variance, or a large Q = their squared residual.

    Parameters
    ----------
    newdata
        Judge these rows against the fit, instead of its own. Columns are matched by name, as by `predict`.
    rank
        The number of leading components; by default the fewest that reach 80% of the variance.
        For the fit's own rows Q needs the scores of the others, so fit without `rank=` and give it here.
    alpha
        The chance that normal rows have any outlier at all.
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha={alpha!r} is not a probability. Give a number between 0 and 1, such as 0.05.")
    if newdata is None:
        return _own_outliers(components_of(fit), rank, alpha)
    return new_outliers(fit, newdata, rank=rank, alpha=alpha)


def new_outliers(
    fit: Any, newdata: Any, *, rank: int | None, alpha: float = ALPHA, training: Outliers | None = None
) -> NewOutliers:
    """`training` holds the fit's own outliers, if they have been found already."""
    trained = trained_fit(fit)
    known = components_of(trained)
    known.require_variation()
    if training is None and trained.result.scores is not None:
        training = _own_outliers(known, rank, alpha)
    return judge_new_rows(trained, newdata, rank=_leading(known, rank), alpha=alpha, training=training)


def _own_outliers(known: Components, rank: int | None, alpha: float) -> Outliers:
    if not known.scores_are_of_the_fitted_rows:
        raise InputError(
            "These scores are not centred and uncorrelated, so they are not those of the rows that a PCA was fitted "
            "to, and they do not tell its limits. For new rows, call outliers(fit, newdata=rows). For corrected "
            "scores, call outliers(prcomp(scores))."
        )
    search = OutlierSearch(known, rank=rank, alpha=alpha)
    for block in known.blocks():
        search.add(block.index, known.standardised(block))
    return search.result()


def distances_of(known: Components, rank: int) -> pd.DataFrame:
    """T² and Q of every row whose scores are in memory."""
    scores = known.require_scores()
    return OutlierSearch(known, rank=rank).distances(scores.index, known.standardised(scores))


def _leading(known: Components, rank: int | None) -> int:
    wanted = components_reaching(known, _LEADING_SHARE) if rank is None else whole_number("rank", rank, least=1)
    return min(wanted, len(known.scored))


def components_reaching(known: Components, share: float) -> int:
    """The fewest leading components with this share of the variance; all that are known if they fall short."""
    return min(int(np.searchsorted(np.cumsum(known.shares), share - 1e-12)) + 1, len(known.shares))


class OutlierSearch:
    """Takes standardised scores a block at a time, and keeps only the rows past a limit."""

    def __init__(self, known: Components, *, rank: int | None, alpha: float = ALPHA) -> None:
        self._rank = _leading(known, rank)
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
        t2, q = self._statistics(standardised)
        multiples = t2 / self._limits[0], q / self._limits[1]
        excess: Floats = np.nan_to_num(np.fmax(*multiples))
        past = np.flatnonzero(excess > 1)
        found = {"t2": t2[past], "q": q[past], "excess": excess[past], "position": past + self._seen}
        self._found.append(pd.DataFrame(found, index=rows[past]))
        self._seen += len(rows)
        return excess

    def distances(self, rows: pd.Index, standardised: Floats) -> pd.DataFrame:
        t2, q = self._statistics(standardised)
        return pd.DataFrame({"t2": t2, "q": q * self._unit * self._unit}, index=rows)

    def _statistics(self, standardised: Floats) -> tuple[Floats, Floats]:
        squares = standardised**2
        q = squares[:, self._rank :] @ self._variances if len(self._variances) else np.full(len(squares), np.nan)
        return squares[:, : self._rank].sum(axis=1), q

    def result(self) -> Outliers:
        found = pd.concat([part for part in self._found if len(part)] or self._found[:1])
        found = found.sort_values("excess", ascending=False, kind="stable")
        square = self._unit * self._unit
        table = found[["t2"]].assign(q=found["q"].to_numpy() * square)
        t2, q = map(float, self._limits)
        return Outliers(table, found["position"].to_numpy(), self._rank, self._alpha, t2, q * square, self._seen)
