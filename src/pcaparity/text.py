"""Small pieces of English that messages share."""

from collections.abc import Iterable


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,500 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], *, most: int = 6, quote: bool = True) -> str:
    """'a', 'b' and 'c', cut short after `most` items. Quoting also makes control characters visible."""
    everything = list(items)
    shown = [repr(str(item)) if quote else str(item) for item in everything[:most]]
    if len(everything) > most:
        shown.append(f"{len(everything) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def byte_size(size: float) -> str:
    """'133 MB', '1.5 GB'."""
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that a label cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\u3000\xa0" else ascii(c)[1:-1] for c in text)
