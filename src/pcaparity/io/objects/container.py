"""A container of matrices, and the choice of the one to analyse."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd
from scipy import sparse

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.text import listing

_NAMES_OF_COUNTS = ("counts", "count", "raw_counts")
_JUDGED_CELLS = 1_000_000  # Normalised or scaled numbers show a fraction long before this.


@dataclass(frozen=True)
class Layer:
    """A matrix, dense or sparse, the way round that it is stored. Labels that it lacks are None."""

    values: Any
    rows: pd.Index | None = None
    columns: pd.Index | None = None

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or self.values.dtype.kind not in "biuf":
            raise ValueError("its matrix is not one of real numbers")
        for labels, length in zip((self.rows, self.columns), self.values.shape, strict=True):
            if labels is not None and len(labels) != length:
                raise ValueError(f"it has {len(labels):,} names for a side of {length:,}")

    def transposed(self) -> Self:
        return type(self)(self.values.T, self.columns, self.rows)

    @property
    def holds_counts(self) -> bool:
        cells = (self.values.data if sparse.issparse(self.values) else self.values.ravel("K"))[:_JUDGED_CELLS]
        return not ((cells < 0) | (cells % 1 > 0)).any()


@dataclass(frozen=True)
class Container:
    """`layers` are read when called, and the likeliest to be the raw data comes first.

    `annotations` has a row for each sample. `files` are those that were read, and none for an object in memory.
    """

    path: Path
    kind: str
    layers: Mapping[str, Callable[[], Layer]]
    variables_in_rows: bool
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Chosen:
    """One layer of a container, with the sentences that say which. The other layers are not kept."""

    path: Path
    name: str
    layer: Layer
    variables_in_rows: bool
    annotations: pd.DataFrame
    files: tuple[Path, ...]
    notes: tuple[str, ...]
    cautions: tuple[str, ...]


def choose(container: Container, choice: Choice) -> Chosen:
    """The layer that was asked for, or else the raw counts."""
    layers, cautions = container.layers, []
    if not layers:
        raise InputError(f"{container.path} holds no matrix. Save the {container.kind} with its data.")
    if choice.name is not None or len(layers) == 1:
        name = choice.among(layers, container.path, "layers")
        layer = layers[name]()
    elif counts := _raw_counts(layers):
        name, layer = counts
    else:
        name = next(iter(layers))
        layer = layers[name]()
        cautions.append(f"No layer of {container.path.name} holds raw counts, so {name!r} was read.")
    notes = [f"Took the layer {name!r} of the {container.kind}."] if name else []
    if others := [other for other in layers if other != name]:
        notes.append(f"It also has {listing(others)}: choose one as with {choice.spelled(others[0])}.")
    where = (container.variables_in_rows, container.annotations, container.files)
    return Chosen(container.path, name, layer, *where, tuple(notes), tuple(cautions))


def _raw_counts(layers: Mapping[str, Callable[[], Layer]]) -> tuple[str, Layer] | None:
    """By name, since estimated counts have fractions; failing that, by the numbers."""
    for name, read in layers.items():
        if name.rpartition("/")[2].lower() in _NAMES_OF_COUNTS:
            return name, read()
    return next(((name, layer) for name, read in layers.items() if (layer := read()).holds_counts), None)


def checked(matrix: Any) -> Any:
    """SciPy trusts the indices of a compressed matrix, and would read past its arrays if a file's were damaged."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def names_of(labels: Any) -> pd.Index | None:
    """None for labels that are absent, or that only count."""
    return None if labels is None or isinstance(labels, pd.RangeIndex) else pd.Index(list(labels))
