"""The options that act on the numbers, as preparation steps: missing cells, log2, constant columns, top variance.

Steps on rows and cells are applied to each block. Steps that choose columns judge the moments of all blocks.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import as_labels, as_text, is_number, matches, parse
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.contents import place
from pcaparity.io.tables.roles import Roles
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.steps.missing.omit import OmitColumns, OmitRows
from pcaparity.steps.prepared import Dataset, Prepared
from pcaparity.steps.selection.constant import DropConstant
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.transforms.log import Log
from pcaparity.text import count, listing

_NO_LABEL = pa.array(["", "NA", "NaN", "nan", "#N/A", "<NA>"], pa.large_string())


@dataclass(frozen=True)
class Rows:
    """What is kept of a block."""

    values: NDArray[np.float64]
    index: pd.Index
    kept: NDArray[np.intp] | slice

    def frame(self, source: Source, roles: Roles, final: Roles) -> pd.DataFrame:
        """`values` has a column for each variable of `roles`. The frame has those that remain in `final`."""
        positions = np.flatnonzero(np.isin(roles.variables, final.variables)).tolist()
        names = [source.name(j) for j in final.variables]
        return pd.DataFrame(_columns(self.values, positions), index=self.index, columns=names, copy=False)


def prepared(source: Source, block: Block, roles: Roles, options: TableOptions, start: int = 0) -> Rows:
    """The block's variables after `na` and `log2`. Rows without names keep their position in the file, from `start`."""
    values = _columns(block.values, roles.variables)
    index = pd.RangeIndex(start, start + len(block)) if roles.row_names is None else row_names(block, roles.row_names)
    kept: NDArray[np.intp] | slice = slice(None)

    unit, across = ("sample", "variable") if options.transpose else ("row", "column")

    def refuse(faulty: NDArray[np.bool_], what: str, remedy: str) -> None:
        if faulty.any():
            names = [source.name(roles.variables[j]) for j in np.flatnonzero(faulty.any(axis=0))]
            row = int(np.arange(len(block))[kept][faulty.any(axis=1).argmax()])
            raise InputError(
                f"{place(source, block, row)} is the first {unit} with {what}; they are in "
                f"{count(len(names), across)}: {listing(names, most=12)}. {remedy}"
                f"{options.or_give('exclude', names, to='leave them out') * (len(names) <= 12)}."
            )

    with np.errstate(over="ignore", invalid="ignore"):  # Prepared looks for gaps by adding up the columns
        x = Prepared.of(Dataset(values, index, pd.Index(roles.variables), pd.DataFrame()))
    if x.gaps is not None and options.na == "fail":
        remedy = f"Drop such {unit}s with {options.spell('na', 'omit')} or such variables with "
        refuse(x.gaps, "missing cells", remedy + options.spell("na", "omit-variables"))
    if x.gaps is not None and options.na == "omit":
        kept = OmitRows().choose(x.gaps)  # not `apply`, since a block may be left with one row or none
        x, index = x.with_values(values[kept], rows=kept, gaps=None), index[kept]
    as_missing = options.spell("na_values", [*options.na_values, "Inf", "-Inf"])
    refuse(np.isinf(x.values), "infinite values", f"Give {as_missing} to read them as missing")
    if options.log2 and len(index):
        logged = Log(1.0, base=2.0).apply(x)
        if logged is None:
            remedy = f"Do without {options.spell('log2')}"
            refuse(x.values <= -1, "values of -1 or less, which have no log2(x + 1)", remedy)
        x = logged or x
    return Rows(x.values, index, kept)


def require_rows_left(source: Source, rows: int, options: TableOptions) -> None:
    if not rows:
        raise InputError(
            f"Every row of {source.path} has a missing cell, so {options.spell('na', 'omit')} leaves none. "
            f"Drop the variables with gaps instead, with {options.spell('na', 'omit-variables')}."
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


def selection(source: Source, roles: Roles, blocks: Iterable[ColumnMoments], options: TableOptions) -> Roles:
    """The roles after the options that drop variables. The others stay in their order. `blocks` may go unread."""
    if not (options.drop_constant or options.top or options.na == "omit-variables"):
        return roles
    moments = reduce(ColumnMoments.merge, blocks)
    kept = np.arange(len(roles.variables))
    set_aside = dict(roles.set_aside)

    def keep(chosen: NDArray[np.intp], reason: str, if_none: str = "") -> NDArray[np.intp]:
        if not len(chosen):
            raise InputError(f"Every variable of {source.path} {if_none}.")
        if dropped := [source.name(roles.variables[j]) for j in np.delete(kept, chosen)]:
            set_aside[reason] = dropped
        return kept[chosen]

    if options.na == "omit-variables":
        instead = f"has a missing cell. Drop the rows with gaps instead, with {options.spell('na', 'omit')}"
        kept = keep(OmitColumns().choose(moments.count < moments.rows), "missing", instead)
    if options.drop_constant:
        kept = keep(
            DropConstant().choose(moments.norm[kept]), "constant", "is constant, so there is nothing to analyse"
        )
    if options.top:
        kept = keep(TopVariance(options.top).choose(moments.sd[kept]), "low variance")
    return replace(roles, variables=[roles.variables[j] for j in kept], set_aside=set_aside)


def _columns(values: NDArray[np.float64], columns: list[int]) -> NDArray[np.float64]:
    """Without a copy where they lie side by side."""
    start, stop = columns[0], columns[0] + len(columns)
    return values[:, start:stop] if columns == list(range(start, stop)) else values[:, columns]
