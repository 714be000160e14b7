"""Carrying out steps on the data, and keeping what both sides' searches may need again."""

from collections.abc import Hashable
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from pcaparity.auditing.proof.recomputed import Recomputed, components_to_compute, recompute
from pcaparity.auditing.search.budget import CALL, Budget
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Steps

_KEPT_CELLS = 30_000_000
_KEPT_TABLES = 3.5  # times the data's cells, if that is more


@dataclass(frozen=True, eq=False)
class Preparation:
    """`tables` has the data, and then what each step made of it."""

    steps: Steps
    tables: tuple[Prepared, ...]
    before: Preparation | None = None  # held so that the preparer's weak references to it stay valid

    @property
    def table(self) -> Prepared:
        return self.tables[-1]


class Preparer:
    """`components` is how many the results need, at most."""

    def __init__(self, data: Prepared, components: int) -> None:
        self.data, self.components = data, components
        self._latest: dict[Steps, Preparation] = {}
        self._alive: WeakValueDictionary[Steps, Preparation] = WeakValueDictionary()
        self._cells = 0
        self._impossible: set[Steps] = set()
        self._recomputed: dict[Hashable, list[tuple[Prepared, Recomputed | None]]] = {}

    def prepare(self, steps: Steps, budget: Budget) -> Preparation | None:
        """None if a step is impossible, or would change nothing."""
        if not steps:
            return Preparation((), (self.data,))
        if steps in self._impossible:
            return None
        if (made := self._latest.pop(steps, None)) is None:
            if (made := self._alive.get(steps) or self._make(steps, budget)) is None:
                self._impossible.add(steps)
                return None
            self._alive[steps] = made
            self._cells += made.table.values.size
        self._latest[steps] = made
        while self._cells > max(_KEPT_CELLS, _KEPT_TABLES * self.data.values.size) and len(self._latest) > 1:
            self._cells -= self._latest.pop(next(iter(self._latest))).table.values.size
        return made

    def recompute(self, x: Prepared, scaling: Scaling, budget: Budget) -> Recomputed | None:
        """Steps that make the same table share one answer, which is how the verdict knows that they do."""
        alike = self._recomputed.setdefault((scaling, x.identity), [])
        budget.spend(4 * CALL)
        for known, recomputed in alike:
            if _have_same_values(known, x):
                return recomputed
        k = components_to_compute(x, self.components)
        budget.spend(x.values.size * (k or 1.5 + min(x.shape) / 300) + (0 if x.pairwise is None else 8 * CALL))
        alike.append((x, recompute(x, scaling, k)))
        return alike[-1][1]

    def _make(self, steps: Steps, budget: Budget) -> Preparation | None:
        before = self.prepare(steps[:-1], budget)
        if before is None:
            return None
        budget.spend(CALL / 4)
        table = steps[-1].apply(before.table)
        if table is None:
            return None
        if table.is_sparse or not np.may_share_memory(table.values, before.table.values):
            budget.spend(steps[-1].work * table.values.size)
        return Preparation(steps, (*before.tables, table), before)


def _have_same_values(x: Prepared, y: Prepared) -> bool:
    """For tables of one shape: whether their columns have the same spread, and the same sum under uneven weights."""
    if x is y:
        return True
    if not np.allclose(x.statistics.spread, y.statistics.spread, rtol=1e-14, atol=0):
        return False
    weights = np.sin(np.arange(len(x.rows)))[:, None] + 1
    return np.allclose(x.transposed_times(weights), y.transposed_times(weights), rtol=1e-14, atol=0)
