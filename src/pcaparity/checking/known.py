"""A file of known deviations: one case name a line, with the reason after a #."""

from pathlib import Path

from pcaparity.checking.cases import recorded_cases
from pcaparity.errors import InputError
from pcaparity.text import listing


def read_known(path: Path) -> dict[str, str]:
    """The reason for each case that is listed."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read the known deviations in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the known deviations as UTF-8.") from None
    entries = (line.partition("#") for line in lines)
    known = {name.strip(): reason.strip() for name, _, reason in entries if name.strip()}
    if unknown := [name for name in known if name not in recorded_cases()]:
        raise InputError(
            f"{path} lists {listing(unknown)}, but the suite has no such case. Write one name a line, with any "
            "reason after a #. `pcaparity check --cases` shows the names."
        )
    return known


def now_passes(name: str) -> str:
    return f"{name} is listed as a known deviation, but now passes. Take it off the list."
