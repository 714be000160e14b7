"""R's side of a lesson: asked live, or as it was recorded. `python -m pcaparity.lessons.r_side` records it again."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pcaparity.errors import InputError, PcaparityError
from pcaparity.files import written_whole
from pcaparity.lessons import NAMES
from pcaparity.lessons.lesson import Lesson, load
from pcaparity.text import listing

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session

_FORMAT = 2


@dataclass(frozen=True)
class RSide:
    """What each step printed, and the variables that Python needs: nested lists, or for a prcomp a mapping of them.

    `answers` has for each exercise the value of its solution, and then that of each of its mistakes.
    """

    printed: Sequence[str]
    values: Mapping[str, Any]
    answers: Sequence[Sequence[Any]]
    versions: Mapping[str, str]

    def variable(self, name: str) -> Any:
        """As an array, or for a prcomp a dict of arrays."""
        if name not in self.values:
            raise InputError(f"R's {name!r} was not kept. This lesson keeps {listing(self.values, most=20)}.")
        value = self.values[name]
        return {key: np.array(part) for key, part in value.items()} if isinstance(value, dict) else np.squeeze(value)


def ask(lesson: Lesson, session: Session) -> RSide:
    runner = Path(__file__).with_name("run_steps.R").read_text(encoding="utf-8")
    found = _plain(session.run(runner, **_request(lesson)))
    attempts = iter(found["attempts"].values())
    answers = [list(islice(attempts, 1 + len(exercise.mistakes))) for exercise in lesson.exercises]
    return RSide(found["printed"], found["values"], answers, dict(session.versions))


def recorded(lesson: Lesson) -> RSide:
    record = json.loads(_path(lesson).read_text(encoding="utf-8"))
    if (record.pop("format"), record.pop("code_sha256")) != (_FORMAT, _fingerprint(lesson)):
        raise PcaparityError(
            f"The lesson {lesson.name!r} has changed since R's side was recorded. Use --live, or record it again "
            f"with `python -m {__name__}`."
        )
    return RSide(**record)


def record(lesson: Lesson, session: Session) -> None:
    content = {"format": _FORMAT, "code_sha256": _fingerprint(lesson), **asdict(ask(lesson, session))}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    with written_whole(_path(lesson)) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _request(lesson: Lesson) -> dict[str, Any]:
    """The variables of run_steps.R."""
    return {
        "steps": [step.r for step in lesson.steps],
        "wanted": [*lesson.from_r, *(name for step in lesson.steps for name in step.same)],
        "attempts": [exercise.r + then for exercise in lesson.exercises for then in ("", *exercise.mistakes.values())],
    }


def _fingerprint(lesson: Lesson) -> str:
    return hashlib.sha256(json.dumps(_request(lesson)).encode()).hexdigest()


def _path(lesson: Lesson) -> Path:
    return Path(__file__).parent / "recorded" / f"{lesson.name}.json"


def _plain(value: Any) -> Any:
    return {key: _plain(part) for key, part in value.items()} if isinstance(value, dict) else np.asarray(value).tolist()


if __name__ == "__main__":
    from pcaparity.bridge.connect import connect

    for name in NAMES:
        record(load(name), connect())
