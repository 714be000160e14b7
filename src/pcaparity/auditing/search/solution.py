"""A recipe that gives a result, with its proof."""

from dataclasses import dataclass, replace
from functools import cached_property

from pcaparity.auditing.proof.allowances import Inaccuracy
from pcaparity.auditing.proof.proof import Proof
from pcaparity.auditing.proof.readings import multiples_of
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.proof.relabelling import Mislabelling
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparation
from pcaparity.comparison.outcome import Comparison
from pcaparity.steps.prepared import Positions, Prepared


@dataclass(frozen=True, eq=False)
class Solution:
    """`exact` is the accurate answer. The recipe's steps are multiples of those of the `preparation`."""

    recipe: Recipe
    rarity: float
    proof: Proof
    placement: Placement
    preparation: Preparation
    exact: Recomputed
    inaccuracy: Inaccuracy | None = None
    mislabelled: tuple[Mislabelling, ...] = ()
    own: Solution | None = None  # as found from its own table, if this one starts from the other side's

    @property
    def side(self) -> Reported:
        return self.placement.side

    @property
    def table(self) -> Prepared:
        return self.preparation.table

    @property
    def factor(self) -> float:
        """What the recipe's steps multiply the table of the `exact` answer by. The divisor of an sd is left aside."""
        own = self.own or self
        searched = Recipe(own.preparation.steps, replace(own.recipe.scaling, ddof=1))
        return next(
            factor for factor, _, recipe in multiples_of(searched, self.exact.n) if recipe.steps == own.recipe.steps
        )

    @property
    def shown_rows(self) -> Positions:
        """The rows of the data that it has scores for, or would have."""
        return self.table.rows[self.placement.shown(self.table).get("scores", slice(None))]

    @property
    def learnt_rows(self) -> Positions:
        return self.table.rows if self.table.weights is None else self.table.rows[self.table.weights > 0]

    def by_steps(self, preparation: Preparation) -> Solution:
        """The same solution, by other steps that make the same table. Those that it keeps keep their multiples."""
        multiples = dict(zip(self.preparation.steps, self.recipe.steps, strict=True))
        steps = tuple(multiples.get(step, step) for step in preparation.steps)
        return replace(self, recipe=replace(self.recipe, steps=steps), preparation=preparation)

    @cached_property
    def error(self) -> Comparison:
        """The result, with no allowance made for its solver, against the accurate answer."""
        if self.inaccuracy is None:
            return self.proof.comparison
        side, exact = (
            self.proof.side if self.recipe.rotation else self.side,
            self.exact.showing(self.placement.shown(self.table)),
        )
        return replace(self.proof, side=side, recomputed=exact if side.excerpts else self.proof.recomputed).against(
            exact
        )
