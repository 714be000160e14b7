"""The ways in which a result's rows and variables can be those of the data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from pcaparity.auditing.reported import Reported
from pcaparity.comparison.labels import Match, is_positional, match
from pcaparity.errors import InputError
from pcaparity.result import PCAResult
from pcaparity.steps.prepared import ADDED, Dataset, Mask, Positions, Prepared
from pcaparity.steps.step import Aspect
from pcaparity.text import count

_NUMBER = re.compile(r"[VXx]?(\d{1,9})")
_REREAD_RARITY = 0.5  # of taking a table otherwise than it was named
_MISSHAPEN_RARITY = 1.5


@dataclass(frozen=True, eq=False)
class Location:
    """Where a table's labels put its lines in the data: at `positions`, or anywhere if those are None.

    Even then, a label that the data has must stay with its own line, or mislabelled numbers would pass for right.
    `codes` has a number for each of the table's labels, negative if the data lacks it, and one for each of the data's.
    """

    positions: Positions | None = None
    codes: tuple[Positions, Positions] | None = None

    def allows(self, used: Positions, length: int | None) -> bool:
        if self.positions is not None:
            return np.array_equal(used, self.positions)
        if length not in (None, len(used)):
            return False
        if self.codes is None:
            return True
        own, in_data = self.codes
        return bool(((own < 0) | ((own == in_data[used]) & (used != ADDED))).all())


@dataclass(frozen=True, eq=False)
class Placement:
    """`side` is in the data's order. A `note` says that the result's tables were not taken as they were named."""

    side: Reported
    transposed: bool
    rows: Location
    columns: Location
    rarity: float = 0.0
    note: str = ""

    def mismatch(self, x: Prepared) -> Aspect:
        """What keeps the PCA of `x` from being this result, before any number is looked at."""
        widest = max((table.width for table in self.side.tables.values()), default=0)
        wrong = Aspect.NOTHING if x.gaps is None else Aspect.GAPS
        if not self.rows.allows(x.scored_rows, self.side.length("scores")):
            wrong |= Aspect.ROWS
        if len(x.columns) < widest or not self.columns.allows(x.columns, self.side.length("loadings")):
            wrong |= Aspect.COLUMNS
        return wrong


def placements(result: PCAResult, data: Dataset, name: str, *, from_file: bool) -> list[Placement]:
    """The likeliest first. Raises InputError if the result is too large to have come from the data."""
    found = [
        replace(placement, note=note, rarity=placement.rarity + _REREAD_RARITY * bool(note))
        for reading, note in _readings(result, from_file=from_file)
        for placement in _orientations(reading, data)
    ]
    if not found:
        n, p = data.values.shape
        raise InputError(
            f"{name} has {_shapes(result)}, which does not fit the data, {n:,} × {p:,}, either way round, even as a "
            "subset of its rows or columns. Give the table that this result was computed from."
        )
    return found


def _shapes(result: PCAResult) -> str:
    tables = [(name, getattr(result, name)) for name in ("loadings", "scores")]
    shapes = [f"{name} of {len(table):,} × {table.shape[1]:,}" for name, table in tables if table is not None]
    return " and ".join(shapes) or count(Reported.of(result).width, "component")


def _readings(result: PCAResult, *, from_file: bool) -> Iterator[tuple[PCAResult, str]]:
    scores, loadings = result.scores, result.loadings
    if scores is not None and scores.iloc[:, 0].isna().any():
        # R's na.exclude leaves the rows that it dropped blank. So does a product with missing cells.
        result = _with_lines(result, "scores", ~scores.isna().all(axis=1).to_numpy())
    yield result, ""
    if loadings is not None and not (used := loadings.to_numpy().any(axis=1)).all():
        yield _with_lines(result, "loadings", used), ""  # scanpy gives loadings of zero to the genes that it left out
    if from_file:
        yield from _misnamed(result)


def _with_lines(result: PCAResult, quantity: str, kept: Mask) -> PCAResult:
    """The lines that are kept go by their numbers, if they had no names."""
    table = getattr(result, quantity)
    if kept.sum() < table.shape[1]:
        return result
    rounding = {name: bound[kept] if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**{quantity: table[kept]}, rounding=rounding, center=None, scale=None)


def _misnamed(result: PCAResult) -> Iterator[tuple[PCAResult, str]]:
    """What only the data can settle about a file."""
    scores, loadings = result.scores, result.loadings
    if loadings is not None and len(loadings) == loadings.shape[1] > 1 and is_positional(loadings.index):
        yield _turned(result, "loadings"), "its loadings have the components in rows"
    if scores is not None and loadings is None and scores.shape[1] > 1:  # as from `eigh` on wide data
        yield _turned(result, "scores"), "its scores are the other way round"
    if (scores is None) != (loadings is None) and result.sdev is None and result.proportions is None:
        taken, meant = ("loadings", "scores") if scores is None else ("scores", "loadings")
        table = getattr(result, taken)
        if len(table) >= table.shape[1]:
            rounding = {meant: result.rounding.get(taken, np.zeros(1))}
            yield PCAResult(**{meant: table}, rounding=rounding, precision=result.precision), f"its table holds {meant}"


def _turned(result: PCAResult, quantity: str) -> PCAResult:
    rounding = {name: bound.T if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**{quantity: getattr(result, quantity).to_numpy().T}, rounding=rounding, n_obs=None)


def _orientations(result: PCAResult, data: Dataset) -> list[Placement]:
    """Names that the data has settle which way round it went in."""
    side, found, named = Reported.of(result), [], []
    for transposed in (False, True):
        row_names, column_names = (data.row_names, data.column_names)[:: -1 if transposed else 1]
        n, p = len(row_names), len(column_names)
        if (side.length("scores") or 0) > n or (side.length("loadings") or 0) > p + 1 or side.width > max(n, p + 1):
            continue
        rows, rows_named = _locate(result.scores, row_names, spare=0)
        columns, columns_named = _locate(result.loadings, column_names, spare=1)
        ways = [_placement(side, transposed, *pair, (n, p)) for pair in product(rows, columns)]
        found += ways
        named += ways if rows_named or columns_named else []
    return named or found


def _locate(table: pd.DataFrame | None, names: pd.Index, *, spare: int) -> tuple[list[Location], bool]:
    """Each way to read the table's labels, and whether they are the data's own names.

    `spare` labels may be unknown to the data.
    """
    if table is None or is_positional(table.index):
        return [Location()], False
    labels, found = table.index, match(table.index, names)
    is_matched = found.how != "position" and len(found.a) > 0
    ways = []
    if is_matched and len(found.a) >= len(labels) - spare:
        ways.append(np.full(len(labels), ADDED))
        ways[0][found.a] = found.b
    if is_matched and not all(_NUMBER.fullmatch(str(label)) for label in labels[found.a[:100]]):
        # A label that is not in the data may be one of its names, written otherwise. A name that the data repeats
        # may mean any of those lines.
        is_open = len(found.a) < len(labels) or not names.is_unique
        return [*([_by_names(labels, names, found)] if is_open else []), *map(Location, ways)], bool(ways)
    ways += _as_line_numbers(labels, len(names))
    locations = [*map(Location, {way.tobytes(): way for way in ways}.values())]
    if is_matched and not is_positional(names) and 2 * len(found.a) > len(labels):
        return [*locations, _by_names(labels, names, found)], False  # The numbers are identifiers in the data too.
    # Rising numbers may be left from an earlier table. Numbers out of order say where each line belongs.
    return [*locations, *([Location()] if all((np.diff(way) > 0).all() for way in ways) else [])], False


def _as_line_numbers(labels: pd.Index, length: int) -> list[Positions]:
    """Counted from 0, and from 1."""
    numbers = [_NUMBER.fullmatch(str(label)) for label in (labels if _NUMBER.fullmatch(str(labels[-1])) else [])]
    if not (numbers and all(numbers) and labels.is_unique):
        return []
    counted = np.array([int(number[1]) for number in numbers if number])
    return [counted - start for start in (0, 1) if start <= counted.min() and counted.max() - start < length]


def _by_names(labels: pd.Index, names: pd.Index, found: Match) -> Location:
    own, in_data = (pd.factorize(index, use_na_sentinel=False)[0] for index in (labels, names))
    translation = np.full(len(labels), -1)
    translation[own[found.a]] = in_data[found.b]
    return Location(codes=(translation[own], in_data))


def _placement(
    side: Reported, transposed: bool, rows: Location, columns: Location, shape: tuple[int, int]
) -> Placement:
    locations = {"scores": rows, "loadings": columns}
    for quantity, location in locations.items():
        if location.positions is not None and (np.diff(location.positions) < 0).any():
            side = side.with_quantities(**{quantity: side.quantities[quantity].take(np.argsort(location.positions))})
            locations[quantity] = Location(np.sort(location.positions))
    # Unlabelled scores with a line for each of the data's columns probably come from its transpose.
    is_misshapen = rows.positions is None is columns.positions and side.length("scores") == shape[1] != shape[0]
    return Placement(side, transposed, locations["scores"], locations["loadings"], _MISSHAPEN_RARITY * is_misshapen)
