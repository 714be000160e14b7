"""`pcaparity demo`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pcaparity.cli.output import DIFFERENT, SAME, Report, deliver
from pcaparity.errors import OutputError
from pcaparity.files import written_together
from pcaparity.lessons import NAMES, TOPICS
from pcaparity.views.document import Block, Document, Heading, Paragraph, Picture, Table

_LESSONS = "\n\n".join(f"{name}: {topic}." for name, topic in TOPICS.items())
_OUT = "Write the lesson to this folder as a Jupyter notebook and as R and Python scripts, with the solutions apart."


def demo(
    name: Annotated[str, typer.Argument(metavar="LESSON", help=_LESSONS)] = NAMES[0],
    live: Annotated[
        bool, typer.Option("--live", help="Run the R code now, instead of showing what R printed when it was recorded.")
    ] = False,
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR", help=_OUT)] = None,
    report: Report = None,
) -> None:
    """Show a short lesson on PCA, with R and Python side by side, and exercises. It needs no R."""
    from pcaparity.lessons import r_side
    from pcaparity.lessons.lesson import load
    from pcaparity.lessons.teach import teach

    lesson = load(name)
    if out is not None:
        from pcaparity.lessons.handouts import handouts

        # The notebook reads R's recorded numbers when it runs, so it shows those, even with --live.
        _write(out, handouts(lesson, r_side.recorded(lesson)))
    if live:
        from pcaparity.bridge.connect import connect

    taught = teach(lesson, r_side.ask(lesson, connect()) if live else r_side.recorded(lesson), live=live)
    body = _without_pictures(taught.document) if report is None else taught.document.blocks
    blocks = [*body, *_what_next(name)]
    deliver(replace(taught.document, blocks=blocks), evidence=None, report=report)
    if out is not None:  # not in the document, because a report is handed to the class
        solutions = "The solutions are beside them, in solutions.ipynb and solutions.py."
        typer.echo(f"\nWrote lesson.ipynb, lesson.py and lesson.R to {out}. {solutions}", err=True)
    raise typer.Exit(SAME if taught.ok else DIFFERENT)


def _without_pictures(document: Document) -> Iterator[Block]:
    """For a reader who has only the terminal, which prints neither a document's title nor its pictures."""
    yield Heading(document.title)
    for block in document.blocks:
        yield Paragraph(f"Picture (add --report FILE.html): {block.caption}") if isinstance(block, Picture) else block


def _what_next(name: str) -> list[Block]:
    advice = f"To work the exercises, open lesson.ipynb in Jupyter. `pcaparity demo {name} --out DIR` writes it."
    others = [[f"pcaparity demo {other}", topic] for other, topic in TOPICS.items() if other != name]
    return [Heading("Next"), Paragraph(advice), Table(["Other lessons", "Topic"], others, align="ll")]


def _write(folder: Path, files: dict[str, str]) -> None:
    """They are there to be edited, so a file that differs may hold a teacher's or a student's work."""
    for name, text in files.items():
        if os.path.lexists(path := folder / name) and not (path.is_file() and path.read_bytes() == text.encode()):
            raise OutputError(
                f"{path} exists and differs from this lesson, so nothing was written. Move it, or choose another "
                "folder: each lesson needs its own."
            )
    with written_together(folder, list(files)) as drafts:
        for name, text in files.items():
            (drafts / name).write_bytes(text.encode())
