"""Turning a table that has variables in rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import as_labels, as_text
from pcaparity.io.formats.rereading import with_unique_names
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.contents import ColumnContents
from pcaparity.io.tables.roles import is_identifier, require_distinct
from pcaparity.io.tables.summary_check import require_no_summary_rows
from pcaparity.text import listing

# Columns of numbers that describe a gene, as featureCounts and BED files have them.
_CHROMOSOME = re.compile(r"(?i)#?(chr|chrom|chromosome|seqnames?)")
_ANNOTATION = re.compile(rf"{_CHROMOSOME.pattern}|strand|((gene|transcript|effective|exon)[ _.]?)?length")
_POSITION = re.compile(r"(?i)(chrom)?(start|end|stop)|pos|position|width")  # only beside a chromosome


def transposed(
    source: Source, block: Block, options: TableOptions, labels: Sequence[str]
) -> tuple[Source, Block, TableOptions]:
    """The first column of text names the variables. Other such columns describe them, and are set aside.

    A row of text becomes a column of labels. The file's header becomes a last column, of row names. Columns of
    the file may be excluded too; the options that come back exclude only what is left.
    """
    contents = ColumnContents(source, options)
    contents.add(block)
    present = [j for j in range(len(source.names)) if contents.numbers[j] or contents.words[j]]
    marked = [] if source.row_names is None else [source.row_names]
    described = [j for j in present if j not in marked and (contents.is_text(j) or is_identifier(source, block, j))]
    annotations = _annotations(source)
    naming, *others = [*marked, *(j for j in described if j not in annotations)] or [-1]
    names = as_labels(block.cells(naming)).to_pylist() if naming >= 0 else [""] * len(block)
    headings = {source.name(j) for j in present}.difference(names)
    excluded = options.split(options.exclude, {*headings, *names})
    empty = {j for j, name in enumerate(source.names) if name}.difference(present)
    others = sorted({*others, *annotations, *empty} - {naming})
    samples = [j for j in present if j not in (naming, *others)]
    others += [j for j in samples if source.name(j) in excluded and source.name(j) in headings]
    samples = sorted(set(samples).difference(others))
    if not samples:
        raise InputError(f"{source.path} has no column of numbers to analyse. Check its separator.")
    require_distinct(source, samples, options)
    if not options.columns:
        used = block.rows(~np.isin(names, [*excluded, *labels])) if excluded or labels else block
        require_no_summary_rows(source, used, samples, [naming] if naming >= 0 else [], options)

    values, words = block.values[:, samples].T, block.words[:, samples].T
    verbatim = {*np.flatnonzero(words.any(axis=0)).tolist(), *(i for i, name in enumerate(names) if name in labels)}
    text = {i: as_text([block.cell(i, j) for j in samples]) for i in verbatim}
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
    remaining = replace(options, exclude=tuple(name for name in excluded if name not in headings))
    return with_unique_names(source, options), turned, remaining


def _annotations(source: Source) -> list[int]:
    located = any(map(_CHROMOSOME.fullmatch, source.names))
    return [
        j
        for j, name in enumerate(source.names)
        if _ANNOTATION.fullmatch(name) or (located and _POSITION.fullmatch(name))
    ]
