"""The options that act on the numbers, in their order: missing cells, log2, constant columns, top variance."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import as_labels, as_text, is_number, matches, parse
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.census import place
from pcaparity.io.tables.roles import Roles
from pcaparity.text import count, listing

_NO_LABEL = pa.array(["", "NA", "NaN", "nan", "#N/A", "<NA>"], pa.large_string())


@dataclass(frozen=True)
class Rows:
    """What is kept of a block."""

    values: NDArray[np.float64]
    index: pd.Index
    kept: NDArray[np.bool_] | slice

    def frame(self, source: Source, roles: Roles, final: Roles) -> pd.DataFrame:
        """The values, which were prepared for `roles`, of the variables that `selection` kept."""
        positions = np.flatnonzero(np.isin(roles.variables, final.variables)).tolist()
        names = [source.name(j) for j in final.variables]
        return pd.DataFrame(_columns(self.values, positions), index=self.index, columns=names, copy=False)


def prepared(source: Source, block: Block, roles: Roles, options: TableOptions, start: int = 0) -> Rows:
    """The block's variables after `na` and `log2`. Rows without names keep their position in the file, from `start`."""
    values = _columns(block.values, roles.variables)
    index = pd.RangeIndex(start, start + len(block)) if roles.row_names is None else row_names(block, roles.row_names)
    kept: NDArray[np.bool_] | slice = slice(None)

    def refuse(faulty: NDArray[np.bool_], what: str, remedy: str) -> None:
        if faulty.any():
            names = [source.name(roles.variables[j]) for j in np.flatnonzero(faulty.any(axis=0))]
            row = int(np.arange(len(block))[kept][faulty.any(axis=1).argmax()])
            raise InputError(
                f"{place(source, block, row)} is the first row with {what}; they are in "
                f"{count(len(names), 'column')}: {listing(names, most=12)}. {remedy}, or leave those columns out "
                f"with {options.spell('exclude', names[:2] + ['...'] * (len(names) > 2))}."
            )

    if not np.isfinite(values).all():
        missing = np.isnan(values)
        if options.na == "fail":
            refuse(missing, "missing cells", f"Drop such rows with {options.spell('na', 'omit')}")
        if options.na == "omit":
            kept = np.asarray(~missing.any(axis=1))
            values, index = values[kept], index[kept]
        refuse(np.isinf(values), "infinite values", "Replace them with numbers or NA")
    if options.log2:
        refuse(values <= -1, "values of -1 or less, which have no log2(x + 1)", f"Do without {options.spell('log2')}")
        values = np.log2(values + 1)
    return Rows(values, index, kept)


def require_rows_left(source: Source, rows: int, options: TableOptions) -> None:
    if not rows:
        raise InputError(
            f"Every row of {source.path} has a missing cell, so {options.spell('na', 'omit')} leaves none. "
            f"Leave out the columns with the most gaps, with {options.spell('exclude', ['NAME'])}."
        )


def row_names(block: Block, column: int) -> pd.Index:
    return pd.Index(as_labels(block.cells(column)).to_pandas())


def label_frame(source: Source, block: Block, columns: Iterable[int]) -> pd.DataFrame:
    """Labels as text, with NaN where one is missing."""

    def labels(cells: pa.Array) -> pd.Series:
        # Not `if_else`, which garbles a sliced array in older Arrow.
        present = pa.array(np.arange(len(cells)), mask=np.asarray(pc.is_in(cells, _NO_LABEL)))
        return as_labels(cells.take(present)).to_pandas()

    return pd.DataFrame({source.name(j): labels(block.cells(j)) for j in columns}, index=pd.RangeIndex(len(block)))


def with_numbers(labels: pd.DataFrame, decimal: str) -> pd.DataFrame:
    """Labels such as a batch or an age as numbers, unless that would lose something: 007, or 1.1 beside 1.10."""

    def typed(column: pd.Series) -> pd.Series:
        if not all(map(is_number, column.dropna().iloc[:1])):
            return column
        cells = as_text(pa.array(column, pa.large_string(), from_pandas=True))
        values, words = parse(cells, decimal)
        numbers = pd.Series(values, index=column.index)
        if words.any() or matches(cells, r"^0\d|^\d{16,}$").any() or numbers.nunique() != column.nunique():
            return column
        return numbers.astype("int64") if matches(cells, r"^-?\d+$").all() else numbers

    return labels if labels.empty else pd.DataFrame({n: typed(c) for n, c in labels.items()})


def selection(source: Source, roles: Roles, blocks: Iterable[NDArray[np.float64]], options: TableOptions) -> Roles:
    """The roles after `drop_constant` and `top`. Variables stay in their order."""
    if not (options.drop_constant or options.top):
        return roles
    spread = _Spread(len(roles.variables))
    for values in blocks:
        spread.add(values)
    constant = (spread.low == spread.high) & options.drop_constant
    if constant.all():
        raise InputError(f"Every variable of {source.path} is constant, so there is nothing to analyse.")
    ranked = np.argsort(-np.where(constant, -1.0, spread.variances), kind="stable")
    low = ~constant
    low[ranked[: options.top]] = False
    columns = np.array(roles.variables)
    dropped = {"constant": constant, "low variance": low}
    set_aside = {why: [source.name(j) for j in columns[mask]] for why, mask in dropped.items() if mask.any()}
    return Roles(
        columns[~(constant | low)].tolist(), roles.labels, roles.row_names, roles.set_aside | set_aside, roles.notes
    )


def _columns(values: NDArray[np.float64], columns: list[int]) -> NDArray[np.float64]:
    """Without a copy where they lie side by side."""
    start, stop = columns[0], columns[0] + len(columns)
    return values[:, start:stop] if columns == list(range(start, stop)) else values[:, columns]


class _Spread:
    """The range and the variance of each column, over the cells that are present."""

    def __init__(self, width: int) -> None:
        self.low, self.high = np.full((2, width), np.nan)
        self._count, self._mean, self._squares = np.zeros((3, width))
        self._unit = 0.0

    def add(self, values: NDArray[np.float64]) -> None:
        if not len(values):
            return
        self.low = np.fmin(self.low, np.fmin.reduce(values, axis=0))
        self.high = np.fmax(self.high, np.fmax.reduce(values, axis=0))
        # One power of two for all columns keeps their order, and their squares within range.
        self._unit = self._unit or 2.0 ** (int(np.frexp(np.nan_to_num(self.high / 2 - self.low / 2).max())[1]) - 1)
        values = values / self._unit
        number = (~np.isnan(values)).sum(axis=0)
        mean = np.nansum(values, axis=0) / np.maximum(number, 1)
        share = number / np.maximum(self._count + number, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            self._squares += np.nansum((values - mean) ** 2, axis=0) + (mean - self._mean) ** 2 * self._count * share
        self._mean += (mean - self._mean) * share
        self._count += number

    @property
    def variances(self) -> NDArray[np.float64]:
        return np.where(self.low == self.high, 0.0, self._squares / np.maximum(self._count - 1, 1))
