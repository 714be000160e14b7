"""Finding the recipes that reproduce one result."""

from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np

from pcaparity.auditing.proof.accuracy import suspects
from pcaparity.auditing.proof.allowances import Inaccuracy
from pcaparity.auditing.proof.incremental import incremental
from pcaparity.auditing.proof.readings import Reading, nearest, proved
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.proof.round_off import is_ruined
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.search.budget import CALL, SMALL_TABLE, Budget
from pcaparity.auditing.search.candidates import (
    BY_SORTING,
    SCALING_RARITY,
    SHARED_RARITY,
    Candidate,
    Candidates,
    Template,
    exchanged,
    scalings_for,
)
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparation, Preparer
from pcaparity.auditing.search.screen import Misfit, Screen
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import BITS_PER_RARITY
from pcaparity.steps.clues import Clues
from pcaparity.steps.missing.omit import OmitColumns
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.step import Steps
from pcaparity.steps.transforms.single_precision import SinglePrecision

_FOLLOWED = 3  # of a side's solutions, which the other side tries too
_FLOAT32_DIGITS = 4.5  # The right recipe for a float32 result nearly always agrees to more.
_REARRANGED_RARITY = 1.0


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate under one scaling, and what the screen made of it."""

    candidate: Candidate
    scaling: Scaling
    misfit: Misfit

    @property
    def rarity(self) -> float:
        return self.candidate.rarity + SCALING_RARITY[self.scaling]

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.candidate.steps, self.scaling)

    @property
    def remoteness(self) -> tuple[float, float]:
        return max(self.misfit.distance, 1e-9) * 1.5**self.rarity, self.rarity


class Search:
    """`solutions` and `failed` grow as the search runs. The `preparer` is shared with the other side's search."""

    def __init__(self, placements: list[Placement], preparer: Preparer, budget: Budget) -> None:
        self.placements, self.preparer, self.budget = placements, preparer, budget
        self.solutions: list[Solution] = []
        self.failed: list[Trial] = []
        self.out_of_time = False
        self._tried: set[tuple[Placement, Steps, bool]] = set()
        self._screens: dict[Placement, Screen] = {}
        self._queues: dict[Steps, Candidates] = {}

    @property
    def bits(self) -> float:
        return self.placements[0].side.bits

    def likeliest(self) -> list[Solution]:
        """The likeliest solution of each of the first few decompositions."""
        firsts: dict[Recomputed, Solution] = {}
        for solution in sorted(self.solutions, key=lambda solution: solution.rarity):
            firsts.setdefault(solution.exact, solution)
        return list(firsts.values())[:_FOLLOWED]

    def run(self, other: "Search", share: float) -> None:
        """Search until a share of the budget is spent, starting near what the `other` side was found to be.

        Stop at the first solution, or look a little further if another could fit as well.
        """
        queue = self._queue(next((solution.preparation.steps for solution in other.likeliest()), ()))
        # The rarer a recipe, the more digits it takes to tell it from a coincidence.
        credible = limit = 0.5 + self.bits / BITS_PER_RARITY
        allowance, known = share * self.budget.total, 0
        while True:
            if len(self.solutions) > known:
                first, known = self.likeliest()[0], len(self.solutions)
                limit = -1 if self._is_final(first) else min(limit, first.rarity + 1)
                allowance = min(allowance, self.budget.spent + self.budget.total / 8)
            self.out_of_time = queue.rank <= limit and queue.rank < np.inf
            if not self.out_of_time or self.budget.spent > allowance:
                return
            if candidate := queue.advance():
                self._attempt(candidate, credible)

    def follow(self, other: "Search") -> None:
        """Try the other side's steps here, all together and one cause at a time: they may fit as well as its own."""
        own = self.likeliest()
        rarity = own[0].rarity if own else SHARED_RARITY
        for theirs in other.likeliest():
            steps = theirs.preparation.steps
            mixed = [
                exchanged(mine.preparation.steps, steps, cause)
                for mine in own
                for cause in dict.fromkeys(step.cause for step in (*steps, *mine.preparation.steps))
            ]
            groups = {replace(each.recipe.scaling, ddof=1) in BY_SORTING for each in (theirs, *own)}
            for recipe, by_sorting, placement in product([steps, *mixed], sorted(groups), self.placements):
                if placement.transposed == (Transpose() in recipe):
                    self._attempt(Candidate(rarity, placement, recipe, by_sorting), np.inf)

    def allow_for_inaccuracy(self, other: "Search") -> None:
        """The `other` side's recipe and the usual ones first: an error can make a rare one look nearer."""
        near = [trial for trial in self.failed if trial.misfit.near]
        theirs = [Recipe(s.preparation.steps, replace(s.recipe.scaling, ddof=1)) for s in other.likeliest()[:1]]
        expected = [trial for trial in near if trial.recipe in (theirs or [Recipe()])]
        usual, closest = sorted(near, key=lambda trial: trial.rarity), sorted(near, key=lambda trial: trial.remoteness)
        allowance = self.budget.spent + self.budget.total / 4
        for turn, trial in enumerate(dict.fromkeys([*expected, *closest[:1], *usual[:3], *closest[1:12]])):
            if self.solutions or self.budget.spent > allowance:
                return
            side, found = trial.candidate.placement.side, self._recomputed(trial)
            if found is None or (trial not in expected and is_ruined(side, found[1])):
                continue
            self.budget.spend(found[0].table.values.size)
            for inaccuracy, allowed, inexact in chain(
                suspects(side, found[1]), incremental(side, found[1]) if turn < 2 else ()
            ):
                if not self.solutions or self.solutions[0].inaccuracy == inaccuracy:
                    readings = proved(allowed, inexact, trial.recipe, self._charge_proof)
                    self.solutions += [_solution(trial, reading, *found, inaccuracy) for reading in readings]

    def closest(self) -> Solution | None:
        """The recipe that came nearest, though it failed."""
        trial = min(self.failed, key=lambda trial: trial.remoteness, default=None)
        if trial is None or (found := self._recomputed(trial)) is None:
            return None
        side = trial.candidate.placement.side
        if found[0].table.values.size > 20 * SMALL_TABLE and trial.misfit.distance > 1e-6:
            side = side.take(slice(3))  # It fails already on those.
        return _solution(trial, nearest(side, found[1], trial.recipe), *found, None)

    def _queue(self, expected: Steps) -> Candidates:
        if expected not in self._queues:
            clues = {placement: self._clues(placement) for placement in self.placements}
            self._queues[expected] = Candidates(clues, [Template(expected)], self.preparer, self.budget)
        return self._queues[expected]

    def _clues(self, placement: Placement) -> Clues:
        side = placement.side
        return Clues(
            n_rows=side.length("scores"),
            n_columns=side.length("loadings"),
            rows=placement.rows.positions,
            columns=placement.columns.positions,
            scores=side.quantities.get("scores"),
            is_rounded=side.bits < np.inf,
            spend=self.budget.spend,
        )

    def _is_final(self, solution: Solution) -> bool:
        """Whether no other recipe is likely to fit as well, or better."""
        side = solution.side
        may_be_closer = side.precision == "float32" and (solution.error.digits or 0) < _FLOAT32_DIGITS
        # Columns that have missing cells may have been left out for another reason.
        has_other_reason = solution.recipe.step(OmitColumns) is not None
        # Loadings of zero may be those of constant columns, and not of columns that were left out.
        ignores_zeros = (side.length("loadings") or 0) < (self.placements[0].side.length("loadings") or 0)
        return self.bits == np.inf and not (may_be_closer or has_other_reason or ignores_zeros)

    def _attempt(self, candidate: Candidate, credible: float) -> None:
        key = candidate.placement, candidate.steps, candidate.by_sorting
        if key in self._tried:
            return
        self._tried.add(key)
        for trial in self._screened(candidate):
            if not trial.misfit.passed:
                self.failed.append(trial)
            elif trial.rarity > credible or self.budget.spent > 2 * self.budget.total:
                self._tried.discard(key)
            else:
                self._prove(trial, credible)

    def _screened(self, candidate: Candidate) -> list[Trial]:
        placement, preparation = candidate.placement, self.preparer.prepare(candidate.steps, self.budget)
        if preparation is None or placement.mismatch(preparation.table):
            return []
        if not (scalings := scalings_for(preparation.table, by_sorting=candidate.by_sorting)):
            return []
        if placement not in self._screens:
            self._screens[placement] = Screen(placement.side)
        screen = self._screens[placement]
        self.budget.spend(screen.work(preparation.table, scalings) + CALL)
        return [Trial(candidate, *pair) for pair in zip(scalings, screen(preparation.table, scalings), strict=True)]

    def _prove(self, trial: Trial, credible: float) -> None:
        found, side = self._recomputed(trial), trial.candidate.placement.side
        readings = [] if found is None else proved(side, found[1], trial.recipe, self._charge_proof)
        if found is None or not readings:
            self.failed.append(trial)
            return
        solutions = [_solution(trial, reading, *found, None) for reading in readings]
        if SinglePrecision() in trial.candidate.steps:
            unrounded = replace(
                trial.candidate, steps=tuple(s for s in trial.candidate.steps if s != SinglePrecision())
            )
            exact = (self._recomputed(replace(trial, candidate=unrounded)) or found)[1]
            solutions = [replace(solution, exact=exact, inaccuracy="float32") for solution in solutions]
        if solutions[0].rarity <= credible:
            self.solutions += [solution for solution in solutions if solution.rarity <= credible]

    def _recomputed(self, trial: Trial) -> tuple[Preparation, Recomputed] | None:
        preparation = self.preparer.prepare(trial.candidate.steps, self.budget)
        recomputed = preparation and self.preparer.recompute(preparation.table, trial.scaling, self.budget)
        return (preparation, recomputed) if preparation and recomputed else None

    def _charge_proof(self) -> None:
        side = self.placements[0].side
        self.budget.spend(2 * sum(held.values.size for held in side.quantities.values()) + CALL * (4 + side.width / 4))


def search_both(first: Search, second: Search) -> None:
    """The side that is found first helps to find the other, and leaves it the time that it did not need."""
    first.run(second, 0.3)
    second.follow(first)
    second.run(first, 0.3)
    for side, other in ((first, second), (second, first)):
        side.follow(other)
        if not side.solutions:
            side.run(other, 1.3 if other.solutions else 0.7)
            side.allow_for_inaccuracy(other)
    first.follow(second)
    second.follow(first)


def _solution(
    trial: Trial, reading: Reading, preparation: Preparation, exact: Recomputed, inaccuracy: Inaccuracy | None
) -> Solution:
    rarity = trial.rarity + reading.rarity + _REARRANGED_RARITY * reading.recipe.is_rearranged
    return Solution(reading.recipe, rarity, reading.proof, trial.candidate.placement, preparation, exact, inaccuracy)
