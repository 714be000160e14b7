"""What a student's notebook imports: R's recorded results, and the check of an exercise. Neither needs R."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.lessons.lesson import Exercise, load
from pcaparity.lessons.r_side import recorded
from pcaparity.text import count

# Four significant digits pass. The least mistake that a lesson teaches, a factor of √(150/149), is 3.4e-3 off.
_RIGHT = 1e-3
_NEARLY_RIGHT = 2e-2  # as with two significant digits, or n for n − 1
_ROUND_OFF = 1e-12  # of the largest number, so that a zero can be right

_Numbers = NDArray[np.float64]


@dataclass(frozen=True, repr=False)
class Mark:
    """True if the answer is right. A wrong one raises nothing, so that a notebook still runs to its end."""

    ok: bool
    message: str

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.message


def from_r(lesson: str, variable: str) -> Any:
    """A variable of the lesson as real R computed it: an array, or a dict of a prcomp's `sdev`, `rotation` and `x`."""
    return recorded(load(lesson)).variable(variable)


def check(lesson: str, number: int, answer: object) -> Mark:
    """Compare the answer to an exercise, counted from 1, with R's. The message does not give the answer away."""
    written = load(lesson)
    if number not in range(1, len(written.exercises) + 1):
        raise InputError(f"The lesson {lesson!r} has exercises 1 to {len(written.exercises)}, and no {number!r}.")
    exercise = written.exercises[number - 1]
    if answer is None or answer is ...:
        return Mark(False, f"Exercise {number} has no answer yet. Set `{exercise.answer}`, and run this again.")
    right, *mistaken = map(np.squeeze, recorded(written).answers[number - 1])
    if fault := _fault(exercise, answer, right, mistaken):
        return Mark(False, f"Exercise {number} is not right yet. {fault}")
    return Mark(True, f"Exercise {number} is right: R gets the same.")


def _fault(exercise: Exercise, answer: object, right: _Numbers, mistaken: list[_Numbers]) -> str | None:
    name, wanted = f"`{exercise.answer}`", _describe(right.shape)
    try:
        given = np.squeeze(np.real_if_close(np.asarray(answer, dtype=complex)))  # np.linalg.eig may add 0j
    except TypeError, ValueError:
        return f"{name} should be {wanted}, and this {type(answer).__name__} is not. {exercise.hint}"
    if given.shape == right.shape[::-1] != right.shape:
        return f"{name} should be {wanted}, and yours lies the other way round. `.T` swaps rows and columns."
    if given.shape != right.shape:
        return f"{name} should be {wanted}, but it is {_describe(given.shape)}. {exercise.hint}"
    if not np.isfinite(given).all():
        return f"{name} has a missing or infinite value. {exercise.hint}"
    return None if _close(given, right) else _diagnosis(exercise, given, right, mistaken)


def _diagnosis(exercise: Exercise, given: _Numbers, right: _Numbers, mistaken: list[_Numbers]) -> str:
    if _close(np.abs(given), np.abs(right)):
        return "The sizes are right, but at least one sign is not. See which signs the exercise asks for."
    if _close(_sizes(given), _sizes(right)):
        return "The numbers are right, but their order is not. R puts the component with the most variance first."
    for message, wrong in zip(exercise.mistakes, mistaken, strict=True):
        if _close(_sizes(given), _sizes(wrong)):
            return message
    if _close(given, right, _NEARLY_RIGHT):
        return f"It is within {_NEARLY_RIGHT:.0%}. Keep four significant digits, and mind n against n − 1."
    return f"R gets something else. {exercise.hint}"


def _close(given: _Numbers, right: _Numbers, tolerance: float = _RIGHT) -> bool:
    return np.allclose(given, right, rtol=tolerance, atol=_ROUND_OFF * np.abs(right).max())


def _sizes(numbers: _Numbers) -> _Numbers:
    """Without signs or order, so that a mistake is recognised when it comes with one of those."""
    return np.sort(np.abs(numbers), axis=None)


def _describe(shape: tuple[int, ...]) -> str:
    if len(shape) < 2:
        return count(shape[0], "number") if shape else "one number"
    return f"a table of {' × '.join(map(str, shape))} numbers"
