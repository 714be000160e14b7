"""An audit: the verdict, each cause, and what to do."""

from collections.abc import Iterator

from pcaparity.auditing.explain.wording import sentence
from pcaparity.auditing.outcome import Audit, AuditedSide
from pcaparity.text import count
from pcaparity.views.compare import agreement_blocks, cell_blocks, parity_picture, provenance_rows
from pcaparity.views.document import Block, Code, Document, Heading, Paragraph, Table, Tone

_TONES: dict[str, Tone] = {"same": "good", "conventions": "warning"}
_CODE_HEADINGS = {"same": "The same as code", "unexplained": "The result that was explained, as code"}


def audit_document(audit: Audit, *, for_report: bool = False) -> Document:
    """Only a report has the picture, the cells and the provenance, which cost a pass over everything."""
    names = audit.a.name, audit.b.name
    blocks: list[Block] = [*parity_picture(audit.comparison, names)] if for_report else []
    if audit.causes:
        rows = [[cause.id, str(cause)] for cause in audit.causes]
        blocks.append(Table(["Cause", "What differs"], rows, align="ll"))
    blocks += map(Paragraph, filter(None, [audit.meaning, *audit.notes]))
    blocks += [Paragraph(rival.text, "warning") for rival in audit.alternatives]
    if not audit.ok:
        blocks += agreement_blocks(audit.comparison, names)
    blocks += _remedies(audit)
    blocks += [Heading("What was read, and how each result was made"), *map(Paragraph, audit.statement)]
    blocks += [Paragraph(_recipe(side)) for side in _given(audit) if side.recipe]
    if for_report and audit.comparison.components:
        blocks += [Heading(f"{names[0]} against {names[1]}, number by number"), *cell_blocks(audit.comparison)]
    verdict = Paragraph(audit.headline, _TONES.get(audit.verdict, "bad"))
    title = "Two PCA results audited" if audit.ok else "Why two PCA results differ"
    return Document(title, verdict, blocks, provenance_rows(audit.provenance) if for_report else {})


def _given(audit: Audit) -> tuple[AuditedSide, ...]:
    return (audit.a, audit.b) if audit.b.name == "B" else (audit.a,)


def _recipe(side: AuditedSide) -> str:
    like = f" That matches {' or '.join(side.resembles[:3])}." if side.resembles else ""
    proof = f"Doing that to the data gives {side.name} again, on {count(side.verified, 'component')}."
    return f"{side.name} {sentence(side.steps)}.{like} {proof}"


def _remedies(audit: Audit) -> Iterator[Block]:
    """Python for A and R for B; both for A, if it is alone."""
    in_python, in_r = audit.a, _given(audit)[-1]
    if (audit.ok and in_r is not in_python) or not (in_python.python or in_r.r):
        return
    accurate = " An inaccurate result comes out as it should have been." * (audit.verdict == "inaccurate")
    yield Heading(_CODE_HEADINGS.get(audit.verdict, "How to make them match"))
    yield Paragraph(
        f"Each piece of code gives the result in its title, apart from the components' signs.{accurate} It starts from "
        "`data`, a data frame of your table with the rows and the variables that were read (see below)."
    )
    if in_python.python:
        yield Code(in_python.python, f"{in_python.name} in Python", "python")
    if in_r.r:
        yield Code(in_r.r, f"{in_r.name} in R", "r")
