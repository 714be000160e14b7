"""One result as plain arrays, with how far rounding may have moved each number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pcaparity.auditing.forms import FORMS
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult, Precision, Route

VECTORS = ("loadings", "scores")


@dataclass(frozen=True, eq=False)
class Numbers:
    """A table with one column a component. Variances and proportions are one row."""

    values: Floats
    rounding: Floats | None = None

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def bounds(self) -> Floats:
        """The rounding, even if there is none."""
        return np.broadcast_to(0.0, self.values.shape) if self.rounding is None else self.rounding

    @cached_property
    def sizes(self) -> Floats:
        return column_norms(self.values)

    @cached_property
    def slack(self) -> Floats:
        """How far rounding may have moved each column."""
        return np.zeros(self.width) if self.rounding is None else column_norms(self.rounding)

    @cached_property
    def blur(self) -> Floats:
        """The same as a share of the column's length; infinite for a column that says nothing."""
        return np.where(self.sizes > 0, self.slack / self.sizes, np.inf)

    def take(self, index: Any) -> "Numbers":
        return Numbers(self.values[index], None if self.rounding is None else self.rounding[index])


@dataclass(frozen=True, eq=False)
class Side:
    """`numbers` has the keys of FORMS that the result holds."""

    numbers: dict[str, Numbers]
    precision: Precision
    route: Route | None

    @classmethod
    def of(cls, result: PCAResult) -> "Side":
        numbers = {}
        for quantity in FORMS:
            if (held := getattr(result, quantity)) is not None:
                rounding = result.rounding.get(quantity)
                numbers[quantity] = Numbers(
                    np.atleast_2d(held.to_numpy()), None if rounding is None else np.atleast_2d(rounding)
                )
        return cls(numbers, result.precision, result.route)

    def with_numbers(self, **changes: Numbers) -> "Side":
        return replace(self, numbers=self.numbers | changes)

    def take(self, components: Positions | slice) -> "Side":
        return self.with_numbers(**{q: told.take(np.s_[:, components]) for q, told in self.numbers.items()})

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.precision).eps)

    @property
    def vectors(self) -> dict[str, Numbers]:
        return {quantity: self.numbers[quantity] for quantity in VECTORS if quantity in self.numbers}

    @property
    def spectrum(self) -> Numbers | None:
        return self.numbers.get("sdev") or self.numbers.get("proportions")

    @property
    def width(self) -> int:
        return max(numbers.width for numbers in self.numbers.values())

    def length(self, quantity: str) -> int | None:
        """How many variables the loadings have, or how many rows the scores."""
        return len(self.numbers[quantity].values) if quantity in self.numbers else None

    @cached_property
    def bits(self) -> float:
        """Roughly how much the numbers say: a wrong recipe fits them by chance once in 2**bits."""
        told = [*self.vectors.values(), *filter(None, [self.spectrum])]
        if any(numbers.blur.min() < 1e-9 for numbers in told):
            return np.inf
        # A plausible recipe is often within a tenth of the right one without being it.
        odds = [0.1 * np.abs(n.values[:50]) / n.rounding[:50] for n in told if n.rounding is not None]
        return float(sum(np.log2(ratio[ratio > 1]).sum() for ratio in odds))
