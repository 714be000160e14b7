"""A document in the terminal."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from pcaparity.text import printable
from pcaparity.views.document import Block, Code, Document, Heading, Hint, Paragraph, Picture, SideBySide, Table

_STYLES = {"good": "green", "bad": "red", "warning": "yellow", "neutral": ""}
_REDIRECTED_WIDTH = 120
_SNIPPET_WIDTH = 58


def render(document: Document) -> str:
    """The verdict, then everything but the pictures, styled if standard output is a terminal."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _REDIRECTED_WIDTH
    with console.capture() as captured:
        console.print(_text(document.verdict), style="bold", soft_wrap=not console.is_terminal)
        previous: Block | None = None
        for block in map(_for_a_terminal, document.blocks):
            if isinstance(block, Picture):
                continue
            runs_on = isinstance(previous, Paragraph) and isinstance(block, Paragraph)
            if not runs_on and not isinstance(previous, Heading):
                console.print()
            _show_block(console, block)
            previous = block
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _for_a_terminal(block: Block) -> Block:
    match block:
        case Hint(command=text):
            return Paragraph(text)
        case Table(as_r_prints=text) if text:
            return Code(text)
    return block


def _show_block(console: Console, block: Block) -> None:
    match block:
        case Heading(text):
            console.print(_text(text), style="bold")
        case Paragraph():
            console.print(_text(block), soft_wrap=not console.is_terminal)
        case Table():
            _show_table(console, block)
        case Code(text, title):
            if title:
                console.print(_text(title), style="bold")
            console.print(_text(text), soft_wrap=True)  # unbroken, so that it can be copied
        case SideBySide(left, right) if max(_width(left), _width(right)) <= (half := (console.width - 3) // 2):
            pair = Table([left.title, right.title], [[left.text, right.text]], align="ll")
            _show_table(console, pair, least_width=min(half, _SNIPPET_WIDTH))
        case SideBySide(left, right):
            _show_block(console, left)
            console.print()
            _show_block(console, right)


def _text(content: str | Paragraph) -> Text:
    paragraph = Paragraph(content) if isinstance(content, str) else content
    return Text(printable(paragraph.text), style=_STYLES[paragraph.tone])


def _width(code: Code) -> int:
    return max(map(cell_len, code.text.split("\n")))


def _show_table(console: Console, table: Table, *, least_width: int | None = None) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title, right in zip(table.header, table.right_aligned, strict=True):
        drawn.add_column(_text(title), justify="right" if right else "left", overflow="fold", min_width=least_width)
    for row in table.rows:
        drawn.add_row(*map(_text, row))
    console.print(drawn)
