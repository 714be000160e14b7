"""R's side of a lesson: asked live, or as it was recorded. `python -m pcaparity.lessons.r_side` records it again."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pcaparity.errors import PcaparityError
from pcaparity.files import written_whole
from pcaparity.lessons import NAMES
from pcaparity.lessons.lesson import Lesson, load

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session

_FORMAT = 1


@dataclass(frozen=True)
class RSide:
    """What each step printed, and its `same` variables: nested lists, or for a prcomp a mapping of them."""

    printed: Sequence[str]
    values: Mapping[str, Any]
    versions: Mapping[str, str]


def ask(lesson: Lesson, session: "Session") -> RSide:
    runner = Path(__file__).with_name("run_steps.R").read_text(encoding="utf-8")
    answer = session.run(runner, steps=[step.r for step in lesson.steps], wanted=_wanted(lesson))
    return RSide(_plain(answer["printed"]), _plain(answer["values"]), dict(session.versions))


def recorded(lesson: Lesson) -> RSide:
    record = json.loads(_path(lesson).read_text(encoding="utf-8"))
    if (record.pop("format"), record.pop("code_sha256")) != (_FORMAT, _fingerprint(lesson)):
        raise PcaparityError(
            f"The lesson {lesson.name!r} has changed since R's side was recorded. Use --live, or record it again "
            f"with `python -m {__name__}`."
        )
    return RSide(**record)


def record(lesson: Lesson, session: "Session") -> None:
    content = {"format": _FORMAT, "code_sha256": _fingerprint(lesson), **asdict(ask(lesson, session))}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    with written_whole(_path(lesson)) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _wanted(lesson: Lesson) -> list[str]:
    return [name for step in lesson.steps for name in step.same]


def _fingerprint(lesson: Lesson) -> str:
    return hashlib.sha256(json.dumps([[step.r for step in lesson.steps], _wanted(lesson)]).encode()).hexdigest()


def _path(lesson: Lesson) -> Path:
    return Path(__file__).parent / "recorded" / f"{lesson.name}.json"


def _plain(value: Any) -> Any:
    return {key: _plain(part) for key, part in value.items()} if isinstance(value, dict) else np.asarray(value).tolist()


if __name__ == "__main__":
    from pcaparity.bridge.connect import connect

    for name in NAMES:
        record(load(name), connect())
