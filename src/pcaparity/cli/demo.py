"""`pcaparity demo`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pcaparity.cli.output import DIFFERENT, SAME, Report, deliver
from pcaparity.errors import OutputError
from pcaparity.files import written_together
from pcaparity.lessons import NAMES
from pcaparity.views.document import Heading, Paragraph


def demo(
    name: Annotated[str, typer.Argument(metavar="LESSON", help=f"One of: {', '.join(NAMES)}.")] = NAMES[0],
    live: Annotated[bool, typer.Option("--live", help="Ask real R instead of showing its recorded side.")] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write the lesson as lesson.R and lesson.py.")
    ] = None,
    report: Report = None,
) -> None:
    """Show a short lesson, with R and Python side by side."""
    from pcaparity.lessons import r_side
    from pcaparity.lessons.lesson import load
    from pcaparity.lessons.teach import teach

    lesson = load(name)
    closing = [] if report else ["Add --report FILE.html to see the pictures."]
    if out is not None:
        _write_scripts(out, {"lesson.R": lesson.r_script(), "lesson.py": lesson.python_script()})
        closing.append(f"Wrote lesson.R and lesson.py to {out}.")
    if live:
        from pcaparity.bridge.connect import connect

    taught = teach(lesson, r_side.ask(lesson, connect()) if live else r_side.recorded(lesson), live=live)
    closing.append(f"Other lessons: pcaparity demo {' | '.join(other for other in NAMES if other != name)}")
    blocks = [*taught.document.blocks, Heading("Next"), *map(Paragraph, closing)]
    deliver(replace(taught.document, blocks=blocks), evidence=None, report=report)
    raise typer.Exit(SAME if taught.ok else DIFFERENT)


def _write_scripts(folder: Path, scripts: dict[str, str]) -> None:
    """They are there to be edited, so a file that differs may hold a teacher's work."""
    for name, script in scripts.items():
        if (path := folder / name).exists() and path.read_bytes() != script.encode():
            raise OutputError(f"{path} exists and differs from this lesson. Move it, or choose another folder.")
    with written_together(folder, list(scripts)) as drafts:
        for name, script in scripts.items():
            (drafts / name).write_bytes(script.encode())
