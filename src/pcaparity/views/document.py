"""One description of what to show, which the terminal, the HTML report and a notebook all render.

Every string is plain text: renderers escape it.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Self

from pcaparity.text import count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Tone = Literal["good", "bad", "warning", "neutral"]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Hint:
    """What to do next, for someone who ran a command and for someone who holds the result in a notebook."""

    command: str
    python: str

    @classmethod
    def if_cut(cls, shown: int, total: int, noun: str, member: str) -> Iterator[Self]:
        """For a table that shows only some of the result's `member`."""
        if shown < total:
            cut = f"The table shows {shown:,} of the {count(total, noun)}."
            yield cls(f"{cut} To get them all, add --json to the command.", f"{cut} `{member}` has them all.")


@dataclass(frozen=True)
class Table:
    """`align` has an "l" or an "r" for each column; by default the first is left and the rest right.

    If there is `as_r_prints`, the terminal shows that instead, so that it can be laid beside R's console.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str | Paragraph]]
    align: str = ""
    as_r_prints: str = ""

    @property
    def right_aligned(self) -> list[bool]:
        return [side == "r" for side in (self.align or "l").ljust(len(self.header), "r")]

    def without_empty_columns(self) -> Table:
        filled = [at for at in range(len(self.header)) if any(row[at] for row in self.rows)]
        return Table(
            [self.header[at] for at in filled],
            [[row[at] for at in filled] for row in self.rows],
            "".join("lr"[self.right_aligned[at]] for at in filled),
        )


@dataclass(frozen=True)
class Code:
    """Text whose layout matters: source code, which may wrap, or "text", whose columns must stay in line."""

    text: str
    title: str = ""
    language: Literal["python", "r", "source", "text"] = "text"


@dataclass(frozen=True)
class SideBySide:
    left: Code
    right: Code


@dataclass(frozen=True)
class Picture:
    """Drawn only for a report, so the terminal never loads Matplotlib."""

    draw: Callable[[Axes], object]
    caption: str


Block = Heading | Paragraph | Hint | Table | Code | SideBySide | Picture


@dataclass(frozen=True)
class Document:
    """A verdict and its evidence. `provenance` closes a report; the terminal leaves it to `--json`."""

    title: str
    verdict: Paragraph
    blocks: Sequence[Block]
    provenance: Mapping[str, str] = field(default_factory=dict)


def options_in_words(options: Mapping[str, object]) -> str:
    """Those that the user chose. Missing cells stop a command, or are kept for the audit, unless the user says."""
    chosen = (item for item in options.items() if item[1] and item not in (("na", "fail"), ("na", "keep")))
    return ", ".join(f"{name}={value!r}" for name, value in chosen) or "the defaults"


def in_line(column: Iterable[float], digits: int) -> list[str]:
    """Numbers with their decimal points in line: `digits` digits in the largest, two or more in each. NaN is blank."""
    values = list(column)
    powers = [math.floor(math.log10(abs(value))) for value in values if value and math.isfinite(value)] or [0]
    decimals = max(digits - 1 - max(powers), 1 - min(powers), 0)
    is_short = max(0, *powers) + decimals < digits + 4  # or else an exponent takes less room
    style = f".{decimals}f" if is_short else f".{digits - 1}e"
    return ["" if math.isnan(value) else format(value, style) for value in values]
