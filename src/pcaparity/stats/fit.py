"""What every fitted PCA can do."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pcaparity.display import Displayed
from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, column_norms
from pcaparity.result import PCAResult, Route, component_names
from pcaparity.stats.data import Data, NaAction, Projection, complete_cases, is_complete
from pcaparity.stats.names import make_names
from pcaparity.stats.options import needs_matching, whole_number
from pcaparity.stats.printing import format_matrix
from pcaparity.stats.stream import Stream
from pcaparity.stats.table import InputTable, SparseTable, as_table, is_dask
from pcaparity.text import count, listing
from pcaparity.tools import Tool

_CONSTANT = 1e-15  # of the first sdev. A variable with a smaller sd is lost in the round-off of the loadings
_UNSEEN_SHARE = 1e-14  # of the variance: round-off in the sum of the shares


@dataclass(frozen=True)
class HeldScores:
    """With na_action="exclude", `analysed` says which of the rows were; the others are NaN."""

    values: Floats
    rows: pd.Index | None
    analysed: Any = None


@dataclass(frozen=True)
class LazyScores:
    """The Stream or Dask collection from which scores are computed when they are asked for."""

    source: Any
    na_action: NaAction


def scores_of(data: Data, projection: Projection, known: Floats | None = None) -> HeldScores | LazyScores:
    if data.table is None:
        return LazyScores(data.source, data.na_action)
    if data.na_action == "exclude" and data.table is not data.source:
        return HeldScores(projection(data.source.matrix), data.source.rows, is_complete(data.source))
    return HeldScores(projection(data.table.matrix) if known is None else known, data.table.rows)


@dataclass(frozen=True, repr=False)
class Importance(Displayed):
    """R's `summary` of a PCA. `importance` has the rows that R prints."""

    importance: pd.DataFrame
    title: str
    digits: int
    shown: int | None = None

    def __repr__(self) -> str:
        return f"{self.title}\n{format_matrix(self.importance.iloc[:, : self.shown], digits=self.digits)}"


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Displayed):
    """A fitted PCA. Its labelled tables are built on first use, around read-only arrays."""

    _sdev: Floats
    _projection: Projection
    _variables: pd.Index | None
    _scores: HeldScores | LazyScores | None
    n_obs: int | None
    # `variable_sdev`, for a fit that does not keep all its loadings.
    _spreads: Floats | None = field(default=None, kw_only=True)

    route: ClassVar[Route]
    _function: ClassVar[Tool]
    _prefix: ClassVar[str] = "PC"

    def __post_init__(self) -> None:
        scores = self._scores.values if isinstance(self._scores, HeldScores) else None
        for array in (self._sdev, scores, *vars(self._projection).values()):
            if array is not None:
                array.flags.writeable = False

    @cached_property
    def sdev(self) -> pd.Series:
        """The standard deviation of every component that was computed, kept or not."""
        return self._by_component(np.maximum(self._sdev, 0.0), "sdev")

    @cached_property
    def variances(self) -> pd.Series:
        with np.errstate(over="ignore"):
            return self._by_component(self._sdev * np.abs(self._sdev), "variances")

    @cached_property
    def proportions(self) -> pd.Series:
        """Each component's share of all the variance."""
        with np.errstate(invalid="ignore"):
            return self._by_component(self._shares(), "proportions")

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """The unit eigenvectors: variables in rows, components in columns."""
        return pd.DataFrame(self._projection.vectors, index=self._variables, columns=self._kept, copy=False)

    @cached_property
    def variable_sdev(self) -> Floats | None:
        """Each variable's sd after centring and scaling; None if the fit was saved without what tells it."""
        p, k = self._projection.vectors.shape
        if self._spreads is not None:
            return self._spreads
        shares = self.proportions.to_numpy()
        if not shares[:k].sum() < 1 - _UNSEEN_SHARE:
            return column_norms(self._coordinates().T)
        if self._projection.scale is not None and np.isclose(self._sdev[0], np.sqrt(p * shares[0]), rtol=1e-9):
            return np.ones(p)  # The total variance shows that the variables were scaled to 1.
        return None

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Each variable's correlation with each kept component; about the origin if the fit is not centred."""
        if self.variable_sdev is None:
            raise InputError(
                "This fit was saved without its later loadings, so the variables' own variances are not known. "
                "Save all components, or fit the table again."
            )
        coordinates, spreads = self._coordinates(), self.variable_sdev[:, None]
        varies = spreads > _CONSTANT * self._sdev[0]
        return self._by_loading(np.clip(coordinates / np.where(varies, spreads, np.nan), -1.0, 1.0))

    @cached_property
    def cos2(self) -> pd.DataFrame:
        """The share of each variable's variance that each kept component holds: its squared correlation."""
        return self._by_loading(self.correlations.to_numpy() ** 2)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """Each variable's share of each kept component, in percent: 100 times its squared loading."""
        return self._by_loading(100 * self._projection.vectors**2)

    @cached_property
    def center(self) -> pd.Series | None:
        """What was subtracted from each variable; None where R says FALSE."""
        return self._by_variable(self._projection.center, "center")

    @cached_property
    def scale(self) -> pd.Series | None:
        """What each variable was divided by; None where R says FALSE."""
        return self._by_variable(self._projection.scale, "scale")

    @cached_property
    def scores(self) -> Any:
        """The rows in the new coordinates: a data frame, a lazy collection for Dask data, or None if not asked for."""
        match self._scores:
            case HeldScores(values, rows):
                return self._score_frame(values, rows)
            case LazyScores(Stream()):
                if blocks := list(self.score_blocks()):
                    return pd.concat(blocks)
                raise InputError("The stream was empty when read again for the scores. Let it start anew each time.")
            case LazyScores(source, na_action):
                return self._project_lazily(source, omit=na_action == "omit")
        return None

    @property
    def has_row_labels(self) -> bool:
        """False if the rows came without an index, as from an array, so that the scores' index only counts them."""
        return not (isinstance(self._scores, HeldScores) and self._scores.rows is None)

    def score_blocks(self) -> Iterator[pd.DataFrame]:
        """The scores a block at a time, so that those of a stream need not fit in memory."""
        if isinstance(self._scores, LazyScores) and isinstance(self._scores.source, Stream):
            yield from self._project_lazily(self._scores.source, omit=self._scores.na_action == "omit")
        elif self._scores is not None:
            yield self.scores

    @cached_property
    def result(self) -> PCAResult:
        """The neutral record. It leaves out lazy scores, and the empty rows of na_action="exclude"."""
        scores = None
        if isinstance(held := self._scores, HeldScores):
            scores = self.scores if held.analysed is None else self.scores[held.analysed]
        return PCAResult(
            sdev=self._sdev,
            proportions=self.proportions if self._sdev.any() else None,
            loadings=self.loadings,
            scores=scores,
            center=self.center,
            scale=self.scale,
            n_obs=self.n_obs,
            route=self.route,
            tool=self._function,
            whitened=False,
        )

    def predict(self, newdata: Any = None) -> Any:
        """The scores of new rows. Columns are matched by name where both have names, as in R."""
        if newdata is None:
            if self._scores is None:
                raise InputError("This fit kept no scores. Give predict the data.")
            return self.scores
        if isinstance(newdata, Stream) or is_dask(newdata):
            return self._project_lazily(newdata, omit=False)
        return self._project(newdata)

    def variables_of(self, newdata: Any) -> InputTable:
        """The fit's variables out of new rows, in the fit's order."""
        return with_variables(newdata, self._variables, len(self._projection.vectors))

    def reconstruct(self, k: int | None = None, *, newdata: Any = None) -> pd.DataFrame:
        """The data, or `newdata`, in its own units, rebuilt from the first k components (default: all kept)."""
        center, scale, vectors = self._projection.center, self._projection.scale, self._projection.vectors
        k = vectors.shape[1] if k is None else whole_number("k", k, least=0)
        if k > vectors.shape[1]:
            raise InputError(f"k is {k}, but the fit kept {count(vectors.shape[1], 'component')}. Ask for no more.")
        scores = self.predict(newdata)
        if not isinstance(scores, pd.DataFrame):
            raise InputError("reconstruct needs the rows in memory. Give it some of them, as newdata=.")
        rebuilt = scores.to_numpy()[:, :k] @ (vectors[:, :k].T * (1.0 if scale is None else scale))
        if center is not None:
            rebuilt += center
        return pd.DataFrame(rebuilt, index=scores.index, columns=self._variables, copy=False)

    def summary(self) -> Importance:
        """Standard deviations, and shares of the variance."""
        return Importance(self._importance(), "Importance of components:", digits=7)

    def _shares(self) -> Floats:
        relative: Floats = self._sdev / np.abs(self._sdev).max()
        return relative * np.abs(relative) / float(relative @ np.abs(relative))  # type: ignore[no-any-return]

    def _importance(self) -> pd.DataFrame:
        rows = {
            "Standard deviation": self.sdev,
            "Proportion of Variance": self.proportions,
            "Cumulative Proportion": self.proportions.cumsum(),
        }
        return pd.DataFrame(rows).T

    @cached_property
    def _kept(self) -> pd.Index:
        return component_names(self._projection.vectors.shape[1], self._prefix)

    def _by_component(self, values: Floats, name: str) -> pd.Series:
        values.flags.writeable = False
        return pd.Series(values, index=component_names(len(values), self._prefix), name=name, copy=False)

    def _coordinates(self) -> Floats:
        return np.asarray(self._projection.vectors * self.sdev.to_numpy()[: len(self._kept)])

    def _by_loading(self, values: Floats) -> pd.DataFrame:
        values.flags.writeable = False
        return pd.DataFrame(values, index=self._variables, columns=self._kept, copy=False)

    def _by_variable(self, values: Floats | None, name: str) -> pd.Series | None:
        return None if values is None else pd.Series(values, index=self._variables, name=name, copy=False)

    def _score_frame(self, values: Floats, rows: pd.Index | None) -> pd.DataFrame:
        return pd.DataFrame(values, index=rows, columns=self._kept, copy=False)

    def _project(self, newdata: Any, *, omit: bool = False) -> pd.DataFrame:
        table = self.variables_of(newdata)
        if omit:
            table = complete_cases(table)
        with np.errstate(invalid="ignore"):
            return self._score_frame(self._projection(table.matrix), table.rows)

    def _project_lazily(self, source: Any, *, omit: bool) -> Any:
        model = replace(self, _scores=None)  # Workers need the model, not the data that it came from.
        if isinstance(source, Stream):
            return Stream(lambda: (model._project(block, omit=omit) for block in source))
        from pcaparity.stats.on_dask import map_rows

        return map_rows(source, lambda block: model._project(block, omit=omit), self._kept, keeps_rows=not omit)


