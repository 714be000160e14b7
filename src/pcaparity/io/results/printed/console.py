"""Text copied from R's console: a printed prcomp, princomp, eigen or summary, or one printed matrix."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import UNSIGNED, as_text, parse, plain
from pcaparity.io.results.loose.assembly import quantities_of, require_agreement, spectrum_in
from pcaparity.io.results.loose.members import Member, from_members
from pcaparity.io.results.loose.names import quantity_named
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.printed.digits import Digits, Floats, significant_rounding
from pcaparity.result import PCAResult
from pcaparity.text import count

_NUMBER = re.compile(rf"[+-]?(?:{UNSIGNED}|Inf)|NA|NaN")
_EIG_COLUMN = r"eigenvalue|(?:cumulative )?percentage of variance"  # FactoMineR's $eig
_COLUMN = rf"(?:(?:PC|Comp\.|Dim\.|RC|Axis)\d+|\[,\d+\]|{_EIG_COLUMN})"
_COLUMNS = re.compile(rf"\s*{_COLUMN}(?:\s+{_COLUMN})*\s*")
_POSITION = re.compile(r"\s*\[(\d+)\]\s")
_KNITTED = re.compile(r"(?m)^[ \t]*(?:##|#>) ?")

# A heading, the quantity under it (None to judge by its labels), and the function that prints it.
_HEADINGS = [
    (re.compile(r"Standard deviations \(1, \.\., p=(?P<rows>\d+)\):"), "sdev", "prcomp"),
    (re.compile(r"Standard deviations:"), "sdev", None),
    (re.compile(r"Rotation(?: \(n x k\) = \((?P<rows>\d+) x (?P<columns>\d+)\))?:"), "loadings", "prcomp"),
    (re.compile(r"Importance of (?:first k=\d+ \(out of \d+\) )?components%?s?:"), "summary", None),
    (re.compile(r"Loadings:"), "sparse", None),
    (re.compile(r"eigen\(\) decomposition"), None, "eigen"),
]
# $values in a printed list, or a command that prints one member as it is: > round(fit$x[, 1:2], 3)
_MEMBER = re.compile(
    r"(?:> *(?:(?:round|signif|print|head|unclass)\()*[\w.]+)?\$(\w+)(?:\[(?:1:\d+|[, ])*\])?(?:,[\w =]+|\))*"
)
_OBSERVATIONS = re.compile(r"\d+\s+variables and\s+(\d+) observations\.")
_FEWEST_DIGITS = 4  # that R prints by default
_BLANK_BELOW = 0.1  # R prints smaller loadings of a princomp as blanks


@dataclass
class _Section:
    """What is printed under one heading. A wrapped matrix has several panels, each under its own column names."""

    line: int
    quantity: str | None = None
    size: dict[str, str] = field(default_factory=dict)
    headed: bool = False  # printed by the fit's own method, so not rounded by hand first
    member: str = ""  # the name under which it was printed, if that is no quantity's: $points
    lines: list[tuple[int, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Printout:
    origin: str
    members: list[Member]
    tool: str | None
    n_obs: int | None

    def result(self, place: object) -> PCAResult:
        route = {"prcomp": "svd", "princomp": "eigen", "eigen": "eigen"}.get(self.tool or "")
        source = f"{self.tool} from {place}" if self.tool else str(place)
        known: dict[str, Any] = {"whitened": False} if self.tool in ("prcomp", "princomp") else {}
        known |= {"n_obs": self.n_obs} if self.n_obs else {}
        if result := from_members(self.members, route=route, tool=self.tool, source=source, **known):
            return result
        raise InputError(f"{self.origin} holds no numbers of a PCA. Copy all that R prints for the fit or its summary.")


def is_printout(text: str) -> bool:
    """Whether R printed this. A table with one header and single separators is not a printout."""
    lines = _lines(text)
    headed = any(heading.fullmatch(line.strip()) for line in lines for heading, _, _ in _HEADINGS)
    return headed or any(_POSITION.match(line) or (line[:1] == " " and _COLUMNS.fullmatch(line)) for line in lines)


def read_printout(text: str, origin: str, named: str | None = None) -> Printout:
    """`named` is the quantity that the file's name promises, for a matrix or vector with no heading."""
    lines = _lines(text)
    sections, tool = _sections(lines, origin)
    parts: dict[str, Part] = {}
    others = []
    for section in sections:
        if section.member:
            part = None
            with suppress(InputError):  # It may be anything, such as text.
                part = _read_section(section, origin)
            others.append(Member(section.member, part))
            continue
        part = _read_section(section, origin)
        if part is None:
            continue
        labels = [*part.table.columns[:1], *part.table.index[:1]]
        if section.quantity in ("sdev", "summary", "sparse") and "Comp.1" in labels:
            tool = "princomp"
        for name, piece in _quantities(section, part, named).items():
            parts[name] = _finer(parts[name], piece, name) if name in parts else piece
        if section.quantity == "summary" and "Standard deviation" in labels and tool is None:
            tool = "prcomp"
    observations = _OBSERVATIONS.search(text)
    members = [Member(name, part, name) for name, part in parts.items()]
    return Printout(origin, members + others, tool, int(observations[1]) if observations else None)


