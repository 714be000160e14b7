"""R's .rds and .RData files as plain Python values. Nothing in them is run."""

import io
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.io.formats import limits
from pcaparity.io.formats.cells import composed

EXTENSIONS = (".rds", ".rdata", ".rda")
_COMPRESSIONS = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz"}
_LATIN1, _UTF8 = 1 << 2, 1 << 3  # flags on an R string


class RList(dict[str, Any]):
    """An R list by name, with its classes."""

    classes: tuple[str, ...] = ()


def read_r(path: Path) -> Any:
    """Vectors become Series, matrices and data frames DataFrames, lists and workspaces RLists; the rest None."""
    from rdata import parser

    with limits.reading(path, "an R data file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rdata warns of extensions, and of parts that we do not use
        parsed = parser.parse_data(_unpacked(path), altrep_constructor_dict=_bounded_sequences(path))
        return _Converter(parsed.extra.encoding or "utf-8").value(parsed.object)


def _unpacked(path: Path) -> bytes:
    limits.require_unpacked_size(path, path.stat().st_size)
    data = path.read_bytes()
    while compression := _COMPRESSIONS.get(data[:2]):
        with limits.DECOMPRESSORS[compression](io.BytesIO(data)) as file:
            data = limits.read_within_limit(path, file)
    return data


def _bounded_sequences(path: Path) -> dict[bytes, Any]:
    """R stores 1:1e9 in a few bytes. rdata would expand it whatever its length, and cuts 4:1 short."""
    from rdata.parser import DEFAULT_ALTREP_MAP

    def bounded(expand: Any) -> Any:
        def checked(state: Any) -> Any:
            length, start, step = state.value
            limits.require_unpacked_size(path, 8 * length)
            info, first = expand(replace(state, value=np.array([1, start, 1])))
            return info, (start + step * np.arange(length)).astype(first.dtype)

        return checked

    return {name: bounded(f) if name.startswith(b"compact") else f for name, f in DEFAULT_ALTREP_MAP.items()}


class _Converter:
    """From rdata's parse tree. Its own converter drops names and classes, and fails on parts that we do not need."""

    def __init__(self, native_encoding: str) -> None:
        self.native_encoding = native_encoding

    def value(self, node: Any) -> Any:
        kind = node.info.type.name
        if kind == "LIST":
            return RList({name: self.value(item) for name, item in self._pairs(node).items()})
        if kind not in ("VEC", "REAL", "INT", "LGL", "STR"):
            return None
        attributes = self._pairs(node.attributes)
        names = self._labels(attributes.get("names"))
        classes = tuple(self._labels(attributes.get("class")) or ())
        if kind == "VEC":
            items = [self.value(item) for item in node.value]
            if "data.frame" in classes:
                return _data_frame(names or [], items, self._labels(attributes["row.names"]))
            result = RList(zip(names or map(str, range(1, len(items) + 1)), items, strict=True))
            result.classes = classes
            return result
        cells = self._cells(node, attributes, classes)
        shape = attributes["dim"].value if "dim" in attributes else ()
        if len(shape) != 2:
            return pd.Series(cells, index=names) if len(shape) < 2 else None
        rows, columns = map(self._labels, attributes["dimnames"].value) if "dimnames" in attributes else (None, None)
        return pd.DataFrame(cells.reshape(shape, order="F"), index=rows, columns=columns, copy=False)

    def _cells(self, node: Any, attributes: dict[str, Any], classes: tuple[str, ...]) -> Any:
        kind = node.info.type.name
        if kind == "STR":
            return np.array([self._string(item) for item in node.value], dtype=object)
        numbers = np.ma.filled(node.value.astype(float, copy=False), np.nan)
        if kind == "LGL":
            return np.array(["FALSE", "TRUE", None])[np.nan_to_num(numbers, nan=-1).astype(int)]
        if "factor" in classes:
            return pd.Categorical.from_codes(np.nan_to_num(numbers).astype(int) - 1, self._labels(attributes["levels"]))
        if "Date" in classes or "POSIXct" in classes:
            return pd.to_datetime(numbers, unit="D" if "Date" in classes else "s").to_numpy()
        if "integer64" in classes:
            whole = numbers.view(np.int64)
            return np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
        return numbers

    def _pairs(self, node: Any) -> dict[str, Any]:
        pairs = {}
        while node is not None and node.info.type.name == "LIST":
            if node.tag is not None:
                pairs[self._string((node.tag.referenced_object or node.tag).value) or ""] = node.value[0]
            node = node.value[1]
        return pairs

    def _labels(self, node: Any) -> list[str] | None:
        """None also for automatic row names, which R stores as NA and a count."""
        if node is None or node.value is None or np.ma.is_masked(node.value):
            return None
        if node.info.type.name != "STR":
            return [str(number) for number in node.value]
        return ["NA" if label is None else label for label in map(self._string, node.value)]

    def _string(self, node: Any) -> str | None:
        if node.value is None:
            return None
        flags = node.info.gp
        encoding = "latin-1" if flags & _LATIN1 else "utf-8" if flags & _UTF8 else self.native_encoding
        return composed(node.value.decode(encoding, "backslashreplace"))


def _data_frame(names: list[str], items: list[Any], rows: list[str] | None) -> pd.DataFrame:
    """A column that is itself a matrix spreads into several, as when R prints it."""
    columns: list[tuple[str, Any]] = []
    for name, item in zip(names, items, strict=True):
        if isinstance(item, pd.DataFrame):
            columns += [(name if item.shape[1] == 1 else f"{name}.{part}", cells) for part, cells in item.items()]
        else:
            columns.append((name, item if isinstance(item, pd.Series) else pd.Series(["list"] * len(item or ()))))
    frame = pd.DataFrame({j: cells.array for j, (_, cells) in enumerate(columns)}, index=rows)
    return frame.set_axis([name for name, _ in columns], axis=1)
