"""Which columns are variables, which are labels, and which one names the rows."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.census import Census
from pcaparity.text import listing

# What pandas and readr call an index that was saved, read as data, and saved again.
_OLD_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1")
_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.].*|(sample|subject|patient|row|case|record|gene|entrez)[ _.]?(id|no\.?|number)?"
    r"|index|idx|[psu]id|mrn|barcode|accession|serial|(.*[ _.])?date|.*日期|level_0|"
    r"rownames?|no\.|#|(pubchem[ _.]?)?cid)|.*[a-z](ID|Id)|No|.*[编編序][号號]"
)
# Whole numbers under these names are mostly codes, but a dose group or a class may be meant as a variable.
_CODE = re.compile(
    r"(?i)(batch|plate|lot|run|site|group|class|cluster|label|target|compound|molecule)([ _.]?(no\.?|number|code))?"
    r"|批次|分组|分組"
)
_NAMES = re.compile(r"(?i)(sample[ _.]?)?(id|name)?|sample")  # row names, though not in the first column


@dataclass(frozen=True)
class Roles:
    """Columns by position."""

    variables: list[int]
    labels: list[int]
    row_names: int | None
    set_aside: dict[str, list[str]]  # names, by the reason
    notes: tuple[str, ...]

    @property
    def naming(self) -> list[int]:
        """The columns in which a row of totals would say so."""
        return list(dict.fromkeys(self.labels if self.row_names is None else [self.row_names, *self.labels]))


def spelt_columns(source: Source, labels: Iterable[str]) -> set[int]:
    """The columns that may turn out to be labels though they hold numbers: 007 must not become 7."""
    wanted = set(labels)
    named = {j for j, name in enumerate(source.names) if source.name(j) in wanted or _is_identifier_name(name)}
    return named | {source.row_names or 0}


def assign_roles(source: Source, block: Block, census: Census, options: TableOptions, labels: Sequence[str]) -> Roles:
    """`block` is the whole table or its first rows."""
    present = [j for j, name in enumerate(source.names) if name or census.numbers[j] or census.words[j]]
    columns = [j for j in present if j != source.row_names]
    require_distinct(source, columns)
    chosen = find_columns(source, present, options.columns, options)
    chosen_set, excluded = set(chosen), set(find_columns(source, present, options.exclude, options))
    asked = find_columns(source, present, labels, options)

    def reason(j: int) -> str | None:
        if j in asked or j in excluded:
            return "labels" if j in asked else "excluded"
        if j in chosen_set:
            return None
        if census.is_text(j):
            return "text"
        if is_identifier(source, block, j):
            return "identifiers"
        if chosen:
            return "not chosen"
        return None if census.numbers[j] or census.words[j] else "empty"

    reasons = {j: reason(j) for j in columns}
    variables = [j for j in chosen or columns if reasons.get(j, "row names") is None]
    label_columns = sorted({*asked, *(j for j in columns if reasons[j] in ("text", "identifiers"))})
    census.require_numbers(variables)
    naming = [j for j in columns if j in label_columns or (j in excluded and census.is_text(j))]
    naming = [j for j in naming if j == columns[0] or _NAMES.fullmatch(source.names[j])]
    row_names, notes = _row_names(source, block, next(iter((*source.index, *naming)), None))
    set_aside: dict[str, list[str]] = {}
    for j, why in reasons.items():
        if why and j != row_names:
            set_aside.setdefault(why, []).append(source.name(j))
    if not variables:
        raise InputError(
            f"{source.path} has no column of numbers left to analyse. Its columns are "
            f"{listing(map(source.name, columns)) or 'row names only'}. Check its separator, and any columns left out."
            + "".join(f" {note}" for note in source.notes)
        )
    notes += _counting_notes(source, block, [j for j in variables if j not in chosen_set], options)
    return Roles(variables, label_columns, row_names, set_aside, notes)


def is_identifier(source: Source, block: Block, column: int) -> bool:
    """Whole numbers under a name like sample_id, part of a saved index, or a factor."""
    name = source.names[column]
    if column in source.index or _OLD_INDEX.fullmatch(name):
        return True
    if column in source.categories:  # with words among the numbers, it may be what read.csv made of a bad cell
        return not block.words[:, column].any()
    values = block.values[:, column]
    return _is_identifier_name(name) and not (np.floor(values) < values).any() and not np.isnan(values).all()


def counts_rows(values: NDArray[np.float64]) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ...: an index that was saved as a column."""
    return len(values) > 1 and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def require_distinct(source: Source, columns: Iterable[int]) -> None:
    repeated = [name for name, times in Counter(map(source.name, columns)).items() if times > 1]
    if repeated:
        places = [j + 1 for j in range(len(source.names)) if source.name(j) == repeated[0]]
        across = "columns" if source.unit != "column" else "rows of data"
        raise InputError(
            f"{source.path} has duplicate names: {listing(repeated)} (the first in {across} "
            f"{listing(places, quote=False)}). Rename or delete the repeats, so that results can be matched by name."
        )


