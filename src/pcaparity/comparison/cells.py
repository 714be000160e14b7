"""The evidence of a comparison: single numbers on both sides, and what became of each component."""

from dataclasses import dataclass
from typing import Literal

from pcaparity.text import printable

Status = Literal["verified", "different", "inconclusive", "undetermined"]
_OF_A_COMPONENT = {"sdev": "standard deviation", "proportions": "proportion", "scores": "length of the scores"}
_OF_A_LINE = {"loadings": ("loading", "variable"), "scores": ("score", "row")}


@dataclass(frozen=True)
class Cell:
    """One number on both sides (after any change of sign, or rotation within a tie), and how far apart they may be."""

    quantity: str  # "sdev", "proportions", "loadings" or "scores"
    component: str
    label: str | None  # the variable or the row
    a: float
    b: float
    error: float
    tolerance: float

    @property
    def ok(self) -> bool:
        return self.error <= self.tolerance

    @property
    def excess(self) -> float:
        """The error in tolerances: at most 1 when the cell agrees, infinite for NaN."""
        if self.error == 0:
            return 0.0
        return self.error / self.tolerance if self.error > 0 and self.tolerance > 0 else float("inf")

    @property
    def where(self) -> str:
        """Such as "loading of Murder on PC2"."""
        if self.label is None:
            return f"{_OF_A_COMPONENT[self.quantity]} of {self.component}"
        number, line = _OF_A_LINE[self.quantity]
        return f"{number} of {f'{line} ' * self.label.isdigit()}{self.label} on {self.component}"

    def __str__(self) -> str:
        # Just enough digits to show the difference.
        digits = next((d for d in range(4, 17) if f"{self.a:.{d - 1}g}" != f"{self.b:.{d - 1}g}"), 7)
        return (
            f"{printable(self.where)}: {self.a:.{digits}g} against {self.b:.{digits}g} "
            f"(difference {self.error:.2g}, tolerance {self.tolerance:.2g})"
        )


@dataclass(frozen=True)
class Component:
    """What became of one component. `cells` holds the worst cell of each quantity that was compared."""

    name: str
    status: Status
    flipped: bool
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Finding:
    """The worst cell of one quantity in one component.

    `size` is what its error is measured against. `can_verify` is False if the cell has too few digits to have shown
    a difference.
    """

    component: int
    cell: Cell
    size: float
    can_verify: bool

    @property
    def relative_error(self) -> float:
        """At most 1, also for NaN."""
        error = self.cell.error
        return 0.0 if error == 0 else error / self.size if error < self.size else 1.0
