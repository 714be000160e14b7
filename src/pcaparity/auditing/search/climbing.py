"""From a recipe that nearly fits to one that does, by one change at a time.

The search by rarity cannot reach a long pipeline with one or two unusual choices. But the screen says how near each
recipe came, and a change towards the right recipe nearly always comes nearer.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from pcaparity.auditing.search.candidates import usual_place, without_last_scaling
from pcaparity.auditing.search.trials import Trial, Trials
from pcaparity.steps.clues import Clues
from pcaparity.steps.prepared import ADDED, Prepared
from pcaparity.steps.registry import STEPS
from pcaparity.steps.selection.expressed import RULES, KeepExpressed
from pcaparity.steps.step import Aspect, Step, Steps
from pcaparity.steps.transforms.log import Log
from pcaparity.steps.transforms.root import Root
from pcaparity.steps.transforms.standardize import Standardize

NEAR = 0.3  # The screen's distance of a recipe that is worth starting from.
_LEAP = 0.3  # A change that cuts the distance to this share is taken without trying the others.
_PROGRESS = 0.9  # The climb ends if the best change leaves more than this share of the distance.
_RAREST_CHANGE = 2.6
_RIVALS = dict.fromkeys([Log.cause, Root.cause], (Log.cause, Root.cause))  # One can take the place of the other.
_MOST_CHANGES = 4
_REORDERING_RARITY = 0.5
_FILTER_RARITY = 1.0  # on top of the step's own, since its threshold is fitted
_RULES_BEFORE_GIVING_UP = 3  # All the rules drop much the same columns, so a few tell whether any can help.
_NEIGHBOURS = 4  # thresholds that are tried around the best, for each set of rows that the filter may have counted
_FIRST_STRIDES = 8  # Neighbouring thresholds differ by a column or two, so the nearer one can be so by chance.


class Climb:
    """`best` is the nearest trial so far. The climb ends at a solution, or when the budget is spent."""

    def __init__(self, start: Trial, trials: Trials, clues: Clues, credible: float) -> None:
        self.best, self._trials, self._clues, self._credible = start, trials, clues, credible
        self._distances: dict[Steps, float] = {}

    def run(self) -> None:
        for _ in range(_MOST_CHANGES if self.best.misfit.distance < NEAR else 0):
            start = self.best
            self._filter(start, usual_only=True)
            for rarity, steps in () if self._has_leapt(start) else sorted(self._changes(start), key=lambda c: c[0]):
                self._try(start, rarity, steps)
                if self._has_leapt(start):
                    break
            if not self._has_leapt(start):
                self._filter(start, usual_only=False)
            if self._is_over or self.best.misfit.distance > _PROGRESS * start.misfit.distance:
                return
            self._trials.budget.spent /= 2  # A climb that gets nearer earns more time.

    @property
    def _is_over(self) -> bool:
        return bool(self._trials.solutions) or self._trials.budget.spent > self._trials.budget.total

    def _has_leapt(self, start: Trial) -> bool:
        return self._is_over or self.best.misfit.distance < _LEAP * start.misfit.distance

    def _table(self, steps: Steps) -> Prepared | None:
        made = self._trials.preparer.prepare(steps, self._trials.budget)
        return None if made is None else made.table

    def _try(self, start: Trial, rarity: float, steps: Steps) -> float:
        """The distance of these steps under their best scaling."""
        steps = without_last_scaling(steps)
        if steps not in self._distances and not self._is_over:
            candidate = replace(start.candidate, rarity=start.candidate.rarity + rarity, steps=steps)
            failed = self._trials.attempt(candidate, self._credible, only_closest=True)
            self._distances[steps] = min((trial.misfit.distance for trial in failed), default=1.0)
            self.best = min([self.best, *failed], key=lambda trial: trial.misfit.distance)
        return self._distances.get(steps, 1.0)

    def _changes(self, start: Trial) -> Iterator[tuple[float, Steps]]:
        """Each recipe that has one step more, less or otherwise, or two steps in the other order."""
        steps = start.candidate.steps
        steps += (Standardize(),) * (start.scaling.scale == "sd")
        for at, step in enumerate(steps):
            before, after = steps[:at], steps[at + 1 :]
            yield from [(_REORDERING_RARITY, (*before, *after))] * (step.changes == Aspect.VALUES)
            if passed := [i for i, other in enumerate(before) if not step.commutes_with(other)]:
                moved = (*before[: passed[-1]], step, *before[passed[-1] :], *after)
                yield from [(_REORDERING_RARITY, moved)] * step.can_come_earlier
        for kind in (kind for kind in STEPS if Aspect.VALUES in kind.changes):
            rivals = [at for at, step in enumerate(steps) if kind.cause in _RIVALS.get(step.cause, [step.cause])]
            places = [(steps[:at], steps[at + 1 :], 0.0) for at in rivals[:1]]
            # Another normalisation may fit only if it comes after the choice of columns.
            for head, tail, _ in places[: kind.cause == "normalization"]:
                if tail and tail[0].only_selects:
                    places.append(((*head, tail[0]), tail[1:], _REORDERING_RARITY))
            if not any(isinstance(step, kind) for step in steps):
                at = usual_place(kind, steps)
                places.append((steps[:at], steps[at:], kind.rarity))
            for head, tail, added in places:
                x = self._table(head)
                for rarity, step in kind.propose(x, self._clues) if x else ():
                    if added + rarity <= _RAREST_CHANGE:
                        yield added + rarity, (*head, step, *tail)

    def _filter(self, start: Trial, *, usual_only: bool) -> None:
        """Look for a filter of columns, which can show in nothing but the rows' totals."""
        steps = tuple(step for step in start.candidate.steps if not isinstance(step, KeepExpressed))
        at, needed = usual_place(KeepExpressed, steps), self._clues.columns
        normalizing = [place for place, step in enumerate(steps) if step.cause == "normalization"]
        can_show = needed is None or (bool(normalizing) and ADDED not in needed)
        if not (self._clues.has_counts and can_show and (x := self._table(steps[:at]))):
            return
        places = [at, *(place + 1 for place in normalizing[:1] if needed is None)]
        rarity = (KeepExpressed.rarity + _FILTER_RARITY) * (len(steps) == len(start.candidate.steps))

        def distance(step: Step, place: int) -> float:
            return self._try(start, rarity, (*steps[:place], step, *steps[place:]))

        kept = None
        for turn, rule in enumerate(RULES):
            if self._is_over or (turn >= _RULES_BEFORE_GIVING_UP and (usual_only or kept is None)):
                return
            ladder = KeepExpressed(rule, 0).ladder(x, needed)
            nearest = self.best.misfit.distance
            rung = _lowest(ladder, kept, lambda step: distance(step, places[0]), usual_only=usual_only)
            if rung is None or distance(ladder[rung][1], places[0]) > _PROGRESS * start.misfit.distance:
                continue
            kept = ladder[rung][0] if kept is None or self.best.misfit.distance < nearest else kept
            size, found = ladder[rung]
            for place, variant in product(places, (found, *found.over_other_rows(x))):
                neighbours = [] if usual_only else sorted(variant.ladder(x, needed), key=lambda r: abs(r[0] - size))
                for step in (variant, *(step for _, step in neighbours[:_NEIGHBOURS])):
                    distance(step, place)


def _lowest(
    ladder: list[tuple[int, KeepExpressed]],
    kept: int | None,
    distance: Callable[[Step], float],
    *,
    usual_only: bool,
) -> int | None:
    """The place in `ladder` of the threshold with the least distance.

    The search starts at the usual threshold, or at one that keeps about `kept` columns. Its stride grows, then halves.
    """
    usual = next((at for at, (_, step) in enumerate(ladder) if step.is_usual), None)
    if usual_only or not ladder:
        return usual
    at = (usual or 0) if kept is None else min(range(len(ladder)), key=lambda at: abs(ladder[at][0] - kept))
    stride, may_grow = 1, True
    while stride:
        near = [rung for rung in (at, at + stride, at - stride) if 0 <= rung < len(ladder)]
        best = min(near, key=lambda rung: distance(ladder[rung][1]))
        may_grow = may_grow and (best != at or stride < _FIRST_STRIDES)
        stride, at = stride * 2 if may_grow else stride if best != at else stride // 2, best
    return at
