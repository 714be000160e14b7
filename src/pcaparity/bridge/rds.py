"""Python's values as an .rds file, for an R that has no rpy2. They become what wire.py makes of them."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from pcaparity.bridge.wire import Wire, to_wire

# The numbers of R's serialisation format, version 2, which every R reads.
_HEADER = b"X\n" + struct.pack(">3i", 2, 0x030600, 0x020300)
_TYPES = {"logical": 10, "integer": 13, "double": 14, "character": 16, "list": 19}
_SYMBOL, _PAIR, _STRING, _NULL = 1, 2, 9, 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _IS_UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 15


def rds_bytes(value: Any) -> bytes:
    return b"".join([_HEADER, *_item(to_wire(value))])


def _integers(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def _item(value: Wire) -> Iterator[bytes]:
    if value is None:
        yield _integers(_NULL)
        return
    kind, content, attributes = value
    flags = _TYPES[kind] | _HAS_ATTRIBUTES * bool(attributes) | _IS_OBJECT * ("class" in attributes)
    if kind in ("list", "character"):
        yield _integers(flags, len(content))
        for each in content:
            yield from _item(each) if kind == "list" else [_string(each)]
    else:
        code = "f8" if kind == "double" else "i4"
        numbers = np.frombuffer(content, dtype=code)
        yield _integers(flags, len(numbers)) + numbers.astype(f">{code}").tobytes()
    for name, attribute in attributes.items():
        yield _integers(_PAIR | _HAS_TAG, _SYMBOL) + _string(name)
        yield from _item(attribute)
    if attributes:
        yield _integers(_NULL)


def _string(text: str | None) -> bytes:
    if text is None:
        return _integers(_STRING, -1)
    encoded = text.encode(errors="surrogateescape")
    return _integers(_STRING | _IS_UTF8, len(encoded)) + encoded
