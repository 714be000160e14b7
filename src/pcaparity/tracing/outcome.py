"""The outcome of a trace, as plain values."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from pcaparity.auditing.outcome import Audit, Cause, Verdict
from pcaparity.display import Displayed
from pcaparity.text import count, printable
from pcaparity.tracing.call import WatchedCall
from pcaparity.tracing.inputs import Inputs


@dataclass(frozen=True)
class TracedPair:
    """Two PCAs that answer to each other. `audit` is None if the results were only compared."""

    a: WatchedCall
    b: WatchedCall
    inputs: Inputs
    verdict: Verdict
    headline: str
    causes: tuple[Cause, ...] = ()
    audit: Audit | None = field(default=None, repr=False)

    @property
    def ok(self) -> bool:
        return self.verdict == "same"

    @property
    def places(self) -> str:
        return f"{self.a.place} and {self.b.place}"

    def to_dict(self) -> dict[str, Any]:
        audited = {"a": self.audit.a, "b": self.audit.b} if self.audit is not None else {}
        sides = {"a": self.a.to_dict(), "b": self.b.to_dict()}
        for name, side in audited.items():
            sides[name]["steps"] = list(side.steps)
        return {
            **sides,
            "inputs": self.inputs._asdict(),
            "verdict": self.verdict,
            "ok": self.ok,
            "headline": self.headline,
            "causes": [asdict(cause) for cause in self.causes],
            "audited": self.audit is not None,
        }


@dataclass(frozen=True, repr=False)
class Trace(Displayed):
    """What one script or two did. `a` and `b` hold all their PCAs, in order; with one script, `b` is empty."""

    a: tuple[WatchedCall, ...]
    b: tuple[WatchedCall, ...]
    pairs: tuple[TracedPair, ...]
    unpaired_a: tuple[WatchedCall, ...]
    unpaired_b: tuple[WatchedCall, ...]
    notes: tuple[str, ...]
    provenance: Mapping[str, Any]

    @property
    def unpaired(self) -> tuple[WatchedCall, ...]:
        return self.unpaired_a + self.unpaired_b

    @property
    def ok(self) -> bool:
        """Whether every PCA has a partner, and is the same as it. One script alone is always `ok`."""
        return not self.unpaired and all(pair.ok for pair in self.pairs)

    @property
    def headline(self) -> str:
        if not self.b:
            return f"{self.provenance['scripts']['a']['file']} makes {count(len(self.a), 'PCA')}"
        if self.ok:
            return "The scripts make the same " + ("PCA" if len(self.pairs) == 1 else count(len(self.pairs), "PCA"))
        differing = [pair for pair in self.pairs if not pair.ok]
        left = f"{count(len(self.unpaired), 'PCA')} without a partner"
        if not differing:
            return f"The scripts differ: {left}, and {count(len(self.pairs), 'pair')} the same"
        how_many = f": {len(differing):,} of {len(self.pairs):,} pairs differ" * (len(self.pairs) > 1)
        return f"The scripts' PCAs differ at {differing[0].places}{how_many}" + f"; {left}" * bool(self.unpaired)

    @property
    def kinds_of_pair(self) -> list[tuple[TracedPair, int]]:
        """The first pair of each outcome at each two lines, and how many there are like it."""
        return _tallied(self.pairs, lambda p: (p.places, p.inputs.relation, p.verdict, *_harmful(p.causes)))

    @property
    def kinds_of_lone_call(self) -> list[tuple[WatchedCall, int]]:
        """The same for the unpaired calls, or for all those of a script alone."""
        return _tallied(self.unpaired if self.b else self.a, lambda call: (call.place, call.function, call.steps))

    def to_dict(self) -> dict[str, Any]:
        def sides(a: Iterable[WatchedCall], b: Iterable[WatchedCall]) -> dict[str, Any]:
            return {"a": [call.to_dict() for call in a], "b": [call.to_dict() for call in b]}

        return {
            "command": "trace",
            "ok": self.ok,
            "headline": self.headline,
            "pairs": [pair.to_dict() for pair in self.pairs],
            "unpaired": sides(self.unpaired_a, self.unpaired_b),
            "calls": sides(self.a, self.b),
            "notes": list(self.notes),
            **self.provenance,
        }

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [self.headline]
        for pair, number in self.kinds_of_pair:
            lines.append(f"{pair.places}{times(number)}: {pair.inputs.text} {pair.headline}")
            lines += [f"  {cause.id}: {cause}" for cause in pair.causes]
        for call, number in self.kinds_of_lone_call:
            lines.append(f"{call.place}{times(number)}: {'; '.join([call.function, *call.steps])}")
        return printable("\n".join([*lines, *self.notes]))


def times(number: int) -> str:
    return f" ({number:,} times)" * (number > 1)


def _harmful(causes: Iterable[Cause]) -> list[str]:
    return sorted({cause.id for cause in causes} - {"sign", "ties"})


def _tallied[T](items: Iterable[T], key: Callable[[T], Hashable]) -> list[tuple[T, int]]:
    first: dict[Hashable, T] = {}
    numbers: Counter[Hashable] = Counter()
    for item in items:
        first.setdefault(kind := key(item), item)
        numbers[kind] += 1
    return [(item, numbers[kind]) for kind, item in first.items()]
