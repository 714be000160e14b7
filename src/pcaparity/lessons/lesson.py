"""A lesson as it is written, and as two scripts for a teacher."""

import textwrap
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

    `same` names variables that both sides have by now, and that must agree. `claims` maps a statement to a Python
    expression that must be true. A step with a `picture`, its caption, draws on the axes `ax` and prints nothing.
    """

    title: str
    text: str
    r: str
    python: str
    same: Sequence[str] = ()
    claims: Mapping[str, str] = field(default_factory=dict)
    picture: str = ""


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    imports: str
    steps: tuple[LessonStep, ...]

    def r_script(self) -> str:
        """With RStudio's section marks."""
        sections = (f"# {step.title} ----\n{_comment(step.text)}\n{step.r}" for step in self.steps)
        return "\n".join([f"# {self.title}\n", *sections])

    def python_script(self) -> str:
        """With the cell marks that VS Code, Spyder and Jupytext read."""
        new_axes = '_, ax = plt.subplots(layout="constrained")\n'
        cells = (
            f"# %% {step.title}\n{_comment(step.text)}\n{new_axes if step.picture else ''}{step.python}"
            for step in self.steps
        )
        imports = self.imports.replace("import numpy", "import matplotlib.pyplot as plt\nimport numpy")
        return "\n".join([f"# {self.title}\n{imports}", *cells, "# %%\nplt.show()\n"])


def load(name: str) -> Lesson:
    if name not in NAMES:
        raise InputError(f"There is no lesson {name!r}. The lessons are {listing(NAMES)}.")
    written = tomllib.loads((Path(__file__).parent / "texts" / f"{name}.toml").read_text(encoding="utf-8"))
    return Lesson(name, written["title"], written["imports"], tuple(LessonStep(**step) for step in written["step"]))


def _comment(text: str) -> str:
    return textwrap.fill(text, 79, initial_indent="# ", subsequent_indent="# ")
