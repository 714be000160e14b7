"""The R installations on this machine."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pcaparity.text import byte_size, count
from pcaparity.views.document import Block, Document, Paragraph, Table

if TYPE_CHECKING:
    from pcaparity.bridge.doctor import RStatus
    from pcaparity.bridge.private import PrivateR

SCRIPTS_ONLY = "runs only `trace` and `r_pca.script`. The rest needs rpy2, and conda-forge had none for this R."


def describe_r(versions: Mapping[str, str]) -> str:
    """'R 4.5.3 (private; rpy2 3.6.8, LAPACK 3.12.0, libopenblas.so)'."""
    v = versions
    return f"R {v['r']} ({v['source']}; rpy2 {v['rpy2']}, LAPACK {v['lapack']}, {v['blas']})"


def list_document(installed: Sequence[PrivateR], cache: Path) -> Document:
    if not installed:
        return Document("R", Paragraph(f"No private R in {cache}. `pcaparity r install` fetches one."), [])
    rows = [[r.version, _serves(r), ", ".join(r.packages), byte_size(r.size), r.folder.name] for r in installed]
    verdict = Paragraph(f"{count(len(rows), 'private R', 'private copies of R')} in {cache}")
    return Document("R", verdict, [Table(["R", "Serves", "With", "Size", "Folder"], rows, align="lllrl")])


def offer_document(offer: Sequence[PrivateR]) -> Document:
    verdict = Paragraph(f"{count(len(offer), 'version')} of R on offer. `pcaparity r install VERSION` fetches one.")
    return Document("R", verdict, [Table(["R", "Serves"], [[r.version, _serves(r)] for r in offer], align="ll")])


def _serves(r: PrivateR) -> str:
    return "everything" if r.rpy2 else "trace and scripts (no rpy2)"


def doctor_document(system: RStatus, privates: Sequence[RStatus], cache: Path, *, offline: bool) -> Document:
    """The verdict is bad if a private R is broken, or if no R works and none may be fetched."""
    blocks: list[Block] = [
        Paragraph(f"{finding.name}: works. {describe_r(finding.versions)}", "good")
        if finding.versions
        else Paragraph(f"{finding.name}: {finding.problem}", "neutral" if finding is system else "bad")
        if finding.problem
        else Paragraph(f"{finding.name}: works, but {SCRIPTS_ONLY}", "good")
        for finding in (system, *privates)
    ]
    blocks.append(
        Paragraph(f"Cache: {cache}. Downloads are {'forbidden by PCAPARITY_OFFLINE' if offline else 'allowed'}.")
    )
    working = [finding.versions for finding in (system, *privates) if finding.versions]
    if any(finding.problem for finding in privates):
        verdict = Paragraph("A private R is broken.", "bad")
    elif working:
        verdict = Paragraph(f"Live checks use {describe_r(working[0])}.", "good")
    elif offline:
        verdict = Paragraph("No R serves live checks, and PCAPARITY_OFFLINE forbids fetching one.", "bad")
    else:
        verdict = Paragraph("No R serves live checks yet. The first check, or `pcaparity r install`, fetches one.")
    return Document("R", verdict, blocks)
