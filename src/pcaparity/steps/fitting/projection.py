"""Scores taken as the data times the loadings, without removing the centre that the PCA removed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcaparity.steps.clues import Clues
from pcaparity.steps.code import CodePair
from pcaparity.steps.prepared import Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Aspect, Step

_OFF_CENTRE = 1e-3  # of the scores' root mean square


@dataclass(frozen=True)
class UncentredScores(Step):
    """Without `scaled`, the PCA's scale was passed over too."""

    scaled: bool = True

    cause = "projection"
    omitted = "projected the centred data"
    rarity = 0.9
    changes = Aspect.NOTHING
    depends = Aspect.NOTHING

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        if (scores := clues.scores_of(x)) is not None:
            is_off = np.abs(scores.values.sum(axis=0)) > _OFF_CENTRE * scores.lengths * np.sqrt(len(x.rows))
            if is_off[0] or is_off[1:2].any():
                yield from [(0.0, cls()), (0.2 if clues.loadings else 1.0, cls(scaled=False))]
        elif clues.shown_rows(x) is not None:
            yield from [(0.5, cls()), (1.2, cls(scaled=False))]

    def apply(self, x: Prepared) -> Prepared | None:
        if (
            x.standardized
            or x.pairwise is not None
            or x.projection != "centred"
            or (x.weights is not None and x.weights.all())
        ):
            return None
        return replace(x, projection="scaled" if self.scaled else "raw")

    def describe(self, x: Prepared) -> str:
        return f"took its scores without removing the centre{'' if self.scaled else ' or scaling'}"

    def code(self, x: Prepared) -> Iterable[CodePair]:
        return ()

    def after_code(self, x: Prepared, scaling: Scaling) -> list[CodePair]:
        is_scaled = self.scaled and scaling.scale != "none"
        python, r = ("(x / fit.scale)", "scale(x, FALSE, fit$scale)") if is_scaled else ("x", "x")
        scored = f"fit = fit.result.replace(scores={python} @ fit.loadings.to_numpy())"
        return [CodePair(scored, f"fit$x <- {r} %*% fit$rotation")]
