"""A lesson as files for a class: scripts, a notebook, and the solutions apart."""

import textwrap
from collections.abc import Iterator
from typing import Any

import nbformat
from nbformat import v4

from pcaparity.lessons.lesson import Lesson
from pcaparity.lessons.r_side import RSide

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_HOW_TO_ANSWER = (
    "Edit each exercise's code and run it. `check` compares your answer with R's, and gives a hint if they differ. "
    "Four significant digits are enough."
)
_Cell = tuple[str, str]  # its type and its source


def handouts(lesson: Lesson, r: RSide) -> dict[str, str]:
    """Each file's name and text. The same lesson always gives the same bytes."""
    return {
        "lesson.ipynb": _notebook(lesson, r, solved=False),
        "lesson.py": _python_script(lesson, solved=False),
        "lesson.R": _r_script(lesson),
        "solutions.ipynb": _notebook(lesson, r, solved=True),
        "solutions.py": _python_script(lesson, solved=True),
    }


def _r_script(lesson: Lesson) -> str:
    """With RStudio's section marks."""
    sections = (
        f"# {number}. {step.title} ----\n{_comment(step.text)}\n{step.r}" for number, step in enumerate(lesson.steps, 1)
    )
    return "\n".join([f"# {lesson.title}\n{_comment(lesson.text)}\n", *sections])


def _python_script(lesson: Lesson, *, solved: bool) -> str:
    """With the cell marks that VS Code, Spyder and Jupytext read."""
    cells = [f"# {_title(lesson, solved)}\n{_comment(lesson.text)}\n{lesson.plotting_setup}"]
    for number, step in enumerate(lesson.steps, 1):
        cells.append(f"# %% {number}. {step.title}\n{_comment(step.text)}\n{step.script}")
    cells.append(f"# %% Exercises\n{_comment(_HOW_TO_ANSWER)}\n")
    for number, exercise in enumerate(lesson.exercises, 1):
        code = f"{exercise.python if solved else exercise.unsolved}print({lesson.checking_code(number)})\n"
        cells.append(f"# %% Exercise {number}. {exercise.title}\n{_comment(exercise.text)}\n{code}")
    return "\n".join([*cells, "# %% Show the pictures\nplt.show()\n"])


def _notebook(lesson: Lesson, r: RSide, *, solved: bool) -> str:
    opening = (
        f"# {_title(lesson, solved)}\n\n{lesson.text}\n\n"
        f"Run the cells from the top. Each step gives the R code and what R {r.versions['r']} printed, and then the "
        "same in Python for you to run. You need the package `pcaparity`, and no R."
    )
    cells = [("markdown", opening), ("code", lesson.plotting_setup)]
    cells += [*_step_cells(lesson, r), *_exercise_cells(lesson, solved)]
    makers: dict[str, Any] = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    # nbformat's own ids are random.
    made = [makers[kind](source.rstrip(), id=f"cell-{place}") for place, (kind, source) in enumerate(cells, 1)]
    return f"{nbformat.writes(v4.new_notebook(cells=made, metadata={'kernelspec': _KERNEL}))}\n"  # type: ignore[no-untyped-call]


def _step_cells(lesson: Lesson, r: RSide) -> Iterator[_Cell]:
    for number, (step, printed) in enumerate(zip(lesson.steps, r.printed, strict=True), 1):
        parts = [f"## {number}. {step.title}", step.text, _fenced("In R", step.r, "r")]
        parts += [_fenced("R prints", printed, "text")] if printed else []
        yield "markdown", "\n\n".join([*parts, "**In Python**"])
        yield "code", step.new_axes + step.python + ("plt.show()" if step.picture else step.shows)
        if step.picture:
            yield "markdown", f"*{step.picture}*"


def _exercise_cells(lesson: Lesson, solved: bool) -> Iterator[_Cell]:
    yield "markdown", f"## Exercises\n\n{_HOW_TO_ANSWER}"
    for number, exercise in enumerate(lesson.exercises, 1):
        yield "markdown", f"### Exercise {number}. {exercise.title}\n\n{exercise.text}"
        yield "code", f"{exercise.python if solved else exercise.unsolved}\n{lesson.checking_code(number)}"
        if solved:
            yield "markdown", _fenced("The same in R", exercise.r, "r")


def _title(lesson: Lesson, solved: bool) -> str:
    return f"{lesson.title} (with solutions)" if solved else lesson.title


def _fenced(title: str, code: str, language: str) -> str:
    return f"**{title}**\n\n```{language}\n{code.rstrip()}\n```"


def _comment(text: str) -> str:
    return textwrap.fill(text, 79, initial_indent="# ", subsequent_indent="# ")
