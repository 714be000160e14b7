"""The proof: a result, put back into prcomp's form and order, must pass `compare` against the reference."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from math import e, log, sqrt
from typing import Any

import numpy as np

from pcaparity.auditing.forms import FORMS, Form
from pcaparity.auditing.recipe import POWERS, Recipe, Varimax
from pcaparity.auditing.reference import Reference
from pcaparity.auditing.side import Side
from pcaparity.auditing.varimax import unrotated
from pcaparity.comparing import compare
from pcaparity.comparison.outcome import Comparison
from pcaparity.comparison.tolerance import Positions
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult

_NULL = 1e-13  # A form cannot be undone on a component with less sdev than this, in units of the first.
# Where digits are few, many forms have the right size. If the likeliest fail, the fault lies elsewhere.
_MOST_PROOFS, _MOST_FAILURES = 8, 3
_LOG_BASES = {e: 0.0, 2.0: 0.0, 10.0: 0.1}


@dataclass(frozen=True, eq=False)
class Proof:
    """`places` are the reference's components that the side holds; `factors` what its forms multiplied them by."""

    side: Side
    reference: Reference
    places: Positions
    factors: dict[str, Floats]

    @cached_property
    def comparison(self) -> Comparison:
        return self.against(self.reference)

    @property
    def holds(self) -> bool:
        own = {f"PC{place + 1}" for place in self.places}
        return self.comparison.ok and not own.isdisjoint(self.comparison.verified)

    def against(self, reference: Reference) -> Comparison:
        return compare(self.canonical, reference.result(self.places.max() + 1))

    @cached_property
    def canonical(self) -> PCAResult:
        """The side as prcomp would report it. The reference fills in the components that the side skips."""
        tables: dict[str, Any] = {}
        rounding = {}
        for quantity, numbers in self.side.numbers.items():
            whole = self.reference.table(quantity, self.places.max() + 1)
            places, factors = self.places[: numbers.width], self.factors[quantity]
            null = np.abs(self.reference.values(places.max() + 1)[places]) < _NULL * self.reference.sdev[0]
            usable = (places < whole.shape[1]) & np.isfinite(factors) & (factors != 0)
            usable &= ~null | (factors == factors[0])
            tables[quantity] = _placed(numbers.values, factors, places, usable, whole)
            if numbers.rounding is not None:
                rounding[quantity] = _placed(numbers.rounding, np.abs(factors), places, usable, np.zeros_like(whole))
        return PCAResult(**tables, rounding=rounding, route=self.side.route, precision=self.side.precision)


@dataclass(frozen=True, eq=False)
class Reading:
    """A recipe whose sizes agree with the result. Recipes that give the very same numbers share a proof."""

    recipe: Recipe
    rarity: float
    proof: Proof


@dataclass(frozen=True, eq=False)
class _Option:
    """`misfit` is how far the sizes of the large components are from this form's, in tolerances."""

    form: Form
    factors: Floats
    misfit: float


def proved(side: Side, reference: Reference, recipe: Recipe, charge: Callable[[], None]) -> list[Reading]:
    """The ways to complete `recipe` so that it gives the side, likeliest first. The first has been proved.

    `charge` is called for each proof that fails.
    """
    for arranged, places, varimax in _arrangements(side, reference):
        if not _points_alike(arranged, reference, places):
            continue
        order = None if (places == np.arange(len(places))).all() else tuple(places.tolist())
        found = _readings(arranged, reference, places, replace(recipe, order=order, varimax=varimax))
        proofs = list(dict.fromkeys(reading.proof for reading in found))[:_MOST_PROOFS]
        for tried, proof in enumerate(proofs[:_MOST_FAILURES]):
            if proof.holds:
                return [reading for reading in found if reading.proof in proofs[tried:]]
            charge()
    return []


def _points_alike(side: Side, reference: Reference, places: Positions) -> bool:
    """A quick look before the proof: each large vector must lie among the components with about its variance."""
    for quantity, vectors in list(side.vectors.items())[:1]:
        basis, sdev = reference.vectors(quantity), reference.values()
        for column in np.argsort(places[: vectors.width])[:3]:
            place = places[column]
            if place < basis.shape[1] and sdev[place] > 1e-3 * sdev[0] and vectors.blur[column] < 0.1:
                near = np.flatnonzero(np.abs(sdev[: basis.shape[1]] / sdev[place] - 1) < 1e-3)
                cosines = vectors.values[:, column] @ basis[:, near] / reference.sizes(quantity, 0)[near]
                if not np.linalg.norm(cosines / vectors.sizes[column]) > 0.98:
                    return False
    return True


def nearest(side: Side, reference: Reference, recipe: Recipe) -> Reading:
    """The usual forms, unless others fit or are far closer in size: for saying how a result fails."""
    places = np.arange(side.width)

    def remoteness(quantity: str, option: _Option) -> float:
        expected = reference.sizes(quantity, 1)[0] * abs(option.factors[0])
        ratio = np.nan_to_num(abs(np.log(side.numbers[quantity].sizes[0] / expected)), nan=np.inf)
        return option.form.rarity + (0.0 if option.misfit <= 1 else 3 + 3 * float(ratio))

    readings = []
    for gain, rarity, completed in _gains(recipe, reference.n):
        options = {q: _options(side, q, reference, places, gain, recipe) for q in side.numbers}
        best = {q: min(options[q], key=partial(remoteness, q)) for q in options}
        proof = Proof(side, reference, places, {q: option.factors for q, option in best.items()})
        rarity += sum(remoteness(q, option) for q, option in best.items())
        readings.append(Reading(_with_forms(completed, best), rarity, proof))
    return min(readings, key=lambda reading: reading.rarity)


