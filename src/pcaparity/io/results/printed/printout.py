"""A result from text that was copied from a console, a notebook, a report or a plot."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.results.loose.assembly import spectrum_in
from pcaparity.io.results.loose.guesses import SPECTRA, Clue, guesses, is_like_data, is_like_spectrum, is_statistic
from pcaparity.io.results.loose.members import Member
from pcaparity.io.results.loose.names import COMPONENT_WORD, QUANTITIES, names_components
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.readings import GuessedTable, from_tables
from pcaparity.io.results.printed.block import PrintedBlock
from pcaparity.io.results.printed.captions import OTHER, hints_in, read_caption, tool_of
from pcaparity.io.results.printed.lines import PROMPT, without_margins
from pcaparity.io.results.printed.numbers import numbers_of
from pcaparity.io.results.printed.tokeniser import SHARE, blocks_in
from pcaparity.result import Excerpt, PCAResult
from pcaparity.tools import Tool

_LONGEST_TITLE = 40
_QUARTILE = re.compile(r"25%$|1st Qu")  # marks the statistics of columns, as from describe() and summary()
_OBSERVATIONS = re.compile(r"\d+\s+variables and\s+(\d+) observations\.")
# What no writer of tables puts in a file: brackets, boxes, members, and an indented heading of components.
_PRINTED = re.compile(rf"(?mi)\[[\s\[,]*(?:np\.|[-+]?\.?\d)|^[ \t]*[$┌|]|^ +(?:{COMPONENT_WORD})[_.]?\d|\.\.\.\s")
# Titles, and numbers lined up with runs of blanks. A long file that has only these was saved in fixed widths.
_PERHAPS_PRINTED = re.compile(r"(?m):[ \t]*$|^ +\S|\S  +[-+]?\.?\d|[\w']: +[-+]?\d*\.\d")
_LONGEST_PLAIN_PASTE = 50_000  # characters: more than a console shows of one table


@dataclass(frozen=True, eq=False)
class _Shown:
    name: str
    part: Part
    clue: Clue


@dataclass(frozen=True)
class Printout:
    """`passed_over` names the tables that are no part of a PCA's result, such as its centre or the data."""

    tables: list[GuessedTable]
    passed_over: list[str]
    tool: Tool | None
    n_obs: int | None

    def result(self, place: object) -> PCAResult:
        route = {"prcomp": "svd", "princomp": "eigen", "eigen": "eigen"}.get(self.tool or "")
        source = f"{self.tool} from {place}" if self.tool else str(place)
        known: dict[str, Any] = {"whitened": False} if self.tool in ("prcomp", "princomp") else {}
        known |= {"n_obs": self.n_obs} if self.n_obs else {}
        known |= {"route": route, "tool": self.tool, "source": source, "unchecked": self.passed_over}
        return from_tables(self.tables, **known)

    @property
    def members(self) -> list[Member]:
        """For a folder, whose other files say more about a table than a guess would."""
        found = [Member(name, None) for name in self.passed_over]
        for table in self.tables:
            guess = table.guesses[0]
            for meaning, part in guess.parts.items():
                is_known = guess.is_certain and meaning in QUANTITIES
                found.append(Member(meaning, part, meaning) if is_known else Member(table.name, part))
        return found


def is_printout(text: str) -> bool:
    """Whether this was printed. A table with one header and single separators was saved, and is whole."""
    lines = [line for line in without_margins(text).splitlines() if line]
    is_delimited = "[" not in text and all(re.search("[,;]", line) for line in lines)
    body = "\n".join(lines)
    has_marks = _PRINTED.search(body) or (len(text) <= _LONGEST_PLAIN_PASTE and _PERHAPS_PRINTED.search(body))
    is_titles = bool(SHARE.search(text)) and not re.search(r"\d\.\d", SHARE.sub("", text))
    return bool(has_marks and not is_delimited) or is_titles or any(map(PROMPT.match, lines))


def read_printout(text: str, origin: str, named: str | None = None) -> Printout:
    """`named` is the quantity that the file's name promises. It goes to a lone table that states none."""
    tool = tool_of(without_margins(text))
    shown = _tables(blocks_in(text, origin), origin, tool)
    if named and len(shown) == 1 and shown[0].clue.stated is None:
        is_vector = min(shown[0].part.table.shape) == 1
        clue = replace(shown[0].clue, stated=named) if is_vector or named not in SPECTRA else shown[0].clue
        shown = [replace(shown[0], clue=clue)]
    usable = [each for each in shown if each.clue.stated != OTHER]
    wanted = [each for each in usable if not _is_aside(each)] or usable
    tables = {each: GuessedTable(each.name, found) for each in wanted if (found := guesses(each.part, each.clue))}
    if not tables:
        raise InputError(
            f"{origin} holds no numbers of a PCA. Copy some of its variances, loadings or scores, or save it to a file."
        )
    observations = _OBSERVATIONS.search(text)
    passed_over = list(dict.fromkeys(each.name for each in shown if each not in tables))
    return Printout(list(tables.values()), passed_over, tool, int(observations[1]) if observations else None)


