"""The data of a PCA, wherever it lives: in memory, in a stream of blocks, or on Dask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, Matrix, NotFiniteError, project
from pcaparity.numerics.factor import summarise
from pcaparity.numerics.memory import require_room
from pcaparity.numerics.standardize import ConstantColumnsError
from pcaparity.numerics.summary import Summary
from pcaparity.stats.stream import Stream
from pcaparity.stats.table import InputTable, as_table, is_dask
from pcaparity.text import count, listing

NaAction = Literal["fail", "omit", "exclude"]


@dataclass(frozen=True)
class Data:
    """`source` is the InputTable, Stream or Dask collection as given; `table` holds the rows analysed, if in memory."""

    source: Any
    table: InputTable | None
    numbers: Matrix | Summary
    columns: pd.Index | None
    na_action: NaAction

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.numbers.n, len(self.numbers.shift)) if isinstance(self.numbers, Summary) else self.numbers.shape

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn what the numerics found wrong into a message with names."""
        try:
            yield
        except NotFiniteError:
            raise not_finite(self.table or as_table(self.numbers.head)) from None  # type: ignore[union-attr]
        except ConstantColumnsError as error:
            names = error.columns if self.columns is None else self.columns[error.columns]
            raise InputError(
                f"Cannot scale {count(len(names), 'constant column')} to unit variance: {listing(names)}. Remove "
                "them (--drop-constant, or read_table(path, drop_constant=True)), or do not scale."
            ) from None


def prepare(x: Any, na_action: NaAction) -> Data:
    """Apply `na_action`, and summarise whatever is not in memory in one pass."""
    if na_action not in get_args(NaAction):
        raise InputError(f"na_action={na_action!r} is not known. The choices are {listing(get_args(NaAction))}.")
    if isinstance(x, Stream) or is_dask(x):
        if isinstance(x, Stream):
            part = reduce(merge_summaries, (summarise_block(block, na_action) for block in x), None)
        else:
            from pcaparity.stats.on_dask import summarise_collection

            part = summarise_collection(x, lambda block: summarise_block(block, na_action), merge_summaries)
        if part is None:
            raise _no_rows(na_action)
        return Data(x, None, *part, na_action)
    source = as_table(x)
    table = source if na_action == "fail" else complete_cases(source)
    if not table.shape[0]:
        raise _no_rows(na_action)
    return Data(source, table, table.matrix, table.columns, na_action)


NamedSummary = tuple[Summary, pd.Index | None] | None


def summarise_block(block: Any, na_action: NaAction) -> NamedSummary:
    table = as_table(block)
    if na_action != "fail":
        table = complete_cases(table)
    if not table.shape[0]:
        return None
    p = table.shape[1]
    require_room(p, min(p, table.shape[0]), "block summary", copies=8, instead="Use fewer variables.")
    try:
        return summarise(table.matrix), table.columns
    except NotFiniteError:
        raise not_finite(table, " in one block") from None


def merge_summaries(first: NamedSummary, second: NamedSummary) -> NamedSummary:
    if first is None or second is None:
        return first or second
    same_names = first[1] is None or second[1] is None or first[1].equals(second[1])
    if not same_names or len(first[0].shift) != len(second[0].shift):
        raise InputError("The blocks of the data differ in their columns. Give each the same columns, in one order.")
    return first[0].merge(second[0]), first[1]


def is_complete(table: InputTable) -> Any:
    """For each row, whether it has no missing cell."""
    return np.concatenate([np.ones(0, bool), *(~np.isnan(block).any(axis=1) for block in table.blocks())])


def complete_cases(table: InputTable) -> InputTable:
    complete = is_complete(table)
    return table if complete.all() else table.take(np.flatnonzero(complete))


def not_finite(table: InputTable, where: str = "") -> InputError:
    """The error that names the columns with missing or infinite cells."""
    faults: dict[str, tuple[Callable[[Any], Any], str]] = {
        "infinite": (np.isinf, "Remove or replace them; the logarithm of zero is a common source."),
        "missing": (np.isnan, "Drop those rows with na_action='omit' (--na omit), or fill the cells."),
    }
    for kind, (test, remedy) in faults.items():
        cells = sum(test(block).sum(axis=0) for block in table.blocks())
        if np.any(cells):
            names = table.column_labels()[np.flatnonzero(cells)]
            return InputError(
                f"The data has {count(int(np.sum(cells)), kind + ' cell')}{where}, "
                f"in {count(len(names), 'column')}: {listing(names)}. {remedy}"
            )
    return InputError("The data is so near the largest float64 that its sums overflow. Divide it by a constant.")


def _no_rows(na_action: NaAction) -> InputError:
    if na_action == "fail":
        return InputError("The data has no rows. Give a table with observations in rows and variables in columns.")
    return InputError("No row is complete. Leave out the columns with the most missing cells, or fill them.")


@dataclass(frozen=True)
class Projection:
    """The map from data to scores."""

    center: Floats | None
    scale: Floats | None
    vectors: Floats

    def __call__(self, matrix: Matrix) -> Floats:
        shape = matrix.shape[0], self.vectors.shape[1]
        require_room(*shape, "table of scores", instead="Ask for fewer components with rank=, or for no scores.")
        return project(matrix, self.center, self.vectors if self.scale is None else self.vectors / self.scale[:, None])
