"""Where the lines of a table of scores or loadings lie in the data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pcaparity.auditing.proof.allowances import is_orthogonal
from pcaparity.auditing.reported import Reported
from pcaparity.comparison.lineup.labels import Match, is_positional, match
from pcaparity.result import Excerpt
from pcaparity.steps.clues import Rounded
from pcaparity.steps.prepared import ADDED, Positions
from pcaparity.steps.selection.subsets import groups_in

_NUMBER = re.compile(r"[VXx]?(\d{1,9})")
_UNSTATED_EXCERPT_RARITY = 0.3
_UNLABELLED_EXCERPT_RARITY = 1.0  # of one that is not the first lines
_FEW_LINES = 12  # So few rounded lines can be at right angles by chance.
_OBLIQUE = 1e-3  # a cosine between columns that no solver leaves


@dataclass(frozen=True, eq=False)
class Location:
    """A table of this many `lines` lies at `positions` in the data, or anywhere if those are None.

    Even then, a label that the data has must stay with its own line, or mislabelled numbers would pass for right.
    `codes` has a number for each of the table's labels, negative if the data lacks it, and one for each of the data's.
    With an `excerpt`, the PCA had more lines than the table shows.
    """

    lines: int | None = None
    positions: Positions | None = None
    codes: tuple[Positions, Positions] | None = None
    excerpt: Excerpt | None = None
    rarity: float = 0.0

    def allows(self, used: Positions) -> bool:
        """Whether the table can come from a PCA of these lines of the data."""
        if self.excerpt is not None:
            if (shown := self.shown(used)) is None:
                return False
            used = used[shown]
        if self.positions is not None:
            return np.array_equal(used, self.positions)
        if self.lines not in (None, len(used)):
            return False
        if self.codes is None:
            return True
        own, in_data = self.codes
        return bool(((own < 0) | ((own == in_data[used]) & (used != ADDED))).all())

    def shown(self, used: Positions) -> Positions | None:
        """Which of those lines an excerpt has. None if the table is no excerpt of them."""
        if self.excerpt is None or not (self.lines or 0) < len(used) or self.excerpt.length not in (None, len(used)):
            return None
        if self.positions is not None:
            return np.flatnonzero(np.isin(used, self.positions))
        head = (self.lines or 0) - self.excerpt.tail
        return np.append(np.arange(head), np.arange(len(used) - self.excerpt.tail, len(used)))


def locate(table: pd.DataFrame | None, names: pd.Index, *, spare: int) -> tuple[list[Location], bool]:
    """Each way to read the table's labels, and whether they are the data's own names.

    `spare` labels may be unknown to the data.
    """
    if table is None or is_positional(table.index):
        return [Location(None if table is None else len(table))], False
    labels, found, lines = table.index, match(table.index, names), len(table)
    is_matched = found.how != "position" and len(found.a) > 0
    ways = []
    if is_matched and len(found.a) >= lines - spare:
        ways.append(np.full(lines, ADDED))
        ways[0][found.a] = found.b
    if is_matched and not all(_NUMBER.fullmatch(str(label)) for label in labels[found.a[:100]]):
        # A label that is not in the data may be one of its names, written otherwise. A name that the data repeats
        # may mean any of those lines.
        is_open = len(found.a) < lines or not names.is_unique
        return [*[_by_names(labels, names, found)] * is_open, *(Location(lines, way) for way in ways)], bool(ways)
    ways += _as_line_numbers(labels, len(names))
    locations = [Location(lines, way) for way in {way.tobytes(): way for way in ways}.values()]
    if is_matched and not is_positional(names) and 2 * len(found.a) > lines:
        return [*locations, _by_names(labels, names, found)], False  # The numbers are identifiers in the data too.
    # Rising numbers may be left from an earlier table. Numbers out of order say where each line belongs.
    return [*locations, *[Location(lines)] * all((np.diff(way) > 0).all() for way in ways)], False


def excerpts(
    locations: list[Location], side: Reported, quantity: str, available: int, annotations: pd.DataFrame | None
) -> Iterator[Location]:
    """Each location as that of a whole table and, unless its columns show that it is whole, as that of an excerpt."""
    table, stated = side.tables.get(quantity), side.excerpts.get(quantity)
    if table is None or len(table.values) >= available:
        yield from locations if table is None or quantity == "scores" or len(table.values) >= table.width else ()
        return
    lines, looks_whole = len(table.values), _looks_whole(table)
    is_cut = stated is not None and (stated.tail or stated.length not in (None, lines) or lines < table.width)
    for location in locations:
        if not is_cut:
            yield replace(location, rarity=_UNSTATED_EXCERPT_RARITY * (stated is not None and not looks_whole))
        if stated is not None and (is_cut or not looks_whole or lines <= _FEW_LINES):
            yield replace(location, excerpt=stated)
        elif stated is None and not looks_whole:
            yield replace(location, excerpt=Excerpt(), rarity=_UNSTATED_EXCERPT_RARITY)
            if location.positions is None is location.codes and quantity == "scores":
                # The rows of a test set, saved without their labels.
                rarer = replace(location, excerpt=Excerpt(), rarity=_UNLABELLED_EXCERPT_RARITY)
                yield replace(rarer, excerpt=Excerpt(tail=lines))
                members = [] if annotations is None else map(np.flatnonzero, groups_in(annotations))
                yield from (replace(rarer, positions=rows) for rows in members if len(rows) == lines)


def _looks_whole(table: Rounded) -> bool:
    """Whether the first columns are at right angles, as those of a whole table are."""
    first = table.take(np.s_[:, :3])
    errors = first.relative_error
    return first.width > 1 and is_orthogonal(first.values, _OBLIQUE + errors + errors[:, None])


def _as_line_numbers(labels: pd.Index, length: int) -> list[Positions]:
    """Counted from 0, and from 1."""
    numbers = [_NUMBER.fullmatch(str(label)) for label in (labels if _NUMBER.fullmatch(str(labels[-1])) else [])]
    if not (numbers and all(numbers) and labels.is_unique):
        return []
    counted = np.array([int(number[1]) for number in numbers if number])
    return [counted - start for start in (0, 1) if start <= counted.min() and counted.max() - start < length]


def _by_names(labels: pd.Index, names: pd.Index, found: Match) -> Location:
    own, in_data = (pd.factorize(index, use_na_sentinel=False)[0] for index in (labels, names))
    translation = np.full(len(labels), -1)
    translation[own[found.a]] = in_data[found.b]
    return Location(len(labels), codes=(translation[own], in_data))
