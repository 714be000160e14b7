"""The verdict on each pair of PCAs, and the recipe of each PCA of a script alone."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from pcaparity.auditing.audit import audit_given
from pcaparity.auditing.explain.own_tables import INPUT_MATRIX
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.outcome import Cause
from pcaparity.comparing import compare
from pcaparity.errors import InputError
from pcaparity.tracing.call import WatchedCall
from pcaparity.tracing.inputs import Inputs, inputs_of
from pcaparity.tracing.outcome import TracedPair

# In a loop, an audit of every pass would take minutes and say the same. Every pass is still compared.
MOST_AUDITS = 40


def judged_pairs(pairs: Iterable[tuple[WatchedCall, WatchedCall]]) -> Iterator[TracedPair]:
    """A comparison stands in for the audit once enough audits at the same two lines have borne out one like it."""
    borne_out: Counter[Hashable] = Counter()
    for a, b in pairs:
        compared = _compared(a, b, inputs_of(a, b))
        kind = compared.places, compared.inputs.relation, compared.verdict
        if borne_out[kind] >= MOST_AUDITS:
            yield compared
            continue
        audited = _audited(compared)
        borne_out[kind] += audited.ok == compared.ok and compared.verdict != "unexplained"
        yield audited


def with_recipes(calls: Iterable[WatchedCall]) -> Iterator[WatchedCall]:
    audits: Counter[str] = Counter()
    for call in calls:
        audits[call.place] += 1
        steps: tuple[str, ...] = ()
        if call.table is not None and audits[call.place] <= MOST_AUDITS:
            with suppress(InputError):
                steps = audit_given([call.table], Given("A", call.result, None), None, thorough=False).a.steps
        yield replace(call, steps=steps)


def _compared(a: WatchedCall, b: WatchedCall, inputs: Inputs) -> TracedPair:
    try:
        comparison = compare(a.result, b.result)
    except InputError as error:
        return TracedPair(a, b, inputs, "unexplained", f"Not compared: {error}")
    verdict = "unexplained" if comparison.verdict == "inconclusive" else comparison.verdict
    return TracedPair(a, b, inputs, verdict, f"Compared without an audit. {comparison.headline}")


def _audited(pair: TracedPair) -> TracedPair:
    """Where only one table was seen, both results are audited against it."""
    tables = [call.table for call in (pair.a, pair.b) if call.table is not None]
    if not tables:
        return _with_reason(pair, "Without either table there is nothing to audit the results against.")
    try:
        audit = audit_given(tables, Given("A", pair.a.result, None), Given("B", pair.b.result, None), thorough=False)
    except InputError as error:
        return _with_reason(pair, str(error))
    # The audit's account of the inputs is the better one, since it allows for each side's own scaling.
    inputs, texts = pair.inputs, {cause.id: cause.text for cause in audit.causes}
    if INPUT_MATRIX in texts:
        inputs = Inputs("different", inputs.text if texts[INPUT_MATRIX] in inputs.text else texts[INPUT_MATRIX])
    elif "transposed-input" in texts and inputs.relation == "different":
        inputs = Inputs("different", "The rows of one input are the columns of the other.")
    return TracedPair(pair.a, pair.b, inputs, audit.verdict, audit.headline, audit.causes, audit)


def _with_reason(pair: TracedPair, reason: str) -> TracedPair:
    is_input = pair.inputs.relation == "different"
    cause = Cause(INPUT_MATRIX, pair.inputs.text) if is_input else Cause("unexplained", reason)
    return pair if pair.ok else replace(pair, causes=(cause,))
