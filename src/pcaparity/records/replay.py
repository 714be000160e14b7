"""The R answers of one test: replayed from its record file, checked against R, or recorded."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, Literal, NoReturn, ParamSpec

import numpy as np

from pcaparity.comparison.compare import compare_results
from pcaparity.records.record import Question, Record, Reference
from pcaparity.records.record_file import RecordError, RecordFile, read_records, write_records
from pcaparity.records.staleness import difference
from pcaparity.stats.eigen import eigen_pca
from pcaparity.stats.options import spelling_checked
from pcaparity.stats.prcomp import prcomp
from pcaparity.stats.princomp import princomp

Mode = Literal["replay", "live", "record"]
P = ParamSpec("P")


class RPca:
    """R's PCA functions, with the options of pcaparity's own. Each returns R's answer as a PCAResult."""

    def __init__(self, answers: "StoredAnswers") -> None:
        self.prcomp = _answered_by_r(prcomp, answers)
        self.princomp = _answered_by_r(princomp, answers)
        self.eigen_pca = _answered_by_r(eigen_pca, answers)


def _answered_by_r(function: Callable[P, Any], answers: "StoredAnswers") -> Callable[P, Reference]:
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
        self._used: list[Record] = []
        self._replaced: list[Record] = []
        self._stored: list[Record] = []
        self._unreadable = ""
        try:
            self._stored += read_records(path).records
        except FileNotFoundError:
            self._unreadable = f"This test has no record of R's answer: {path} is missing."
        except RecordError as error:
            self._unreadable = str(error)

    @property
    def is_used(self) -> bool:
        return bool(self._used)

    @property
    def unused(self) -> list[Record]:
        return [record for record in self._stored if record not in self._used + self._replaced]

    def answer(self, function: str, x: Any, **options: Any) -> Reference:
        question = Question(function, x, **options)
        matching = (old for old in self._used + self._stored if not difference(old.question, question))
        record = min(matching, key=lambda old: not _same_bits(old.question, question), default=None)
        if record is None and self._mode != "record":
            self._fail(self._unreadable or self._why_stale(question))
        if record is None or (self._mode != "replay" and record not in self._used):
            record = self._with_live_r(question, record)
        if record not in self._used:
            self._used.append(record)
        result = Record(question, record.answer, record.versions).result
        if question.is_float32 and not _same_bits(record.question, question):
            vars(result)["precision"] = "float32"  # R saw an input that differs in float32's last bit
        return result

    def save(self, *, complete: bool) -> None:
        """After recording. A test that stopped early keeps the records of the calls that it did not reach."""
        unreached = [] if complete else [r for r in self._stored[len(self._used) :] if r in self.unused]
        if self._used:
            write_records(self._path, RecordFile(self._test, self._used + unreached))

    def _with_live_r(self, question: Question, stored: Record | None) -> Record:
        """A record that R still agrees with is kept as it is, so that recording again changes no file."""
        from pcaparity.bridge.connect import connect

        session = connect(self._r_version)
        if stored is not None:
            live = stored.question.ask(session)
            comparison = compare_results(stored.result, live.result)
            if comparison.verdict != "different":
                return stored
            if self._mode == "live":
                versions = f"R {live.versions['r']} disagrees with the record of R {stored.versions['r']}"
                self._fail(f"{versions} in {self._path}.\n{comparison}")
            self._replaced.append(stored)
        return question.ask(session)

    def _why_stale(self, question: Question) -> str:
        if not self.unused:
            return f"{self._path} has no record of this further call, {question.call}."
        return f"The record in {self._path} is stale: {difference(self.unused[0].question, question)}."


def _same_bits(recorded: Question, asked: Question) -> bool:
    if recorded.values is None or asked.values is None:
        return True
    return np.array_equal(recorded.values, asked.values, equal_nan=True)
