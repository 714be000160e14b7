"""Fitting a step's one free number, such as a pseudocount or a target, to a result that nearly fits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import exp, log
from typing import Any

from pcaparity.auditing.search.candidates import Candidate
from pcaparity.auditing.search.screen import Misfit
from pcaparity.auditing.search.trials import Trial, Trials
from pcaparity.steps.parameters import shortest

EVALUATIONS = 40

_FIRST_STEP, _REACH = 0.05, log(1e6)  # of the parameter's logarithm
_FIRST_ROUNDS, _PROMISING = 4, 0.3  # A fit that has not come this much nearer by then is given up.
_FOUND = 1e-3  # times the distance that it began at. A minimum above that is only the best of a wrong recipe.
_ERRORS = (1e-2, 1e-4, 1e-6, 1e-9)  # The number with the fewest digits is tried first.
_FITTED_RARITY, _DIGIT_RARITY = 1.5, 0.1


def tune(trial: Trial, trials: Trials, credible: float) -> bool:
    """Try the trial with each parameter in turn set to where the screen's distance vanishes. False if it never does."""
    vanishes = False
    for at, step in enumerate(trial.candidate.steps):
        known = len(trials.solutions)
        for candidate in () if step.parameter is None else _along(trial, trials, at, step.parameter):
            vanishes = True
            if len(trials.solutions) == known:
                trials.attempt(candidate, credible)
    return vanishes


def _along(trial: Trial, trials: Trials, at: int, start: float) -> Iterator[Candidate]:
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
        return minimize_scalar(squared_distance, bracket=(0, _FIRST_STEP), options={"maxiter": rounds, "xtol": 1e-11})

    first = minimum(_FIRST_ROUNDS)
    if first.fun > (_PROMISING * trial.misfit.distance) ** 2 and not misfit(first.x).passed:
        return
    best = minimum(EVALUATIONS)
    if best.fun < (_FOUND * trial.misfit.distance) ** 2 or misfit(best.x).passed:
        yield from map(candidate, dict.fromkeys(shortest(start * exp(best.x), error) for error in _ERRORS))
