"""A lesson as it is written in texts/. Its prose is plain text, with code between backticks.

A step's code lines stay within 57 columns, so that R and Python fit side by side. A new lesson is listed in `TOPICS`.
After a change to any R code, record R's side again with `python -m pcaparity.lessons.r_side`.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcaparity.errors import InputError
from pcaparity.lessons import NAMES
from pcaparity.text import listing


@dataclass(frozen=True)
class LessonStep:
    """One idea in both languages.

    Attributes
    ----------
    shows
        A Python expression to end on. A script prints it, and a notebook renders it.
    same
        Variables that both sides have by now, and that must agree. R must not assign to them again.
    claims
        Statements, each with a Python expression that must be true whichever signs the solvers choose.
    picture, axes
        The caption of a step that draws, and the names of the axes that it draws on. Such a step prints nothing,
        and later steps cannot use its variables.
    """

    title: str
    text: str
    r: str
    python: str
    shows: str = ""
    same: Sequence[str] = ()
    claims: Mapping[str, str] = field(default_factory=dict)
    picture: str = ""
    axes: Sequence[str] = ("ax",)

    @property
    def new_axes(self) -> str:
        """The line that makes `axes`. A report draws on axes of its own instead."""
        if not self.picture:
            return ""
        if len(self.axes) == 1:
            return f"_, {self.axes[0]} = plt.subplots()\n"
        return f"_, ({', '.join(self.axes)}) = plt.subplots(1, {len(self.axes)}, figsize=(9, 4))\n"

    @property
    def script(self) -> str:
        """The Python as it runs in a script."""
        return self.new_axes + self.python + (f"print({self.shows})\n" if self.shows else "")


@dataclass(frozen=True)
class Exercise:
    """A task whose answer is numbers. The right ones are those of the solution in R.

    Attributes
    ----------
    answer
        The Python variable that the student sets.
    r, python
        The solutions. R's ends on its value.
    hint
        What a wrong answer is told, unless more is known about it.
    mistakes
        What else it may be told, each with R code that makes that mistake. It may use the solution's variables.
    starter
        The code that the student begins with, if there is more to it than a blank.
    """

    title: str
    text: str
    answer: str
    r: str
    python: str
    hint: str
    mistakes: Mapping[str, str]
    starter: str = ""

    @property
    def unsolved(self) -> str:
        return self.starter or f"{self.answer} = ...  # your answer\n"


@dataclass(frozen=True)
class Lesson:
    """`from_r` names the R variables that the Python side reads with `classroom.from_r`."""

    name: str
    title: str
    text: str
    imports: str
    steps: tuple[LessonStep, ...]
    exercises: tuple[Exercise, ...]
    from_r: Sequence[str] = ()

    @property
    def setup(self) -> str:
        """The Python that comes before the first step, but for Matplotlib. NumPy then prints about as R does."""
        helpers = "check, from_r" if self.from_r else "check"
        return (
            f"{self.imports}from pcaparity.lessons.classroom import {helpers}\n\n"
            "np.set_printoptions(precision=7, suppress=True)\n"
        )

    @property
    def plotting_setup(self) -> str:
        return f'import matplotlib.pyplot as plt\n{self.setup}plt.rc("figure.constrained_layout", use=True)\n'

    def checking_code(self, number: int) -> str:
        return f'check("{self.name}", {number}, {self.exercises[number - 1].answer})'


def load(name: str) -> Lesson:
    if name not in NAMES:
        raise InputError(f"There is no lesson {name!r}. The lessons are {listing(NAMES)}.")
    written = tomllib.loads((Path(__file__).parent / "texts" / f"{name}.toml").read_text(encoding="utf-8"))
    steps = tuple(LessonStep(**step) for step in written.pop("step"))
    exercises = tuple(Exercise(**exercise) for exercise in written.pop("exercise"))
    return Lesson(name, steps=steps, exercises=exercises, **written)
