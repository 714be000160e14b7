"""What every step provides."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from enum import Flag, auto
from functools import cache
from typing import ClassVar, Self

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling


class Aspect(Flag):
    """What a step can change about a table, or depend on."""

    NOTHING = 0
    ROWS = auto()  # which rows there are
    COLUMNS = auto()  # which columns there are
    VALUES = auto()
    GAPS = auto()  # whether cells are missing


class Step(ABC):
    """A frozen value, and the only code that knows what the step means.

    Rarity orders the audit's search: 0 is what nearly everyone does, and each 1 is a further step away from that.
    """

    cause: ClassVar[str]  # what the audit calls a difference in this step
    omitted: ClassVar[str]  # the words for a side without it; they may use {rows} and {columns}
    rarity: ClassVar[float]  # of its most usual variant
    changes: ClassVar[Aspect]
    depends: ClassVar[Aspect]
    can_come_earlier: ClassVar[bool] = True  # than its usual place
    earlier_rarity: ClassVar[float] = 0.25  # for each step that it then comes before
    work: ClassVar[float] = 1.5  # what applying it costs for each cell, where a product with the table costs 1
    only_selects: ClassVar[bool] = False  # whether it leaves each cell that it keeps where and as it was
    is_estimated: ClassVar[bool] = False  # whether its `parameter` comes from the data, so that it is always fitted
    any_multiple: ClassVar[str] = ""  # the words for a result that cannot tell its `multiples` apart
    degree: ClassVar[float] = 1  # multiplying the input by c multiplies the output by c**degree; NaN if by no constant

    @classmethod
    @abstractmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterable[tuple[float, Self]]:
        """The variants that are worth trying on `x`, each with how much rarer it is than the most usual one."""

    @abstractmethod
    def apply(self, x: Prepared) -> Prepared | None:
        """None if the step is impossible on `x`, or would change nothing."""

    @abstractmethod
    def describe(self, x: Prepared) -> str:
        """What it did to `x`, in words that follow a side's name: "B dropped 3 rows"."""

    @abstractmethod
    def code(self, x: Prepared) -> Iterable[CodePair]:
        """Lines that do it to a data frame `x` in Python and to a matrix `x` in R."""

    def pca_code(self, x: Prepared, scaling: Scaling) -> Sequence[CodePair]:
        """For a step that changes how the PCA of the prepared `x` is made: the lines that assign `fit`."""
        return ()

    def after_code(self, x: Prepared, scaling: Scaling) -> Sequence[CodePair]:
        """For a step that changes what the PCA reports: the lines that assign `fit` again."""
        return ()

    @property
    def parameter(self) -> float | None:
        """A positive number that people set as they like, so that the audit may have to fit it to the result."""
        return None

    def with_parameter(self, value: float) -> Self:
        return self

    def multiples(self) -> Iterable[tuple[float, Self, float]]:
        """The variants whose output is a constant times this one's, each with its rarity and that constant.

        They need no search of their own, since they share one decomposition.
        """
        return [(0.0, self, 1.0)]

    @property
    def choice(self) -> Hashable:
        """What two sides must share for this step to be no difference between them."""
        return self

    def commutes_with(self, other: Step) -> bool:
        return _commute(type(self), type(other))


@cache
def _commute(first: type[Step], second: type[Step]) -> bool:
    return not (first.changes & second.depends or second.changes & first.depends)


Steps = tuple[Step, ...]
