"""How every command hands over its result: terminal or JSON, a report, an exit status."""

import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from pcaparity.errors import OutputError
from pcaparity.files import written_whole
from pcaparity.views.document import Document, Paragraph

SAME, DIFFERENT, TROUBLE = 0, 1, 2
JSON_FORMAT = 1
_DOCTYPE = b"<!DOCTYPE html>"


def _spare_other_files(report: Path | None) -> Path | None:
    """In `check --report data.csv`, the user has taken --report for a switch, and would lose the table."""
    if report is None or not report.exists():
        return report
    if report.is_file():
        with report.open("rb") as file:
            if report.suffix.lower() in (".html", ".htm") or file.read(len(_DOCTYPE)) in (b"", _DOCTYPE):
                return report
    raise OutputError(f"{report} exists and is not a report. Follow --report with a name such as report.html.")


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
Report = Annotated[
    Path | None,
    typer.Option(
        "--report",
        metavar="FILE.html",
        callback=_spare_other_files,
        help="Also write a report with plots, as one HTML file.",
    ),
]


def deliver(
    document: Document,
    *,
    evidence: Mapping[str, Any] | None,
    report: Path | None,
    inputs: Iterable[Path] = (),
    cautions: Sequence[str] = (),
) -> None:
    """Write the report if one is wanted, then print the `evidence` as JSON or, without it, the document.

    `cautions` about the table move to the top of the document, under its verdict.
    """
    blocks = (block for block in document.blocks if not (isinstance(block, Paragraph) and block.text in cautions))
    document = replace(document, blocks=[*(Paragraph(caution, "warning") for caution in cautions), *blocks])
    if report is not None:
        from pcaparity.views import html

        with written_whole(report, inputs=inputs) as draft:
            draft.write_text(html.render(document), encoding="utf-8")
    if evidence is not None:
        _print(json.dumps(_strict({"format": JSON_FORMAT, **evidence}), indent=2))
    else:
        from pcaparity.views import terminal

        _print(terminal.render(document))


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        # A reader that has seen enough, such as `head`, must not change the verdict.
        if not isinstance(error, BrokenPipeError):
            raise OutputError(f"Cannot write the output: {error.strerror}. Send it where there is room.") from error


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity: they become null."""
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
