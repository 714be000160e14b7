"""From a watched Python call to its table and its result."""

import os
import pickle
import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pcaparity.io.choice import Choice
from pcaparity.io.results.memory.annotated import from_anndata
from pcaparity.io.results.memory.preprocessing import Columns, after, kinds_of, steps_of
from pcaparity.io.results.r_objects.decompositions import of_singular_vectors
from pcaparity.io.results.reading import as_result
from pcaparity.result import PCAResult
from pcaparity.stats.stream import Stream
from pcaparity.stats.table import SparseTable, as_table, is_anndata, is_dask
from pcaparity.tracing.call import Table, WatchedCall, labelled_table
from pcaparity.tracing.watchers.functions import Watched

_SAME_MATRIX = 1e-6  # relative to the largest cell, which covers float32
_moments: deque[tuple[Any, Table]] = deque(maxlen=8)  # the latest covariance matrices, each with its table

Found = tuple[Table | None, PCAResult] | None


@dataclass(frozen=True)
class Seen:
    """A call that has begun. Its table is a copy, since the call may overwrite the script's."""

    watched: Watched
    arguments: Mapping[str, Any]
    table: Table | None

    @classmethod
    def before(cls, watched: Watched, arguments: Mapping[str, Any], libraries: Sequence[FrameType]) -> Seen:
        data = arguments.get(watched.data)
        if watched.reader == "scanpy" and is_anndata(data):
            return cls(watched, arguments, None)  # Which genes count is known only afterwards.
        if watched.by_hand and not _is_real_matrix(data):
            return cls(watched, arguments, None)
        return cls(watched, arguments, _with_labels_of_pipeline(_copy(data), arguments.get("self"), libraries))

    def save(self, value: Any, folder: Path, file: str, line: int, *, in_worker: bool) -> None:
        if found := getattr(self, f"_{self.watched.reader}")(value):
            table, result = found
            fitted: Any = self.arguments.get("self")
            options = fitted.get_params(deep=False) if hasattr(fitted, "get_params") else self.arguments
            shown = {name: str(v) for name, v in options.items() if isinstance(v, str | int | float | np.number)}
            call = WatchedCall(file, line, self.watched.name, shown, table, result, in_worker=in_worker)
            is_batch = self.watched.reader == "batch"
            with (folder / f"{time.time_ns():020}-{os.getpid()}-{id(call)}.pickle").open("wb") as saved:
                pickle.dump((call, (os.getpid(), id(fitted)) if is_batch else None), saved, protocol=5)

    def _estimator(self, value: Any) -> Found:
        fitted = self.arguments["self"]
        result, table = as_result(fitted), self.table
        if result.scores is None and value is not fitted and value is not None:
            rows = None if table is None else table.index
            result = result.replace(scores=pd.DataFrame(np.asarray(value), index=rows), whitened=result.whitened)
        if self.watched.name == "prince.PCA" and isinstance(table, pd.DataFrame) and result.loadings is not None:
            table = table.drop(columns=self.arguments.get("supplementary_columns") or [], errors="ignore")
        return table, result

    _batch = _estimator

    def _fit(self, value: Any) -> Found:
        covariance = self.arguments.get("covmat")
        is_from_covariance = self.table is None and _is_real_matrix(covariance)
        return _table_behind(np.asarray(covariance)) if is_from_covariance else self.table, value.result

    def _scanpy(self, value: Any) -> Found:
        data = self.arguments["data"]
        if not is_anndata(data):
            scores, *rest = value if isinstance(value, tuple) else (value,)
            parts = dict(zip(("components", "proportions", "variances"), rest, strict=False))
            return self.table, PCAResult(scores=scores, tool="scanpy.pca", whitened=False, **parts)
        data = data if value is None else value
        result = from_anndata(data, Choice(self.arguments.get("key_added") or "X_pca")).replace(unchecked=())
        assert result.loadings is not None
        genes = result.loadings.index
        values = data.layers[layer] if (layer := self.arguments.get("layer")) else data.X
        chosen = data.var_names.isin(genes)
        if chosen.sum() > len(genes):  # A name stands twice, and only one of its genes was analysed.
            chosen &= np.nan_to_num(data.varm[self.arguments.get("key_added") or "PCs"]).any(axis=1)
        if is_dask(values) or data.isbacked or chosen.sum() != len(genes):
            return None, result
        return labelled_table(values[:, chosen], data.obs_names, genes), result

    def _moments(self, value: Any) -> Found:
        if isinstance(self.table, pd.DataFrame) and self.arguments.get("y") is None:
            is_by_row = self.watched.name.startswith("numpy") and self.arguments.get("rowvar", True)
            _moments.appendleft((np.array(value), self.table.T if is_by_row else self.table))
        return None

    def _eigen(self, value: Any) -> Found:
        """In the order of falling variance, into which the script has yet to sort them."""
        square = self.table
        if not isinstance(square, pd.DataFrame) or not _is_symmetric(square) or self.arguments.get("b") is not None:
            return None
        if hasattr(value, "vectors"):
            value = value.values, value.vectors
        values, vectors = value[:2] if isinstance(value, tuple) else (value, None)
        values, table = np.asarray(values).real, _table_behind(square.to_numpy())
        if table is None and values.min() < -_SAME_MATRIX * values.max():
            return None
        order = np.argsort(-values, kind="stable")
        loadings = None if vectors is None else pd.DataFrame(np.asarray(vectors).real[:, order], index=square.columns)
        return table, PCAResult(variances=values[order], loadings=loadings, route="eigen")

    def _svd(self, value: Any) -> Found:
        if not isinstance(self.table, pd.DataFrame) or not isinstance(value, tuple):
            return None
        u, d, vt = map(np.asarray, value)
        if _is_symmetric(self.table):
            return self._eigen((d, vt.T))
        by_row, by_column = pd.DataFrame(u[:, : len(d)]), pd.DataFrame(vt[: len(d)].T)
        return self.table, of_singular_vectors(d, by_row, by_column, {"route": "svd"})


