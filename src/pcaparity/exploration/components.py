"""Any PCA, or plain scores, in the one form that exploring and plotting need."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.comparison.bounds.tolerance import most_components, null_components
from pcaparity.errors import InputError
from pcaparity.exploration.labels import align
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult
from pcaparity.stats.fit import Fit
from pcaparity.stats.table import as_table

_BLOCK_CELLS = 500_000
# A fit's own scores have means and correlations of zero. Those of other rows miss zero by about a standard error or
# more, and rounding for print by far less than this share of one. Rounding weighs more on later components.
_STANDARD_ERRORS_FROM_ZERO, _CHECKED_COMPONENTS = 0.05, 3


@dataclass(frozen=True)
class Components:
    """A result, with the quantities that it lacks derived from those that it has.

    `streamed` yields scores that it does not hold. `indexed` says that a default index was the user's own.
    """

    result: PCAResult
    streamed: Callable[[], Iterable[pd.DataFrame]] | None = None
    indexed: bool = False

    @cached_property
    def sdev(self) -> Floats:
        """The standard deviation of every known component; up to a constant factor if only proportions are known."""
        given, scores = self.result.sdev, self.result.scores
        if given is not None and (scores is None or len(given) >= scores.shape[1]):
            return np.maximum(given.to_numpy(), 0.0)  # type: ignore[no-any-return]
        if scores is not None:
            return self._spread
        if self.result.proportions is not None:
            return np.sqrt(self.result.proportions.to_numpy().clip(0))  # type: ignore[no-any-return]
        raise InputError("This result holds only loadings. Give its sdev, variances or scores too.")

    @cached_property
    def shares(self) -> Floats:
        """Each component's share of the total variance if `shares_are_of_all`, else of the known components'."""
        if (given := self._proportions) is not None:
            return given
        relative = self.sdev / (self.sdev.max() or 1.0)
        return relative**2 / (relative @ relative or 1.0)

    @property
    def shares_are_of_all(self) -> bool:
        """False when components are missing, or may be, and nothing tells how much variance they have."""
        if self._proportions is not None or self.null.any():
            return True
        rows, loadings = self.result.n_obs, self.result.loadings
        return len(self.sdev) >= most_components(rows, None if loadings is None else len(loadings))

    @cached_property
    def null(self) -> NDArray[np.bool_]:
        """The components that hold only round-off."""
        return null_components(self.result.replace(sdev=self.sdev))

    @cached_property
    def scored(self) -> NDArray[np.intp]:
        """The positions of the components that have scores and are not null."""
        table = self.result.loadings if self.streamed else self.require_scores()
        assert table is not None
        return np.flatnonzero(~self.null[: table.shape[1]])

    @property
    def complete(self) -> bool:
        """Whether the scores hold all the variance of the table."""
        every = len(self.scored) == np.count_nonzero(~self.null)
        return every and self.shares_are_of_all and bool(self.shares.sum() > 1 - 1e-5)

    @property
    def rebuilds_the_table(self) -> bool:
        """Whether scores × loadings' is the whole centred and scaled table. Some tools rescale one or the other."""
        loadings, scored = self.result.loadings, self.scored
        if loadings is None or not self.complete or loadings.shape[1] < len(scored):
            return False
        if not np.allclose(column_norms(loadings.to_numpy()[:, scored]), 1.0, rtol=1e-4):
            return False
        return self.result.whitened is False or np.allclose(self._spread[scored] / self.sdev[scored], 1.0, rtol=1e-4)

    @property
    def scores_are_of_the_fitted_rows(self) -> bool:
        """False for plain scores of rows that the PCA did not learn from, as `predict` gives them."""
        if self.result.sdev is not None or self.result.loadings is not None:
            return True
        leading = self._present[:, self.scored[:_CHECKED_COMPONENTS]]
        columns = np.column_stack([np.ones(len(leading)), leading])
        columns /= column_norms(columns)
        cosines = np.triu(columns.T @ columns, 1)
        return bool(np.abs(cosines).max() * math.sqrt(len(columns)) < _STANDARD_ERRORS_FROM_ZERO)

    @property
    def n_rows(self) -> int:
        """The number of rows that have scores."""
        return (self.result.n_obs or len(self.rows)) if self.streamed else len(self._present)

    @cached_property
    def has_scores(self) -> NDArray[np.bool_]:
        """False for the empty rows of na_action="exclude"."""
        if self.streamed:
            return np.ones(self.n_rows, dtype=bool)
        return ~np.isnan(self.require_scores().to_numpy()[:, 0])  # type: ignore[no-any-return]

    @cached_property
    def rows(self) -> pd.Index:
        """The row names. Streamed scores take a pass to find them."""
        if self.streamed is None:
            return self.require_scores().index
        first, *rest = (block.index for block in self.blocks())
        return first.append(rest)

    def align(self, labels: Any) -> pd.Series:
        """The labels in the order of the rows."""
        return align(labels, self.rows, indexed=self.indexed)

    def title(self, position: int) -> str:
        """'PC1 (62.0%)', or just 'PC1' when the total is not known."""
        return f"PC{position + 1}" + (f" ({percent(self.shares[position])})" if self.shares_are_of_all else "")

    def require_scores(self) -> pd.DataFrame:
        if self.result.scores is None:
            raise InputError(
                "This result holds no scores in memory. Give a fit that keeps them, or the scores of the rows that it "
                "was fitted to. To judge new rows against it, call outliers(fit, newdata=rows)."
            )
        return self.result.scores

    def require_variation(self) -> None:
        if not len(self.scored):
            raise InputError("The rows do not vary, so every component is null. Give two or more rows that differ.")

    def blocks(self) -> Iterator[pd.DataFrame]:
        """The scores, a block of rows at a time."""
        if self.streamed:
            blocks = iter(self.streamed())
            if isinstance(first := next(blocks, None), pd.DataFrame):
                yield from (block for block in chain([first], blocks) if len(block))
                return
        scores = self.require_scores()
        step = max(_BLOCK_CELLS // scores.shape[1], 1)
        yield from (scores.iloc[start : start + step] for start in range(0, len(scores), step))

    def standardised(self, block: pd.DataFrame) -> Floats:
        """The `scored` components of a block with unit variance, whatever the tool's own scaling or the units."""
        spread = self.sdev if self.streamed else self._spread
        return (block.to_numpy()[:, self.scored] - self._centre[self.scored]) / spread[self.scored]  # type: ignore[no-any-return]

    @property
    def _proportions(self) -> Floats | None:
        given = self.result.proportions
        return given.to_numpy()[: len(self.sdev)] if given is not None and len(given) >= len(self.sdev) else None

    @cached_property
    def _present(self) -> Floats:
        """The scores without the empty rows of na_action="exclude"."""
        values: Floats = self.require_scores().to_numpy()
        if (finite := np.isfinite(values)).all():
            return values
        empty = np.isnan(values).all(axis=1)
        if not finite[~empty].all() or empty.all():
            raise InputError("Some scores are missing or infinite. Leave those rows out.")
        return values[~empty]

    @cached_property
    def _centre(self) -> Floats:
        """The scores of a fit are used as they are. Plain scores are centred first."""
        return self._present.mean(axis=0) if self.result.sdev is None else np.zeros(self.scored.max(initial=0) + 1)

    @cached_property
    def _spread(self) -> Floats:
        deviations = self._present - self._centre if self.result.sdev is None else self._present
        return column_norms(deviations) / math.sqrt(max(len(deviations) - 1, 1))


def percent(share: float) -> str:
    """To one decimal. Only exactly 0 is shown as 0.0%, and only exactly 1 as 100.0%."""
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 - 1e-14 else f"{share:.1%}"


def components_of(fit: Any) -> Components:
    """From anything that `compare` takes; an array or a data frame is taken as scores."""
    if isinstance(fit, Components):
        return fit
    if isinstance(fit, np.ndarray | pd.Series | list) or hasattr(fit, "columns"):
        # Scores do not show how they were computed, so a component is null only below the round-off of an SVD.
        scores = PCAResult(scores=fit if hasattr(fit, "dtype") else as_table(fit).frame(), route="svd")
        return Components(scores, indexed=isinstance(fit, pd.Series | pd.DataFrame))
    if not isinstance(fit, Fit):
        from pcaparity.io.results.reading import as_result

        return Components(as_result(fit))
    if fit.result.scores is None:
        return Components(fit.result, fit.score_blocks, indexed=True)
    # With na_action="exclude" the fit's scores have a row for every label, and the record's do not.
    return Components(fit.result.replace(scores=fit.scores, whitened=False), indexed=fit.has_row_labels)
