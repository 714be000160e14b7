"""What is refused before it is read: missing and damaged files, and sizes past the stated limits."""

import bz2
import gzip
import lzma
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pcaparity.errors import InputError, PcaparityError, TooLargeError
from pcaparity.text import byte_size

UNPACKED_BYTES = 10**9  # an .rds, .RData, .npz or .xlsx file, which is unpacked whole
SHEET_CELLS = 20_000_000
LINE_CHARACTERS = 50_000_000
CONSOLE_BYTES = 20_000_000
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

PathLike = str | os.PathLike[str]


def existing_file(path: PathLike) -> Path:
    """The path, if it is a regular file with something in it."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, but got an object of type {type(path).__name__}.")
    file = Path(path).expanduser()
    with reading(file, "a file"):
        if not file.exists():
            raise InputError(f"{file} does not exist. Check the name and the folder.")
        if not file.is_file():
            raise InputError(f"{file} is {'a folder' if file.is_dir() else 'a pipe or a device'}. Give a saved file.")
        if not file.stat().st_size:
            raise InputError(f"{file} is empty. Save or copy it again.")
    return file


def extension(path: Path) -> str:
    """In lower case, and looking through any compression: '.csv' for 'DATA.CSV.GZ'."""
    return (path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path).suffix.lower()


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn a parser's complaint into ours. On damaged bytes, parsers raise errors of every type."""
    try:
        yield
    except (PcaparityError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the file and its permissions.") from error
        detail = str(error).partition("\n")[0][:120] or type(error).__name__
        raise InputError(f"{path} is damaged, cut short, or not {kind} ({detail}). Save or copy it again.") from error


def require_unpacked_size(path: Path, size: float) -> None:
    if size > UNPACKED_BYTES:
        raise TooLargeError(
            f"{path} unpacks to more than {byte_size(UNPACKED_BYTES)}, the limit for its format. "
            "Save only the part that is needed, or save it as CSV or Parquet."
        )


def open_archive(path: Path) -> zipfile.ZipFile:
    """A zip archive within the limit. No member is ever unpacked past the size that it declares."""
    with zipfile.ZipFile(path) as archive:
        require_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
    return zipfile.ZipFile(path)


def read_within_limit(path: Path, file: IO[bytes]) -> bytes:
    """All that a decompressor yields, unless that is too much."""
    parts, size = [], 0
    while part := file.read(1 << 24):
        parts.append(part)
        require_unpacked_size(path, size := size + len(part))
    return b"".join(parts)