def _arrangements(side: Side, reference: Reference) -> Iterator[tuple[Side, Positions, Varimax | None]]:
    falling = np.arange(side.width)
    yield side, falling, None
    seen = {falling.tobytes()}
    for places in _orders(side, reference):
        if places.tobytes() not in seen:
            seen.add(places.tobytes())
            yield side, places, None
    for turned_back, varimax in unrotated(side, reference):
        yield turned_back, falling, varimax


def _orders(side: Side, reference: Reference) -> Iterator[Positions]:
    """The places of the side's components: by its own variances, from the smallest up, or by its vectors."""
    if side.spectrum is not None and side.spectrum.width == side.width:
        yield np.argsort(np.argsort(-side.spectrum.values[0], kind="stable"))
    if side.width <= len(reference.loadings):
        yield len(reference.loadings) - 1 - np.arange(side.width)
    for quantity, vectors in list(side.vectors.items())[:1]:
        basis = reference.vectors(quantity)
        if vectors.width == side.width <= basis.shape[1] and np.isfinite(vectors.sizes).all():
            cosines = np.nan_to_num(np.abs(vectors.values.T @ basis) / reference.sizes(quantity, 0), posinf=0)
            cosines[:, reference.rank :] = 0  # null components point anywhere
            places = np.zeros(side.width, np.intp)
            for column in np.argsort(-cosines.max(axis=1) / vectors.sizes):
                places[column] = cosines[column].argmax()
                cosines[:, places[column]] = -1
            yield places


def _readings(side: Side, reference: Reference, places: Positions, recipe: Recipe) -> list[Reading]:
    found, proofs = [], dict[bytes, Proof]()
    for gain, rarity, completed in _gains(recipe, reference.n):
        fitting = []
        for quantity in side.numbers:
            fitting.append([o for o in _options(side, quantity, reference, places, gain, recipe) if o.misfit <= 1])
            if not fitting[-1]:
                break
        for options in product(*fitting):
            choice = dict(zip(side.numbers, options, strict=True))
            key = np.log(np.abs(np.concatenate([option.factors for option in options]))).round(11) + 0.0
            proof = Proof(side, reference, places, {quantity: option.factors for quantity, option in choice.items()})
            rarities = rarity + sum(option.form.rarity for option in options)
            found.append(Reading(_with_forms(completed, choice), rarities, proofs.setdefault(key.tobytes(), proof)))
    return sorted(found, key=lambda reading: reading.rarity)


def _with_forms(recipe: Recipe, choice: dict[str, _Option]) -> Recipe:
    fields: dict[str, Any] = {"variances" if q == "sdev" else q: option.form for q, option in choice.items()}
    return replace(recipe, **fields)


def _gains(recipe: Recipe, n: int) -> Iterator[tuple[float, float, Recipe]]:
    """An sd's divisor and a logarithm's base only multiply the matrix by a constant: each, with rarity and recipe."""
    power = 0.0 if recipe.scale == "none" else POWERS.get(recipe.scale, 1.0)
    early = recipe.preparation.early_ddof
    divisors: dict[int | None, float] = {early: 1.0}
    if early is None and recipe.scale in POWERS:
        divisors = {1: 1.0, 0: sqrt(n / (n - 1)) ** power}
    bases: dict[Any, float] = {None: 0.0} if recipe.preparation.pseudocount is None else dict(_LOG_BASES)
    for (ddof, gain), (base, rarity) in product(divisors.items(), bases.items()):
        from_base = 1.0 if base is None else log(base) ** (power - 1)
        yield gain * from_base, rarity + 0.2 * (ddof == 0), replace(recipe, ddof=ddof, log_base=base)


def _options(
    side: Side, quantity: str, reference: Reference, places: Positions, gain: float, recipe: Recipe
) -> Iterator[_Option]:
    numbers = side.numbers[quantity]
    places = places[: numbers.width]
    terms = reference.terms(places, gain)
    sizes = reference.sizes(quantity, places.max() + 1)
    large = (np.abs(terms.s) >= 0.1 * np.abs(terms.s).max()) & (places < len(sizes))
    sizes, told = sizes[places[large]], numbers.sizes[large]
    spread = terms.sdev[0] / np.abs(terms.s[large])
    relative = sqrt(side.epsilon) / 2 + 100 * side.epsilon * (reference.offset / reference.sdev[0] + spread) * spread
    relative = relative.clip(max=0.05)
    for form in FORMS[quantity]:
        if form.kind == "of-scores" and recipe.center == "mean":
            continue
        factors = np.broadcast_to(form.factor(terms) * (gain if quantity in ("sdev", "scores") else 1.0), len(places))
        expected = sizes * np.abs(factors[large])
        misfits = np.abs(told - expected) / (numbers.slack[large] + relative * np.fmin(expected, 2 * told) + 1e-300)
        misfit = float(misfits.max()) if large.any() else np.inf
        yield _Option(form, factors, misfit)


def _placed(values: Floats, factors: Floats, places: Positions, usable: np.ndarray, whole: Floats) -> Floats:
    if usable.all() and (places == np.arange(len(places))).all():
        return values if (factors == 1).all() else values / factors
    table = whole[:, : places.max() + 1].copy()
    table[:, places[usable]] = values[:, usable] / factors[usable]
    return table
