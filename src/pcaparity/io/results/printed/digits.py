"""How far rounding may have moved printed numbers, judged by the digits that are there."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from pcaparity.io.formats.cells import as_text, matches
from pcaparity.io.results.loose.part import Part
from pcaparity.result import float16_rounding

Floats = NDArray[np.float64]

_FULL_DIGITS = 15  # write.csv and Excel keep this many; with more, nothing was lost
_SAMPLE_CELLS = 20_000
_FEWEST_ROUNDED_DIGITS = 3  # a number as short as 2.5 says nothing about the format of its column
_FEWEST_CELLS_OF_A_FORMAT = 3  # fewer may end at the same decimal by chance
_FEWEST_DIGITS_OF_R = 4  # that it prints by default
_WORKED_EXAMPLE = (16, 100)  # at most so many whole numbers or halves, each below this size, are taken as exact
_FLOAT32_DIGITS = 7  # a shorter number says nothing about the precision that it came from
_FLOAT32_BY_CHANCE = 1e-3  # numbers count as float32 if other numbers would look so less often than this
_FLOAT16_DIGITS = 4
_FLOAT16_BY_CHANCE = 1e-6  # far rarer, since float16 excuses an error in the fourth digit
_PARTS = r"^[+-]?0*(?P<whole>\d*)\.?(?P<fraction>\d*)(?:[eE]\+?(?P<exponent>-?\d{1,4}))?$"


def with_rounding(table: pd.DataFrame, origin: str, text: Callable[[], pa.Array] | None = None) -> Part:
    """Numbers from a file, with their precision. `text` fetches their cells as written, where they were text."""
    values = table.to_numpy()
    sample = _sample_of(values)
    digits = Digits.of_values(sample)
    is_float16 = are_float16(sample)
    if (is_float32 := is_float16 or are_float32(digits)) and not is_float16 and _hold_every_bit(digits):
        return Part(table.astype(np.float32).astype(float), np.zeros(values.shape), origin, is_float32)
    if sample is not values:  # among so many cells, trailing zeros tell nothing more
        rounding = digits.extended_to(values)
    else:
        rounding = (Digits(text(), values) if text else digits).rounding()
    return Part(table, with_float16(values, rounding) if is_float16 else rounding, origin, is_float32)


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
    def of_values(cls, values: Floats) -> Digits:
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
        apart = self.scientific & (self.significant[self.scientific].max(initial=0) > _FEWEST_ROUNDED_DIGITS)
        return np.where(apart, self.by_format(apart), self.by_format(~apart))

    def extended_to(self, values: Floats) -> Floats:
        """The rounding of a large table, of which these are some rows."""
        return np.zeros(values.shape) if self.most > _FULL_DIGITS else self.by_format(self.informative, values)

    def by_format(self, cells: NDArray[np.bool_], values: Floats | None = None) -> Floats:
        """The longest cells show the format: fixed decimals, or significant digits.

        Both are tried. The wrong one never gives a cell a wider bound than the right one, so the wider is taken.
        """
        cells, values = cells & self.informative, self.values if values is None else values
        if not cells.any():
            return np.zeros(values.shape)
        decimals = np.where(cells, self.decimals, self.decimals[cells].min())
        longest = decimals.max(axis=0)
        # A column has decimals of its own only if enough of its cells say so: 0.5, -0.5 may well be exact.
        agreeing = (cells & (decimals == longest) & (self.significant >= _FEWEST_ROUNDED_DIGITS)).sum(axis=0)
        own = (agreeing >= _FEWEST_CELLS_OF_A_FORMAT) & (2 * agreeing > cells.sum(axis=0))
        fixed = _half_unit(np.where(own, longest, longest.max()))
        most = int(self.significant[cells].max())
        # With few significant digits, the smallest cells would have had more decimals than the others.
        cut_short = cells & (decimals == longest.max()) & (self.significant < most)
        is_fixed = most <= _FEWEST_ROUNDED_DIGITS and cut_short.sum() >= _FEWEST_CELLS_OF_A_FORMAT
        bound = np.maximum(fixed, 0.0 if is_fixed else significant_rounding(values, most))
        return np.where(np.isfinite(values), bound, 0.0)

    def _is_exact(self) -> bool:
        """Zeros and ones are not rounded, and nor are a few small numbers like the 4 and 1.5 of a worked example."""
        sizes = np.abs(self.values[self.informative])
        cells, limit = _WORKED_EXAMPLE
        return bool((sizes == 1).all() or (sizes.size <= cells and sizes.max() < limit and not (sizes % 0.5).any()))


def rounding_of_print(digits: Digits, *, drops_zeros: bool, is_by_r: bool) -> Floats:
    """Half a unit of each cell's last digit, but for zeros that were dropped from its end or added to it.

    Numbers that were rounded before they were printed are padded with zeros, which their shortest text does not have.
    R itself drops the zeros that a whole column ends in, so its 2 1, or a summary of 2.0 0.8 1.0, is no rough figure.
    """
    bound, values = digits.as_printed(), digits.values
    if drops_zeros and (digits.informative & ~digits.scientific).any():
        bound = np.where(digits.scientific, bound, digits.by_format(~digits.scientific))
    if drops_zeros or not is_by_r:
        shortest = Digits.of_values(values)
        bound = np.maximum(bound, shortest.by_format(shortest.informative))
        # round(x, 3) may be printed to three digits: 1.2346 becomes 1.235 and then 1.24.
        finest = bound[digits.informative].min(initial=np.inf)
        return bound if drops_zeros else bound + np.where(digits.as_printed() > 2 * finest, finest, 0.0)
    one_digit = all(float(f"{value:.0e}") == value for value in values[digits.informative])
    short = ((digits.decimals == 0) & ~digits.scientific).all(axis=0 if len(values) > 1 else None) | one_digit
    return np.where(short, np.minimum(bound, significant_rounding(values, _FEWEST_DIGITS_OF_R)), bound)


def significant_rounding(values: Floats, digits: int) -> Floats:
    informative = np.isfinite(values) & (values != 0)
    exponent = np.floor(np.log10(np.abs(np.where(informative, values, 1.0))))
    return np.where(informative, _half_unit(digits - 1 - exponent), 0.0)


@np.errstate(all="ignore")
def are_float32(digits: Digits) -> bool:
    """Whether each number is a float32 number as far as its digits go, and not merely by chance."""
    values, single = digits.values[digits.informative], digits.values[digits.informative].astype(np.float32)
    bound = digits.by_format(digits.informative)[digits.informative]
    if (np.abs(single - values) > digits.as_printed()[digits.informative] + np.spacing(np.abs(values))).any():
        return False
    # A decimal is near a float32 number by chance as often as its last digit is finer than the spacing of float32.
    chances = np.minimum(2 * bound / np.spacing(np.abs(single)), 1)
    is_long = digits.significant[digits.informative] >= _FLOAT32_DIGITS  # 4, 1 and 0.25 fit any precision
    return bool(np.log(chances[is_long]).sum() < np.log(_FLOAT32_BY_CHANCE))


@np.errstate(all="ignore")
def are_float16(values: Floats) -> bool:
    """The same for float16. Numbers such as 2.125, which need fewer bits than it has, say nothing."""
    digits = Digits.of_values(values)
    half, shown = values.astype(np.float16), digits.informative
    if (np.abs(half - values) > digits.as_printed() + np.spacing(np.abs(values)))[shown].any():
        return False
    chances = np.minimum(digits.as_printed() / float16_rounding(values), 1)
    uses_last_bit = (half.view(np.uint16) % 2 == 1)[shown].any()
    is_long = shown & (digits.significant >= _FLOAT16_DIGITS)
    return bool(uses_last_bit and np.log(chances[is_long]).sum() < np.log(_FLOAT16_BY_CHANCE))


@np.errstate(all="ignore")
def with_float16(values: Floats, rounding: Floats) -> Floats:
    """They were rounded to float16 and then to text, which is at worst the shortest that tells them apart."""
    stored = float16_rounding(values)
    return stored + np.fmax(rounding, np.nan_to_num(np.abs(values.astype(np.float16) - values)))


def _hold_every_bit(digits: Digits) -> bool:
    """Whether these float32 numbers were written as their shortest text or with more digits, and not rounded."""
    single = digits.values.astype(np.float32)
    is_shortest = single.astype(str).astype(float) == digits.values
    return bool((is_shortest | (2 * digits.as_printed() < np.spacing(np.abs(single))) | ~digits.informative).all())


def _sample_of(values: Floats) -> Floats:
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
