"""A trace: each pair of PCAs with its two lines, its inputs and its causes."""

from collections.abc import Iterator

from pcaparity.auditing.explain.headlines import subjects
from pcaparity.auditing.explain.wording import sentence
from pcaparity.text import count
from pcaparity.tracing.call import WatchedCall
from pcaparity.tracing.outcome import Trace, TracedPair, times
from pcaparity.views.compare import parity_picture
from pcaparity.views.document import Block, Code, Document, Heading, Paragraph, Table, Tone

_TONES: dict[str, Tone] = {"same": "good", "conventions": "warning"}
_MOST_PICTURES = 6


def trace_document(trace: Trace, *, for_report: bool = False) -> Document:
    """The passes of a loop that end alike are shown once."""
    blocks: list[Block] = []
    for position, (pair, number) in enumerate(trace.kinds_of_pair):
        blocks += _pair(pair, number)
        if for_report and pair.audit is not None and position < _MOST_PICTURES:
            blocks += parity_picture(pair.audit.comparison, ("A", "B"))
    if lone := trace.kinds_of_lone_call:
        blocks += [Heading("PCAs without a partner")] if trace.b else []
        rows = [[call.place + times(number), _described(call), _recipe(call)] for call, number in lone]
        width = 2 if trace.b else 3
        blocks.append(Table(["Line", "Call", "What it does"][:width], [row[:width] for row in rows], align="l" * width))
    blocks += map(Paragraph, trace.notes)
    if trace.ok and trace.b:
        blocks.append(Paragraph("This covers the fits, and not what follows them, such as predict or transform."))
    scripts = {script["file"]: f"SHA-256 {script['sha256']}" for script in trace.provenance["scripts"].values()}
    return Document(
        "The PCAs of two scripts compared" if trace.b else "The PCAs of a script",
        _verdict(trace),
        blocks,
        scripts | trace.provenance["versions"],
    )


def _verdict(trace: Trace) -> Paragraph:
    if trace.ok:
        return Paragraph(trace.headline, "good" if trace.b else "neutral")
    causes = subjects(dict.fromkeys(cause.id for pair in trace.pairs for cause in pair.causes))
    only_conventions = not trace.unpaired and all(pair.verdict in _TONES for pair in trace.pairs)
    text = f"{trace.headline}. They differ in {causes}." if causes else trace.headline
    return Paragraph(text, "warning" if only_conventions else "bad")


def _pair(pair: TracedPair, number: int) -> Iterator[Block]:
    yield Heading(pair.places + times(number))
    yield Code(f"A: {pair.a.code or pair.a.function}\nB: {pair.b.code or pair.b.function}", language="source")
    yield Paragraph(pair.inputs.text)
    yield Paragraph(pair.headline, _TONES.get(pair.verdict, "bad"))
    if rows := [[cause.id, str(cause)] for cause in pair.causes if str(cause) not in pair.inputs.text]:
        yield Table(["Cause", "What differs"], rows, align="ll")
    if pair.audit is not None and not pair.ok:
        yield from map(
            Paragraph, (text for text in (pair.audit.meaning, *pair.audit.notes) if text not in pair.inputs.text)
        )
        yield from (Paragraph(rival.text, "warning") for rival in pair.audit.alternatives)


def _described(call: WatchedCall) -> str:
    options = ", ".join(f"{name}={value}" for name, value in call.options.items())
    shape = (
        ""
        if call.table is None
        else " on " + " and ".join(map(count, call.table.shape, ("row", "variable"), strict=True))
    )
    return f"{call.function}({options}){shape}"


def _recipe(call: WatchedCall) -> str:
    return f"It {sentence(call.steps)}." if call.steps else "Not worked out."
