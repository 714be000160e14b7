"""A recipe that gives a result, with its proof."""

from dataclasses import dataclass, replace
from functools import cached_property

from pcaparity.auditing.proof.allowances import Inaccuracy
from pcaparity.auditing.proof.proof import Proof
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparation
from pcaparity.comparison.outcome import Comparison
from pcaparity.steps.prepared import Prepared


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

    @property
    def side(self) -> Reported:
        return self.placement.side

    @property
    def table(self) -> Prepared:
        return self.preparation.table

    @cached_property
    def error(self) -> Comparison:
        """The result, with no allowance made for its solver, against the accurate answer."""
        if self.inaccuracy is None:
            return self.proof.comparison
        return replace(self.proof, side=self.proof.side if self.recipe.rotation else self.side).against(self.exact)
