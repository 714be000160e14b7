"""Subsets of rows and columns that can be read off unlabelled scores, which no list of usual ones would hold.

However they were centred and scaled, scores are a linear function of the columns that went in. With more rows than
columns, a regression finds that function. A clue only proposes: the proof decides.
"""

from collections.abc import Iterator

import numpy as np

from pcaparity.auditing.side import Numbers
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats, column_norms

_SPARE_ROWS = 6
_MOST_COLUMNS = 300


def columns_used(values: Floats, rows: Positions, scores: Numbers) -> Iterator[Positions]:
    """The columns that the scores of these rows depend on."""
    if values.shape[1] > _MOST_COLUMNS:
        return
    values = values[rows[: 4 * values.shape[1] + 200]]
    sample = np.flatnonzero(np.isfinite(values).all(axis=1))
    for table in _transforms(values[sample]):
        if (weights := _regression(table, scores.take(sample))) is not None:
            sizes = np.abs(weights[1:] * table.std(axis=0)[:, None]).max(axis=1) / scores.values[sample, :3].std()
            rising = np.sort(np.maximum(sizes, 1e-13))
            if len(rising) > 1 and (steps := rising[1:] / rising[:-1]).max() > 20:
                for cut in np.argsort(-steps)[:2]:
                    yield np.flatnonzero(sizes > rising[cut])


def rows_used(values: Floats, scores: Numbers) -> Iterator[Positions]:
    """The rows that have these scores, found from any short run of rows that was kept whole."""
    m, (n, p) = len(scores.values), values.shape
    run = p + _SPARE_ROWS
    if m < run or p > _MOST_COLUMNS:
        return
    starts = [(0, 0), (m - run, n - run)]
    starts += [(at, at + skipped) for at in range(0, m - run, run) for skipped in range(min(n - m, 12) + 1)]
    for table in _transforms(values):
        for at, there in starts[: 2 + 2_000_000 // run**3]:
            weights = _regression(table[there : there + run], scores.take(slice(at, at + run)))
            if weights is not None and (rows := _matched(weights[0] + table @ weights[1:], scores)) is not None:
                yield rows
                return


def top_count(centred: Floats, spread: Floats, scores: Floats) -> Iterator[int]:
    """The number of most variable columns for which the scores are nearest an eigenvector, unscaled and scaled."""
    falling = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    unit = scores / column_norms(scores[:, None])
    terms = centred.T[falling] * (unit @ centred)[falling, None]
    for weights in (1.0, spread[falling, None] ** -2):
        images = np.cumsum(terms * weights, axis=0)
        cosines = np.nan_to_num(images @ unit / column_norms(images.T))
        if cosines.max() > 1 - 1e-5:
            yield int(cosines.argmax()) + 1


def _transforms(values: Floats) -> Iterator[Floats]:
    yield values
    if values.size:
        lowest = np.nanmin(values, axis=0)
        for pseudocount in (1, 0):
            if (lowest > -pseudocount).any():
                yield np.log(np.where(lowest > -pseudocount, values + pseudocount, 1.0))


def _regression(table: Floats, scores: Numbers) -> Floats | None:
    """The intercept and the weights that give the first scores from these rows, if any do."""
    n, p = table.shape
    told = scores.values[:, :3]
    if n < p + _SPARE_ROWS or not (np.isfinite(table).all() and np.isfinite(told).all()):
        return None
    mean, sd = table.mean(axis=0), np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)
    design = np.column_stack([np.ones(n), (table - mean) / sd])
    weights = np.linalg.lstsq(design, told, rcond=1e-12)[0]
    if (column_norms(design @ weights - told) > scores.slack[:3] + 1e-6 * scores.sizes[:3].max()).any():
        return None
    slopes = weights[1:] / sd[:, None]
    return np.vstack([weights[0] - mean @ slopes, slopes])


def _matched(predicted: Floats, scores: Numbers) -> Positions | None:
    """For each row of the scores in turn, the next row that is predicted to have them."""
    told = scores.values[:, :3]
    allowed = 1e-6 * np.abs(told).max() + (0.0 if scores.rounding is None else 30 * scores.rounding[:, :3].max())
    rows: list[int] = []
    wanted = told.tolist()
    for row, cells in enumerate(predicted.tolist()):
        if len(rows) < len(wanted) and all(
            abs(a - b) <= allowed for a, b in zip(cells, wanted[len(rows)], strict=True)
        ):
            rows.append(row)
    return np.array(rows) if len(rows) == len(wanted) else None
