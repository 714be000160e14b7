"""Refusing at once what cannot fit in memory."""

from pcaparity.errors import TooLargeError
from pcaparity.text import byte_size

_ALWAYS_FITS = 1e8


def require_room(rows: int, columns: int, what: str, *, copies: int = 1, instead: str) -> None:
    """Raise unless `copies` float64 matrices of this shape fit in the memory that is free."""
    size = 8.0 * rows * columns
    if size * copies < _ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if size * copies > free:
        working = f" ({byte_size(size * copies)} with working copies)" if copies > 1 else ""
        raise TooLargeError(
            f"A {rows:,} × {columns:,} {what} takes {byte_size(size)}{working}, "
            f"and {byte_size(free)} of memory is free. {instead}"
        )
