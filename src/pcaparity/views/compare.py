"""A comparison of two results: the verdict, and the worst cell of each quantity."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pcaparity.comparison.outcome import SHOWN, Cell, Comparison
from pcaparity.text import listing
from pcaparity.views.document import Block, Document, Hint, Paragraph, Picture, Table, Tone, in_line, options_in_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TONES: dict[str, Tone] = {"same": "good", "inconclusive": "warning", "different": "bad"}
PARITY_KEY = "Below them is each component's largest difference. Points under the dashed line agree."
_AGREEMENT_COLUMNS = {
    "correlation": ("Correlation", ".6f"),
    "variance_ratio": ("Variance ratio", None),
    "proportion_ratio": ("Proportion ratio", None),
    "angle": ("Angle (°)", ".3f"),
}
_MEANINGS = {
    "correlation": "A correlation of 1 means that the component is the same on both sides, apart from size and sign.",
    "angle": "The angle takes a component together with all earlier ones: 0° means that they span the same space.",
}
TOLERANCE_MEANING = "Two numbers agree if they differ by no more than the tolerance, which allows for rounding."


def compare_document(
    comparison: Comparison, statement: Sequence[str] = (), provenance: Mapping[str, Any] | None = None
) -> Document:
    blocks: list[Block] = [*parity_picture(comparison, ("A", "B")), *map(Paragraph, statement)]
    blocks += [*agreement_blocks(comparison, ("A", "B")), *cell_blocks(comparison)]
    blocks += map(Paragraph, comparison.remarks)
    if not comparison.ok:
        advice = "To find out why, give both results and the data that they came from to `{}`."
        blocks.append(Hint(advice.format("pcaparity audit DATA A B"), advice.format("pp.audit(data, a, b)")))
    verdict = Paragraph(comparison.headline, _TONES[comparison.verdict])
    return Document("Two PCA results compared", verdict, blocks, provenance_rows(provenance) if provenance else {})


def parity_picture(comparison: Comparison, names: tuple[str, str]) -> Iterator[Picture]:
    if comparison.components:
        caption = f"Both results, with their signs lined up. {PARITY_KEY}"
        yield Picture(partial(_draw_parity, comparison, names), caption)


def agreement_blocks(comparison: Comparison, names: tuple[str, str]) -> Iterator[Block]:
    """How close the sides are: a row for each leading component, the angle between them, and what they share."""
    table = comparison.agreement.head(SHOWN)
    columns = [name for name in _AGREEMENT_COLUMNS if table[name].notna().any()]
    if "variance_ratio" in columns and "proportion_ratio" in columns:
        columns.remove("proportion_ratio")
    if columns:
        remarks = [_remark(comparison, name, closest, names[1]) for name, closest in table["closest"].items()]
        rows = list(zip(table.index, *(_agreement_cells(table[name]) for name in columns), remarks, strict=True))
        titles = [_AGREEMENT_COLUMNS[c][0].replace("ratio", f"{names[1]} ÷ {names[0]}") for c in columns]
        yield Table(["Component", *titles, "Remark"], rows, f"l{'r' * len(columns)}l").without_empty_columns()
        yield from Hint.if_cut(len(table), len(comparison.agreement), "component", ".agreement")
        yield from (Paragraph(_MEANINGS[name]) for name in columns if name in _MEANINGS)
    yield from map(Paragraph, comparison.closeness)


def _agreement_cells(column: pd.Series) -> list[str]:
    style = _AGREEMENT_COLUMNS[str(column.name)][1]
    if style is None:
        return in_line(column, 7)
    return ["" if math.isnan(value) else format(value, style) for value in column]


def cell_blocks(comparison: Comparison) -> Iterator[Block]:
    """The worst cell of each quantity, then the next worst of those that disagree."""
    cells = list(dict.fromkeys([*comparison.worst.values(), *comparison.differences]))[:SHOWN]
    if cells:
        header = ["Largest differences", "Agree", "A", "B", "Difference", "Tolerance"]
        yield Table(header, [_row(cell, comparison) for cell in cells], "llrrrr")
        yield Paragraph(TOLERANCE_MEANING)
        yield from _numbering(comparison)


def _numbering(comparison: Comparison) -> Iterator[Paragraph]:
    """R's user would look one row too early."""
    nouns = {"scores": "rows", "loadings": "variables"}
    if unnamed := [nouns[pair.quantity] for pair in comparison.pairs if _counts_from_zero(pair.names)]:
        yield Paragraph(f"The {listing(unnamed, quote=False)} are numbered from 0, not from 1 as in R.")


def _counts_from_zero(names: pd.Index) -> bool:
    return names.dtype.kind in "iu" and 0 in names


def provenance_rows(provenance: Mapping[str, Any]) -> dict[str, str]:
    table = provenance.get("input", {})
    hashes = {"Data": f"{Path(table['name']).name}, SHA-256 {table['sha256']}"} if "name" in table else {}
    for name, side in provenance["results"].items():
        hashes |= {f"{name.upper()}: {file}": f"SHA-256 {digest}" for file, digest in side["files"].items()}
    options = {**table.get("options", {}), **provenance["options"]}
    return {
        **hashes,
        "Options": options_in_words(options),
        **provenance["versions"],
    }


def _remark(comparison: Comparison, component: str, closest: object, name_of_b: str) -> str:
    if component in comparison.undetermined:
        return "too imprecise to tell"
    if component in comparison.tied:
        return "tied with a neighbour"
    if isinstance(closest, str) and closest != component:
        return f"closest to {name_of_b}'s {closest}"
    return "opposite sign" if component in comparison.flipped else ""


def _row(cell: Cell, comparison: Comparison) -> list[str | Paragraph]:
    agrees = Paragraph("yes", "good") if cell.ok else Paragraph("NO", "bad")
    where = cell.where
    if cell.label is not None and cell.component in comparison.flipped:
        where += ", B's sign reversed"
    elif cell.label is not None and cell.component in comparison.tied:
        where += ", B rotated to match"
    return [where, agrees, f"{cell.a:.7g}", f"{cell.b:.7g}", f"{cell.error:.1e}", f"{cell.tolerance:.1e}"]


def _draw_parity(comparison: Comparison, names: tuple[str, str], ax: Axes) -> None:
    from pcaparity.plot import parity

    parity(comparison, names=names, ax=ax)
