"""A document as HTML: one file that needs no network, or a part of a notebook's page."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from rich.cells import cell_len

from pcaparity.text import printable
from pcaparity.version import __version__
from pcaparity.views.document import Document, Hint, Paragraph, Picture, Table

_CODE = re.compile(r"(?<!\S)(?:`([^`\n]{1,120})`|--[a-z][a-z0-9-]*)")
# In characters: what a phone's line holds in a table, and the space between two columns.
_PHONE_WIDTH, _COLUMN_GAP = 46, 1.5
_LONGEST_UNBROKEN = 24  # A longer cell is prose, which wraps on any screen.
_MOST_LINES, _PROSE_WIDTH = 2.5, 36  # A phone's column wraps its text to about so many lines, or else is this wide.


def render(document: Document) -> str:
    """The whole page: verdict, blocks in their order, provenance."""
    blocks = [Paragraph(block.command) if isinstance(block, Hint) else block for block in document.blocks]
    page = _environment().get_template("report.html")
    return page.render(document=replace(document, blocks=blocks), version=__version__)


def render_fragment(document: Document) -> str:
    """The verdict and the blocks in the notebook's own font and colours, without the pictures, which are slow."""
    shown = (block for block in document.blocks if not isinstance(block, Picture))
    blocks = [Paragraph(block.python) if isinstance(block, Hint) else block for block in shown]
    return _environment().get_template("notebook.html").render(document=replace(document, blocks=blocks))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(kind=lambda block: type(block).__name__, prose=_prose, svg=_svg, layout=_layout)
    return environment


def _prose(text: str) -> Markup:
    """Escaped, with `commands` and --options set as code."""
    return Markup(_CODE.sub(lambda found: _as_code(found[1] or found[0]), str(escape(printable(text)))))


def _as_code(text: str) -> str:
    """A browser would break an option at its hyphens. Only several words may wrap."""
    return f'<code class="words">{text}</code>' if " " in text else f"<code>{text}</code>"


def _svg(picture: Picture, number: int, narrow: bool) -> Markup:
    from pcaparity.views.pictures import svg

    return Markup(svg(picture, number, narrow=narrow))


def _layout(table: Table) -> dict[str, Any]:
    """The cells as paragraphs, each column's width in characters, and whether a phone must stack each row."""
    rows = [[Paragraph(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows]
    columns, least_width = [], 0.0
    for at, (title, right) in enumerate(zip(table.header, table.right_aligned, strict=True)):
        texts = [row[at].text for row in rows]
        longest = max(map(cell_len, texts), default=0)
        is_prose = longest > _LONGEST_UNBROKEN
        columns.append({"title": title, "right": right, "is_prose": is_prose, "width": longest})
        words = title.split() + (texts if right else re.split(r"\s|(?<=[a-z]-)(?=[a-z])", " ".join(texts)))
        least_width += max([min(longest / _MOST_LINES, _PROSE_WIDTH), *map(cell_len, words)]) + _COLUMN_GAP
    return {"rows": rows, "columns": columns, "stacks": least_width - _COLUMN_GAP > _PHONE_WIDTH}
