"""The steps to try on a result, the likeliest first.

Recipes form a tree. A recipe's children add one step of a later kind in the registry: at the end, or, as a rarer
choice, before a step that it does not commute with. So each recipe is reached once, and the tree is explored by
rising rarity without ever being listed.
"""

import heapq
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, product
from typing import Any, NamedTuple

import numpy as np

from pcaparity.auditing.search.budget import CALL, Budget
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparer
from pcaparity.steps.clues import Clues
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.registry import STEPS
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.selection.columns import DropColumns
from pcaparity.steps.selection.constant import DropConstant
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.step import Aspect, Step, Steps
from pcaparity.steps.transforms.standardize import Standardize

# The scalings with their rarities. Those that need only means and sums of squares are screened together, and those
# that need each column sorted come later.
BY_MOMENTS = {
    Scaling("mean", "none"): 0.0,
    Scaling("mean", "sd"): 0.0,
    Scaling("none", "none"): 1.0,
    Scaling("none", "rms"): 1.2,
    Scaling("mean", "pareto"): 1.3,
    Scaling("none", "sd"): 1.5,
    Scaling("mean", "rms"): 2.0,
    Scaling("none", "pareto"): 2.5,
    Scaling("mean", "variance"): 2.5,
}
BY_SORTING = {
    Scaling("mean", "range"): 1.0,
    Scaling("mean", "iqr"): 1.1,
    Scaling("mean", "max"): 1.8,
    Scaling("min", "range"): 2.0,
    Scaling("median", "iqr"): 2.1,
    Scaling("none", "range"): 2.5,
    Scaling("none", "iqr"): 2.5,
    Scaling("none", "max"): 2.5,
    Scaling("mean", "length"): 2.5,
    Scaling("mean", "mad"): 2.5,
    Scaling("median", "mad"): 2.5,
}
OF_GENOTYPES = {Scaling("mean", "binomial"): 0.2, Scaling("mean", "patterson"): 0.6}
SCALING_RARITY = BY_MOMENTS | BY_SORTING | OF_GENOTYPES

_SORTING_DELAY = 1.05  # so that the logarithms come first
_PLACES = {kind: place for place, kind in enumerate(STEPS)}


@dataclass(frozen=True, eq=False)
class Template:
    """Steps that are expected together, in this order. Starting from them costs `rarity`."""

    steps: Steps = ()
    rarity: float = 0.0
    omitting: float = 0.4  # what it costs to do without one of them

    def steps_from(self, place: int) -> Steps:
        return self.steps and tuple(step for step in self.steps if _PLACES[type(step)] >= place)

    def has_in_order(self, first: Step, second: Step) -> bool:
        kinds = [type(step) for step in self.steps]
        return type(first) in kinds and type(second) in kinds[kinds.index(type(first)) :]


@dataclass(frozen=True, eq=False)
class Candidate:
    rarity: float
    placement: Placement
    steps: Steps
    by_sorting: bool = False


class _Branch(NamedTuple):
    """A recipe that may go on with the kinds of step from `place` on."""

    rarity: float
    placement: Placement
    template: Template
    steps: Steps
    place: int


def scalings_for(x: Prepared, *, by_sorting: bool) -> tuple[Scaling, ...]:
    if x.standardized:
        return () if by_sorting else (Scaling(), Scaling(center="none"))[: 1 + (x.pairwise is None)]
    is_weighted = x.weights is not None and x.weights.all()
    if x.pairwise is not None or is_weighted or x.projection != "centred":
        return () if by_sorting else (Scaling(), Scaling(scale="sd"))
    if by_sorting:
        return () if x.is_sparse else tuple(BY_SORTING)
    return (*BY_MOMENTS, *(OF_GENOTYPES if x.has_dosages else ()))


