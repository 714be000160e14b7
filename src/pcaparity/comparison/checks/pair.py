"""The loadings, or the scores, of both sides: their sizes, their angles and their worst cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.comparison.bounds.tolerance import Bounds, Flags, Positions, padded
from pcaparity.comparison.cells import Cell
from pcaparity.comparison.lineup.labels import is_positional
from pcaparity.numerics.blocks import Floats, block_rows, column_norms, slices
from pcaparity.result import PCAResult


@dataclass(frozen=True, eq=False)
class Vectors:
    """One side's loadings or scores. `values` is `raw` with zeros for the cells that are not finite."""

    raw: Floats
    values: Floats
    lengths: Floats
    rounding: Floats | None

    @classmethod
    def of(cls, raw: Floats, rounding: Floats | None = None) -> "Vectors":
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
        blocks = slices(range(len(self.values)), block_rows(self.width))
        return np.max([np.abs(self.values[where]).max(axis=0) for where in blocks], axis=0)  # type: ignore[no-any-return]

    @cached_property
    def rounding_lengths(self) -> Floats:
        """How far rounding may have moved each column, as a length."""
        return np.zeros(self.width) if self.rounding is None else column_norms(self.rounding)

    def cosines(self, own: Positions, other: "Vectors", theirs: Positions) -> Floats:
        blocks = slices(range(len(self.values)), block_rows(self.width))
        units = self.divisors[own], other.divisors[theirs]
        return sum((self.values[at, own] / units[0]).T @ (other.values[at, theirs] / units[1]) for at in blocks)  # type: ignore[return-value]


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
    def of(cls, a: PCAResult, b: PCAResult, quantity: str, rows: tuple[Any, Any] = (slice(None),) * 2) -> "Pair":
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
        k, a, b = self.k, self.a, self.b
        # Normalising first costs a copy, so it is done only where the products would overflow or underflow.
        if min(a.divisors.min(), b.divisors.min()) > 1e-140 and max(a.divisors.max(), b.divisors.max()) < 1e140:
            return np.einsum("ij,ij->j", a.values[:, :k], b.values[:, :k]) / (a.divisors[:k] * b.divisors[:k])  # type: ignore[no-any-return]
        return np.einsum("ij,ij->j", a.values[:, :k] / a.divisors[:k], b.values[:, :k] / b.divisors[:k])  # type: ignore[no-any-return]

    def determined(self, bounds: Bounds) -> Flags:
        """The components whose vectors mean something: not zero, and not made of round-off."""
        return (self.lengths > 0) & ~padded(bounds.undetermined, self.k, False)  # type: ignore[no-any-return]

    def worst_cells(self, signs: Floats, rotations: Sequence[Rotation], allowed: Floats) -> list[Cell]:
        """For each component, the cell that is furthest out in tolerances."""
        k, every = self.k, np.arange(self.k)
        worst = np.full((5, k), -1.0)  # the excess, the row, A's cell, B's cell and the tolerance
        for where in slices(range(len(self.a.values)), block_rows(k)):
            a, b = self._lined_up(where, signs, rotations)
            tolerance: Any = sum((s.rounding[where, :k] for s in (self.a, self.b) if s.rounding is not None), allowed)
            excess = np.abs(a - b)
            with np.errstate(over="ignore"):
                excess /= np.maximum(tolerance, math.ulp(0.0))
            if (better := excess.max(axis=0) > worst[0]).any():
                rows, columns = excess[:, better].argmax(axis=0), every[better]
                cells = (m[rows, columns] for m in (excess, a, b, np.broadcast_to(tolerance, a.shape)))
                worst[np.ix_([0, 2, 3, 4], columns)] = list(cells)
                worst[1, columns] = rows + where.start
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
        return Cell(self.quantity, f"PC{component + 1}", str(self._names[row]), a, b, abs(a - b), tolerance)

    @cached_property
    def _names(self) -> Any:
        first, second = self.labels
        return second if isinstance(first, pd.RangeIndex) and not is_positional(second) else first

    def _lined_up(self, where: slice, signs: Floats, rotations: Sequence[Rotation]) -> tuple[Floats, Floats]:
        a, b = self.a.values[where, : self.k], self.b.values[where, : self.k] * signs[: self.k]
        if not all(rotation.of_b for rotation in rotations):
            a = a.copy()
        for rotation in rotations:
            if rotation.of_b:
                b[:, rotation.target] = self.b.values[where, rotation.source] @ rotation.matrix
            else:
                a[:, rotation.target] = self.a.values[where, rotation.source] @ rotation.matrix * signs[rotation.target]
        return a, b
