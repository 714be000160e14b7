"""Work is counted in cells, not in seconds, so that the same input always gets the same answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pcaparity.steps.prepared import Prepared

CALL = 40_000  # what Python's own time for one screening is worth
SMALL_TABLE = 50_000  # cells

_OF_TINY_TABLES = 90_000_000  # about half a second. A SMALL_TABLE gets half of it.
_TINY_TABLE = 5_000  # cells. Below this a result without vectors, which gives no clues, gets up to twice as much.
_IN_TABLES = 6  # The budget of a large table is this many times its cells.
_OF_COUNTS = (2.0, 8.0)  # times each of those, since recipes for counts have more steps
_THOROUGH = 50  # times the usual budget


@dataclass
class Budget:
    """One side's allowance. `advance` takes each share of it that is spent."""

    total: float
    advance: Callable[[float], None]
    is_thorough: bool
    spent: float = 0.0

    @classmethod
    def for_table(
        cls, data: Prepared, advance: Callable[[float], None], *, thorough: bool, has_vectors: bool = True
    ) -> Budget:
        cells = data.values.size
        of_small, of_large = _OF_COUNTS if data.has_counts else (1.0, 1.0)
        of_small *= 1 if has_vectors else 1 + 1 / (1 + cells / _TINY_TABLE)
        usual = max(of_small * _OF_TINY_TABLES / (1 + (cells / SMALL_TABLE) ** 0.5), of_large * _IN_TABLES * cells)
        return cls(usual * (_THOROUGH if thorough else 1), advance, thorough)

    @contextmanager
    def aside(self, total: float) -> Iterator[None]:
        """A fresh allowance for one task, after which the search goes on with what it had."""
        before = self.total, self.spent
        self.total, self.spent = total, 0.0
        yield
        self.total, self.spent = before

    def spend(self, work: float) -> None:
        self.spent += work
        self.advance(work / self.total)
