"""How close two results are, component by component. These figures describe; they decide no verdict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pcaparity.comparison.bounds.tolerance import padded
from pcaparity.comparison.cells import Component
from pcaparity.comparison.checks.pair import Pair, Vectors
from pcaparity.comparison.derived import Values, sdev_of, stated
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult

_MOST_COLUMNS = 50  # Angles and closest components need every pair of columns, so they stop here.


def agreement_table(a: PCAResult, b: PCAResult, pairs: Sequence[Pair], components: Sequence[Component]) -> pd.DataFrame:
    """See `Comparison.agreement`."""
    k = len(components)
    tables = {pair.quantity: _comparable(pair) for pair in pairs}
    correlations = {quantity: padded(_correlations(pair), k, np.nan) for quantity, pair in tables.items()}
    of_scores, of_loadings = (correlations.get(quantity, np.full(k, np.nan)) for quantity in ("scores", "loadings"))
    angles, closest = _subspaces(max(tables.values(), key=_preference)) if tables else (np.zeros(0), [])
    names = {f"PC{i}": component.name for i, component in enumerate(components, 1)}
    columns = {
        "correlation": np.where(np.isnan(of_scores), of_loadings, of_scores),
        "variance_ratio": padded(_ratios(sdev_of(a, b), sdev_of(b, a), power=2), k, np.nan),
        "proportion_ratio": padded(_ratios(stated(a, "proportions"), stated(b, "proportions"), power=1), k, np.nan),
        "loadings_cosine": of_loadings,
        "angle": padded(angles, k, np.nan),
        "closest": [*map(names.get, closest), *[None] * k][:k],
        "flipped": np.array([component.flipped for component in components], bool),
        "status": [component.status for component in components],
    }
    return pd.DataFrame(columns, index=pd.Index(list(names.values()), dtype=object))


def _preference(pair: Pair) -> tuple[bool, bool]:
    return pair.k > 1, pair.quantity == "scores"


def _comparable(pair: Pair) -> Pair:
    """The common columns, on the rows without a gap. Scores are centred, so that their cosines are correlations."""
    a, b = pair.a.raw[:, : pair.k], pair.b.raw[:, : pair.k]
    finite = np.isfinite(a) & np.isfinite(b)
    present = finite.any(axis=0)  # a column that is all gaps must not cost the others their rows
    rows = finite[:, present].all(axis=1)
    tables = [np.where(present, table[rows], 0.0) for table in (a, b)]
    if pair.quantity == "scores" and rows.any():
        tables = [table - table.mean(axis=0) for table in tables]
    first, second = (Vectors.of(table if len(table) > 1 else np.zeros((1, pair.k))) for table in tables)
    return Pair(pair.quantity, first, second, pair.labels)


def _correlations(pair: Pair) -> Floats:
    return np.where(pair.lengths > 0, np.abs(pair.cosines).clip(max=1.0), np.nan)


def _ratios(a: Values | None, b: Values | None, *, power: int) -> Floats:
    if a is None or b is None:
        return np.zeros(0)
    k = min(len(a), len(b))
    with np.errstate(all="ignore"):
        ratios = b.numbers[:k] / a.numbers[:k]
        return np.sign(ratios) * np.abs(ratios) ** power


def _subspaces(pair: Pair) -> tuple[Floats, list[str]]:
    """For each k, the largest principal angle between the sides' first k columns, in degrees.

    Also, for each of A's columns, the name of B's closest one.
    """
    first = np.arange(min(pair.k, _MOST_COLUMNS))
    across = pair.a.cosines(first, pair.b, first)
    within_a, within_b = pair.a.cosines(first, pair.a, first), pair.b.cosines(first, pair.b, first)
    angles = np.full(len(first), np.nan)
    for k in range(1, len(first) + 1):
        try:
            root_a, root_b = np.linalg.cholesky(within_a[:k, :k]), np.linalg.cholesky(within_b[:k, :k])
        except np.linalg.LinAlgError:  # the columns span fewer than k dimensions
            break
        between_bases = np.linalg.solve(root_a, np.linalg.solve(root_b, across[:k, :k].T).T)
        cosine = min(1.0, np.linalg.svdvals(between_bases)[-1])
        angles[k - 1] = np.degrees(np.arccos(cosine))
    return angles, [f"PC{row.argmax() + 1}" if row.any() else "" for row in np.abs(across)]
