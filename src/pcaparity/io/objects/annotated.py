"""The layers of an AnnData."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from pcaparity.io.choice import Choice
from pcaparity.io.formats import limits
from pcaparity.io.objects.container import Chosen, Container, Layer, checked, choose, names_of
from pcaparity.stats.table import main_matrix


def read_anndata(data: Any, choice: Choice, path: Path | None = None) -> Chosen:
    """`path` is its file, if it was opened from one."""
    place = path or Path("the AnnData")

    def read(stored: Any, variables: Any) -> Layer:
        return Layer(_in_memory(stored, place), names_of(data.obs_names), names_of(variables))

    stored = {"X": main_matrix(data)} | {name: layer for name, layer in data.layers.items() if name is not None}
    layers = {name: partial(read, layer, data.var_names) for name, layer in stored.items() if layer is not None}
    if data.raw is not None:
        layers.setdefault("raw", partial(read, data.raw.X, data.raw.var_names))
    return choose(Container(place, "AnnData", layers, False, data.obs, (path,) if path else ()), choice)


def _in_memory(stored: Any, path: Path) -> Any:
    if hasattr(stored, "to_memory"):  # a sparse matrix on disk
        limits.require_numbers(path, stored.group["data"].size)
        return checked(stored.to_memory())
    if sparse.issparse(stored):
        return checked(stored)
    limits.require_numbers(path, stored.size)
    return np.asarray(stored)
