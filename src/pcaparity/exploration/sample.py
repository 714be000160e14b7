"""A random sample of the scores, small enough to plot, collected during one pass over them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.exploration.components import Components
from pcaparity.exploration.geometry import MOST_NAMED, Pair, positions, worth_naming
from pcaparity.numerics.blocks import Floats

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 100_000, 5_000, 5_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """All rows, or a random sample with the worst outliers added. `labels` are columns by name, for the sample."""

    components: Components
    outliers: NDArray[np.intp]
    labels: Mapping[Hashable, pd.Series]

    def named(self, pair: Pair | None) -> pd.Index:
        """The outliers to name in the plane of these components."""
        scores = self.components.require_scores()
        return scores.index[worth_naming(scores.iloc[:, positions(pair, scores.shape[1])], self.outliers)]


class Sampler:
    def __init__(self, known: Components) -> None:
        self._known, self._seen = known, 0
        rows = known.n_rows
        wanted = min(rows, int(np.clip(_MOST_CELLS // len(known.sdev), _FEWEST_ROWS, _MOST_ROWS)))
        self._chosen = np.sort(np.random.default_rng(0).choice(rows, wanted, replace=False))
        self._blocks: list[pd.DataFrame] = []
        self._worst: list[tuple[float, int, pd.DataFrame]] = []

    def add(self, block: pd.DataFrame, excess: Floats) -> None:
        """`excess` is above 1 for an outlier."""
        first, last = np.searchsorted(self._chosen, [self._seen, self._seen + len(block)])
        self._blocks.append(block.iloc[self._chosen[first:last] - self._seen])
        past = np.flatnonzero(excess > 1)
        found = [
            (excess[row], row + self._seen, block.iloc[[row]]) for row in past[np.argsort(-excess[past])[:MOST_NAMED]]
        ]
        self._worst = sorted(self._worst + found, key=lambda outlier: -outlier[0])[:MOST_NAMED]
        self._seen += len(block)

    def result(self, outliers: NDArray[np.intp], labels: Sequence[pd.Series]) -> Sample:
        worst = [position for _, position, _ in self._worst]
        scores = pd.concat([*(row for _, _, row in self._worst), *(block for block in self._blocks if len(block))])
        rows, once = np.unique(np.append(worst, self._chosen).astype(np.intp), return_index=True)
        scores, places = scores.iloc[once], pd.Index(rows).get_indexer(outliers)
        kept = {column.name: column.iloc[rows].set_axis(scores.index) for column in labels}
        return Sample(Components(self._known.result.replace(scores=scores)), places[places >= 0], kept)
