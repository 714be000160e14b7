"""One result as plain arrays, with how far rounding may have moved each number."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pcaparity.auditing.conventions.forms import FORMS
from pcaparity.result import PCAResult, Precision, Route
from pcaparity.steps.clues import Rounded
from pcaparity.steps.prepared import Positions

TABLES = ("loadings", "scores")

_UNROUNDED = 1e-9  # A column with less relative rounding than this says more than any search could match by chance.
_PLAUSIBLE_ERROR = 0.1  # A plausible recipe is often within this share of the right one without being it.
_COUNTED_ROWS = 50  # More cells than these are far from independent.


@dataclass(frozen=True, eq=False)
class Reported:
    """`quantities` has those keys of FORMS that the result holds."""

    quantities: dict[str, Rounded]
    precision: Precision
    route: Route | None

    @classmethod
    def of(cls, result: PCAResult) -> "Reported":
        quantities = {}
        for name in FORMS:
            if (held := getattr(result, name)) is not None:
                rounding = result.rounding.get(name)
                values = np.atleast_2d(held.to_numpy())
                quantities[name] = Rounded(values, None if rounding is None else np.atleast_2d(rounding))
        return cls(quantities, result.precision, result.route)

    def with_quantities(self, **changes: Rounded) -> "Reported":
        return replace(self, quantities=self.quantities | changes)

    def take(self, components: Positions | slice) -> "Reported":
        return self.with_quantities(**{q: held.take(np.s_[:, components]) for q, held in self.quantities.items()})

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.precision).eps)

    @property
    def tables(self) -> dict[str, Rounded]:
        """The loadings and the scores."""
        return {name: self.quantities[name] for name in TABLES if name in self.quantities}

    @property
    def spectrum(self) -> Rounded | None:
        return self.quantities.get("sdev") or self.quantities.get("proportions")

    @property
    def width(self) -> int:
        return max(held.width for held in self.quantities.values())

    def length(self, table: str) -> int | None:
        """How many variables the loadings have, or how many rows the scores."""
        return len(self.quantities[table].values) if table in self.quantities else None

    @cached_property
    def bits(self) -> float:
        """Roughly how much the numbers say: a wrong recipe fits them by chance once in 2**bits."""
        held = [*self.tables.values(), *filter(None, [self.spectrum])]
        if any(numbers.relative_error.min() < _UNROUNDED for numbers in held):
            return np.inf
        first = (numbers.take(slice(_COUNTED_ROWS)) for numbers in held)
        odds = [_PLAUSIBLE_ERROR * np.abs(n.values) / n.rounding for n in first if n.rounding is not None]
        return float(sum(np.log2(ratio[ratio > 1]).sum() for ratio in odds))
