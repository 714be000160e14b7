"""The loadings, or the scores, of both sides: their sizes, their angles and their worst cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.comparison.bounds.tolerance import Bounds, Flags, Positions, padded
from pcaparity.comparison.cells import Cell
from pcaparity.comparison.lineup.labels import is_positional
from pcaparity.numerics.blocks import Floats, block_rows, column_norms, has_safe_size, over_rows, slices
from pcaparity.result import PCAResult


@dataclass(frozen=True, eq=False)
class Vectors:
    """One side's loadings or scores. `values` is `raw` with zeros for the cells that are not finite."""

    raw: Floats
    values: Floats
    lengths: Floats
    rounding: Floats | None

    @classmethod
    def of(cls, raw: Floats, rounding: Floats | None = None) -> Vectors:
        values, lengths = raw, column_norms(raw)
        if not np.isfinite(lengths).all():
            values = np.where(np.isfinite(raw), raw, 0.0)
            lengths = column_norms(values)
        return cls(raw, values, lengths, rounding)

    @property
    def width(self) -> int:
        return len(self.lengths)

    @cached_property
    def divisors(self) -> Floats:
        return np.where(self.lengths > 0, self.lengths, 1.0)

    @cached_property
    def peaks(self) -> Floats:
        """The largest absolute cell of each column."""

        def work(rows: range) -> Floats:
            blocks = (self.values[where] for where in slices(rows, block_rows(self.width)))
            return np.asarray(reduce(np.maximum, (np.abs(block).max(axis=0) for block in blocks)))

        return over_rows(self.values, work, np.maximum)

    @cached_property
    def rounding_lengths(self) -> Floats:
        """How far rounding may have moved each column, as a length."""
        return np.zeros(self.width) if self.rounding is None else column_norms(self.rounding)

    @cached_property
    def in_range(self) -> tuple[Floats, Floats]:
        """The values and their lengths. Normalising costs a copy, so it is done only if products would overflow."""
        with np.errstate(over="ignore"):
            is_safe = has_safe_size(self.divisors**2)
        return (self.values, self.divisors) if is_safe else (self.values / self.divisors, np.ones(self.width))

    def cosines(self, own: Positions, other: Vectors, theirs: Positions) -> Floats:
        (a, a_lengths), (b, b_lengths) = self.in_range, other.in_range
        return a[:, _as_slice(own)].T @ b[:, _as_slice(theirs)] / np.outer(a_lengths[own], b_lengths[theirs])  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Rotation:
    """A rotation within a tie: one side's `source` columns, times `matrix`, stand for its `target` columns."""

    of_b: bool
    source: Positions
    target: Positions
    matrix: Floats
    rounding_angle: float  # how far rounding may have moved it


