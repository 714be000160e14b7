"""A question put to R, and the record of R's answer."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.records.prediction import predict
from pcaparity.result import PCAResult, is_float32
from pcaparity.stats.eigen import eigen_pca
from pcaparity.stats.fit import Fit
from pcaparity.stats.options import by_column
from pcaparity.stats.prcomp import prcomp
from pcaparity.stats.princomp import princomp
from pcaparity.stats.table import as_table

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session

# r_reference/pca.R has a function for each of these, with the same options and the same defaults.
FUNCTIONS: Mapping[str, Callable[..., Fit]] = {"prcomp": prcomp, "princomp": princomp, "eigen_pca": eigen_pca}


class Question:
    """One of R's PCA functions, a table, and the options that are not at their defaults."""

    def __init__(self, function: str, x: Any, /, **options: Any) -> None:
        defaults = {name: each.default for name, each in inspect.signature(FUNCTIONS[function]).parameters.items()}
        self.function = function
        self.data: pd.DataFrame | None = None
        self.is_float32 = False
        if x is not None or options.get("covmat") is None:
            table = as_table(x)
            self.data, self.is_float32 = table.frame().copy(), is_float32(table.matrix)
            for name in options.keys() & {"center", "scale"}:
                options[name] = by_column(name, options[name], self.data.columns, self.data.shape[1])
        plain = {name: _plain(name, value) for name, value in sorted(options.items())}
        self.options = {name: value for name, value in plain.items() if np.ndim(value) or value != defaults[name]}

    @property
    def flat_options(self) -> dict[str, Any]:
        """The options, with each part of a `covmat` mapping as an option of its own."""
        parts = {name: v if isinstance(v, dict) else {"": v} for name, v in self.options.items()}
        return {f"{name}${key}".rstrip("$"): v for name, part in parts.items() for key, v in part.items()}

    @property
    def values(self) -> NDArray[np.float64] | None:
        return None if self.data is None else self.data.to_numpy()

    @property
    def center_and_scale(self) -> tuple[bool, bool]:
        """Whether a `prcomp` centres, and whether it scales."""
        return self.options.get("center") is not False, "scale" in self.options

    @property
    def call(self) -> str:
        """As it is written in R once r_reference/pca.R is sourced. An array is shown by its name."""
        options = [f"{name} = {_in_r(name, v)}" for name, v in self.options.items()]
        return f"reference_{self.function}({', '.join(['x'] * (self.data is not None) + options)})"

    def ask(self, session: Session) -> Record:
        """Put the question to live R."""
        answer = session.call(f"reference_{self.function}", x=self.values, **self.options)
        return Record(self, {part: np.asarray(v, dtype=np.float64) for part, v in answer.items()}, session.versions)


@dataclass(frozen=True, eq=False)
class Record:
    """What R returned, as bare arrays, and which R it was."""

    question: Question
    answer: Mapping[str, NDArray[np.float64]]
    versions: Mapping[str, str]

    @cached_property
    def result(self) -> Reference:
        """The answer with the table's labels. Like every PCAResult, it has scores only for the rows analysed."""
        data, parts = self.question.data, dict[str, Any](self.answer)
        if data is not None:
            parts["loadings"] = pd.DataFrame(parts["loadings"], index=data.columns, copy=False)
        if data is not None and "scores" in parts:
            scores, rows = parts["scores"], data.index
            if "na_action" in self.question.options:
                complete = data.notna().all(axis=1).to_numpy()
                scores, rows = scores[complete] if len(scores) == len(rows) else scores, rows[complete]
            parts["scores"] = pd.DataFrame(scores, index=rows, copy=False)
        if "n_obs" in parts:
            parts["n_obs"] = int(parts["n_obs"].item())
        tool = self.question.function
        route = "svd" if tool == "prcomp" else "eigen"
        return Reference(data, **parts, route=route, tool=tool, whitened=False, source=f"R {self.versions['r']}")


class Reference(PCAResult):
    """R's result. It remembers the `data` that went into the PCA, so that a difference from it can be audited."""

    data: pd.DataFrame | None

    def __init__(self, data: pd.DataFrame | None, **parts: Any) -> None:
        super().__init__(**parts)
        vars(self)["data"] = data

    def predict(self, newdata: Any = None) -> pd.DataFrame:
        """The scores of new rows, which have the columns that went into the PCA."""
        return predict(self, self.data, newdata)


def _plain(name: str, value: Any) -> Any:
    """An option as a built-in scalar, or as an array of its own."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(name, part) for key, part in sorted(value.items())}
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Real):
        return int(float(value)) if float(value).is_integer() else float(value)
    try:
        return np.array(value, dtype=np.float64)
    except TypeError, ValueError:
        raise InputError(f"{name} must be True, False, a number or an array of numbers, not {value!r}.") from None


def _in_r(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray | dict):
        return name
    if isinstance(value, bool):
        return str(value).upper()
    return f'"{value}"' if isinstance(value, str) else "NULL" if value is None else repr(value)
