"""The PCAs that a watcher saved."""

import pickle
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from pcaparity.errors import InputError
from pcaparity.io.formats.rfiles import read_r
from pcaparity.io.objects.r_matrices import matrix
from pcaparity.io.results.r_objects.finding import pcas_in
from pcaparity.io.results.r_objects.members import NotAPcaError
from pcaparity.result import PCAResult
from pcaparity.stats.table import SparseTable
from pcaparity.tracing.call import Table, WatchedCall, labelled_table
from pcaparity.tracing.running import ScriptError, last_lines


@dataclass(frozen=True)
class ScriptRun:
    """The PCAs of one script, in the order in which it made them. `notes` name those that were left alone."""

    calls: tuple[WatchedCall, ...]
    notes: tuple[str, ...]
    versions: Mapping[str, str]


def read_run(script: Path, folder: Path) -> ScriptRun:
    if failures := _lines(folder / "failures"):
        raise ScriptError(f"Could not record the PCA at {failures[0]}\nSave the fit, and use `pcaparity audit`.")
    if reasons := _lines(folder / "unwatched"):
        raise ScriptError(
            f"The workers of {script} cannot be watched, because {reasons[0]}. Their PCAs would be missed, so there "
            "is no verdict. Change that, or run the script without workers."
        )
    notes, calls = _lines(folder / "notes"), saved_calls(folder)
    if not calls:
        raise ScriptError(
            " ".join([f"{script} made no PCA with a function that is watched.", *notes[:3]]) + last_lines(folder)
        )
    version = _lines(folder / "version")
    return ScriptRun(calls, notes, {"r": version[0]} if version else {})


def saved_calls(folder: Path) -> tuple[WatchedCall, ...]:
    source = cache(lambda file: _source_lines(Path(file)))
    found = [*(_from_r(path) for path in sorted(folder.glob("pca-*.rds"))), *_from_python(folder)]
    return tuple(_with_code(_with_labels(call), last, source(call.file)) for call, last in found)


def _lines(path: Path) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_source_lines(path)))


def _source_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig", errors="replace").removesuffix("\n").split("\n")
    except OSError:
        return []


def _from_r(path: Path) -> tuple[WatchedCall, int]:
    """The call, and the last line of its statement."""
    saved = read_r(path)
    file, line, function = saved.first("file"), int(saved.first("first")), saved.first("name")
    try:
        (result,) = pcas_in(saved, "value").values()
    except (InputError, NotAPcaError, ValueError) as error:
        raise ScriptError(f"Could not read the result of {function} at {file}:{line}: {error}") from None
    table = None
    if saved["table"] is not None:
        layer = matrix(saved["table"], saved)
        table = labelled_table(layer.values, layer.rows, layer.columns)
    options = {name: saved["options"].first(name) for name in saved["options"]}
    call = WatchedCall(file, line, function, options, table, result, in_worker=saved.first("in_worker") == "TRUE")
    return call, int(saved.first("last"))


def _from_python(folder: Path) -> Iterator[tuple[WatchedCall, int]]:
    """The batches of one `partial_fit` are one PCA, of all their rows."""
    fits: list[list[WatchedCall]] = []
    by_estimator: dict[Any, list[WatchedCall]] = {}
    for path in sorted(folder.glob("*.pickle")):
        call, estimator = pickle.loads(path.read_bytes())
        batches = by_estimator.get(estimator) if estimator else None
        if batches is None or call.result.n_obs == call.table.shape[0]:
            fits.append(batches := [])
            by_estimator[estimator] = batches
        batches.append(call)
    for *earlier, last in fits:
        yield replace(last, table=_stacked([each.table for each in (*earlier, last)])) if earlier else last, last.line


def _stacked(tables: list[Any]) -> Table:
    if isinstance(tables[0], SparseTable):
        return labelled_table(sparse.vstack([table.csr for table in tables]), None, None)
    return pd.concat(tables, ignore_index=isinstance(tables[0].index, pd.RangeIndex))


def _with_labels(call: WatchedCall) -> WatchedCall:
    """A result that has lost its labels has those of its table."""
    result: PCAResult = call.result
    if call.table is None or result.other_readings:
        return call
    changes: dict[str, Any] = {}
    for name, labels in (("loadings", call.table.columns), ("scores", call.table.index)):
        held = getattr(result, name)
        if held is not None and isinstance(held.index, pd.RangeIndex) and len(held) == len(labels):
            changes[name] = held.set_axis(labels)
    if "loadings" in changes:
        changes |= {name: v.to_numpy() for name in ("center", "scale") if (v := getattr(result, name)) is not None}
    return replace(call, result=result.replace(**changes, whitened=result.whitened)) if changes else call


def _with_code(call: WatchedCall, last: int, source: list[str]) -> WatchedCall:
    """R knows only the statement. Of several lines, as in a pipe, take the one that names the function."""
    named = re.compile(rf"[^#]*\b{re.escape(call.function.rpartition(':')[2])}\b")
    lines = range(max(call.line, 1), min(last, len(source)) + 1)
    line = next((number for number in lines if named.match(source[number - 1])), call.line)
    return replace(call, line=line, code=source[line - 1].strip() if lines else "")