def _lines(text: str) -> list[str]:
    return _KNITTED.sub("", text.replace("\xa0", " ")).splitlines()


def _sections(lines: list[str], origin: str) -> tuple[list[_Section], str | None]:
    sections, tool = [_Section(1)], None
    for number, line in enumerate(lines, 1):
        bare = line.strip()
        if "max.print" in bare and "reached" in bare:
            raise InputError(
                f"{origin}, line {number}: R cut this printout short. Save the fit with saveRDS() instead."
            )
        for heading, quantity, function in _HEADINGS:
            if match := heading.fullmatch(bare):
                sections.append(_Section(number, quantity, {k: v for k, v in match.groupdict().items() if v}, True))
                tool = function or tool
                break
        else:
            if member := _MEMBER.fullmatch(bare):
                quantity = {"x": "scores", "importance": "summary"}.get(member[1]) or quantity_named(member[1])
                sections.append(_Section(number, quantity, member="" if quantity else f"${member[1]}"))
            elif bare.startswith((">", "attr(", "Call:", "Eigenvalues")) or _OBSERVATIONS.fullmatch(bare):
                sections.append(_Section(number, None if bare[0] == ">" else "other"))
            elif bare and not bare.startswith("```"):
                sections[-1].lines.append((number, line))
    return [section for section in sections if section.quantity != "other"], tool


def _read_section(section: _Section, origin: str) -> Part | None:
    """None if it holds no numbers."""
    if any(_COLUMNS.fullmatch(line) for _, line in section.lines):
        cells = _matrix(section, origin)
    else:
        cells = pd.DataFrame(_vector(section, origin))
    if cells.empty:
        return None
    found = {"rows": len(cells) if section.quantity == "loadings" else cells.size, "columns": cells.shape[1]}
    for name, size in section.size.items():
        if int(size) != found[name]:
            what = "values" if section.quantity == "sdev" else name
            raise InputError(
                f"{origin}, line {section.line} announces {size} {what}, but {found[name]} follow. Copy all of it."
            )
    text = as_text(cells.to_numpy().ravel(order="F").tolist())
    values = parse(text, ".")[0].reshape(cells.shape, order="F")
    rounding = _rounding(Digits(text, values), by_r=section.headed and section.quantity != "sparse")
    blank = (cells == "").to_numpy()
    table = pd.DataFrame(np.where(blank, 0.0, values), index=cells.index, columns=cells.columns)
    return Part(table, np.where(blank, _BLANK_BELOW, rounding), f"{origin}, line {section.line}")


def _rounding(digits: Digits, *, by_r: bool) -> Floats:
    """R drops the zeros that a whole column ends in, so 2 1, or a summary of 2.0 0.8 1.0, is not a rough figure."""
    shown = digits.values[digits.informative]
    one_digit = by_r and all(float(f"{value:.0e}") == value for value in shown)
    short = (digits.decimals == 0).all(axis=0) | one_digit
    bound = digits.as_printed()
    return np.where(short, np.minimum(bound, significant_rounding(digits.values, _FEWEST_DIGITS)), bound)


