"""Leaving out some rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pcaparity.numerics.blocks import Floats
from pcaparity.steps import regression
from pcaparity.steps.clues import Clues, Rounded
from pcaparity.steps.code import CodePair, assign, membership
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Mask, Positions, Prepared
from pcaparity.steps.selection.subsets import USUAL_SEEDS, all_subsets, groups, training_order
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_USUAL_HEADS = (20, 50, 100, 500, 1000)
_USUAL_TRIMS = (2, 3, 5, 10)
_MOST_DEDUPLICATED_CELLS = 1_000_000
_MOST_SKIPPED = 12  # rows lost before a run of rows that were all kept
_REGRESSION_BUDGET = 2_000_000  # in multiplications
_ROUNDING_GROWTH = 30  # how much a regression on few rows can magnify the rounding of their scores


@dataclass(frozen=True)
class DropRows(Step):
    """`dropped` are positions in the data."""

    dropped: frozenset[int]

    cause = "rows"
    omitted = "used all {rows}"
    rarity = 0.6
    changes = Aspect.ROWS
    depends = Aspect.NOTHING
    only_selects = True

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        n = len(x.rows)
        incomplete = np.zeros(n, bool) if x.gaps is None else np.asarray(x.gaps.any(axis=1))
        if clues.n_rows is not None and clues.n_rows >= n:
            return
        if clues.rows is not None:
            guesses: Iterable[tuple[float, Iterable[int]]] = [(0.0, _others(np.isin(x.rows, clues.rows), incomplete))]
        else:
            guesses = _guesses(x, clues, incomplete)
        for rarity, rows in guesses:
            dropped = frozenset(x.rows[list(rows)].tolist())
            # Incomplete rows may be dropped by a later step.
            if dropped and (clues.n_rows is None or 0 <= n - len(dropped) - clues.n_rows <= incomplete.sum()):
                yield rarity, cls(dropped)

    def apply(self, x: Prepared) -> Prepared | None:
        return x.take_rows(np.flatnonzero(~self._marks(x)))

    def describe(self, x: Prepared) -> str:
        dropped = x.rows[self._marks(x)]
        used = f"{len(x.rows) - len(dropped):,} of {count(len(x.rows), 'row')}"
        hint = ", as happens when a file with no header is read as if it had one" * (self.dropped == {0})
        return f"used {used}, without {named(x.row_names, dropped, 'row')}{hint}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        marks = membership(x, np.flatnonzero(self._marks(x)), rows=True)
        yield assign("x", f"x[~{marks.python}]", f"x[!{marks.r}, , drop = FALSE]")

    def _marks(self, x: Prepared) -> Mask:
        marks = np.zeros(len(x.row_names), bool)
        marks[[row for row in self.dropped if row < len(marks)]] = True
        return marks[x.rows]


def _others(kept: Mask, incomplete: Mask) -> Positions:
    """If no incomplete row was kept, those are left to a step that drops them for their missing cells."""
    return np.flatnonzero(~kept if incomplete[kept].any() else ~kept & ~incomplete)


def _guesses(x: Prepared, clues: Clues, incomplete: Mask) -> Iterator[tuple[float, Iterable[int]]]:
    n, kept = len(x.rows), clues.n_rows
    yield from ((0.6, [0]), (1.9, [n - 1]))
    yield from ((2.2, np.flatnonzero(members)) for members in groups(x))
    if kept is None:
        if clues.n_obs and clues.n_obs < n:
            yield from ((1.0, training_order(n, seed)[clues.n_obs :]) for seed in USUAL_SEEDS)
        yield from ((2.6, range(head, n)) for head in (*(n - k for k in _USUAL_TRIMS), *_USUAL_HEADS) if 2 < head < n)
        return
    yield from ((0.9, range(kept, n)), (0.9, range(n - kept)))
    losses = {n - kept, n - kept - int(incomplete.sum())}
    yield from ((1.9, rows) for lost in losses for rows in all_subsets(n, lost))
    if x.is_sparse:
        return
    if x.values.size < _MOST_DEDUPLICATED_CELLS:
        yield 1.4, np.flatnonzero(pd.DataFrame(x.values).duplicated())
    complete = np.flatnonzero(~incomplete)
    is_readable = clues.scores is not None and kept < len(complete) and len(x.columns) <= regression.MOST_COLUMNS
    if is_readable and clues.scores and (rows := _rows_with_scores(x.values[complete], clues.scores)) is not None:
        yield 0.7, _others(np.isin(np.arange(n), complete[rows]), incomplete)


def _rows_with_scores(values: Floats, scores: Rounded) -> Positions | None:
    """A regression on any short run of rows that was kept whole predicts the scores of all the others."""
    m, (n, p) = len(scores.values), values.shape
    run = p + regression.SPARE_ROWS
    if m < run:
        return None
    starts = [(0, 0), (m - run, n - run)]
    starts += [(at, at + lost) for at in range(0, m - run, run) for lost in range(min(n - m, _MOST_SKIPPED) + 1)]
    for table in regression.with_logarithms(values):
        for in_scores, in_data in starts[: 2 + _REGRESSION_BUDGET // run**3]:
            fit = regression.exact_fit(table[in_data : in_data + run], scores.take(slice(in_scores, in_scores + run)))
            if fit is not None and (rows := _matched_in_order(fit[0] + table @ fit[1:], scores)) is not None:
                return rows
    return None


def _matched_in_order(predicted: Floats, scores: Rounded) -> Positions | None:
    """For each row of the scores in turn, the next row that is predicted to have them."""
    leading = scores.take(np.s_[:, : regression.COMPONENTS])
    allowed = regression.RESIDUAL * np.abs(leading.values).max() + _ROUNDING_GROWTH * leading.bounds.max()
    wanted, rows = leading.values.tolist(), list[int]()
    for row, cells in enumerate(predicted.tolist()):
        if all(abs(a - b) <= allowed for a, b in zip(cells, wanted[len(rows)], strict=True)):
            rows.append(row)
            if len(rows) == len(wanted):
                return np.array(rows)
    return None
