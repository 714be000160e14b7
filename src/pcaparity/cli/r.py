"""`pcaparity r`: the private copies of R."""

from typing import Annotated

import typer

from pcaparity.cli.output import TROUBLE, deliver
from pcaparity.errors import InputError

app = typer.Typer(help="Install, list, remove and diagnose the R that live checks use.", no_args_is_help=True)


@app.command(short_help="Fetch a private R into your cache.")
def install(
    version: Annotated[str | None, typer.Argument(help="Such as 4.5. By default the newest that has rpy2.")] = None,
    packages: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="PACKAGE", help="A conda-forge package too, such as r-factominer. Repeatable."),
    ] = None,
) -> None:
    """Fetch a private R and rpy2 into your cache.

    They come from conda-forge, or from the mirror in your conda settings.
    """
    from pcaparity.bridge import private
    from pcaparity.views.r import SCRIPTS_ONLY

    r = private.install(version, packages or ())
    print(f"{r} is installed in {r.folder}" + f"\nIt {SCRIPTS_ONLY}" * (not r.rpy2))


@app.command("list")
def list_installed(
    available: Annotated[bool, typer.Option("--available", help="Ask conda-forge which versions it offers.")] = False,
) -> None:
    """Show the private copies of R."""
    from pcaparity.bridge import private
    from pcaparity.views.r import list_document, offer_document

    if available:
        document = offer_document(private.on_offer())
    else:
        document = list_document(private.installed(), private.cache_folder())
    deliver(document, evidence=None, report=None)


@app.command()
def remove(
    version: Annotated[str | None, typer.Argument(help="Every private copy of this version goes.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Remove every version.")] = False,
) -> None:
    """Delete a private R. Your own R is never touched."""
    from pcaparity.bridge import private

    if everything == (version is not None):
        raise InputError("Name one version to remove, or give --all. `pcaparity r list` shows them.")
    folders = private.remove(version)
    if version and not folders:
        raise InputError(f"No private R {version} is installed. `pcaparity r list` shows those that are.")
    print("\n".join(f"Removed {folder}" for folder in folders) or "There is no private R to remove.")


@app.command(short_help="Say which R works here, and how to mend the others.")
def doctor() -> None:
    """Try every R on this machine, and say how to mend what does not work. Downloads nothing."""
    from pcaparity.bridge import private
    from pcaparity.bridge.doctor import examine
    from pcaparity.views.r import doctor_document

    document = doctor_document(*examine(), private.cache_folder(), offline=private.is_offline())
    deliver(document, evidence=None, report=None)
    if document.verdict.tone == "bad":
        raise typer.Exit(TROUBLE)
