"""Turning a table that has variables in rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import as_labels, as_text
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.census import Census
from pcaparity.io.tables.roles import is_identifier, require_distinct, split_names
from pcaparity.text import listing


def transposed(
    source: Source, block: Block, options: TableOptions, labels: Sequence[str]
) -> tuple[Source, Block, TableOptions]:
    """The first column of text names the variables. Other such columns describe them, and are set aside.

    A row of text becomes a column of labels. The file's header becomes a last column, of row names. Columns of
    the file may be excluded too; the options that come back exclude only what is left.
    """
    census = Census(source, options)
    census.add(block)
    present = [j for j in range(len(source.names)) if census.numbers[j] or census.words[j]]
    marked = [] if source.row_names is None else [source.row_names]
    described = [j for j in present if j not in marked and (census.is_text(j) or is_identifier(source, block, j))]
    naming, *others = [*marked, *described] or [-1]
    names = as_labels(block.cells(naming)).to_pylist() if naming >= 0 else [""] * len(block)
    headings = {source.name(j) for j in present}.difference(names)
    excluded = split_names(options.exclude, {*headings, *names}, options)
    samples = [j for j in present if j not in (naming, *others)]
    others += [j for j in samples if source.name(j) in excluded and source.name(j) in headings]
    samples = sorted(set(samples).difference(others))
    if not samples:
        raise InputError(f"{source.path} has no column of numbers to analyse. Check its separator.")
    require_distinct(source, samples)
    if not options.columns and names[-1] not in excluded:
        census.require_no_totals(samples, [naming] if naming >= 0 else [])

    values, words = block.values[:, samples].T, block.words[:, samples].T
    spelt = {*np.flatnonzero(words.any(axis=0)).tolist(), *(i for i, name in enumerate(names) if name in labels)}
    text = {i: as_text([block.cell(i, j) for j in samples]) for i in spelt}
    row_names = len(names) if any(source.names) else None
    if row_names is not None:
        values = np.column_stack([values, np.full(len(samples), np.nan)])
        words = np.column_stack([words, np.ones(len(samples), bool)])
        text[row_names] = as_text([source.name(j) for j in samples])
        names.append("")
    turned = Block(values, words, text, np.array(samples) + 1)
    notes = [f"Transposed, so that the rows are the file's columns {listing(map(source.name, samples), most=4)}."]
    notes += [f"Columns of the file that were left out: {listing(map(source.name, others))}."] if others else []
    index = () if row_names is None else (row_names,)
    source = replace(source, names=names, index=index, categories=(), unit="column", notes=(*source.notes, *notes))
    return source, turned, replace(options, exclude=tuple(name for name in excluded if name not in headings))
