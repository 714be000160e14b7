"""Fitting a step's one free number, such as a pseudocount or a target, to a result that nearly fits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from math import exp, log
from statistics import median
from typing import Any

from pcaparity.auditing.search.candidates import Candidate
from pcaparity.auditing.search.screen import Misfit
from pcaparity.auditing.search.trials import Trial, Trials
from pcaparity.steps.parameters import shortest

EVALUATIONS = 40

_FIRST_STEP, _REACH = 0.05, log(1e6)  # of the parameter's logarithm
_FIRST_ROUNDS, _PROMISING = 4, 0.3  # A fit that has not come this much nearer by then is given up.
# Each grid has a step, in the parameter's logarithm, and so many steps on each side of the best value so far.
_COARSE_GRIDS, _FINE_GRIDS = ((1.0, 4), (1 / 2, 1), (1 / 4, 2), (1 / 8, 2)), ((1 / 64, 12), (1 / 256, 3))
_LAST_STEP = 1e-8
_FOUND = 1e-3  # times the distance that it began at. A minimum above that is only the best of a wrong recipe.
_ERRORS = (1e-2, 1e-4, 1e-6, 1e-9, 0.0)  # The number with the fewest digits is tried first.
_FITTED_RARITY, _DIGIT_RARITY = 1.5, 0.1


def tune(trial: Trial, trials: Trials, credible: float) -> bool:
    """Fit each parameter in turn, and try the recipe with it. False if no value passes the screen."""
    vanishes = False
    for at, step in enumerate(trial.candidate.steps):
        known = len(trials.solutions)
        for candidate in () if step.parameter is None else _along(trial, trials, at, step.parameter, credible):
            vanishes = True
            if len(trials.solutions) == known:
                trials.attempt(candidate, credible)
    return vanishes


def _along(trial: Trial, trials: Trials, at: int, start: float, credible: float) -> Iterator[Candidate]:
    from scipy.optimize import minimize_scalar  # slow to import, and seldom needed

    def candidate(value: float) -> Candidate:
        steps = trial.candidate.steps
        changed = (*steps[:at], steps[at].with_parameter(value), *steps[at + 1 :])
        rarity = _FITTED_RARITY + _DIGIT_RARITY * len(repr(value).replace(".", "").strip("0"))
        return replace(trial.candidate, steps=changed, rarity=trial.candidate.rarity + rarity)

    @cache
    def misfit(offset: float) -> Misfit:
        found = trials.screened(candidate(start * exp(offset))) if abs(offset) < _REACH else []
        return next((each.misfit for each in found if each.scaling == trial.scaling), Misfit(False, False, 1.0))

    def squared_distance(offset: float) -> float:
        return min(misfit(offset).distance, 1.0) ** 2

    def minimum(rounds: int) -> Any:
        return minimize_scalar(squared_distance, bracket=bracket, options={"maxiter": rounds, "xtol": 1e-11})

    if trial.candidate.steps[at].is_estimated:
        if (bracket := _scanned(lambda offset: misfit(offset).distance)) is None:
            return
        # Even if this fails, it is a better start for a climb. It is no rarer, since the parameter is always fitted.
        trials.attempt(replace(candidate(start * exp(bracket[0])), rarity=trial.candidate.rarity), credible)
    else:
        bracket = (0.0, _FIRST_STEP)
        first = minimum(_FIRST_ROUNDS)
        if first.fun > (_PROMISING * trial.misfit.distance) ** 2 and not misfit(first.x).passed:
            return
    best = minimum(EVALUATIONS)
    if best.fun < (_FOUND * trial.misfit.distance) ** 2 or misfit(best.x).passed:
        value = start * exp(_vertex(squared_distance, best.x) if best.fun < _LAST_STEP**2 else best.x)
        yield from map(candidate, dict.fromkeys(shortest(value, error) for error in _ERRORS))


def _vertex(function: Callable[[float], float], near: float) -> float:
    """Of the parabola through three close points. SciPy stops within 1e-11, and the proof needs 1e-14."""
    below, at, above = (function(near + side * _LAST_STEP) for side in (-1, 0, 1))
    curvature = below - 2 * at + above
    return near + _LAST_STEP * (below - above) / (2 * curvature) if curvature > 0 else near


def _scanned(distance: Callable[[float], float]) -> tuple[float, float] | None:
    """Two offsets near the least distance, from ever finer grids. None if the distance does not fall.

    Where the most variable columns are chosen after the step, the distance jumps whenever one of them changes, and a
    method that follows the slope stops at the first jump.
    """

    def nearest(best: float, grids: Iterable[tuple[float, int]]) -> float:
        for step, reach in grids:
            best = min((best + step * at for at in range(-reach, reach + 1)), key=distance)
        return best

    best = nearest(0.0, _COARSE_GRIDS)
    if distance(best) > _PROMISING * median(map(distance, range(-3, 4))):
        return None
    best = nearest(best, _FINE_GRIDS)
    return best, best + _FINE_GRIDS[-1][0] / 4
