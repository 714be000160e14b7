"""The data in an R file: a table, a sparse matrix, or a container of Seurat or Bioconductor."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pcaparity.errors import InputError, PcaparityError
from pcaparity.io.choice import Choice
from pcaparity.io.formats.rfiles import RList, RObject, read_r
from pcaparity.io.objects.container import Chosen, Container, Layer, choose, names_of
from pcaparity.io.objects.r_matrices import dense_frame, is_sparse, matrix
from pcaparity.io.objects.seurat import Layers, assay_layers, seurat_layers


def read_r_data(path: Path, choice: Choice) -> pd.DataFrame | Chosen:
    """In a workspace or a list, the choice names a member, and after a slash one of its layers."""
    value = read_r(path)
    with _expected_layout(path):
        if isinstance(value, RList) and not value.classes:
            held = [name for name in value if value.matrix_cells(name) or _data(value[name]) is not None]
            member, _, layer = (choice.name or "").partition("/")
            if member in held:
                value, choice = value[member], replace(choice, name=layer or None)
            elif held:
                value = value[held[0] if len(held) == 1 else choice.among(held, path, "tables")]
        data = value.to_frame() if isinstance(value, pd.Series) else _data(value)
        if isinstance(data, Container):
            return choose(data, choice)
    if data is None:
        kind = f"an object of class {value.classes[0]!r}" if getattr(value, "classes", ()) else "no table"
        raise InputError(
            f"{path} holds {kind}. Save one data frame or matrix with saveRDS(); try as.matrix() on others."
        )
    if choice.name is not None:
        raise choice.needless(path)
    return data


@contextmanager
def _expected_layout(path: Path) -> Iterator[None]:
    try:
        yield
    except PcaparityError:
        raise
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} holds an object that is not laid out as its class usually is ({reason}). "
            "Update the object in R, or save its matrix alone."
        ) from None


def _data(value: Any) -> pd.DataFrame | Container | None:
    if not isinstance(value, RObject) or not value.classes:
        return value if isinstance(value, pd.DataFrame) else None
    if "dgeMatrix" in value.classes:
        return dense_frame(value)
    if (found := _contents(value)) is None:
        return None
    layers, annotations = found
    annotations = annotations if isinstance(annotations, pd.DataFrame) else pd.DataFrame()
    return Container(value.path, f"{value.classes[0]} object", layers, True, annotations, (value.path,))


def _contents(value: RObject) -> tuple[Layers, Any] | None:
    """The layers and the sample annotations. Slots decide, since a file does not say what a class extends."""
    if is_sparse(value):
        return {"": partial(matrix, value, value)}, None
    if {"assays", "meta.data"} <= value.keys():
        return seurat_layers(value), value["meta.data"]
    if {"layers", "cells"} <= value.keys() or {"counts", "scale.data"} <= value.keys():
        return assay_layers(value), None
    if {"assays", "colData"} <= value.keys():
        return _experiment_layers(value), _column_data(value["colData"])
    if {"assayData", "phenoData"} <= value.keys():
        names = sorted(value["assayData"], key=lambda name: name != "exprs")
        return {name: partial(_member, value["assayData"], name) for name in names}, value["phenoData"]["data"]
    if member := {"DGEList": "counts", "EList": "E"}.get(value.classes[0]):
        return {member: partial(_member, value, member)}, value.get("samples", value.get("targets"))
    return None


def _member(holder: RObject, name: str) -> Layer:
    return matrix(holder[name], holder)


def _experiment_layers(experiment: RObject) -> Layers:
    """A SummarizedExperiment keeps its names apart from its assays. Older ones keep the assays in an environment."""
    assays = (
        experiment.at("assays", "data", "listData") or experiment.at("assays", ".xData", ".->data", "listData") or {}
    )
    places = (("NAMES",), ("rowRanges", "partitioning", "NAMES"), ("rowRanges", "ranges", "NAMES"))
    features = next((names for place in places if (names := experiment.at(*place)) is not None), None)

    def read(name: str) -> Layer:
        values = matrix(assays[name], experiment).values
        return Layer(values, names_of(features), names_of(experiment.at("colData", "rownames")))

    return {name: partial(read, name) for name in assays}


def _column_data(table: RObject) -> pd.DataFrame:
    columns = {name: column.array for name, column in table["listData"].items() if isinstance(column, pd.Series)}
    return pd.DataFrame(columns, index=names_of(table["rownames"]))
