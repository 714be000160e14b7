"""A batch effect: the test of each component, and the variables that shifted."""

from collections.abc import Iterator

from pcaparity.exploration.effect import LEVEL, BatchEffect
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Document, Heading, Hint, Paragraph, Table

_MOST_ROWS = 10


def batch_document(effect: BatchEffect) -> Document:
    """Without the variables, whose test reads the whole table."""
    blocks: list[Block] = [*(Paragraph(caution, "warning") for caution in effect.cautions), *batch_blocks(effect)]
    if effect.df[0]:
        blocks.append(Paragraph("`.variables` has the same test of each variable, the most shifted first."))
    return Document("Batch effect", batch_verdict(effect), blocks)


def batch_verdict(effect: BatchEffect) -> Paragraph:
    if not effect.df[0]:
        return Paragraph(f"{effect.headline}.", "warning")
    if not effect.significant:
        return Paragraph(f"{effect.headline}. No component differs between the groups.")
    return Paragraph(f"{effect.headline}. The groups differ on {listing(effect.significant, quote=False)}.", "warning")


def batch_blocks(effect: BatchEffect) -> Iterator[Block]:
    yield Heading(f"Do the components differ by {effect.group!r}?")
    sizes = listing((f"{name} ({size:,})" for name, size in effect.sizes.items()), most=8, quote=False)
    yield Paragraph(f"{count(len(effect.sizes), 'group')}: {sizes}.")
    if effect.unadjusted:
        yield from _tests(effect.unadjusted, ".unadjusted.table")
        yield Heading(f"The same, allowing for {listing(effect.adjusted_for)}")
    yield from _tests(effect, ".table")
    if effect.df[0] or effect.unadjusted:
        yield Paragraph(
            f"R² is the share of a component's variance that goes with {effect.group!r}. An adjusted p below {LEVEL} "
            "says that the groups differ on it, allowing for the number of tests (Benjamini and Hochberg's method)."
        )
    yield from (Paragraph(note) for note in effect.notes if note not in effect.cautions)


def shift_blocks(effect: BatchEffect) -> Iterator[Block]:
    tested = effect.variables.dropna(subset="p")
    differing = int((tested["p_adjusted"] < LEVEL).sum())
    allowing = f", allowing for {listing(effect.adjusted_for)}" if effect.adjusted_for else ""
    yield Heading("Variables that shifted most")
    yield Paragraph(
        f"{differing:,} of {count(len(tested), 'variable')} {'differs' if differing == 1 else 'differ'} "
        f"between the groups{allowing} (adjusted p below {LEVEL})."
    )
    rows: list[list[str | Paragraph]] = [
        [str(name), str(batch), f"{shift:+.4g}", f"{in_sds:+.2f}", _f(f), _adjusted_p(adjusted)]
        for name, batch, shift, in_sds, _, f, _, adjusted in tested.iloc[:_MOST_ROWS].itertuples()
    ]
    yield Table(["Variable", "Group", "Shift", "Shift ÷ sd", "F", "Adjusted p"], rows, align="ll")
    yield from Hint.if_cut(len(rows), len(tested), "variable", ".variables")
    yield Paragraph(
        "The shift is how far the group that stands out lies above or below the other rows, in the variable's units. "
        "The sd is the variable's standard deviation within the groups."
    )
    yield _in_r(effect, "variable")


def _tests(effect: BatchEffect, member: str) -> Iterator[Block]:
    """The leading components, and the later ones most tied to the group."""
    yield Paragraph(f"{effect.headline}.")
    if not effect.df[0]:
        return
    table = effect.table
    later = table.iloc[_MOST_ROWS:].query(f"p_adjusted < {LEVEL}").nlargest(_MOST_ROWS, "r2").index
    shown = table[table.index.isin([*table.index[:_MOST_ROWS], *later])]
    rows: list[list[str | Paragraph]] = [
        [name, f"{r2:.3f}", _f(f), p_value(p), _adjusted_p(adjusted)] for name, r2, f, p, adjusted in shown.itertuples()
    ]
    yield Table(["Component", "R²", "F", "p", "Adjusted p"], rows)
    yield from Hint.if_cut(len(shown), len(table), "component", member)
    yield _in_r(effect, "pc")


def _in_r(effect: BatchEffect, response: str) -> Paragraph:
    freedom = f"F has {effect.df[0]:,} and {effect.df[1]:,} degrees of freedom."
    return Paragraph(f"In R, this test is `anova(lm({response} ~ {effect.model}))`. {freedom}")


def _f(value: float) -> str:
    return f"{value:.2e}" if value >= 1e6 else f"{value:.2f}"


def p_value(value: float) -> str:
    return "<1e-300" if value < 1e-300 else f"{value:.3g}"


def _adjusted_p(value: float) -> Paragraph:
    return Paragraph(p_value(value), "warning" if value < LEVEL else "neutral")
