"""scikit-learn's IncrementalPCA leaves no exact trace, but it is not random, so it can be run again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcaparity.auditing.proof.accuracy import has_traces
from pcaparity.auditing.proof.allowances import Suspect, is_orthogonal, product_error
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.reported import Reported
from pcaparity.numerics.blocks import column_norms

_BATCH_SIZES = (10, 20, 50, 100, 200, 500, 1000)  # beside its default, five times the variables
_MOST_BATCHES, _MOST_CELLS = 20, 200_000


def incremental(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    n, k = exact.n, side.width
    if (
        not (k < exact.rank and has_traces(side, exact))
        or exact.scores.size > _MOST_CELLS
        or not _could_be_projections(side, exact)
    ):
        return
    from sklearn.decomposition import IncrementalPCA  # slow to import, and seldom needed

    default = 5 * len(exact.loadings)
    for size in dict.fromkeys([default, *(size for size in _BATCH_SIZES if n <= _MOST_BATCHES * size)]):
        if k <= size < n:
            # The exact scores are the table in other coordinates, which changes nothing in the algorithm.
            model = IncrementalPCA(k, batch_size=size).fit(exact.scores)
            own_sdev = np.concatenate([np.sqrt(model.explained_variance_), exact.sdev[k:]])
            loadings, scores = (table @ model.components_.T for table in (exact.loadings, exact.scores))
            yield Suspect(
                "approximate-solver", side, replace(exact, loadings=loadings, scores=scores, own_sdev=own_sdev)
            )


def _could_be_projections(side: Reported, exact: Recomputed) -> bool:
    """Whether its tables are combinations of the exact ones, by vectors at right angles."""
    for quantity, table in side.tables.items():
        basis, unit = exact.table(quantity)[:, : exact.rank], table.values / table.lengths
        vectors = basis.T @ unit / exact.lengths(quantity)[: exact.rank, None] ** 2
        error = product_error(side, table) * np.sqrt(len(unit)) * exact.sdev[0] / exact.sdev[exact.rank - 1]
        if not (column_norms(unit - basis @ vectors).max() <= error and is_orthogonal(vectors, error)):
            return False
    return True
