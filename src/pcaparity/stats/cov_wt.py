"""R's `cov.wt`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.numerics.covariance import require_covariance_room
from pcaparity.stats.data import not_finite
from pcaparity.stats.options import by_column, flag, needs_matching, spelling_checked
from pcaparity.stats.table import InputTable, as_table
from pcaparity.text import count, listing

Method = Literal["unbiased", "ML"]


@dataclass(frozen=True, eq=False)
class WeightedCovariance(Mapping[str, Any]):
    """R's list. It is also a mapping of the members that are not None, which `princomp(covmat=)` takes."""

    cov: pd.DataFrame
    center: pd.Series
    n_obs: int
    wt: pd.Series | None
    cor: pd.DataFrame | None

    def __getitem__(self, name: str) -> Any:
        return self._members()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members())

    def __len__(self) -> int:
        return len(self._members())

    def _members(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@spelling_checked
def cov_wt(
    x: Any, wt: Any = None, *, cor: bool = False, center: Any = True, method: Method = "unbiased"
) -> WeightedCovariance:
    """R's `cov.wt`: the covariances of the columns, with a weight for each row.

    Parameters
    ----------
    wt : (n,)
        Not negative, and not all zero; by default equal. They are scaled to sum to 1. A Series is matched by name.
    cor
        Also give the correlations.
    center : bool or (p,)
        Subtract the weighted means, nothing, or these values.
    method
        "unbiased" divides by 1 − Σw², which for equal weights gives the divisor n − 1. "ML" does not divide.
    """
    if method not in get_args(Method):
        raise InputError(f"method={method!r} is not known. The choices are {listing(get_args(Method))}.")
    table, cor = as_table(x), flag("cor", cor)
    n, p = table.shape
    require_covariance_room(p)
    if not np.isfinite(table.values).all():
        raise not_finite(table)
    weights, center = _weights(wt, table), by_column("center", center, table.columns, p)
    origin = table.values[weights.argmax()] if center is True else np.zeros(p) if center is False else center
    deviations = table.values - origin  # About one of the rows first, so that a large mean costs no digits.
    if center is True:
        rest = weights @ deviations
        origin, deviations = origin + rest, deviations - rest
    deviations *= np.sqrt(weights)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        covariances = deviations.T @ deviations / (1 - weights @ weights if method == "unbiased" else 1.0)
        unit = deviations / column_norms(deviations) if cor else None
    names = table.columns
    return WeightedCovariance(
        cov=pd.DataFrame(covariances, names, names),
        center=pd.Series(origin, names, name="center"),
        n_obs=n,
        wt=None if wt is None else pd.Series(weights, table.rows, name="wt"),
        cor=None if unit is None else pd.DataFrame(unit.T @ unit, names, names),
    )


def _weights(wt: Any, table: InputTable) -> Floats:
    n = table.shape[0]
    if isinstance(wt, pd.Series) and table.rows is not None and needs_matching(wt.index, table.rows):
        if len(missing := table.rows.difference(wt.index, sort=False)) or not wt.index.is_unique:
            raise InputError(f"wt needs one weight for each row name; it lacks or repeats {listing(missing)}.")
        wt = wt.loc[table.rows]
    weights = np.ones((n, 1)) if wt is None else as_table(wt).values
    if weights.shape != (n, 1):
        raise InputError(f"wt has {count(weights.size, 'number')}, and x has {count(n, 'row')}. Give one weight a row.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("The weights must be finite and not negative, and one row or more must have some weight.")
    relative = weights[:, 0] / weights.max()
    return np.asarray(relative / relative.sum())
