"""`pcaparity compare`: whether two results are the same PCA, for people who lack the data."""

from pathlib import Path
from typing import Annotated

import typer

from pcaparity.cli.mix_ups import naming_mix_ups
from pcaparity.cli.output import DIFFERENT, SAME, AsJson, Report, deliver
from pcaparity.cli.tables import ENCODING_HELP, RESULT_HELP, PickA, PickB
from pcaparity.io.options import TableOptions


def compare(
    a: Annotated[
        Path,
        typer.Argument(metavar="A", help=RESULT_HELP),
    ],
    b: Annotated[Path, typer.Argument(metavar="B", help="The other result.")],
    rtol: Annotated[
        float | None,
        typer.Option(
            "--rtol",
            metavar="NUMBER",
            help="Accept relative differences up to this, such as 1e-6. By default only rounding is accepted.",
        ),
    ] = None,
    min_components: Annotated[
        int | None,
        typer.Option(
            "--min-components", min=1, metavar="K", help="Pass only if at least K components are shown to agree."
        ),
    ] = None,
    encoding: Annotated[str | None, typer.Option("--encoding", metavar="NAME", help=ENCODING_HELP)] = None,
    pick_a: PickA = None,
    pick_b: PickB = None,
    as_json: AsJson = False,
    report: Report = None,
) -> None:
    """Say whether two results are the same PCA. With the data, `audit` also says why not."""
    from pcaparity.auditing.inputs import Given
    from pcaparity.comparing import compare
    from pcaparity.provenance import python_versions
    from pcaparity.views.compare import compare_document

    reading = TableOptions(encoding=encoding, command_line=True)
    with naming_mix_ups(results=(a, b)):
        sides = Given.read("A", a, reading, pick_a), Given.read("B", b, reading, pick_b)
    comparison = compare(sides[0].result, sides[1].result, rtol=rtol, min_components=min_components)
    provenance = {
        "results": {side.name.lower(): side.to_dict() for side in sides},
        "options": {"rtol": rtol, "min_components": min_components},
        "versions": python_versions(),
    }
    evidence = {"command": "compare", **comparison.to_dict(), **provenance}
    document = compare_document(comparison, [side.statement for side in sides], provenance)
    inputs = [file for side in sides for file in side.files]
    deliver(document, evidence=evidence if as_json else None, report=report, inputs=inputs)
    raise typer.Exit(SAME if comparison.ok else DIFFERENT)
