"""What `pcaparity pca` shows of outliers, among the table's own rows or among new ones."""

import math
from collections import Counter
from collections.abc import Iterator

from pcaparity.exploration.outlying import NewOutliers, Outliers
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Heading, Paragraph, Table

_MOST_ROWS = 10


def outlier_blocks(outliers: Outliers) -> Iterator[Block]:
    is_new = isinstance(outliers, NewOutliers)
    yield Heading("New rows" if is_new else "Outliers")
    yield Paragraph(f"{outliers.headline}.")
    yield Paragraph(
        "Hotelling's T² is a row's distance within those components; the Q residual is its distance from them."
    )
    yield Paragraph(outliers.assumption)
    yield from (Paragraph(caution, "warning") for caution in outliers.cautions)
    table = outliers.table
    if len(table):
        rows: list[list[str | Paragraph]] = [
            [str(name), _statistic(t2, outliers.t2_limit), _statistic(q, outliers.q_limit), *map(", ".join, named)]
            for name, t2, q, *named in table.iloc[:_MOST_ROWS].itertuples()
        ]
        yield Table(["Row", "T²", "Q", *["Put outside by"] * is_new], rows, align="lrr" + "l" * is_new)
    if len(table) > _MOST_ROWS:
        yield Paragraph(f"These are the worst {_MOST_ROWS}; --json has them all.")


def new_rows_verdict(new: NewOutliers) -> Paragraph:
    if not len(new.table):
        return Paragraph(f"{new.finding}.")
    causes = Counter(names[0] for names in new.table["variables"]).most_common(3)
    named = listing((f"{name} ({count(rows, 'row')})" for name, rows in causes), quote=False)
    return Paragraph(f"{new.finding}, mainly on {named}.", "warning")


def _statistic(value: float, limit: float) -> Paragraph:
    return Paragraph("–" if math.isnan(value) else f"{value:.4g}", "warning" if value > limit else "neutral")