@dataclass(frozen=True, eq=False)
class Pair:
    """The loadings, or the scores, of both sides, with their rows lined up."""

    quantity: str
    a: Vectors
    b: Vectors
    labels: tuple[pd.Index, pd.Index]
    whole_peaks: Floats | None = None  # of an excerpt: each column's largest cell in all the rows that a side has

    @classmethod
    def of(cls, a: PCAResult, b: PCAResult, quantity: str, rows: tuple[Any, Any] = (slice(None),) * 2) -> Pair:
        """`rows` are the positions of the rows to compare on each side."""
        sides, labels = [], []
        for result, chosen in zip((a, b), rows, strict=True):
            table, rounding = getattr(result, quantity), result.rounding.get(quantity)
            sides.append(Vectors.of(table.to_numpy()[chosen], None if rounding is None else rounding[chosen]))
            labels.append(table.index[chosen])
        pair = cls(quantity, sides[0], sides[1], (labels[0], labels[1]))
        if quantity not in {*a.excerpts, *b.excerpts}:
            return pair
        longer = max(getattr(a, quantity), getattr(b, quantity), key=len)
        return replace(pair, whole_peaks=Vectors.of(longer.to_numpy()[:, : pair.k]).peaks)

    @property
    def is_excerpt(self) -> bool:
        """Its columns are then not at right angles, so the rotation within a tie cannot be found."""
        return self.whole_peaks is not None

    @property
    def k(self) -> int:
        """The number of components that both sides have."""
        return min(self.a.width, self.b.width)

    @cached_property
    def lengths(self) -> Floats:
        """Of the shorter side, so that a wrong result cannot widen its own tolerance."""
        return np.minimum(self.a.lengths[: self.k], self.b.lengths[: self.k])

    @cached_property
    def peaks(self) -> Floats:
        return np.minimum(self.a.peaks[: self.k], self.b.peaks[: self.k])

    @cached_property
    def rounding_lengths(self) -> Floats:
        return self.a.rounding_lengths[: self.k] + self.b.rounding_lengths[: self.k]

    @cached_property
    def cosines(self) -> Floats:
        """The cosine between each component and its counterpart."""
        k, (a, a_lengths), (b, b_lengths) = self.k, self.a.in_range, self.b.in_range
        return np.asarray(np.einsum("ij,ij->j", a[:, :k], b[:, :k]) / (a_lengths[:k] * b_lengths[:k]))

    def determined(self, bounds: Bounds) -> Flags:
        """The components whose vectors mean something: not zero, and not made of round-off."""
        return (self.lengths > 0) & ~padded(bounds.undetermined, self.k, False)  # type: ignore[no-any-return]

    def worst_cells(self, signs: Floats, rotations: Sequence[Rotation], allowed: Floats) -> list[Cell]:
        """For each component, the cell that is furthest out in tolerances."""
        k, every = self.k, np.arange(self.k)
        roundings = [side.rounding for side in (self.a, self.b) if side.rounding is not None]

        def work(rows: range) -> Floats:
            worst = np.full((5, k), -1.0)  # the excess, the row, A's cell, B's cell and the tolerance
            for where in slices(rows, block_rows(k)):
                a, b = self._lined_up(where, signs, rotations)
                tolerance: Any = sum((rounding[where, :k] for rounding in roundings), allowed)
                with np.errstate(over="ignore"):
                    np.abs(excess := a - b, out=excess)
                    if roundings:  # Otherwise a column has one tolerance, and its largest error is its worst.
                        excess /= np.maximum(tolerance, math.ulp(0.0))
                if (is_worse := excess.max(axis=0) > worst[0]).any():
                    lines, columns = excess.T[is_worse].argmax(axis=1), every[is_worse]
                    cells = (m[lines, columns] for m in (excess, a, b, np.broadcast_to(tolerance, a.shape)))
                    worst[np.ix_([0, 2, 3, 4], columns)] = list(cells)
                    worst[1, columns] = lines + where.start
            return worst

        worst = over_rows(self.a.values, work, lambda first, second: np.where(second[0] > first[0], second, first))
        return [self.cell(i, int(row), a, b, bound) for i, (row, a, b, bound) in enumerate(worst[1:].T.tolist())]

    def broken_cells(self) -> dict[int, Cell]:
        """For each component that has one, the first cell that is not finite."""
        if self.a.raw is self.a.values and self.b.raw is self.b.values:
            return {}
        broken = ~(np.isfinite(self.a.raw[:, : self.k]) & np.isfinite(self.b.raw[:, : self.k]))
        rows = {int(i): int(broken[:, i].argmax()) for i in np.flatnonzero(broken.any(axis=0))}
        return {
            i: self.cell(i, row, float(self.a.raw[row, i]), float(self.b.raw[row, i]), 0.0) for i, row in rows.items()
        }

    def cell(self, component: int, row: int, a: float, b: float, tolerance: float) -> Cell:
        return Cell(self.quantity, f"PC{component + 1}", str(self.names[row]), a, b, abs(a - b), tolerance)

    @cached_property
    def names(self) -> Any:
        first, second = self.labels
        return second if isinstance(first, pd.RangeIndex) and not is_positional(second) else first

    def _lined_up(self, where: slice, signs: Floats, rotations: Sequence[Rotation]) -> tuple[Floats, Floats]:
        a, b = self.a.values[where, : self.k], self.b.values[where, : self.k] * signs[: self.k]
        if not all(rotation.of_b for rotation in rotations):
            a = a.copy()
        for rotation in rotations:
            source, target = _as_slice(rotation.source), _as_slice(rotation.target)
            if rotation.of_b:
                b[:, target] = self.b.values[where, source] @ rotation.matrix
            else:
                a[:, target] = self.a.values[where, source] @ rotation.matrix * signs[target]
        return a, b


def _as_slice(positions: Positions) -> Positions | slice:
    """Neighbouring columns, as those of a tie nearly always are, can be taken without a copy."""
    run = range(positions[0], positions[-1] + 1) if len(positions) else range(0)
    return slice(run.start, run.stop) if positions.tolist() == list(run) else positions
