"""What is refused before it is read: missing and damaged files, and sizes past the stated limits."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from compression import bz2, gzip, lzma, zstd
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from pcaparity.errors import InputError, PcaparityError, TooLargeError
from pcaparity.numerics.memory import require_room
from pcaparity.text import byte_size

UNPACKED_BYTES = 10**9  # an .xlsx file or an .npz archive of results, which is unpacked whole
OBJECT_BYTES = 50 * 10**9  # an R or .h5ad file, unpacked; only the part that is needed is held in memory
OBJECT_ITEMS = 100_000_000  # the strings and list members of an R file, which are all held
ARRAY_NUMBERS = 1_500_000_000  # in one array that is read from such a file, a Matrix Market or a sparse .npz file
MATRIX_SIDE = 20_000_000  # the rows, or the columns, of a sparse matrix
SHEET_CELLS = 20_000_000
LINE_CHARACTERS = 50_000_000
CONSOLE_BYTES = 20_000_000
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_SAVE_LESS = "Save only the part that is needed, or save it as CSV or Parquet."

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
    except PcaparityError, MemoryError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the file and its permissions.") from error
        detail = str(error).partition("\n")[0][:120] or type(error).__name__
        raise InputError(f"{path} is damaged, cut short, or not {kind} ({detail}). Save or copy it again.") from error


def _too_large(path: Path, excess: str) -> TooLargeError:
    return TooLargeError(f"{path} {excess}, the limit for its format. {_SAVE_LESS}")


def require_unpacked_size(path: Path, size: float) -> None:
    if size > UNPACKED_BYTES:
        raise _too_large(path, f"unpacks to more than {byte_size(UNPACKED_BYTES)}")


def require_object_size(path: Path, size: float) -> None:
    if size > OBJECT_BYTES:
        raise _too_large(path, f"unpacks to more than {byte_size(OBJECT_BYTES)}")


def require_items(path: Path, items: int) -> None:
    if items > OBJECT_ITEMS:
        raise _too_large(path, f"holds more than {OBJECT_ITEMS:,} strings and list members")


def require_numbers(path: Path, numbers: float) -> None:
    """Raise unless an array of so many numbers is within the limit, and fits in the free memory with one copy."""
    if numbers > ARRAY_NUMBERS:
        raise _too_large(path, f"holds an array of more than {ARRAY_NUMBERS:,} numbers")
    require_room(int(numbers), 1, f"array in {path}", copies=2, instead=_SAVE_LESS)


def require_sides(path: Path, shape: Iterable[int]) -> None:
    if max(shape) > MATRIX_SIDE:
        raise _too_large(path, f"holds a matrix of more than {MATRIX_SIDE:,} rows or columns")


def declared_array(file: IO[bytes]) -> tuple[float, np.dtype[Any]]:
    """How many cells a .npy file says that it holds, and their type."""
    version = np.lib.format.read_magic(file)
    read = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, _, dtype = read(file)
    return float(np.prod(shape, dtype=float)), dtype


def open_archive(path: Path) -> zipfile.ZipFile:
    """A zip archive within the limit. No member is ever unpacked past the size that it declares."""
    with zipfile.ZipFile(path) as archive:
        require_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
    return zipfile.ZipFile(path)
