"""The outcome of a check, as plain values. docs/json.md describes `to_dict`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pcaparity.checking.cases import Case
from pcaparity.checking.known import now_passes
from pcaparity.comparison.outcome import Cell, Comparison
from pcaparity.comparison.wording import in_words
from pcaparity.display import Displayed
from pcaparity.errors import PcaparityError
from pcaparity.provenance import values_sha256
from pcaparity.text import count, listing, printable

Status = Literal["pass", "fail", "inconclusive", "error"]
OURS = "pcaparity"

# What each comparison of a case claims, quantity by quantity.
_UP_TO_SIGN = {"loadings": "loadings = R's up to sign", "scores": "scores = R's up to sign"}
_CLAIMS = {
    "identity-r": {"sdev": "eigenvalues = sdev², in R"},
    "identity-python": {"sdev": "eigenvalues = sdev², in Python"},
    "identity-across": {"sdev": "Python's eigenvalues = R's sdev²"},
    **{
        name: {quantity: prefix + text for quantity, text in {"sdev": f"{values} = R's", **_UP_TO_SIGN}.items()}
        for name, prefix, values in [
            ("prcomp", "prcomp: ", "sdev"),
            ("eigen_pca", "eigen: ", "eigenvalues"),
            ("princomp", "princomp: ", "sdev"),
        ]
    },
    "implementation": {"sdev": "sdev = R's", "proportions": "proportions = R's", **_UP_TO_SIGN},
}


class Crash(PcaparityError):  # noqa: N818
    """The implementation under test gave no result for a case."""


@dataclass(frozen=True)
class CaseOutcome:
    """One case against one R.

    `shortfall` says which components were not returned, and `known` is the reason for a known deviation.
    """

    case: Case
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)
    causes: Mapping[str, str] = field(default_factory=dict)
    error: str = ""
    shortfall: str = ""
    known: str | None = None

    @property
    def status(self) -> Status:
        verdicts = {comparison.verdict for comparison in self.comparisons.values()}
        if not verdicts:
            return "error"
        if self.shortfall or "different" in verdicts:
            return "fail"
        return "pass" if verdicts == {"same"} else "inconclusive"

    @property
    def is_unexpected(self) -> bool:
        return self.status != "pass" and self.known is None

    @property
    def main(self) -> Comparison | None:
        """The first comparison that did not agree, or else the first of all."""
        return min(self.comparisons.values(), key=lambda comparison: comparison.ok, default=None)

    @property
    def verified(self) -> int:
        """A component counts only if each quantity that was returned has it."""
        if self.main is None:
            return 0
        returned = min(self.main.b.widths.values()) if "implementation" in self.comparisons else None
        return sum(component.status == "verified" for component in self.main.components[:returned])

    @property
    def components(self) -> int:
        """As many as R gave: an implementation that returns fewer has verified fewer."""
        sdev = next(iter(self.case.records.values())).result.sdev
        return max(0 if sdev is None else len(sdev), 0 if self.main is None else len(self.main.components))

    @property
    def explanation(self) -> tuple[str, ...]:
        """What went wrong: the error, or the audit's causes, the worst cells and the problems."""
        if self.main is None:
            return (self.error,)
        cells = [f"The {cell}." for cell in self.main.differences[:3]]
        remarks = self.main.remarks if self.status == "inconclusive" else self.main.problems
        causes = [f"Cause ({cause}): {text}" for cause, text in self.causes.items()]
        return tuple(filter(None, [self.shortfall, *causes, *cells, *remarks]))

    def to_dict(self) -> dict[str, Any]:
        questions = [record.question for record in self.case.records.values()]
        values = questions[0].values
        return {
            "name": self.case.name,
            "about": self.case.about,
            "sha256": None if values is None else values_sha256(values),
            "calls": [question.call for question in questions],
            "status": self.status,
            "known": self.known,
            "digits": None if self.main is None else self.main.digits,
            "verified": self.verified,
            "components": self.components,
            "causes": [{"id": cause, "text": text} for cause, text in self.causes.items()],
            "error": self.error or None,
            "shortfall": self.shortfall or None,
            "comparisons": {name: comparison.to_dict() for name, comparison in self.comparisons.items()},
        }


@dataclass(frozen=True)
class Claim:
    """One statement, the cases on which it held, and the cell that came closest to breaking it or broke it most."""

    text: str
    held: int
    tried: int
    worst: Cell


@dataclass(frozen=True)
class Run:
    """Every case against one R, live or recorded."""

    versions: Mapping[str, str]
    live: bool
    cases: tuple[CaseOutcome, ...]

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(claim for name in _CLAIMS for claim in self._claims_of(name))

    def _claims_of(self, name: str) -> Iterator[Claim]:
        made = {outcome.case.name: outcome.comparisons[name] for outcome in self.cases if name in outcome.comparisons}
        worst = {case: _worst_cells(comparison) for case, comparison in made.items()}
        for quantity, text in _CLAIMS[name].items():
            if cells := {case: found[quantity] for case, found in worst.items() if quantity in found}:
                held = sum(cell.ok and not made[case].problems for case, cell in cells.items())
                yield Claim(text, held, len(cells), max(cells.values(), key=lambda cell: cell.excess))