def with_variables(newdata: Any, variables: pd.Index | None, width: int, *, called: str = "newdata") -> InputTable:
    """The fit's variables out of new data, in the fit's order. Messages name it as it is `called`."""
    if isinstance(newdata, pd.Series) and width > 1:
        newdata = newdata.to_frame().T
    columns = getattr(newdata, "columns", None)
    if variables is not None and columns is not None and needs_matching(pd.Index(columns), variables):
        names = _matching_columns(pd.Index(columns), variables, called)
        if isinstance(newdata, SparseTable):
            newdata = SparseTable(newdata.csr[:, newdata.columns.get_indexer_for(names)], newdata.index, variables)
        else:
            newdata = newdata[names]
    table = as_table(newdata)
    if table.shape[1] != width:
        raise InputError(
            f"{called} has {count(table.shape[1], 'column')}, but the fit has {count(width, 'variable')}. "
            "Give one row an observation, with the same variables."
        )
    return table


def _matching_columns(columns: pd.Index, variables: pd.Index, called: str) -> list[object]:
    repeated = [*variables[variables.duplicated()], *columns[columns.duplicated()].intersection(variables)]
    if repeated:
        raise InputError(f"Columns are matched by name, but {listing(repeated)} stands twice. Make the names unique.")
    # A fit read from R knows "HLA-A" as "HLA.A".
    names = list(map(str, columns))
    known = dict(zip([*make_names(names), *names, *columns], [*columns] * 3, strict=True))
    missing = [name for name in variables if name not in known and str(name) not in known]
    if missing:
        raise InputError(f"{called} lacks {count(len(missing), 'column')} of the fit: {listing(missing)}. Add them.")
    return [known[name if name in known else str(name)] for name in variables]
