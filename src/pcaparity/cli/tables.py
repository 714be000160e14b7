"""The table options that every command with a DATA file shares, and those that pick a result."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

import typer

from pcaparity.io.options import DecimalMark, TableOptions

ENCODING_HELP = "The text encoding, if it is not Unicode: gbk, big5, cp1252, ..."
RESULT_HELP = "A PCA result: an .rds, .RData, .h5ad or .npz file, pasted output in a text file, a table, or a folder."
PickA = Annotated[str | None, typer.Option("--pick-a", metavar="NAME", help="Which PCA, if A holds several.")]
PickB = Annotated[str | None, typer.Option("--pick-b", metavar="NAME", help="Which PCA, if B holds several.")]


def _option(flag: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, help=text, metavar=metavar, rich_help_panel="Reading the table", show_default=False)


def _table_options(
    transpose: Annotated[
        bool | None,
        _option(
            "--transpose/--no-transpose", "Each row of the file is a variable, such as a gene / each row is a sample."
        ),
    ] = None,
    columns: Annotated[list[str] | None, _option("--columns", "Use only these variables.", "A,B")] = None,
    exclude: Annotated[list[str] | None, _option("--exclude", "Leave these columns out.", "A,B")] = None,
    na: Annotated[
        Literal["fail", "omit", "omit-variables"],
        _option("--na", "omit drops the rows that have missing cells, and omit-variables the variables.", "ACTION"),
    ] = "fail",
    log2: Annotated[bool, _option("--log2", "Take log2(x + 1) of every value.")] = False,
    drop_constant: Annotated[bool, _option("--drop-constant", "Leave constant variables out.")] = False,
    top: Annotated[int | None, _option("--top", "Keep the N variables with the largest variance.", "N")] = None,
    sheet: Annotated[str | None, _option("--sheet", "The sheet to read, in an Excel workbook.", "NAME")] = None,
    encoding: Annotated[str | None, _option("--encoding", ENCODING_HELP, "NAME")] = None,
    header: Annotated[
        bool | None, _option("--header/--no-header", "The first row holds names / it holds data.")
    ] = None,
    decimal: Annotated[
        DecimalMark | None, _option("--decimal", "The decimal mark (a point or a comma), if in doubt.", "MARK")
    ] = None,
    thousands: Annotated[str | None, _option("--thousands", "The thousands separator, as in 1,500.", "MARK")] = None,
    na_values: Annotated[
        list[str] | None, _option("--na-values", "Further texts that mean a missing cell, such as ND.", "A,B")
    ] = None,
    strip: Annotated[list[str] | None, _option("--strip", "Remove this text beside numbers, as in 12%.", "A,B")] = None,
    skip_rows: Annotated[list[str] | None, _option("--skip-rows", "Skip these lines of the file.", "2,14")] = None,
    make_unique: Annotated[bool, _option("--make-unique", "Number repeated names: a, a.1, a.2.")] = False,
    keep_summary_rows: Annotated[
        bool, _option("--keep-summary-rows", "Accept rows that look like totals or means.")
    ] = False,
    layer: Annotated[
        str | None,
        _option(
            "--layer", "The matrix to read, in a Seurat, AnnData or similar object. By default raw counts.", "NAME"
        ),
    ] = None,
) -> TableOptions:
    return TableOptions.checked(**locals(), command_line=True)


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the table options in place of the command's parameter `table_options: TableOptions`."""
    own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != "table_options"]
    shared = inspect.signature(_table_options).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        options = _table_options(**{name: arguments.pop(name) for name in shared})
        command(**arguments, table_options=options)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
