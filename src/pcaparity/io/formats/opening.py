"""Opening a table file by its extension."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.io.formats import hdf5, limits, rfiles
from pcaparity.io.formats.cells import as_text
from pcaparity.io.formats.delimited import open_delimited
from pcaparity.io.formats.layout import InDoubtError
from pcaparity.io.formats.rereading import with_options
from pcaparity.io.formats.source import Block, Source, block_of_columns, block_of_numbers, joined
from pcaparity.io.formats.workbook import open_workbook
from pcaparity.io.objects.annotated import read_anndata
from pcaparity.io.objects.container import Chosen, choose
from pcaparity.io.objects.r_data import read_r_data
from pcaparity.io.objects.sparse_files import (
    MATRIX_MARKET,
    lists_beside,
    matrix_in,
    open_matrix_market,
    open_sparse_npz,
    read_10x_h5,
)
from pcaparity.io.options import TableOptions
from pcaparity.numerics.memory import require_room
from pcaparity.progress import progress
from pcaparity.stats.table import is_anndata

BLOCK_CELLS = 1 << 21
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm")
LOADED_WHOLE = (*WORKBOOKS, ".npy", *rfiles.EXTENSIONS)
CONTAINERS = (hdf5.H5AD, hdf5.H5, MATRIX_MARKET, ".npz")
_STREAM_IT = "`pcaparity pca` and `scan_table` read a tall CSV or Parquet file block by block."
_PICKLE = "is a pickle, which can run code when it is loaded. Save the numbers as CSV, Parquet, .npy or .npz"
_REFUSED = {
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), _PICKLE),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "is not an .xlsx workbook. Save it as .xlsx or CSV"),
    **dict.fromkeys((".zip", ".npz", ".tar"), "is an archive, not one table. Save the table as a file of its own"),
}


def open_data(data: Any, options: TableOptions) -> Source | Chosen:
    """A table, or the chosen layer of a saved object, of a 10x folder or of an AnnData in memory."""
    choice = Choice.of_layer(options)
    if is_anndata(data):
        return read_anndata(data, choice)
    file = data_files(data)[0]
    kind = limits.extension(file)
    if kind == hdf5.H5AD:
        with hdf5.open_h5ad(file) as annotated:
            return read_anndata(annotated, choice, file)
    if kind == hdf5.H5:
        return read_10x_h5(file, choice)
    if kind == MATRIX_MARKET:
        return choose(open_matrix_market(file), choice)
    if kind == ".npz" and (container := open_sparse_npz(file)):
        return choose(container, choice)
    if kind in rfiles.EXTENSIONS and options.sheet is None:
        held = read_r_data(file, choice)
        return held if isinstance(held, Chosen) else with_options(_source_of_frame(file, held), options)
    if choice.name is not None:
        raise choice.needless(file)
    return with_options(_open(file, options), options)


def data_files(path: limits.PathLike) -> list[Path]:
    """The file, or those of a 10x folder with its matrix first."""
    is_folder = isinstance(path, str | os.PathLike) and os.path.isdir(Path(path).expanduser())  # noqa: PTH112
    file = matrix_in(Path(path).expanduser()) if is_folder else limits.existing_file(path)
    return [file, *filter(None, lists_beside(file))] if limits.extension(file) == MATRIX_MARKET else [file]


def open_source(path: limits.PathLike, options: TableOptions) -> Source:
    source = open_data(path, options)
    if isinstance(source, Chosen):
        remedy = "Read it with read_table" if options.for_data else "Save the table that you mean as CSV"
        raise InputError(f"{path} holds a package's object or a sparse matrix, and not a plain table. {remedy}.")
    return source


def _open(file: Path, options: TableOptions) -> Source:
    kind = limits.extension(file)
    if kind in _REFUSED:
        raise InputError(f"{file} {_REFUSED[kind]}.")
    if kind in WORKBOOKS:
        return open_workbook(file, options)
    if options.sheet is not None:
        raise InputError(
            f"{file} is not a workbook, so it has no sheets. Leave out {options.spell('sheet', options.sheet)}."
        )
    if kind in PARQUET:
        return _open_parquet(file)
    return _open_npy(file) if kind == ".npy" else open_delimited(file, options)


def open_as_likeliest(path: limits.PathLike, options: TableOptions) -> Source:
    """For a sample sheet or a result, which have no options of their own to settle a doubt."""
    try:
        return open_source(path, options)
    except InDoubtError as doubt:
        return open_as_likeliest(path, replace(options, **doubt.likely))


def whole(source: Source, verbatim: Collection[int]) -> Block:
    """All the rows, if there are any and they fit in memory."""
    blocks, rows = [], 0
    for block in source.read(verbatim):
        blocks.append(block)
        # The blocks are in memory already, so this is the room for joining them.
        require_room(rows := rows + len(block), len(source.names), f"table in {source.path}", instead=_STREAM_IT)
    if not rows or not source.names:
        raise no_rows(source.path)
    return joined(blocks)


def no_rows(path: Path) -> InputError:
    return InputError(f"{path} has no rows of data. Check that the whole table was saved.")


def _source_of_frame(path: Path, frame: pd.DataFrame) -> Source:
    """Any row names go in a column of their own, after the others."""
    names = [""] * frame.shape[1] if isinstance(frame.columns, pd.RangeIndex) else list(map(str, frame.columns))
    if all(dtype.kind == "f" for dtype in frame.dtypes):
        block = block_of_numbers(frame.to_numpy())
    else:
        columns = [pa.array(cells, from_pandas=True) for _, cells in frame.items()]
        block = block_of_columns(pa.table(columns, names), np.arange(1, len(frame) + 1), range(len(names)))
    categories = tuple(j for j, dtype in enumerate(frame.dtypes) if dtype == "category")
    if isinstance(frame.index, pd.RangeIndex):
        return Source(path, names, lambda _: iter([block]), (), categories)
    values = np.column_stack([block.values, np.full(len(frame), np.nan)])
    words = np.column_stack([block.words, np.ones(len(frame), bool)])
    named = Block(values, words, {**block.text, len(names): as_text(list(frame.index))}, block.lines)
    return Source(path, [*names, ""], lambda _: iter([named]), (len(names),), categories)


def _open_npy(path: Path) -> Source:
    with limits.reading(path, "a .npy file of numbers"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{path} holds {array.dtype} of shape {array.shape}. Save a table of real numbers.")
    table = array.reshape(len(array), -1)
    require_room(*table.shape, f"table in {path}", copies=2, instead=_STREAM_IT)
    return Source(path, [""] * table.shape[1], lambda _: iter([block_of_numbers(np.array(table, dtype=float))]))


def _open_parquet(path: Path) -> Source:
    from pyarrow import parquet

    def read(verbatim: Collection[int]) -> Iterator[Block]:
        with (
            limits.reading(path, "a Parquet file"),
            parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file,
            progress(f"Reading {path.name}", file.metadata.num_rows) as advance,
        ):
            done = 0
            for batch in file.iter_batches(max(BLOCK_CELLS // len(names), 1024)):
                table, lines = pa.Table.from_batches([batch]), done + 1 + np.arange(len(batch))
                for j, dtype in times.items():
                    table = table.set_column(j, names[j], _times_as_text(table.column(j).combine_chunks(), dtype))
                if counted:
                    table = table.append_column("", pa.array(counted["start"] + counted["step"] * (lines - 1)))
                yield block_of_columns(table, lines, verbatim)
                done += len(batch)
                advance(len(batch))

    with limits.reading(path, "a Parquet file"):
        schema = parquet.read_schema(path)
        pandas = schema.pandas_metadata or {}
        index = pandas.get("index_columns", [])
        dtypes = {column["field_name"]: column for column in pandas.get("columns", [])}
        described = [(j, field.type, dtypes.get(field.name, {})) for j, field in enumerate(schema)]
        # Periods and durations are stored as whole numbers.
        times = {j: f"timedelta64[{kind.unit}]" for j, kind, _ in described if pa.types.is_duration(kind)}
        times |= {j: d["numpy_type"] for j, _, d in described if d.get("numpy_type", "").startswith("period[")}
        coded = [j for j, kind, d in described if pa.types.is_dictionary(kind) or d.get("pandas_type") == "categorical"]
        categories = (*coded, *times)
        names = ["" if name.startswith("__index_level_") else name for name in schema.names]
        # pandas stores an index that counts as its start and step.
        counted = next((i for i in index if isinstance(i, dict) and (i["start"], i["step"]) != (0, 1)), None)
        stored = [schema.names.index(name) for name in index if isinstance(name, str)]
    if not names:
        raise InputError(f"{path} has no columns. Check that the whole table was saved.")
    if counted:
        return Source(path, [*names, ""], read, (len(names),), categories)
    return Source(path, names, read, tuple(stored), categories)


def _times_as_text(cells: pa.Array, dtype: str) -> pa.Array:
    ticks = getattr(cells, "storage", cells).cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    times = pd.arrays.PeriodArray(ticks, dtype=dtype) if dtype.startswith("period") else pd.array(ticks.view(dtype))
    return pa.array(np.asarray(times.astype(str), dtype=object), pa.large_string(), mask=times.isna())
