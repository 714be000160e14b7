"""The names that R gives to columns."""

from collections import Counter
from collections.abc import Iterable

import regex

_RESERVED = regex.compile(
    "if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|character|complex)_)?"
)
# R asks the C library what a letter is. To glibc that is all that Unicode calls alphabetic, and any digit but 0 to 9.
_VALID_START = regex.compile(r"(?![0-9])[\p{Alphabetic}\p{Nd}]|\.(?![0-9])")
_INVALID = regex.compile(r"[^\p{Alphabetic}\p{Nd}._]")


def make_names(labels: Iterable[object]) -> list[str]:
    """R's `make.names(labels, unique = TRUE)`, which `read.csv` and `data.frame` apply to column names."""
    originals = [str(label) for label in labels]
    names = [_syntactic(label) for label in originals]
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    # A name that was valid already keeps its spelling; the others get a suffix.
    for i in sorted(range(len(names)), key=lambda i: names[i] != originals[i]):
        stem = names[i]
        if seen[stem]:
            while f"{stem}.{seen[stem]}" in taken:
                seen[stem] += 1
            names[i] = f"{stem}.{seen[stem]}"
            taken.add(names[i])
        seen[stem] += 1
    return names


def _syntactic(label: str) -> str:
    name: str = _INVALID.sub(".", label if _VALID_START.match(label) else f"X{label}")
    return f"{name}." if _RESERVED.fullmatch(name) else name
