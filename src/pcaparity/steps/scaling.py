"""Centring and scaling as the PCA itself does them. They end every recipe, and are never applied to the values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import nan, sqrt
from typing import Any, Literal

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.code import CodePair, assign
from pcaparity.steps.prepared import Prepared

Center = Literal["mean", "none", "min", "median"]
Scale = Literal[
    "none", "sd", "rms", "pareto", "variance", "length", "range", "iqr", "max", "mad", "binomial", "patterson"
]


@dataclass(frozen=True)
class _Statistic:
    """In the code, {x} is the table, {sd} its columns' sd and {divisor} n or n - 1.

    `degree` is the power of a column's units that the statistic has. `has_divisor` marks one made from a mean square.
    """

    words: str
    of: Callable[[Any], Floats]
    python: str
    r: str
    degree: float = 1
    has_divisor: bool = False


_CENTERS: dict[Center, _Statistic] = {
    "mean": _Statistic("removed the column means", lambda s: s.mean, "True", "TRUE"),
    "none": _Statistic("did not remove the column means", lambda s: np.zeros_like(s.mean), "False", "FALSE"),
    "min": _Statistic(
        "removed each column's minimum, not its mean", lambda s: s.limits[0], "{x}.min()", "apply({x}, 2, min)"
    ),
    "median": _Statistic(
        "removed each column's median, not its mean", lambda s: s.quartiles[1], "{x}.median()", "apply({x}, 2, median)"
    ),
}
_SCALES: dict[Scale, _Statistic] = {
    "none": _Statistic("", lambda s: np.ones_like(s.mean), "", "", degree=0),
    "sd": _Statistic("its standard deviation", lambda s: s.sd(), "{sd}", "{sd}", has_divisor=True),
    "rms": _Statistic(
        "its root mean square",
        lambda s: np.hypot(s.spread, s.mean * sqrt(s.n)) / sqrt(s.n - 1),
        "np.sqrt(({x}**2).sum() / {divisor})",
        "sqrt(colSums({x}^2) / {divisor})",
        has_divisor=True,
    ),
    "pareto": _Statistic(
        "the root of its standard deviation (Pareto scaling)",
        lambda s: np.sqrt(s.sd()),
        "np.sqrt({sd})",
        "sqrt({sd})",
        0.5,
        True,
    ),
    "variance": _Statistic("its variance", lambda s: s.sd() ** 2, "{sd} ** 2", "({sd})^2", 2, True),
    "length": _Statistic(
        "its length after centring",
        lambda s: s.spread,
        "{x}.std() * np.sqrt(len({x}) - 1)",
        "apply({x}, 2, sd) * sqrt(nrow({x}) - 1)",
    ),
    "range": _Statistic(
        "its range",
        lambda s: s.limits[1] - s.limits[0],
        "{x}.max() - {x}.min()",
        "apply({x}, 2, function(v) diff(range(v)))",
    ),
    "iqr": _Statistic(
        "its interquartile range",
        lambda s: s.quartiles[2] - s.quartiles[0],
        "{x}.quantile(0.75) - {x}.quantile(0.25)",
        "apply({x}, 2, IQR)",
    ),
    "max": _Statistic(
        "its largest absolute value",
        lambda s: np.maximum(-s.limits[0], s.limits[1]),
        "{x}.abs().max()",
        "apply(abs({x}), 2, max)",
    ),
    "mad": _Statistic(
        "its median absolute deviation, times 1.4826",
        lambda s: 1.4826 * s.median_deviation,
        "1.4826 * ({x} - {x}.median()).abs().median()",
        "apply({x}, 2, mad)",
    ),
    "binomial": _Statistic(
        "√(2f(1 − f)), where f is its allele frequency",
        lambda s: np.sqrt((s.mean * (1 - s.mean / 2)).clip(0)),
        "np.sqrt({x}.mean() * (1 - {x}.mean() / 2))",
        "sqrt(colMeans({x}) * (1 - colMeans({x}) / 2))",
        degree=nan,
    ),
    "patterson": _Statistic(
        "√(f(1 − f)), where f is its allele frequency",
        lambda s: np.sqrt((s.mean * (1 - s.mean / 2)).clip(0) / 2),
        "np.sqrt({x}.mean() / 2 * (1 - {x}.mean() / 2))",
        "sqrt(colMeans({x}) / 2 * (1 - colMeans({x}) / 2))",
        degree=nan,
    ),
}


@dataclass(frozen=True)
class Scaling:
    """What is subtracted from each column, and what it is then divided by. A mean square divides by n - `ddof`."""

    center: Center = "mean"
    scale: Scale = "none"
    ddof: int = 1

    @property
    def has_divisor(self) -> bool:
        return _SCALES[self.scale].has_divisor

    @property
    def degree(self) -> float:
        """Multiplying the table by c multiplies the scaled table by c**degree."""
        return 1 - _SCALES[self.scale].degree

    def centers(self, x: Prepared) -> Floats:
        return _CENTERS[self.center].of(x.statistics)

    def scales(self, x: Prepared) -> Floats:
        """With n - 1. A column with no spread is left as it is, as scikit-learn leaves it."""
        scales = _SCALES[self.scale].of(x.statistics)
        return np.where(scales > 0, scales, 1.0)

    def multiples(self, n: int) -> Iterator[tuple[float, Scaling, float]]:
        """As for a step: the divisor n only multiplies the scaled table by a constant."""
        yield 0.0, self, 1.0
        if self.has_divisor:
            yield 0.2, replace(self, ddof=0), sqrt(n / (n - 1)) ** _SCALES[self.scale].degree

    def describe_center(self) -> str:
        return _CENTERS[self.center].words

    def describe_scale(self) -> str:
        if self.scale == "none":
            return "did not scale the columns"
        return f"divided each column by {_SCALES[self.scale].words}" + " (with divisor n)" * (self.ddof == 0)

    def code(self, x: Prepared, table: CodePair) -> list[CodePair]:
        """The lines that assign `fit`, the PCA of `table`."""
        lines, python, r = [], [table.python], [table.r]
        if self.center != "mean":
            center = self._expression(_CENTERS[self.center], table)
            python, r = [*python, f"center={center.python}"], [*r, f"center = {center.r}"]
        has_constant = not _SCALES[self.scale].of(x.statistics).all()
        if self in (Scaling("mean", "sd"), Scaling("none", "rms")) and not has_constant:
            python, r = [*python, "scale=True"], [*r, "scale. = TRUE"]
        elif self.scale != "none":
            scales = self._expression(_SCALES[self.scale], table)
            lines = [assign("scales", scales.python, scales.r), *([LEAVE_CONSTANT_COLUMNS] if has_constant else [])]
            python, r = [*python, "scale=scales"], [*r, "scale. = scales"]
        return [*lines, assign("fit", f"pp.prcomp({', '.join(python)})", f"prcomp({', '.join(r)})")]

    def _expression(self, statistic: _Statistic, table: CodePair) -> CodePair:
        sd, less = sd_code(table, self.ddof), " - 1" * self.ddof
        python = statistic.python.format(x=table.python, sd=sd.python, divisor=f"(len({table.python}){less})")
        return CodePair(python, statistic.r.format(x=table.r, sd=sd.r, divisor=f"(nrow({table.r}){less})"))


LEAVE_CONSTANT_COLUMNS = CodePair("scales[scales <= 1e-12 * x.abs().max()] = 1", "scales[scales == 0] <- 1")


def sd_code(table: CodePair, ddof: int, *, has_gaps: bool = False) -> CodePair:
    if ddof:
        return CodePair(f"{table.python}.std()", f"apply({table.r}, 2, sd{', na.rm = TRUE' * has_gaps})")
    present = f"colSums(!is.na({table.r}))" if has_gaps else f"nrow({table.r})"
    return CodePair(
        f"{table.python}.std(ddof=0)", f"{sd_code(table, 1, has_gaps=has_gaps).r} * sqrt(1 - 1 / {present})"
    )
