"""What is known of each row beside its variables: something to regress out, or to weight by."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.code import CodePair, at_rows, data_column
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.selection.subsets import MOST_LEVELS

_MOST_LEFT_OUT = 8  # If more columns than this were left out, they were filtered, and are no covariates.
_MITOCHONDRIAL = "[Mm][Tt][-.:]"  # how human, mouse and fly genes begin, also after R has rewritten the names
# The words for each measure, and its code in Python and in R. {y} is the counts, and {x} the same as a data frame.
_MEASURES = {
    "total": ("the row totals", "{y}.sum(axis=1)", "rowSums({y})"),
    "detected": ("each row's number of nonzero counts", "({y} > 0).sum(axis=1)", "rowSums({y} > 0)"),
    "mitochondrial": (
        "the mitochondrial genes' share of the counts",
        f'{{y}} @ {{x}}.columns.str.match("{_MITOCHONDRIAL}") / {{y}}.sum(axis=1)',
        f'drop({{y}} %*% grepl("^{_MITOCHONDRIAL}", colnames({{y}})) / rowSums({{y}}))',
    ),
}


@dataclass(frozen=True)
class Covariate:
    """A numeric column at position `key`, the annotation called `key`, or a measure of the row's counts in the data.

    A measure that is `filtered` is taken over the columns that passed a filter of low counts, if there was one.
    """

    kind: Literal["total", "mitochondrial", "detected", "column", "annotation"]
    key: int | str = 0
    is_factor: bool = False
    filtered: bool = True

    def exists_in(self, x: Prepared) -> bool:
        if self.kind == "column":
            return int(self.key) < len(x.column_names)
        return self.kind in _MEASURES or self.key in x.annotations

    def design(self, x: Prepared) -> Floats:
        """One column of numbers, or for a factor one indicator for each level."""
        values = self._values(x)[x.rows]
        if not self.is_factor:
            return np.asarray(pd.to_numeric(values, errors="coerce"), float)[:, None]
        codes = pd.factorize(values)[0]
        return np.asarray(codes[:, None] == np.arange(codes.max() + 1), float)

    def describe(self, x: Prepared) -> str:
        if self.kind in _MEASURES:
            return _MEASURES[self.kind][0]
        return named(x.column_names, [int(self.key)], "column") if self.kind == "column" else repr(self.key)

    def code(self, x: Prepared) -> CodePair:
        """Its design. `raw` is the data's numbers, with the observations in rows."""
        if self.kind == "annotation":
            values = data_column(x, self.key)
        elif self.kind == "column":
            values = at_rows(x, CodePair(f"raw.to_numpy()[:, {self.key}]", f"raw[, {int(self.key) + 1}]"))
        else:
            kept = "[:, expressed]" * self._is_filtered(x), "[, expressed]" * self._is_filtered(x)
            _, python, r = _MEASURES[self.kind]
            python = python.format(y=f"raw.to_numpy(){kept[0]}", x=f"raw.loc{kept[0]}" if kept[0] else "raw")
            values = at_rows(x, CodePair(python, r.format(y=f"raw{kept[1]}")))
        if self.is_factor:
            return CodePair(f"pd.get_dummies({values.python})", f"model.matrix(~ factor({values.r}) - 1)")
        return (
            CodePair(f"{values.python}.astype(float)", f"as.numeric({values.r})")
            if self.kind == "annotation"
            else values
        )

    def _values(self, x: Prepared) -> np.ndarray:
        if self.kind == "annotation":
            return np.asarray(x.annotations[self.key])
        if self.kind in _MEASURES:
            return self._measure(x)
        cells = x.raw[:, [int(self.key)]]
        return np.ravel(cells if isinstance(cells, np.ndarray) else cells.toarray())

    def _is_filtered(self, x: Prepared) -> bool:
        return self.filtered and x.expressed is not None

    def _measure(self, x: Prepared) -> Floats:
        counted = np.ones(len(x.column_names))
        if self._is_filtered(x):
            counted *= np.isin(np.arange(len(counted)), np.asarray(x.expressed))
        if (key := (self.kind, x.transposed, counted.tobytes())) not in x.dataset.remembered:
            sums = (x.raw > 0 if self.kind == "detected" else x.raw) @ counted
            is_share = self.kind == "mitochondrial"
            x.dataset.remembered[key] = x.raw @ (counted * _are_mitochondrial(x)) / sums if is_share else sums
        return x.dataset.remembered[key]


def measures(x: Prepared) -> list[Covariate]:
    """What single-cell pipelines compute from each row's counts, and regress out."""
    kinds: list[Any] = ["total", *["mitochondrial"] * bool(_are_mitochondrial(x).any()), "detected"]
    return [Covariate(kind) for kind in kinds]


def _are_mitochondrial(x: Prepared) -> np.ndarray:
    if (key := ("mitochondrial", x.transposed)) not in x.dataset.remembered:
        x.dataset.remembered[key] = np.asarray(x.column_names.astype(str).str.match(_MITOCHONDRIAL), float)
    return x.dataset.remembered[key]


def covariates(x: Prepared) -> Iterator[Covariate]:
    """The columns that `x` has left out, and the annotations: as numbers, and as factors if they have few levels."""
    has_few_left_out = 0 < len(x.column_names) - len(x.columns) <= _MOST_LEFT_OUT
    left_out = np.setdiff1d(np.arange(len(x.column_names)), x.columns).tolist() if has_few_left_out else []
    for plain in [*(Covariate("column", j) for j in left_out), *(Covariate("annotation", k) for k in x.annotations)]:
        values = plain._values(x)[x.rows]
        if (levels := len(pd.unique(values))) > 1 and not pd.isna(values).any():
            yield from [plain] * bool(np.isfinite(np.asarray(pd.to_numeric(values[:1], errors="coerce"), float)[0]))
            yield from [Covariate(plain.kind, plain.key, is_factor=True)] * (levels <= MOST_LEVELS)
