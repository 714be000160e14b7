"""The PCA within the preprocessing of a model: recipes' step_pca and caret's preProcess."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from pcaparity.io.formats.rfiles import RObject
from pcaparity.io.results.memory.preprocessing import Columns
from pcaparity.io.results.r_objects.members import NotAPcaError, stated
from pcaparity.result import PCAResult

# These steps and methods drop rows or columns, or centre and scale. After any other, the centre is not the data's.
_AFFINE_STEPS = re.compile(r"check_.*|step_(normalize|center|scale|zv|nzv|corr|lincomb|rm|select|naomit|filter|slice)")
_AFFINE_METHODS = {"center", "scale", "pca", "ignore", "remove"}


def recipe_pcas(recipe: RObject) -> Iterator[tuple[str, PCAResult]]:
    """By the id of the step."""
    steps = list((recipe.get("steps") or {}).values())
    for position, step in enumerate(steps):
        if "step_pca" in step.classes:
            if step.first("trained") != "TRUE":
                raise NotAPcaError("the recipe is not prepared. Save what prep() returns")
            if step.at("res", "rotation") is not None:
                yield step.first("id"), _step_pca(recipe, step, steps[:position], is_last=step is steps[-1])


def _step_pca(recipe: RObject, step: RObject, earlier: list[RObject], *, is_last: bool) -> PCAResult:
    fit, baked = step["res"], recipe.get("template", pd.DataFrame())
    names = fit["rotation"].index
    columns = Columns(is_affine=all(_AFFINE_STEPS.fullmatch(each.classes[0]) for each in earlier))
    for each in earlier:
        columns = columns.standardised(_for(names, each.get("means"), 0.0), _for(names, each.get("sds"), 1.0))
    columns = columns.standardised(stated(fit.get("center")), stated(fit.get("scale")))
    # The recipe keeps its training table as the last step left it, unless retain = FALSE or a workflow dropped it.
    components = [name for name in baked if re.fullmatch(rf"{re.escape(step.first('prefix'))}\d+", name)]
    scores = baked[[name for name in components if name not in names]]
    return PCAResult(
        sdev=fit["sdev"],
        loadings=fit["rotation"],
        scores=scores if is_last and scores.size else None,
        center=columns.center,
        scale=columns.scale,
        n_obs=len(baked) if is_last and len(baked) else None,
        route="svd",
        tool="recipes::step_pca",
        whitened=False,
        unchecked=("template",) if len(baked) and not is_last else (),
    )


def _for(names: pd.Index, by_variable: Any, default: float) -> Any:
    return None if stated(by_variable) is None else by_variable.reindex(names, fill_value=default).to_numpy()


def caret(fit: RObject) -> PCAResult:
    """It keeps only the loadings."""
    if fit.get("rotation") is None:
        raise NotAPcaError("this preProcess did none. Add 'pca' to its methods")
    names, is_affine = fit["rotation"].index, _AFFINE_METHODS.issuperset(fit["method"])
    return PCAResult(
        loadings=fit["rotation"],
        center=_for(names, fit["mean"], 0.0) if is_affine else None,
        scale=_for(names, fit["std"], 1.0) if is_affine else None,
        n_obs=int(fit.first("dim")),
        route="svd",
        tool="caret::preProcess",
        whitened=False,
    )
