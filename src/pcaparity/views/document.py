"""One description of what to show, which the terminal and the HTML report both render.

Every string is plain text: renderers escape it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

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
class Table:
    """`align` has an "l" or an "r" for each column; by default the first is left and the rest right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Paragraph]]
    align: str = ""

    @property
    def right_aligned(self) -> list[bool]:
        return [side == "r" for side in (self.align or "l").ljust(len(self.header), "r")]


@dataclass(frozen=True)
class Code:
    """Text whose layout matters: a snippet, or output as R prints it."""

    text: str
    title: str = ""
    language: Literal["python", "r", "text"] = "text"


@dataclass(frozen=True)
class SideBySide:
    left: Code
    right: Code


@dataclass(frozen=True)
class Picture:
    """Drawn only for a report, so the terminal never loads Matplotlib."""

    draw: "Callable[[Axes], object]"
    caption: str


Block = Heading | Paragraph | Table | Code | SideBySide | Picture


@dataclass(frozen=True)
class Document:
    """A verdict and its evidence. `provenance` closes a report; the terminal leaves it to `--json`."""

    title: str
    verdict: Paragraph
    blocks: Sequence[Block]
    provenance: Mapping[str, str] = field(default_factory=dict)
