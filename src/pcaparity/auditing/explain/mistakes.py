"""Common mistakes made after a PCA. They are no recipes, since what they leave is not a PCA, but they can be named."""

from collections.abc import Iterator

import numpy as np

from pcaparity.auditing.explain.wording import components
from pcaparity.auditing.proof.proof import Proof
from pcaparity.auditing.reported import TABLES
from pcaparity.numerics.blocks import Floats

_CHECKED = 3  # components


def mistakes(name: str, proof: Proof) -> Iterator[str]:
    """What turns the recipe's tables into those of a result that failed its `proof`, if something simple does."""
    signs = {}
    for quantity in TABLES:
        if (table := getattr(proof.as_prcomp, quantity)) is None:
            continue
        k = min(_CHECKED, table.shape[1], proof.recomputed.rank)
        held, right = table.to_numpy()[:, :k], proof.recomputed.whole(quantity)[:, :k]
        rounding = proof.as_prcomp.rounding.get(quantity, np.zeros((1, k)))[:, :k].max(axis=0)
        allowed = 2 * rounding + 10 * np.sqrt(proof.side.epsilon) * np.abs(right).max(axis=0)
        if (found := _signs(held, right, allowed)).all():
            signs[quantity] = found
    if len(signs) == 2 and len(odd := np.flatnonzero([a != b for a, b in zip(*signs.values(), strict=False)])):
        yield f"{name} has {components(odd)} negated in its loadings or its scores, but not in both."


def _signs(held: Floats, right: Floats, allowed: Floats) -> Floats:
    """For each column, the sign that makes the two agree, or 0."""
    signs = np.sign((held * right).sum(axis=0))
    return np.where((np.abs(held - signs * right) <= allowed).all(axis=0), signs, 0.0)
