"""The options that change how rows and cells are read. They act on parsed blocks, so on every format alike."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcaparity.io.formats.cells import as_text, matches, parse
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.text import listing

_LOGICALS = {"(?i)^true$|^T$": "1", "(?i)^false$|^F$": "0"}


def with_options(source: Source, options: TableOptions) -> Source:
    """Apply `make_unique`, `skip_rows`, `na_values`, `strip` and `thousands`; read chosen logicals as 1 and 0."""
    source = with_unique_names(source, options)
    chosen = set(options.split(options.columns, source.names))
    logical = [j for j, name in enumerate(source.names) if name in chosen or (chosen and options.transpose)]

    def read(verbatim: Collection[int]) -> Iterator[Block]:
        for block in source.read(verbatim):
            if (skipped := np.isin(block.lines, options.skip_rows)).any():
                block = block.rows(~skipped)
            if options.na_values:
                block = _with_missing(block, source, options)
            if options.strip or options.thousands:
                block = _reparsed(block, block.text, source.decimal, lambda cells: _bare_numbers(cells, options))
            if len(block):
                yield _reparsed(block, logical, source.decimal, _logicals_as_numbers)

    notes = [f"Skipped, as asked: {source.unit} {listing(options.skip_rows, quote=False)}."] * bool(options.skip_rows)
    return replace(source, read=read, notes=(*source.notes, *notes))


def with_unique_names(source: Source, options: TableOptions) -> Source:
    names = _make_unique(source.names) if options.make_unique else source.names
    if not (changed := [new for new, old in zip(names, source.names, strict=True) if new != old]):
        return source
    return replace(source, names=names, notes=(*source.notes, f"Repeated names got a suffix: {listing(changed)}."))


def missing_marks(options: TableOptions) -> list[str]:
    return [*options.na_values, *options.split(options.na_values, ())]


def _make_unique(names: Sequence[str]) -> list[str]:
    """As R's `make.unique`: a, a.1, a.2. Columns without a name stay so."""
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        while name and seen[name] and f"{name}.{seen[name]}" in taken:
            seen[name] += 1
        unique.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        taken.add(unique[-1])
        seen[name] += 1
    return unique


def _with_missing(block: Block, source: Source, options: TableOptions) -> Block:
    """A mark that is a number, such as -999, matches by value. Row names are never missing."""
    marks = as_text(missing_marks(options))
    missing = np.isin(block.values, parse(marks, source.decimal)[0])
    text = dict(block.text)
    for j in text.keys() - {source.row_names}:
        missing[:, j] |= np.asarray(pc.is_in(text[j], marks))
        # Not `if_else`, which garbles a sliced array in older Arrow.
        text[j] = text[j].take(pa.array(np.arange(len(block)), mask=missing[:, j])).fill_null("")
    missing[:, list(source.index[:1])] = False
    return replace(block, values=np.where(missing, np.nan, block.values), words=block.words & ~missing, text=text)


def _reparsed(block: Block, columns: Iterable[int], decimal: str, rewrite: Callable[[pa.Array], pa.Array]) -> Block:
    """Parse those of the columns that hold words again, from rewritten cells."""
    if not (columns := [j for j in columns if j in block.text and block.words[:, j].any()]):
        return block
    values, words = block.values.copy(order="F"), block.words.copy(order="F")
    for j in columns:
        again = words[:, j].copy()
        values[again, j], words[again, j] = parse(rewrite(block.text[j].filter(again)), decimal)
    return replace(block, values=values, words=words)


def _bare_numbers(cells: pa.Array, options: TableOptions) -> pa.Array:
    """Without the text to strip, and without thousands separators where they stand between groups of three digits."""
    if options.strip:
        affix = "|".join(map(re.escape, sorted(options.split(options.strip, ()), key=len, reverse=True)))
        cells = pc.replace_substring_regex(
            cells, f"^([-+−]?)(?:{affix})?[ \xa0]*(.*?[0-9])[ \xa0]*(?:{affix})?$", r"\1\2"
        )
    if not (mark := options.thousands):
        return cells
    separator = {" ": "[ \xa0\u202f]", "'": "['’]"}.get(mark, re.escape(mark))
    grouped = matches(cells, f"^[-+−]?[0-9]{{1,3}}({separator}[0-9]{{3}})+([.,][0-9]+)?$")
    return pc.if_else(grouped, pc.replace_substring_regex(cells, separator, ""), cells)


def _logicals_as_numbers(cells: pa.Array) -> pa.Array:
    for pattern, number in _LOGICALS.items():
        cells = pc.replace_substring_regex(cells, pattern, number)
    return cells
