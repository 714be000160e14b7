"""The subsets of rows and of columns that a result may have come from, each with its rarity."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from math import comb
from typing import Any, Literal

import numpy as np
import pandas as pd

from pcaparity.auditing import clues
from pcaparity.auditing.data import Data, Sheet
from pcaparity.auditing.layout import Layout
from pcaparity.auditing.matrix import EXTRA
from pcaparity.auditing.recipe import Extra, Preparation, Top
from pcaparity.comparison.tolerance import Positions

Option = tuple[float, dict[str, Any]]  # a rarity, and the fields of a Preparation

_USUAL_TOPS = (500, 1000, 2000, 100, 5000)
_OTHER_TOPS = (*range(2, 11), 20, 25, 30, 50, 150, 200, 250, 300, 400, 750, 1500, 2500, 3000, 4000, 10_000)
_MOST_TRIED = 300  # subsets of one kind, where nothing points to the right one
_MOST_LEVELS = 12


def row_options(layout: Layout, sheet: Sheet) -> list[Option]:
    n, kept = len(sheet.values), layout.side.length("scores")
    gappy = np.zeros(n, bool) if sheet.absent is None else np.asarray(sheet.absent.any(axis=1))
    if layout.rows.positions is not None:
        return [(0, {}), *([(0.6, _keeping_rows(layout.rows.positions, gappy))] if kept != n else [])]
    if kept == n:
        return [(0, {})]
    drops: list[tuple[float, Iterable[int]]] = [(0, ()), (1.2, [0]), (2.5, [n - 1])]
    drops += [(2.8, np.flatnonzero(dropped)) for dropped in _groups(sheet)]
    if kept is None:
        drops += [
            (3.2, range(head, n)) for head in (n - 2, n - 3, n - 5, n - 10, 20, 50, 100, 500, 1000) if 2 < head < n
        ]
        return [(rarity, {"dropped_rows": _positions(rows)}) for rarity, rows in drops]
    drops += [(1.5, range(kept, n)), (1.5, range(n - kept))]
    drops += [(2.5, rows) for lost in {n - kept, n - kept - gappy.sum()} for rows in _all_subsets(n, lost)]
    if sheet.values.size < 1e6:
        drops.append((2, np.flatnonzero(pd.DataFrame(sheet.values).duplicated())))
    options: list[Option] = [(rarity, {"dropped_rows": _positions(rows)}) for rarity, rows in drops]
    if kept != n - gappy.sum():
        whole = np.flatnonzero(~gappy)
        found = clues.rows_used(sheet.values[whole], layout.side.numbers["scores"]) if kept < len(whole) else []
        options += [(1.3, _keeping_rows(whole[rows], gappy)) for rows in found]
    return [option for option in options if 0 <= n - len(option[1]["dropped_rows"]) - kept <= gappy.sum()]


def _keeping_rows(rows: Positions, gappy: np.ndarray) -> dict[str, Any]:
    """If no row with a missing cell was kept, those are put down to the missing cells."""
    dropped = ~gappy if not gappy[rows].any() else np.ones(len(gappy), bool)
    dropped[rows] = False
    return {"dropped_rows": _positions(np.flatnonzero(dropped))}


def _groups(sheet: Sheet) -> Iterator[np.ndarray]:
    """The rows of one level of a label column, and all the others."""
    for _, column in sheet.text.iloc[:, :4].items():
        codes, levels = pd.factorize(column)
        for level in range(len(levels) if 1 < len(levels) <= _MOST_LEVELS else 0):
            yield from (codes == level, codes != level)


def column_options(layout: Layout, data: Data) -> list[Option]:
    sheet = data.sheet(layout.transposed)
    p, kept, labelled = sheet.values.shape[1], layout.side.length("loadings"), layout.columns.positions
    if labelled is not None and labelled[0] == EXTRA:
        rest = _keeping_columns(labelled[1:], p)
        return [(rarity, extra | rest) for rarity, extra in _extras(sheet) if not extra["extra"].last]
    if kept == p:
        return [(0, {})]
    if kept == p + 1:
        return list(_extras(sheet))
    if kept is None:
        return [(0, {}), *_any_columns(layout, data)]
    options: list[Option] = [(0, {}), (0.1, {"drop_constant": True}), *_tops(kept, 0.3)]
    if labelled is not None:
        return [*options, (0.6, _keeping_columns(labelled, p))]
    options += _tops(kept, 0.3, "falling") + _tops(kept, 0.4, "rising")
    options += [(0.5, _keeping_columns(columns, p)) for columns in _read_columns(layout, sheet) if len(columns) == kept]
    options += [(0.8, _keeping_columns(range(kept), p)), (0.8, _keeping_columns(range(p - kept, p), p))]
    options += [(2, {"dropped_columns": dropped}) for dropped in _all_subsets(p, p - kept)]
    return options + [(rarity + 2, extra | {"drop_constant": True}) for rarity, extra in _extras(sheet)]


def _any_columns(layout: Layout, data: Data) -> Iterator[Option]:
    """For a result with no loadings to count."""
    sheet = data.sheet(layout.transposed)
    p = sheet.values.shape[1]
    yield from ((0.9, _keeping_columns(columns, p)) for columns in _read_columns(layout, sheet) if len(columns) < p)
    yield from ((rarity + 1.4, extra) for rarity, extra in _extras(sheet) if not extra["extra"].last)
    for rarity, counts in ((0.8, _read_tops(layout, data)), (1.2, _USUAL_TOPS), (2.4, _OTHER_TOPS)):
        yield from (option for count in counts if count < p for option in _tops(count, rarity))
    yield from ((1.6, {"dropped_columns": (column,)}) for column in (0, p - 1))
    yield from ((2.2 + p / 250, {"dropped_columns": dropped}) for dropped in _all_subsets(p, 1))


def _read_columns(layout: Layout, sheet: Sheet) -> Iterable[Positions]:
    scores = layout.side.numbers.get("scores")
    if scores is None:
        return []
    rows = layout.rows.positions
    for guess in (Preparation(), Preparation(missing="omit-rows"), Preparation(dropped_rows=(0,))):
        if rows is None and layout.has_rows(outline := sheet.outline(guess)[0]):
            rows = outline
    return [] if rows is None else clues.columns_used(sheet.values, rows, scores)


def _read_tops(layout: Layout, data: Data) -> Iterator[int]:
    scores = layout.side.numbers.get("scores")
    if scores is None or not data.sheet(layout.transposed).values.shape[1] > 10 or data.upright.values.size > 5e5:
        return
    for pseudocount in (None, 1.0, 0.0):
        matrix = data.matrix(Preparation(transposed=layout.transposed, pseudocount=pseudocount))
        if matrix is not None and matrix.spread.any() and layout.has_rows(matrix.rows):
            yield from clues.top_count(matrix.values - matrix.mean, matrix.spread, scores.values[:, 0])


def _all_subsets(length: int, size: int) -> Iterable[tuple[int, ...]]:
    few = size > 0 and min(size, length - size) < 10 and comb(length, size) <= _MOST_TRIED
    return combinations(range(length), size) if few else []


def _tops(count: int, rarity: float, order: Literal["data", "falling", "rising"] = "data") -> list[Option]:
    return [(rarity + 0.2 * raw, {"top": Top(count, raw, order)}) for raw in (False, True)]


def _extras(sheet: Sheet) -> Iterator[Option]:
    extras = [(0.0, Extra("row-numbers")), (0.3, Extra("count"))]
    extras += [(0.1, Extra("row-names"))] if sheet.row_numbers is not None else []
    for name in sheet.text.columns[:4]:
        numeric = pd.to_numeric(sheet.text[name].iloc[:20].astype(str), errors="coerce").notna().all()
        extras.append((0.2, Extra("identifiers" if numeric else "codes", name=name)))
    for rarity, extra in extras:
        for start in (0, 1) if extra.kind in ("row-numbers", "count", "codes") else (0,):
            for last, logged in ((False, False), (True, False), (False, True), (True, True)):
                yield rarity + 0.5 * start + 0.3 * last, {"extra": Extra(extra.kind, start, extra.name, last, logged)}


def _keeping_columns(columns: Iterable[int], p: int) -> dict[str, Any]:
    return {"dropped_columns": _positions(np.setdiff1d(np.arange(p), list(columns)))}


def _positions(items: Iterable[int]) -> tuple[int, ...]:
    return tuple(map(int, items))
