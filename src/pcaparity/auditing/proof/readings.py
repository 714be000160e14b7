"""The orders, rotations and forms in which a result may be reporting a recomputed PCA.

The sizes of the result's columns shortlist them. That only saves time, since each reading must pass the proof.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import isnan, sqrt
from typing import Any

import numpy as np

from pcaparity.auditing.conventions.forms import FORMS, Form
from pcaparity.auditing.proof.proof import Proof
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.proof.rotations import unrotated
from pcaparity.auditing.recipe import FactorRotation, Recipe
from pcaparity.auditing.reported import Reported
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.prepared import Positions

# Where digits are few, many forms have the right size. If the likeliest fail, the fault lies elsewhere.
_MOST_PROOFS, _MOST_FAILURES = 8, 3
# The quick look at directions takes the first few components that are neither tiny nor coarsely rounded.
_GLANCED, _TINY, _COARSE = 3, 1e-3, 0.1
_NEARLY_TIED = 1e-3  # Components whose sdev differ by less than this share may be mixed.
ALIKE_COSINE = 0.98  # A vector that points further from where it should is not worth a proof.
# Forms are told apart by the components with at least this share of the largest sdev, to this share of their size.
_LARGE, _MOST_SLACK = 0.1, 0.05


@dataclass(frozen=True, eq=False)
class Interpretation:
    """A recipe whose sizes agree with the result. Recipes that give the very same numbers share a proof."""

    recipe: Recipe
    rarity: float
    proof: Proof


@dataclass(frozen=True, eq=False)
class _SizedForm:
    """`misfit` is how far the sizes of the large components are from this form's, in tolerances."""

    form: Form
    factors: Floats
    misfit: float


def proved(side: Reported, recomputed: Recomputed, recipe: Recipe, charge: Callable[[], None]) -> list[Interpretation]:
    """The ways to complete `recipe` so that it gives the side, likeliest first. The first has been proved.

    `charge` is called for each proof that fails.
    """
    for arranged, places, rotation in _arrangements(side, recomputed):
        if not _points_alike(arranged, recomputed, places):
            continue
        order = None if (places == side.places).all() else tuple(places.tolist())
        found = _readings(arranged, recomputed, places, replace(recipe, order=order, rotation=rotation))
        proofs = list(dict.fromkeys(reading.proof for reading in found))[:_MOST_PROOFS]
        for tried, proof in enumerate(proofs[:_MOST_FAILURES]):
            if proof.holds:
                return [reading for reading in found if reading.proof in proofs[tried:]]
            charge()
    return []


def nearest(side: Reported, recomputed: Recomputed, recipe: Recipe) -> Interpretation:
    """The usual forms, unless others fit or are far closer in size: for saying how a result fails."""
    places = side.places

    def remoteness(quantity: str, sized: _SizedForm) -> float:
        expected = recomputed.lengths(quantity, 1)[0] * abs(sized.factors[0])
        ratio = np.nan_to_num(abs(np.log(side.quantities[quantity].lengths[0] / expected)), nan=np.inf)
        return sized.form.rarity + (0.0 if sized.misfit <= 1 else 3 + 3 * float(ratio))

    readings = []
    for factor, rarity, multiple in multiples_of(recipe, recomputed.n):
        forms = {q: _sized_forms(side, q, recomputed, places, factor, recipe) for q in side.quantities}
        best = {q: min(forms[q], key=partial(remoteness, q)) for q in forms}
        proof = Proof(side, recomputed, places, {q: sized.factors for q, sized in best.items()})
        rarity += sum(remoteness(q, sized) for q, sized in best.items())
        readings.append(Interpretation(_with_forms(multiple, best), rarity, proof))
    return min(readings, key=lambda reading: reading.rarity)


def _arrangements(
    side: Reported, recomputed: Recomputed
) -> Iterator[tuple[Reported, Positions, FactorRotation | None]]:
    falling = side.places
    yield side, falling, None
    if not side.has_leading_components:
        return
    seen = {falling.tobytes()}
    for places in _orders(side, recomputed):
        if places.tobytes() not in seen:
            seen.add(places.tobytes())
            yield side, places, None
    for turned_back, rotation in unrotated(side, recomputed):
        yield turned_back, falling, rotation


