"""Pairing the rows or the columns of two tables by their numbers, where labels cannot.

An array has no labels, so a dropped row or a sort shifts the others. Only ranks are used, so it does not matter which
side took logarithms or scaled its columns.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import lgamma, log

import numpy as np
import pandas as pd

from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.tables.cells import rising_columns, unlike_rows
from pcaparity.auditing.tables.slips import z_scores
from pcaparity.auditing.thresholds import LEAST_BITS, LEAST_LINES_FOR_MAP, STANDARDIZED
from pcaparity.comparison.lineup.labels import is_positional
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.prepared import UNPAIRED, Counterparts, Positions, Prepared

# These only steer the pairing. The paired cells are then compared, so a wrong pairing cannot make two tables the same.
_GLANCED_ROWS, _GLANCED_COLUMNS = 300, 20
_QUANTILES = np.linspace(0.02, 0.98, 49)
_ALIKE_RANKS = 0.5  # the correlation of ranks at which a column with wrong cells is still taken for its partner
_DISTINCT_ROWS = 0.9  # With a smaller share, rows are equal by chance.
_MOST_ROUNDS = 20
_MOST_SORTED_CELLS = 1_000_000
_MOST_PAIRS = 20_000_000  # that are weighed. Beyond this the lines stay unpaired.

_Pairs = tuple[Positions, Positions]
_NO_PAIRS: _Pairs = np.empty(0, np.intp), np.empty(0, np.intp)


def paired_with(data: Prepared, model: Prepared) -> Prepared:
    """The data, knowing which of its columns and rows are which of the model's."""
    if not _lack_labels(Lines.columns(data), Lines.columns(model)):
        return _with_rows(data, model)
    rows = _by_label_or_position(Lines.rows(data), Lines.rows(model))
    found = _with_rows(_with_columns(data, model, rows), model)
    if _rise_together(found, model) or not _lack_labels(Lines.rows(data), Lines.rows(model)):
        return found
    # Neither the rows nor the columns are in place, but a column's distribution does not depend on the rows' order.
    for guess in _alike_in_distribution(data, model):
        guessed = _with_rows(_knowing(data, model, columns=guess), model)
        if (known := guessed.dataset.row_counterparts) is not None and _rise_together(guessed, model):
            data = replace(data, dataset=replace(data.dataset, row_counterparts=known))
            return _with_columns(data, model, Lines.rows(data).shared_with(Lines.rows(model)))
    return found


def _with_columns(data: Prepared, model: Prepared, rows: _Pairs) -> Prepared:
    own, theirs = (each[:_GLANCED_ROWS] for each in rows)
    pairs = _paired_columns(data.block(own, data.columns), model.block(theirs, model.columns))
    return _knowing(data, model, columns=pairs)


def _with_rows(data: Prepared, model: Prepared) -> Prepared:
    lines = Lines.rows(data), Lines.rows(model)
    lack_labels = _lack_labels(*lines)
    # Numbers that only count may have been given anew after rows were dropped.
    if not lack_labels and (not any(is_positional(each.names) for each in lines) or _rise_together(data, model)):
        return data
    own, theirs = (each[:_GLANCED_COLUMNS] for each in Lines.columns(data).shared_with(Lines.columns(model)))
    pairs = _paired_rows(_columns(data, own), _columns(model, theirs))
    return _knowing(data, model, rows=pairs) if lack_labels or (pairs and len(pairs[0])) else data


def _knowing(data: Prepared, model: Prepared, *, rows: _Pairs | None = None, columns: _Pairs | None = None) -> Prepared:
    dataset = data.dataset
    if rows:
        dataset = replace(dataset, row_counterparts=_counterparts(rows, data.row_names, model.row_names))
    if columns:
        dataset = replace(dataset, column_counterparts=_counterparts(columns, data.column_names, model.column_names))
    return replace(data, dataset=dataset) if rows or columns else data


