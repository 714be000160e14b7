"""The PCAs within an R object, or within a list of them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from pcaparity.errors import InputError
from pcaparity.io.formats.rfiles import RList, RObject
from pcaparity.io.results.r_objects import modelling, single_cell
from pcaparity.io.results.r_objects.fits import from_r_fit
from pcaparity.io.results.r_objects.members import NotAPcaError, may_hold_results
from pcaparity.result import PCAResult

# By class: the PCAs that such an object holds, by name, and what makes one.
_HOLDERS: dict[str, tuple[Callable[[RObject], Iterable[tuple[str, PCAResult]]], str]] = {
    "Seurat": (single_cell.seurat_pcas, "RunPCA()"),
    "SingleCellExperiment": (single_cell.experiment_pcas, "runPCA()"),
    "recipe": (modelling.recipe_pcas, "step_pca()"),
}
# By class: where a fitted model keeps its preprocessing.
_MODELS = {"train": ("preProcess",), "workflow": ("pre", "mold", "blueprint", "recipe")}


def pcas_in(holder: RObject, name: str, depth: int = 0) -> dict[str, PCAResult]:
    """Those of one member, by names such as `seurat$pca`. Raises NotAPcaError if it might have held one."""
    try:
        if holder.matrix_cells(name):
            return {name: result} if (result := single_cell.reduced_dim(holder, name)) else {}
        found = _within(holder[name], depth)
        return {"$".join(filter(None, [name, inner])): result for inner, result in found}
    except (KeyError, AttributeError, TypeError, ValueError, IndexError) as error:
        if str(holder.path) in str(error):
            raise
        reason = f"it lacks ${error.args[0]}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{holder.path} does not hold a whole PCA: {reason}. Save the fit as R returned it.") from None


def _within(value: object, depth: int) -> Iterator[tuple[str, PCAResult]]:
    if not isinstance(value, RObject):
        return
    # An S4 object does not name the classes that it extends, but it has their slots.
    classes = (*value.classes, "SingleCellExperiment") if "int_colData" in value else value.classes
    if kind := next((name for name in classes if name in _HOLDERS), None):
        pcas, maker = _HOLDERS[kind]
        if not (found := list(pcas(value))):
            raise NotAPcaError(f"this {kind} object has none. Run {maker} before you save it")
        yield from found
    elif kind := next((name for name in classes if name in _MODELS), None):
        yield from _within(value.at(*_MODELS[kind]), depth)
    elif fit := from_r_fit(value):
        yield "", fit
    elif isinstance(value, RList) and not classes and may_hold_results(value, depth):
        yield from among_members(value, depth + 1).items()


def among_members(members: RList, depth: int = 0) -> dict[str, PCAResult]:
    """Members that hold no PCA are passed over."""
    found: dict[str, PCAResult] = {}
    for name in members:
        with suppress(NotAPcaError):
            found |= pcas_in(members, name, depth)
    return found
