"""Everything that `pcaparity pca` says about a fit, from one pass over its scores."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import norm

from pcaparity.exploration.batches import BatchTest
from pcaparity.exploration.components import Components, components_of
from pcaparity.exploration.effect import BatchEffect
from pcaparity.exploration.outliers import OutlierSearch, components_reaching, new_outliers
from pcaparity.exploration.outlying import NewOutliers, Outliers
from pcaparity.exploration.sample import Sample, Sampler
from pcaparity.progress import progress
from pcaparity.result import PCAResult
from pcaparity.stats.fit import Importance
from pcaparity.stats.prcomp import Prcomp

_DOMINANT_SHARE = 0.9
_LEADING_COMPONENTS, _HEAVIEST_VARIABLES = 5, 5


@dataclass(frozen=True)
class Reconstruction:
    """What `rank` components leave out: its share of the variance, and its root mean square over the cells."""

    rank: int
    share: float
    rms: float


@dataclass(frozen=True, eq=False)
class Overview:
    """`reaching` maps a percentage to the components needed; `kaiser` counts eigenvalues above 1, if scaled.

    `not_computed` counts the components that the fit left out. A count that would need them is None.
    """

    components: Components
    summary: Importance
    scaled: bool
    not_computed: int
    reaching: Mapping[int, int | None]
    kaiser: int | None
    heaviest: Mapping[str, pd.Series]
    reconstruction: Reconstruction
    dominant: tuple[Hashable, float] | None
    outliers: Outliers
    batch: BatchEffect | None
    sample: Sample
    color: Hashable | None
    new: NewOutliers | None

    def to_dict(self) -> dict[str, Any]:
        known = self.components
        return {
            "sdev": known.sdev.tolist(),
            "proportions": known.shares.tolist(),
            "components_not_computed": self.not_computed,
            "null_components": int(known.null.sum()),
            "components_for_percent": {str(percent): needed for percent, needed in self.reaching.items()},
            "kaiser": self.kaiser,
            "heaviest_variables": {
                component: [{"variable": str(name), "loading": value} for name, value in loadings.items()]
                for component, loadings in self.heaviest.items()
            },
            "reconstruction": asdict(self.reconstruction),
            "dominant_variable": self.dominant and {"variable": str(self.dominant[0]), "share": self.dominant[1]},
            "outliers": self.outliers.to_dict(),
            "batch_effect": self.batch and self.batch.to_dict() | {"variables": _records(self.batch.variables)},
            "new": self.new and self.new.to_dict(),
        }


def _records(variables: pd.DataFrame) -> list[dict[str, Any]]:
    rows = zip(variables.index, variables.to_dict("records"), strict=True)
    return [
        {"variable": str(name), **cells, "batch": None if pd.isna(cells["batch"]) else str(cells["batch"])}
        for name, cells in rows
    ]


def explore(
    fit: Any,
    *,
    rank: int | None = None,
    group: pd.Series | None = None,
    adjust: Sequence[pd.Series] = (),
    color: pd.Series | None = None,
    data: Any = None,
    newdata: Any = None,
) -> Overview:
    """Look over a fit of all components, or of the leading ones. Labels are in the order of its rows.

    `data` is the table that was fitted, and `newdata` holds rows to judge against it.
    """
    known = components_of(fit)
    result, loadings = known.result, known.result.loadings
    assert loadings is not None
    known.require_variation()
    search = OutlierSearch(known, rank=rank)
    test = None if group is None else BatchTest(known, group, list(adjust), rank, data)
    sampler = Sampler(known)
    with progress("Examining the scores", known.n_rows) as advance:
        for block in known.blocks():
            standardised = known.standardised(block)
            sampler.add(block, search.add(block.index, standardised))
            if test:
                test.add(standardised)
            advance(len(block))
    outliers = search.result()
    batch = test.result() if test else None
    leading = loadings.columns[known.scored[:rank][:_LEADING_COMPONENTS]]
    leading = leading.union(batch.most_tied if batch else [], sort=False)
    scaled = result.scale is not None
    not_computed = max(0, min(known.n_rows, len(loadings)) - len(known.sdev))
    unseen = max(0.0, 1 - float(known.shares.sum())) if not_computed else 0.0
    above_one = known.sdev > 1 + 1e-12
    return Overview(
        components=known,
        summary=Prcomp.from_result(result.replace(loadings=loadings.iloc[:, :rank], scores=None)).summary(),
        scaled=scaled,
        not_computed=not_computed,
        reaching={
            goal: components_reaching(known, goal / 100) if 1 - unseen >= goal / 100 else None for goal in (80, 90)
        },
        kaiser=int(above_one.sum()) if scaled and not (not_computed and above_one.all()) else None,
        heaviest={name: _heaviest(loadings[name]) for name in leading},
        reconstruction=_reconstruction(known, outliers.rank, len(loadings), unseen),
        dominant=dominant_variable(result),
        outliers=outliers,
        batch=batch,
        sample=sampler.result(outliers.positions, [labels for labels in (group, *adjust, color) if labels is not None]),
        color=None if color is None else color.name,
        new=None if newdata is None else new_outliers(fit, newdata, rank=rank, training=outliers),
    )


def dominant_variable(result: PCAResult) -> tuple[Hashable, float] | None:
    """The variable that, unscaled, has over 90% of the variance, with its share. Needs every component's loadings."""
    loadings = result.loadings
    if result.scale is not None or loadings is None or len(loadings) < 2:
        return None
    shares = loadings.to_numpy() ** 2 @ components_of(result).shares[: loadings.shape[1]]
    return (loadings.index[shares.argmax()], float(shares.max())) if shares.max() > _DOMINANT_SHARE else None


def _heaviest(loadings: pd.Series) -> pd.Series:
    return loadings.iloc[np.argsort(-np.abs(loadings.to_numpy()), kind="stable")[:_HEAVIEST_VARIABLES]]


def _reconstruction(known: Components, rank: int, variables: int, unseen: float) -> Reconstruction:
    """`unseen` is the share of the components that were not computed."""
    left_over, rows = known.scored[rank:], known.n_rows
    rms = norm([*known.sdev[left_over], known.sdev[0] * np.sqrt(unseen / known.shares[0])]) * np.sqrt(
        (rows - 1) / rows / variables
    )
    return Reconstruction(rank, float(known.shares[left_over].sum() + unseen), float(rms))