def _rise_together(data: Prepared, model: Prepared) -> bool:
    """Whether at least half of the paired columns do, over the paired rows."""
    rows, columns = (
        Lines.rows(data).shared_with(Lines.rows(model)),
        Lines.columns(data).shared_with(Lines.columns(model)),
    )
    x, y = (
        table.block(r[:_GLANCED_ROWS], c[:_GLANCED_COLUMNS])
        for table, r, c in zip((data, model), rows, columns, strict=True)
    )
    return bool(x.size and rising_columns(x, y).mean() >= 0.5)


def _alike_in_distribution(data: Prepared, model: Prepared) -> Iterator[_Pairs]:
    def quantiles(x: Prepared) -> Floats:
        z = z_scores(_columns(x, x.columns))
        return np.asarray(np.quantile(np.nan_to_num(z), _QUANTILES, axis=0).T)

    if all(x.shape[0] * x.shape[1] <= _MOST_SORTED_CELLS for x in (data, model)):
        yield from _candidates(quantiles(data), quantiles(model))


def reordered(b: Prepared) -> tuple[str, ...]:
    """A note for each kind of line that B's table, once paired, turns out to have in another order."""
    kinds = ("rows", "scores", b.dataset.row_counterparts), ("columns", "loadings", b.dataset.column_counterparts)
    return tuple(
        f"B has its {lines} in another order than A, and no labels show it. They were paired by their numbers. "
        f"Put them in one order before you compare the {quantity} yourself."
        for lines, quantity, known in kinds
        if known is not None and (np.diff(known.positions[known.positions != UNPAIRED]) < 0).any()
    )


def _lack_labels(first: Lines, second: Lines) -> bool:
    """Row numbers with gaps are labels, also beside numbers that only count."""
    counting = [is_positional(lines.names) for lines in (first, second)]
    is_as_long = len(first.positions) == len(second.positions)
    return all(counting) or (any(counting) and (is_as_long or not len(first.shared_with(second)[0])))


def _by_label_or_position(first: Lines, second: Lines) -> _Pairs:
    is_unknown = _lack_labels(first, second) and len(first.positions) != len(second.positions)
    return _NO_PAIRS if is_unknown else first.shared_with(second)


def _columns(x: Prepared, positions: Positions) -> Floats:
    return np.asarray(x.values[:, positions].toarray() if x.is_sparse else x.values[:, positions])


def _counterparts(pairs: _Pairs, own_names: pd.Index, their_names: pd.Index) -> Counterparts:
    positions = np.full(len(own_names), UNPAIRED)
    positions[pairs[0]] = pairs[1]
    return Counterparts(their_names, positions)


def _paired_columns(x: Floats, y: Floats) -> _Pairs | None:
    """A pair counts if one column rises with the other. None if equally many are best paired by position."""

    def confirmed(own: Positions, theirs: Positions) -> _Pairs:
        rises = rising_columns(x[:, own], y[:, theirs]) & (_bits_of_an_order(len(x)) > LEAST_BITS)
        return own[rises], theirs[rises]

    every, is_as_wide = np.arange(x.shape[1]), x.shape == y.shape
    in_place = len(confirmed(every, every)[0]) if is_as_wide else 0
    if in_place == len(every):
        return None
    best = max(_candidates(_ranks(x).T, _ranks(y).T), key=lambda pairs: len(confirmed(*pairs)[0]))
    if not is_as_wide:
        return confirmed(*best)
    if len(confirmed(*best)[0]) <= max(in_place, len(every) / 2):
        return None
    # A column with wrong cells still resembles its partner. One that took another's place need not.
    is_alike = (z_scores(_ranks(x))[:, best[0]] * z_scores(_ranks(y))[:, best[1]]).mean(axis=0) > _ALIKE_RANKS
    is_alike |= np.isin(best[0], confirmed(*best)[0])
    return best[0][is_alike], best[1][is_alike]


