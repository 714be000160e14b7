"""The R answers of one test: replayed from its record file, checked against R, or recorded."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np

from pcaparity.comparison.compare import compare_results
from pcaparity.records.record import Question, Record, Reference
from pcaparity.records.record_file import RecordError, RecordFile, read_records, write_records
from pcaparity.records.script import Script
from pcaparity.records.script_record import ScriptRecord
from pcaparity.records.staleness import difference
from pcaparity.stats.eigen import eigen_pca
from pcaparity.stats.options import spelling_checked
from pcaparity.stats.prcomp import prcomp
from pcaparity.stats.princomp import princomp

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session

Mode = Literal["replay", "live", "record"]


class RPca:
    """R's PCA functions, with the options of pcaparity's own. Each returns R's answer as a PCAResult."""

    def __init__(self, answers: StoredAnswers, folder: Path, root: Path) -> None:
        """`folder` is the test's, and `root` the project's."""
        self._answers, self._folder, self._root = answers, folder, root
        self.prcomp = _answered_by_r(prcomp, answers)
        self.princomp = _answered_by_r(princomp, answers)
        self.eigen_pca = _answered_by_r(eigen_pca, answers)

    def script(self, path: str | os.PathLike[str], named: str | None = None, /, **variables: Any) -> Reference:
        """The last PCA that an R script makes, or the one in its variable `named`. Each keyword is a variable in R.

        A relative path starts from the test's folder or, if the script is not there, from the project's.
        """
        places = [start / path for start in (self._folder, self._root)]
        found = next(filter(Path.is_file, places), places[0])
        return self._answers.answer_of_script(Script(found, named, variables, self._root))


def _answered_by_r[**P](function: Callable[P, Any], answers: StoredAnswers) -> Callable[P, Reference]:
    @spelling_checked
    @wraps(function)
    def ask(*args: P.args, **kwargs: P.kwargs) -> Reference:
        options = inspect.signature(function).bind(*args, **kwargs).arguments
        return answers.answer(function.__name__, options.pop("x", None), **options)

    return ask


class StoredAnswers:
    """Calls find their records by content, so their order does not matter. `fail` ends the test, given a cause."""

    def __init__(
        self, path: Path, test: str, mode: Mode, r_version: str | None, fail: Callable[[str], NoReturn]
    ) -> None:
        self._path, self._test, self._mode, self._r_version, self._fail = path, test, mode, r_version, fail
        self._used: list[Record | ScriptRecord] = []
        self._replaced: list[Record | ScriptRecord] = []
        self._stored: list[Record | ScriptRecord] = []
        self._unreadable = ""
        try:
            file = read_records(path)
            self._stored += [*file.records, *file.scripts]
        except FileNotFoundError:
            self._unreadable = f"This test has no record of R's answer: {path} is missing."
        except RecordError as error:
            self._unreadable = str(error)

    @property
    def is_used(self) -> bool:
        return bool(self._used)

    @property
    def unused(self) -> list[Record | ScriptRecord]:
        return [record for record in self._stored if record not in self._used + self._replaced]

    def answer(self, function: str, x: Any, **options: Any) -> Reference:
        question = Question(function, x, **options)
        known = [old for old in self._used + self._stored if isinstance(old, Record)]
        record = self._settled(
            question.call,
            sorted(known, key=lambda old: not _same_bits(old.question, question)),
            lambda old: difference(old.question, question),
            lambda old: (old.question if old else question).ask(self._session()),
        )
        result = Record(question, record.answer, record.versions).result
        if question.is_float32 and not _same_bits(record.question, question):
            vars(result)["precision"] = "float32"  # R saw an input that differs in float32's last bit
        return result

    def answer_of_script(self, script: Script) -> Reference:
        known = [old for old in self._used + self._stored if isinstance(old, ScriptRecord)]
        return self._settled(
            script.question.call, known, script.difference, lambda _: script.ask(self._r_version)
        ).result

    def save(self, *, complete: bool) -> None:
        """After recording. A test that stopped early keeps the records of the calls that it did not reach."""
        unreached = [] if complete else [r for r in self._stored[len(self._used) :] if r in self.unused]
        if self._used:
            records = [record for record in self._used + unreached if isinstance(record, Record)]
            scripts = [record for record in self._used + unreached if isinstance(record, ScriptRecord)]
            write_records(self._path, RecordFile(self._test, records, scripts))

    def _session(self) -> Session:
        from pcaparity.bridge.connect import connect

        return connect(self._r_version)

    def _settled[R: (Record, ScriptRecord)](
        self, call: str, known: list[R], stale: Callable[[R], str], ask: Callable[[R | None], R]
    ) -> R:
        """The record that answers a call. `ask` puts a stored record's question to live R, or else the test's."""
        record = next((old for old in known if not stale(old)), None)
        if record is None and self._mode != "record":
            unused = next((old for old in known if old in self.unused), None)
            if unused is None:
                self._fail(self._unreadable or f"{self._path} has no record of this further call, {call}.")
            self._fail(f"The record in {self._path} is stale: {stale(unused)}.")
        if record is None or (self._mode != "replay" and record not in self._used):
            record = record if record and self._is_confirmed(record, ask(record)) else ask(None)
        if record not in self._used:
            self._used.append(record)
        return record

    def _is_confirmed[R: (Record, ScriptRecord)](self, stored: R, live: R) -> bool:
        """A record that R still agrees with is kept as it is, so that recording again changes no file."""
        comparison = compare_results(stored.result, live.result)
        if comparison.verdict != "different":
            return True
        if self._mode == "live":
            versions = f"R {live.versions['r']} disagrees with the record of R {stored.versions['r']}"
            self._fail(f"{versions} in {self._path}.\n{comparison}")
        self._replaced.append(stored)
        return False


def _same_bits(recorded: Question, asked: Question) -> bool:
    if recorded.values is None or asked.values is None:
        return True
    return np.array_equal(recorded.values, asked.values, equal_nan=True)
