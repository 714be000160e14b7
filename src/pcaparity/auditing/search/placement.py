"""The ways in which a result's rows and variables can be those of the data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pcaparity.auditing.reported import TABLES, Reported
from pcaparity.auditing.search.locations import Location, excerpts, locate
from pcaparity.errors import InputError
from pcaparity.result import PCAResult
from pcaparity.steps.prepared import Dataset, Mask, Positions, Prepared
from pcaparity.steps.step import Aspect
from pcaparity.text import count

_MISNAMED_RARITY = 0.5  # of taking a table otherwise than it was named
_NEXT_READING_RARITY = 0.1
_MISSHAPEN_RARITY = 1.5
_UNIDENTIFIED_RARITY = 1.0  # of passing over a table that some reading gives a role


@dataclass(frozen=True, eq=False)
class Placement:
    """`side` is one reading of a `result`, in the data's order. `note` says how it was read, if that was not plain."""

    result: PCAResult
    side: Reported
    transposed: bool
    rows: Location
    columns: Location
    rarity: float = 0.0
    note: str = ""
    listed: Positions | None = None  # the lines of the scores in the order in which the result lists them

    def mismatch(self, x: Prepared) -> Aspect:
        """What keeps the PCA of `x` from being this result, before any number is looked at."""
        widest = max((table.width for table in self.side.tables.values()), default=0)
        wrong = Aspect.NOTHING if x.gaps is None else Aspect.GAPS
        if not self.rows.allows(x.rows):
            wrong |= Aspect.ROWS
        if len(x.columns) < widest or not self.columns.allows(x.columns):
            wrong |= Aspect.COLUMNS
        return wrong

    def shown(self, x: Prepared) -> dict[str, Positions]:
        """For each table that is an excerpt, the lines of `x` that it shows."""
        lines = {"scores": self.rows.shown(x.rows), "loadings": self.columns.shown(x.columns)}
        return {quantity: shown for quantity, shown in lines.items() if shown is not None}


def placements(result: PCAResult, data: Dataset, name: str) -> list[Placement]:
    """The likeliest first. Raises InputError if the result is too large to have come from the data."""
    found = [
        replace(placement, note=note, rarity=placement.rarity + rarity)
        for rarity, reading, note in _readings(result)
        for placement in _orientations(reading, data)
    ]
    if not found:
        n, p = data.values.shape
        raise InputError(
            f"{name} has {_shapes(result)}, which does not fit the data, {n:,} × {p:,}, either way round, even as a "
            "subset of its rows or columns. Give the table that this result was computed from."
        )
    least = min(placement.rarity for placement in found)
    return [replace(each, rarity=each.rarity - least) for each in sorted(found, key=lambda each: each.rarity)]


def _shapes(result: PCAResult) -> str:
    tables = [(name, getattr(result, name)) for name in ("loadings", "scores")]
    shapes = [f"{name} of {len(table):,} × {table.shape[1]:,}" for name, table in tables if table is not None]
    return " and ".join(shapes) or count(Reported.of(result).width, "component")


def _readings(result: PCAResult) -> Iterator[tuple[float, PCAResult, str]]:
    """Each thing that the result's cells could be, with its rarity and a note on it."""
    for rank, (reading, note) in enumerate([(result, result.assumed), *result.other_readings]):
        rarity = _NEXT_READING_RARITY * rank + _UNIDENTIFIED_RARITY * bool(reading.unidentified)
        rarity += _MISNAMED_RARITY * bool(rank and not result.assumed and not result.unidentified)
        scores, loadings = reading.scores, reading.loadings
        if scores is not None and scores.iloc[:, 0].isna().any():
            # R's na.exclude leaves the rows that it dropped blank. So does a product with missing cells.
            reading = _with_lines(reading, "scores", ~scores.isna().all(axis=1).to_numpy())
        has_zeros = loadings is not None and not (used := loadings.to_numpy().any(axis=1)).all()
        yield rarity, reading, note
        if has_zeros and "loadings" not in reading.excerpts:
            yield rarity, _with_lines(reading, "loadings", used), note  # as scanpy marks the genes that it left out


def _with_lines(result: PCAResult, quantity: str, kept: Mask) -> PCAResult:
    """The lines that are kept go by their numbers, if they had no names."""
    table = getattr(result, quantity)
    if kept.sum() < table.shape[1]:
        return result
    rounding = {name: bound[kept] if name == quantity else bound for name, bound in result.rounding.items()}
    return result.replace(**{quantity: table[kept]}, rounding=rounding, center=None, scale=None, n_obs=None)


def _orientations(result: PCAResult, data: Dataset) -> list[Placement]:
    """Names that the data has settle which way round it went in."""
    side, found, named = Reported.of(result), [], []
    lines = {quantity: len(table.values) for quantity, table in side.tables.items()}
    for transposed in (False, True):
        row_names, column_names = (data.row_names, data.column_names)[:: -1 if transposed else 1]
        n, p = len(row_names), len(column_names)
        if lines.get("scores", 0) > n or lines.get("loadings", 0) > p + 1 or side.places[-1] >= max(n, p + 1):
            continue
        rows, rows_named = locate(result.scores, row_names, spare=0)
        columns, columns_named = locate(result.loadings, column_names, spare=1)
        annotations = None if transposed else data.annotations
        choices = product(excerpts(rows, side, "scores", n, annotations), excerpts(columns, side, "loadings", p, None))
        ways = [_placement(result, side, transposed, pair, (n, p)) for pair in choices]
        found += ways
        named += ways if rows_named or columns_named else []
    return named or found


def _placement(
    result: PCAResult, side: Reported, transposed: bool, pair: tuple[Location, Location], shape: tuple[int, int]
) -> Placement:
    locations, listed = dict(zip(TABLES[::-1], pair, strict=True)), None
    side = replace(side, excerpts={q: location.excerpt for q, location in locations.items() if location.excerpt})
    for quantity, location in locations.items():
        if location.positions is not None and (np.diff(location.positions) < 0).any():
            order = np.argsort(location.positions)
            side = side.with_quantities(**{quantity: side.quantities[quantity].take(order)})
            locations[quantity] = replace(location, positions=location.positions[order])
            if quantity == "scores":
                listed = np.argsort(order)
            elif side.center is not None:
                side = replace(side, center=side.center[order])
    # Unlabelled scores with a line for each of the data's columns probably come from its transpose.
    rows, columns = locations["scores"], locations["loadings"]
    is_misshapen = rows.positions is None is columns.positions and rows.lines == shape[1] != shape[0]
    rarity = rows.rarity + columns.rarity + _MISSHAPEN_RARITY * is_misshapen
    return Placement(result, side, transposed, rows, columns, rarity, listed=listed)
