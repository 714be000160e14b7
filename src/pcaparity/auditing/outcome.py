"""The outcome of an audit, as plain values."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from pcaparity.auditing.recipe import Recipe
from pcaparity.comparison.outcome import Comparison
from pcaparity.display import Displayed
from pcaparity.text import printable

Verdict = Literal["same", "conventions", "different", "inaccurate", "unexplained"]


@dataclass(frozen=True)
class Cause:
    """One way in which the results differ. `resembles` says which library's defaults that looks like, if any.

    `fix` says how to mend it in a side's own library. Where several causes act, `share` is how much of the gap between
    the two sides closes when this one alone is mended.
    """

    id: str
    text: str
    resembles: str = ""
    fix: str = ""
    share: float | None = None

    def __str__(self) -> str:
        share = "under 1%" if (self.share or 0) < 0.01 else f"{self.share:.0%}"
        closes = "" if self.share is None else f"Mending this alone closes {share} of the gap."
        return " ".join(filter(None, [self.text, self.resembles, closes, self.fix]))


@dataclass(frozen=True)
class Alternative:
    """Other causes that reproduce both results just as well."""

    ids: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class AuditedSide:
    """What became of one side. With no `recipe` it is unexplained, and has no steps and no snippets.

    `python` and `r` reproduce it, up to sign, from the table `data` and, if it is not empty, the variables' names
    `chosen`. `verified` counts the components that the proof covered.
    """

    name: str
    source: str
    holds: str
    recipe: Recipe | None = field(default=None, repr=False)
    steps: tuple[str, ...] = ()
    resembles: tuple[str, ...] = ()
    verified: int = 0
    python: str | None = None
    r: str | None = None
    chosen: tuple[str, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name != "recipe"}
        lists = {name: list(value) for name, value in plain.items() if isinstance(value, tuple)}
        return {**plain, **lists, "explained": bool(self.recipe)}


@dataclass(frozen=True, repr=False)
class Audit(Displayed):
    """Why two results differ. Where B was left out, `b` is R's `prcomp` with its defaults.

    `meaning` says in a sentence whether the difference matters, and what to do about it.
    """

    verdict: Verdict
    headline: str
    meaning: str
    causes: tuple[Cause, ...]
    alternatives: tuple[Alternative, ...]
    notes: tuple[str, ...]
    a: AuditedSide
    b: AuditedSide
    statement: tuple[str, ...]
    _compare: Callable[[], Comparison] = field(compare=False)
    _provenance: Callable[[], Mapping[str, Any]] = field(compare=False)

    @property
    def ok(self) -> bool:
        return self.verdict == "same"

    @property
    def comparison(self) -> Comparison:
        """A against B as they stand, without the data."""
        return self._compare()

    @cached_property
    def provenance(self) -> Mapping[str, Any]:
        """The inputs with their SHA-256, the options, and the versions of what computed."""
        return self._provenance()

    def to_dict(self) -> dict[str, Any]:
        return {
            "command": "audit",
            "verdict": self.verdict,
            "ok": self.ok,
            "headline": self.headline,
            "meaning": self.meaning,
            "causes": [asdict(cause) for cause in self.causes],
            "alternatives": [{"ids": list(rival.ids), "text": rival.text} for rival in self.alternatives],
            "notes": list(self.notes),
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
            "comparison": self.comparison.to_dict(),
            **self.provenance,
        }

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [self.headline, *(f"  {cause.id}: {cause}" for cause in self.causes)]
        lines += [*filter(None, [self.meaning]), *(rival.text for rival in self.alternatives), *self.notes]
        for side, language, code in ((self.a, "Python", self.a.python), (self.b, "R", self.b.r)):
            lines += ["", f"{language} that reproduces {side.name}:", code] if code and not self.ok else []
        return printable("\n".join(lines))
