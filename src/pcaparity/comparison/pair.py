"""The loadings, or the scores, of both sides: their sizes, their angles and their worst cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.comparison.labels import is_positional
from pcaparity.comparison.outcome import Cell
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats, block_rows, column_norms, slices
from pcaparity.result import PCAResult


@dataclass(frozen=True, eq=False)
class Side:
    """One table, with zeros for its cells that are not finite."""

    raw: Floats
    values: Floats
    lengths: Floats
    rounding: Floats | None

    @classmethod
    def of(cls, result: PCAResult, quantity: str) -> "Side":
        raw = values = getattr(result, quantity).to_numpy()
        lengths = column_norms(raw)
        if not np.isfinite(lengths).all():
            values = np.where(np.isfinite(raw), raw, 0.0)
            lengths = column_norms(values)
        return cls(raw, values, lengths, result.rounding.get(quantity))

    @property
    def width(self) -> int:
        return len(self.lengths)

    @cached_property
    def divisors(self) -> Floats:
        return np.where(self.lengths > 0, self.lengths, 1.0)

    @cached_property
    def peaks(self) -> Floats:
        blocks = slices(range(len(self.values)), block_rows(self.width))
        return np.max([np.abs(self.values[where]).max(axis=0) for where in blocks], axis=0)  # type: ignore[no-any-return]

    @cached_property
    def blur(self) -> Floats:
        """How far rounding may have moved each column, as a length."""
        return np.zeros(self.width) if self.rounding is None else column_norms(self.rounding)

    def cosines(self, own: Positions, other: "Side", theirs: Positions) -> Floats:
        blocks = slices(range(len(self.values)), block_rows(self.width))
        units = self.divisors[own], other.divisors[theirs]
        return sum((self.values[at, own] / units[0]).T @ (other.values[at, theirs] / units[1]) for at in blocks)  # type: ignore[return-value]


@dataclass(frozen=True, eq=False)
class Turn:
    """A rotation of one side's `source` columns that stands for its `target` columns."""

    of_b: bool
    source: Positions
    target: Positions
    rotation: Floats
    blur: float  # the angle by which rounding may have moved it

    def part(self, of_b: bool, source: Positions, target: Positions, blur: float) -> "Turn | None":
        """The same turn for a table with other columns, if it covers them."""
        rows, columns, rotation = self.source, self.target, self.rotation
        if of_b != self.of_b:
            rows, columns, rotation = columns, rows, rotation.T
        if not (np.isin(source, rows).all() and np.isin(target, columns).all()):
            return None
        cells = np.ix_(rows.searchsorted(source), columns.searchsorted(target))
        return Turn(of_b, source, target, rotation[cells], max(blur, self.blur))


@dataclass(frozen=True, eq=False)
class Pair:
    quantity: str
    a: Side
    b: Side
    labels: tuple[pd.Index, pd.Index]

    @classmethod
    def of(cls, a: PCAResult, b: PCAResult, quantity: str) -> "Pair":
        labels = getattr(a, quantity).index, getattr(b, quantity).index
        return cls(quantity, Side.of(a, quantity), Side.of(b, quantity), labels)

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
    def blur(self) -> Floats:
        return self.a.blur[: self.k] + self.b.blur[: self.k]

    @cached_property
    def agreement(self) -> Floats:
        """The cosine between each component and its counterpart."""
        k, a, b = self.k, self.a, self.b
        if min(a.divisors.min(), b.divisors.min()) > 1e-140 and max(a.divisors.max(), b.divisors.max()) < 1e140:
            return np.einsum("ij,ij->j", a.values[:, :k], b.values[:, :k]) / (a.divisors[:k] * b.divisors[:k])  # type: ignore[no-any-return]
        return np.einsum("ij,ij->j", a.values[:, :k] / a.divisors[:k], b.values[:, :k] / b.divisors[:k])  # type: ignore[no-any-return]

    def worst_cells(self, signs: Floats, turns: Sequence[Turn], allowed: Floats) -> list[Cell]:
        """For each component, the cell that is furthest out in tolerances."""
        k, every = self.k, np.arange(self.k)
        worst = np.full((5, k), -1.0)  # the excess, the row, A's cell, B's cell and the tolerance
        for where in slices(range(len(self.a.values)), block_rows(k)):
            a, b = self._lined_up(where, signs, turns)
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

    def _lined_up(self, where: slice, signs: Floats, turns: Sequence[Turn]) -> tuple[Floats, Floats]:
        a, b = self.a.values[where, : self.k], self.b.values[where, : self.k] * signs[: self.k]
        if not all(turn.of_b for turn in turns):
            a = a.copy()
        for turn in turns:
            if turn.of_b:
                b[:, turn.target] = self.b.values[where, turn.source] @ turn.rotation
            else:
                a[:, turn.target] = self.a.values[where, turn.source] @ turn.rotation * signs[turn.target]
        return a, b
