"""The ways in which a result's rows and variables can be those of the data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from pcaparity.auditing.data import Data, Sheet
from pcaparity.auditing.matrix import EXTRA
from pcaparity.auditing.side import Numbers, Side
from pcaparity.comparison.labels import Match, is_positional, match
from pcaparity.comparison.tolerance import Positions
from pcaparity.errors import InputError
from pcaparity.result import PCAResult
from pcaparity.text import count

_NUMBER = re.compile(r"[VXx]?(\d{1,9})")


@dataclass(frozen=True, eq=False)
class Labelling:
    """Where a table's labels put its lines in the data: at `positions`, or anywhere if those are None.

    Even then, the names that the data has must stay with their own lines, or mislabelled numbers would pass for
    right. `known` has a code for each of the table's labels, negative for a stranger, and one for each of the data's.
    """

    positions: Positions | None = None
    known: tuple[Positions, Positions] | None = None

    def sorted(self) -> "Labelling":
        return self if self.positions is None else Labelling(np.sort(self.positions))

    def allows(self, used: Positions, length: int | None) -> bool:
        if self.positions is not None:
            return np.array_equal(used, self.positions)
        if length not in (None, len(used)):
            return False
        if self.known is None:
            return True
        own, theirs = self.known
        return bool(((own < 0) | ((own == theirs[used]) & (used != EXTRA))).all())


@dataclass(frozen=True, eq=False)
class Layout:
    """`side` is in the data's order. A `note` says that the result's tables were not taken as they were named."""

    side: Side
    transposed: bool
    rows: Labelling
    columns: Labelling
    note: str = ""

    def has_rows(self, rows: Positions) -> bool:
        return self.rows.allows(rows, self.side.length("scores"))

    def has_columns(self, columns: Positions) -> bool:
        widest = max((numbers.width for numbers in self.side.vectors.values()), default=0)
        return len(columns) >= widest and self.columns.allows(columns, self.side.length("loadings"))


def layouts(result: PCAResult, data: Data, name: str, *, from_file: bool) -> list[Layout]:
    """The likeliest first. Raises InputError if the result is too large to have come from the data."""
    found = [
        replace(layout, note=note)
        for reading, note in _readings(result, from_file=from_file)
        for layout in _orientations(reading, data)
    ]
    if not found:
        n, p = data.shape
        raise InputError(
            f"{name} has {_shapes(result)}, which does not fit the data, {n:,} × {p:,}, either way round, even as a "
            "subset of its rows or columns. Give the table that this result was computed from."
        )
    return found


def _shapes(result: PCAResult) -> str:
    tables = [(name, getattr(result, name)) for name in ("loadings", "scores")]
    shapes = [f"{name} of {len(table):,} × {table.shape[1]:,}" for name, table in tables if table is not None]
    return " and ".join(shapes) or count(Side.of(result).width, "component")


def _with_rows(result: PCAResult, quantity: str, kept: np.ndarray) -> PCAResult:
    """The rows that are kept go by their numbers, if they had no names."""
    table = getattr(result, quantity)
    if kept.sum() < table.shape[1]:
        return result
    rounding = {name: bound[kept] if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**{quantity: table[kept]}, rounding=rounding, center=None, scale=None)


def _readings(result: PCAResult, *, from_file: bool) -> Iterator[tuple[PCAResult, str]]:
    scores, loadings = result.scores, result.loadings
    if scores is not None and scores.iloc[:, 0].isna().any():
        # R's na.exclude leaves the rows that it dropped blank. So does a product with missing cells.
        blank = scores.isna().all(axis=1).to_numpy()
        yield _with_rows(result, "scores", ~blank), ""
        result = result.replace(
            scores=scores.mask(pd.Series(blank, scores.index), 0.0, axis=0), rounding=result.rounding
        )
    yield result, ""
    if loadings is not None and not (used := loadings.to_numpy().any(axis=1)).all():
        yield _with_rows(result, "loadings", used), ""  # as scanpy marks the genes that it left out
    if from_file:
        yield from _misnamed(result)


def _misnamed(result: PCAResult) -> Iterator[tuple[PCAResult, str]]:
    """What only the data can settle about a file."""
    scores, loadings = result.scores, result.loadings
    if loadings is not None and len(loadings) == loadings.shape[1] > 1 and is_positional(loadings.index):
        rounding = {name: bound.T if name == "loadings" else bound for name, bound in result.rounding.items()}
        yield (
            result.replace(loadings=loadings.to_numpy().T, rounding=rounding),
            "its loadings have the components in rows",
        )
    if scores is not None and loadings is None and scores.shape[1] > 1:  # as from `eigh` on wide data
        rounding = {name: bound.T if name == "scores" else bound for name, bound in result.rounding.items()}
        yield (
            result.replace(scores=scores.to_numpy().T, rounding=rounding, n_obs=None),
            "its scores are the other way round",
        )
    if (scores is None) != (loadings is None) and result.sdev is None and result.proportions is None:
        taken, meant = ("loadings", "scores") if scores is None else ("scores", "loadings")
        table = getattr(result, taken)
        if len(table) >= table.shape[1]:
            rounding = {meant: result.rounding.get(taken, np.zeros(1))}
            yield PCAResult(**{meant: table}, rounding=rounding, precision=result.precision), f"its table holds {meant}"


def _orientations(result: PCAResult, data: Data) -> list[Layout]:
    """Names that the data has settle which way round it went in."""
    side, found, named = Side.of(result), [], []
    for transposed in (False, True):
        sheet = data.sheet(transposed)
        if not _is_small_enough(side, sheet):
            continue
        rows, rows_named = _locate(result.scores, sheet.rows, spare=0)
        columns, columns_named = _locate(result.loadings, sheet.columns, spare=1)
        ways = [_layout(side, transposed, *pair) for pair in product(rows, columns)]
        found += ways
        named += ways if rows_named or columns_named else []
    return named or found


def _is_small_enough(side: Side, sheet: Sheet) -> bool:
    n, p = len(sheet.rows), len(sheet.columns)
    return (side.length("scores") or 0) <= n and (side.length("loadings") or 0) <= p + 1 and side.width <= max(n, p + 1)


def _locate(table: pd.DataFrame | None, names: pd.Index, *, spare: int) -> tuple[list[Labelling], bool]:
    """Each way to read the table's labels, and whether they are the data's own names.

    `spare` labels may be unknown to the data.
    """
    if table is None or is_positional(table.index):
        return [Labelling()], False
    labels, found = table.index, match(table.index, names)
    is_matched = found.how != "position" and len(found.a) > 0
    ways = []
    if is_matched and len(found.a) >= len(labels) - spare:
        ways.append(np.full(len(labels), EXTRA))
        ways[0][found.a] = found.b
    if is_matched and not all(_NUMBER.fullmatch(str(label)) for label in labels[found.a[:100]]):
        # A stranger may be one of the data's names, spelt otherwise, and a repeated name may be any of its bearers.
        is_open = len(found.a) < len(labels) or not names.is_unique
        return [*([_by_names(labels, names, found)] if is_open else []), *map(Labelling, ways)], bool(ways)
    numbers = [_NUMBER.fullmatch(str(label)) for label in (labels if _NUMBER.fullmatch(str(labels[-1])) else [])]
    if numbers and all(numbers) and labels.is_unique:
        counted = np.array([int(number[1]) for number in numbers if number])
        ways += [counted - start for start in (0, 1) if start <= counted.min() and counted.max() - start < len(names)]
    distinct = {way.tobytes(): way for way in ways}.values()
    # Numbers may merely count, unless they are identifiers that the data has too.
    are_names = is_matched and not is_positional(names) and 2 * len(found.a) > len(labels)
    return [*map(Labelling, distinct), _by_names(labels, names, found) if are_names else Labelling()], False


def _by_names(labels: pd.Index, names: pd.Index, found: Match) -> Labelling:
    own, theirs = (pd.factorize(index, use_na_sentinel=False)[0] for index in (labels, names))
    translation = np.full(len(labels), -1)
    translation[own[found.a]] = theirs[found.b]
    return Labelling(known=(translation[own], theirs))


def _layout(side: Side, transposed: bool, rows: Labelling, columns: Labelling) -> Layout:
    ordered: dict[str, Numbers] = {}
    for quantity, positions in (("scores", rows.positions), ("loadings", columns.positions)):
        if positions is not None and (np.diff(positions) < 0).any():
            ordered[quantity] = side.numbers[quantity].take(np.argsort(positions))
    return Layout(side.with_numbers(**ordered) if ordered else side, transposed, rows.sorted(), columns.sorted())
