"""`pcaparity audit`: why two results differ."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pcaparity.cli.mix_ups import naming_mix_ups
from pcaparity.cli.output import DIFFERENT, SAME, AsJson, Report, deliver
from pcaparity.cli.tables import RESULT_HELP, PickA, PickB, with_table_options
from pcaparity.files import refuse_overwriting
from pcaparity.io.options import TableOptions


@with_table_options
def audit(
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA", help="The table that both results came from, before any log, filter or scaling."
        ),
    ],
    a: Annotated[
        Path,
        typer.Argument(metavar="A", help=RESULT_HELP),
    ],
    b: Annotated[
        Path | None, typer.Argument(metavar="B", help="The other result. Without one, R's prcomp of DATA.")
    ] = None,
    data_b: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="B's own table, where the two sides did not start from one. DATA is then A's."
        ),
    ] = None,
    thorough: Annotated[bool, typer.Option("--thorough", help="Search longer for what was done to the data.")] = False,
    pick_a: PickA = None,
    pick_b: PickB = None,
    as_json: AsJson = False,
    report: Report = None,
    *,
    table_options: TableOptions,
) -> None:
    """Say why two PCA results differ, whether it matters, and how to make them match. Needs no R."""
    from pcaparity.auditing.audit import audit_given
    from pcaparity.auditing.inputs import Given
    from pcaparity.io.formats.opening import data_files
    from pcaparity.io.tables.table import load_table
    from pcaparity.views.audit import audit_document

    # What each side did with the missing cells is one of the things to find out.
    options = replace(table_options, na="keep") if table_options.na == "fail" else table_options
    paths = [data] if data_b is None else [data, data_b]
    with naming_mix_ups(data=data):
        tables = [load_table(path, options) for path in paths]
    with naming_mix_ups(results=(a, b)):
        first = Given.read("A", a, table_options, pick_a)
        second = None if b is None else Given.read("B", b, table_options, pick_b)
    inputs = [*(file for path in paths for file in data_files(path)), *first.files, *(second.files if second else [])]
    if report is not None:
        refuse_overwriting(report, inputs)
    result = audit_given(tables, first, second, thorough=thorough)
    document = audit_document(result, for_report=report is not None)
    deliver(
        document,
        evidence=result.to_dict() if as_json else None,
        report=report,
        inputs=inputs,
        cautions=[caution for caution in tables[0].cautions if caution in result.statement],
    )
    raise typer.Exit(SAME if result.ok else DIFFERENT)
