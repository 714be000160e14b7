"""A comparison of two results: the verdict, and the worst cell of each quantity."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcaparity.comparison.outcome import Cell, Comparison
from pcaparity.views.document import Block, Document, Paragraph, Picture, Table, Tone

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TONES: dict[str, Tone] = {"same": "good", "inconclusive": "warning", "different": "bad"}
_MOST_CELLS = 8


def compare_document(comparison: Comparison, statement: Sequence[str], provenance: Mapping[str, Any]) -> Document:
    blocks: list[Block] = [*parity_picture(comparison, ("A", "B")), *map(Paragraph, statement), *cell_table(comparison)]
    blocks += map(Paragraph, comparison.remarks)
    if not comparison.ok:
        blocks.append(Paragraph("If you have the data, `pcaparity audit DATA A B` says why."))
    verdict = Paragraph(comparison.headline, _TONES[comparison.verdict])
    return Document("Two PCA results compared", verdict, blocks, provenance_rows(provenance))


def parity_picture(comparison: Comparison, names: tuple[str, str]) -> Iterator[Picture]:
    if comparison.components:
        caption = "Both results, with their signs lined up, and each component's worst error against its tolerance."
        yield Picture(partial(_draw_parity, comparison, names), caption)


def cell_table(comparison: Comparison) -> Iterator[Table]:
    """The worst cell of each quantity, then the next worst of those that disagree."""
    cells = list(dict.fromkeys([*comparison.worst.values(), *comparison.differences]))[:_MOST_CELLS]
    if cells:
        yield Table(["Worst cells", "Agree", "A", "B", "Error", "Tolerance"], [_row(cell) for cell in cells], "llrrrr")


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


def _row(cell: Cell) -> list[str | Paragraph]:
    agrees = Paragraph("yes", "good") if cell.ok else Paragraph("NO", "bad")
    return [cell.where, agrees, f"{cell.a:.7g}", f"{cell.b:.7g}", f"{cell.error:.1e}", f"{cell.tolerance:.1e}"]


def _draw_parity(comparison: Comparison, names: tuple[str, str], ax: "Axes") -> None:
    from pcaparity.plot import parity

    parity(comparison, names=names, ax=ax)
