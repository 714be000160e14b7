"""Keeping the columns that have enough counts, as nearly every sequencing pipeline does first.

The filter matters even where other genes are chosen later, since the rows' totals are taken over what it leaves.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair, assign, number, position_list
from pcaparity.steps.prepared import ADDED, Positions, Prepared
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

Rule = Literal["detected", "total", "ten", "cpm", "edgeR", "five", "half-cpm"]


@dataclass(frozen=True)
class _Rule:
    """What is summed over the rows: `of` counts y in rows of total `size`, where `typical` is the median total."""

    words: str
    of: Callable[[Floats, Floats, float], Any]
    python: str
    r: str
    least_total: int = 0


def _at_least(level: int) -> _Rule:
    return _Rule(f"a count of {level} or more", lambda y, size, typical: y >= level, f"y >= {level}", f"y >= {level}")


def _per_million(level: float) -> _Rule:
    python, r = f"y / y.sum(axis=1, keepdims=True) * 1e6 > {level:g}", f"y / rowSums(y) * 1e6 > {level:g}"
    return _Rule(f"counts per million above {level:g}", lambda y, size, typical: y / size * 1e6 > level, python, r)


# The most widely used come first.
RULES: dict[Rule, _Rule] = {
    "detected": _Rule("a count above zero", lambda y, size, typical: y > 0, "y > 0", "y > 0"),
    "total": _Rule("", lambda y, size, typical: y, "y", "y"),
    "ten": _at_least(10),
    "cpm": _per_million(1),
    "edgeR": _Rule(
        "enough counts for edgeR's filterByExpr",
        lambda y, size, typical: y / size >= 10 / typical,
        "(y / y.sum(axis=1, keepdims=True) >= 10 / np.median(y.sum(axis=1))) & (y.sum(axis=0) >= 15)",
        "y / rowSums(y) >= 10 / median(rowSums(y)) & (colSums(y) >= 15)[col(y)]",
        least_total=15,
    ),
    "five": _at_least(5),
    "half-cpm": _per_million(0.5),
}
_USUAL_LEAST = (3, 10, 5, 20, 50, 100)
_USUAL_DETECTED = 200  # genes that a cell must have, in the tutorials of both Seurat and scanpy


@dataclass(frozen=True)
class KeepExpressed(Step):
    """A column is kept if the rule's sum over the data's own counts is at `least` so much.

    The sum is over the rows in use or, if rows were also dropped later, `among` all that have so many nonzero counts.
    """

    rule: Rule
    least: float
    among: int | None = None

    cause = "columns"
    omitted = "used all {columns}"
    rarity = 0.5
    changes = Aspect.COLUMNS
    depends = Aspect.NOTHING
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        """Only where unlabelled loadings say how many were kept. Other filters are sought after a near miss."""
        if clues.has_counts and clues.columns is None and (clues.n_columns or np.inf) < len(x.columns):
            clues.spend(x.values.size)
            for rule in RULES:
                yield from ((0.0, step) for kept, step in cls(rule, 0).ladder(x, None) if kept == clues.n_columns)

    def ladder(self, x: Prepared, needed: Positions | None) -> list[tuple[int, Self]]:
        """This rule at each threshold that keeps other columns, the `needed` among them, with how many it keeps."""
        if not _is_possible(x):
            return []
        sums = self._sums(x)
        levels, sizes = np.unique(np.floor(sums[x.columns]), return_counts=True)
        highest = np.inf if needed is None else sums[needed].min()
        rungs = zip(levels[:-1].tolist(), levels[1:].tolist(), (len(x.columns) - sizes.cumsum()).tolist(), strict=False)
        return [
            (kept, replace(self, least=next((usual for usual in _USUAL_LEAST if below < usual <= level), level)))
            for below, level, kept in rungs
            if level <= highest and kept > 1
        ]

    @property
    def is_usual(self) -> bool:
        return self.least == _USUAL_LEAST[self.rule == "total"]

    def over_other_rows(self, x: Prepared) -> list[Self]:
        """Cells are filtered both before the genes and after, so the sum may be over more rows than were used."""
        if len(x.rows) == len(x.row_names):
            return []
        detected = _detected(x)
        lowest = int(detected[x.rows].min())
        cuts = (_USUAL_DETECTED, 0, lowest // 100 * 100, lowest // 50 * 50, 100, lowest // 10 * 10, lowest)
        by_rows: dict[int, int | None] = {len(x.rows): None}
        for cut in (cut for cut in cuts if cut <= lowest):
            by_rows.setdefault(int((detected >= cut).sum()), cut if (detected < cut).any() else 0)
        return [replace(self, among=cut) for cut in by_rows.values() if cut != self.among]

    def apply(self, x: Prepared) -> Prepared | None:
        kept = x.take_columns(np.flatnonzero(self._sums(x)[x.columns] >= self.least)) if _is_possible(x) else None
        return kept and replace(kept, expressed=np.flatnonzero(self._sums(x) >= self.least))

    def describe(self, x: Prepared) -> str:
        kept = int((self._sums(x)[x.columns] >= self.least).sum())
        words, least = RULES[self.rule].words, f"{self.least:,.0f}"
        test = f"{words} in at least {count(int(self.least), 'row')}" if words else f"a total of at least {least}"
        rows = {None: "", 0: " (counting all the data's rows)"}.get(
            self.among, f" (counting the rows that have {self.among} or more nonzero counts)"
        )
        return f"kept the {kept:,} of {count(len(x.columns), 'column')} that have {test}{rows}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        rule, least = RULES[self.rule], number(self.least)
        yield assign("y", "raw.to_numpy()", "raw")
        if self.among:
            yield assign("y", f"y[(y > 0).sum(axis=1) >= {self.among}]", f"y[rowSums(y > 0) >= {self.among}, ]")
        elif self.among is None and len(x.rows) < len(x.row_names):
            rows = position_list(x.rows)
            yield assign("y", f"y[{rows.python}]", f"y[{rows.r}, ]")
        yield assign("expressed", f"({rule.python}).sum(axis=0) >= {least}", f"colSums({rule.r}) >= {least}")
        yield assign("x", "x.loc[:, expressed]", "x[, expressed, drop = FALSE]")

    def _sums(self, x: Prepared) -> Floats:
        """For each column of the data."""
        rows = x.rows if self.among is None else np.flatnonzero(_detected(x) >= self.among)
        key = (self.rule, x.transposed, rows.tobytes())
        if key not in x.dataset.remembered:
            rule, sizes = RULES[self.rule], x.dataset.totals[x.transposed][rows]
            y = sparse.csr_array(x.raw if len(rows) == len(x.row_names) else x.raw[rows])
            cells = rule.of(y.data, np.repeat(sizes, np.diff(y.indptr)), float(np.median(sizes)))
            x.dataset.remembered[key] = np.bincount(y.indices, cells, y.shape[1]) * (y.sum(axis=0) >= rule.least_total)
        return x.dataset.remembered[key]


# DESeq2's vignette asks for a count of 10 in as many samples as the smallest group has, and once for a total of 10.
DESEQ2_FILTERS = (KeepExpressed("ten", 3), KeepExpressed("total", 10), *(KeepExpressed("ten", n) for n in (4, 2, 5, 6)))


def _is_possible(x: Prepared) -> bool:
    return len(x.columns) == len(x.column_names) and ADDED not in x.columns and x.gaps is None


def _detected(x: Prepared) -> Floats:
    """How many nonzero counts each row of the data has."""
    key = ("detected", x.transposed)
    if key not in x.dataset.remembered:
        x.dataset.remembered[key] = np.asarray((x.raw > 0).sum(axis=1))
    return x.dataset.remembered[key]
