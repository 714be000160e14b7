"""What is known of each row beside its variables: something to regress out, or to weight by."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pcaparity.numerics.blocks import Floats
from pcaparity.steps.code import CodePair, at_rows, data_column
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.selection.subsets import MOST_LEVELS

_MOST_LEFT_OUT = 8  # If more columns than this were left out, they were filtered, and are no covariates.


@dataclass(frozen=True)
class Covariate:
    """The row's total in the data, a numeric column at position `key`, or the annotation called `key`."""

    kind: Literal["total", "column", "annotation"]
    key: int | str = 0
    is_factor: bool = False

    def exists_in(self, x: Prepared) -> bool:
        if self.kind == "column":
            return int(self.key) < len(x.column_names)
        return self.kind == "total" or self.key in x.annotations

    def design(self, x: Prepared) -> Floats:
        """One column of numbers, or for a factor one indicator for each level."""
        values = self._values(x)[x.rows]
        if not self.is_factor:
            return np.asarray(pd.to_numeric(values, errors="coerce"), float)[:, None]
        codes = pd.factorize(values)[0]
        return np.asarray(codes[:, None] == np.arange(codes.max() + 1), float)

    def describe(self, x: Prepared) -> str:
        if self.kind == "total":
            return "the row totals"
        return named(x.column_names, [int(self.key)], "column") if self.kind == "column" else repr(self.key)

    def code(self, x: Prepared) -> CodePair:
        """Its design. `raw` is the data's numbers, with the observations in rows."""
        if self.kind == "annotation":
            values = data_column(x, self.key)
        elif self.kind == "column":
            values = at_rows(x, CodePair(f"raw.to_numpy()[:, {self.key}]", f"raw[, {int(self.key) + 1}]"))
        else:
            values = at_rows(x, CodePair("raw.to_numpy().sum(axis=1)", "rowSums(raw)"))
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
        if self.kind == "total":
            return x.dataset.totals[x.transposed]
        cells = (x.dataset.values.T if x.transposed else x.dataset.values)[:, [int(self.key)]]
        return np.ravel(cells if isinstance(cells, np.ndarray) else cells.toarray())


def covariates(x: Prepared) -> Iterator[Covariate]:
    """The columns that `x` has left out, and the annotations: as numbers, and as factors if they have few levels."""
    has_few_left_out = 0 < len(x.column_names) - len(x.columns) <= _MOST_LEFT_OUT
    left_out = np.setdiff1d(np.arange(len(x.column_names)), x.columns).tolist() if has_few_left_out else []
    for plain in [*(Covariate("column", j) for j in left_out), *(Covariate("annotation", k) for k in x.annotations)]:
        values = plain._values(x)[x.rows]
        if (levels := len(pd.unique(values))) > 1 and not pd.isna(values).any():
            yield from [plain] * bool(np.isfinite(np.asarray(pd.to_numeric(values[:1], errors="coerce"), float)[0]))
            yield from [Covariate(plain.kind, plain.key, is_factor=True)] * (levels <= MOST_LEVELS)
