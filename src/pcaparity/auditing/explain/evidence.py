"""What the verdict is drawn from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pcaparity.auditing.conventions.forms import form
from pcaparity.auditing.conventions.libraries import Library
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.search.preparing import Preparation
from pcaparity.auditing.search.search import Search
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.tables.relation import Ancestry, TableRelation
from pcaparity.auditing.tables.standardized import with_earlier_scaling
from pcaparity.auditing.tables.unlabelled import reordered
from pcaparity.auditing.thresholds import BITS_TO_BE_CLOSER, MUCH_CLOSER
from pcaparity.comparison.outcome import Comparison
from pcaparity.tools import Tool


@dataclass(frozen=True, eq=False)
class Searched:
    """A result, and the search for its recipe. `ancestry` makes its table from the other side's, if known steps do."""

    given: Given
    search: Search
    ancestry: Ancestry | None = None
    may_be_scaled: bool = False  # whether its own table may have had a scaling that the other's has not

    @property
    def name(self) -> str:
        return self.given.name

    def solutions(self, *, other_whitens: bool = False) -> list[Solution]:
        found = _closest(_with_most_loadings(self.search.solutions))
        found = [solution for solution in found if not solution.placement.result.unidentified] or found
        if self.ancestry is not None:
            found = [_from_ancestor(solution, self.ancestry) for solution in found]
        elif self.may_be_scaled:
            found = [*map(with_earlier_scaling, found)]
        result = self.given.result
        if result.scores is None and (result.whitened or (other_whitens and result.whitened is not None)):
            # A fitted model holds no scores, but says whether it would whiten them.
            scores = form("scores", "whitened", "n - 1") if result.whitened else form("scores", "plain")
            return [replace(solution, recipe=replace(solution.recipe, scores=scores)) for solution in found]
        return found

    def likeliest(self) -> Solution | None:
        ranked = sorted(self.solutions(), key=lambda s: (self.given.origin.contradicts(s.recipe), s.rarity))
        return next((solution for solution in ranked if solution.proof.holds), None)


@dataclass(frozen=True, eq=False)
class Solved:
    """A result, and the recipe that the verdict takes for it."""

    given: Given
    solution: Solution

    @property
    def pipelines(self) -> list[Library]:
        return self.given.origin.pipelines(self.solution.recipe)

    @property
    def tool(self) -> Tool | None:
        """As its format states, or else as its one pipeline suggests."""
        return self.given.result.tool or (self.pipelines[0].tool if len(self.pipelines) == 1 else None)

    @property
    def name(self) -> str:
        return self.given.name


@dataclass(frozen=True, eq=False)
class Investigation:
    """`direct` compares A with B as they stand. B is R's prcomp of the data if `against_prcomp`.

    Where each side has its own table, `tables` says how their cells differ, beyond any known steps.
    """

    a: Searched
    b: Searched
    direct: Callable[[], Comparison]
    against_prcomp: bool
    tables: TableRelation | None = None

    @property
    def reorderings(self) -> tuple[str, ...]:
        """Where there are any, `direct` holds the wrong lines against each other."""
        return reordered(self.b.search.preparer.data)


def _from_ancestor(solution: Solution, ancestry: Ancestry) -> Solution:
    own, earlier, scaling = solution.preparation, ancestry.preparation, solution.recipe.scaling
    if ancestry.scaling is not None:
        if own.steps or scaling.center != "mean":
            return solution  # A recipe has no place for a scaling in the middle, so it keeps to its own table.
        scaling = replace(ancestry.scaling, center="mean") if scaling.scale == "none" else scaling
    whole = Preparation((*earlier.steps, *own.steps), (*earlier.tables[:-1], *own.tables))
    recipe = replace(solution.recipe, steps=(*earlier.steps, *solution.recipe.steps), scaling=scaling)
    return replace(solution, recipe=recipe, preparation=whole, own=solution)


def _with_most_loadings(solutions: list[Solution]) -> list[Solution]:
    """Loadings of zero mark variables that were left out only if they cannot be those of constant ones."""
    most = max((solution.side.length("loadings") or 0 for solution in solutions), default=0)
    return [solution for solution in solutions if solution.side.length("loadings") in (None, most)]


def _closest(solutions: list[Solution]) -> list[Solution]:
    """The tolerance of an inexact result can admit a wrong recipe beside the right one, which fits much better."""
    is_inexact = any(solution.inaccuracy or solution.side.precision == "float32" for solution in solutions)
    if not is_inexact or solutions[0].side.bits < BITS_TO_BE_CLOSER or len({s.exact for s in solutions}) == 1:
        return solutions
    errors = {s.exact: 10 ** -(s.error.digits or 0) for s in reversed(solutions)}  # of each one's likeliest reading
    return [solution for solution in solutions if errors[solution.exact] < MUCH_CLOSER * min(errors.values())]
