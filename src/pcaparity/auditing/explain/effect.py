"""How much two different analyses differ, whatever form they were reported in."""

from dataclasses import dataclass
from math import floor

import numpy as np

from pcaparity.auditing.explain.evidence import Solved
from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import ALIKE_CORRELATION, ALIKE_SHARE
from pcaparity.numerics.blocks import Floats, column_norms

_LEADING = 3  # components, which are the ones that people plot and interpret


@dataclass(frozen=True, eq=False)
class Effect:
    """For the leading components: each side's shares of the variance, and how the sides' scores correlate."""

    shares: tuple[Floats, Floats]
    correlations: Floats | None
    text: str

    @property
    def is_small(self) -> bool:
        alike = self.correlations is not None and (self.correlations >= ALIKE_CORRELATION).all()
        return bool(alike and (np.abs(self.shares[0] - self.shares[1]) <= ALIKE_SHARE).all())


def effect(a: Solved, b: Solved) -> Effect:
    k = min(_LEADING, *(min(side.solution.side.width, side.solution.exact.rank) for side in (a, b)))
    (shares_a, scores_a), (shares_b, scores_b) = _leading(a.solution, k), _leading(b.solution, k)
    is_rearranged = a.solution.recipe.is_rearranged or b.solution.recipe.is_rearranged
    first, prefix = ("Component 1", "component ") if is_rearranged else ("PC1", "PC")
    text = f"{first} holds {shares_a[0]:.1%} of the variance in {a.name} and {shares_b[0]:.1%} in {b.name}"
    x, y = a.solution.table, b.solution.table
    in_a, in_b = Lines.rows(x).shared_with(Lines.rows(y))
    correlations = None
    if len(in_a) > 2 and x.transposed == y.transposed:
        correlations = np.nan_to_num(np.abs((_unit(scores_a[in_a]) * _unit(scores_b[in_b])).sum(axis=0)))
        text += f", and the two sides' scores on it correlate at {_rounded_down(correlations[0])}"
        if k > 1 and (worst := int(correlations.argmin())):
            text += f"; on {prefix}{worst + 1} they correlate at {_rounded_down(correlations[worst])}"
    return Effect((shares_a, shares_b), correlations, f"{text}.")


def _leading(solution: Solution, k: int) -> tuple[Floats, Floats]:
    """The shares and the scores of the first k components that the side reports, rotated as it rotated them."""
    exact, rotation = solution.exact, solution.recipe.rotation
    if rotation is None or rotation.matrix is None:
        places = np.sort(solution.proof.places)[:k].clip(max=len(exact.sdev) - 1)
        return (exact.sdev[places] / exact.total) ** 2, exact.scores[:, places]
    sdev, matrix = exact.sdev[: len(rotation.matrix)], rotation.matrix[:, :k]
    scores = exact.scores[:, : len(sdev)] / (sdev if rotation.weighted else 1.0)
    return (sdev / exact.total) ** 2 @ matrix**2, scores @ np.linalg.inv(rotation.matrix).T[:, :k]


def _unit(scores: Floats) -> Floats:
    centred = scores - scores.mean(axis=0)
    return np.asarray(centred / column_norms(centred))


def _rounded_down(correlation: float) -> str:
    """So that only identical scores show as 1."""
    return f"{floor(correlation * 1e4 + 1e-9) / 1e4:.4f}"
