"""Writing a labelled table as CSV that R, a spreadsheet and our reader all read back."""

import codecs
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pcaparity.io.formats.cells import guarded


def write_table(path: Path, blocks: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write a frame, or blocks of its rows. `path` should be a draft from `pcaparity.files`.

    The index comes first, under its name if it has one. Floats keep every bit. A label that a spreadsheet would
    run as a formula gets an apostrophe before it, which our reader takes off again.
    """
    with path.open("wb") as file:
        for number, frame in enumerate([blocks] if isinstance(blocks, pd.DataFrame) else blocks):
            table = _arrow(frame)
            if number == 0 and not _has_ascii_labels(table):
                file.write(codecs.BOM_UTF8)  # or Excel, and our --encoding, would take it for a local encoding
            csv.write_csv(table, file, csv.WriteOptions(include_header=number == 0, batch_size=8192))


def _arrow(frame: pd.DataFrame) -> pa.Table:
    names = _labels(["" if frame.index.name is None else frame.index.name, *frame.columns]).to_pylist()
    columns = [frame.index, *(cells for _, cells in frame.items())]
    return pa.table([pa.array(c, from_pandas=True) if c.dtype.kind in "fiu" else _labels(c) for c in columns], names)


def _has_ascii_labels(table: pa.Table) -> bool:
    rows = table.column(0)
    plain = not pa.types.is_large_string(rows.type) or pc.all(pc.string_is_ascii(rows), min_count=0).as_py()
    return plain and all(map(str.isascii, table.column_names))


def _labels(labels: Iterable[object]) -> pa.Array:
    return guarded(pa.array(pd.Series(list(labels), dtype="string").fillna(""), pa.large_string()))
