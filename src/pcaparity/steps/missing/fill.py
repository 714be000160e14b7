"""Filling each missing cell with a value from its column."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, learning_rows
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

Filling = Literal["mean", "median", "zero", "half-minimum", "minimum", "fifth-minimum", "half-table-minimum"]


@dataclass(frozen=True)
class _Value:
    """In the code, {x} is the table."""

    rarity: float
    words: str
    of: Callable[[Any], Any]
    python: str
    r: str


def _share_of_minimum(rarity: float, words: str, divisor: int) -> _Value:
    """For cells that are missing because they lie below a limit of detection."""
    over = f" / {divisor}" * (divisor != 1)
    python, r = f"{{x}}.min(){over}", f"(apply({{x}}, 2, min, na.rm = TRUE){over})"
    return _Value(rarity, f"{words} the column minimum".lstrip(), lambda s: s.limits[0] / divisor, python, r)


_VALUES: dict[Filling, _Value] = {
    "mean": _Value(0.0, "the column mean", lambda s: s.mean, "{x}.mean()", "colMeans({x}, na.rm = TRUE)"),
    "median": _Value(
        0.1, "the column median", lambda s: s.quartiles[1], "{x}.median()", "apply({x}, 2, median, na.rm = TRUE)"
    ),
    "zero": _Value(0.2, "zero", lambda s: 0.0, "0", "0"),
    "half-minimum": _share_of_minimum(0.5, "half", 2),
    "minimum": _share_of_minimum(1.2, "", 1),
    "fifth-minimum": _share_of_minimum(1.2, "a fifth of", 5),  # MetaboAnalyst's default
    "half-table-minimum": _Value(
        0.9,
        "half the least value of the table",
        lambda s: np.nanmin(s.limits[0]) / 2,
        "{x}.min().min() / 2",
        "rep(min({x}, na.rm = TRUE) / 2, ncol(x))",
    ),
}


@dataclass(frozen=True)
class Fill(Step):
    value: Filling

    cause = "missing-values"
    omitted = "had no missing cells"
    rarity = 0.1
    changes = Aspect.VALUES | Aspect.GAPS
    depends = Aspect.ROWS | Aspect.VALUES

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if x.gaps is not None:
            yield from ((value.rarity, cls(name)) for name, value in _VALUES.items())

    def apply(self, x: Prepared) -> Prepared | None:
        if x.gaps is None or not np.isfinite(filling := _VALUES[self.value].of(x.statistics)).all():
            return None
        return x.with_values(np.where(x.gaps, filling, x.values), gaps=None)

    def describe(self, x: Prepared) -> str:
        return f"filled {count(x.missing_cells, 'missing cell')} with {_VALUES[self.value].words}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        value, table = _VALUES[self.value], learning_rows(x)
        python, r = value.python.format(x=table.python), value.r.format(x=table.r)
        yield CodePair(f"x = x.fillna({python})", f"x[is.na(x)] <- {r}" + "[col(x)[is.na(x)]]" * (self.value != "zero"))
