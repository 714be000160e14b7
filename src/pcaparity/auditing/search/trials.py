"""Trying recipes on one result: the screen, then the proof."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf

from pcaparity.auditing.proof.accuracy import has_traces
from pcaparity.auditing.proof.allowances import Inaccuracy, Suspect
from pcaparity.auditing.proof.approximate import approximate
from pcaparity.auditing.proof.readings import Interpretation, nearest, proved
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.proof.relabelling import Mislabelling, relabelled
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.search.budget import CALL, SMALL_TABLE, Budget
from pcaparity.auditing.search.candidates import SCALING_RARITY, Candidate, scalings_for
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparation, Preparer
from pcaparity.auditing.search.screen import Misfit, Screen
from pcaparity.auditing.search.solution import Solution
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Steps
from pcaparity.steps.transforms.single_precision import SinglePrecision

_REARRANGED_RARITY = 1.0
_OVERDRAFT = 3  # times the budget, up to which a recipe that passed the screen is still proved
_CONVERGED = 1e-5  # An iterative solver leaves its first vector nearer than this, though later ones may be off.


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate under one scaling, and what the screen made of it."""

    candidate: Candidate
    scaling: Scaling
    misfit: Misfit
    rarity: float

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.candidate.steps, self.scaling)

    @property
    def remoteness(self) -> tuple[float, float]:
        return max(self.misfit.distance, 1e-9) * 1.5**self.rarity, self.rarity


@dataclass(frozen=True, eq=False)
class Computed:
    """A trial, with its table and that table's exact PCA."""

    trial: Trial
    preparation: Preparation
    exact: Recomputed

    @property
    def side(self) -> Reported:
        return self.trial.candidate.placement.side

    @property
    def shown(self) -> Recomputed:
        return self.exact.showing(self.trial.candidate.placement.shown(self.preparation.table))

    def solution(
        self, found: Interpretation, inaccuracy: Inaccuracy | None = None, mislabelled: tuple[Mislabelling, ...] = ()
    ) -> Solution:
        rarity = self.trial.rarity + found.rarity + _REARRANGED_RARITY * found.recipe.is_rearranged
        placement = self.trial.candidate.placement
        return Solution(
            found.recipe, rarity, found.proof, placement, self.preparation, self.exact, inaccuracy, mislabelled
        )


class Trials:
    """`solutions` and `failed` grow as recipes are tried. The `preparer` may be shared with the other side."""

    def __init__(self, preparer: Preparer, budget: Budget) -> None:
        self.preparer, self.budget = preparer, budget
        self.solutions: list[Solution] = []
        self.failed: list[Trial] = []
        self._tried: set[tuple[Placement, Steps, bool]] = set()
        self._screens: dict[Placement, Screen] = {}

    def attempt(self, candidate: Candidate, credible: float, *, only_closest: bool = False) -> list[Trial]:
        """Returns its trials that failed. A recipe that is rarer than `credible` does not count, even if it fits.

        Many neighbours of the right recipe pass the screen of a float32 result. `only_closest` saves their proofs.
        """
        key = candidate.placement, candidate.steps, candidate.by_sorting
        if key in self._tried:
            return []
        self._tried.add(key)
        known, side = len(self.failed), candidate.placement.side
        farthest = _CONVERGED if only_closest and side.precision == "float32" and side.bits == inf else inf
        for trial in self.screened(candidate):
            if trial.misfit.distance > farthest or not trial.misfit.passed:
                self.failed.append(trial)
            elif trial.rarity > credible or self.budget.spent > _OVERDRAFT * self.budget.total:
                self._tried.discard(key)
                continue
            elif self._prove(trial, credible):
                continue
            if trial.misfit.distance < _CONVERGED and not self.solutions and side.whole_tables:
                self._allow_for_iteration(trial)
        return self.failed[known:]

    def screened(self, candidate: Candidate) -> list[Trial]:
        placement, preparation = candidate.placement, self.preparer.prepare(candidate.steps, self.budget)
        if preparation is None or placement.mismatch(preparation.table):
            return []
        if not (scalings := scalings_for(preparation.table, by_sorting=candidate.by_sorting)):
            return []
        if placement not in self._screens:
            self._screens[placement] = Screen(placement)
        screen = self._screens[placement]
        self.budget.spend(screen.work(preparation.table, scalings) + CALL)
        misfits = zip(scalings, screen(preparation.table, scalings), strict=True)
        return [Trial(candidate, s, misfit, candidate.rarity + SCALING_RARITY[s]) for s, misfit in misfits]

    def computed(self, trial: Trial) -> Computed | None:
        preparation = self.preparer.prepare(trial.candidate.steps, self.budget)
        exact = preparation and self.preparer.recompute(preparation.table, trial.scaling, self.budget)
        return Computed(trial, preparation, exact) if preparation and exact else None

    def prove_suspects(self, computed: Computed, suspects: Iterable[Suspect]) -> None:
        """The first kind of inaccuracy that is proved is the one that counts."""
        self.budget.spend(computed.preparation.table.values.size)
        for inaccuracy, allowed, inexact in suspects:
            if self.solutions and self.solutions[0].inaccuracy != inaccuracy:
                continue
            self.solutions += [
                computed.solution(found, inaccuracy) for found in self._proved(computed, allowed, inexact)
            ]

    def prove_relabelled(self, computed: Computed) -> None:
        for mended, faults in relabelled(computed.side, computed.shown):
            if not self.solutions:
                found = self._proved(computed, mended, computed.shown)
                self.solutions += [computed.solution(each, mislabelled=faults) for each in found]

    def closest(self) -> Solution | None:
        """The recipe that came nearest, though it failed."""
        trial = min(self.failed, key=lambda trial: trial.remoteness, default=None)
        if trial is None or (computed := self.computed(trial)) is None:
            return None
        is_hopeless = computed.preparation.table.values.size > 20 * SMALL_TABLE and trial.misfit.distance > 1e-6
        side = computed.side.take(slice(3)) if is_hopeless else computed.side  # It fails already on those.
        return computed.solution(nearest(side, computed.shown, trial.recipe))

    def _prove(self, trial: Trial, credible: float) -> bool:
        computed = self.computed(trial)
        found = [] if computed is None else self._proved(computed, computed.side, computed.shown)
        if computed is None or not found:
            self.failed.append(trial)
            return False
        solutions = [computed.solution(each) for each in found]
        if SinglePrecision() in trial.candidate.steps:
            unrounded = replace(
                trial.candidate, steps=tuple(s for s in trial.candidate.steps if s != SinglePrecision())
            )
            exact = (self.computed(replace(trial, candidate=unrounded)) or computed).exact
            solutions = [replace(solution, exact=exact, inaccuracy="float32") for solution in solutions]
        if solutions[0].rarity <= credible:
            self.solutions += [solution for solution in solutions if solution.rarity <= credible]
        return True

    def _allow_for_iteration(self, trial: Trial) -> None:
        """At once, since that is how most large PCAs are computed, and its evidence is exact."""
        side = trial.candidate.placement.side
        is_cut = all(table.width < min(self.preparer.data.shape) - 1 for table in side.tables.values())
        if is_cut and side.route is None and side.bits == inf and (computed := self.computed(trial)):
            self.prove_suspects(computed, approximate(side, computed.exact) if has_traces(side, computed.exact) else ())

    def _proved(self, computed: Computed, side: Reported, answer: Recomputed) -> list[Interpretation]:
        work = 2 * sum(held.values.size for held in side.quantities.values()) + CALL * (4 + side.width / 4)
        return proved(side, answer, computed.trial.recipe, lambda: self.budget.spend(work))
