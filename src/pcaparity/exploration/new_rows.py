"""New rows against a trained PCA: T², Q, and the variables that put a row outside."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.exploration import limits
from pcaparity.exploration.mean_shift import mean_shifts
from pcaparity.exploration.outlying import NewOutliers, Outliers
from pcaparity.numerics.blocks import Floats
from pcaparity.stats.fit import Fit
from pcaparity.stats.prcomp import Prcomp
from pcaparity.stats.stream import Stream
from pcaparity.stats.table import InputTable
from pcaparity.text import listing

# With this many training rows a variable, new rows lie as near to the components as the training rows do.
_AMPLE_ROWS = 20
_ROUND_OFF = 1e-7  # of the first sdev. A smaller residual is no evidence, even if the training rows have none
_MOST_NAMED, _NAMED_SHARE = 3, 0.1  # the variables named for a row, and the share of its distance that each must have


def trained_fit(fit: Any) -> Fit:
    """A fit that can project new rows: one whose centre and scale are known for certain."""
    if isinstance(own := getattr(fit, "prcomp_", fit), Fit):
        return own
    if not (isinstance(fit, np.ndarray | list) or hasattr(fit, "columns")):
        from pcaparity.io.fit_folder import projecting_result
        from pcaparity.io.results.reading import as_result

        # scikit-learn's PCA only centres. A pipeline around it may do anything, so it is not taken.
        if hasattr(fit, "components_") and (result := as_result(fit)).tool == "sklearn.PCA":
            return Prcomp.from_result(result)
        return Prcomp.from_result(projecting_result(fit))
    raise InputError("This needs the fit itself, with its loadings and centre, and not only its scores.")


def new_table(fit: Fit, newdata: Any) -> InputTable:
    """The fit's variables out of the new rows, all finite."""
    table = fit.variables_of(pd.concat(list(newdata)) if isinstance(newdata, Stream) else newdata)
    if not table.shape[0]:
        raise InputError("newdata has no rows. Give one row an observation.")
    finite = np.logical_and.reduce([np.isfinite(block).all(axis=0) for block in table.blocks()])
    if not finite.all():
        raise InputError(
            f"The new rows have missing or infinite cells in {listing(fit.loadings.index[~finite])}. Leave those rows "
            "out (--na omit), or leave those variables out of the fit (--exclude)."
        )
    return table


def judge_new_rows(fit: Fit, newdata: Any, *, rank: int, alpha: float, training: Outliers | None) -> NewOutliers:
    """The first `rank` components must not be null."""
    n = fit.n_obs
    if n is None:
        raise InputError("The limits need the number of training rows, which this fit lacks. Give one with its scores.")
    table = new_table(fit, newdata)
    scores = fit.predict(replace(table, columns=None))
    model = _Model.of(fit, n, rank)
    has_residual = rank < table.shape[1]
    tail = alpha / len(scores) / (1 + has_residual)  # Bonferroni, over rows and statistics
    bounds = np.array([limits.new_t2_limit(n, rank, tail), _q_limit(fit, model, tail) if has_residual else np.nan])
    distances, named = [], []
    for z in model.prepared(table):
        distances.append(model.distances(z))
        outside = z[(distances[-1] > bounds).any(axis=1)]
        named += [_most_to_blame(row, fit.loadings.index) for row in model.contributions(outside, bounds)]
    t2, q = np.concatenate(distances).T
    excess = np.fmax(t2 / bounds[0], q / bounds[1])
    past = np.flatnonzero((t2 > bounds[0]) | (q > bounds[1]))
    order = np.argsort(-excess[past], kind="stable")
    square = model.unit * model.unit
    every = pd.DataFrame({"t2": t2, "q": q * square if has_residual else np.nan}, index=scores.index)
    found = every.iloc[past].assign(variables=pd.Series(named, dtype=object).to_numpy()).iloc[order]
    t2_limit, q_limit = float(bounds[0]), float(bounds[1]) * square
    shifts = mean_shifts(fit, table, n)
    return NewOutliers(found, past[order], rank, alpha, t2_limit, q_limit, len(every), every, scores, training, shifts)


@dataclass(frozen=True)
class _Model:
    """The leading components. Lengths are in `unit`, the first sdev, so that their powers cannot overflow."""

    center: Floats | float
    scale: Floats | float
    vectors: Floats
    variances: Floats  # of every known component, with the divisor n − 1
    rows: int
    unit: float

    @classmethod
    def of(cls, fit: Fit, rows: int, rank: int) -> _Model:
        sdev = fit.sdev.to_numpy()
        variances = (sdev / sdev[0]) ** 2 * (rows / max(rows - 1, 1) if fit.result.tool == "princomp" else 1.0)
        center = 0.0 if fit.center is None else fit.center.to_numpy()
        scale = 1.0 if fit.scale is None else fit.scale.to_numpy()
        return cls(center, scale, fit.loadings.to_numpy()[:, :rank], variances, rows, float(sdev[0]))

    @property
    def rank(self) -> int:
        return int(self.vectors.shape[1])

    def prepared(self, table: InputTable) -> Iterator[Floats]:
        return ((block.astype(float) - self.center) / self.scale / self.unit for block in table.blocks())

    def distances(self, z: Floats) -> Floats:
        """T² and Q, in two columns."""
        scores = z @ self.vectors
        t2 = scores**2 @ (1 / self.variances[: self.rank])
        return np.column_stack([t2, np.square(z - scores @ self.vectors.T).sum(axis=1)])

    def contributions(self, z: Floats, bounds: Floats) -> Floats:
        """T² / its limit + Q / its limit is z'Mz, and variable j contributes zⱼ(Mz)ⱼ.

        Unlike the squared residuals, this blames no variable that is at its usual value.
        """
        scores, weights = z @ self.vectors, np.nan_to_num(1 / bounds)
        within = scores / self.variances[: self.rank] @ self.vectors.T
        return np.asarray(z * (weights[0] * within + weights[1] * (z - scores @ self.vectors.T)))


def _most_to_blame(contributions: Floats, names: pd.Index) -> tuple[str, ...]:
    first, *others = np.argsort(-contributions, kind="stable")[:_MOST_NAMED]
    least = _NAMED_SHARE * contributions.sum()
    return tuple(str(names[j]) for j in [first, *(j for j in others if contributions[j] >= least)])


def _q_limit(fit: Fit, model: _Model, tail: float) -> float:
    n, p = model.rows, len(model.vectors)
    if n < 2 or len(model.variances) < min(n - 1, p):
        return np.nan
    left_over = model.variances[model.rank :]
    found = [_ROUND_OFF**2, limits.q_limit(left_over[left_over > _ROUND_OFF**4], tail)]
    if n < _AMPLE_ROWS * p:
        limit = limits.held_out_q_limit(model.variances, n, model.rank, tail, center=fit.center is not None)
        # Dividing by an estimated sd s raises a new row's squares and fattens their tail. This factor, which is
        # E(σ/s)⁴ / E(σ/s)², allows for both.
        found.append(limit * ((n - 1) / max(n - 5, 1) if np.any(model.scale != 1) else 1.0))
    return float(np.nanmax(found))
