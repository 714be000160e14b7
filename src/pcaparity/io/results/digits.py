"""How far rounding may have moved printed numbers, judged by the digits that are there."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from pcaparity.io.formats.cells import as_text, matches

Floats = NDArray[np.float64]

_FULL_DIGITS = 15  # write.csv and Excel keep this many; with more, nothing was lost
_SAMPLE_CELLS = 20_000
_PARTS = r"^[+-]?0*(?P<whole>\d*)\.?(?P<fraction>\d*)(?:[eE]\+?(?P<exponent>-?\d{1,4}))?$"


class Digits:
    """The digits of a table's cells, which are given column after column, with a decimal point."""

    def __init__(self, cells: pa.Array, values: Floats) -> None:
        def table(array: pa.Array | NDArray[np.generic]) -> NDArray[np.int64]:
            return np.asarray(array).reshape(values.shape, order="F").astype(np.int64)

        parts = pc.extract_regex(cells, _PARTS)
        whole, fraction, exponent = (pc.struct_field(parts, [i]).fill_null("") for i in range(3))
        self.values = values
        self.scientific = table(pc.not_equal(exponent, "")).astype(bool)
        powers = pc.if_else(pc.equal(exponent, ""), pa.scalar("0", exponent.type), exponent).cast(pa.int64())
        self.decimals = table(pc.utf8_length(fraction)) - table(powers)
        digits = pc.binary_join_element_wise(whole, fraction, pa.scalar("", whole.type))
        self.significant = table(pc.utf8_length(pc.utf8_ltrim(digits, "0")))
        self.informative = np.isfinite(values) & (values != 0)
        # A lone .0 is how Python writes a whole number; any other trailing zero was kept on purpose.
        self.padded = bool(matches(fraction, r"\d0$").any())

    @classmethod
    def of_values(cls, values: Floats) -> "Digits":
        """As the shortest text that reads back to the same bits."""
        return cls(as_text(values.ravel(order="F")), values)

    @property
    def most(self) -> int:
        return int(self.significant[self.informative].max(initial=0))

    def as_printed(self) -> Floats:
        """Half a unit of each cell's own last digit. Zero in scientific notation is exact."""
        exact = ~np.isfinite(self.values) | ((self.values == 0) & self.scientific)
        return np.where(exact, 0.0, _half_unit(self.decimals))

    def rounding(self) -> Floats:
        """For a table whose format is unknown, and which may have dropped trailing zeros."""
        if self.padded:
            bare = (self.decimals == 0) & ~self.scientific
            own = np.where(self.significant > _FULL_DIGITS + 1, 0.0, self.as_printed())
            return np.where(bare, self.by_format(self.informative), own)
        if self.most > _FULL_DIGITS or self._is_exact():
            return np.zeros(self.values.shape)
        # Excel gives small numbers a notation and a length of their own.
        apart = self.scientific & (self.significant[self.scientific].max(initial=0) > 3)
        return np.where(apart, self.by_format(apart), self.by_format(~apart))

    def extended_to(self, values: Floats) -> Floats:
        """The rounding of a large table, of which these are some rows."""
        return np.zeros(values.shape) if self.most > _FULL_DIGITS else self.by_format(self.informative, values)

    def by_format(self, cells: NDArray[np.bool_], values: Floats | None = None) -> Floats:
        """The longest cells show the format: fixed decimals, or significant digits.

        Whichever it is, reading the table as the other never gives a cell a wider bound, so the wider one is right.
        """
        cells, values = cells & self.informative, self.values if values is None else values
        if not cells.any():
            return np.zeros(values.shape)
        decimals = np.where(cells, self.decimals, self.decimals[cells].min())
        longest = decimals.max(axis=0)
        # A column has decimals of its own only if enough of its cells say so: 0.5, -0.5 may well be exact.
        agreeing = (cells & (decimals == longest) & (self.significant > 2)).sum(axis=0)
        own = (agreeing > 2) & (2 * agreeing > cells.sum(axis=0))
        fixed = _half_unit(np.where(own, longest, longest.max()))
        bound = np.maximum(fixed, significant_rounding(values, int(self.significant[cells].max())))
        return np.where(np.isfinite(values), bound, 0.0)

    def _is_exact(self) -> bool:
        """A few small whole numbers, like the 4 and 1 of a worked example, are not rounded to the unit."""
        sizes = np.abs(self.values[self.informative])
        whole = (self.decimals[self.informative] == 0).all()
        return not sizes.size or bool(whole and (sizes.max() == 1 or (sizes.max() < 100 and sizes.size <= 16)))


def significant_rounding(values: Floats, digits: int) -> Floats:
    informative = np.isfinite(values) & (values != 0)
    exponent = np.floor(np.log10(np.abs(np.where(informative, values, 1.0))))
    return np.where(informative, _half_unit(digits - 1 - exponent), 0.0)


def single_precision(values: Floats, sample: Floats) -> Floats | None:
    """The float32 numbers that these are, exactly or as their shortest text; None unless chance is ruled out."""
    digits = Digits.of_values(sample)
    with np.errstate(over="ignore"):
        single = sample.astype(np.float32)
    shortest = digits.most <= 9 and np.array_equal(single.astype(str).astype(float), sample, equal_nan=True)
    if not (shortest or np.array_equal(single, sample, equal_nan=True)):
        return None
    cells = digits.informative
    if not cells.any() or np.median(digits.significant[cells]) < 7:  # 4, 1 and 0.25 fit any precision
        return None
    # The odds that decimals of this format would all be float32 numbers: how much finer the one grid is than the other.
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.log10(2 * digits.by_format(cells)[cells] / np.spacing(np.abs(single[cells]))).sum()
    return values.astype(np.float32).astype(float) if odds < -3 else None


def sample_of(values: Floats) -> Floats:
    """Enough rows to show a table's format: some from all over it, and those of its largest and smallest number."""
    if values.size <= _SAMPLE_CELLS:
        return values
    sizes = np.abs(values)
    usable = np.isfinite(sizes) & (sizes > 0)
    largest, smallest = sizes.max(axis=1, where=usable, initial=0), sizes.min(axis=1, where=usable, initial=np.inf)
    rows = range(0, len(values), 2 * values.size // _SAMPLE_CELLS)
    return values[sorted({*rows, int(largest.argmax()), int(smallest.argmin())})]


def _half_unit(decimals: ArrayLike) -> Floats:
    return np.asarray(0.5 * 10.0 ** np.minimum(-np.asarray(decimals, dtype=float), 308))
