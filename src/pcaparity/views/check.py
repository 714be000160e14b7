"""A check against R: the claims and whether they held, or an implementation's scorecard."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pcaparity.checking.outcome import OURS, CaseOutcome, Check, Claim, Run
from pcaparity.comparison.outcome import Comparison
from pcaparity.comparison.wording import in_words
from pcaparity.text import count
from pcaparity.views.compare import PARITY_KEY, TOLERANCE_MEANING
from pcaparity.views.document import Block, Document, Heading, Hint, Paragraph, Picture, Table, Tone
from pcaparity.views.r import describe_r

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TONES: dict[str, Tone] = {"same": "good", "pass": "good", "inconclusive": "warning"}
_MOST_EXPLAINED = 3
_SCORECARD_KEY = (
    "Digits counts the significant digits that agree with R, in the worst component. "
    "Verified counts the components that agree, of those that R gives."
)


def check_document(check: Check, *, every_case: bool = False) -> Document:
    """Someone else's implementation on the seeded suite always gets a row a case."""
    suite, ours = check.input is None, check.implementation == OURS
    blocks: list[Block] = [*_causes(check), *_pictures(check), *map(Paragraph, check.statement)]
    if (ours or not suite) and any(run.claims for run in check.runs):
        blocks += [_claims(check), Paragraph(TOLERANCE_MEANING)]
    if suite and (every_case or not ours):
        blocks += [_scorecard(check), Paragraph(_SCORECARD_KEY)]
    blocks += map(Paragraph, [*_coverage(check), *check.notes])
    blocks += map(_who_answered, check.runs)
    blocks += [Paragraph(f"Warning: {warning}", "warning") for warning in check.warnings]
    blocks += _troubles(check)
    verdict = Paragraph(check.headline, _TONES.get(check.verdict, "bad"))
    return Document(f"{check.implementation} against R", verdict, blocks, _provenance(check))


def _causes(check: Check) -> Iterator[Paragraph]:
    """In words, since the scorecard has only their ids."""
    if causes := [cause for outcome in check.outcomes if outcome.is_unexpected for cause in outcome.causes]:
        from pcaparity.auditing.explain.headlines import subjects

        if differences := subjects(list(dict.fromkeys(causes))):
            yield Paragraph(f"{check.implementation} differs from R in {differences}.")


def _pictures(check: Check) -> Iterator[Picture]:
    """The first case that went wrong; if none did, the user's table or the textbook case."""
    drawable = [outcome for outcome in check.outcomes if outcome.main is not None and outcome.main.components]
    shown = min(drawable, key=lambda o: (not o.is_unexpected, o.case.name != "textbook"), default=None)
    if shown is not None and shown.main is not None:
        names = (f"R {shown.case.versions['r']}", "Python" if check.implementation == OURS else "The implementation")
        caption = f"Both results for {shown.case.name!r}. {PARITY_KEY}"
        yield Picture(partial(_draw_parity, shown.main, names), caption)


def _draw_parity(comparison: Comparison, names: tuple[str, str], ax: Axes) -> None:
    from pcaparity.plot import parity

    parity(comparison, names=names, ax=ax)


def _claims(check: Check) -> Table:
    suite = check.input is None
    rows: list[list[str | Paragraph]]
    if len(check.runs) > 1:
        by_run = [{claim.text: claim for claim in run.claims} for run in check.runs]
        texts = dict.fromkeys(text for claims in by_run for text in claims)
        rows = [[text, *(_held(claims.get(text), suite, errors=True) for claims in by_run)] for text in texts]
        return Table(
            ["Check (worst difference / tolerance)", *map(_name, check.runs)], rows, align="l" * (len(by_run) + 1)
        )
    header = ["Check", "Holds", "Worst difference", "Tolerance"] + ([] if suite else ["Where"])
    rows = [
        [claim.text, _held(claim, suite), f"{claim.worst.error:.1e}", f"{claim.worst.tolerance:.1e}", _place(claim)]
        for claim in check.runs[0].claims
    ]
    return Table(header, [row[: len(header)] for row in rows], align="llrrl"[: len(header)])


def _held(claim: Claim | None, suite: bool, *, errors: bool = False) -> Paragraph:
    if claim is None:
        return Paragraph("not verified", "warning")
    holds = claim.held == claim.tried
    text = f"{claim.held} of {claim.tried}" if suite else "yes" if holds else "NO"
    if errors:
        text += f" ({claim.worst.error:.0e} / {claim.worst.tolerance:.0e})"
    return Paragraph(text, "good" if holds else "bad")


def _place(claim: Claim) -> str:
    return ", ".join(filter(None, [claim.worst.label, claim.worst.component]))


