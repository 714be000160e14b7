"""Running a lesson's Python, checking it against R's side, and laying both out."""

import io
import textwrap
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pcaparity.comparing import compare
from pcaparity.lessons.lesson import Lesson, LessonStep
from pcaparity.lessons.r_side import RSide
from pcaparity.provenance import python_versions
from pcaparity.text import count, listing
from pcaparity.views.document import Block, Code, Document, Heading, Paragraph, Picture, SideBySide
from pcaparity.views.r import describe_r

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RTOL = 1e-9
_WIDEST_TABLE, _PROSE_WIDTH = 62, 56  # in characters; run_steps.R gives R the first


@dataclass(frozen=True)
class Taught:
    """`checks` holds each statement that was put to the test, and whether it held."""

    document: Document
    checks: tuple[tuple[str, bool], ...]

    @property
    def ok(self) -> bool:
        return all(held for _, held in self.checks)


def teach(lesson: Lesson, r: RSide, *, live: bool) -> Taught:
    """The code that runs here is the lesson's own, which ships with the package."""
    scope: dict[str, Any] = {}
    blocks: list[Block] = [Paragraph(lesson.text), _python(lesson.plotting_setup, "Python starts with")]
    checks: list[tuple[str, bool]] = []
    with np.printoptions():  # the setup changes them
        exec(lesson.setup, scope)
        scope["from_r"] = lambda _lesson, variable: r.variable(variable)  # of this R, which may be live
        for number, (step, r_printed) in enumerate(zip(lesson.steps, r.printed, strict=True), 1):
            blocks += [Heading(f"{number}. {step.title}"), Paragraph(step.text), *_run(step, r_printed, scope)]
            found = [_agreement(name, r.variable(name), scope[name]) for name in step.same]
            found += [(statement, bool(eval(test, scope))) for statement, test in step.claims.items()]
            if found:
                lines = "\n".join(f"{'✓' if held else '✗'} {what}" for what, held in found)
                blocks.append(Paragraph(lines, "good" if all(held for _, held in found) else "bad"))
            checks += found
    blocks += _exercises(lesson)
    which_r = f"R {r.versions['r']} ({'live' if live else 'recorded'})"
    provenance = {"R": describe_r(r.versions), **python_versions()}
    return Taught(Document(lesson.title, _verdict(checks, which_r), blocks, provenance), tuple(checks))


def _run(step: LessonStep, r_printed: str, scope: dict[str, Any]) -> Iterator[Block]:
    yield SideBySide(Code(step.r.rstrip(), "R", "r"), _python(step.script, "Python"))
    if step.picture:
        yield Picture(partial(_draw, step, dict(scope)), step.picture)
        return
    with redirect_stdout(io.StringIO()) as printed:
        exec(step.script, scope)
    python_printed = Code(_wrapped(printed.getvalue()), "Python prints")
    yield SideBySide(Code(r_printed, "R prints"), python_printed) if r_printed else python_printed


def _wrapped(printed: str) -> str:
    """A line that is wider than any table is a sentence, which would run off a page."""
    lines = printed.rstrip().splitlines()
    return "\n".join(textwrap.fill(line, _PROSE_WIDTH) if len(line) > _WIDEST_TABLE else line for line in lines)


def _draw(step: LessonStep, scope: dict[str, Any], ax: Axes) -> None:
    from pcaparity.plot.style import is_narrow

    figure = ax.figure
    rows, columns = (len(step.axes), 1) if is_narrow(ax) else (1, len(step.axes))
    ax.remove()
    panels = figure.subplots(rows, columns, squeeze=False).flat
    exec(step.python, scope | dict(zip(step.axes, panels, strict=True)))


def _exercises(lesson: Lesson) -> Iterator[Block]:
    for number, exercise in enumerate(lesson.exercises, 1):
        yield Heading(f"Exercise {number}. {exercise.title}")
        yield Paragraph(exercise.text)
        yield _python(f"{exercise.unsolved}print({lesson.checking_code(number)})")


def _python(code: str, title: str = "") -> Code:
    return Code(code.rstrip(), title, "python")


def _agreement(name: str, in_r: Any, in_python: Any) -> tuple[str, bool]:
    if isinstance(in_r, dict):
        comparison = compare(in_r, in_python)
        verified = f"{len(comparison.verified)} of {count(len(comparison.components), 'component')} verified"
        return f"R and Python agree on `{name}` ({verified})", comparison.ok
    expected, found = in_r, np.squeeze(np.asarray(in_python, dtype=float))
    noise = 1e-14 * np.abs(expected).max()
    same = expected.shape == found.shape and np.allclose(found, expected, rtol=_RTOL, atol=noise)
    return f"R and Python agree on `{name}`", same


def _verdict(checks: list[tuple[str, bool]], which_r: str) -> Paragraph:
    total = count(len(checks), "check")
    if failed := [what for what, held in checks if not held]:
        return Paragraph(f"{len(failed)} of {total} failed against {which_r}: {listing(failed)}.", "bad")
    return Paragraph(f"Python agrees with {which_r}: all {total} of this lesson hold.", "good")
