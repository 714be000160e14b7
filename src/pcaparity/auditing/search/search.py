"""The order in which recipes are tried on two results."""

import heapq
from dataclasses import replace
from itertools import chain, islice, product, takewhile

import numpy as np

from pcaparity.auditing.conventions.libraries import LIBRARIES
from pcaparity.auditing.proof.accuracy import suspects
from pcaparity.auditing.proof.incremental import incremental
from pcaparity.auditing.proof.nipals import nipals
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.proof.round_off import is_ruined
from pcaparity.auditing.search.budget import CALL, Budget
from pcaparity.auditing.search.candidates import (
    BY_SORTING,
    Candidate,
    Candidates,
    Template,
    by_rule,
    exchanged,
    usual_place,
    without_last_scaling,
)
from pcaparity.auditing.search.climbing import NEAR, Climb
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparer
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.search.trials import Trial, Trials
from pcaparity.auditing.search.tuning import EVALUATIONS, tune
from pcaparity.auditing.thresholds import BITS_PER_RARITY
from pcaparity.steps.clues import Clues
from pcaparity.steps.missing.omit import OmitColumns
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.selection.expressed import DESEQ2_FILTERS, KeepExpressed
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.step import Steps

_FOLLOWED = 3  # how many of a side's solutions the other side tries too
_NEAREST = 20  # failed recipes, which get a second look
_MOST_TUNED, _MOST_ESTIMATED = 4, 2  # recipes whose parameter is fitted
_NEARLY_ESTIMATED = 0.003  # the screen's distance that a missing filter of low counts can leave
_LEAST_CLIMB = 500_000_000  # cells, or a few seconds, for a climb on counts
_BULK_RARITY = 1.5  # of a pipeline for a few samples, on the counts of single cells
_FLOAT32_DIGITS = 4.5  # The right recipe for a float32 result nearly always agrees to more.
_PIPELINE_RARITY = 0.5  # of a library's whole pipeline, on counts
_PIPELINE_OMISSION = 0.8  # the rarity of leaving out one of its steps
_TIE_BREAK = 0.05  # added to the other side's steps, so that a side's own library wins if both give one table
_OTHER_RARITY = 1.0  # of any other steps, where the result names its library or the counts are those of single cells


