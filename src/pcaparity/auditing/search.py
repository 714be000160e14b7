"""Finding the recipes that reproduce one result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pcaparity.auditing.accuracy import suspects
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

# Work is counted in cells screened, so that the same input always gets the same search.
_LEAST_BUDGET = 40_000_000
_BUDGET_IN_TABLES = 8
_CALL = 40_000  # what a screening costs beside its cells
_DECOMPOSITION = 2  # in screenings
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
        """The result against the accurate answer."""
        if self.proof.reference is self.exact and self.accuracy is None:
            return self.proof.comparison
        return replace(self.proof, side=self.proof.side if self.recipe.varimax else self.layout.side).against(
            self.exact
        )


@dataclass(frozen=True, eq=False)
class _Trial:
    candidate: Candidate
    scaling: Scaling
    distance: float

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
    exhausted: bool = True  # whether it ran out of recipes, and not of time
    _failed: list[_Trial] = field(default_factory=list)
    _tried: set[tuple[int, Preparation, tuple[Scaling, ...]]] = field(default_factory=set)
    _screens: dict[int, Screen] = field(default_factory=dict)
    _spent: float = 0.0

    @property
    def ruled_out(self) -> list[Recipe]:
        return [Recipe(trial.candidate.preparation, trial.scaling) for trial in self._failed]

    @property
    def bits(self) -> float:
        return self.layouts[0].side.bits

    @property
    def _budget(self) -> float:
        budget = max(_LEAST_BUDGET, _BUDGET_IN_TABLES * self.data.upright.values.size)
        return budget * (_THOROUGH if self.thorough else 1)

    def run(self, other: "Search", share: float) -> None:
        """Spend a share of the budget, starting near what the `other` side was found to be.

        Stop at the first fit; but few digits can fit several recipes, so then look a little further.
        """
        hint = next((fit.recipe.preparation for fit in other.likeliest()), Preparation())
        limit, budget = self._most_rarity, self._spent + share * self._budget
        for candidate in candidates(self.layouts, self.data, hint):
            if self.fits and self.bits == np.inf:
                return
            if self.fits:
                limit = min(limit, min(fit.rarity for fit in self.fits) + 1)
                budget = min(budget, self._spent + self._budget / 8)
            if candidate.rank > limit or self._spent > budget:
                self.exhausted = self._spent <= budget
                break
            self._attempt(candidate, self._most_rarity)
        else:
            self.exhausted = True

    def follow(self, other: "Search") -> None:
        """Try the other side's recipes here, whole and one axis at a time: they may fit as well as what was found."""
        own = [fit.recipe.preparation for fit in self.likeliest()]
        for fit in other.likeliest():
            theirs = fit.recipe.preparation
            mixed = [replace(p, **choice) for p in own for choice in choices(theirs, transposed=p.transposed)]
            for preparation in filter(is_sensible, [theirs, *(p for p in mixed if p not in own)]):
                wanted = {fit.recipe.scaling, *(mine.recipe.scaling for mine in self.likeliest())}
                for by_order in (False, True):
                    scalings = scalings_after(preparation, by_order=by_order)
                    if not wanted.isdisjoint(scalings):
                        self._attempt_anywhere(preparation, scalings, fit.rarity)

    def closest(self) -> Fit | None:
        """The recipe that came nearest, though it failed."""
        for trial in self._near_misses()[:1]:
            if (found := self._prepared(trial)) is not None and self._failed:
                matrix, reference = found
                reading = nearest(trial.candidate.layout.side, reference, _recipe(trial))
                return _fit(trial, reading, matrix, reference, None)
        return None

    @property
    def _most_rarity(self) -> float:
        """The rarer a recipe, the more digits it takes to tell it from a coincidence."""
        return 0.5 + self.bits / 4

    def likeliest(self) -> list[Fit]:
        distinct = {
            (fit.recipe.preparation, fit.recipe.scaling): fit for fit in sorted(self.fits, key=lambda f: -f.rarity)
        }
        return sorted(distinct.values(), key=lambda fit: fit.rarity)[:3]

    def _attempt_anywhere(self, preparation: Preparation, scalings: tuple[Scaling, ...], rarity: float) -> None:
        for layout in self.layouts:
            if layout.transposed == preparation.transposed:
                self._attempt(Candidate(rarity, rarity, layout, preparation, scalings), np.inf)

    def _attempt(self, candidate: Candidate, most_rarity: float) -> None:
        key = id(candidate.layout), candidate.preparation, candidate.scalings
        if key in self._tried:
            return
        self._tried.add(key)
        self._spend(_CALL / 8)
        matrix = self._matrix(candidate)
        if matrix is None:
            return
        self._spend(matrix.values.size + _CALL)
        for scaling, misfit in zip(candidate.scalings, self._screened(candidate, matrix), strict=True):
            trial = _Trial(candidate, scaling, misfit.distance)
            affordable = self._spent < 2 * self._budget
            if not (misfit.passed and affordable and self._prove(trial, most_rarity)):
                self._failed.append(trial)

    def _matrix(self, candidate: Candidate) -> Matrix | None:
        layout, preparation = candidate.layout, candidate.preparation
        rows, columns = self.data.sheet(layout.transposed).outline(preparation)
        final = not (preparation.top or preparation.drop_constant or preparation.extra)
        if not layout.has_rows(rows) or (final and not layout.has_columns(columns)):
            return None
        matrix = self.data.matrix(preparation)
        return matrix if matrix is not None and layout.has_columns(matrix.columns) else None

    def _screened(self, candidate: Candidate, matrix: Matrix) -> list[Misfit]:
        if id(candidate.layout) not in self._screens:
            self._screens[id(candidate.layout)] = Screen(candidate.layout.side)
        misfits = self._screens[id(candidate.layout)](matrix, candidate.scalings)
        if candidate.preparation.missing == "pairwise":  # no one matrix has those covariances
            return [Misfit(misfit.distance < 0.5, misfit.distance) for misfit in misfits]
        return misfits

    def _prepared(self, trial: _Trial) -> tuple[Matrix, Reference] | None:
        key = trial.candidate.preparation, trial.scaling
        matrix = self.data.matrix(key[0])
        assert matrix is not None
        self._spend(4 * _CALL)
        if key not in self.references:
            self._spend(_DECOMPOSITION * matrix.values.size * (1 + min(matrix.values.shape) / 500))
            self.references[key] = decompose(matrix, *key)
        reference = self.references[key]
        return None if reference is None else (matrix, reference)

    def _prove(self, trial: _Trial, most_rarity: float) -> bool:
        if trial.rarity > most_rarity or (found := self._prepared(trial)) is None:
            return False
        side = trial.candidate.layout.side
        accuracy: Accuracy | None = "float32" if side.precision == "float32" else None
        readings = proved(side, found[1], _recipe(trial), self._charge_proof)
        fits = [_fit(trial, reading, *found, accuracy) for reading in readings]
        fits = [fit for fit in fits if fit.rarity <= most_rarity]
        self.fits += fits
        return any(fit.proof.holds for fit in fits)

    def _near_misses(self) -> list[_Trial]:
        """The nearest first; then the usual ones, since round-off can leave nothing near."""
        nearest_first = sorted(
            self._failed, key=lambda trial: (max(trial.distance, 1e-9) * 1.5**trial.rarity, trial.rarity)
        )
        usual = sorted(self._failed, key=lambda trial: trial.rarity)
        return list(dict.fromkeys([*nearest_first[:2], *usual[:3], *nearest_first[2:12]]))

    def allow_for_inaccuracy(self) -> None:
        budget = self._spent + self._budget / 2
        for trial in self._near_misses():
            if self.fits or self._spent > budget:
                return
            if (found := self._prepared(trial)) is not None:
                for accuracy, side, inexact in suspects(trial.candidate.layout.side, found[1]):
                    readings = proved(side, inexact, _recipe(trial), self._charge_proof)
                    self.fits += [
                        _fit(trial, r, *found, accuracy) for r in readings if not (r.recipe.order or r.recipe.varimax)
                    ]

    def _charge_proof(self) -> None:
        side = self.layouts[0].side
        self._spend(sum(numbers.values.size for numbers in side.numbers.values()) + _CALL * (4 + side.width / 4))

    def _spend(self, work: float) -> None:
        self._spent += work
        self.advance(work / self._budget)


def search_both(first: Search, second: Search) -> None:
    """Whichever side is found first helps to find the other, so neither spends all its time before the other's turn."""
    first.run(second, 0.25)
    second.follow(first)
    second.run(first, 0.25)
    for side, other in ((first, second), (second, first)):
        side.follow(other)
        if not side.fits:
            side.run(other, 0.75)
            side.allow_for_inaccuracy()
    first.follow(second)
    second.follow(first)


def _recipe(trial: _Trial) -> Recipe:
    return Recipe(trial.candidate.preparation, trial.scaling)


def _fit(trial: _Trial, reading: Reading, matrix: Matrix, exact: Reference, accuracy: Accuracy | None) -> Fit:
    rarity = trial.rarity + reading.rarity + 1.0 * bool(reading.recipe.order or reading.recipe.varimax)
    return Fit(
        reading.recipe, rarity, reading.proof, trial.candidate.layout, matrix.rows, matrix.columns, exact, accuracy
    )
