"""The outcome of a batch test, as plain values and sentences."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from pcaparity.display import Displayed
from pcaparity.exploration.components import percent
from pcaparity.text import count, listing, printable

LEVEL = 0.05


@dataclass(frozen=True)
class Confounding:
    """How far the group goes with what it was adjusted for. `association` is Cramér's V: 0 unrelated, 1 the same."""

    extent: Literal["none", "partial", "complete"]
    association: float


@dataclass(frozen=True, eq=False, repr=False)
class BatchEffect(Displayed):
    """How much of each component, and of the whole, goes with a group.

    Attributes
    ----------
    table
        One row a tested component: `r2` (the group's sum of squares over the total), `f`, `p`, and
        Benjamini-Hochberg's `p_adjusted`. All NaN if the confounding is complete.
    share, chance
        The share of the variance that goes with the group, and its expected value for an unrelated group.
    partial, covered
        Whether components were left untested, or may have been; and the tested ones' share of the total variance.
        If that is not known, `covered` is None and `share` is of the tested components' variance.
    n_null
        Components that hold only round-off. They are not tested.
    model
        The right-hand side of the same model in R.
    unadjusted
        With `adjust=`, the result without it.
    """

    table: pd.DataFrame
    share: float
    chance: float
    partial: bool
    covered: float | None
    n_null: int
    df: tuple[int, int]
    group: str
    sizes: Mapping[str, int]
    adjusted_for: tuple[str, ...]
    model: str
    confounding: Confounding | None
    unlabelled: tuple[Hashable, ...]
    lookalikes: tuple[tuple[str, ...], ...]
    unadjusted: BatchEffect | None
    _variables: Callable[[], pd.DataFrame]

    @cached_property
    def variables(self) -> pd.DataFrame:
        """The same test of each variable, the most shifted first. It is computed on first use.

        `batch` is the group that stands out. `shift` is its difference from the other rows, after adjusting and in
        the variable's units, and `shift_sd` is that in residual standard deviations. A constant variable has NaN.
        """
        return self._variables()

    @property
    def significant(self) -> tuple[str, ...]:
        """The components with an adjusted p below 0.05."""
        return tuple(self.table.index[self.table["p_adjusted"] < LEVEL])

    @property
    def most_tied(self) -> tuple[str, ...]:
        """The two components with the largest R², in their own order; none if there are not two."""
        best = self.table["r2"].dropna().nlargest(2).index
        return tuple(name for name in self.table.index if name in best) if len(best) == 2 else ()

    @property
    def headline(self) -> str:
        biology = listing(self.adjusted_for)
        if not self.df[0]:
            return f"{self.group!r} is completely confounded with {biology}, so its own effect cannot be tested"
        whole = "the variance" if self.covered is not None else "these scores' variance"
        return (
            f"{f'Allowing for {biology}, ' if biology else ''}{percent(self.share)} of {whole} goes with {self.group!r}"
            f"{' (a partial share)' if self.partial else ''}; chance alone would give {percent(self.chance)}"
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What was tested, and what stands in the way of a conclusion."""
        tested = [self._tested()] if self.df[0] else []
        return (*tested, *self.cautions, self._caveat())

    @property
    def cautions(self) -> tuple[str, ...]:
        cautions = [
            f"{listing(alike)} were taken as different labels. If they are one, spell them the same."
            for alike in self.lookalikes[:5]
        ]
        if self.unlabelled:
            rows = count(len(self.unlabelled), "row")
            cautions.append(f"Left out of the test for lack of a label: {rows} ({listing(self.unlabelled)}).")
        if self.confounding and self.confounding.extent != "none":
            group, biology = repr(self.group), listing(self.adjusted_for)
            cautions.append(
                f"{group} is completely confounded with {biology}: no analysis of this table can separate them, "
                "and removing one would remove the other."
                if self.confounding.extent == "complete"
                else f"{group} is partly confounded with {biology} (Cramér's V {self.confounding.association:.2f}). "
                f"What they have in common is credited to {biology}, so the adjusted share may be too low."
            )
        return tuple(cautions)

    def to_dict(self) -> dict[str, Any]:
        return {
            "group": self.group,
            "sizes": dict(self.sizes),
            "adjusted_for": list(self.adjusted_for),
            "model": f"pc ~ {self.model}",
            "df": list(self.df),
            "share": self.share,
            "chance": self.chance,
            "partial": self.partial,
            "covered": self.covered,
            "tested": len(self.table),
            "null": self.n_null,
            "table": self.table.reset_index(names="component").to_dict("records"),
            "confounding": self.confounding and asdict(self.confounding),
            "unlabelled": [str(name) for name in self.unlabelled],
            "notes": list(self.notes),
            "unadjusted": self.unadjusted and self.unadjusted.to_dict(),
        }

    def __repr__(self) -> str:
        table = self.table.to_string(max_rows=20, float_format="{:.4g}".format)
        return printable("\n".join([f"{self.headline}.", table, *self.notes]))

    def _tested(self) -> str:
        sentence = f"Tested {count(len(self.table), 'component')}"
        if self.n_null:
            sentence += f", and not the {self.n_null:,} with no variance beyond round-off"
        if not self.partial:
            return f"{sentence}."
        if self.covered is None:
            return f"{sentence}. The share is partial: it leaves out any variance that these scores do not hold."
        return f"{sentence}. The share is partial: they hold {percent(self.covered)} of the variance."

    def _caveat(self) -> str:
        hint = "only the design of the study can" if self.adjusted_for else "adjust for the biology that you know of"
        return f"PCA alone cannot tell batch from biology: {hint}."