class Search(Trials):
    """The search for one result's recipe."""

    def __init__(self, placements: list[Placement], preparer: Preparer, budget: Budget) -> None:
        super().__init__(preparer, budget)
        self.placements = placements
        self.out_of_time = False
        self._queues: dict[Steps, Candidates] = {}
        self._climbed: set[Trial] = set()
        self._estimated: set[Trial] = set()

    @property
    def bits(self) -> float:
        return self.placements[0].side.bits

    @property
    def credible(self) -> float:
        """The rarer a recipe, the more digits it takes to tell it from a coincidence."""
        return 0.5 + self.bits / BITS_PER_RARITY

    def likeliest(self) -> list[Solution]:
        """The likeliest solution of each of the first few decompositions."""
        firsts: dict[Recomputed, Solution] = {}
        for solution in sorted(self.solutions, key=lambda solution: solution.rarity):
            firsts.setdefault(solution.exact, solution)
        return list(firsts.values())[:_FOLLOWED]

    def run(self, other: Search, share: float) -> None:
        """Search until a share of the budget is spent, starting near what the `other` side was found to be.

        Stop at the first solution, or look a little further if another could fit as well.
        """
        queue = self._queue(next((solution.preparation.steps for solution in other.likeliest()), ()))
        limit, allowance, known = self.credible, share * self.budget.total, 0
        while True:
            if len(self.solutions) > known:
                first, known = self.likeliest()[0], len(self.solutions)
                limit = -1 if self._is_final(first) else min(limit, first.rarity + 1)
                allowance = min(allowance, self.budget.spent + self.budget.total / 8)
            self.out_of_time = queue.rank <= limit and queue.rank < np.inf
            if not self.out_of_time or self.budget.spent > allowance:
                return
            if candidate := queue.advance():
                self.attempt(candidate, self.credible)

    def follow(self, other: Search) -> None:
        """Try the other side's steps here, all together and one cause at a time: they may fit as well as its own."""
        own = self.likeliest()
        rarity = own[0].rarity if own else 0.0
        for theirs in other.likeliest():
            steps = theirs.preparation.steps
            mixed = [
                without_last_scaling(exchanged(mine.preparation.steps, steps, cause))
                for mine in own
                for cause in dict.fromkeys(step.cause for step in (*steps, *mine.preparation.steps))
            ]
            groups = {replace(each.recipe.scaling, ddof=1) in BY_SORTING for each in (theirs, *own)}
            for recipe, by_sorting, placement in product([steps, *mixed], sorted(groups), self.placements):
                if placement.transposed == (Transpose() in recipe):
                    self.attempt(Candidate(rarity, placement, recipe, by_sorting), np.inf)

    def find_rule_for_columns(self) -> None:
        """Where the labels gave the genes, a rule that gives the same table explains more, and takes their place."""
        data = self.preparer.data
        for found in self.likeliest()[:1] if data.has_counts and not data.is_sparse else ():
            for steps in by_rule(found.preparation.steps, len(found.table.columns)):
                made = self.preparer.prepare(steps, self.budget)
                if (
                    made is not None
                    and made.table.identity == found.table.identity
                    and np.allclose(made.table.values, found.table.values, rtol=1e-12, atol=0)
                ):
                    self.solutions = [
                        s.by_steps(made) if s.preparation is found.preparation else s for s in self.solutions
                    ]
                    return

    def fit_estimates(self) -> None:
        """Fit the parameter of a step that estimates it from the data, on the likeliest recipes with such a step."""
        trials = filter(_has_estimate, self.failed)
        best: dict[Candidate, Trial] = {}  # under the scaling that fits best
        for trial in sorted(trials, key=lambda trial: trial.remoteness):
            best.setdefault(trial.candidate, trial)
        with self.budget.aside(self.budget.total):
            for trial in [*_by_rarity([*best.values()])[:_MOST_ESTIMATED], *islice(best.values(), 1)]:
                if not self.solutions and trial not in self._estimated and trial.misfit.distance < NEAR:
                    self._estimated.add(trial)
                    tune(trial, self, self.credible)

    def fit_estimates_after_filters(self) -> None:
        """A wrong estimate can hide the effect of a filter from the climb, so each usual filter gets its own fit."""
        start = min(filter(_has_estimate, self.failed), key=lambda trial: trial.remoteness, default=None)
        if start is None or start.misfit.distance > _NEARLY_ESTIMATED:
            return
        steps = tuple(step for step in start.candidate.steps if not isinstance(step, KeepExpressed))
        at = usual_place(KeepExpressed, steps)
        with self.budget.aside(max(self.budget.total, _LEAST_CLIMB)):
            for step in DESEQ2_FILTERS:
                if not self.solutions and self.budget.spent < self.budget.total:
                    candidate = replace(start.candidate, steps=(*steps[:at], step, *steps[at:]))
                    tune(replace(start, candidate=candidate), self, self.credible)

    def climb(self) -> None:
        """Change the nearest recipe one step at a time, unless an earlier climb began or ended with it."""
        start = min(self.failed, key=lambda trial: trial.remoteness, default=None)
        if self.solutions or start is None or start in self._climbed:
            return
        climb = Climb(start, self, self._clues(start.candidate.placement), self.credible)
        with self.budget.aside(max(self.budget.total, _LEAST_CLIMB) if self._has_counts else self.budget.total / 4):
            climb.run()
        self._climbed |= {start, climb.best}

    def allow_for_inaccuracy(self, other: Search) -> None:
        """Look for a solver's error in near recipes. The `other` side's comes first: an error can favour a rare one."""
        near = [trial for trial in self.failed if trial.misfit.near]
        expected, usual, closest = self._expected(near, other), _by_rarity(near), _by_remoteness(near)
        allowance = self.budget.spent + self.budget.total / 4
        for turn, trial in enumerate(dict.fromkeys([*expected, *closest[:1], *usual[:3], *closest[1:12]])):
            if self.solutions or self.budget.spent > allowance:
                return
            if (computed := self.computed(trial)) and (
                trial in expected or not is_ruined(computed.side, computed.exact)
            ):
                reruns = (solver(computed.side, computed.exact) for solver in (nipals, incremental) if turn < 2)
                self.prove_suspects(computed, chain(suspects(computed.side, computed.shown), *reruns))

    def allow_for_wrong_labels(self, other: Search) -> None:
        """Wrong labels fail the screen, so this tries the likeliest recipes, and those whose screened table passed."""
        has_tables = {placement for placement in self.placements if placement.side.whole_tables}
        trials = [] if self.solutions else [trial for trial in self.failed if trial.candidate.placement in has_tables]
        passed = _by_rarity([trial for trial in trials if trial.misfit.passed])
        allowance = self.budget.spent + self.budget.total / 8
        for trial in dict.fromkeys([*self._expected(trials, other), *passed[:2], *_by_rarity(trials)[:12]]):
            if not self.solutions and self.budget.spent <= allowance and (computed := self.computed(trial)):
                self.prove_relabelled(computed)

    def fit_parameters(self, other: Search) -> None:
        """Fit the parameters of the `other` side's recipe and of the nearest ones, if the budget allows it."""
        cost = EVALUATIONS * (CALL + 3 * self.preparer.data.values.size)
        if self.solutions or cost > self.budget.total or not self._clues(self.placements[0]).confirms(1):
            return
        nearest: dict[object, Trial] = {}  # one of the trials that differ only in a parameter or a filter
        closest = sorted(self.failed, key=lambda trial: trial.misfit.distance)
        # Only recipes that are nearer than the nearest one without a parameter are worth fitting.
        closest = list(takewhile(lambda trial: any(step.parameter for step in trial.candidate.steps), closest))
        for trial in [*self._expected(self.failed, other), *_by_remoteness(closest)]:
            steps = tuple(step for step in trial.candidate.steps if not isinstance(step, KeepExpressed))
            if any(step.parameter for step in steps) and not _has_estimate(trial):
                nearest.setdefault((trial.scaling, *(step.with_parameter(1.0) for step in steps)), trial)
        allowance = self.budget.spent + self.budget.total / 2
        is_promising = False  # A parameter that passed the screen but not the proof may need a neighbouring recipe.
        for turn, trial in enumerate(nearest.values()):
            if not self.solutions and (is_promising or (turn < _MOST_TUNED and self.budget.spent <= allowance)):
                is_promising |= tune(trial, self, self.credible)
        # Two parameters can trade off, as a total and a pseudocount do. Then the other side's value may serve for one.
        for own, theirs in product(self.likeliest()[:1], other.likeliest()[:1]):
            for cause in dict.fromkeys(step.cause for step in theirs.preparation.steps if step.parameter):
                steps = exchanged(own.preparation.steps, theirs.preparation.steps, cause)
                for trial in self.screened(Candidate(own.rarity, own.placement, steps)):
                    if trial.scaling == replace(own.recipe.scaling, ddof=1) and not trial.misfit.passed:
                        tune(trial, self, np.inf)

    @property
    def _has_counts(self) -> bool:
        return self.preparer.data.has_counts

    def _expected(self, trials: list[Trial], other: Search) -> list[Trial]:
        theirs = [(s.preparation.steps, replace(s.recipe.scaling, ddof=1)) for s in other.likeliest()]
        steps, scaling = theirs[0] if theirs else ((), Scaling())
        return [trial for trial in trials if trial.candidate.steps == steps and trial.scaling == scaling]

    def _queue(self, expected: Steps) -> Candidates:
        if expected not in self._queues:
            tool = self.placements[0].result.tool
            pipelines = [library for library in LIBRARIES if library.is_pipeline and self._has_counts]
            is_named = any(tool and library.tool == tool for library in pipelines)
            is_expected = is_named or (bool(pipelines) and self.preparer.data.is_sparse)
            templates = [Template(expected, is_expected * (_TIE_BREAK if expected else _OTHER_RARITY))]
            for library in pipelines:
                rarity = _OTHER_RARITY * (library.tool != tool) if is_named else _PIPELINE_RARITY * (not is_expected)
                rarity += _BULK_RARITY * (library.tool is None and self.preparer.data.is_sparse)
                templates.append(Template(library.searched_steps, rarity, _PIPELINE_OMISSION))
            clues = {placement: self._clues(placement) for placement in self.placements}
            self._queues[expected] = Candidates(clues, templates, self.preparer, self.budget)
        return self._queues[expected]

    def _clues(self, placement: Placement) -> Clues:
        side = placement.side
        return Clues(
            has_counts=self._has_counts,
            spend=lambda cells: self.budget.spend(cells + CALL / 2),
            n_rows=side.length("scores"),
            n_columns=side.length("loadings"),
            n_obs=placement.result.n_obs,
            rows=None if placement.rows.excerpt else placement.rows.positions,
            columns=None if placement.columns.excerpt else placement.columns.positions,
            listed=placement.listed,
            scores=side.whole_tables.get("scores"),
            loadings=side.whole_tables.get("loadings"),
            sdev=side.quantities.get("sdev"),
            center=side.center,
            shown_rows=lambda x: placement.rows.shown(x.rows),
            is_rounded=side.bits < np.inf,
            cells=sum(held.values.size for held in side.quantities.values()),
        )

    def _is_final(self, solution: Solution) -> bool:
        """Whether no other recipe is likely to fit as well, or better."""
        side = solution.side
        may_be_closer = side.precision == "float32" and (solution.error.digits or 0) < _FLOAT32_DIGITS
        # Columns that have missing cells may have been left out for another reason.
        has_other_reason = solution.recipe.step(OmitColumns) is not None
        # Loadings of zero may be those of constant columns, and not of columns that were left out.
        ignores_zeros = (side.length("loadings") or 0) < (self.placements[0].side.length("loadings") or 0)
        ignores_zeros = ignores_zeros and not self.preparer.data.is_sparse
        return self.bits == np.inf and not (
            may_be_closer or has_other_reason or ignores_zeros or solution.placement.result.unidentified
        )


