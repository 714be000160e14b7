"""The outcome of a comparison, as plain values."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from pcaparity.comparison.agreement import agreement_table
from pcaparity.comparison.cells import Cell as Cell
from pcaparity.comparison.cells import Component, Status
from pcaparity.comparison.checks.pair import Pair
from pcaparity.comparison.lineup.alignment import Overlap
from pcaparity.comparison.wording import Coverage, different_headline, problem_headline, same_headline, with_assumptions
from pcaparity.display import Displayed
from pcaparity.result import PCAResult
from pcaparity.text import count, listing, printable

Verdict = Literal["same", "different", "inconclusive"]

SHOWN = 8  # the most cells, or rows of `agreement`, that a summary shows


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """Whether two results are the same PCA, with the evidence.

    `a` and `b` are the two sides as they were compared: B's rows and variables are in A's order, and
    its signs are its own. `ties` lists the groups of components that were compared as subspaces.
    `problems` are reasons against "same" that no cell shows, such as tables of different sizes.
    `digits` is the number of significant digits to which the worst determined component agrees.
    `overlap` counts the "rows" and the "variables" of each side, and those that they share.
    """

    verdict: Verdict
    components: tuple[Component, ...]
    ties: tuple[tuple[str, ...], ...]
    digits: float | None
    problems: tuple[str, ...]
    notes: tuple[str, ...]
    coverage: Coverage = field(compare=False)
    overlap: Mapping[str, Overlap] = field(compare=False)
    a: PCAResult = field(compare=False)
    b: PCAResult = field(compare=False)
    pairs: tuple[Pair, ...] = field(compare=False)  # the loadings and the scores, on the rows that both sides have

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
    def agreement(self) -> pd.DataFrame:
        """How close the sides are, with a row for each component. What cannot be computed is NaN.

        correlation
            The absolute correlation of the scores on the shared rows; without scores, `loadings_cosine`.
        variance_ratio, proportion_ratio
            B's over A's.
        loadings_cosine
            The absolute cosine between the loadings on the shared variables.
        angle
            The largest angle, in degrees, between the subspaces of this component and all earlier ones.
        closest
            The component of B that is most like this one of A.
        flipped, status
            Whether B has the opposite sign, and "verified", "different", "inconclusive" or "undetermined".
        """
        return self._agreement.copy()

    @cached_property
    def _agreement(self) -> pd.DataFrame:
        return agreement_table(self.a, self.b, self.pairs, self.components)

    @cached_property
    def leading(self) -> int:
        """The size of the leading subspace: the plane that people plot, widened so as not to cut a tie."""
        known = self._agreement[self._agreement["angle"].notna() & (self._agreement["status"] != "undetermined")]
        plane = known.index[:2]
        return int(
            known.index.isin([*plane, *(name for tie in self.ties if plane.isin(tie).any() for name in tie)]).sum()
        )

    @property
    def angle(self) -> float | None:
        """The largest angle, in degrees, between the subspaces of the `leading` components."""
        angle = float(self._agreement["angle"].iloc[self.leading - 1]) if self.leading else math.nan
        return None if math.isnan(angle) else angle

    @property
    def closeness(self) -> tuple[str, ...]:
        """Sentences on the leading subspaces, and on the rows and variables that the sides share."""
        sentences = []
        if self.angle is not None:
            what = {1: "first components", 2: "planes of the first two components"}.get(
                self.leading, f"spaces of the first {self.leading} components"
            )
            size = "under 0.001" if self.angle < 0.001 else f"{self.angle:.3g}"
            sentences.append(f"The two sides' {what} are {size}° apart.")
        if self.overlap:
            shared = [
                f"all {count(one.a, items[:-1])}"
                if one.a == one.b == one.shared
                else f"{count(one.shared, items[:-1])} (of {one.a:,} in A and {one.b:,} in B)"
                for items, one in self.overlap.items()
            ]
            sentences.append(f"The sides share {listing(shared, quote=False)}.")
        return tuple(sentences)

    @property
    def headline(self) -> str:
        """The verdict, with what it covers or with its first reason."""
        return with_assumptions(self._finding, self.coverage)

    @property
    def _finding(self) -> str:
        if self.ok:
            return same_headline(self.components, self.coverage)
        sets_differ = any(0 < one.shared < max(one.a, one.b) for one in self.overlap.values())
        if self._with_status("different") and not (sets_differ and self.problems):
            return different_headline(self.components, self.coverage)
        return problem_headline(self.verdict, self.problems[0])

    @property
    def remarks(self) -> tuple[str, ...]:
        """The problems, then which components were flipped, tied or undetermined, then the notes."""
        groups = [f"{tie[0]} to {tie[-1]}" for tie in self.ties]
        lists = {
            "Opposite sign, which does not matter": self.flipped,
            "Tied (equal in variance), so compared as a group, within which any rotation is right": groups,
            "Undetermined (too small or too rounded to show a difference), so not verified": self.undetermined,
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
            "coverage": asdict(self.coverage),
            "agreement": self._agreement.astype(object)
            .where(self._agreement.notna(), None)
            .reset_index(names="component")
            .to_dict("records"),
            "angle": self.angle,
            "leading": self.leading,
            "overlap": {items: asdict(one) for items, one in self.overlap.items()},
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
        cells = self.differences[:SHOWN] or self.worst.values()
        lines = [self.headline, *(f"  {cell}" for cell in cells)]
        if not self.ok:
            table = self._agreement[["correlation", "variance_ratio", "angle"]].head(SHOWN).dropna(axis=1, how="all")
            lines += [*([] if table.empty else [table.to_string(float_format="{:.6g}".format)]), *self.closeness]
        return "\n".join(map(printable, [*lines, *self.remarks]))

    def _with_status(self, status: Status) -> tuple[str, ...]:
        return tuple(component.name for component in self.components if component.status == status)
