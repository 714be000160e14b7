"""What `pcaparity pca` shows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pcaparity.exploration.components import percent
from pcaparity.exploration.effect import LEVEL, BatchEffect
from pcaparity.exploration.labels import is_measure
from pcaparity.exploration.overview import Overview
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Code, Document, Heading, Paragraph, Picture, Table, Tone
from pcaparity.views.outliers import new_rows_verdict, outlier_blocks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_ROWS = 10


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
        Code(str(overview.summary)),
        *_components(overview),
        *(_batches(overview.batch) if overview.batch else ()),
        *outlier_blocks(overview.outliers),
    ]
    verdict = new_rows_verdict(overview.new) if overview.new else _own_verdict(overview)
    return Document(f"PCA of {name}", verdict, blocks, _provenance(record))


def _own_verdict(overview: Overview) -> Paragraph:
    if batch := overview.batch:
        if not batch.df[0]:
            return Paragraph(f"{batch.headline}.", "warning")
        shifted = batch.variables.query(f"p_adjusted < {LEVEL}").index
        most = f" Most shifted: {listing(shifted, most=3, quote=False)}." if len(shifted) else ""
        if not batch.significant:
            tone: Tone = "warning" if most else "neutral"
            return Paragraph(f"{batch.headline}. No component differs between the groups.{most}", tone)
        differing = listing(batch.significant, quote=False)
        return Paragraph(f"{batch.headline}. The groups differ on {differing}.{most}", "warning")
    known, needed = overview.components, overview.reaching[80] or len(overview.components.shares)
    every, outliers = len(known.shares) + overview.not_computed, overview.outliers
    doubt = ", by limits that do not suit these data" if outliers.breaks_assumption else ""
    return Paragraph(
        f"{needed:,} of {count(every, 'component')} {'holds' if needed == 1 else 'hold'} "
        f"{percent(known.shares[:needed].sum())} of the variance. "
        f"{outliers.finding}{doubt}."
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
            caption = "T² against Q. A new row past either dashed line lies outside the training limits."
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
    shares = overview.components.shares
    rows = [
        [name, percent(shares[int(name.removeprefix("PC")) - 1]), _weights(loadings)]
        for name, loadings in overview.heaviest.items()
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
    if effect.df[0]:
        yield from _shifts(effect)


def _shifts(effect: BatchEffect) -> Iterator[Block]:
    tested = effect.variables.dropna(subset="p")
    differing = int((tested["p_adjusted"] < LEVEL).sum())
    after = f", after {listing(effect.adjusted_for)}" if effect.adjusted_for else ""
    yield Heading("Variables that shifted most")
    yield Paragraph(
        f"{differing:,} of {count(len(tested), 'variable')} {'differs' if differing == 1 else 'differ'} "
        f"between the groups{after} (adjusted p below {LEVEL})."
    )
    rows: list[list[str | Paragraph]] = [
        [str(name), str(batch), f"{shift:+.4g}", f"{in_sds:+.3g}", f"{f:.4g}", _adjusted_p(adjusted)]
        for name, batch, shift, in_sds, _, f, _, adjusted in tested.iloc[:_MOST_ROWS].itertuples()
    ]
    header = ["Variable", "Group", "Shift", "In sds", f"F({effect.df[0]}, {effect.df[1]})", "Adjusted p (BH)"]
    yield Table(header, rows, align="ll")
    rest = " --json has every variable." if len(tested) > _MOST_ROWS else ""
    yield Paragraph(
        f"As R's anova(lm(variable ~ {effect.model})). The shift is that of the group that stands out against the "
        f"other rows, in the variable's units and in residual standard deviations.{rest}"
    )


def _batch_table(effect: BatchEffect) -> Iterator[Block]:
    """The leading components, and the later ones most tied to the group."""
    table = effect.table
    later = table.iloc[_MOST_ROWS:].query(f"p_adjusted < {LEVEL}").nlargest(_MOST_ROWS, "r2").index
    shown = table[table.index.isin([*table.index[:_MOST_ROWS], *later])]
    rows: list[list[str | Paragraph]] = [
        [name, f"{r2:.3f}", f"{f:.4g}", _p(p), _adjusted_p(adjusted)] for name, r2, f, p, adjusted in shown.itertuples()
    ]
    yield Table(["Component", "R²", f"F({effect.df[0]}, {effect.df[1]})", "p", "Adjusted p (BH)"], rows)
    rest = f" --json has the other {count(len(table) - len(shown), 'component')}." if len(shown) < len(table) else ""
    yield Paragraph(f"As R's anova(lm(pc ~ {effect.model})) and p.adjust.{rest}")


def _p(value: float) -> str:
    return "<1e-300" if value < 1e-300 else f"{value:.3g}"


def _adjusted_p(value: float) -> Paragraph:
    return Paragraph(_p(value), "warning" if value < LEVEL else "neutral")


def _provenance(record: Mapping[str, Any]) -> dict[str, str]:
    if "input" not in record:
        return {}
    files = {"Table": record["input"], "Sample sheet": record["samples"], "New rows": record["new_input"]}
    options = record["options"] | record["input"]["options"]
    return {
        **{title: f"{file['name']}, SHA-256 {file['sha256']}" for title, file in files.items() if file},
        "Options": ", ".join(f"{name}={value!r}" for name, value in options.items() if value),
        **record["versions"],
    }
