"""`pcaparity check`: an implementation against R."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from pcaparity.cli.output import DIFFERENT, SAME, TROUBLE, AsJson, Report, deliver
from pcaparity.cli.tables import with_table_options
from pcaparity.errors import InputError
from pcaparity.files import refuse_overwriting
from pcaparity.io.options import TableOptions


def _yours(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Checking another implementation")


@with_table_options
def check(
    data: Annotated[
        Path | None, typer.Argument(metavar="DATA", help="Your table. Without one, the built-in test tables.")
    ] = None,
    scale: Annotated[bool, typer.Option("--scale", help="Scale DATA's variables to unit variance.")] = False,
    center: Annotated[
        bool, typer.Option("--center/--no-center", help="Subtract DATA's column means (the default) / do not.")
    ] = True,
    live: Annotated[
        bool, typer.Option("--live", help="Run R on the built-in tables, instead of using its recorded answers.")
    ] = False,
    r: Annotated[
        list[str] | None,
        typer.Option("--r", metavar="VERSION", help="Ask this R: a version such as 4.5, or system. Repeatable."),
    ] = None,
    cases: Annotated[bool, typer.Option("--cases", help="Show a row for each built-in table.")] = False,
    impl: Annotated[
        str | None,
        _yours(
            "--impl",
            "MODULE:FUNC",
            "Your Python function f(x, *, center, scale), or sklearn, sklearn-auto, statsmodels or prince.",
        ),
    ] = None,
    command: Annotated[
        str | None, _yours("--command", "CMD", 'A program, as "prog {data} {out} {center} {scale}". No shell is used.')
    ] = None,
    route: Annotated[
        Literal["svd", "eigen"] | None,
        _yours("--route", "svd|eigen", "Whether it uses the SVD, or the less accurate covariance matrix."),
    ] = None,
    components: Annotated[
        int | None,
        _yours("--components", "K", "It returns only the first K components. By default it must return all."),
    ] = None,
    known: Annotated[
        Path | None, _yours("--known", "FILE", "A file of the cases that it is allowed to fail, one name a line.")
    ] = None,
    timeout: Annotated[float, _yours("--timeout", "SECONDS", "Its time limit for one case.")] = 60,
    as_json: AsJson = False,
    report: Report = None,
    *,
    table_options: TableOptions,
) -> None:
    """Check a PCA against R's: pcaparity's or your own, on built-in test tables or on your table."""
    from pcaparity.checking import check as checking
    from pcaparity.views.check import check_document

    inputs, table = [] if known is None else [known], None
    if data is not None:
        from pcaparity.io.formats.opening import data_files
        from pcaparity.io.tables.table import load_table

        inputs, table = [*data_files(data), *inputs], load_table(data, table_options)
    elif table_options != TableOptions(command_line=True):
        raise InputError("The options for reading a table need one. Give a DATA file, or leave them out.")
    if report is not None:
        refuse_overwriting(report, inputs)
    result = checking.check(
        table, center=center, scale=scale, r=r, live=live, impl=impl, command=command, route=route, known=known,
        components=components, timeout=timeout,
    )  # fmt: skip
    document = check_document(result, every_case=cases)
    evidence = result.to_dict() if as_json else None
    deliver(document, evidence=evidence, report=report, inputs=inputs, cautions=table.cautions if table else ())
    raise typer.Exit({"same": SAME, "error": TROUBLE}.get(result.verdict, DIFFERENT))
