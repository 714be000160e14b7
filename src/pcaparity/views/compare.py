"""A comparison of two results: the verdict, and the worst cell of each quantity."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcaparity.comparison.outcome import SHOWN, Cell, Comparison
from pcaparity.views.document import Block, Document, Paragraph, Picture, Table, Tone

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TONES: dict[str, Tone] = {"same": "good", "inconclusive": "warning", "different": "bad"}
_AGREEMENT_COLUMNS = {
    "correlation": ("Correlation", ".6f"),
    "variance_ratio": ("Variance ratio", ".7g"),
    "proportion_ratio": ("Proportion ratio", ".7g"),
    "angle": ("Angle so far (°)", ".3f"),
}


def compare_document(comparison: Comparison, statement: Sequence[str], provenance: Mapping[str, Any]) -> Document:
    blocks: list[Block] = [*parity_picture(comparison, ("A", "B")), *map(Paragraph, statement)]
    blocks += [*agreement_blocks(comparison, ("A", "B")), *cell_table(comparison)]
    blocks += map(Paragraph, comparison.remarks)
    if not comparison.ok:
        blocks.append(Paragraph("If you have the data, `pcaparity audit DATA A B` says why."))
    verdict = Paragraph(comparison.headline, _TONES[comparison.verdict])
    return Document("Two PCA results compared", verdict, blocks, provenance_rows(provenance))


def parity_picture(comparison: Comparison, names: tuple[str, str]) -> Iterator[Picture]:
    if comparison.components:
        caption = "Both results, with their signs lined up, and each component's worst error against its tolerance."
        yield Picture(partial(_draw_parity, comparison, names), caption)


def agreement_blocks(comparison: Comparison, names: tuple[str, str]) -> Iterator[Table | Paragraph]:
    """How close the sides are: a row for each leading component, the angle between them, and what they share."""
    table = comparison.agreement.head(SHOWN)
    columns = [name for name in _AGREEMENT_COLUMNS if table[name].notna().any()]
    if "variance_ratio" in columns and "proportion_ratio" in columns:
        columns.remove("proportion_ratio")
    if columns:
        rows = [
            [
                name,
                *("" if math.isnan(row[c]) else format(row[c], _AGREEMENT_COLUMNS[c][1]) for c in columns),
                _remark(comparison, name, row["closest"], names[1]),
            ]
            for name, row in table.iterrows()
        ]
        titles = [_AGREEMENT_COLUMNS[c][0].replace("ratio", f"{names[1]} ÷ {names[0]}") for c in columns]
        yield Table(["Component", *titles, ""], rows, f"l{'r' * len(columns)}l")
    yield from map(Paragraph, comparison.closeness)


def cell_table(comparison: Comparison) -> Iterator[Table]:
    """The worst cell of each quantity, then the next worst of those that disagree."""
    cells = list(dict.fromkeys([*comparison.worst.values(), *comparison.differences]))[:SHOWN]
    if cells:
        yield Table(
            ["Worst cells", "Agree", "A", "B", "Error", "Tolerance"],
            [_row(cell, comparison) for cell in cells],
            "llrrrr",
        )


def provenance_rows(provenance: Mapping[str, Any]) -> dict[str, str]:
    table = provenance.get("input", {})
    hashes = {"Data": f"{Path(table['name']).name}, SHA-256 {table['sha256']}"} if "name" in table else {}
    for name, side in provenance["results"].items():
        hashes |= {f"{name.upper()}: {file}": f"SHA-256 {digest}" for file, digest in side["files"].items()}
    options = {**table.get("options", {}), **provenance["options"]}
    return {
        **hashes,
        "Options": ", ".join(f"{name}={value}" for name, value in options.items() if value) or "the defaults",
        **provenance["versions"],
    }


def _remark(comparison: Comparison, component: str, closest: object, name_of_b: str) -> str:
    if component in comparison.undetermined:
        return "undetermined"
    if component in comparison.tied:
        return "tied"
    if isinstance(closest, str) and closest != component:
        return f"closest to {name_of_b}'s {closest}"
    return "opposite sign" if component in comparison.flipped else ""


def _row(cell: Cell, comparison: Comparison) -> list[str | Paragraph]:
    agrees = Paragraph("yes", "good") if cell.ok else Paragraph("NO", "bad")
    where = cell.where
    if cell.quantity in ("loadings", "scores") and cell.component in comparison.flipped:
        where += ", B's sign reversed"
    elif cell.quantity in ("loadings", "scores") and cell.component in comparison.tied:
        where += ", rotated in its tie"
    return [where, agrees, f"{cell.a:.7g}", f"{cell.b:.7g}", f"{cell.error:.1e}", f"{cell.tolerance:.1e}"]


def _draw_parity(comparison: Comparison, names: tuple[str, str], ax: "Axes") -> None:
    from pcaparity.plot import parity

    parity(comparison, names=names, ax=ax)