def _worst_cells(comparison: Comparison) -> dict[str, Cell]:
    """The worst cell of each quantity. Agreement on a component that is lost in round-off supports no claim."""
    cells = (cell for c in comparison.components for cell in c.cells if c.status != "undetermined")
    return {cell.quantity: cell for cell in sorted(cells, key=lambda cell: cell.excess)}


@dataclass(frozen=True, repr=False)
class Check(Displayed):
    """Whether an implementation is the same as R, with a run for each R that was asked.

    `input` and `statement` describe the user's table; they are None and empty for the seeded suite.
    """

    implementation: str
    runs: tuple[Run, ...]
    input: Mapping[str, Any] | None
    statement: tuple[str, ...]
    options: Mapping[str, Any]
    versions: Mapping[str, str]
    notes: tuple[str, ...]

    @property
    def outcomes(self) -> tuple[CaseOutcome, ...]:
        return tuple(outcome for run in self.runs for outcome in run.cases)

    @property
    def by_case(self) -> list[tuple[CaseOutcome, ...]]:
        """For each case, its outcome against each R."""
        return list(zip(*(run.cases for run in self.runs), strict=True))

    @property
    def verdict(self) -> Literal["same", "different", "inconclusive", "error"]:
        """It is "error" when there was no result to judge, and never "same" without a case that passed."""
        statuses = {outcome.status for outcome in self.outcomes}
        unexpected = {outcome.status for outcome in self.outcomes if outcome.is_unexpected}
        if statuses == {"error"}:
            return "error"
        if unexpected & {"fail", "error"}:
            return "different"
        return "same" if "pass" in statuses and not unexpected else "inconclusive"

    @property
    def ok(self) -> bool:
        return self.verdict == "same"

    @property
    def warnings(self) -> tuple[str, ...]:
        """The known deviations that passed against every R."""
        passing = (each[0] for each in self.by_case if all(o.known is not None and o.status == "pass" for o in each))
        return tuple(now_passes(outcome.case.name) for outcome in passing)

    @property
    def headline(self) -> str:
        which = " and ".join(f"R {run.versions['r']}" for run in self.runs)
        opening = {"same": "The same as", "different": "Different from", "inconclusive": "Inconclusive against"}
        if self.verdict == "error":
            return f"No verdict: {self.implementation} gave no result"
        worst = [min(each, key=lambda outcome: (outcome.status == "pass", outcome.verified)) for each in self.by_case]
        verified, components = sum(o.verified for o in worst), sum(o.components for o in worst)
        parts = []
        if self.input is None:
            parts.append(f"{sum(o.status == 'pass' for o in worst)} of {count(len(worst), 'case')} pass")
        if self.ok or verified < components:  # Otherwise the fault lies in no component, and the count would mislead.
            parts.append(f"{verified:,} of {count(components, 'component')} verified")
        if known := sum(o.status != "pass" and o.known is not None for o in worst):
            parts.append(count(known, "known deviation"))
        summary = ": ".join(filter(None, [f"{opening[self.verdict]} {which}", ", ".join(parts)]))
        return summary + (f" ({'; '.join(self._scope)})" if self._scope else "")

    @property
    def _scope(self) -> list[str]:
        """What the verdict on someone's implementation covers, where that is less than all of R's answer."""
        answers = [o.main.b for o in self.outcomes if o.main is not None and self.implementation != OURS]
        returned = dict.fromkeys(quantity for answer in answers for quantity in answer.widths)
        unchecked = dict.fromkeys(name for answer in answers for name in answer.unchecked)
        scope = []
        if answers and not {"sdev", "loadings", "scores"} <= returned.keys():
            scope.append(f"{in_words(returned)} only")
        if declared := self.options.get("components"):
            scope.append(f"declared to return the first {declared:,}")
        if unchecked:
            scope.append(f"not checked: {listing(unchecked, most=3, quote=False)}")
        return scope

    def to_dict(self) -> dict[str, Any]:
        return {
            "command": "check",
            "verdict": self.verdict,
            "ok": self.ok,
            "headline": self.headline,
            "implementation": self.implementation,
            "input": None if self.input is None else dict(self.input),
            "options": dict(self.options),
            "versions": dict(self.versions),
            "notes": [*self.statement, *self.notes],
            "warnings": list(self.warnings),
            "runs": [
                {"r": dict(run.versions), "live": run.live, "cases": [outcome.to_dict() for outcome in run.cases]}
                for run in self.runs
            ],
        }

    def __bool__(self) -> bool:
        # Otherwise `assert check(x)` would pass whatever the verdict.
        return self.ok

    def __repr__(self) -> str:
        troubles = [f"{o.case.name}: {line}" for o in self.outcomes if o.is_unexpected for line in o.explanation]
        return printable("\n".join([self.headline, *troubles[:12], *self.notes, *self.warnings]))