def _paired_rows(x: Floats, y: Floats) -> _Pairs | None:
    """The pairs count if most columns then rise together, beyond what choosing the rows could bring about.

    None if equally many are best paired by position.
    """
    is_as_long, shorter = len(x) == len(y), min(len(x), len(y))
    if is_as_long and 2 * rising_columns(x[:_GLANCED_ROWS], y[:_GLANCED_ROWS]).sum() >= x.shape[1]:
        return None
    freedom = _bits_of_an_order(max(len(x), len(y))) - _bits_of_an_order(abs(len(x) - len(y)))
    for own, theirs in _candidates(_ranks(x), _ranks(y)):
        rising = int(rising_columns(x[own], y[theirs]).sum()) if len(own) else 0
        if 2 * rising >= x.shape[1] and rising * _bits_of_an_order(shorter) > freedom + LEAST_BITS:
            is_alike = ~unlike_rows(x[own], y[theirs])  # Rows that were left over get a partner too.
            return own[is_alike], theirs[is_alike]
    own, theirs = _equal_rows(x, y)
    if len(own) >= LEAST_LINES_FOR_MAP and not (is_as_long and (own == theirs).mean() > 0.5):
        return own, theirs
    return None if is_as_long else _NO_PAIRS


def _equal_rows(x: Floats, y: Floats) -> _Pairs:
    """Where each table has rows of its own, as after two random splits, and may have been scaled on those.

    The closest pairs of rows say how the columns were rescaled, which brings more pairs close, and so on.
    """
    from scipy.spatial import KDTree

    has_repeats = any(len(np.unique(table, axis=0)) < _DISTINCT_ROWS * len(table) for table in (x, y))
    if x.shape[1] < 3 or has_repeats or not all(np.isfinite(table).all() for table in (x, y)):
        return _NO_PAIRS
    x, y = z_scores(x), z_scores(y)
    tree, sample = KDTree(y), x[:: 1 + len(x) // _GLANCED_ROWS]
    slopes, shifts = np.ones(x.shape[1]), np.zeros(x.shape[1])
    for _ in range(_MOST_ROUNDS):
        distances, nearest = tree.query(sample * slopes + shifts)
        closest = np.argsort(distances)[: max(LEAST_LINES_FOR_MAP, min(len(sample), len(y)) // 3)]
        own, theirs = sample[closest], y[nearest[closest]]
        slopes = np.divide(theirs.std(axis=0), own.std(axis=0), out=slopes, where=own.std(axis=0) > STANDARDIZED)
        shifts = (theirs - own * slopes).mean(axis=0)
    distances, nearest = tree.query(x * slopes + shifts, distance_upper_bound=STANDARDIZED)
    found = np.flatnonzero(np.isfinite(distances))
    found = np.sort(found[np.unique(nearest[found], return_index=True)[1]])
    return found, nearest[found]


def _candidates(x: Floats, y: Floats) -> Iterator[_Pairs]:
    """Each row of the shorter table with one of the longer: first keeping their order, then in any order."""
    yield _closest_in_order(x, y)
    if x.size and len(x) * len(y) <= _MOST_PAIRS:
        from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed
        from scipy.spatial.distance import cdist

        yield linear_sum_assignment(cdist(x, y, "cityblock"))


def _bits_of_an_order(length: int) -> float:
    return lgamma(length + 1) / log(2)


def _ranks(table: Floats) -> Floats:
    """Within each column, from 0 to 1. A missing cell gets the middle."""
    return np.asarray(pd.DataFrame(table).rank(pct=True).fillna(0.5), float)


def _closest_in_order(x: Floats, y: Floats) -> _Pairs:
    """The rows of both, paired: all of the shorter table's, and those of the longer that are closest in that order."""
    if len(x) > len(y):
        theirs, own = _closest_in_order(y, x)
        return own, theirs
    spare = len(y) - len(x)
    if not x.size or len(x) * spare > _MOST_PAIRS:
        return _NO_PAIRS
    # costs[i, s] is the least cost of pairing the rows up to i, if s rows of y have been skipped by then.
    costs, before = np.empty((len(x), spare + 1)), np.zeros(spare + 1)
    for i, row in enumerate(x):
        costs[i] = before + np.abs(y[i : i + spare + 1] - row).sum(axis=1)
        before = np.minimum.accumulate(costs[i])
    skipped = np.empty(len(x), np.intp)
    for i in reversed(range(len(x))):
        skipped[i] = spare = int(costs[i, : spare + 1].argmin())
    return np.arange(len(x)), np.arange(len(x)) + skipped
