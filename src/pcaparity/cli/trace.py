"""`pcaparity trace`: where two scripts part."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from pcaparity.cli.output import DIFFERENT, SAME, TROUBLE, AsJson, Report, deliver
from pcaparity.files import refuse_overwriting


def trace(
    a: Annotated[Path, typer.Argument(metavar="A", help="An .R or a .py script, which will be run.")],
    b: Annotated[
        Path | None, typer.Argument(metavar="B", help="The other script. Without one, A's PCAs are listed.")
    ] = None,
    r: Annotated[
        str | None,
        typer.Option("--r", metavar="VERSION", help="A private R, such as 4.5, instead of your own Rscript."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long each script may take.")] = 3600,
    as_json: AsJson = False,
    report: Report = None,
) -> None:
    """Run two scripts, R or Python, and say where their PCAs differ and why.

    This command runs the scripts, in the current folder and with your rights. Give it only code that you trust.
    """
    from pcaparity.tracing.trace import trace as trace_scripts
    from pcaparity.views.trace import trace_document

    scripts = [a] if b is None else [a, b]
    if report is not None:
        refuse_overwriting(report, scripts)
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(TROUBLE))  # so that the script is ended too
    try:
        result = trace_scripts(a, b, r=r, timeout=timeout)
    finally:
        signal.signal(signal.SIGTERM, before)
    document = trace_document(result, for_report=report is not None)
    deliver(document, evidence=result.to_dict() if as_json else None, report=report, inputs=scripts)
    raise typer.Exit(SAME if result.ok else DIFFERENT)
