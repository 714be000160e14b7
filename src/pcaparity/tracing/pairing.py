"""Which PCA of one script goes with which of the other."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from pcaparity.comparison.lineup.labels import is_positional
from pcaparity.numerics.blocks import Floats
from pcaparity.stats.table import SparseTable
from pcaparity.tracing.call import WatchedCall

_MOST_CANDIDATES = 25_000_000  # Beyond this many possible pairs, the calls are paired in their order.
_SAME_NUMBER = 1e-6  # relative, which covers float32


def paired(a: Sequence[WatchedCall], b: Sequence[WatchedCall]) -> list[tuple[int, int]]:
    """Positions in A and in B. Shapes and labels decide, then equal numbers, then the order.

    Two calls with no side of equal length and no label in common are no pair, unless they are the only two.
    """
    if len(a) == len(b) == 1 or len(a) * len(b) > _MOST_CANDIDATES:
        return [(i, i) for i in range(min(len(a), len(b)))]
    (rows_a, columns_a), (rows_b, columns_b) = (np.array([_shape(call) for call in side]).T for side in (a, b))
    upright = _equal(rows_a, rows_b) + _equal(columns_a, columns_b)
    turned = _equal(rows_a, columns_b) * _equal(columns_a, rows_b)
    likeness = np.maximum(upright, 2 * turned) + 4 * _shared_labels(a, b)
    score = likeness + 1e-2 * _equal([*map(_sum_of_squares, a)], [*map(_sum_of_squares, b)])
    # The order cannot say which are left over, and workers finish in any order.
    if len(a) != len(b) or any(call.in_worker for call in (*a, *b)):
        score += 1e-3 * _equal([*map(_spread, a)], [*map(_spread, b)])
        score += 1e-4 * _equal(*([max(call.result.widths.values()) for call in side] for side in (a, b)))
    score -= 1e-5 * (np.subtract.outer(np.arange(len(a)), np.arange(len(b))) / max(len(a), len(b))) ** 2
    chosen = linear_sum_assignment(np.where(likeness > 0, score, 0), maximize=True)
    return [(int(i), int(j)) for i, j in zip(*chosen, strict=True) if likeness[i, j] > 0]


def _equal(a: Sequence[float] | Floats, b: Sequence[float] | Floats) -> Floats:
    column = np.asarray(a)[:, None]
    close = np.isclose(column, b, rtol=_SAME_NUMBER, atol=0)
    return np.asarray(close, dtype=float)


def _shape(call: WatchedCall) -> tuple[float, float]:
    if call.table is not None:
        return call.table.shape
    result = call.result
    return result.n_obs or np.nan, max(result.widths.values()) if result.loadings is None else len(result.loadings)


def _sum_of_squares(call: WatchedCall) -> float:
    if call.table is None:
        return np.nan
    cells = call.table.csr.data if isinstance(call.table, SparseTable) else call.table.to_numpy(float, na_value=np.nan)
    return float(np.nansum(np.square(cells, dtype=float)))


def _spread(call: WatchedCall) -> float:
    """The second sdev over the first, which no convention changes."""
    sdev = call.result.sdev
    return np.nan if sdev is None or len(sdev) < 2 or not sdev.iloc[0] else float(sdev.iloc[1] / sdev.iloc[0])


def _shared_labels(a: Sequence[WatchedCall], b: Sequence[WatchedCall]) -> Floats:
    """For each pair, the labels that both have as a share of those that either has."""
    numbers: dict[str, int] = {}
    held = [{numbers.setdefault(label, len(numbers)) for label in _labels(call)} for call in (*a, *b)]
    sizes = np.array([len(labels) for labels in held])
    members = np.array([number for labels in held for number in labels], dtype=int)
    has = sparse.csr_array((np.ones(len(members)), members, [0, *sizes.cumsum()]), shape=(len(held), len(numbers) + 1))
    both = (has[: len(a)] @ has[len(a) :].T).toarray()
    return np.asarray(both / np.maximum(np.add.outer(sizes[: len(a)], sizes[len(a) :]) - both, 1))


def _labels(call: WatchedCall) -> list[str]:
    """Of rows and columns alike, without the punctuation that R rewrites. Row numbers name nothing."""
    loadings = call.result.loadings
    sides = [call.table.index, call.table.columns] if call.table is not None else [getattr(loadings, "index", None)]
    names = (
        side.tolist() for side in sides if side is not None and side.dtype.kind not in "iu" and not is_positional(side)
    )
    return [re.sub(r"[\W_]", "", str(label)) for side in names for label in side]
