"""Common mistakes made after a PCA. They are no recipes, since what they leave is not a PCA, but they can be named."""

from collections.abc import Iterator

import numpy as np

from pcaparity.auditing.proof import Proof
from pcaparity.auditing.side import VECTORS
from pcaparity.auditing.wording import components
from pcaparity.numerics.blocks import Floats

_CHECKED = 3  # components


def slip(name: str, proof: Proof) -> str | None:
    """What turns the recipe's tables into those of a result that failed its `proof`, if something simple does."""
    return next(_slips(name, proof), None)


def _slips(name: str, proof: Proof) -> Iterator[str]:
    signs = {}
    for quantity in VECTORS:
        if (table := getattr(proof.canonical, quantity)) is None:
            continue
        k = min(_CHECKED, table.shape[1], proof.reference.rank)
        told, right = table.to_numpy()[:, :k], proof.reference.vectors(quantity)[:, :k]
        rounding = proof.canonical.rounding.get(quantity, np.zeros((1, k)))[:, :k].max(axis=0)
        allowed = 2 * rounding + 10 * np.sqrt(proof.side.epsilon) * np.abs(right).max(axis=0)
        if (found := _signs(told, right, allowed)).all():
            signs[quantity] = found
        elif _signs(np.sort(np.abs(told), axis=0), np.sort(np.abs(right), axis=0), allowed).all():
            if not _signs(np.abs(told), np.abs(right), allowed).all():
                yield f"{name}'s {quantity} have the right numbers on other lines: look for a sort without labels."
        elif quantity == "scores" and _signs(told - told.mean(axis=0), right, allowed).all():
            yield f"{name}'s scores are only shifted, as when the data is projected without its means removed."
    if len(signs) == 2 and len(odd := np.flatnonzero([a != b for a, b in zip(*signs.values(), strict=False)])):
        yield f"{name} has {components(odd)} negated in its loadings or its scores, but not in both."


def _signs(told: Floats, right: Floats, allowed: Floats) -> Floats:
    """For each column, the sign that makes the two agree, or 0."""
    signs = np.sign((told * right).sum(axis=0))
    return np.where((np.abs(told - signs * right) <= allowed).all(axis=0), signs, 0.0)
