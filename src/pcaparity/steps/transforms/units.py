"""Some columns, or all, in other units."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.steps.transforms.factors import Factors, describe_factors, factors_code, per_column, read_factors

_POWERS_OF_TEN = (10.0, 100.0, 1e3, 1e6, 0.1, 0.01, 1e-3, 1e-6)


@dataclass(frozen=True)
class Units(Step):
    """Without `factors`, every column is multiplied by `overall`."""

    factors: Factors = ()
    overall: float = 1.0

    cause = "units"
    omitted = "kept the data's units"
    rarity = 1.7
    changes = Aspect.VALUES
    depends = Aspect.NOTHING
    can_come_earlier = False

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        yield from ((rarity, cls(factors)) for rarity, factors in read_factors(x, clues))
        yield 1.0, cls(overall=_POWERS_OF_TEN[0])

    def apply(self, x: Prepared) -> Prepared | None:
        factors = per_column(x, self.factors) * self.overall
        return None if x.is_sparse or (factors == 1).all() else x.with_values(x.values * factors)

    def describe(self, x: Prepared) -> str:
        return (
            f"multiplied {describe_factors(x, self.factors) if self.factors else f'every column by {self.overall:g}'}"
        )

    def code(self, x: Prepared) -> Iterator[CodePair]:
        yield from factors_code(x, self.factors) if self.factors else [assign("x", f"x * {number(self.overall)}")]

    def multiples(self) -> Iterator[tuple[float, Self, float]]:
        if self.factors:
            yield 0.0, self, 1.0
        else:
            yield from ((0.0, type(self)(overall=power), power / self.overall) for power in _POWERS_OF_TEN)