def split_names(items: Sequence[str], known: Collection[str], options: TableOptions) -> list[str]:
    """On the command line 'a,b' is two names, unless a column has that very name."""
    whole = {item for item in items if item in known or not options.command_line}
    return [name for item in items for name in ([item] if item in whole else map(str.strip, item.split(",")))]


def find_columns(source: Source, among: Collection[int], wanted: Sequence[str], options: TableOptions) -> list[int]:
    """Positions by name."""
    known = {source.name(j): j for j in among if source.names[j] or j != source.row_names}
    names = split_names(wanted, known, options)
    for name in names:
        if name not in known:
            close = [other for other in known if other.lower() == name.lower()]
            close = close or difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Its columns are {listing(known, most=12)}."
            raise InputError(f"{source.path} has no column {name!r}. {hint}")
    return list(dict.fromkeys(known[name] for name in names))


def _is_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name) or _OLD_INDEX.fullmatch(name))


def _row_names(source: Source, block: Block, column: int | None) -> tuple[int | None, tuple[str, ...]]:
    """A column names the rows only if no name comes twice."""
    if column is None:
        return None, ()
    name = source.names[column]
    tally = pc.value_counts(block.cells(column))
    if len(tally) == len(block):
        return column, (f"Row names come from {name!r}.",) if name else ()
    if column != source.row_names and 2 * len(tally) <= len(block):  # a category, never meant as names
        return None, ()
    repeated = tally.field("values").filter(pc.greater(tally.field("counts"), 1)).to_pylist()
    where = repr(name) if name else "the first column"
    return None, (f"Rows go by position, since {where} has duplicate names: {listing(repeated, most=3)}.",)


def _counting_notes(source: Source, block: Block, variables: list[int], options: TableOptions) -> tuple[str, ...]:
    """A column like 1, 2, 3 or 1947, 1948, 1949 may be a real variable, so it stays, but not unseen."""
    top = block.values[:64, variables]
    whole: list[int] = np.flatnonzero((top == np.floor(top)).all(axis=0)).tolist() if len(block) >= 5 else []

    def numbers_rows(i: int) -> bool:
        leading = variables[i] == 0 and len(block) >= 10 and 2 * len(whole) <= len(variables)
        if not (leading or (top[1:, i] > top[:-1, i]).all()):
            return False
        cells = block.values[:, variables[i]]
        return bool((cells[1:] > cells[:-1]).all() or (leading and len(np.unique(cells)) == len(cells)))

    named = [j for j in variables if _is_identifier_name(source.names[j])]
    named += [variables[i] for i in whole if _CODE.fullmatch(source.names[variables[i]])]
    suspects = sorted({*named, *(variables[i] for i in whole if numbers_rows(i))})
    if not 0 < len(suspects) <= 3:
        return ()
    names = [source.name(j) for j in suspects]
    return (
        f"Used as a variable, though it looks like an ID or a code: {listing(names)}. "
        f"To leave it out, give {options.spell('exclude', names)}.",
    )