def search_both(first: Search, second: Search) -> None:
    """The side that is found first helps to find the other, and leaves it the time that it did not need."""
    first.run(second, 0.3)
    second.follow(first)
    second.run(first, 0.3)
    was_second_found = bool(second.solutions)
    for side, other in ((first, second), (second, first)):
        side.follow(other)
        if side.preparer.data.has_counts:
            side.fit_estimates()
            side.climb()
            side.fit_estimates()
            side.fit_estimates_after_filters()
        if not side.solutions:
            side.run(other, 1.3 if other.solutions else 0.7)
            side.allow_for_inaccuracy(other)
            side.allow_for_wrong_labels(other)
            side.climb()
            side.fit_estimates()
            side.fit_parameters(other)
    if second.solutions and not (was_second_found or first.solutions):
        with first.budget.aside(first.budget.total):
            first.run(second, 0.3)
        first.climb()
    first.find_rule_for_columns()
    second.find_rule_for_columns()
    first.follow(second)
    second.follow(first)


def _has_estimate(trial: Trial) -> bool:
    return any(step.is_estimated for step in trial.candidate.steps)


def _by_rarity(trials: list[Trial]) -> list[Trial]:
    return heapq.nsmallest(_NEAREST, trials, key=lambda trial: trial.rarity)


def _by_remoteness(trials: list[Trial]) -> list[Trial]:
    return heapq.nsmallest(_NEAREST, trials, key=lambda trial: trial.remoteness)
