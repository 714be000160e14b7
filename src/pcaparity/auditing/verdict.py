"""From the recipes that were found to a verdict, its causes and what to do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pcaparity.auditing.accuracy import look_alike
from pcaparity.auditing.causes import Named, axis_cause, harmless_causes, impact, inaccuracies, is_noticeable
from pcaparity.auditing.data import Data
from pcaparity.auditing.differences import Pairing, pairings
from pcaparity.auditing.forms import form
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.libraries import contradicts_format, resembled
from pcaparity.auditing.outcome import Account, Alternative, Audit, Cause, Verdict
from pcaparity.auditing.recipe import Preparation
from pcaparity.auditing.search import Fit, Search
from pcaparity.auditing.snippets import snippets
from pcaparity.auditing.unexplained import unexplained
from pcaparity.auditing.wording import PHRASES, sentence, steps
from pcaparity.comparing import compare
from pcaparity.comparison.labels import is_positional, match
from pcaparity.comparison.outcome import Cell, Comparison
from pcaparity.text import listing

# The causes that rescale or reorder one decomposition, and change no conclusion drawn from it.
_CONVENTIONS = {
    *("scale-divisor", "variance-divisor", "proportion-formula"),
    *("score-scaling", "loading-scaling", "component-order"),
}
_FEW_BITS = 16
_LOOK_ALIKES = {
    "approximate-solver": (
        "{name} has too few digits to show that they are float32 numbers: an approximate solver, or data with fewer "
        "digits, could leave as small an error. Save it with all its digits."
    ),
    "unexplained": (
        "Without scores, nothing ties {name} to this very data: slightly different data could be off by as much as "
        "round-off. Give its scores too."
    ),
}


@dataclass(frozen=True)
class Hearing:
    """The evidence. `direct` compares A with B as they stand."""

    data: Data
    sides: tuple[Given, Given]
    searches: tuple[Search, Search]
    direct: Callable[[], Comparison]
    against_prcomp: bool


@dataclass(frozen=True)
class _Finding:
    verdict: Verdict
    headline: str
    fits: tuple[Fit | None, ...]
    causes: tuple[Cause, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    notes: tuple[str, ...] = ()


def judged(hearing: Hearing, *, statement: tuple[str, ...], provenance: Callable[[], Mapping[str, Any]]) -> Audit:
    first, second = (
        _with_settings(side, _whole(search.fits)) for side, search in zip(hearing.sides, hearing.searches, strict=True)
    )
    pairs = pairings(first, second, (hearing.sides[0].result.tool, hearing.sides[1].result.tool))
    finding = _explained(hearing, pairs) if pairs else _unexplained(hearing)
    a, b = (_account(side, fit, hearing.data) for side, fit in zip(hearing.sides, finding.fits, strict=True))
    notes = [*finding.notes]
    for side, search, fit in zip(hearing.sides, hearing.searches, finding.fits, strict=True):
        notes += [] if fit is None else _caveats(side, search, fit)
    return Audit(
        finding.verdict,
        finding.headline,
        finding.causes,
        finding.alternatives,
        tuple(notes),
        a,
        b,
        statement,
        hearing.direct,
        provenance,
    )


def _whole(fits: list[Fit]) -> list[Fit]:
    """Loadings of zero mark variables that were left out only if they cannot be those of constant ones."""
    most = max((fit.layout.side.length("loadings") or 0 for fit in fits), default=0)
    return [fit for fit in fits if fit.layout.side.length("loadings") in (None, most)]


def _with_settings(side: Given, fits: list[Fit]) -> list[Fit]:
    """A fitted model holds no scores, but says whether it would whiten them."""
    if side.result.scores is not None or not side.result.whitened:
        return fits
    return [replace(fit, recipe=replace(fit.recipe, scores=form("scores", "whitened", "n - 1"))) for fit in fits]


def _explained(hearing: Hearing, pairs: list[Pairing]) -> _Finding:
    best, data = pairs[0], hearing.data
    a, b = Named(hearing.sides[0].name, best.a), Named(hearing.sides[1].name, best.b)
    axes = _axes(best, hearing)
    causes = [axis_cause(axis, a, b, data, axes) for axis in axes]
    off = [side.name for side in (a, b) if side.fit.accuracy and is_noticeable(side.fit)]
    flaws = _merged([cause for side in (a, b) for cause in inaccuracies(side)])
    harmless = tuple(harmless_causes(a, b))
    fits = (best.a, best.b)
    if not axes and len(off) == 2 and hearing.direct().ok:
        headline = "The same PCA, but both are inaccurate in the same way"
        return _Finding("same", headline, fits, harmless, notes=tuple(map(str, flaws)))
    found = (*causes, *flaws, *harmless)
    rivals = (*(_alternative(rival, hearing) for rival in pairs[1:]), *_look_alikes(a), *_look_alikes(b))
    named = listing([*axes, *(flaw.id for flaw in flaws)], quote=False, most=len(found))
    if not all(_is_convention(axis, best) for axis in axes):
        notes = () if best.a.exact is best.b.exact else (impact(a, b),)
        return _Finding("different", f"Different analyses: {named}", fits, found, rivals, notes)
    if off:
        who = f"One side is inaccurate, {off[0]}" if len(off) == 1 else "Both sides are inaccurate"
        return _Finding("inaccurate", f"{who}: {named}", fits, found, rivals)
    if axes:
        return _Finding("conventions", f"The same analysis in other conventions: {named}", fits, found, rivals)
    if doubt := _doubt(best, hearing, is_plain=not flaws and "ties" not in {cause.id for cause in harmless}):
        return _Finding("unexplained", f"Unexplained: {doubt[0]}", fits, (Cause("unexplained", doubt[1]),))
    headline = "The same PCA" + " as R's prcomp" * hearing.against_prcomp + ", to float32's precision" * bool(flaws)
    if not hearing.against_prcomp and not hearing.direct().components:
        headline += ", as far as results with no quantity in common can show"
    return _Finding("same", headline, fits, found, notes=tuple(_what_the_data_added(hearing, best)))


def _doubt(pair: Pairing, hearing: Hearing, *, is_plain: bool) -> tuple[str, str] | None:
    """Why two results that one recipe fits must still not pass for the same: a headline, and the reason."""
    if min(search.bits for search in hearing.searches) < _FEW_BITS and hearing.direct().verdict == "inconclusive":
        return "too few digits to tell", "One recipe fits both sides, but too little is left to compare them."
    if clash := _mislabelled(pair, hearing):
        return "A and B put the same numbers under other labels", clash
    if is_plain and (cell := _contradiction(pair, hearing)):
        text = f"One recipe fits both sides to within round-off, yet they differ by more than the data allows: {cell}."
        return "A and B differ slightly", text
    return None


def _mislabelled(pair: Pairing, hearing: Hearing) -> str | None:
    """Names that the data lacks are passed over, but the two sides must still agree on them."""
    for quantity, axis in (("loadings", "columns"), ("scores", "rows")):
        a, b = (getattr(side.result, quantity) for side in hearing.sides)
        in_order = all(getattr(fit.layout, axis).positions is None for fit in (pair.a, pair.b))
        if a is None or b is None or not in_order or len(a) != len(b):
            continue
        found = match(a.index, b.index)
        if len(moved := found.a[found.a != found.b]) and found.how != "counted from 1" and not hearing.direct().ok:
            return (
                f"Line by line, one recipe reproduces the {quantity} of both. But where A has "
                f"{listing(a.index[moved], most=3)}, B has {listing(b.index[moved], most=3)}, and the data has no such "
                "names to say which is right."
            )
    return None


def _look_alikes(side: Named) -> Iterator[Alternative]:
    if (other := look_alike(side.fit.accuracy, side.fit.layout.side, side.fit.exact)) and is_noticeable(side.fit):
        yield Alternative((other,), _LOOK_ALIKES[other].format(name=side.name))


def _contradiction(pair: Pairing, hearing: Hearing) -> Cell | None:
    """Two results can each be within the tolerance of one answer, and not of each other.

    The data may overrule `compare` only by lining the two up, and by showing the centre that they lost digits to.
    """
    if hearing.against_prcomp or hearing.direct().verdict != "different" or pair.a.accuracy or pair.b.accuracy:
        return None
    exact = min((search.likeliest()[0].exact for search in hearing.searches), key=lambda e: e.offset / e.sdev[0])
    first, second = (fit.proof.canonical for fit in (pair.a, pair.b))
    if len(exact.center) == len(pair.a.columns):
        first = first.replace(
            center=exact.center,
            scale=exact.scale,
            sdev=exact.sdev if first.sdev is None else first.sdev,
            rounding=first.rounding,
        )
    again = compare(first, second)
    return again.differences[0] if again.verdict == "different" and again.differences else None


def _axes(pair: Pairing, hearing: Hearing) -> tuple[str, ...]:
    if hearing.against_prcomp and pair.a.recipe.ddof == 0 and pair.b.recipe.ddof is None:
        # Even when asked to scale, prcomp would not divide by n.
        return tuple(
            found for axis in pair.axes for found in ((axis, "scale-divisor") if axis == "scaling" else (axis,))
        )
    if not pair.axes and pair.a.recipe.varimax and pair.b.recipe.varimax and hearing.direct().differences:
        return ("varimax",)  # the same criterion, but another order or another place to stop
    return pair.axes


def _is_convention(axis: str, pair: Pairing) -> bool:
    if axis == "component-order":  # unless the order made one side keep the wrong components
        return all(fit.proof.places.max() < len(fit.proof.places) for fit in (pair.a, pair.b))
    return axis in _CONVENTIONS or (axis == "log-transform" and pair.a.exact is pair.b.exact)


def _merged(causes: list[Cause]) -> list[Cause]:
    """One cause an id, though both sides may have it."""
    ids = dict.fromkeys(cause.id for cause in causes)
    return [Cause(id_, " ".join(cause.text for cause in causes if cause.id == id_)) for id_ in ids]


def _alternative(rival: Pairing, hearing: Hearing) -> Alternative:
    a, b = Named(hearing.sides[0].name, rival.a), Named(hearing.sides[1].name, rival.b)
    texts = [axis_cause(axis, a, b, hearing.data, rival.axes).text for axis in rival.axes]
    opening = f"These numbers cannot tell that from {listing(rival.axes, quote=False)}, where:"
    return Alternative(rival.axes, " ".join([opening, *texts]))


def _what_the_data_added(hearing: Hearing, pair: Pairing) -> Iterator[str]:
    if hearing.against_prcomp and pair.b.recipe.preparation.missing:
        yield f"prcomp itself refuses missing cells, so it {PHRASES['missing-values'](pair.b, hearing.data)} first."
    if not hearing.against_prcomp and not (direct := hearing.direct()).ok:
        reason = next(iter(direct.problems), None) or "".join(f"{cell}." for cell in direct.differences[:1])
        yield (
            f'Without the data, compare says "{direct.verdict}". {reason} The data settles it: one recipe reproduces '
            "both, each to its own precision."
        )


def _unexplained(hearing: Hearing) -> _Finding:
    fits = tuple(_likeliest(side, search) for side, search in zip(hearing.sides, hearing.searches, strict=True))
    lost = [
        (side.name, search) for side, search, fit in zip(hearing.sides, hearing.searches, fits, strict=True) if not fit
    ]
    text = " ".join(unexplained(name, search) for name, search in lost)
    if len(lost) == 2 and hearing.direct().ok:
        headline = "The same PCA, but no recipe reproduces it from this data"
        return _Finding("same", headline, fits, notes=(unexplained(*lost[0]),))
    headline = f"Unexplained: no recipe reproduces {' or '.join(name for name, _ in lost)}"
    return _Finding("unexplained", headline, fits, (Cause("unexplained", text),))


def _likeliest(side: Given, search: Search) -> Fit | None:
    ranked = sorted(search.fits, key=lambda fit: (contradicts_format(fit.recipe, side.result.tool), fit.rarity))
    return next((fit for fit in ranked if fit.proof.holds), None)


def _account(side: Given, fit: Fit | None, data: Data) -> Account:
    if fit is None:
        return Account(side.name, side.result.source, side.holds)
    code = snippets(fit, data)
    alike = sorted(resembled(fit.recipe), key=lambda library: library.tool != (side.result.tool or ""))
    libraries = tuple(
        library.name for library in alike if library.proved or library.recipe.preparation != Preparation()
    )
    verified = len({f"PC{place + 1}" for place in fit.proof.places} & set(fit.proof.comparison.verified))
    told = (side.name, side.result.source, side.holds)
    return Account(*told, fit.recipe, steps(fit, data), libraries, verified, code.python, code.r)


def _is_shuffled(side: Given) -> bool:
    """Whether its rows are numbered, but not in order."""
    if side.result.scores is None or not str((index := side.result.scores.index)[0]).isdecimal():
        return False
    if index.is_monotonic_increasing or is_positional(index) or not all(str(label).isdecimal() for label in index):
        return False
    return is_positional(pd.Index(sorted(map(int, index))))


def _caveats(side: Given, search: Search, fit: Fit) -> Iterator[str]:
    name = side.name
    if fit.layout.rows.positions is None and not fit.layout.rows.known and _is_shuffled(side):
        yield f"{name}'s scores fit the data in the order in which they stand, not by their row numbers. Check those."
    if fit.layout.note:
        yield f"{name} fits the data only if {fit.layout.note}, so it was read that way."
    if fit.accuracy and not fit.error.ok and not is_noticeable(fit):
        yield f"{name} has traces of its solver ({fit.accuracy}), but only where they are too small to matter."
    if search.bits < _FEW_BITS:
        yield f"{name} has so few digits that a recipe which was not tried could fit it too. Save it with more."
    own = fit.recipe.preparation, fit.recipe.scaling
    for other in search.likeliest():
        if (
            (other.recipe.preparation, other.recipe.scaling) != own
            and other.rarity < fit.rarity + 1
            and other.proof.holds
        ):
            instead = [step for step in steps(other, search.data) if step not in steps(fit, search.data)]
            if instead:
                yield f"{name}'s numbers fit just as well if it {sentence(instead)}."