def _vector(section: _Section, origin: str) -> list[str]:
    cells: list[str] = []
    for number, line in section.lines:
        if position := _POSITION.match(line):
            more = plain(line[position.end() :]).split()
            if section.quantity is None and not all(map(_NUMBER.fullmatch, more)):
                return []
            if int(position[1]) != len(cells) + 1 or not all(map(_NUMBER.fullmatch, more)):
                raise _unreadable(origin, number, line, f"numbers from position [{len(cells) + 1}] on")
            cells += more
    return cells


def _matrix(section: _Section, origin: str) -> pd.DataFrame:
    panels = list(_panels(section, origin))
    if not panels:
        return pd.DataFrame()
    for line, panel in panels:
        if not panel.index.equals(panels[0][1].index):
            raise InputError(
                f"{origin}, line {line}: these columns have {count(len(panel), 'row')}, and not the same "
                f"{len(panels[0][1])} as the first. Copy all of the printout."
            )
    cells = pd.concat([panel.reset_index(drop=True) for _, panel in panels], axis=1)
    labels = panels[0][1].index
    counted = list(labels) == [f"[{i},]" for i in range(1, len(labels) + 1)]
    return cells if counted else cells.set_axis(labels)


def _panels(section: _Section, origin: str) -> Iterator[tuple[int, pd.DataFrame]]:
    starts = [i for i, (_, line) in enumerate(section.lines) if _COLUMNS.fullmatch(line)]
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        (at, header), *body = section.lines[start:stop]
        if body and body[0][1].startswith("SS loadings"):
            return
        names = re.findall(_COLUMN, header)
        # A note may follow the last panel, but a line with figures in it is a damaged row.
        while body and stop is None and not re.search(r"\d\.\d|\d\s*$", body[-1][1]) and section.quantity != "sparse":
            body.pop()
        rows = [_row(line, header, sparse=section.quantity == "sparse") for _, line in body]
        for (number, line), (_, cells) in zip(body, rows, strict=True):
            if len(cells) != len(names):
                raise _unreadable(origin, number, line, count(len(names), "number"))
        yield at, pd.DataFrame([cells for _, cells in rows], [label for label, _ in rows], names, dtype=object)


def _row(line: str, header: str, *, sparse: bool) -> tuple[str, list[str]]:
    """The label and the cells; too few cells if the line is no such row."""
    columns = [match.span() for match in re.finditer(_COLUMN, header)]
    tokens = list(re.finditer(r"\S+", line))
    numbers: list[re.Match[str]] = []
    while tokens and len(numbers) < len(columns) and _NUMBER.fullmatch(plain(tokens[-1][0])):
        if sparse and cell_len(line[: tokens[-1].end()]) <= columns[0][0]:
            break
        numbers.append(tokens.pop())
    label = line[: tokens[-1].end()].strip() if tokens else ""
    if not sparse:
        return label, [plain(number[0]) for number in reversed(numbers)]
    # Blank cells leave only the alignment to go by.
    places = [min(range(len(columns)), key=lambda j: abs(columns[j][1] - cell_len(line[: n.end()]))) for n in numbers]
    by_place = {place: plain(number[0]) for place, number in zip(places, numbers, strict=True)}
    aligned = len(by_place) == len(numbers) and cell_len(line[: tokens[-1].end()] if tokens else "") <= columns[0][0]
    return label, [by_place.get(j, "") for j in range(len(columns))] if aligned else []


def _unreadable(origin: str, number: int, line: str, expected: str) -> InputError:
    return InputError(
        f"{origin}, line {number} should hold {expected}, but reads {line.strip()[:60]!r}. "
        "Copy the printout again as it is, or save the fit with saveRDS()."
    )


def _quantities(section: _Section, part: Part, named: str | None) -> dict[str, Part]:
    quantity = {"sparse": "loadings"}.get(section.quantity or "", section.quantity)
    if quantity == "summary":
        return spectrum_in(part)
    return {quantity: part} if quantity else spectrum_in(part) or quantities_of(part, named)


def _finer(first: Part, second: Part, name: str) -> Part:
    """A fit and its summary both print sdev. Two printouts that disagree are two fits."""
    require_agreement(first, second, name)
    return max(first, second, key=lambda part: (part.table.size, -part.rounding.max()))
