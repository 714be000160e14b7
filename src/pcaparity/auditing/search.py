"""Finding the recipes that reproduce one result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product

import numpy as np

from pcaparity.auditing.accuracy import incremental, is_vague, suspects
from pcaparity.auditing.candidates import SCALING_RARITY, Candidate, candidates, choices, is_sensible, scalings_after
from pcaparity.auditing.data import Data
from pcaparity.auditing.layout import Layout
from pcaparity.auditing.matrix import Matrix
from pcaparity.auditing.proof import Proof, Reading, nearest, proved
from pcaparity.auditing.recipe import Accuracy, Preparation, Recipe, Scaling
from pcaparity.auditing.reference import Reference, decompose
from pcaparity.auditing.screen import Misfit, Screen
from pcaparity.comparison.outcome import Comparison
from pcaparity.comparison.tolerance import Positions

References = dict[tuple[Preparation, Scaling], Reference | None]

# Work is counted in cells screened, not in seconds, so that the same input always gets the same answer.
_SMALL_BUDGET, _SMALL_CELLS = 90_000_000, 50_000  # A table of that many cells gets half of it.
_BUDGET_IN_TABLES = 6
_CALL = 40_000  # what a screening costs beside its cells
_THOROUGH = 50  # times the budget


@dataclass(frozen=True, eq=False)
class Fit:
    """A recipe for a result. `rows` and `columns` are those that it used; `exact` is the accurate answer."""

    recipe: Recipe
    rarity: float
    proof: Proof
    layout: Layout
    rows: Positions
    columns: Positions
    exact: Reference
    accuracy: Accuracy | None = None

    @cached_property
    def error(self) -> Comparison:
        """The result, with no allowance made for its solver, against the accurate answer."""
        if self.accuracy is None:
            return self.proof.comparison
        side = self.proof.side if self.recipe.varimax else self.layout.side
        return replace(self.proof, side=side).against(self.exact)


@dataclass(frozen=True, eq=False)
class _Trial:
    candidate: Candidate
    scaling: Scaling
    misfit: Misfit

    @property
    def rarity(self) -> float:
        return self.candidate.rarity + SCALING_RARITY[self.scaling]


@dataclass
class Search:
    """`fits` grows as the search runs. `references` is shared with the other side's search."""

    data: Data
    layouts: list[Layout]
    references: References
    advance: Callable[[float], None]
    thorough: bool = False
    fits: list[Fit] = field(default_factory=list)
    out_of_time: bool = False
    _failed: list[_Trial] = field(default_factory=list)
    _tried: set[tuple[Layout, Preparation, tuple[Scaling, ...]]] = field(default_factory=set)
    _screens: dict[Layout, Screen] = field(default_factory=dict)
    _spent: float = 0.0

    @property
    def ruled_out(self) -> set[tuple[Preparation, Scaling]]:
        return {(trial.candidate.preparation, trial.scaling) for trial in self._failed}

    @property
    def bits(self) -> float:
        return self.layouts[0].side.bits

    def likeliest(self) -> list[Fit]:
        """The likeliest fit of each of the first few decompositions."""
        firsts: dict[Reference, Fit] = {}
        for fit in sorted(self.fits, key=lambda fit: fit.rarity):
            firsts.setdefault(fit.exact, fit)
        return list(firsts.values())[:3]

    def run(self, other: "Search", share: float) -> None:
        """Search until a share of the budget is spent, starting near what the `other` side was found to be.

        Stop at the first fit, or look a little further if it settles nothing.
        """
        hint = next((fit.recipe.preparation for fit in other.likeliest()), Preparation())
        # The rarer a recipe, the more digits it takes to tell it from a coincidence.
        credible = limit = 0.5 + self.bits / 4
        budget, self.out_of_time = share * self._budget, False
        for candidate in candidates(self.layouts, self.data, hint):
            if self.fits:
                first = self.likeliest()[0]
                limit = -1 if self._settles(first) else min(limit, first.rarity + 1)
            if candidate.rank > limit or self._spent > budget:
                self.out_of_time = candidate.rank <= limit
                return
            self._attempt(candidate, credible)
            if self.fits:
                budget = min(budget, self._spent + self._budget / 8)

    def follow(self, other: "Search") -> None:
        """Try the other side's recipes here, whole and one axis at a time: they may fit as well as what was found."""
        own = self.likeliest()
        for fit in other.likeliest():
            theirs, wanted = fit.recipe.preparation, {each.recipe.scaling for each in (fit, *own)}
            mixed = [
                replace(mine.recipe.preparation, **choice)
                for mine in own
                for choice in choices(theirs, transposed=mine.layout.transposed)
            ]
            for preparation, by_order, layout in product([theirs, *mixed], (False, True), self.layouts):
                scalings = scalings_after(preparation, by_order=by_order)
                if layout.transposed == preparation.transposed and is_sensible(preparation) and wanted & set(scalings):
                    rarity = own[0].rarity if own else 0.05
                    self._attempt(Candidate(rarity, rarity, layout, preparation, scalings), np.inf)

    def allow_for_inaccuracy(self, other: "Search") -> None:
        """The `other` side's recipe and the usual ones first: an error can make a rare one look nearer."""
        near = [trial for trial in self._failed if trial.misfit.near]
        theirs = next((fit.recipe for fit in other.likeliest()), Recipe())
        expected = [trial for trial in near if _recipe(trial) == Recipe(theirs.preparation, theirs.scaling)]
        usual, nearest_first = sorted(near, key=lambda trial: trial.rarity), sorted(near, key=_remoteness)
        budget = self._spent + self._budget / 4
        for turn, trial in enumerate(dict.fromkeys([*expected, *nearest_first[:1], *usual[:3], *nearest_first[1:12]])):
            if self.fits or self._spent > budget:
                return
            side, found = trial.candidate.layout.side, self._prepared(trial)
            if found is None or (trial not in expected and is_vague(side, found[1])):
                continue
            self._spend(found[0].values.size)
            rerun = incremental(side, found[1]) if turn < 2 or found[0].values.size < _SMALL_CELLS / 10 else ()
            for accuracy, allowed, inexact in chain(suspects(side, found[1]), rerun):
                if not self.fits or self.fits[0].accuracy == accuracy:
                    readings = proved(allowed, inexact, _recipe(trial), self._charge_proof)
                    self.fits += [_fit(trial, reading, *found, accuracy) for reading in readings]

    def closest(self) -> Fit | None:
        """The recipe that came nearest, though it failed."""
        trial = min(self._failed, key=_remoteness, default=None)
        if trial is None or (found := self._prepared(trial)) is None:
            return None
        side = trial.candidate.layout.side
        if found[0].values.size > 20 * _SMALL_CELLS and trial.misfit.distance > 1e-6:
            side = side.take(slice(3))  # It fails already on those.
        return _fit(trial, nearest(side, found[1], _recipe(trial)), *found, None)

    @property
    def _budget(self) -> float:
        cells = self.data.upright.values.size
        return max(_SMALL_BUDGET / (1 + (cells / _SMALL_CELLS) ** 0.5), _BUDGET_IN_TABLES * cells) * (
            _THOROUGH if self.thorough else 1
        )

    def _settles(self, fit: Fit) -> bool:
        """Few digits fit several recipes, columns with gaps may go for other reasons, and zeros may mask nothing."""
        used, given = (layout.side.length("loadings") or 0 for layout in (fit.layout, self.layouts[0]))
        return self.bits == np.inf and fit.recipe.preparation.missing != "omit-columns" and used >= given

    def _attempt(self, candidate: Candidate, credible: float) -> None:
        key = candidate.layout, candidate.preparation, candidate.scalings
        if key in self._tried:
            return
        self._tried.add(key)
        self._spend(_CALL / 8)
        for trial in self._screened(candidate):
            if not trial.misfit.passed:
                self._failed.append(trial)
            elif trial.rarity > credible or self._spent > 2 * self._budget:
                self._tried.discard(key)
            else:
                self._prove(trial, credible)

    def _screened(self, candidate: Candidate) -> list[_Trial]:
        layout, preparation = candidate.layout, candidate.preparation
        rows, columns = self.data.sheet(layout.transposed).outline(preparation)
        is_final = not (preparation.top or preparation.drop_constant or preparation.extra)
        if not layout.has_rows(rows) or (is_final and not layout.has_columns(columns)):
            return []
        matrix = self.data.matrix(preparation)
        if matrix is None or not layout.has_columns(matrix.columns):
            return []
        if layout not in self._screens:
            self._screens[layout] = Screen(layout.side)
        copied = 0 if np.may_share_memory(matrix.values, self.data.upright.values) else matrix.values.size
        self._spend(self._screens[layout].work(matrix, candidate.scalings) + 1.5 * copied + _CALL)
        misfits = self._screens[layout](matrix, candidate.scalings)
        if preparation.missing == "pairwise":  # No matrix has those covariances, but the filled one is not far off.
            misfits = [replace(misfit, passed=misfit.distance < 0.7) for misfit in misfits]
        return [_Trial(candidate, *pair) for pair in zip(candidate.scalings, misfits, strict=True)]

    def _prove(self, trial: _Trial, credible: float) -> None:
        found = self._prepared(trial)
        readings = (
            [] if found is None else proved(trial.candidate.layout.side, found[1], _recipe(trial), self._charge_proof)
        )
        if found is None or not readings:
            self._failed.append(trial)
            return
        fits = [_fit(trial, reading, *found, None) for reading in readings]
        if trial.candidate.preparation.single_precision:
            whole = replace(trial.candidate, preparation=replace(trial.candidate.preparation, single_precision=False))
            exact = (self._prepared(replace(trial, candidate=whole)) or found)[1]
            fits = [replace(fit, exact=exact, accuracy="float32") for fit in fits]
        if fits[0].rarity <= credible:
            self.fits += [fit for fit in fits if fit.rarity <= credible]

    def _prepared(self, trial: _Trial) -> tuple[Matrix, Reference] | None:
        key = trial.candidate.preparation, trial.scaling
        matrix = self.data.matrix(key[0])
        if matrix is None:
            return None
        self._spend(4 * _CALL)
        if key not in self.references:
            self._spend(matrix.values.size * (1.5 + min(matrix.values.shape) / 300))
            self.references[key] = decompose(matrix, *key)
        reference = self.references[key]
        return None if reference is None else (matrix, reference)

    def _charge_proof(self) -> None:
        side = self.layouts[0].side
        self._spend(2 * sum(numbers.values.size for numbers in side.numbers.values()) + _CALL * (4 + side.width / 4))

    def _spend(self, work: float) -> None:
        self._spent += work
        self.advance(work / self._budget)


def search_both(first: Search, second: Search) -> None:
    """The side that is found first helps to find the other, and leaves it the time that it did not need."""
    first.run(second, 0.3)
    second.follow(first)
    second.run(first, 0.3)
    for side, other in ((first, second), (second, first)):
        side.follow(other)
        if not side.fits:
            side.run(other, 1.3 if other.fits else 0.7)
            side.allow_for_inaccuracy(other)
    first.follow(second)
    second.follow(first)


def _remoteness(trial: _Trial) -> tuple[float, float]:
    return max(trial.misfit.distance, 1e-9) * 1.5**trial.rarity, trial.rarity


def _recipe(trial: _Trial) -> Recipe:
    return Recipe(trial.candidate.preparation, trial.scaling)


def _fit(trial: _Trial, reading: Reading, matrix: Matrix, exact: Reference, accuracy: Accuracy | None) -> Fit:
    rarity = trial.rarity + reading.rarity + 1.0 * reading.recipe.is_rearranged
    return Fit(
        reading.recipe, rarity, reading.proof, trial.candidate.layout, matrix.rows, matrix.columns, exact, accuracy
    )
