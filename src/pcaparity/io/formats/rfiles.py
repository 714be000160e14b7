"""R's .rds and .RData files as plain Python values. Nothing in them is run."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.io.formats import limits
from pcaparity.io.formats.rparser import FILE_KIND, Kind, Node, parse
from pcaparity.io.formats.rstream import NA_INTEGER

EXTENSIONS = (".rds", ".rdata", ".rda")
_R_OWN = re.compile(r"\.(Random\.seed|__|requireCached|Last\.value)")  # what R itself leaves in a workspace
_VECTORS = (Kind.DOUBLE, Kind.INTEGER, Kind.LOGICAL, Kind.CHARACTER)


class RObject(Mapping[str, Any]):
    """The slots of an S4 object, or the variables of an environment. Each is converted when it is first asked for.

    Vectors become Series, matrices and data frames DataFrames, and lists RLists. Code and the like become None.
    """

    def __init__(self, path: Path, nodes: Mapping[str, Node], classes: tuple[str, ...] = ()) -> None:
        self.path, self.classes, self._nodes = path, classes, nodes
        self._values: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            node = self._nodes[name]
            with limits.reading(self.path, FILE_KIND):
                self._values[name] = _value(self.path, node)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __contains__(self, name: object) -> bool:
        return name in self._nodes

    def attributes(self, name: str) -> RObject:
        """Those of a member."""
        return RObject(self.path, self._nodes[name].attributes)

    def array(self, name: str) -> NDArray[Any]:
        """A member's numbers in the type in which they are stored, with no labels."""
        return np.asarray(self._nodes[name].value)

    def matrix_cells(self, name: str) -> int:
        """The size of a member that is a matrix, without reading it. 0 for any other member."""
        attributes = self.attributes(name)
        shape = attributes.array("dim").tolist() if "dim" in attributes else ()
        return math.prod(shape) if len(shape) == 2 and self._nodes[name].kind in _VECTORS else 0

    def only(self, names: Iterable[str]) -> RList:
        return RList(self.path, {name: self._nodes[name] for name in names})

    def at(self, *names: str) -> Any:
        """A member of a member, and so on, or None if there is none."""
        value: Any = self
        for name in names:
            value = value.get(name) if isinstance(value, RObject) else None
        return value

    def first(self, name: str) -> Any:
        """The value of a member that is one number or one string, or None."""
        value = self.get(name)
        return value.iloc[0] if isinstance(value, pd.Series) and len(value) else None


class RList(RObject):
    """An R list by name. Members without a name of their own are called by their position, from 1."""


def open_r(path: Path) -> RList:
    """A workspace's objects by name, or the one object of an .rds file under the name ''."""
    return RList(path, {name: node for name, node in parse(path).items() if not _R_OWN.match(name)})


def read_r(path: Path) -> Any:
    """The object of an .rds file, or a workspace as a list."""
    objects = open_r(path)
    return objects.get("", objects)


def _value(path: Path, node: Node) -> Any:
    classes = tuple(_labels(node.attributes.get("class")) or ())
    if node.kind in (Kind.S4, Kind.ENVIRONMENT):
        return RObject(path, node.held or node.attributes, classes)
    if node.kind == Kind.PAIRS:
        return RList(path, {name: item for name, item in node.held if name})
    if node.kind not in (Kind.LIST, *_VECTORS):
        return None
    names = _labels(node.attributes.get("names"))
    if node.kind == Kind.LIST:
        if "data.frame" in classes:
            return _data_frame(names or [], [_value(path, item) for item in node.value], node.attributes["row.names"])
        members: dict[str, Node] = {}
        for position, (name, item) in enumerate(zip(names or [""] * len(node.value), node.value, strict=True), 1):
            members[name if name and name not in members else str(position)] = item
        return RList(path, members, classes)
    shape = node.attributes["dim"].value if "dim" in node.attributes else ()
    if len(shape) > 2:
        return None
    cells, dimnames = _cells(node, classes), node.attributes.get("dimnames")
    labels = list(map(_labels, dimnames.value)) if dimnames else [names, None]
    if len(shape) < 2:
        return pd.Series(cells, index=labels[0], copy=False)
    rows, columns = labels if dimnames else (None, None)
    return pd.DataFrame(np.asarray(cells).reshape(shape, order="F"), index=rows, columns=columns, copy=False)


def as_doubles(stored: NDArray[Any]) -> NDArray[np.float64]:
    """R's NA is a number of its own among integers, and among doubles a NaN at which arithmetic warns."""
    numbers = stored.astype(float, copy=False)
    numbers[stored == NA_INTEGER if stored.dtype.kind == "i" else np.isnan(stored)] = np.nan
    return numbers


def _cells(node: Node, classes: tuple[str, ...]) -> Any:
    if node.kind == Kind.CHARACTER:
        return np.array(node.value, dtype=object)
    if "integer64" in classes:
        whole = node.value.view(np.int64)
        return np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
    numbers = as_doubles(node.value)
    if node.kind == Kind.LOGICAL:
        return np.array(["FALSE", "TRUE", None])[np.where(np.isnan(numbers), 2, numbers != 0)]
    if "factor" in classes:
        levels = pd.Index(_labels(node.attributes["levels"]) or [])
        codes = np.append(levels.unique().get_indexer(levels), -1)  # NA and "NA" may both be levels
        return pd.Categorical.from_codes(codes[np.nan_to_num(numbers).astype(int) - 1], levels.unique())
    if "Date" in classes or "POSIXct" in classes:
        # In microseconds, since nanoseconds reach only the year 2262. Times beyond even those are missing.
        ticks = np.round(numbers * (86_400e6 if "Date" in classes else 1e6))
        return np.where(np.abs(ticks) < 2.0**63, ticks, np.nan).astype("datetime64[us]")
    return numbers


def _labels(node: Node | None) -> list[str] | None:
    """None also for automatic row names, which R stores as NA and a count."""
    if node is None or node.kind not in _VECTORS or not len(labels := node.value):
        return None
    if node.kind == Kind.CHARACTER:
        return ["NA" if label is None else label for label in labels]
    return None if labels[0] == NA_INTEGER else [str(number) for number in labels]


def _data_frame(names: list[str], items: list[Any], row_names: Node) -> pd.DataFrame:
    """A column that is itself a matrix spreads into several, as when R prints it."""
    rows, stored = _labels(row_names), row_names.value
    length = len(stored) if rows or not len(stored) else abs(int(stored[1]))
    columns: list[tuple[str, Any]] = []
    for name, item in zip(names, items, strict=True):
        if isinstance(item, pd.DataFrame):
            columns += [(name if item.shape[1] == 1 else f"{name}.{part}", cells) for part, cells in item.items()]
        else:
            columns.append((name, item if isinstance(item, pd.Series) else pd.Series("list", index=range(length))))
    frame = pd.DataFrame({j: cells.array for j, (_, cells) in enumerate(columns)}, index=rows or range(length))
    return frame.set_axis([name for name, _ in columns], axis=1)
