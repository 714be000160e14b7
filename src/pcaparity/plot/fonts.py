"""Fonts for the labels that Matplotlib's own font cannot draw, such as Chinese ones."""

import warnings
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.text import Text

# Those that Linux, macOS and Windows ship, for Chinese, Japanese and Korean.
SYSTEM_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("WenQuanYi Micro Hei", "Droid Sans Fallback", "PingFang SC", "Hiragino Sans GB", "Hiragino Sans"),
    *("Apple SD Gothic Neo", "Arial Unicode MS", "Microsoft YaHei", "Microsoft JhengHei", "Yu Gothic", "Malgun Gothic"),
)
# Matplotlib's font of placeholder boxes. Unless it is asked for by name, each character in it raises a warning.
_BOXES = "Last Resort High-Efficiency"


class MissingFontWarning(UserWarning):
    """A label has characters that no usual font of this machine has."""


def add_fallback_fonts(text: Text) -> None:
    """Let the system's fonts draw the characters that the text's own font lacks."""
    if not (lacking := _lacking(set(text.get_text()), text.get_fontproperties())):
        return
    families = _installed()
    for family in families:
        lacking = _lacking(lacking, font_manager.FontProperties(family=[family]))
    if lacking:
        warnings.warn(
            "Some labels are drawn with boxes, since no usual font here has their characters. Install one, such as "
            "Noto Sans CJK (fonts-noto-cjk on Debian), or name yours in matplotlib.rcParams['font.family'].",
            MissingFontWarning,
            stacklevel=1,  # one place, so that Python shows it once
        )
    # Several of these fonts have no bold face, which Matplotlib would log.
    text.set(fontfamily=[*text.get_fontfamily(), *families, _BOXES], fontweight="normal")


def _lacking(characters: set[str], properties: font_manager.FontProperties) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(properties))
    return {character for character in characters if not (character.isascii() or font.get_char_index(ord(character)))}


@cache
def _installed() -> list[str]:
    """Matplotlib logs a line for each family that it cannot find, so it is given only those that it can."""
    manager = font_manager.fontManager
    # Its list of fonts is cached, and lacks those that were installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # a font that it cannot read
            manager.addfont(path)
    known = set(manager.get_font_names())
    return [family for family in SYSTEM_FONTS if family in known]
