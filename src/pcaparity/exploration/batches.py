"""How much of a PCA goes with a grouping of its rows, before and after allowing for the biology."""

import shlex
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from pcaparity.errors import InputError
from pcaparity.exploration.anova import Anova, GroupSums, benjamini_hochberg, f_test
from pcaparity.exploration.components import Components, components_of
from pcaparity.exploration.effect import LEVEL, BatchEffect, Confounding
from pcaparity.exploration.labels import MOST_CODES, as_categories, is_measure, lookalikes
from pcaparity.exploration.shifts import shift_table, variable_blocks
from pcaparity.numerics.blocks import Floats
from pcaparity.text import count

_MOST_COVARIATES = 1000
_BLOCK_CELLS = 2_000_000
_NOTABLE_ASSOCIATION = 0.3  # Cramér's V
# Batches hold several rows each, and measurements seldom repeat. Past these shares, labels are a measurement: of the
# rows that are alone in their group, and of whole numbers that stand in one row only. Decimals may have no such value.
_MOST_ROWS_ALONE, _MOST_CODES_ALONE = 1 / 2, 1 / 4


def batch_effect(fit: Any, labels: Any, *, adjust: Any = None, data: Any = None) -> BatchEffect:
    """Test each component against a grouping, as R's `anova(lm(pc ~ adjust + factor(labels)))` does.

    Parameters
    ----------
    fit
        Anything that `compare` takes, or plain scores (n, k) as an array or a data frame.
    labels
        The group of each row; numbers are categories too. A Series or a dict is aligned with the rows by name,
        anything else by position. Rows without a label are left out and listed.
    adjust
        What to allow for first, given like `labels`, or a data frame of several. Numbers are covariates,
        except whole numbers with at most ten values, which are codes.
    data
        The table that was fitted. `.variables` needs it only if the fit lacks some components, as with `rank=`.
    """
    known = components_of(fit)
    if isinstance(adjust, list | tuple | np.ndarray) and len(adjust) and np.ndim(adjust[0]):
        raise InputError("To adjust for several columns, give them as a data frame, such as table[['age', 'sex']].")
    several = [adjust[name] for name in adjust.columns] if hasattr(adjust, "columns") else [adjust]
    covariates = [known.align(column) for column in several if column is not None]
    test = BatchTest(known, known.align(labels), covariates, data=data)
    for block in known.blocks():
        test.add(known.standardised(block))
    return test.result()


@dataclass(frozen=True)
class _Covariate:
    """A measure, standardised, or the codes of a factor."""

    name: str
    values: NDArray[Any]
    levels: int | None

    @classmethod
    def of(cls, labels: pd.Series, used: NDArray[np.bool_]) -> _Covariate:
        name = "adjust" if labels.name is None else str(labels.name)
        if not is_measure(labels):
            categories = as_categories(labels.where(used))
            return cls(name, categories.codes, len(categories.categories))
        values = labels.to_numpy(dtype=float, na_value=np.nan)
        if np.isinf(values[used]).any():
            raise InputError(f"{name!r} has infinite values. Mend them, or make them missing.")
        values = values - values[used][0]
        return cls(name, values / (np.abs(values[used]).max() or 1.0), None)

    @property
    def width(self) -> int:
        return 1 if self.levels is None else self.levels - 1

    @property
    def term(self) -> str:
        return self.name if self.levels is None else f"factor({self.name})"

    def columns(self, rows: NDArray[np.intp]) -> NDArray[Any]:
        values = self.values[rows, None]
        return values if self.levels is None else values == np.arange(1, self.levels)


