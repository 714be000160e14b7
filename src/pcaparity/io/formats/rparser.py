"""R's serialisation format as a tree of nodes. Code is stepped over, and long vectors are read only on request.

The format is described in "R Internals", under "Serialization Formats". The `rdata` library is not used: it holds the
whole file in memory, several times over, and it stops at raw vectors, at some environments and at some byte code.
"""

import codecs
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcaparity.io.formats import limits
from pcaparity.io.formats.cells import composed
from pcaparity.io.formats.rstream import NA_INTEGER, open_stream

FILE_KIND = "an R data file"
# Vectors are kept as they pass, to spare a second pass over the file, unless they are long or much is kept already.
ALWAYS_KEPT_BYTES, LONGEST_KEPT_BYTES, ALL_KEPT_BYTES = 2**20, 2**26, 2**28


class Kind(IntEnum):
    """R's codes for its types, and from 238 for what only a file holds."""

    NULL, SYMBOL, PAIRS, CLOSURE, ENVIRONMENT, PROMISE, CALL, SPECIAL, BUILTIN, STRING, LOGICAL = range(11)
    INTEGER, DOUBLE, COMPLEX, CHARACTER, DOTS = range(13, 18)
    LIST, EXPRESSION, BYTE_CODE, POINTER, WEAK_REFERENCE, RAW, S4 = range(19, 26)
    ALTREP, PAIRS_WITH_ATTRIBUTES, CALL_WITH_ATTRIBUTES, BASE, EMPTY, REPEAT, REPEATED = range(238, 245)
    PERSISTENT, PACKAGE, NAMESPACE, BASE_NAMESPACE, MISSING, UNBOUND, GLOBAL, NIL, REFERENCE = range(247, 256)


_CHAINS = {Kind.PAIRS, Kind.CLOSURE, Kind.PROMISE, Kind.CALL, Kind.DOTS}
_CONSTANTS = {Kind.BASE, Kind.EMPTY, Kind.BASE_NAMESPACE, Kind.MISSING, Kind.UNBOUND, Kind.GLOBAL, Kind.NIL}
_ATTRIBUTED_CODE = {Kind.PAIRS_WITH_ATTRIBUTES, Kind.CALL_WITH_ATTRIBUTES}
_COMPILED_CODE = {Kind.PAIRS, Kind.CALL, Kind.REPEAT, Kind.REPEATED, *_ATTRIBUTED_CODE}
_DTYPES = {Kind.LOGICAL: "i4", Kind.INTEGER: "i4", Kind.DOUBLE: "f8", Kind.COMPLEX: "f8", Kind.RAW: "u1"}
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN1, _UTF8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """`held` is a string, a list, an array, a function that gives one of these, or the nodes by name."""

    kind: Kind
    held: Any = None
    attributes: dict[str, Node] = field(default_factory=dict)

    @property
    def value(self) -> Any:
        return self.held() if callable(self.held) else self.held


# A reader yields the reader of each of its parts, and is sent that part. R nests deeper than Python may recurse:
# a formula does so once for each of its terms.
_Reader = Generator[Any, Any, Any]
_NULL = Node(Kind.NULL)


def parse(path: Path) -> dict[str, Node]:
    """A workspace's objects by name, or the one object of an .rds file under the name ''."""
    with limits.reading(path, FILE_KIND):
        parser = _Parser(path)
        readers, part = [parser.item()], None
        while readers:
            try:
                readers.append(readers[-1].send(part))
                part = None
            except StopIteration as done:
                readers.pop()
                part = done.value
        parser.stream.source.file.read(1)  # A compressed file's checksum is tested at its end.
        assert isinstance(part, Node)
        return _by_name(part) if parser.is_workspace else {"": part}


def _by_name(pairs: Node) -> dict[str, Node]:
    return dict(pairs.held) if pairs.kind == Kind.PAIRS else {}


