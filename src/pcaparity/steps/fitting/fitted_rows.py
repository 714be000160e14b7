"""Learning the PCA, and every later statistic, from some rows only, and scoring the others with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcaparity.steps import regression
from pcaparity.steps.clues import Clues, Rounded
from pcaparity.steps.code import CodePair, assign, membership
from pcaparity.steps.names import named
from pcaparity.steps.prepared import Mask, Positions, Prepared
from pcaparity.steps.scaling import Scaling, sd_code
from pcaparity.steps.selection.subsets import SEEDS, USUAL_SEEDS, groups, training_order
from pcaparity.steps.step import Aspect, Step
from pcaparity.text import count

_ZERO_MEAN = 1e-5  # of the scores' sd. The scores of the rows that were learnt from have the mean zero.
_LEAST_ROWS = 3
_MOST_SHUFFLED = 20_000  # rows, up to which all the seeds are tried


@dataclass(frozen=True)
class FittedRows(Step):
    """`train` are positions in the data. With `separately`, the other rows got a centre and a scale of their own."""

    train: frozenset[int]
    separately: bool = False

    cause = "fitted-rows"
    omitted = "fitted the PCA to the {rows} that it used"
    rarity = 0.4
    changes = Aspect.ROWS
    depends = Aspect.NOTHING
    can_come_earlier = False

    @classmethod
    def propose(cls, x: Prepared, clues: Clues) -> Iterator[tuple[float, Self]]:
        masks: list[tuple[float, Mask]] = []
        if (scores := clues.scores_of(x)) is not None:
            masks += [
                (0.0, mask) for mask in _centred_subsets(x, scores.take(np.s_[:, : regression.COMPONENTS]), clues)
            ]
        elif (shown := clues.shown_rows(x)) is not None:
            unscored = ~np.isin(np.arange(len(x.rows)), shown)
            yield 0.9, cls(frozenset(x.rows[unscored].tolist()), separately=True)
            masks += [(0.3, unscored), *((1.2, mask) for mask in groups(x))]
            masks += [(1.2, np.arange(len(x.rows)) < clues.n_obs)] if clues.n_obs else []
        yield from ((rarity, cls(frozenset(x.rows[mask].tolist()))) for rarity, mask in masks)

    def apply(self, x: Prepared) -> Prepared | None:
        train = self._marks(x)
        if not _LEAST_ROWS <= train.sum() < len(train) - self.separately:
            return None
        return replace(x, weights=train.astype(float), projection="separately" if self.separately else "centred")

    def describe(self, x: Prepared) -> str:
        train = x.rows[self._marks(x)]
        used = f"{len(train):,} of {count(len(x.rows), 'row')} ({named(x.row_names, train, 'row')})"
        own = ", centred and scaled on their own" * self.separately
        return f"fitted the PCA to {used} and projected the others{own}"

    def code(self, x: Prepared) -> Iterator[CodePair]:
        marks = membership(x, np.flatnonzero(self._marks(x)), rows=True)
        yield assign("train", marks.python, marks.r)

    def pca_code(self, x: Prepared, scaling: Scaling) -> list[CodePair]:
        return scaling.code(x, CodePair("x[train]", "x[train, , drop = FALSE]"))

    def after_code(self, x: Prepared, scaling: Scaling) -> list[CodePair]:
        if x.projection == "centred":
            return [CodePair("fit = fit.result.replace(scores=fit.predict(x))", "fit$x <- predict(fit, x)")]
        if not self.separately:
            return []
        is_scaled = scaling.scale == "sd"
        lines = [CodePair("z = x.copy()", "z <- x")]
        for python, r in (("train", "train"), ("~train", "!train")):
            sd = sd_code(CodePair(f"x[{python}]", f"x[{r}, , drop = FALSE]"), scaling.ddof)
            lines.append(
                CodePair(
                    f"z[{python}] = (x[{python}] - x[{python}].mean()){f' / {sd.python}' * is_scaled}",
                    f"z[{r}, ] <- scale(x[{r}, , drop = FALSE], scale = {sd.r if is_scaled else 'FALSE'})",
                )
            )
        return [
            *lines,
            CodePair("fit = fit.result.replace(scores=z @ fit.loadings.to_numpy())", "fit$x <- z %*% fit$rotation"),
        ]

    def _marks(self, x: Prepared) -> Mask:
        return np.isin(x.rows, list(self.train))


def _centred_subsets(x: Prepared, scores: Rounded, clues: Clues) -> Iterator[Mask]:
    """The groups, the first or last lines, and the training rows of a seeded split, whose scores have the mean zero."""
    n = len(x.rows)

    def are_centred(sums: np.ndarray, sizes: np.ndarray) -> Mask:
        allowed = scores.bounds.max(axis=0) + _ZERO_MEAN * scores.lengths / np.sqrt(n)
        return np.asarray((np.abs(sums) <= np.multiply.outer(sizes, allowed)).all(axis=-1))

    if are_centred(scores.values.sum(axis=0), np.array(n)):
        return
    yield from (mask for mask in groups(x) if are_centred(scores.values[mask].sum(axis=0), np.array(mask.sum())))
    orders: list[Positions] = [np.arange(n), np.arange(n)[::-1]]
    orders += [] if clues.listed is None else [clues.listed, clues.listed[::-1]]
    seeds = SEEDS if n <= _MOST_SHUFFLED else USUAL_SEEDS
    clues.spend(10 * len(seeds) * scores.values.size)
    for order, least in [*((order, 1) for order in orders), *((training_order(n, seed), n // 2) for seed in seeds)]:
        sizes = np.flatnonzero(are_centred(np.cumsum(scores.values[order], axis=0), np.arange(1, n + 1))) + 1
        yield from (np.isin(np.arange(n), order[:size]) for size in sizes[sizes >= least][-3:])
