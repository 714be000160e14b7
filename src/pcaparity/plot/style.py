"""What all plots share: colours, the frame, and users' labels as plain text."""

from collections.abc import Sequence
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Text

from pcaparity.plot.fonts import add_fallback_fonts
from pcaparity.text import printable

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, SKY, VERMILLION = "#0072B2", "#E69F00", "#56B4E9", "#D55E00"
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", SKY, VERMILLION, "#000000", "#F0E442")
SEQUENTIAL = "viridis"
INK, GREY, FAINT = "#1c2430", "#9aa1aa", "#e3e6ea"

_LONGEST_LABEL = 32
_AnyText = TypeVar("_AnyText", bound=Text)


def axes(ax: Axes | None, height: float = 4.8) -> Axes:
    """The caller's axes, or those of a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7.5, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def write(text: _AnyText, label: object, longest: int = _LONGEST_LABEL) -> _AnyText:
    """Put a user's label into `text`: never as mathematics, on one line, in a font that has its characters."""
    text.set(text=plain_label(label, longest), parse_math=False, usetex=False)
    add_fallback_fonts(text)
    return text


def plain_label(label: object, longest: int = _LONGEST_LABEL) -> str:
    words = printable(str(label)).replace("\n", " ")
    # Sample names tend to differ at their ends, so the middle goes.
    return f"{words[: longest // 2]}…{words[1 - longest // 2 :]}" if len(words) > longest else words


def legend(ax: Axes, entries: Sequence[tuple[Artist | None, object]], **placing: Any) -> None:
    """A legend, by default to the right of the axes. An entry without a symbol is a heading."""
    blank = ax.plot([], [], linestyle="")[0]
    placing = placing or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    # Labels go in afterwards: Matplotlib would drop those that start with an underscore.
    symbols = [symbol or blank for symbol, _ in entries]
    drawn = ax.legend(symbols, ["?"] * len(entries), frameon=False, fontsize="small", handletextpad=0.4, **placing)
    blank.remove()
    for text, (symbol, label) in zip(drawn.get_texts(), entries, strict=True):
        text.set_fontweight("normal" if symbol else "bold")
        write(text, label)