class _Parser:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.stream, self.is_workspace = open_stream(path)
        self.references: list[Node] = []
        self.kept_bytes = self.items = 0
        version, _, _ = (self.stream.integer() for _ in range(3))
        if version not in (2, 3):
            raise ValueError(f"its format has the version {version}")
        self.encoding = "utf-8"
        if version == 3:
            with suppress(LookupError):  # R writes "unknown" where it cannot tell.
                self.encoding = codecs.lookup(self.stream.text(self.stream.integer()).decode()).name

    def item(self, flags: int | None = None) -> _Reader:
        flags = self.stream.integer() if flags is None else flags
        kind = Kind(flags & 0xFF)
        if kind in _CONSTANTS:
            return _NULL
        if kind == Kind.REFERENCE:
            return self.references[(flags >> 8 or self.stream.integer()) - 1]
        if kind == Kind.SYMBOL:
            return self._remembered(Node(kind, self._string()))
        if kind in (Kind.PERSISTENT, Kind.PACKAGE, Kind.NAMESPACE):
            self.stream.integer()
            return self._remembered(Node(kind, self._strings()))
        if kind == Kind.ENVIRONMENT:
            return (yield self._environment())
        if kind == Kind.ALTREP:
            description, state, attributes = (yield self.item()), (yield self.item()), (yield self.item())
            return replace(self._expanded(description.held[0][1].held, state), attributes=_by_name(attributes))
        if kind in _CHAINS:
            return (yield self._chain(flags))
        node = Node(kind)
        yield from self._fill(node, flags)
        if flags & _HAS_ATTRIBUTES:
            node.attributes = _by_name((yield self.item()))
        return node

    def _fill(self, node: Node, flags: int) -> _Reader:
        match node.kind:
            case Kind.CHARACTER:
                node.held = self._strings()
            case Kind.LIST | Kind.EXPRESSION:
                node.held = []
                for _ in range(self._counted(self._length())):
                    node.held.append((yield self.item()))
            case Kind.SPECIAL | Kind.BUILTIN | Kind.STRING:
                self._string(flags)
            case Kind.BYTE_CODE:
                self.stream.integer()
                yield self._byte_code()
            case Kind.POINTER:
                self._remembered(node)
                yield self.item()
                yield self.item()
            case Kind.WEAK_REFERENCE:
                self._remembered(node)
            case kind if kind != Kind.S4:
                node.held = self._numbers(_DTYPES[kind], self._length() * (2 if kind == Kind.COMPLEX else 1))

    def _remembered(self, node: Node) -> Node:
        self.references.append(node)
        return node

    def _length(self) -> int:
        length = self.stream.integer()
        return self.stream.integer() << 32 | self.stream.integer() & 0xFFFFFFFF if length == -1 else length

    def _counted(self, length: int) -> int:
        self.stream.source.require_room_for(4 * length)
        self.items += length
        limits.require_items(self.path, self.items)
        return length

    def _strings(self) -> list[str | None]:
        return [self._string() for _ in range(self._counted(self._length()))]

    def _string(self, flags: int | None = None) -> str | None:
        flags = self.stream.integer() if flags is None else flags
        if (size := self.stream.integer()) == -1:
            return None
        text = self.stream.text(size)
        if text.isascii():
            return text.decode()
        encoding = "latin-1" if flags & _LATIN1 else "utf-8" if flags & _UTF8 else self.encoding
        return composed(text.decode(encoding, "backslashreplace"))

    def _numbers(self, dtype: str, length: int) -> NDArray[Any] | Callable[[], NDArray[Any]]:
        path, stream, size = self.path, self.stream, length * np.dtype(dtype).itemsize
        stream.source.require_room_for(size)
        is_kept = size <= ALWAYS_KEPT_BYTES or (size <= LONGEST_KEPT_BYTES and self.kept_bytes <= ALL_KEPT_BYTES)
        if is_kept or not stream.can_skip:
            self.kept_bytes += size
            return stream.numbers(dtype, length)
        start = stream.source.position
        stream.source.go_to(start + size)

        def read() -> NDArray[Any]:
            limits.require_numbers(path, length)
            with limits.reading(path, FILE_KIND):
                stream.source.go_to(start)
                return stream.numbers(dtype, length)

        return read

    def _chain(self, flags: int) -> _Reader:
        """Linked cells, as (name, node) pairs. A function or a call is stored so too, and nothing of it is kept."""
        kind, pairs = Kind(flags & 0xFF), []
        while flags & 0xFF in _CHAINS:
            if flags & _HAS_ATTRIBUTES:
                yield self.item()
            tag = (yield self.item()) if flags & _HAS_TAG else _NULL
            pairs.append((tag.held if tag.kind == Kind.SYMBOL else "", (yield self.item())))
            self._counted(1)
            flags = self.stream.integer()
        yield self.item(flags)
        return Node(kind, pairs if kind == Kind.PAIRS else None)

    def _environment(self) -> _Reader:
        node = self._remembered(Node(Kind.ENVIRONMENT, {}))
        self.stream.integer()  # whether it is locked
        yield self.item()  # the environment around it
        frame, table = (yield self.item()), (yield self.item())
        for pairs in (frame, *(table.held or ())):
            node.held |= _by_name(pairs)
        node.attributes = _by_name((yield self.item()))
        return node

    def _byte_code(self) -> _Reader:
        yield self.item()
        for _ in range(self._counted(self.stream.integer())):
            kind = self.stream.integer()
            yield self._byte_code() if kind == Kind.BYTE_CODE else self._compiled_constant(kind)

    def _compiled_constant(self, kind: int) -> _Reader:
        """Within byte code, calls are written in a form of their own, so that they can share parts."""
        while kind in _COMPILED_CODE:
            if kind == Kind.REPEAT:
                self.stream.integer()
                return
            if kind == Kind.REPEATED:
                _, kind = self.stream.integer(), self.stream.integer()
            if kind in _ATTRIBUTED_CODE:
                yield self.item()
            yield self.item()  # the tag
            yield self._compiled_constant(self.stream.integer())
            kind = self.stream.integer()
        yield self.item()

    def _expanded(self, representation: str, state: Node) -> Node:
        """A vector that R stored in a short form: 1:1e9, a vector known to be sorted, or numbers to be made text."""
        if representation.startswith("compact_"):
            path, (length, start, step) = self.path, state.value
            kind = Kind.INTEGER if representation == "compact_intseq" else Kind.DOUBLE

            def sequence() -> NDArray[Any]:
                limits.require_numbers(path, length)
                return np.asarray(start + step * np.arange(length), _DTYPES[kind])

            return Node(kind, sequence)
        if not representation.startswith(("wrap_", "deferred_string")):
            return _NULL
        inner: Node = state.held[0][1] if state.kind == Kind.PAIRS else state.held[0]
        if representation == "deferred_string":
            return Node(Kind.CHARACTER, lambda: [_as_character(number) for number in inner.value.tolist()])
        return inner


def _as_character(number: float) -> str | None:
    """As R writes a number: a double to 15 digits, in the shorter notation."""
    if isinstance(number, int):
        return None if number == NA_INTEGER else str(number)
    if not np.isfinite(number):
        return None if np.isnan(number) else "Inf" if number > 0 else "-Inf"
    rounded = float(f"{number:.15g}")
    return min(np.format_float_positional(rounded, trim="-"), np.format_float_scientific(rounded, trim="-"), key=len)
