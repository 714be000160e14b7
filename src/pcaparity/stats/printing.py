"""Numbers laid out as R's console lays them out, cut to a screenful."""

import math
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
from rich.cells import cell_len

from pcaparity.text import count, printable

SHARE_DECIMALS = 5  # R's summary of a prcomp rounds the shares of the variance to this many
_WIDTH = 80
_MOST_ROWS, _MOST_COLUMNS, _MOST_VALUES = 20, 15, 42


def format_numbers(numbers: Iterable[float], digits: int = 7) -> list[str]:
    """One common format that shows each number to `digits` significant digits, fixed unless that is wider."""
    values = [float(number) + 0.0 for number in numbers]  # adding zero drops the sign of −0
    finite = [value for value in values if math.isfinite(value)]
    parts = [_significand(value, digits) for value in finite]
    decimals = max([0, *(figures - 1 - exponent for figures, exponent in parts)])
    mantissa_decimals = max((figures - 1 for figures, _ in parts), default=0)
    fixed, scientific = f".{decimals}f", f".{mantissa_decimals}e"
    fixed_width, scientific_width = (max((len(format(v, f)) for v in finite), default=0) for f in (fixed, scientific))
    style = fixed if fixed_width <= scientific_width else scientific
    special = {"nan": "NA", "inf": "Inf", "-inf": "-Inf"}
    return [format(value, style) if math.isfinite(value) else special[str(value)] for value in values]


def _significand(value: float, digits: int) -> tuple[int, int]:
    """The significant figures that the number needs, up to `digits`, and its power of ten."""
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent)


def format_vector(values: Sequence[float]) -> str:
    """Lines that begin [1], [8], ..."""
    cells = format_numbers(values[:_MOST_VALUES])
    width, margin = max(map(len, cells)), len(f"[{len(cells)}]")
    step = max(1, (_WIDTH - margin) // (width + 1))
    lines = [
        " ".join([f"[{i + 1}]".rjust(margin), *(cell.rjust(width) for cell in cells[i : i + step])])
        for i in range(0, len(cells), step)
    ]
    return "\n".join(lines + _omitted(value=len(values) - len(cells)))


def format_named(values: pd.Series) -> str:
    """Each number under its name."""
    names, cells = list(map(str, values.index[:_MOST_VALUES])), format_numbers(values.iloc[:_MOST_VALUES])
    width = max(map(len, names + cells))
    step = max(1, _WIDTH // (width + 1))
    lines = [
        "".join(f"{cell:>{width}} " for cell in row[i : i + step])
        for i in range(0, len(cells), step)
        for row in (names, cells)
    ]
    return "\n".join(lines + _omitted(value=len(values) - len(cells)))


def format_matrix(table: pd.DataFrame, *, digits: int = 7) -> str:
    """Each column in its own format, wrapped to the width of the console."""
    shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    unnamed = isinstance(shown.index, pd.RangeIndex)
    labels = ["", *(f"[{i + 1},]" for i in range(len(shown)))] if unnamed else ["", *map(str, shown.index)]
    margin = _padded([printable(label) for label in labels], right=unnamed)
    columns = [_padded([str(name), *format_numbers(column, digits)], right=True) for name, column in shown.items()]
    lines: list[str] = []
    columns_shown = 0
    for panel in _panels(columns, _WIDTH - cell_len(margin[0])):
        if lines and len(lines) + len(margin) > 2 * _MOST_ROWS:
            break
        lines += [" ".join(row) for row in zip(margin, *panel, strict=True)]
        columns_shown += len(panel)
    return "\n".join(lines + _omitted(row=len(table) - len(shown), column=table.shape[1] - columns_shown))


def _padded(cells: list[str], *, right: bool) -> list[str]:
    width = max(map(cell_len, cells))
    return [" " * (width - cell_len(c)) + c if right else c + " " * (width - cell_len(c)) for c in cells]


def _panels(columns: list[list[str]], room: int) -> Iterator[list[list[str]]]:
    panel: list[list[str]] = []
    for column in columns:
        if panel and sum(len(c[0]) + 1 for c in [*panel, column]) >= room:
            yield panel
            panel = []
        panel.append(column)
    yield panel


def _omitted(**numbers: int) -> list[str]:
    parts = [count(number, f"more {noun}") for noun, number in numbers.items() if number]
    return [f" [ {' and '.join(parts)} not shown ]"] if parts else []