def _is_real_matrix(data: Any) -> bool:
    if isinstance(data, pd.DataFrame):
        return bool(min(data.shape) > 1)
    array = np.asarray(data) if isinstance(data, np.ndarray | list) else np.empty(0)
    return array.ndim == 2 and min(array.shape) > 1 and array.dtype.kind in "biuf"


def _copy(data: Any) -> Table | None:
    """None for data that is not in memory."""
    if data is None or isinstance(data, Stream) or is_dask(data):
        return None
    if isinstance(data, pd.DataFrame):
        return data.infer_objects().select_dtypes(["number", "bool"]).copy()
    if sparse.issparse(data):
        return labelled_table(data.copy(), None, None)
    if isinstance(data, SparseTable):
        return replace(data, csr=data.csr.copy())
    return pd.DataFrame(np.array(data)) if _is_real_matrix(data) else as_table(data).frame().copy()


def _with_labels_of_pipeline(table: Table | None, step: Any, libraries: Sequence[FrameType]) -> Table | None:
    """A pipeline's earlier steps drop the labels of the frame that it was given."""
    for frame in reversed(libraries):
        pipeline, given = frame.f_locals.get("self"), frame.f_locals.get("X")
        if "sklearn.Pipeline" not in kinds_of(pipeline) or not isinstance(given, pd.DataFrame):
            continue
        steps = list(steps_of(pipeline))
        if isinstance(table, pd.DataFrame) and step in steps and len(given) == len(table):
            names = after(steps[: steps.index(step)], Columns(given.columns.to_numpy())).names
            return labelled_table(table.to_numpy(), given.index, names)
    return table


def _is_symmetric(table: pd.DataFrame) -> bool:
    return _are_multiples(table.to_numpy(), table.to_numpy().T)


def _table_behind(square: Any) -> Table | None:
    return next((table for known, table in _moments if _are_multiples(known, square)), None)


def _are_multiples(a: Any, b: Any) -> bool:
    return a.shape == b.shape and bool(np.abs(a / np.abs(a).max() - b / np.abs(b).max()).max() < _SAME_MATRIX)
