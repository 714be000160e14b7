"""`pcaparity pca`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from pcaparity.cli.output import AsJson, Report, deliver
from pcaparity.cli.tables import with_table_options
from pcaparity.errors import InputError
from pcaparity.files import refuse_overwriting
from pcaparity.io.options import TableOptions
from pcaparity.text import listing


@with_table_options
def pca(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A table with samples in rows, a saved object or a 10x folder.")
    ],
    table_options: TableOptions,
    scale: Annotated[bool, typer.Option("--scale", help="Give every variable unit variance.")] = False,
    rank: Annotated[
        int | None,
        typer.Option(min=1, metavar="K", help="Keep the first K components. Of a large table, compute no others."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Test whether these groups, such as batches, differ.")
    ] = None,
    adjust: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="In that test, allow for this, such as the tissue. Repeatable."),
    ] = None,
    color: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Colour the report's rows by this measurement or label.")
    ] = None,
    new: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Say whether and how these rows differ from DATA."),
    ] = None,
    new_skip_rows: Annotated[
        list[str] | None, typer.Option(metavar="2,14", help="Skip these lines of the --new file.")
    ] = None,
    samples: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A sample sheet with the --group, --adjust or --color column.")
    ] = None,
    join_on: Annotated[
        str | None,
        typer.Option(metavar="[TABLE=]SHEET", help="The columns that name the samples, in DATA and in the sheet."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write sdev, loadings, scores, centre and scale as CSV files.")
    ] = None,
    as_json: AsJson = False,
    report: Report = None,
) -> None:
    """Run a PCA of a table as R's prcomp does, and look for batch effects and outliers."""
    from pcaparity.exploration.new_batch import open_new_batch
    from pcaparity.exploration.overview import explore
    from pcaparity.exploration.study import open_study
    from pcaparity.io.fit_folder import FIT_FILES, require_replaceable, write_fit
    from pcaparity.io.formats.opening import data_files
    from pcaparity.io.tables.table import counted_from_one
    from pcaparity.provenance import python_versions
    from pcaparity.stats.prcomp_irlba import prcomp_at_least
    from pcaparity.views.pca import pca_document

    adjust = list(dict.fromkeys(adjust or ()))
    _require_a_group(group, adjust, samples if color is None else None)
    if join_on is not None and samples is None:
        raise InputError("--join-on needs --samples FILE, the sample sheet to join.")
    if new_skip_rows and new is None:
        raise InputError("--new-skip-rows needs --new FILE. To skip lines of DATA, give --skip-rows.")
    new_lines = TableOptions.checked(command_line=True, skip_rows=new_skip_rows).skip_rows
    inputs = [*data_files(data), *(data_files(new) if new else ()), *filter(None, [samples])]
    outputs = [] if out is None else [out / name for name in FIT_FILES]
    if report is not None and report.resolve() in map(Path.resolve, outputs):
        raise InputError(f"--out writes {report} too. Give the report a name such as report.html.")
    for path in [*outputs, *filter(None, [report])]:
        refuse_overwriting(path, inputs)
    if out is not None:
        require_replaceable(out)

    labels = list(dict.fromkeys(name for name in (group, *adjust, color) if name is not None))
    study = open_study(data, table_options, labels=labels, samples=samples, join_on=join_on)
    fit = prcomp_at_least(rank, study.data, scale=scale)
    groups = None if group is None else study.column(group)
    batch = None if new is None else open_new_batch(new, table_options, fit.rotation.index, new_lines)
    overview = explore(
        fit,
        rank=rank,
        group=groups,
        adjust=[study.covariate(name) for name in adjust],
        color=None if color is None else study.covariate(color),
        data=study.data,
        newdata=batch and counted_from_one(batch.data),
    )
    statement = [*study.statement, *(batch.statement if batch else ())]
    if out is not None:
        write_fit(out, fit, rank)
        logged = " They are of log2(x + 1), so take that of new rows too." * table_options.log2
        statement.append(f"Wrote {listing(FIT_FILES, quote=False)} to the folder {out}.{logged}")

    options = {"scale": scale, "rank": rank, "group": group, "adjust": adjust, "color": color}
    record: dict[str, Any] = {"command": "pca"}
    if as_json or report:  # Hashing a large file takes time that the terminal has no use for.
        record |= {
            **study.to_dict(),
            "new_input": batch and batch.to_dict(),
            "options": options,
            "versions": python_versions(),
        }
    document = pca_document(overview, name=data.name, statement=statement, record=record)
    evidence = record | overview.to_dict() if as_json else None
    cautions = [*study.table.cautions, *(batch.cautions if batch else ())]
    deliver(document, evidence=evidence, report=report, inputs=inputs, cautions=cautions)


def _require_a_group(group: str | None, adjust: Sequence[str], samples: Path | None) -> None:
    if group is None and (adjust or samples):
        raise InputError(f"{'--adjust' if adjust else '--samples'} needs --group COLUMN, the batch to test.")
    if group in adjust:
        raise InputError(f"{group!r} is both --group and --adjust. Adjust for the biology, and group by the batch.")
