"""What `pcaparity pca` shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pcaparity.exploration.components import percent
from pcaparity.exploration.effect import LEVEL, BatchEffect
from pcaparity.exploration.labels import is_measure
from pcaparity.exploration.outliers import Outliers
from pcaparity.exploration.overview import Overview
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Code, Document, Heading, Paragraph, Picture, Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_ROWS = 10


def pca_document(overview: Overview, *, name: str, statement: Sequence[str], record: Mapping[str, Any]) -> Document:
    """`statement` says what was read and written; `record` is the provenance as the JSON has it."""
    blocks = [
        *_dominance(overview),
        *(Paragraph(caution, "warning") for caution in (overview.batch.cautions if overview.batch else ())),
        *_pictures(overview),
        *map(Paragraph, statement),
        *_left_out(overview),
        Code(str(overview.summary)),
        *_components(overview),
        *(_batches(overview.batch) if overview.batch else ()),
        *_outliers(overview.outliers),
    ]
    return Document(f"PCA of {name}", _verdict(overview), blocks, _provenance(record))


def _verdict(overview: Overview) -> Paragraph:
    if batch := overview.batch:
        if not batch.df[0]:
            return Paragraph(f"{batch.headline}.", "warning")
        if not batch.significant:
            return Paragraph(f"{batch.headline}. No component differs between the groups.")
        return Paragraph(
            f"{batch.headline}. The groups differ on {listing(batch.significant, quote=False)}.", "warning"
        )
    known, needed = overview.components, overview.reaching[80] or len(overview.components.shares)
    every, outliers = len(known.shares) + overview.not_computed, len(overview.outliers.table)
    return Paragraph(
        f"{needed:,} of {count(every, 'component')} {'holds' if needed == 1 else 'hold'} "
        f"{percent(known.shares[:needed].sum())} of the variance. "
        f"{count(outliers, 'outlier') if outliers else 'No outlier'}."
    )


def _left_out(overview: Overview) -> Iterator[Block]:
    if overview.not_computed:
        yield Paragraph(
            f"The table is large, so the PCA stopped after {count(len(overview.components.sdev), 'component')}. "
            f"Left out are the standard deviations of the other {overview.not_computed:,}, and the Q residual, which "
            "needs them. Shares are of the whole variance. Signs may differ from those of R's prcomp."
        )


def _dominance(overview: Overview) -> Iterator[Block]:
    if overview.dominant:
        name, share = overview.dominant
        yield Paragraph(
            f"Unscaled, {str(name)!r} alone carries {percent(share)} of the variance, so PC1 is little more than that "
            "variable. If the variables have different units, use --scale.",
            "warning",
        )


def _draw(kind: str, *arguments: Any, **options: Any) -> Any:
    def draw(ax: "Axes") -> None:
        from pcaparity import plot

        getattr(plot, kind)(*arguments, **options, ax=ax)

    return draw


def _pictures(overview: Overview) -> Iterator[Block]:
    sample, batch, known = overview.sample, overview.batch, overview.components
    group, *adjust = sample.labels or [None]
    marker = next((labels for labels in adjust if not is_measure(labels)), None)
    color = None if group is None else group.astype("category")
    cloud = partial(_draw, "scores", sample.components, color=color, marker=marker)
    notes = "." if batch is None else f", by {batch.group!r}. An ellipse holds about 95% of a group."
    notes += " Rings mark up to ten outliers; some stand out only on other components." * bool(len(sample.outliers))
    if (shown := sample.components.n_rows) < known.n_rows:
        notes += f" A random {shown:,} of the {known.n_rows:,} rows are drawn."
    yield Picture(cloud(outliers=sample.named(None)), f"The rows on the leading components{notes}")
    if batch and (pair := batch.most_tied) and pair != ("PC1", "PC2"):
        caption = f"{pair[0]} and {pair[1]}, the two components most tied to {batch.group!r}."
        yield Picture(cloud(components=pair, outliers=sample.named(pair)), caption)
    yield Picture(_draw("scree", known), "How the variance divides among the components.")
    yield Picture(_draw("biplot", sample.components), "The variables as arrows: each points to where it is high.")


def _components(overview: Overview) -> Iterator[Block]:
    yield Heading("How many components")
    computed = len(overview.components.sdev)
    rules = [
        [f"{goal}% of the variance", f"{needed:,}" if needed else f"more than {computed:,}"]
        for goal, needed in overview.reaching.items()
    ]
    if overview.scaled:
        kaiser = f"at least {computed:,}" if overview.kaiser is None else f"{overview.kaiser:,}"
        rules.append(["Kaiser's rule (eigenvalue above 1)", kaiser])
    yield Table(["Rule", "Components"], rules)
    error = overview.reconstruction
    unit = "standard deviations" if overview.scaled else "in the table's units"
    yield Paragraph(
        f"Reconstruction from {count(error.rank, 'component')} leaves out {percent(error.share)} of the variance: "
        f"a root mean square error of {error.rms:.4g} {unit}."
    )
    yield Heading("Variables that weigh most")
    rows = [
        [component, percent(share), _weights(loadings)]
        for (component, loadings), share in zip(overview.heaviest.items(), overview.components.shares, strict=False)
    ]
    yield Table(["Component", "Variance", "Variables (loading)"], rows, align="lrl")


def _weights(loadings: "pd.Series") -> str:
    heavy = loadings[loadings.abs() >= loadings.abs().max() / 20]
    decimals = 2 if heavy.abs().max() >= 0.1 else 3
    return ", ".join(f"{name} ({value:+.{decimals}f})" for name, value in heavy.items())


def _batches(effect: BatchEffect) -> Iterator[Block]:
    yield Heading(f"Components against {effect.group!r}")
    sizes = listing((f"{name} ({size:,})" for name, size in effect.sizes.items()), most=8, quote=False)
    yield Paragraph(f"{count(len(effect.sizes), 'group')}: {sizes}.")
    for one in filter(None, (effect.unadjusted, effect)):
        if one.adjusted_for:
            yield Heading(f"The same after {listing(one.adjusted_for)}")
        yield Paragraph(f"{one.headline}.")
        if one.df[0]:
            yield from _batch_table(one)
    yield from (Paragraph(note) for note in effect.notes if note not in effect.cautions)


def _batch_table(effect: BatchEffect) -> Iterator[Block]:
    """The leading components, and the later ones most tied to the group."""
    table = effect.table
    later = table.iloc[_MOST_ROWS:].query(f"p_adjusted < {LEVEL}").nlargest(_MOST_ROWS, "r2").index
    shown = table[table.index.isin([*table.index[:_MOST_ROWS], *later])]
    rows: list[list[str | Paragraph]] = [
        [name, f"{r2:.3f}", f"{f:.4g}", _p(p), Paragraph(_p(adjusted), "warning" if adjusted < LEVEL else "neutral")]
        for name, r2, f, p, adjusted in shown.itertuples()
    ]
    yield Table(["Component", "R²", f"F({effect.df[0]}, {effect.df[1]})", "p", "Adjusted p (BH)"], rows)
    rest = f" --json has the other {count(len(table) - len(shown), 'component')}." if len(shown) < len(table) else ""
    yield Paragraph(f"As R's anova(lm(pc ~ {effect.model})) and p.adjust.{rest}")


def _p(value: float) -> str:
    return "<1e-300" if value < 1e-300 else f"{value:.3g}"


def _outliers(outliers: Outliers) -> Iterator[Block]:
    yield Heading("Outliers")
    yield Paragraph(f"{outliers.headline}.")
    yield Paragraph(
        "Hotelling's T² is a row's distance within those components; the Q residual is its distance from them."
    )
    yield Paragraph(
        "The limits allow for the number of rows: "
        f"chance gives an outlier in about {outliers.alpha:.0%} of tables or fewer."
    )
    table = outliers.table
    if len(table):
        rows: list[list[str | Paragraph]] = [
            [str(name), _statistic(t2, outliers.t2_limit), _statistic(q, outliers.q_limit)]
            for name, t2, q in table.iloc[:_MOST_ROWS].itertuples()
        ]
        yield Table(["Row", "T²", "Q"], rows)
    if len(table) > _MOST_ROWS:
        yield Paragraph(f"These are the worst {_MOST_ROWS}; --json has them all.")


def _statistic(value: float, limit: float) -> Paragraph:
    return Paragraph("–" if math.isnan(value) else f"{value:.4g}", "warning" if value > limit else "neutral")


def _provenance(record: Mapping[str, Any]) -> dict[str, str]:
    if "input" not in record:
        return {}
    files = {"Table": record["input"], "Sample sheet": record["samples"]}
    options = record["options"] | record["input"]["options"]
    return {
        **{title: f"{file['name']}, SHA-256 {file['sha256']}" for title, file in files.items() if file},
        "Options": ", ".join(f"{name}={value!r}" for name, value in options.items() if value),
        **record["versions"],
    }
