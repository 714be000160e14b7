"""The command line. Command modules import their work inside the command, so that --help stays quick."""

import atexit
import gc
import io
import sys
import traceback
from collections.abc import Callable
from typing import Annotated

import typer

from pcaparity.cli import audit, check, compare, demo, pca, r, trace
from pcaparity.cli.help import PlainCommand
from pcaparity.cli.output import TROUBLE
from pcaparity.errors import PcaparityError
from pcaparity.text import printable
from pcaparity.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)
_SUMMARIES: dict[Callable[..., None], str] = {
    trace.trace: "Run two scripts, and say where their PCAs differ and why.",
    audit.audit: "Say why two results differ, given their data.",
    compare.compare: "Say whether two results are the same PCA.",
    pca.pca: "Run a PCA, and look for batch effects and outliers.",
    check.check: "Check an implementation of PCA against R.",
    demo.demo: "Show a short lesson, with R and Python side by side.",
}
for _command, _summary in _SUMMARIES.items():
    app.command(cls=PlainCommand, short_help=_summary)(_command)
for _subcommand in r.app.registered_commands:
    _subcommand.cls = PlainCommand
app.add_typer(r.app, name="r", short_help="Install, list, remove and diagnose copies of R.")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pcaparity {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Is this PCA the same as R's, and if not, why?

    `pcaparity COMMAND --help` describes a command. A command that compares exits with 0 for the same, and with 1 for
    different or inconclusive. Every command exits with 2 after an error.
    """


def _own_the_process() -> None:
    # The collector would spend a third of a short run on the libraries' own objects, which never die.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Whatever goes wrong exits with 2, so that no script takes it for "different"."""
    if arguments is None:
        _own_the_process()
    try:
        app(arguments, prog_name="pcaparity")
    except (PcaparityError, OSError, MemoryError) as error:
        print(f"Error: {printable(str(error) or 'out of memory')}", file=sys.stderr)
        sys.exit(TROUBLE)
    except Exception:
        traceback.print_exc()
        print("Error: this is a fault in pcaparity. Please report it with the lines above.", file=sys.stderr)
        sys.exit(TROUBLE)
