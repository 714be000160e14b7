"""Outliers, among the table's own rows or among new ones."""

from collections import Counter
from collections.abc import Collection, Iterator

from pcaparity.exploration.mean_shift import LEAST_ROWS
from pcaparity.exploration.outlying import NewOutliers, Outliers
from pcaparity.text import count, listing
from pcaparity.views.batches import p_value
from pcaparity.views.document import Block, Document, Heading, Hint, Paragraph, Table, in_line

_MOST_ROWS = 10


def outlier_document(outliers: Outliers) -> Document:
    is_flagged = len(outliers.table) or (isinstance(outliers, NewOutliers) and outliers.shifted)
    verdict = Paragraph(f"{outliers.headline}.", "warning" if is_flagged else "neutral")
    return Document("Outliers", verdict, [*_evidence(outliers)])


def outlier_blocks(outliers: Outliers) -> Iterator[Block]:
    yield Heading("New rows" if isinstance(outliers, NewOutliers) else "Outliers")
    yield Paragraph(f"{outliers.headline}.")
    yield from _evidence(outliers)


def _evidence(outliers: Outliers) -> Iterator[Block]:
    yield Paragraph(
        "Hotelling's T² is large for a row with extreme scores. "
        "The Q residual is large for a row that the leading components describe badly."
    )
    yield Paragraph(outliers.assumption)
    yield from (Paragraph(caution, "warning") for caution in outliers.cautions)
    table = outliers.table
    if len(table):
        shown = table.iloc[:_MOST_ROWS]
        t2, q = _statistics(shown["t2"], outliers.t2_limit), _statistics(shown["q"], outliers.q_limit)
        causes = [", ".join(names) for names in shown.get("variables", [()] * len(shown))]
        rows = list(zip(map(str, shown.index), t2, q, causes, strict=True))
        yield Table(["Row", "T²", "Q", "Mainly because of"], rows, align="lrrl").without_empty_columns()
    yield from Hint.if_cut(_MOST_ROWS, len(table), "outlier", ".table")
    if isinstance(outliers, NewOutliers):
        yield from _shifts(outliers)


def _shifts(new: NewOutliers) -> Iterator[Block]:
    yield Heading("Has the batch as a whole shifted?")
    if new.shifts is None:
        yield Paragraph(
            f"Not tested. That takes {LEAST_ROWS} new rows, and a fit that tells each variable's mean and variance."
        )
        return
    yield Paragraph(
        f"{new.batch_finding} Each variable's mean in the new rows is held against its training mean by a t test, "
        "allowing for the number of variables."
    )
    if new.shifted:
        shown = new.shifts.iloc[: min(len(new.shifted), _MOST_ROWS)].itertuples()
        rows = [[str(name), f"{shift:+.4g}", f"{in_sds:+.2f}", p_value(p)] for name, shift, in_sds, _, p in shown]
        yield Table(["Variable", "Shift", "Shift ÷ training sd", "Adjusted p"], rows)
    yield from Hint.if_cut(_MOST_ROWS, len(new.shifted), "variable", ".shifts")


def new_rows_verdict(new: NewOutliers) -> Paragraph:
    causes = Counter(names[0] for names in new.table["variables"]).most_common(3)
    named = listing((f"{name} ({count(rows, 'row')})" for name, rows in causes), quote=False)
    of_rows = f"{new.finding}, mainly because of {named}." if causes else f"{new.finding}."
    sentences = (new.batch_finding, of_rows) if new.shifted else (of_rows, new.batch_finding)
    return Paragraph(" ".join(filter(None, sentences)), "warning" if causes or new.shifted else "neutral")


def _statistics(values: Collection[float], limit: float) -> list[str | Paragraph]:
    cells = zip(values, in_line(values, 4), strict=True)
    return [Paragraph(text, "warning") if value > limit else text for value, text in cells]