def _orders(side: Reported, recomputed: Recomputed) -> Iterator[Positions]:
    """The places of the side's components: by its own variances, from the smallest up, or by its vectors."""
    if side.spectrum is not None and side.spectrum.width == side.width:
        yield np.argsort(np.argsort(-side.spectrum.values[0], kind="stable"))
    if side.width <= len(recomputed.loadings) and recomputed.is_whole:
        yield len(recomputed.loadings) - 1 - np.arange(side.width)
    for quantity, table in list(side.whole_tables.items())[:1]:
        basis = recomputed.table(quantity)
        if table.width == side.width <= basis.shape[1] and np.isfinite(table.lengths).all():
            cosines = np.nan_to_num(np.abs(table.values.T @ basis) / recomputed.lengths(quantity), posinf=0)
            cosines[:, recomputed.rank :] = 0  # Null components point anywhere.
            places = np.zeros(side.width, np.intp)
            for column in np.argsort(-cosines.max(axis=1) / table.lengths):
                places[column] = cosines[column].argmax()
                cosines[:, places[column]] = -1
            yield places


def _points_alike(side: Reported, recomputed: Recomputed, places: Positions) -> bool:
    """A quick look before the proof: each large vector must lie among the components with about its variance."""
    for quantity, table in list(side.tables.items())[:1]:
        basis, sdev = recomputed.table(quantity), recomputed.values()
        for column in np.argsort(places[: table.width])[:_GLANCED]:
            place = places[column]
            if place < basis.shape[1] and sdev[place] > _TINY * sdev[0] and table.relative_error[column] < _COARSE:
                near = np.flatnonzero(np.abs(sdev[: basis.shape[1]] / sdev[place] - 1) < _NEARLY_TIED)
                cosines = table.values[:, column] @ basis[:, near] / recomputed.lengths(quantity)[near]
                if not np.linalg.norm(cosines / table.lengths[column]) > ALIKE_COSINE:
                    return False
    return True


def _readings(side: Reported, recomputed: Recomputed, places: Positions, recipe: Recipe) -> list[Interpretation]:
    found, proofs = [], dict[bytes, Proof]()
    for factor, rarity, multiple in multiples_of(recipe, recomputed.n):
        fitting = []
        for quantity in side.quantities:
            fitting.append(
                [f for f in _sized_forms(side, quantity, recomputed, places, factor, recipe) if f.misfit <= 1]
            )
            if not fitting[-1]:
                break
        for forms in product(*fitting):
            choice = dict(zip(side.quantities, forms, strict=True))
            key = np.log(np.abs(np.concatenate([sized.factors for sized in forms]))).round(11) + 0.0
            proof = Proof(side, recomputed, places, {quantity: sized.factors for quantity, sized in choice.items()})
            rarities = rarity + sum(sized.form.rarity for sized in forms)
            found.append(
                Interpretation(_with_forms(multiple, choice), rarities, proofs.setdefault(key.tobytes(), proof))
            )
    return sorted(found, key=lambda reading: reading.rarity)


def _with_forms(recipe: Recipe, choice: dict[str, _SizedForm]) -> Recipe:
    fields: dict[str, Any] = {"variances" if q == "sdev" else q: sized.form for q, sized in choice.items()}
    return replace(recipe, **fields)


def multiples_of(recipe: Recipe, n: int) -> Iterator[tuple[float, float, Recipe]]:
    """The recipes whose table is a constant times this one's: that constant, the added rarity, and the recipe."""
    for variants in product(*(step.multiples() for step in recipe.steps)):
        factor, rarity = 1.0, 0.0
        for added, step, own in variants:
            factor, rarity = factor**step.degree * own, rarity + added
        steps = tuple(step for _, step, _ in variants)
        for added, scaling, own in recipe.scaling.multiples(n):
            if not isnan(total := factor**scaling.degree * own):
                yield total, rarity + added, replace(recipe, steps=steps, scaling=scaling)


def _sized_forms(
    side: Reported, quantity: str, recomputed: Recomputed, places: Positions, factor: float, recipe: Recipe
) -> Iterator[_SizedForm]:
    held = side.quantities[quantity]
    places = places[: held.width]
    terms = recomputed.terms(places, factor)
    lengths = recomputed.lengths(quantity, int(places.max()) + 1)
    large = (np.abs(terms.s) >= _LARGE * np.abs(terms.s).max()) & (places < len(lengths))
    lengths, reported = lengths[places[large]], held.lengths[large]
    condition = terms.sdev[0] / np.abs(terms.s[large])
    round_off = 100 * side.epsilon * (recomputed.offset / recomputed.sdev[0] + condition) * condition
    relative = (sqrt(side.epsilon) / 2 + round_off).clip(max=_MOST_SLACK)
    for form in FORMS[quantity]:
        if form.kind == "of-scores" and recipe.center == "mean":
            continue
        factors = np.broadcast_to(form.factor(terms) * (factor if quantity in ("sdev", "scores") else 1), len(places))
        expected = lengths * np.abs(factors[large])
        allowed = held.absolute_error[large] + relative * np.fmin(expected, 2 * reported) + 1e-300
        misfit = float((np.abs(reported - expected) / allowed).max()) if large.any() else np.inf
        yield _SizedForm(form, factors, np.inf if isnan(misfit) else misfit)