def _tables(blocks: list[PrintedBlock], origin: str, tool: Tool | None) -> list[_Shown]:
    found: list[_Shown] = []
    has_loadings = any(block.cells.index[0] == "SS loadings" for block in blocks)
    for block in blocks:
        caption = read_caption(block.caption)
        if any(_QUARTILE.match(str(label)) for label in (*block.cells.index, *block.cells.iloc[:, 0])):
            caption = replace(caption, clue=Clue(OTHER))
        # A blank is a small loading. Anywhere else it is a number that got lost.
        is_sparse = has_loadings or caption.clue.stated == OTHER or "loadings" in " ".join(block.caption[-2:]).lower()
        part = numbers_of(block, f"{origin}, line {block.line}", is_by_r=caption.is_by_r, may_have_blanks=is_sparse)
        if part is None:
            continue
        name = repr(caption.title) if 0 < len(caption.title) <= _LONGEST_TITLE else f"table at line {block.line}"
        clue = replace(caption.clue, stated=OTHER) if block.is_aside else caption.clue
        if clue.stated in SPECTRA and min(part.table.shape) > 1:
            clue = replace(clue, stated=None)
        if any(line.startswith("Rotation (n x k)") for line in block.caption) and block.lengths[0] == len(part.table):
            part = part.as_lines(None)
        if part.table.index[0] == "SS loadings":
            if found and found[-1].clue.stated != OTHER:  # This table closes the loadings above, which are thus whole.
                above = found[-1]
                found[-1] = _Shown(above.name, above.part.as_lines(None), replace(above.clue, stated="loadings"))
            # They are the variances only of loadings that were scaled by sdev, and not rotated.
            if part.table.columns[0] != "PC1" or (found and tool != "psych::principal"):
                name, clue = "'SS loadings'", Clue(OTHER)
        if found and clue.is_tail and list(part.table.columns) == list(found[-1].part.table.columns):
            found[-1] = replace(found[-1], part=_stacked(found[-1].part, part))
        else:
            found += _one_list_each(_Shown(name, part, clue))
    return found


def _stacked(head: Part, tail: Part) -> Part:
    is_counted = isinstance(tail.table.index, pd.RangeIndex) or tail.table.index.equals(head.table.index)
    new = np.full(len(tail.table), True) if is_counted else ~tail.table.index.isin(head.table.index)
    table = pd.concat([head.table, tail.table[new]], ignore_index=is_counted)
    stacked = replace(head, table=table, rounding=np.vstack([head.rounding, tail.rounding[new]]))
    return stacked.as_lines(Excerpt(int(new.sum())))


def _one_list_each(shown: _Shown) -> list[_Shown]:
    """The label of a list of numbers is a clue too. Lists side by side under headings of the user's own are parted."""
    if shown.clue.stated or spectrum_in(shown.part):
        return [shown]
    for way in (shown.part, shown.part.transposed()):
        labels = [str(label) for label in way.table.columns]
        hints = [hints_in(label) for label in labels]
        if len(labels) == 1 and len(way.table) > 1:
            return [replace(shown, clue=replace(shown.clue, hints=hints[0] + shown.clue.hints))]
        listed = [
            j for j, each in enumerate(hints) if set(each) & SPECTRA.keys() and is_like_spectrum(way.values[:, j])
        ]
        if listed and not names_components(way.table.columns) and len(way.table) > 1:
            way = way.only(listed)
            return [_Shown(repr(labels[j]), way.take([i]), Clue(hints=hints[j])) for i, j in enumerate(listed)]
    return [shown]


def _is_aside(shown: _Shown) -> bool:
    """Whether it is more likely something else that was printed along the way: the data, its means, a total."""
    part, clue = shown.part, shown.clue
    if clue.stated or spectrum_in(part):
        return False
    if is_statistic(part, clue):
        return True
    if part.table.size == 1:
        return not any(map(names_components, part.table.axes))
    if min(part.table.shape) == 1:
        return not (clue.hints or is_like_spectrum(part.values.ravel()) or any(map(names_components, part.table.axes)))
    return is_like_data(part) or shown.name == "'$cor'"  # FactoMineR repeats the loadings there, if the data was scaled