class BatchTest:
    """Takes standardised scores a block at a time, in the order of the labels. Tests the first `rank` components."""

    def __init__(
        self, known: Components, groups: pd.Series, adjust: list[pd.Series], rank: int | None = None, data: Any = None
    ) -> None:
        known.require_variation()
        self._known, self._tested = known, known.scored[:rank]
        self._data = data
        self._name = "group" if groups.name is None else str(groups.name)
        labelled = np.logical_and.reduce([labels.notna().to_numpy() for labels in (groups, *adjust)])
        self._used = labelled & known.has_scores
        self._unlabelled = tuple(groups.index[~labelled & known.has_scores])
        self._lookalikes = tuple(alike for labels in (groups, *adjust) for alike in lookalikes(labels))
        self._groups = as_categories(groups.where(self._used))
        self._require_a_test()
        self._refuse_measurement(groups)
        self._covariates = [_Covariate.of(labels, self._used) for labels in adjust]
        self._width = sum(covariate.width for covariate in self._covariates)
        if self._width > _MOST_COVARIATES:
            raise InputError(
                f"Adjusting takes {self._width:,} model terms, and the limit is {_MOST_COVARIATES:,}. "
                "Adjust for a column with fewer categories."
            )
        self._sums = GroupSums(len(self._groups.categories), self._width, len(self._tested))
        self._seen = 0

    def add(self, standardised: Floats) -> None:
        self._add(self._sums, self._seen, standardised[:, : len(self._tested)])
        self._seen += len(standardised)

    def _add(self, sums: GroupSums, first: int, responses: Floats) -> None:
        """`first` is the position of the block's first row."""
        used = np.flatnonzero(self._used[first : first + len(responses)])
        step = _BLOCK_CELLS // (self._width + 1)
        for start in range(0, len(used), step):
            rows = used[start : start + step]
            design = np.hstack([np.empty((len(rows), 0)), *(c.columns(rows + first) for c in self._covariates)])
            sums.add(self._groups.codes[rows + first], design, responses[rows])

    def _variables(self) -> pd.DataFrame:
        names, blocks = variable_blocks(self._known, self._data)
        sums = GroupSums(len(self._groups.categories), self._width, len(names))
        seen, origin, units = 0, None, np.ones(len(names))
        for block in blocks:
            if seen + len(block) <= len(self._used) and (used := self._used[seen : seen + len(block)]).any():
                if origin is None:  # So a constant variable is exactly zero, and no square overflows.
                    origin, sizes = block[used.argmax()].copy(), np.abs(block[used]).max(axis=0)
                    units = np.where(sizes > 0, sizes, 1.0)
                self._add(sums, seen, (block - origin) / units)
            seen += len(block)
        if seen != len(self._used):
            raise InputError(
                f"data has {count(seen, 'row')}, and the fit has {len(self._used):,}. Give the rows that were fitted."
            )
        return shift_table(sums, names, self._groups.categories, units)

    def result(self) -> BatchEffect:
        raw = self._effect(self._sums.raw(), [], None)
        if not self._covariates:
            return raw
        adjusted = self._sums.adjusted()
        if adjusted.df_residual < 1:
            raise InputError(
                f"{self._name!r} and what it is adjusted for leave no replicates, "
                "so nothing can be tested. Adjust for a column with fewer categories."
            )
        return self._effect(adjusted, self._covariates, raw)

    def _unadjusted_variables(self) -> pd.DataFrame:
        alone = copy(self)
        alone._covariates, alone._width = [], 0
        return alone._variables()

    def _require_a_test(self) -> None:
        groups, rows = len(self._groups.categories), int(self._used.sum())
        if groups < 2:
            raise InputError(
                f"{self._name!r} has {count(groups, 'value')} among the {count(rows, 'labelled row')}. "
                "A test needs two groups or more: choose another column."
            )
        if groups == rows:
            raise InputError(
                f"{self._name!r} is different in each of the {rows:,} rows, as a name or a measurement is. "
                f"Choose a column whose values repeat. {self._colour_instead()}"
            )

    def _refuse_measurement(self, labels: pd.Series) -> None:
        """Each value of a measurement would be a group, and so many groups would seem to explain most of anything."""
        sizes = np.bincount(self._groups.codes[self._used])
        if isinstance(labels.dtype, pd.CategoricalDtype) or len(sizes) <= MOST_CODES:
            return
        alone = np.count_nonzero(sizes == 1)
        is_refused = alone > _MOST_ROWS_ALONE * sizes.sum()
        if is_measure(labels):
            is_whole = self._groups.categories.dtype.kind in "iu"
            is_refused |= alone > (_MOST_CODES_ALONE * len(sizes) if is_whole else 0)
        if is_refused:
            raise InputError(
                f"{self._name!r} has {len(sizes):,} values in {sizes.sum():,} rows, {alone:,} of them in one row only, "
                f"so it looks like a measurement and not a batch. {self._colour_instead()} If the values do name "
                "batches, give a Categorical in Python; in a file, write them as text and merge the smallest."
            )

    def _colour_instead(self) -> str:
        return (
            f"To see a measurement on the plot, use --color {shlex.quote(self._name)} (in Python, plot.scores(color=))."
        )

    def _effect(self, anova: Anova, covariates: list[_Covariate], raw: BatchEffect | None) -> BatchEffect:
        known, separable = self._known, anova.df > 0
        between = anova.between if separable else np.full(len(self._tested), np.nan)
        r2, f, p = f_test(anova)
        columns = {"r2": r2, "f": f, "p": p, "p_adjusted": benjamini_hochberg(p)}
        shares = known.shares[self._tested]
        weights = shares * shares.sum() / (shares @ anova.total)
        sizes = pd.Series(self._groups).value_counts(sort=False)
        return BatchEffect(
            table=pd.DataFrame(columns, index=[f"PC{position + 1}" for position in self._tested]),
            share=float(weights @ between),
            chance=float(weights @ (between + anova.residual)) * anova.df / (anova.df + anova.df_residual),
            covered=float(shares.sum()) if known.shares_are_of_all else None,
            partial=not known.complete or len(self._tested) < len(known.scored),
            n_null=int(known.null.sum()),
            df=(anova.df, anova.df_residual),
            group=self._name,
            sizes={str(name): int(size) for name, size in sizes.items()},
            adjusted_for=tuple(covariate.name for covariate in covariates),
            model=" + ".join([*(covariate.term for covariate in covariates), f"factor({self._name})"]),
            confounding=None if raw is None else self._confounding(anova.df),
            unlabelled=self._unlabelled,
            lookalikes=self._lookalikes,
            unadjusted=raw,
            _variables=self._variables if len(covariates) == len(self._covariates) else self._unadjusted_variables,
        )

    def _confounding(self, df: int) -> Confounding:
        squared, free = self._sums.squared_correlations(), len(self._groups.categories) - 1
        if not len(squared):
            return Confounding("none", 0.0)
        association = float(np.sqrt(squared.sum() / min(len(squared), free)))
        # For two factors this is Pearson's χ² test of independence.
        beyond_chance = special.chdtrc(len(squared) * free, self._used.sum() * squared.sum()) < LEVEL
        if df < free or (association >= _NOTABLE_ASSOCIATION and beyond_chance):
            return Confounding("partial" if df else "complete", association)
        return Confounding("none", association)
