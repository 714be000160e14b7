"""A layer of a saved object as a table, after the options. Sparse numbers stay sparse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pcaparity.errors import InputError
from pcaparity.io.formats.rereading import with_unique_names
from pcaparity.io.formats.source import Source, block_of_numbers
from pcaparity.io.objects.container import Chosen
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.description import TableDescription
from pcaparity.io.tables.preparing import prepared, require_rows_left, selection
from pcaparity.io.tables.roles import Roles, find_columns
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.provenance import file_sha256, table_sha256
from pcaparity.stats.matrices import canonical_csr
from pcaparity.stats.table import SparseTable, as_table
from pcaparity.steps.prepared import Dataset, Prepared
from pcaparity.steps.transforms.log import Log
from pcaparity.text import listing

_OPTIONS_FOR_TEXT = ("sheet", "header", "decimal", "thousands", "na_values", "strip", "skip_rows")


@dataclass(frozen=True)
class LayerDescription(TableDescription):
    """`values` stand in for the file of an object in memory."""

    layer: str
    files: tuple[Path, ...]
    values: Any

    @property
    def sha256(self) -> str:
        return super().sha256 if self.files else table_sha256(self.values)

    def to_dict(self) -> dict[str, Any]:
        beside = {file.name: file_sha256(file) for file in self.files[1:]}
        return super().to_dict() | {"layer": self.layer or None, "other_files": beside}


def table_of_layer(
    chosen: Chosen, options: TableOptions, labels: Sequence[str]
) -> tuple[pd.DataFrame | SparseTable, pd.DataFrame, TableDescription]:
    """The numbers, the sample annotations and the description. `labels` are the annotations that must be there."""
    _refuse_options_for_text(chosen.path, options)
    turn = chosen.variables_in_rows if options.transpose is None else options.transpose
    layer = chosen.layer.transposed() if turn else chosen.layer
    n, p = layer.values.shape
    if not n or not p:
        raise InputError(f"The matrix of {chosen.path} is empty. Check that the whole object was saved.")
    index = pd.RangeIndex(n) if layer.rows is None else layer.rows
    annotations = _aligned(chosen.annotations if turn == chosen.variables_in_rows else pd.DataFrame(), index)
    _require_annotations(chosen.path, annotations, labels, options)

    notes = (*chosen.notes, *([_turned(options)] if turn and not chosen.name else []))
    names = [""] * p if layer.columns is None else list(map(str, layer.columns))
    source = Source(chosen.path, names, lambda _: iter(()), notes=notes)
    source = with_unique_names(source, replace(options, make_unique=True))  # Gene symbols often repeat.
    roles = _roles(source, options, chosen.cautions)
    values, kept = _prepared(layer.values, source, roles, options)
    require_rows_left(source, values.shape[0], options)
    summarise = ColumnMoments.of_sparse if sparse.issparse(values) else ColumnMoments.of
    final = selection(source, roles, map(summarise, [values]), options)
    if final.variables != roles.variables:
        values = values[:, np.flatnonzero(np.isin(roles.variables, final.variables))]
    index, columns = index[kept], pd.Index([source.name(j) for j in final.variables])
    data = (
        SparseTable(canonical_csr(values), index, columns)
        if sparse.issparse(values)
        else pd.DataFrame(values, index, columns, copy=False)
    )
    size = (len(index), n - len(index))
    return (
        data,
        annotations.iloc[kept],
        LayerDescription(source, options, final, *size, chosen.name, chosen.files, values),
    )


def _turned(options: TableOptions) -> str:
    otherwise = f" If the samples are its rows, give {options.spell('transpose', False)}." * (not options.transpose)
    return f"The matrix was taken to have its variables in rows.{otherwise}"


def _refuse_options_for_text(path: Path, options: TableOptions) -> None:
    for name in _OPTIONS_FOR_TEXT:
        if (value := getattr(options, name)) not in (None, ()):
            given = options.spell(name, list(value) if isinstance(value, tuple) else value)
            raise InputError(f"{path} holds numbers, not text to be parsed. Leave out {given}.")


def _aligned(annotations: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """With the types that a table's labels have. A layer of Seurat's may have only some of the cells."""

    def typed(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "f" and np.isfinite(column).all() and (column % 1 == 0).all():
            return column.astype("int64") if column.abs().max() < 2**53 else column
        return column if column.dtype.kind in "iuf" else column.astype(str).astype(object).where(column.notna())

    is_named = annotations.index.is_unique and index.isin(annotations.index).all()
    annotations = (
        annotations.reindex(index) if is_named or len(annotations) != len(index) else annotations.set_axis(index)
    )
    return pd.DataFrame({str(name): typed(column).array for name, column in annotations.items()}, index=index)


def _require_annotations(path: Path, annotations: pd.DataFrame, labels: Sequence[str], options: TableOptions) -> None:
    if absent := [name for name in labels if name not in annotations]:
        sheet = "Give them in a sample sheet" + ", with --samples FILE" * options.command_line
        remedy = f"It has {listing(annotations, most=30)}" if annotations.shape[1] else sheet
        raise InputError(f"{path} has no sample annotation {listing(absent)}. {remedy}.")


def _roles(source: Source, options: TableOptions, cautions: tuple[str, ...]) -> Roles:
    every = list(range(len(source.names)))
    chosen = find_columns(source, every, options.columns, options) or every
    excluded = set(find_columns(source, every, options.exclude, options))
    if not (variables := [j for j in chosen if j not in excluded]):
        raise InputError(f"{source.path} has no variable left to analyse. Exclude fewer.")
    aside = {"excluded": sorted(excluded), "not chosen": sorted(set(every).difference(chosen, excluded))}
    names = {why: [source.name(j) for j in columns] for why, columns in aside.items() if columns}
    return Roles(variables, [], None, names, (), cautions)


def _prepared(values: Any, source: Source, roles: Roles, options: TableOptions) -> tuple[Any, Any]:
    """The variables after `na` and `log2`, and the rows kept. Cells that these drop or refuse take the dense way."""
    if sparse.issparse(values):
        cells = canonical_csr(values)
        cells = cells if roles.variables == list(range(cells.shape[1])) else cells[:, roles.variables]
        if np.isfinite(cells.data).all():
            x = Prepared.of(Dataset(cells, pd.RangeIndex(cells.shape[0]), pd.Index(roles.variables), pd.DataFrame()))
            if (logged := Log(1.0, base=2.0).apply(x) if options.log2 else x) is not None:
                return logged.values, slice(None)
    rows = prepared(source, block_of_numbers(as_table(values).values), roles, options)
    return rows.values, rows.kept