class Candidates:
    """A queue that does a small piece of work at each call, so that the search can stop and go on later."""

    def __init__(
        self, clues: Mapping[Placement, Clues], templates: Sequence[Template], preparer: Preparer, budget: Budget
    ) -> None:
        self._clues, self._preparer, self._budget = clues, preparer, budget
        self._queue: list[tuple[float, int, Callable[..., Candidate | None], tuple[Any, ...]]] = []
        self._serial = count(0, -1)  # The newest of equals comes first, while its tables are still at hand.
        self._seen: dict[Hashable, list[tuple[int, float]]] = {}
        for template, placement in reversed([*product(templates, clues)]):
            steps: Steps = (Transpose(),) if placement.transposed else ()
            is_unexpected = placement.transposed and not placement.side.tables and Transpose() not in template.steps
            rarity = template.rarity + placement.rarity + is_unexpected
            self._later(rarity, self._visit, _Branch(rarity, placement, template, steps, _PLACES[Transpose] + 1))

    @property
    def rank(self) -> float:
        """No recipe that is still to come is more usual than this."""
        return self._queue[0][0] if self._queue else np.inf

    def advance(self) -> Candidate | None:
        _, _, work, arguments = heapq.heappop(self._queue)
        return work(*arguments)

    def _later(self, rank: float, work: Callable[..., Candidate | None], *arguments: Any) -> None:
        heapq.heappush(self._queue, (rank, next(self._serial), work, arguments))

    def _table(self, steps: Steps) -> Prepared | None:
        preparation = self._preparer.prepare(steps, self._budget)
        return None if preparation is None else preparation.table

    def _visit(self, branch: _Branch) -> None:
        """Offer the recipe itself if its table has the result's shape, and each kind of step that could follow."""
        rarity, placement, template, steps, start = branch
        if self._is_repeat(branch, steps, rarity) or (x := self._table(steps)) is None:
            return
        wrong = placement.mismatch(x)
        own = without_last_scaling(steps)
        if not wrong:
            whole = rarity + template.omitting * len(template.steps_from(start))
            if len(own) == len(steps) and self._is_repeat(branch, _summary(x), whole):
                return
            self._later(whole, Candidate, whole, placement, own)
            self._later(whole + _SORTING_DELAY, Candidate, whole, placement, own, True)
        expected = {type(step): step for step in template.steps}
        last = _last_chance(wrong, x.gaps is not None, self._preparer.data.gaps is not None)
        if Aspect.COLUMNS in wrong and self._clues[placement].labels_give_genes(x):
            last = min(last, _PLACES[DropColumns])
        for place in range(start, last + 1):
            kind, parent = STEPS[place], _Branch(rarity, placement, template, steps, place)
            if kind in expected:
                self._later(rarity, self._insert, parent, 0.0, expected[kind], len(steps))
                rarity += template.omitting
            self._later(parent.rarity + kind.rarity, self._propose, parent)

    def _is_repeat(self, branch: _Branch, identity: Hashable, rarity: float) -> bool:
        """Whether a branch that is no rarer had this identity, and can go on with every kind that this one can."""
        earlier = self._seen.setdefault((branch.placement, branch.template.steps_from(branch.place), identity), [])
        is_repeat = any(place <= branch.place and other <= rarity for place, other in earlier)
        earlier += [] if is_repeat else [(branch.place, rarity)]
        return is_repeat

    def _propose(self, parent: _Branch) -> None:
        kind, x = STEPS[parent.place], self._table(parent.steps)
        self._budget.spend(CALL / 16)
        for rarity, step in kind.propose(x, self._clues[parent.placement]) if x else ():
            own = kind.rarity + rarity
            self._later(parent.rarity + own, self._insert, parent, own, step, len(parent.steps))

    def _insert(self, parent: _Branch, own: float, step: Step, at: int) -> None:
        """Visit the recipe with `step` at this place, and come back later for the next earlier place that differs."""
        steps = parent.steps
        blocker = next((i for i in reversed(range(at)) if not step.commutes_with(steps[i])), None)
        if blocker is not None and step.can_come_earlier:
            rarer = own + (0.0 if parent.template.has_in_order(step, steps[blocker]) else step.earlier_rarity)
            self._later(parent.rarity + rarer, self._insert, parent, rarer, step, blocker)
        steps = (*steps[:at], step, *steps[at:])
        self._visit(parent._replace(rarity=parent.rarity + own, steps=steps, place=parent.place + 1))


def _summary(x: Prepared) -> Hashable:
    """Enough to know the same table again. The screen needs these statistics anyway."""
    return x.identity, hash(x.statistics.mean.tobytes()), hash(x.statistics.spread.tobytes())


@cache
def _last_chance(wrong: Aspect, has_gaps: bool, had_gaps: bool) -> int:
    """The last place in the registry from which steps can still mend all that is `wrong`."""
    usable = [k for k in STEPS if has_gaps or Aspect.GAPS not in k.changes or (had_gaps and k.can_come_earlier)]
    places = (max(_PLACES[kind] for kind in usable if aspect in kind.changes) for aspect in wrong)
    return min(places, default=len(STEPS) - 1)


def without_last_scaling(steps: Steps) -> Steps:
    """Standardizing last is the PCA's own scaling, which every candidate is screened with."""
    return steps[:-1] if steps and isinstance(steps[-1], Standardize) else steps


def by_rule(steps: Steps, kept: int) -> Iterator[Steps]:
    """The same steps, with the columns that the labels gave chosen by each rule that could have given them."""
    if any(isinstance(step, DropColumns) and step.by_labels for step in steps):
        for rule in (DropConstant(), TopVariance(kept)):
            usual = exchanged(steps, (rule,), rule.cause)
            others = tuple(step for step in usual if step != rule)
            yield from ((*others[:at], rule, *others[at:]) for at in range(usual.index(rule), -1, -1))


def exchanged(own: Steps, other: Steps, cause: str) -> Steps:
    """`own` with its steps of one cause replaced by the other's, each before the first step that should follow it."""
    steps = [step for step in own if step.cause != cause]
    theirs = Template(other)
    for new in (step for step in other if step.cause == cause):
        follows = (
            theirs.has_in_order(new, step) or (not theirs.has_in_order(step, new) and _is_usually_before(new, step))
            for step in steps
        )
        steps.insert(next((at for at, does in enumerate(follows) if does), len(steps)), new)
    return tuple(steps)


def usual_place(kind: type[Step], steps: Steps) -> int:
    """After the last of the steps that usually come before it."""
    return max((at + 1 for at, step in enumerate(steps) if _PLACES[type(step)] < _PLACES[kind]), default=0)


def _is_usually_before(first: Step, second: Step) -> bool:
    return _PLACES[type(first)] < _PLACES[type(second)]
