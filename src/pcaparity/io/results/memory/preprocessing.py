"""What the steps of a scikit-learn Pipeline do to the columns before they reach its PCA."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Columns:
    """Each column is (the data's column of this name − center) / scale. None is unknown, or nothing done.

    After a step that is not of that form, `is_affine` is false, and no centre and scale map the data to the scores.
    """

    names: Any = None
    center: Any = None
    scale: Any = None
    is_affine: bool = True

    def standardised(self, center: Any, scale: Any) -> Columns:
        """After `center` is subtracted too, and the rest divided by `scale`."""
        if not self.is_affine:
            return self
        old_center, old_scale = (0.0 if self.center is None else self.center), 1.0 if self.scale is None else self.scale
        return Columns(
            self.names,
            self.center if center is None else old_center + np.asarray(center) * old_scale,
            self.scale if scale is None else old_scale * np.asarray(scale),
        )

    def take(self, positions: Any) -> Columns:
        names, center, scale = (
            None if each is None else np.asarray(each)[positions] for each in (self.names, self.center, self.scale)
        )
        return Columns(names, center, scale, self.is_affine)


def kinds_of(value: object) -> list[str]:
    """'sklearn.PCA', then the same for each class that it inherits from."""
    return [f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__]


def steps_of(step: Any) -> Iterator[Any]:
    """Those of nested pipelines too, without the ones that pass their input through."""
    if "sklearn.Pipeline" in kinds_of(step):
        for _, inner in step.steps:
            yield from steps_of(inner)
    elif step is not None and not isinstance(step, str):
        yield step


def after(steps: list[Any], columns: Columns) -> Columns:
    for step in steps:
        columns = _after_step(step, columns)
    return columns


def _after_step(step: Any, columns: Columns) -> Columns:
    match kinds_of(step)[0]:
        case "sklearn.StandardScaler":
            return columns.standardised(step.mean_ if step.with_mean else None, step.scale_)
        case "sklearn.RobustScaler":
            return columns.standardised(step.center_, step.scale_)
        case "sklearn.MaxAbsScaler":
            return columns.standardised(None, step.scale_)
        case "sklearn.MinMaxScaler" if not step.clip:
            return columns.standardised(-step.min_ / step.scale_, 1 / step.scale_)
        case "sklearn.FunctionTransformer" if step.func is None:  # how a ColumnTransformer holds "passthrough"
            return columns
        case "sklearn.ColumnTransformer":
            return _after_branches(step, columns)
    if "sklearn.SelectorMixin" in kinds_of(step):
        return columns.take(step.get_support(indices=True))
    try:
        return Columns(None if columns.names is None else step.get_feature_names_out(columns.names), is_affine=False)
    except AttributeError, ValueError:  # The step does not say what became of its columns.
        return Columns(is_affine=False)


def _after_branches(transformer: Any, columns: Columns) -> Columns:
    """The branches of a ColumnTransformer, side by side. Their columns keep the data's names, with no prefix."""
    branches, widths = [], []
    for name, step, _ in transformer.transformers_:
        if width := transformer.output_indices_[name].stop - transformer.output_indices_[name].start:
            branch = after(list(steps_of(step)), columns.take(transformer._transformer_to_input_indices[name]))
            weight = (transformer.transformer_weights or {}).get(name)
            branches.append(branch if weight is None else branch.standardised(None, np.full(width, 1 / weight)))
            widths.append(width)

    def joined(field: str, default: float | None = None) -> Any:
        held = [getattr(branch, field) for branch in branches]
        if all(each is None for each in held) or (default is None and any(each is None for each in held)):
            return None
        return np.concatenate([np.full(n, default) if x is None else x for x, n in zip(held, widths, strict=True)])

    names = joined("names")
    if names is not None and not pd.Index(names).is_unique:  # A column went down two branches: only a prefix tells.
        return Columns(transformer.get_feature_names_out(), is_affine=False)
    if not all(branch.is_affine for branch in branches):
        return Columns(names, is_affine=False)
    return Columns(names, joined("center", 0.0), joined("scale", 1.0))
