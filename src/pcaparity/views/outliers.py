"""Outliers, among the table's own rows or among new ones."""

from collections import Counter
from collections.abc import Collection, Iterator

from pcaparity.exploration.outlying import NewOutliers, Outliers
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Document, Heading, Hint, Paragraph, Table, in_line

_MOST_ROWS = 10


def outlier_document(outliers: Outliers) -> Document:
    verdict = Paragraph(f"{outliers.headline}.", "warning" if len(outliers.table) else "neutral")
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


def new_rows_verdict(new: NewOutliers) -> Paragraph:
    if not len(new.table):
        return Paragraph(f"{new.finding}.")
    causes = Counter(names[0] for names in new.table["variables"]).most_common(3)
    named = listing((f"{name} ({count(rows, 'row')})" for name, rows in causes), quote=False)
    return Paragraph(f"{new.finding}, mainly because of {named}.", "warning")


def _statistics(values: Collection[float], limit: float) -> list[str | Paragraph]:
    cells = zip(values, in_line(values, 4), strict=True)
    return [Paragraph(text, "warning") if value > limit else text for value, text in cells]
