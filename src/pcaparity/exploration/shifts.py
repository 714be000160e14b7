"""Which variables differ between the groups, and which group stands out on each."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.exploration.anova import GroupSums, benjamini_hochberg, f_test
from pcaparity.exploration.components import Components
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.stats.data import not_finite
from pcaparity.stats.fit import with_variables
from pcaparity.stats.stream import Stream
from pcaparity.text import listing

# A variable that is rebuilt from the scores carries round-off of about 1e-16 of the first sdev.
# Below this share of it, fewer than five of its digits are sure.
_LOST_IN_ROUND_OFF = 1e-11
# A variable that the covariates explain but for this share of its sum of squares has only round-off left to test.
_EXPLAINED = 1e-12
_BLOCK_CELLS = 2_000_000


def variable_blocks(known: Components, data: Any) -> tuple[pd.Index, Iterable[Floats]]:
    """The variables' names, and their values up to a constant each: from `data`, or else rebuilt from the fit."""
    loadings = known.result.loadings
    if data is not None:
        data = _in_the_fits_order(data, known)
        if loadings is not None:
            return loadings.index, _given(data, loadings.index, len(loadings))
        if np.ndim(data) == 2:
            width = np.shape(data)[1]
            return pd.Index(getattr(data, "columns", range(width))), _given(data, None, width)
    if loadings is None or not known.rebuilds_the_table:
        raise InputError(
            "This result does not hold the whole of each variable, so the variables cannot be tested from it. "
            "Give batch_effect the table too, as data=."
        )
    return loadings.index, _rebuilt(known, loadings.to_numpy())


def _in_the_fits_order(data: Any, known: Components) -> Any:
    """A data frame's rows go by name if the fit has names too."""
    if not (isinstance(data, pd.DataFrame) and known.indexed) or data.index.equals(known.rows):
        return data
    places = known.align(pd.Series(np.arange(len(data)), data.index))
    if places.isna().any():
        raise InputError(f"data lacks the fit's rows {listing(places.index[places.isna()])}. Give the table as fitted.")
    return data.iloc[places.to_numpy(int)]


def _given(data: Any, names: pd.Index | None, width: int) -> Iterator[Floats]:
    for part in data if isinstance(data, Stream) else [data]:
        table = with_variables(part, names, width, called="data")
        for block in table.blocks():
            if np.isinf(block).any():
                raise not_finite(table)
            yield block.astype(float)


def _rebuilt(known: Components, vectors: Floats) -> Iterator[Floats]:
    result, relative = known.result, known.sdev / known.sdev[0]
    sure = column_norms((vectors * relative[: vectors.shape[1]]).T) > _LOST_IN_ROUND_OFF
    back = vectors.T * sure * (1.0 if result.scale is None else result.scale.to_numpy())
    step = max(_BLOCK_CELLS // len(vectors), 1)
    for block in known.blocks():
        k = min(block.shape[1], len(back))
        yield from (block.to_numpy()[start : start + step, :k] @ back[:k] for start in range(0, len(block), step))


def shift_table(sums: GroupSums, names: pd.Index, groups: pd.Index, units: Floats) -> pd.DataFrame:
    """One row a variable, by falling F. `sums` has taken in the variables divided by `units`."""
    anova = sums.adjusted()
    testable = (anova.between + anova.residual > _EXPLAINED * anova.total) & (anova.df > 0)
    r2, f, p = (np.where(testable, column, np.nan) for column in f_test(anova))
    codes, shifts = sums.standing_out()
    shifts = np.where(testable, shifts, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        in_sds = shifts / np.sqrt(anova.residual / anova.df_residual)
    batch = pd.Series(np.asarray(groups, dtype=object)[codes]).where(testable).to_numpy()
    columns = {"batch": batch, "shift": shifts * units, "shift_sd": in_sds, "r2": r2, "f": f, "p": p}
    table = pd.DataFrame(columns | {"p_adjusted": benjamini_hochberg(p)}, index=names)
    return table.sort_values("f", ascending=False, kind="stable")
