"""The numbers and bytes of an R file, in order, in any of R's compressions and of its three encodings."""

import codecs
import io
import sys
import weakref
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pcaparity.io.formats import limits

NA_INTEGER = -(2**31)
_CHUNK = 1 << 20

_COMPRESSIONS = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz", b"\x28\xb5": ".zst"}  # by their first bytes


class Unpacked:
    """A file's unpacked bytes. It stays open while anything refers to it, so that what was skipped can be read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file: Any = path.open("rb")
        weakref.finalize(self, self.file.close)
        while kind := _COMPRESSIONS.get(self.file.peek(2)[:2]):  # GEO compresses R's files once more.
            self.file = io.BufferedReader(limits.DECOMPRESSORS[kind](self.file))
        self.position = 0

    def take(self, size: int) -> bytes:
        data: bytes = self.file.read(size)
        if len(data) != size:
            raise EOFError("it ends too soon")
        self.position += size
        return data

    def line(self) -> bytes:
        line: bytes = self.file.readline(limits.LINE_CHARACTERS)
        if not line.endswith(b"\n"):
            raise EOFError("it ends too soon")
        self.position += len(line)
        return line.rstrip(b"\r\n")

    def go_to(self, position: int) -> None:
        """The byte before it is read, since a seek past the end of a file is no error."""
        self.position = self.file.seek(position - 1)
        self.take(1)

    def require_room_for(self, size: int) -> None:
        if size < 0:
            raise ValueError("a length is negative")
        limits.require_object_size(self.path, self.position + size)


class Binary:
    """R's usual encoding, which is big-endian, and its native one."""

    can_skip = True

    def __init__(self, source: Unpacked, order: Literal["big", "little"]) -> None:
        self.source, self.order = source, order

    def integer(self) -> int:
        return int.from_bytes(self.source.take(4), self.order, signed=True)

    def text(self, size: int) -> bytes:
        if not 0 <= size < _CHUNK:
            self.source.require_room_for(size)
        return self.source.take(size)

    def numbers(self, dtype: str, length: int) -> NDArray[Any]:
        numbers = np.empty(length, dtype)
        target = numbers.view(np.uint8).data
        for start in range(0, len(target), _CHUNK):
            target[start : start + _CHUNK] = self.source.take(min(_CHUNK, len(target) - start))
        return numbers if self.order == sys.byteorder else numbers.byteswap(inplace=True)


class Ascii:
    """What `ascii = TRUE` writes: one value a line."""

    can_skip = False

    def __init__(self, source: Unpacked) -> None:
        self.source = source

    def integer(self) -> int:
        return NA_INTEGER if (line := self.source.line()) == b"NA" else int(line)

    def text(self, size: int) -> bytes:
        return codecs.decode(self.source.line().replace(b"\\?", b"?"), "unicode_escape").encode("latin-1")

    def numbers(self, dtype: str, length: int) -> NDArray[Any]:
        read = {"i4": self.integer, "f8": self._double, "u1": self._byte}[dtype]
        return np.array([read() for _ in range(length)], dtype)

    def _byte(self) -> int:
        return int(self.source.line(), 16)

    def _double(self) -> float:
        line = self.source.line().decode()
        return np.nan if line == "NA" else float.fromhex(line) if "x" in line else float(line)


def open_stream(path: Path) -> tuple[Binary | Ascii, bool]:
    """The stream after the lines that name its encoding, and whether the file is a workspace."""
    limits.require_object_size(path, path.stat().st_size)
    source = Unpacked(path)
    is_workspace = source.file.peek(2)[:2] == b"RD"
    if is_workspace:
        source.line()
    encoding = source.take(1)
    if encoding not in b"XBA" or source.line():
        raise ValueError("it does not start as R's files do")
    return Ascii(source) if encoding == b"A" else Binary(source, "big" if encoding == b"X" else "little"), is_workspace
