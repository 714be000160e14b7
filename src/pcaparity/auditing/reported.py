"""One result as plain arrays, with how far rounding may have moved each number."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pcaparity.auditing.conventions.forms import FORMS
from pcaparity.comparison.lineup.excerpts import bits_shown
from pcaparity.numerics.blocks import Floats
from pcaparity.result import Excerpt, PCAResult, Precision, Route
from pcaparity.steps.clues import Rounded
from pcaparity.steps.prepared import Positions

TABLES = ("loadings", "scores")

_UNROUNDED = 1e-9  # A column with less relative rounding than this says more than any search could match by chance.
COUNTED_ROWS = 50  # More cells than these are far from independent.


@dataclass(frozen=True, eq=False)
class Reported:
    """`quantities` has those keys of FORMS that the result holds. `places` are the components that it says they are."""

    quantities: dict[str, Rounded]
    precision: Precision
    route: Route | None
    places: Positions
    excerpts: Mapping[str, Excerpt]
    center: Floats | None

    @classmethod
    def of(cls, result: PCAResult) -> Reported:
        quantities = {}
        for name in FORMS:
            if (held := getattr(result, name)) is not None:
                rounding = result.rounding.get(name)
                values = np.atleast_2d(held.to_numpy())
                quantities[name] = Rounded(values, None if rounding is None else np.atleast_2d(rounding))
        places = np.array(result.places or range(max(held.width for held in quantities.values())))
        center = None if result.center is None or "loadings" in result.excerpts else result.center.to_numpy()
        return cls(quantities, result.precision, result.route, places, result.excerpts, center)

    def with_quantities(self, **changes: Rounded) -> Reported:
        return replace(self, quantities=self.quantities | changes)

    def take(self, components: Positions | slice) -> Reported:
        taken = {quantity: held.take(np.s_[:, components]) for quantity, held in self.quantities.items()}
        return replace(self, quantities=taken, places=self.places[: max(held.width for held in taken.values())])

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.precision).eps)

    @property
    def tables(self) -> dict[str, Rounded]:
        """The loadings and the scores."""
        return {name: self.quantities[name] for name in TABLES if name in self.quantities}

    @property
    def whole_tables(self) -> dict[str, Rounded]:
        return {name: table for name, table in self.tables.items() if name not in self.excerpts}

    @property
    def has_leading_components(self) -> bool:
        return bool(self.places[-1] == len(self.places) - 1)

    @property
    def spectrum(self) -> Rounded | None:
        return self.quantities.get("sdev") or self.quantities.get("proportions")

    @property
    def width(self) -> int:
        return max(held.width for held in self.quantities.values())

    def length(self, table: str) -> int | None:
        """How many variables the loadings have, or how many rows the scores, if that is known."""
        if table in self.excerpts:
            return self.excerpts[table].length
        return len(self.quantities[table].values) if table in self.quantities else None

    @cached_property
    def bits(self) -> float:
        """Roughly how much the numbers say: a wrong recipe fits them by chance once in 2**bits."""
        held = [*self.tables.values(), *filter(None, [self.spectrum])]
        if any(numbers.relative_error.min() < _UNROUNDED for numbers in held):
            return np.inf
        first = (numbers.take(slice(COUNTED_ROWS)) for numbers in held)
        return sum(bits_shown(numbers.values, numbers.rounding) for numbers in first if numbers.rounding is not None)