def _scorecard(check: Check) -> Table:
    rows: list[list[str | Paragraph]] = []
    for each in check.by_case:
        causes = ", ".join(dict.fromkeys(cause for outcome in each for cause in outcome.causes))
        verified = f"{min(outcome.verified for outcome in each)} of {each[0].components}"
        scores = [cell for outcome in each for cell in (_status(outcome), _digits(outcome))]
        rows.append([each[0].case.name, *scores, verified, causes])
    columns = [title for run in check.runs for title in (_name(run), "Digits")]
    return Table(
        ["Case", *columns, "Verified", "Cause"], rows, align="l" + "lr" * len(check.runs) + "rl"
    ).without_empty_columns()


def _status(outcome: CaseOutcome) -> Paragraph:
    if outcome.known is not None and outcome.status != "pass":
        return Paragraph(f"{outcome.status} (known)", "warning")
    return Paragraph(outcome.status, _TONES.get(outcome.status, "bad"))


def _digits(outcome: CaseOutcome) -> str:
    return "" if outcome.main is None or outcome.main.digits is None else f"{outcome.main.digits:.1f}"


def _coverage(check: Check) -> Iterator[str]:
    """What a pass does not cover: the quantities never returned, and the components lost in round-off."""
    made = [comparison for outcome in check.outcomes for comparison in outcome.comparisons.values()]
    compared = {quantity for comparison in made for quantity in comparison.worst}
    if compared and (missing := [q for q in ("sdev", "loadings", "scores") if q not in compared]):
        yield f"Not returned, so not checked: {in_words(missing)}."
    if check.input is None:
        yield "Each case is a built-in test table, with options for its PCA."
        if any(comparison.undetermined for comparison in made):
            yield "A component too small to tell from round-off cannot show a difference, so it is not verified."
        return
    outcome = check.outcomes[0]
    routes = {name: outcome.comparisons[name] for name in ("prcomp", "eigen_pca") if name in outcome.comparisons}
    if len(routes) > 1:
        svd, eigen = (len(comparison.verified) for comparison in routes.values())
        yield f"Verified: {count(svd, 'component')} by SVD (prcomp), and {eigen:,} by the covariance matrix (eigen)."
    if outcome.main is not None and outcome.main.ok:
        remarks = outcome.main.remarks
        yield from remarks
        if any(re.search(r"\b[AB]\b", remark) for remark in remarks):
            yield f"Here A is R, and B is {check.implementation}."


def _troubles(check: Check) -> Iterator[Block]:
    """A few in full, of different kinds, and each error once."""
    kinds: dict[object, list[CaseOutcome]] = {}
    for outcome in check.outcomes:
        if outcome.is_unexpected:
            kinds.setdefault((outcome.status, outcome.error, bool(outcome.shortfall), *outcome.causes), []).append(
                outcome
            )
    shown = sorted(kinds.values(), key=lambda alike: (not alike[0].error, -len(alike)))
    if any(alike[0].comparisons for alike in shown):
        yield Heading("What differs")
        yield Paragraph(f"A is R, and B is {check.implementation}. Of two numbers, the first is R's.")
    for first, *others in shown[:_MOST_EXPLAINED]:
        alike = {outcome.case.name for outcome in others} - {first.case.name}
        yield Heading(first.case.name + (f" (and {count(len(alike), 'case')} like it)" if alike else ""))
        yield from map(Paragraph, first.explanation)
    if shown[_MOST_EXPLAINED:]:
        more = "Other cases went wrong too."
        yield Hint(f"{more} To see why, add --json to the command.", f"{more} `.outcomes` has every case.")


def _name(run: Run) -> str:
    return f"R {run.versions['r']}" + (" (system)" if run.versions["source"] == "system" else "")


def _who_answered(run: Run) -> Block:
    if run.live:
        return Paragraph(f"Answered by {describe_r(run.versions)}.")
    recorded = f"R was not run: its answers were recorded from {describe_r(run.versions)}."
    return Hint(f"{recorded} To run R now, add --live.", f"{recorded} To run R now, pass `live=True`.")


def _provenance(check: Check) -> dict[str, str]:
    table = check.input or {}
    options = (f"{name}={value}" for name, value in check.options.items() if value not in (None, [], {}))
    return {
        "Implementation": check.implementation,
        "Input": table.get("name") or ("a table in memory" if table else "the built-in test tables"),
        **({"SHA-256": table["sha256"]} if table else {}),
        "Options": ", ".join(options) or "the defaults",
        "R": "; ".join(describe_r(run.versions) for run in check.runs),
        **check.versions,
    }
