"""R's own matrices and those of its Matrix package."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pcaparity.errors import InputError
from pcaparity.io.formats import limits
from pcaparity.io.formats.rfiles import RObject, as_doubles
from pcaparity.io.objects.container import Layer, checked, names_of

# The letters say: double, logical or pattern; general, symmetric or triangular; by column, by row or as triplets.
_SPARSE = re.compile(r"[dln]([gst])([CRT])Matrix")


def is_sparse(value: Any) -> bool:
    return isinstance(value, RObject) and any(map(_SPARSE.fullmatch, value.classes))


def matrix(value: Any, holder: RObject) -> Layer:
    """`holder` is the object that it lies in."""
    if isinstance(value, pd.DataFrame):
        return Layer(value.to_numpy(), names_of(value.index), names_of(value.columns))
    if is_sparse(value):
        rows, columns = (names_of(names) for names in value["Dimnames"].values())
        return Layer(_sparse(value), rows, columns)
    if "dgeMatrix" in getattr(value, "classes", ()):
        return matrix(dense_frame(value), holder)
    kind = next(iter(getattr(value, "classes", ())), "unknown")
    raise InputError(
        f"{holder.path} has its matrix as an object of class {kind!r}, whose numbers may lie in other files. "
        'In R, replace it with as(x, "dgCMatrix") and save again.'
    )


def dense_frame(dense: RObject) -> pd.DataFrame:
    rows, columns = (names_of(names) for names in dense["Dimnames"].values())
    return pd.DataFrame(as_doubles(dense.array("x")).reshape(dense.array("Dim"), order="F"), rows, columns, copy=False)


def _sparse(stored: RObject) -> Any:
    structure, layout = stored.classes[0][1], stored.classes[0][2]
    shape = tuple(stored.array("Dim").tolist())
    limits.require_sides(stored.path, shape)
    parts = {name: stored.array(name) for name in stored if name in ("i", "j", "p", "x")}  # in the file's order
    indices = parts["j" if layout == "R" else "i"]
    cells = as_doubles(parts["x"]) if "x" in parts else np.ones(len(indices))
    if layout == "T":
        values = sparse.coo_array((cells, (indices, parts["j"])), shape)
    else:
        values = checked((sparse.csc_array if layout == "C" else sparse.csr_array)((cells, indices, parts["p"]), shape))
    if structure == "s":  # Only one triangle is stored.
        return values + sparse.triu(values, 1).T + sparse.tril(values, -1).T
    return values + sparse.eye_array(shape[0]) if stored.first("diag") == "U" else values
