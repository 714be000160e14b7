"""Which route to the leading components is quickest. Costs are rough, in nanoseconds on one core.

They depend on the table's shape alone, never on a clock, so the same input always takes the same route.
"""

from dataclasses import dataclass

import numpy as np

from pcaparity.numerics.cells import Cells, SparseCells
from pcaparity.numerics.lanczos import basis_size
from pcaparity.numerics.signs import takes_qr_first

_OPERATION = 1 / 30  # in a large float64 matrix product; float32 takes half
_COPY_A_CELL = 2.0
_SVD_A_CUBE, _EIGH_A_CUBE = 0.65, 0.2  # times the cube of the shorter side
_SYMMETRIC_STEP_A_CELL = 0.45  # counted twice, since the other cores wait
_STEP = 4e5  # what a step costs in Python, whatever its size
_CORRECTING_RUNS = 3.0  # what correcting a float32 Gram matrix adds, in runs of Lanczos on it
_SPARE_BYTES = 200e6  # Working memory stays below this, or below the size of the table.
_MOST_STEPS_A_VECTOR = 100
_GRAM_LINES, _GRAM_CELLS = 2048, 250_000  # in a block of a broad table, and of a narrow one
# Leaving out components costs R's signs and the other sdevs, so it must save a multiple, and whole seconds.
_FAR_QUICKER, _NOTICEABLE = 4.0, 4e9


@dataclass(frozen=True)
class Storage:
    """What a stored cell costs in Z'Z times one vector, and in Z times each of many vectors."""

    step: float
    many: float


# ASSEMBLED is a frame or a selection, whose rows are copied together for each pass.
ARRAY, ASSEMBLED, SPARSE = Storage(0.6, 0.08), Storage(2.5, 0.08), Storage(2.4, 0.4)


@dataclass(frozen=True)
class Plan:
    """For a table of n rows and p columns, of which `stored` cells are held in `bytes`."""

    n: int
    p: int
    stored: int
    bytes: int
    storage: Storage

    @classmethod
    def of(cls, n: int, p: int, stored: int | None = None) -> Plan:
        """For a float64 array, or a sparse matrix that stores so many cells."""
        return cls(n, p, n * p, 8 * n * p, ARRAY) if stored is None else cls(n, p, stored, 12 * stored, SPARSE)

    @classmethod
    def for_cells(cls, cells: Cells) -> Plan:
        n, p = cells.shape
        if isinstance(cells, SparseCells):
            return cls(n, p, cells.matrix.nnz, cells.bytes, SPARSE)
        if isinstance(cells.matrix, np.ndarray):
            return cls(n, p, n * p, cells.matrix.nbytes, ARRAY)
        return cls(n, p, n * p, 8 * n * p, ASSEMBLED)

    def prefers_full(self, k: int) -> bool:
        """Whether the one-pass route to all components is as quick, as it is for few variables."""
        fits = 14 * 8 * self.p**2 < self._spare
        return takes_qr_first(self.n, self.p) and fits and self.full < self.leading(k)

    def prefers_sparse_product(self, k: int) -> bool:
        """Whether k scores a row come quicker from the stored cells than from dense blocks."""
        dense = self._copy + 2 * k * self.n * self.p * _OPERATION
        return _STEP + self.stored * (2 * self.storage.step + k * self.storage.many) < dense

    def steps_on_table(self, k: int) -> int:
        """How many steps Lanczos may take before the Gram matrix is formed instead. 0 if that is quicker anyway."""
        if not self._can_iterate(k):
            return 0
        if not self._gram_fits:
            return _MOST_STEPS_A_VECTOR * basis_size(k)
        return int(2 * self._gram(k) / self._step) if self._steps(k) * self._step < self._gram(k) else 0

    def steps_on_gram(self, k: int) -> int:
        """How many steps Lanczos may take on the Gram matrix before `eigh` is called instead."""
        steps = int(self._eigh / self._symmetric_step)
        return 2 * steps if self._can_iterate(k) and steps > self._steps(k) else 0

    def prefers_float32(self, k: int) -> bool:
        return self.steps_on_gram(k) > 0 and self._float32_saving(k) > 0

    def bytes_for_transposes(self, k: int) -> float:
        return 0.85 * self._spare - 8 * (4 * max(self.n, self.p) + (basis_size(k) + 4 * k) * self._width)

    def gram_blocks(self, itemsize: int) -> tuple[int, int]:
        """The lines in a block, and how many threads have room for one and for two Gram matrices each."""
        lines = _GRAM_LINES if self._width > 250 else _GRAM_CELLS // self._width
        each = itemsize * self._width * (2 * self._width + lines) + 20e6
        return lines, min(int(self._spare // each), max(self.n, self.p) // lines)

    def leading(self, k: int) -> float:
        passes = self.stored * (2 * self.storage.step + k * self.storage.many)
        return passes + (self._steps(k) * self._step if self.steps_on_table(k) else self._gram(k))

    @property
    def full(self) -> float:
        is_squarish = not takes_qr_first(max(self.n, self.p), self._width)
        return self._products * (8 if is_squarish else 1) + self._copy + _SVD_A_CUBE * self._width**3

    def _gram(self, k: int) -> float:
        solving = self._steps(k) * self._symmetric_step if self.steps_on_gram(k) else self._eigh
        return self._copy + self._products + solving - self.prefers_float32(k) * self._float32_saving(k)

    def _float32_saving(self, k: int) -> float:
        correcting = self.stored * (4 * k * self.storage.many + self.storage.step)
        return self._products / 2 - correcting - _CORRECTING_RUNS * self._steps(k) * self._symmetric_step

    def _can_iterate(self, k: int) -> bool:
        return basis_size(k) + 2 * k < self._width

    @staticmethod
    def _steps(k: int) -> int:
        """What Lanczos takes on data with some structure. Flat noise takes two or three times as many."""
        return 25 + 5 * k

    @property
    def _width(self) -> int:
        return min(self.n, self.p)

    @property
    def _spare(self) -> float:
        return max(self.bytes, _SPARE_BYTES)

    @property
    def _gram_fits(self) -> bool:
        return self.gram_blocks(8)[1] > 0 or self._width < _GRAM_LINES

    @property
    def _products(self) -> float:
        return self.n * self.p * self._width * _OPERATION

    @property
    def _copy(self) -> float:
        return self.n * self.p * _COPY_A_CELL

    @property
    def _eigh(self) -> float:
        return _EIGH_A_CUBE * self._width**3

    @property
    def _step(self) -> float:
        return 2 * _STEP + self.stored * self.storage.step + 10 * max(self.n, self.p) + 100 * self._width

    @property
    def _symmetric_step(self) -> float:
        return _STEP + _SYMMETRIC_STEP_A_CELL * self._width**2


def leading_is_far_quicker(n: int, p: int, k: int, stored: int | None = None) -> bool:
    """Whether k components alone take a fraction of the time of all, and all take long enough to notice.

    `stored` is the number of cells that a sparse table holds.
    """
    plan = Plan.of(n, p, stored)
    return k < min(n, p) and plan.full > max(_NOTICEABLE, _FAR_QUICKER * plan.leading(k))
