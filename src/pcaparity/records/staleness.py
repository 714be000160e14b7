"""Whether a record still answers the question that a test asks."""

import numpy as np

from pcaparity.numerics.blocks import Floats
from pcaparity.records.record import Question

# Another platform's arithmetic moves a computed cell by a unit or two in the last place of its column's largest.
_LAST_BITS = 4


def difference(recorded: Question, asked: Question) -> str:
    """How the two differ, or "" if only in last bits: those of float32, for a float32 input."""
    if recorded.call != asked.call or recorded.flat_options.keys() != asked.flat_options.keys():
        return f"it answers {recorded.call}, but the test now asks {asked.call}"
    epsilon = float(np.finfo(np.float32 if asked.is_float32 else np.float64).eps)
    old, new = ({"x": question.values, **question.flat_options} for question in (recorded, asked))
    for name, now in new.items():
        if isinstance(now, np.ndarray) and isinstance(then := old[name], np.ndarray):
            if found := array_difference(name, then, now, epsilon):
                return found
        elif np.ndim(old[name]) or np.ndim(now) or old[name] != now:
            return f"{name} was {old[name]}, and is now {now}"
    return ""


def array_difference(name: str, then: Floats, now: Floats, epsilon: float) -> str:
    if then.shape != now.shape:
        return f"{name} had the shape {then.shape}, and now has {now.shape}"
    size = np.abs(np.nan_to_num(then, posinf=0, neginf=0))
    allowed = _LAST_BITS * epsilon * (size.max(axis=0, initial=0) if then.ndim == 2 else size)
    changed = np.argwhere(~np.isclose(now, then, rtol=0, atol=allowed, equal_nan=True))
    if not len(changed):
        return ""
    cell = tuple(changed[0].tolist())
    hint = ". If the data is random, seed it" if len(changed) == now.size > 1 else ""
    return (
        f"{len(changed):,} of the {now.size:,} values of {name} changed; "
        f"{name}{list(cell)} was {float(then[cell])!r}, and is now {float(now[cell])!r}{hint}"
    )
