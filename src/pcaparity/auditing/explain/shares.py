"""How much of the gap between two analyses each cause makes, found by swapping one at a time."""

from dataclasses import replace

import numpy as np

from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.proof.recomputed import Recomputed, recompute
from pcaparity.auditing.search.candidates import exchanged
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.search.trials import Trials
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Steps
from pcaparity.steps.transforms.standardize import Standardize

_MOST_COMPONENTS = 10
_FEW = 4  # With this many times more components than are needed, only those are computed.
_LEAST_GAP = 1e-6  # Less is the same picture.


def shares(causes: tuple[str, ...], a: Solution, b: Solution, trials: Trials) -> dict[str, float]:
    """For each cause, the share of the gap that closes when A takes B's choice there and keeps its others.

    Causes interact, so the shares need not add up to 1. A swap that widens the gap closes none of it.
    """
    if a.table.dataset is not b.table.dataset or a.table.transposed != b.table.transposed:
        return {}
    swaps = {cause: swap for cause in causes if (swap := _swapped(a, b, cause)) != _explicit(a)}
    k = min(_MOST_COMPONENTS, a.side.width, b.side.width, a.exact.rank, b.exact.rank)
    if len(swaps) < 2 or not (whole := _gap(a.exact, b.exact, k)) > _LEAST_GAP:
        return {}
    found = {}
    for cause, (steps, scaling) in swaps.items():
        preparation = trials.preparer.prepare(steps, trials.budget)
        if preparation is None or preparation.table.gaps is not None:
            continue
        is_few = _FEW * k < min(preparation.table.statistics.n, preparation.table.shape[1])
        if answer := recompute(preparation.table, scaling, k if is_few else None):
            found[cause] = max(0.0, 1 - _gap(answer, b.exact, k) / whole)
    return found


def _explicit(solution: Solution) -> tuple[Steps, Scaling]:
    return solution.preparation.steps, replace(solution.recipe.scaling, ddof=1)


def _swapped(a: Solution, b: Solution, cause: str) -> tuple[Steps, Scaling]:
    (steps, scaling), (theirs, their_scaling) = _explicit(a), _explicit(b)
    if cause == "centering":
        return steps, replace(scaling, center=their_scaling.center)
    if cause == "scaling" and a.recipe.scale != b.recipe.scale:
        unscaled = tuple(step for step in steps if step.cause not in ("scaling", "clipping"))
        return unscaled, Scaling(a.recipe.center, b.recipe.scale)
    if cause == "clipping" and a.recipe.scale == b.recipe.scale:  # The cap comes with the scaling before it.
        return exchanged(exchanged(steps, theirs, Standardize.cause), theirs, cause), their_scaling
    return exchanged(steps, theirs, cause), scaling


def _gap(first: Recomputed, second: Recomputed, k: int) -> float:
    """The distance between the two pictures of the shared rows, after the best rotation and resizing (Procrustes)."""
    shared = Lines.rows(first.source).shared_with(Lines.rows(second.source))
    x, y = (answer.scores[rows, :k] / answer.sdev[0] for answer, rows in zip((first, second), shared, strict=True))
    if len(x) <= k:
        return np.nan
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    return float(np.sqrt(max(0.0, 1 - (np.linalg.norm(x.T @ y, "nuc") / np.linalg.norm(x) / np.linalg.norm(y)) ** 2)))
