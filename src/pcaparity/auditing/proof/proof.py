"""The proof: a result, put back into prcomp's form and order, must pass `compare` against the recomputed answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.comparison.compare import compare_results
from pcaparity.comparison.outcome import Comparison
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult
from pcaparity.steps.prepared import Mask, Positions


@dataclass(frozen=True, eq=False)
class Proof:
    """`places` are the recomputed components that the side holds, and `factors` what its forms multiplied them by."""

    side: Reported
    recomputed: Recomputed
    places: Positions
    factors: dict[str, Floats]

    @cached_property
    def comparison(self) -> Comparison:
        return self.against(self.recomputed)

    @property
    def verified(self) -> int:
        """How many of the side's own components were."""
        return len({f"PC{place + 1}" for place in self.places} & set(self.comparison.verified))

    @property
    def holds(self) -> bool:
        return self.comparison.ok and self.verified > 0

    @property
    def _width(self) -> int:
        return int(self.places.max()) + 1

    def against(self, recomputed: Recomputed) -> Comparison:
        return compare_results(self.as_prcomp, recomputed.result(self._width), derive=False)

    @cached_property
    def as_prcomp(self) -> PCAResult:
        """The side as prcomp would report it. The recomputed answer fills in the components and lines that it skips."""
        tables: dict[str, Any] = {}
        rounding = {}
        for quantity, held in self.side.quantities.items():
            whole = self.recomputed.table(quantity, self._width)
            places, factors = self.places[: held.width], self.factors[quantity]
            # A form that divides by the sdev cannot be undone on a null component.
            is_null = np.abs(self.recomputed.values_at(places)) < self.recomputed.null_sdev
            usable = (places < whole.shape[1]) & np.isfinite(factors) & (factors != 0)
            usable &= ~is_null | (factors == factors[0])
            tables[quantity] = _placed(held.values, factors, places, usable, whole)
            if held.rounding is not None:
                rounding[quantity] = _placed(held.rounding, np.abs(factors), places, usable, np.zeros_like(whole))
            if (shown := self.recomputed.shown.get(quantity)) is not None:
                rest = self.recomputed.whole(quantity)[:, : tables[quantity].shape[1]]
                signs = np.where((tables[quantity] * rest[shown]).sum(axis=0) < 0, -1.0, 1.0)
                tables[quantity] = _among(tables[quantity], shown, rest * signs)
                rounding[quantity] = _among(rounding.get(quantity, 0.0), shown, np.zeros_like(rest))
        # An eigensolver's small components are not excused unseen: with the data, its round-off can be proved.
        route = self.side.route if self.side.route == "svd" else None
        return PCAResult(
            **tables, rounding=rounding, n_obs=self.recomputed.n, route=route, precision=self.side.precision
        )


def _placed(values: Floats, factors: Floats, places: Positions, usable: Mask, whole: Floats) -> Floats:
    if usable.all() and (places == np.arange(len(places))).all():
        return values if (factors == 1).all() else values / factors
    table = whole[:, : places.max() + 1].copy()
    table[:, places[usable]] = values[:, usable] / factors[usable]
    return table


def _among(lines: Floats | float, shown: Positions, rest: Floats) -> Floats:
    rest[shown] = lines
    return rest
