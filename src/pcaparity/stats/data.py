"""The data of a PCA, wherever it lives: in memory, in a stream of blocks, or on Dask."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, Matrix, NotFiniteError, project
from pcaparity.numerics.cells import SparseCells
from pcaparity.numerics.costs import Plan
from pcaparity.numerics.factor import summarise
from pcaparity.numerics.implicit import Implicit
from pcaparity.numerics.memory import require_room
from pcaparity.numerics.standardize import ConstantColumnsError
from pcaparity.numerics.summary import Summary
from pcaparity.numerics.threads import BROAD
from pcaparity.stats.matrices import sparse_form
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
    return np.concatenate([np.ones(0, bool), *(flags.sum(axis=1) == 0 for flags in _flagged(table, np.isnan))])


def _flagged(table: InputTable, test: Callable[[Any], Any]) -> Iterable[Any]:
    """For each block of rows, which cells pass the test. A sparse table is one block, and stays sparse."""
    if (stored := sparse_form(table.matrix)) is None:
        return map(test, table.blocks())
    from scipy.sparse import coo_array

    found = np.flatnonzero(test(stored.data))
    places = stored.indptr.searchsorted(found, side="right") - 1, stored.indices[found]
    return [coo_array((np.ones(len(found), int), places if stored.format == "csr" else places[::-1]), stored.shape)]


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
        cells = sum(flags.sum(axis=0) for flags in _flagged(table, test))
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
        stored = sparse_form(matrix) if len(self.vectors) >= BROAD else None  # Narrow blocks are cheap to make dense.
        if stored is not None and Plan.of(shape[0], len(self.vectors), stored.nnz).prefers_sparse_product(shape[1]):
            with suppress(NotFiniteError):  # A row with a missing cell gets missing scores, below.
                center, scale = (False if given is None else given for given in (self.center, self.scale))
                z = Implicit.of(SparseCells.of(stored), center, scale)
                return z.held_as(transposed=False).times(self.vectors * z.size)
        return project(matrix, self.center, self.vectors if self.scale is None else self.vectors / self.scale[:, None])
