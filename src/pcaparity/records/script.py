"""A user's own R script as a question: running it, and telling whether a record still answers it."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pcaparity.bridge.wire import Wire, to_wire
from pcaparity.errors import InputError
from pcaparity.io.formats.rfiles import RObject, read_r
from pcaparity.io.results.r_objects.finding import pcas_in
from pcaparity.records.script_record import QUANTITIES, SETTINGS, ScriptQuestion, ScriptRecord
from pcaparity.records.staleness import array_difference
from pcaparity.result import PCAResult, is_float32
from pcaparity.stats.table import as_table
from pcaparity.tracing.running import DEFAULT_TIMEOUT, ScriptError, is_r, watched_run
from pcaparity.tracing.saved import read_run, saved_calls


@dataclass(frozen=True, eq=False)
class Script:
    """A script as a test asks for it now. Of the files that it reads, those under `root` are part of the question."""

    path: Path
    named: str | None
    variables: Mapping[str, Any]
    root: Path

    @cached_property
    def question(self) -> ScriptQuestion:
        if not is_r(self.path) or not self.path.is_file():
            raise InputError(f"There is no R script {self.path}. Give the path of an .R file from the test's folder.")
        variables = {name: _plain(to_wire(value)) for name, value in sorted(self.variables.items())}
        return ScriptQuestion(self.path.name, _sha256(self.path), self.named, variables)

    def difference(self, record: ScriptRecord) -> str:
        """Why the record does not answer it, or ""."""
        then, now = record.question, self.question
        if then.call != now.call:
            return f"it answers {then.call}, but the test now asks {now.call}"
        if then.sha256 != now.sha256:
            return f"the script {now.name} has changed"
        for name, digest in record.files.items():
            if not (file := self.path.parent / name).is_file() or _sha256(file) != digest:
                return f"{name}, which the script reads, has changed or is gone"
        for name, value in now.variables.items():
            epsilon = float(np.finfo(np.float32 if is_float32(self.variables[name]) else np.float64).eps)
            if found := _difference(name, then.variables[name], value, epsilon):
                return found
        return ""

    def ask(self, r: str | None) -> ScriptRecord:
        """Run it in a fresh R, in its own folder."""
        try:
            return self._asked(r)
        except ScriptError as error:
            if self.path.parent.resolve() == self.root.resolve() or "cannot open" not in str(error):
                raise
            from_root = Path(os.path.relpath(self.path, self.root)).as_posix()
            raise ScriptError(
                f"{error}\nThe script ran in its own folder. If its paths start from the project's root, pin a script "
                f"in the root that holds only source({json.dumps(from_root, ensure_ascii=False)})."
            ) from None

    def _asked(self, r: str | None) -> ScriptRecord:
        question, home = self.question, self.path.parent
        pin = {"variables": dict(self.variables), "named": self.named}
        with watched_run(Path(self.path.name), r=r, timeout=DEFAULT_TIMEOUT, cwd=home, pin=pin) as folder:
            ending = read_r(folder / "ending.rds")
            if self.named is None:
                last = read_run(self.path, folder).calls[-1]
                if last.in_worker:
                    raise ScriptError(
                        f"{self.path.name} makes its last PCA in a worker, and workers finish in any order. "
                        "Name the variable that holds the fit."
                    )
                result, table = last.result, last.table
            else:
                result = self._named_result(ending)
                calls = reversed(saved_calls(folder))
                result, table = next(((c.result, c.table) for c in calls if _is_same(c.result, result)), (result, None))
        read = (Path(name) for name in sorted(ending["read"]))
        inside = (file for file in read if file.is_relative_to(self.root.resolve()) and file.is_file())
        files = {Path(os.path.relpath(file, home.resolve())).as_posix(): _sha256(file) for file in inside}
        answer = {name: part for name in QUANTITIES + SETTINGS if (part := getattr(result, name)) is not None}
        data = None if table is None else as_table(table).frame()
        return ScriptRecord(question, answer, data, files, ending["versions"].to_dict(), ending["packages"].to_dict())

    def _named_result(self, ending: RObject) -> PCAResult:
        found = pcas_in(ending, "named") if "named" in ending else {}
        if len(found) != 1:
            raise ScriptError(
                f"When {self.path.name} ends, its variable {self.named!r} does not hold one PCA. "
                "Name a variable that holds a fit, or give no name for the script's last PCA."
            )
        return next(iter(found.values()))


def _is_same(a: PCAResult, b: PCAResult) -> bool:
    pairs = ((getattr(a, name), getattr(b, name)) for name in QUANTITIES)
    return all(x is y or (x is not None and y is not None and np.array_equal(x, y, equal_nan=True)) for x, y in pairs)


def _sha256(path: Path) -> str:
    """Git may rewrite the ends of lines, which changes nothing for R."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _plain(value: Wire) -> Any:
    """An R value as JSON holds it. Numbers that are not finite are text."""
    if value is None:
        return None
    kind, content, attributes = value
    if kind == "list":
        content = [_plain(item) for item in content]
    elif kind != "character":
        numbers = np.frombuffer(content, dtype="f8" if kind == "double" else "i4").tolist()
        content = [number if np.isfinite(number) else str(number) for number in numbers]
    return {"type": kind, "values": content, "attributes": {name: _plain(each) for name, each in attributes.items()}}


def _difference(name: str, then: Any, now: Any, epsilon: float) -> str:
    if then == now:
        return ""
    if then is None or now is None or then["type"] != now["type"] or len(then["values"]) != len(now["values"]):
        return f"the type or the length of {name} has changed"
    attributes = now["attributes"]
    if then["attributes"] != attributes:
        return f"the names or the shape of {name} have changed"
    if now["type"] == "list":
        members = zip(attributes["names"]["values"], then["values"], now["values"], strict=True)
        return next(filter(None, (_difference(f"{name}${key}", a, b, epsilon) for key, a, b in members)), "")
    if now["type"] != "double":
        return f"the values of {name} have changed"
    rows = attributes["dim"]["values"][0] if "dim" in attributes else len(now["values"])
    old, new = (np.array(each["values"], dtype=float).reshape((rows, -1), order="F") for each in (then, now))
    return array_difference(name, old, new, epsilon)
