"""A table that is read a block of rows at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Stream:
    """A tall table too large for memory. Each call of `read` starts again at the first row.

    Blocks are numeric data frames with the same columns, and row names as their index.
    """

    read: Callable[[], Iterable[pd.DataFrame]]

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return iter(self.read())
