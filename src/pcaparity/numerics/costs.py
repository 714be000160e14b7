"""Which route to the leading components is quickest. Costs are rough, in nanoseconds on one core.

They depend on the table's shape alone, never on a clock, so the same input always takes the same route.
"""

from dataclasses import dataclass

from pcaparity.numerics.lanczos import basis_size
from pcaparity.numerics.signs import takes_qr_first

_OPERATION = 1 / 42  # in a large matrix product
_COPY_A_CELL = 2.0
_EIGH_A_CUBE = 0.09
_SVD_A_CUBE = 0.65
_DENSE_STEP_A_CELL = 0.2  # for each vector of the block
_SPARSE_STEP_A_CELL = 1.1
_STEP = 1e6
_DENSE_BLOCK, _SPARSE_BLOCK = 16, 8
_SPARE_BYTES = 200e6  # Working memory stays below this, or below the size of the table.
_MOST_STEPS = 3000
_FAR_QUICKER = 4.0
_NOTICEABLE = 4e9


@dataclass(frozen=True)
class Plan:
    """For a table of n rows and p columns, of which `stored` cells are held if it is sparse."""

    n: int
    p: int
    stored: int | None
    bytes: float
    block: int

    @classmethod
    def of(cls, n: int, p: int, stored: int | None = None, bytes_a_cell: int = 8) -> "Plan":
        if stored is None:
            return cls(n, p, None, n * p * bytes_a_cell, _DENSE_BLOCK)
        return cls(n, p, stored, stored * (bytes_a_cell + 4), _SPARSE_BLOCK)

    def lanczos_steps(self, wanted: int, found: int = 0) -> int:
        """How many steps Lanczos may take before the Gram matrix is formed instead. 0 if that is quicker."""
        if found + basis_size(wanted, self.block) > self._width:
            return 0
        if not self._fits(copies=1.3):
            return _MOST_STEPS
        return int(1.5 * self._gram / self._step) if self._lanczos(wanted) < self._gram else 0

    def prefers_full(self, k: int) -> bool:
        """Whether the one-pass route to all components is as quick, as it is for few variables."""
        return takes_qr_first(self.n, self.p) and self._fits(copies=14) and self.full < self.leading(k)

    def leading(self, k: int) -> float:
        passes = self._step * (1 + k / self.block / 2)
        return passes + (self._lanczos(k) if self.lanczos_steps(k) else self._gram)

    @property
    def full(self) -> float:
        is_squarish = not takes_qr_first(max(self.n, self.p), self._width)
        products = self.n * self.p * (self._width * _OPERATION * (8 if is_squarish else 1) + _COPY_A_CELL)
        return products + _SVD_A_CUBE * self._width**3

    @property
    def _width(self) -> int:
        return min(self.n, self.p)

    @property
    def _step(self) -> float:
        cells = self.n * self.p * _DENSE_STEP_A_CELL if self.stored is None else self.stored * _SPARSE_STEP_A_CELL
        return _STEP + self.block * (cells + 10 * max(self.n, self.p) + 200 * self._width)

    @property
    def _gram(self) -> float:
        return self.n * self.p * (self._width * _OPERATION + _COPY_A_CELL) + _EIGH_A_CUBE * self._width**3

    def _lanczos(self, wanted: int) -> float:
        return self._step * (12 + 7 * wanted / self.block)

    def _fits(self, copies: float) -> bool:
        return copies * 8 * self._width**2 < max(self.bytes, _SPARE_BYTES)


def leading_is_far_quicker(n: int, p: int, k: int, stored: int | None = None) -> bool:
    """Whether k components alone take a fraction of the time of all, and all take long enough to notice.

    `stored` is the number of cells that a sparse table holds.
    """
    plan = Plan.of(n, p, stored)
    return k < min(n, p) and plan.full > max(_NOTICEABLE, _FAR_QUICKER * plan.leading(k))
