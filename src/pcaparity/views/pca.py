"""What `pcaparity pca` shows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pcaparity.exploration.components import percent
from pcaparity.exploration.effect import LEVEL
from pcaparity.exploration.labels import is_measure
from pcaparity.exploration.overview import Overview
from pcaparity.text import count, listing
from pcaparity.views.batches import batch_blocks, batch_verdict, shift_blocks
from pcaparity.views.document import Block, Document, Heading, Paragraph, Picture, Table, options_in_words
from pcaparity.views.fit import summary_blocks
from pcaparity.views.outliers import new_rows_verdict, outlier_blocks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def pca_document(overview: Overview, *, name: str, statement: Sequence[str], record: Mapping[str, Any]) -> Document:
    """`statement` says what was read and written; `record` is the provenance as the JSON has it."""
    blocks = [
        *_dominance(overview),
        *(Paragraph(caution, "warning") for caution in (overview.batch.cautions if overview.batch else ())),
        *([_own_verdict(overview)] if overview.new and overview.batch else ()),
        *_pictures(overview),
        *map(Paragraph, statement),
        *(outlier_blocks(overview.new) if overview.new else ()),
        *_left_out(overview),
        Heading("How the variance divides"),
        *summary_blocks(overview.summary),
        *_components(overview),
        *(batch_blocks(overview.batch) if overview.batch else ()),
        *(shift_blocks(overview.batch) if overview.batch and overview.batch.df[0] else ()),
        *outlier_blocks(overview.outliers),
    ]
    verdict = new_rows_verdict(overview.new) if overview.new else _own_verdict(overview)
    return Document(f"PCA of {name}", verdict, blocks, _provenance(record))


def _own_verdict(overview: Overview) -> Paragraph:
    if batch := overview.batch:
        verdict = batch_verdict(batch)
        shifted = batch.variables.query(f"p_adjusted < {LEVEL}").index if batch.df[0] else []
        if not len(shifted):
            return verdict
        return Paragraph(f"{verdict.text} Most shifted: {listing(shifted, most=3, quote=False)}.", "warning")
    known, needed = overview.components, overview.reaching[80] or len(overview.components.shares)
    every, outliers = len(known.shares) + overview.not_computed, overview.outliers
    doubt = ", but the test's assumptions do not suit these data" if outliers.breaks_assumption else ""
    return Paragraph(
        f"The first {'' if needed == 1 else f'{needed:,} '}of {count(every, 'component')} "
        f"{'holds' if needed == 1 else 'hold'} "
        f"{percent(known.shares[:needed].sum())} of the variance. "
        f"{outliers.finding}{doubt}."
    )


def _left_out(overview: Overview) -> Iterator[Block]:
    if overview.not_computed:
        yield Paragraph(
            f"The table is large, so the PCA stopped after {count(len(overview.components.sdev), 'component')}. "
            f"Left out are the standard deviations of the other {overview.not_computed:,}, and the test for outliers "
            "that needs them (the Q residual). Shares are of the whole variance. Signs may differ from those of R's "
            "prcomp."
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
    def draw(ax: Axes) -> None:
        from pcaparity import plot

        getattr(plot, kind)(*arguments, **options, ax=ax)

    return draw


def _pictures(overview: Overview) -> Iterator[Block]:
    sample, batch, known = overview.sample, overview.batch, overview.components
    group = None if batch is None else sample.labels[batch.group].astype("category")
    adjust = [sample.labels[name] for name in (batch.adjusted_for if batch else ())]
    marker = next((labels for labels in adjust if not is_measure(labels)), None)
    asked = sample.labels.get(overview.color)
    color = asked if group is None else group
    cloud = partial(_draw, "scores", sample.components, color=color, marker=marker)
    notes = "." if color is None else f", by {color.name!r}."
    notes += " An ellipse holds about 95% of a group." * (color is not None and not is_measure(color))
    notes += " Rings mark up to ten outliers; some stand out only on other components." * bool(len(sample.outliers))
    if (shown := sample.components.n_rows) < known.n_rows:
        notes += f" A random {shown:,} of the {known.n_rows:,} rows are drawn."
    if new := overview.new:
        caption = "The new rows on the leading components of the training rows. Up to ten that lie outside are named."
        yield Picture(cloud(newdata=new), caption)
        if new.distances["q"].notna().all():
            caption = "Each row's two distances. A new row past either dashed line lies outside the training limits."
            yield Picture(_draw("distances", sample.components, newdata=new), caption)
    yield Picture(cloud(outliers=sample.named(None)), f"The rows on the leading components{notes}")
    if asked is not None and group is not None:
        yield Picture(cloud(color=asked, outliers=False), f"The same rows, by {asked.name!r}.")
    if batch and (pair := batch.most_tied) and pair != ("PC1", "PC2"):
        caption = f"{pair[0]} and {pair[1]}, the two components most tied to {batch.group!r}."
        yield Picture(cloud(components=pair, outliers=sample.named(pair)), caption)
    yield Picture(_draw("scree", known), "How the variance divides among the components.")
    biplot = _draw("biplot", sample.components, color=color, marker=marker)
    yield Picture(biplot, "The variables as arrows: each points to where it is high.")


def _components(overview: Overview) -> Iterator[Block]:
    yield Heading("How many components to keep")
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
    loss = (
        f"{percent(error.share)} of the variance. The table rebuilt from {'it' if error.rank == 1 else 'them'} has a "
        f"root mean square error of {error.rms:.4g} {unit}"
    )
    yield Paragraph(f"Keeping {count(error.rank, 'component')} loses {loss if error.rms else 'nothing'}.")
    yield Heading("Variables that weigh most")
    shares = overview.components.shares
    rows = [
        [name, percent(shares[int(name.removeprefix("PC")) - 1]), _weights(loadings)]
        for name, loadings in overview.heaviest.items()
    ]
    yield Table(["Component", "Variance", "Variables (loading)"], rows, align="lrl")


def _weights(loadings: pd.Series) -> str:
    heavy = loadings[loadings.abs() >= loadings.abs().max() / 20]
    decimals = 2 if heavy.abs().max() >= 0.1 else 3
    return ", ".join(f"{name} ({value:+.{decimals}f})" for name, value in heavy.items())


def _provenance(record: Mapping[str, Any]) -> dict[str, str]:
    if "input" not in record:
        return {}
    files = {"Table": record["input"], "Sample sheet": record["samples"], "New rows": record["new_input"]}
    options = record["options"] | record["input"]["options"]
    return {
        **{title: f"{file['name']}, SHA-256 {file['sha256']}" for title, file in files.items() if file},
        "Options": options_in_words(options),
        **record["versions"],
    }
