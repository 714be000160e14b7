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
from pcaparity.io.tables.cautions import followed_by, identifier_cautions, orientation_cautions
from pcaparity.io.tables.contents import ColumnContents
from pcaparity.text import listing

# What pandas and readr call an index that was saved, read as data, and saved again.
_OLD_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1")
_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.].*|(sample|subject|patient|participant|respondent|donor|specimen"
    r"|row|case|record|gene|entrez)[ _.]?(id|no\.?|number)?"
    r"|index|idx|[psu]id|mrn|barcode|accession|serial|(.*[ _.])?date|.*日期|level_0|"
    r"rownames?|no\.|#|(pubchem[ _.]?)?cid)|.*[a-z](ID|Id)|No|.*[编編序][号號]"
)
_NAMES = re.compile(r"(?i)(sample[ _.]?)?(id|name)?|sample")  # these name the rows even in a later column


@dataclass(frozen=True)
class Roles:
    """Columns by position."""

    variables: list[int]
    labels: list[int]
    row_names: int | None
    set_aside: dict[str, list[str]]  # names, by the reason
    notes: tuple[str, ...]
    cautions: tuple[str, ...] = ()

    @property
    def naming(self) -> list[int]:
        """The columns that say which row is which, with that of the row names first."""
        return list(dict.fromkeys(j for j in (self.row_names, *self.labels) if j is not None))


def possible_labels(source: Source, labels: Iterable[str]) -> set[int]:
    """The columns that may turn out to be labels though they hold numbers: 007 must not become 7."""
    wanted = set(labels)
    named = {j for j, name in enumerate(source.names) if source.name(j) in wanted or is_identifier_name(name)}
    return named | {source.row_names or 0}


def assign_roles(
    source: Source, block: Block, contents: ColumnContents, options: TableOptions, labels: Sequence[str]
) -> Roles:
    """`block` is the whole table or its first rows."""
    present = [j for j, name in enumerate(source.names) if name or contents.numbers[j] or contents.words[j]]
    columns = [j for j in present if j != source.row_names]
    chosen = find_columns(source, present, options.columns, options)
    chosen_set, excluded = set(chosen), set(find_columns(source, present, options.exclude, options))
    asked = find_columns(source, present, labels, options)

    def reason(j: int) -> str | None:
        if j in asked or j in excluded:
            return "labels" if j in asked else "excluded"
        if j in chosen_set:
            return None
        if contents.is_text(j):
            return "text"
        if is_identifier(source, block, j):
            return "identifiers"
        if chosen:
            return "not chosen"
        return None if contents.numbers[j] or contents.words[j] else "empty"

    reasons = {j: reason(j) for j in columns}
    variables = [j for j in chosen or columns if reasons.get(j, "row names") is None]
    label_columns = sorted({*asked, *(j for j in columns if reasons[j] in ("text", "identifiers"))})
    naming = [j for j in columns if j in label_columns or (j in excluded and contents.is_text(j))]
    naming = [j for j in naming if j == columns[0] or _NAMES.fullmatch(source.names[j])]
    named_by = next(iter((*source.index, *naming)), None)
    cautions = orientation_cautions(source, block, variables, named_by, options)
    with followed_by(cautions):
        contents.require_numbers(variables)
    require_distinct(source, sorted({*variables, *asked}), options)
    row_names, notes = _row_names(source, block, named_by)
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
    unchosen = [j for j in variables if j not in chosen_set]
    named_as_ids = [j for j in unchosen if is_identifier_name(source.names[j])]
    cautions += identifier_cautions(source, block, unchosen, named_as_ids, options)
    return Roles(variables, label_columns, row_names, set_aside, notes, cautions)


def is_identifier(source: Source, block: Block, column: int) -> bool:
    """Whole numbers under a name like sample_id, part of a saved index, or a factor."""
    name = source.names[column]
    if column in source.index or _OLD_INDEX.fullmatch(name):
        return True
    if column in source.categories:  # a factor with some words among numbers may come from one bad cell
        return not block.words[:, column].any()
    values = block.values[:, column]
    return is_identifier_name(name) and not (np.floor(values) < values).any() and not np.isnan(values).all()


def counts_rows(values: NDArray[np.float64]) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ...: an index that was saved as a column."""
    return len(values) > 1 and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def require_distinct(source: Source, columns: Iterable[int], options: TableOptions) -> None:
    repeated = [name for name, times in Counter(map(source.name, columns)).items() if times > 1]
    if repeated:
        places = [j + 1 for j in range(len(source.names)) if source.name(j) == repeated[0]]
        across = "columns" if source.unit != "column" else "rows of data"
        raise InputError(
            f"{source.path} has duplicate names: {listing(repeated)} (the first in {across} "
            f"{listing(places, quote=False)}). Results are matched by name, so rename the repeats"
            f"{options.or_give('make_unique', to='number them')}"
            f"{options.or_give('exclude', repeated, to='leave them all out') * (len(repeated) <= 6)}."
        )


def find_columns(source: Source, among: Collection[int], wanted: Sequence[str], options: TableOptions) -> list[int]:
    """Positions by name. A name that repeats gives each of its columns."""
    known: dict[str, list[int]] = {}
    for j in among:
        if source.names[j] or j != source.row_names:
            known.setdefault(source.name(j), []).append(j)
    names = options.split(wanted, known)
    for name in names:
        if name not in known:
            close = [other for other in known if other.lower() == name.lower()]
            close = close or difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Its columns are {listing(known, most=12)}."
            raise InputError(f"{source.path} has no column {name!r}. {hint}")
    return list(dict.fromkeys(j for name in names for j in known[name]))


def is_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name) or _OLD_INDEX.fullmatch(name))


def _row_names(source: Source, block: Block, column: int | None) -> tuple[int | None, tuple[str, ...]]:
    """A column names the rows only if no name comes twice."""
    if column is None:
        return None, ()
    name = source.names[column]
    tally = pc.value_counts(block.cells(column))
    if len(tally) == len(block):
        return column, (f"Row names come from {name!r}.",) if name else ()
    if column != source.row_names and 2 * len(tally) <= len(block):  # so few values are categories, and need no remark
        return None, ()
    repeated = tally.field("values").filter(pc.greater(tally.field("counts"), 1)).to_pylist()
    where = repr(name) if name else "the first column"
    return None, (f"Rows go by position, since {where} has duplicate names: {listing(repeated, most=3)}.",)
