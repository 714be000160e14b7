"""What all plots share: colours, the frame, and users' labels as plain text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from pcaparity.plot.fonts import add_fallback_fonts
from pcaparity.text import printable

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, SKY, VERMILLION = "#0072B2", "#E69F00", "#56B4E9", "#D55E00"
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", SKY, VERMILLION, "#000000", "#F0E442")
SEQUENTIAL = "viridis"
INK, GREY, FAINT = "#1c2430", "#9aa1aa", "#e3e6ea"

Entry = tuple[Artist | None, object]  # of a legend: a symbol and its label
SPACE: Entry = (None, "")

_LONGEST_LABEL = 32


class NarrowFigure(Figure):
    """A figure for a phone. It has no room beside its axes, so it grows downwards to take a legend."""


def is_narrow(ax: Axes) -> bool:
    return isinstance(ax.figure, NarrowFigure)


def axes(ax: Axes | None, height: float = 4.8) -> Axes:
    """The caller's axes, or those of a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7.5, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def write[AnyText: Text](text: AnyText, label: object, longest: int = _LONGEST_LABEL) -> AnyText:
    """Put a user's label into `text`: never as mathematics, on one line, in a font that has its characters."""
    text.set(text=plain_label(label, longest), parse_math=False, usetex=False)
    add_fallback_fonts(text)
    return text


def plain_label(label: object, longest: int = _LONGEST_LABEL) -> str:
    words = printable(str(label)).replace("\n", " ")
    # Sample names tend to differ at their ends, so the middle goes.
    return f"{words[: longest // 2]}…{words[1 - longest // 2 :]}" if len(words) > longest else words


def legend(ax: Axes, entries: Sequence[Entry], **placing: Any) -> None:
    """A legend, by default to the right of the axes. An entry without a symbol is a heading."""
    if not isinstance(figure := ax.figure, NarrowFigure):
        _legend(ax, entries, **(placing or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}))
        return
    for columns in _arrangements([entry for entry in entries if entry != SPACE]):
        drawn = _legend(figure, _in_a_grid(columns), loc="outside lower left", ncols=len(columns), columnspacing=1)
        box = drawn.get_window_extent()
        if box.width < 0.96 * figure.bbox.width or len(columns) == 1:
            figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
            return
        drawn.remove()


def _arrangements(entries: Sequence[Entry]) -> Iterator[list[Sequence[Entry]]]:
    """The entries in ever fewer columns. Headings have the top row to themselves."""
    starts = sorted({0, *(at for at, (symbol, _) in enumerate(entries) if symbol is None), len(entries)})
    parts = [entries[start:end] for start, end in pairwise(starts)]
    for height in range(1, len(entries)):
        yield [column for part in parts for column in _columns(part, height)]
    yield [entries]


def _columns(part: Sequence[Entry], height: int) -> Iterator[Sequence[Entry]]:
    heading = [entry for entry in part if entry[0] is None]
    for at in range(len(heading), len(part), height):
        yield [*(heading if at == len(heading) else [SPACE] * len(heading)), *part[at : at + height]]


def _in_a_grid(columns: Sequence[Sequence[Entry]]) -> list[Entry]:
    height = max(map(len, columns))
    return [entry for column in columns for entry in [*column, *[SPACE] * (height - len(column))]]


def _legend(owner: Axes | Figure, entries: Sequence[Entry], **placing: Any) -> Legend:
    # Labels go in afterwards: Matplotlib would drop those that start with an underscore.
    symbols = [symbol or Line2D([], [], linestyle="") for symbol, _ in entries]
    drawn = owner.legend(symbols, ["?"] * len(entries), frameon=False, fontsize="small", handletextpad=0.4, **placing)
    for text, (symbol, label) in zip(drawn.get_texts(), entries, strict=True):
        text.set_fontweight("normal" if symbol else "bold")
        write(text, label)
    return drawn
