"""A fit, its summary, and an eigendecomposition, each cut to a screenful."""

from collections.abc import Iterator

import pandas as pd

from pcaparity.stats.eigen import Eigen, EigenPCA
from pcaparity.stats.fit import Fit, Importance
from pcaparity.stats.printing import format_numbers
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Document, Heading, Hint, Paragraph, Table

_MOST_ROWS, _MOST_COLUMNS = 15, 8
_DIGITS = 4


def fit_document(fit: Fit) -> Document:
    sizes = fit.summary().importance.T
    if isinstance(fit, EigenPCA):
        sizes.insert(0, "Eigenvalue", fit.values)
    variables, kept = fit.loadings.shape
    blocks = [
        *_by_component(sizes.iloc[:kept], ".summary().importance"),
        Heading("Loadings"),
        *_loadings(fit.loadings, ".loadings"),
    ]
    size = [*([count(fit.n_obs, "row")] if fit.n_obs else []), count(variables, "variable")]
    done = [word for word, by in (("centred", fit.center), ("scaled", fit.scale)) if by is not None]
    prepared = f", {listing(done, quote=False)}" if done else ""
    verdict = f"PCA of {listing(size, quote=False)}{prepared}: {count(kept, 'component')}"
    return Document("PCA", Paragraph(verdict), blocks)


def eigen_document(eigen: Eigen) -> Document:
    blocks = [
        *_by_component(eigen.values.to_frame("Eigenvalue"), ".values"),
        Heading("Eigenvectors"),
        *_loadings(eigen.vectors, ".vectors"),
    ]
    size = len(eigen.values)
    return Document("Eigenvalues", Paragraph(f"Eigenvalues of a {size:,} × {size:,} matrix"), blocks)


def summary_document(summary: Importance) -> Document:
    return Document("Summary", Paragraph(summary.title.removesuffix(":")), [*summary_blocks(summary)])


def summary_blocks(summary: Importance) -> Iterator[Block]:
    """A row a component, which fits a narrow page. The terminal keeps R's layout."""
    every = summary.importance.iloc[:, : summary.shown].T
    shown = every.iloc[:_MOST_ROWS]
    columns = [format_numbers(column, summary.digits) for _, column in shown.items()]
    rows = list(zip(shown.index, *columns, strict=True))
    yield Table(["Component", *shown.columns], rows, as_r_prints=repr(summary))
    yield from Hint.if_cut(len(shown), len(every), "component", ".importance")


def _by_component(table: pd.DataFrame, member: str) -> Iterator[Block]:
    """A row a component, so that a column holds numbers of one kind."""
    shown = table.iloc[:_MOST_COLUMNS]
    columns = [format_numbers(column, _DIGITS) for _, column in shown.items()]
    yield Table(["Component", *shown.columns], list(zip(map(str, shown.index), *columns, strict=True)))
    yield from Hint.if_cut(len(shown), len(table), "component", member)


def _loadings(table: pd.DataFrame, member: str) -> Iterator[Block]:
    """The columns have length 1, so a fixed number of decimals suits them all."""
    shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    rows = [[str(name), *(f"{value:z.{_DIGITS}f}" for value in values)] for name, *values in shown.itertuples()]
    yield Table(["Variable", *shown.columns], rows)
    yield from Hint.if_cut(len(shown), len(table), "variable", member)
