"""The layers of a Seurat object, in the layouts of Seurat 3 and 4 and of Seurat 5."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from pcaparity.io.formats.rfiles import RObject
from pcaparity.io.objects.container import Layer
from pcaparity.io.objects.r_matrices import matrix

_LAYERS = ("counts", "data", "scale.data")
Layers = dict[str, Callable[[], Layer]]


def seurat_layers(seurat: RObject) -> Layers:
    """As `RNA/counts`. The active assay comes first, unless SCTransform made it: its counts are corrected ones."""
    assays, active = seurat["assays"], seurat.first("active.assay")
    order = sorted(assays, key=lambda name: ("SCTAssay" in assays[name].classes, name != active))
    return {f"{assay}/{name}": read for assay in order for name, read in assay_layers(assays[assay]).items()}


def assay_layers(assay: RObject) -> Layers:
    if "layers" not in assay:
        return {name: partial(_slot, assay, name) for name in _LAYERS if _has_cells(assay, name)}
    # An assay that is split by sample has the layers counts.a, counts.b and so on, which are read together too.
    stored = list(assay["layers"])
    parts = {whole: [name for name in stored if name.startswith(f"{whole}.")] for whole in _LAYERS}
    joined = {whole: partial(_joined, assay, names) for whole, names in parts.items() if names}
    return {**joined, **{name: partial(_layer, assay, name) for name in stored}}


def _slot(assay: RObject, name: str) -> Layer:
    return matrix(assay[name], assay)


def _has_cells(assay: RObject, name: str) -> bool:
    attributes = assay.attributes(name)
    return all(attributes.array(key).all() for key in ("dim", "Dim") if key in attributes)


def _layer(assay: RObject, name: str) -> Layer:
    """Its names are in two tables of TRUE and FALSE, which say which features and cells each layer has."""
    features, cells = (assay[key].index[assay[key][name] == "TRUE"] for key in ("features", "cells"))
    return Layer(matrix(assay["layers"][name], assay).values, features, cells)


def _joined(assay: RObject, names: list[str]) -> Layer:
    """As JoinLayers does it: a feature that a part lacks is zero there."""
    parts = [_layer(assay, name) for name in names]
    features: pd.Index = assay["features"].index[(assay["features"][names] == "TRUE").any(axis=1)]
    blocks = []
    for part in parts:
        values = sparse.csc_array(part.values)
        rows = features.get_indexer(part.rows).astype(values.indices.dtype)[values.indices]
        blocks.append(sparse.csc_array((values.data, rows, values.indptr), (len(features), values.shape[1])))
    cells = pd.Index(np.concatenate([np.asarray(part.columns) for part in parts]))
    order = np.argsort(assay["cells"].index.get_indexer(cells))
    return Layer(sparse.hstack(blocks, format="csc")[:, order], features, cells[order])
