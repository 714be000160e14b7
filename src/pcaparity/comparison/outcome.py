"""The outcome of a comparison, as plain values."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from pcaparity.result import PCAResult
from pcaparity.text import count, listing, printable

Verdict = Literal["same", "different", "inconclusive"]
Status = Literal["verified", "different", "inconclusive", "undetermined"]


@dataclass(frozen=True)
class Cell:
    """One number on both sides (B's after any sign flip), and how far apart they may be."""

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
        return f"{self.quantity}[{self.component if self.label is None else f'{self.label}, {self.component}'}]"

    def __str__(self) -> str:
        # Just enough digits to show the difference.
        digits = next((d for d in range(4, 17) if f"{self.a:.{d - 1}g}" != f"{self.b:.{d - 1}g}"), 7)
        return (
            f"{printable(self.where)}: {self.a:.{digits}g} against {self.b:.{digits}g} "
            f"(error {self.error:.2g}, tolerance {self.tolerance:.2g})"
        )


@dataclass(frozen=True)
class Component:
    """What became of one component. `cells` holds the worst cell of each quantity that was compared."""

    name: str
    status: Status
    flipped: bool
    cells: tuple[Cell, ...]


@dataclass(frozen=True, repr=False)
class Comparison:
    """Whether two results are the same PCA, with the evidence.

    `a` and `b` are the two sides as they were compared: B's rows and variables are in A's order, and
    its signs are its own. `ties` lists the groups of components that were compared as subspaces.
    `problems` are reasons against "same" that no cell shows, such as tables of different sizes.
    `digits` is the number of significant digits to which the worst determined component agrees.
    """

    verdict: Verdict
    components: tuple[Component, ...]
    ties: tuple[tuple[str, ...], ...]
    digits: float | None
    problems: tuple[str, ...]
    notes: tuple[str, ...]
    a: PCAResult = field(compare=False)
    b: PCAResult = field(compare=False)

    @property
    def ok(self) -> bool:
        return self.verdict == "same"

    @property
    def verified(self) -> tuple[str, ...]:
        return self._with_status("verified")

    @property
    def undetermined(self) -> tuple[str, ...]:
        return self._with_status("undetermined")

    @property
    def flipped(self) -> tuple[str, ...]:
        return tuple(component.name for component in self.components if component.flipped)

    @property
    def tied(self) -> tuple[str, ...]:
        return tuple(name for group in self.ties for name in group)

    @property
    def worst(self) -> dict[str, Cell]:
        """For each quantity compared, the cell with the largest error in tolerances."""
        cells = [cell for component in self.components for cell in component.cells]
        quantities = dict.fromkeys(cell.quantity for cell in cells)
        return {q: max((c for c in cells if c.quantity == q), key=lambda c: c.excess) for q in quantities}

    @property
    def differences(self) -> tuple[Cell, ...]:
        """The worst cell of each component and quantity that disagrees, worst first."""
        cells = (cell for component in self.components for cell in component.cells if not cell.ok)
        return tuple(sorted(cells, key=lambda cell: -cell.excess))

    @property
    def headline(self) -> str:
        opening = {"same": "The same PCA", "different": "Different", "inconclusive": "Inconclusive"}
        if not self.components:
            return f"{opening[self.verdict]}: no component could be compared"
        return f"{opening[self.verdict]}: {len(self.verified)} of {count(len(self.components), 'component')} verified"

    @property
    def remarks(self) -> tuple[str, ...]:
        """The problems, then which components were flipped, tied or undetermined, then the notes."""
        groups = [f"{tie[0]} to {tie[-1]}" for tie in self.ties]
        lists = {
            "Opposite sign, which does not matter": self.flipped,
            "Tied, so compared as subspaces": groups,
            "Undetermined at this precision, so not verified": self.undetermined,
        }
        listed = [f"{title}: {listing(names, quote=False)}." for title, names in lists.items() if names]
        return (*self.problems, *listed, *self.notes)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the two results, ready for JSON."""
        return {
            "verdict": self.verdict,
            "ok": self.ok,
            "headline": self.headline,
            "digits": self.digits,
            "worst": {quantity: asdict(cell) for quantity, cell in self.worst.items()},
            "differences": [asdict(cell) for cell in self.differences],
            "components": len(self.components),
            "verified": list(self.verified),
            "flipped": list(self.flipped),
            "ties": [list(group) for group in self.ties],
            "undetermined": list(self.undetermined),
            "problems": list(self.problems),
            "notes": list(self.notes),
        }

    def __bool__(self) -> bool:
        # Otherwise `assert compare(a, b)` would pass whatever the verdict.
        return self.ok

    def __repr__(self) -> str:
        cells = self.differences[:8] or self.worst.values()
        return "\n".join([self.headline, *(f"  {cell}" for cell in cells), *map(printable, self.remarks)])

    def _with_status(self, status: Status) -> tuple[str, ...]:
        return tuple(component.name for component in self.components if component.status == status)
