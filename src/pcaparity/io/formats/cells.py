"""What a cell holds: a number, nothing, or a word. Every format is read by these rules."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null", "None")
UNSIGNED = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = rf"^[+-]?(?:{UNSIGNED}|(?i:inf|infinity))$"
_NUMBER_WITH_EITHER_MARK = re.compile(_NUMBER.replace(r"\.", "[.,]"))

GROUPED = "[0-9]{1,3}(?:[,.'’ \xa0\u202f][0-9]{3})+(?:[.,][0-9]+)?"
# A figure is meant as a number but cannot be read as one: 1,234.5, 12%, $5, (3.2), <0.05, 1.5 mg.
FIGURE = (
    rf"""^[-+$€£¥￥'(=" ]*(?:{GROUPED}|[0-9]*[.,]?[0-9]+(?:[eEdD][+-]?[0-9]+)?)[-%％‰€)"* {chr(0xA0)}]*$"""
    r"|^[-<>≤≥=~ ]*[0-9]+[.,][0-9]+ ?[a-zA-Zµμ°/]*$"
    r"|^[-0-9.,]+ ?± ?[0-9.,]+$"
)

_MOST_DIGITS = 13  # beyond these, round-off hides whether a further digit is zero
_TYPOGRAPHIC = dict(zip("０１２３４５６７８９．，＋－−–ｅＥ", "0123456789.,+---eE", strict=True))
_TO_PLAIN = str.maketrans(_TYPOGRAPHIC)

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = r"'*\s*[-=+@]"


def is_number(cell: str) -> bool:
    """Either decimal mark is accepted, since a file's layout is found before its mark is."""
    return bool(_NUMBER_WITH_EITHER_MARK.match(plain(cell)))


def is_word(cell: str) -> bool:
    return not (cell in MISSING or is_number(cell) or re.match(FIGURE, cell))


def plain(cell: str) -> str:
    """With ASCII in place of full-width digits and typographic minus signs."""
    return cell if cell.isascii() else cell.translate(_TO_PLAIN)


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def parse(cells: pa.Array, decimal: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The numbers in trimmed cells, correctly rounded, with NaN elsewhere; and which cells are words."""
    missing = np.asarray(pc.is_in(cells, pa.array(MISSING, cells.type)))
    cells = as_written_in_c(cells, decimal)
    numeric = matches(cells, _NUMBER)
    values = np.full(len(cells), np.nan)
    values[numeric] = np.asarray(pc.utf8_ltrim(cells.filter(numeric), "+").cast(pa.float64()))
    return values, ~(numeric | missing)


def last_digit(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The place of the last digit that is not zero: 0.01 for 2.75, 100 for 1200. NaN for 0 and for missing cells."""
    with np.errstate(all="ignore"):
        leading = 10.0 ** np.floor(np.log10(np.abs(values)))
        place = np.where((values != 0) & np.isfinite(values), leading * 10.0**-_MOST_DIGITS, np.nan)
        for digits in reversed(range(_MOST_DIGITS)):
            unit = leading * 10.0**-digits
            multiple = values / unit
            place = np.where(np.abs(multiple - np.rint(multiple)) <= 1e-15 * np.abs(multiple), unit, place)
    return place


def name_pattern(name: str) -> str:
    """The kinds of characters in a name, so that 'S1' and 'S23' are alike and 'Region' is not: 'A9', 'A9' and 'Aa'."""
    kinds = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in name)
    return "".join(kind for kind, _ in groupby(kinds))


def as_written_in_c(cells: pa.Array, decimal: str) -> pa.Array:
    """With plain digits and a decimal point. Where the mark is a comma, a cell with a point is made unparsable."""
    if not _is_ascii(cells):
        typographic = matches(cells, f"[{''.join(_TYPOGRAPHIC)}]")
        mended = pa.array([plain(cell) for cell in cells.filter(typographic).to_pylist()], cells.type)
        cells = pc.replace_with_mask(cells, pa.array(typographic), mended)
    if decimal == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
    return cells


def as_text(cells: pa.Array | Sequence[str] | NDArray[np.float64]) -> pa.Array:
    """Cells of any type as trimmed text, in which a missing cell is empty."""
    array = cells if isinstance(cells, pa.Array) else pa.array(cells, from_pandas=True)
    try:
        array = array.cast(pa.large_string())
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, records and raw bytes
        array = pa.array([None if cell is None else str(cell) for cell in array.to_pylist()], pa.large_string())
    return pc.utf8_trim_whitespace(array.fill_null(""))


def guarded(labels: pa.Array) -> pa.Array:
    """Labels that a spreadsheet will show and not run."""
    risky = matches(labels, f"^{_FORMULA}") & ~matches(labels, _NUMBER)
    return pc.if_else(risky, pc.utf8_replace_slice(labels, 0, 0, "'"), labels) if risky.any() else labels


def as_labels(cells: pa.Array) -> pa.Array:
    """Undo `guarded`, and compose accents, since macOS stores é as two characters."""
    if not _is_ascii(cells):
        cells = pa.array([cell and composed(cell) for cell in cells.to_pylist()], cells.type)
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def _is_ascii(cells: pa.Array) -> bool:
    return bool(pc.all(pc.string_is_ascii(cells), min_count=0).as_py())


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
