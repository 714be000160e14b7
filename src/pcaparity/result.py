"""The neutral record that carries any tool's PCA, or part of one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pcaparity.errors import InputError
from pcaparity.text import count, listing
from pcaparity.tools import Tool

Route = Literal["svd", "eigen"]
Precision = Literal["float64", "float32"]
_QUANTITIES = ("sdev", "proportions", "loadings", "scores")


@dataclass(frozen=True, eq=False)
class UnidentifiedTable:
    """A table that could be scores or loadings, with components in columns, and how far each cell may be rounded."""

    table: pd.DataFrame
    rounding: NDArray[np.float64]


@dataclass(frozen=True)
class Excerpt:
    """Marks a table that is, or may be, only some lines of the whole.

    Unless labels place them, its last `tail` lines are the last of the whole table, and the others are the first.
    `length` is the number of lines of the whole table, where the source states it.
    """

    tail: int = 0
    length: int | None = None


class Reading(NamedTuple):
    """Something else that the same cells could be. `note` completes "A fits the data only if ..."."""

    result: PCAResult
    note: str


@dataclass(frozen=True, init=False, eq=False, repr=False)
class PCAResult:
    """Any tool's PCA result, or part of one. What was not given is None.

    Parameters
    ----------
    sdev, variances : (m,), one of the two
        The record keeps sdev, since variances overflow sooner. A negative variance, which an
        eigensolver can return, is kept as a negative sdev.
    proportions : (m,)
        Shares of the variance, between 0 and 1.
    loadings, rotation : (p, k), or components : (k, p) as in scikit-learn; one of the three
    scores : (n, k)
    center, scale : (p,)
        What was subtracted from each variable, and what it was then divided by.
    n_obs
        The number of rows that were analysed; by default the number of scores.
    route : "svd" or "eigen"
        How the result was computed. It decides how accurate the small components can be.
    precision : "float64" or "float32"
        The arithmetic behind the numbers; by default float32 if any array given is.
    decimals
        The numbers were rounded to this many decimals.
    rounding
        The same in detail: for each keyword used above, how far rounding may have moved its numbers,
        as one bound or one a cell. The record holds it cell by cell, under "sdev", "proportions",
        "loadings" and "scores".
    tool
        The function that made the result, where that is certain: "prcomp", "sklearn.PCA", ...
    whitened
        True if the fit rescales its scores to variance 1, False if it leaves them as projected, None if unknown.
    singular
        True if `sdev` holds singular values, which are √(n − 1) times as large.
    unchecked
        The names of the parts that the source held and that are not compared, such as FactoMineR's "var$contrib".
    contradicted_by
        The name of a cumulative row or column of the source that does not add up its proportions.
    unidentified
        By name, the tables of the source that could be scores or loadings, but whose role is not known.
    excerpts
        An `Excerpt` under "loadings" or "scores", if that table may be only some of its lines.
    places
        Which components the columns are, counted from 0 and rising, if they are not simply the first.
        A quantity with fewer columns has the first of these.
    assumed
        What the cells were taken for, if the source does not say: "its numbers are variances".
    unmarked
        True if nothing in the source shows its cells to be any part of a PCA.
    other_readings
        What else they could be, as pairs of a result and such a note, the likeliest first.
    source
        A name to show in messages. It decides nothing.

    pandas objects keep their row labels. Components are named PC1, PC2, ... by their places.
    """

    sdev: pd.Series | None
    proportions: pd.Series | None
    loadings: pd.DataFrame | None
    scores: pd.DataFrame | None
    center: pd.Series | None
    scale: pd.Series | None
    n_obs: int | None
    route: Route | None
    precision: Precision
    rounding: Mapping[str, NDArray[np.float64]]
    tool: Tool | None
    whitened: bool | None
    singular: bool
    unchecked: tuple[str, ...]
    contradicted_by: str
    unidentified: Mapping[str, UnidentifiedTable]
    excerpts: Mapping[str, Excerpt]
    places: tuple[int, ...] | None
    assumed: str
    unmarked: bool
    other_readings: tuple[Reading, ...]
    source: str

    def __init__(
        self,
        *,
        sdev: ArrayLike | None = None,
        variances: ArrayLike | None = None,
        proportions: ArrayLike | None = None,
        loadings: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        components: ArrayLike | None = None,
        scores: ArrayLike | None = None,
        center: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        n_obs: int | None = None,
        route: Route | None = None,
        precision: Precision | None = None,
        decimals: int | None = None,
        rounding: Mapping[str, ArrayLike] | None = None,
        tool: Tool | None = None,
        whitened: bool | None = None,
        singular: bool = False,
        unchecked: Iterable[str] = (),
        contradicted_by: str = "",
        unidentified: Mapping[str, UnidentifiedTable] | None = None,
        excerpts: Mapping[str, Excerpt] | None = None,
        places: Iterable[int] | None = None,
        assumed: str = "",
        unmarked: bool = False,
        other_readings: Iterable[tuple[PCAResult, str]] = (),
        source: str = "",
    ) -> None:
        given = _one_of(sdev=sdev, variances=variances) | _one_of(proportions=proportions)
        given |= _one_of(loadings=loadings, rotation=rotation, components=components) | _one_of(scores=scores)
        if not given:
            raise InputError("A PCAResult needs at least one of sdev, variances, proportions, loadings or scores.")
        _require_choice("route", route, get_args(Route))
        _require_choice("precision", precision, get_args(Precision))
        _require_choice("tool", tool, get_args(Tool))
        bounds = {} if decimals is None else dict.fromkeys(given, 0.5 * 10.0**-decimals)
        state, cell_bounds = _quantities(given, {**bounds, **(rounding or {})})
        excerpts = {name: excerpt for name, excerpt in (excerpts or {}).items() if state.get(name) is not None}
        if "loadings" not in excerpts:
            _require_variables_in_rows(state["loadings"])
        if n_obs is None and state["scores"] is not None and "scores" not in excerpts:
            n_obs = len(state["scores"])
        vars(self).update(
            state,
            center=_by_variable("center", center, state["loadings"]),
            scale=_by_variable("scale", scale, state["loadings"]),
            n_obs=n_obs,
            route=route,
            precision=precision or ("float32" if any(map(is_float32, given.values())) else "float64"),
            rounding=cell_bounds,
            tool=tool,
            whitened=None if whitened is None else bool(whitened),
            singular=bool(singular) and state["sdev"] is not None,
            unchecked=(unchecked,) if isinstance(unchecked, str) else tuple(unchecked),
            contradicted_by=contradicted_by,
            unidentified=dict(unidentified or {}),
            excerpts=excerpts,
            places=_name_by_places(state, places),
            assumed=assumed,
            unmarked=unmarked,
            other_readings=tuple(Reading(*pair) for pair in other_readings),
            source=source or tool or "",
        )

    @property
    def variances(self) -> pd.Series | None:
        """sdev², with the sign of sdev."""
        return None if self.sdev is None else (self.sdev * self.sdev.abs()).rename("variances")

    @property
    def rotation(self) -> pd.DataFrame | None:
        """R's name for the loadings."""
        return self.loadings

    @property
    def widths(self) -> dict[str, int]:
        """For each quantity that is held, its number of components."""
        return {name: held.shape[-1] for name in _QUANTITIES if (held := getattr(self, name)) is not None}

    def replace(self, **changes: Any) -> PCAResult:
        """A copy with some fields changed.

        A replaced quantity loses its rounding and its excerpt, and ends the other readings.
        New scores reset `whitened`.
        """
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        for detail in ("rounding", "excerpts"):
            state[detail] = {name: each for name, each in state[detail].items() if name not in changes}
        if changes.keys() & _QUANTITIES:
            state["other_readings"] = ()
        if changes.get("scores") is not None:
            state["whitened"] = None
        return PCAResult(**(state | changes))

    def __repr__(self) -> str:
        held = {name: getattr(self, name) for name in _QUANTITIES}
        parts = [f"{name}: {' × '.join(map(str, v.shape))}" for name, v in held.items() if v is not None]
        return f"PCAResult({', '.join(parts)}; route={self.route!r}, precision={self.precision!r})"


def component_names(number: int, prefix: str = "PC") -> pd.Index:
    """PC1, PC2, ..."""
    return _component_names(number, prefix).view()  # a view, since an index can be renamed


@lru_cache(maxsize=64)
def _component_names(number: int, prefix: str) -> pd.Index:
    return pd.Index([f"{prefix}{i}" for i in range(1, number + 1)])


def _name_by_places(state: dict[str, Any], given: Iterable[int] | None) -> tuple[int, ...] | None:
    """Renames the components in `state`. Returns the places that they use, or None if those are the first."""
    if given is None:
        return None
    held = [quantity for quantity in state.values() if quantity is not None]
    width = max(quantity.shape[-1] for quantity in held)
    places = tuple(map(int, given))[:width]
    if len(places) < width or (np.diff([-1, *places]) <= 0).any():
        raise InputError(f"places must be {count(width, 'rising number')} from 0 on, one for each component.")
    for quantity in held:
        names = pd.Index([f"PC{place + 1}" for place in places[: quantity.shape[-1]]])
        setattr(quantity, "columns" if quantity.ndim == 2 else "index", names)
    return None if places[-1] == width - 1 else places


def _one_of(**alternatives: Any) -> dict[str, Any]:
    given = {name: value for name, value in alternatives.items() if value is not None}
    if len(given) > 1:
        raise InputError(f"{listing(given)} are the same quantity. Give only one of them.")
    return given


def _require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{name}={value!r} is not known. The choices are {listing(choices)}.")


def _quantities(given: dict[str, Any], rounding: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The quantities and their rounding, each under its one stored name."""
    state: dict[str, Any] = dict.fromkeys(_QUANTITIES)
    bounds = {}
    for keyword, value in given.items():
        numbers = real_numbers(keyword, value)
        stored = stored_rounding(value, numbers)
        bound: NDArray[np.float64] = np.asarray(rounding.get(keyword, 0.0), dtype=float)
        bound = np.broadcast_to(bound + stored if np.ndim(stored) else bound, numbers.shape)
        name = {"variances": "sdev", "rotation": "loadings", "components": "loadings"}.get(keyword, keyword)
        if name in ("sdev", "proportions"):
            numbers, bound = _vector(keyword, numbers), bound.ravel()
            if keyword == "variances":
                numbers, bound = signed_root(numbers), _root_bound(numbers, bound)
            state[name] = pd.Series(numbers, index=component_names(len(numbers)), name=name, copy=False)
        else:
            labels = _labels(value, across=keyword == "components")
            if keyword == "components":
                numbers, bound = numbers.T, bound.T
            state[name] = _table(keyword, numbers, labels)
        if (keyword in rounding or np.ndim(stored)) and bound.any():
            bounds[name] = bound.reshape(state[name].shape)
    return state, bounds


def real_numbers(name: str, value: Any) -> NDArray[np.float64]:
    """Any array or frame as float64, with NaN for a missing cell. `name` is for messages."""
    try:
        if isinstance(value, pd.Series | pd.DataFrame) and "c" not in {t.kind for t in _dtypes(value)}:
            value = value.to_numpy(dtype=float, na_value=np.nan)
        array = np.ma.filled(value.astype(float), np.nan) if np.ma.isMA(value) else np.asarray(value)
        if np.iscomplexobj(array) and array.imag.any():
            raise InputError("they have imaginary parts, as from `eig`; use `eigh` on a symmetric matrix")
        numbers = np.atleast_1d(array.real.astype(float, copy=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers: {error}.") from None
    if not numbers.size:
        raise InputError(f"{name} is empty. Leave it out, or give at least one component.")
    return numbers


def _dtypes(value: Any) -> set[Any]:
    return set(value.dtypes) if isinstance(value, pd.DataFrame) else {getattr(value, "dtype", None)}


def is_float32(value: Any) -> bool:
    """Whether an array, or any column of a frame, is held in single precision. float16 is only stored, from float32."""
    return _is_held_as(value, "float32", "complex64", "float16")


@np.errstate(all="ignore")
def stored_rounding(value: Any, numbers: NDArray[np.float64]) -> NDArray[np.float64] | float:
    """How far an array's type has rounded its `numbers`, beyond what the precision allows for."""
    if not _is_held_as(value, "float16"):
        return 0.0
    is_float16 = numbers.astype(np.float16) == numbers  # Columns' types may vary.
    return np.asarray(np.where(is_float16, float16_rounding(numbers), 0.0))


@np.errstate(all="ignore")
def float16_rounding(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.nan_to_num(np.spacing(np.abs(numbers).astype(np.float16)).astype(float), posinf=0) / 2)


def _is_held_as(value: Any, *types: str) -> bool:
    dtypes = set(value.dtypes) if hasattr(value, "columns") else _dtypes(value)
    return any(str(dtype).lower() in types for dtype in dtypes)


def _labels(value: Any, *, across: bool) -> pd.Index | None:
    if isinstance(value, pd.DataFrame):
        return value.columns if across else value.index
    return value.index if isinstance(value, pd.Series) else None


def _vector(name: str, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    if numbers.size != max(numbers.shape):
        raise InputError(f"{name} must be one row of numbers, but has the shape {numbers.shape}.")
    return numbers.ravel()


def _table(name: str, numbers: NDArray[np.float64], labels: pd.Index | None) -> pd.DataFrame:
    if numbers.ndim > 2:
        raise InputError(f"{name} must be a table, but has the shape {numbers.shape}.")
    numbers = numbers.reshape(len(numbers), -1)
    return pd.DataFrame(numbers, index=labels, columns=component_names(numbers.shape[1]), copy=False)


def signed_root(variances: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.copysign(np.sqrt(np.abs(variances)), variances)


def _root_bound(variances: NDArray[np.float64], bound: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far a root can move when its square moves by `bound`."""
    size = np.abs(np.where(np.isfinite(variances), variances, 0.0))
    least = np.maximum(size - bound, 0.0)
    reach = np.sqrt(size) + np.sqrt(least)
    linear, root = bound / np.maximum(reach, np.finfo(float).tiny ** 0.5), np.sqrt(bound)
    smaller = np.minimum(root, linear)
    return np.asarray(smaller)


def _require_variables_in_rows(loadings: pd.DataFrame | None) -> None:
    if loadings is not None and loadings.shape[1] > len(loadings):
        raise InputError(
            f"The loadings have {count(len(loadings), 'row')} and {loadings.shape[1]} columns, but there cannot "
            "be more components than variables. Give variables in rows as loadings=, or in columns as components=."
        )


def _by_variable(name: str, value: Any, loadings: pd.DataFrame | None) -> pd.Series | None:
    if value is None or value is False:
        return None
    numbers = _vector(name, real_numbers(name, value))
    labels = value.index if isinstance(value, pd.Series) else None
    if loadings is not None:
        if len(numbers) != len(loadings):
            raise InputError(
                f"{name} has {count(len(numbers), 'value')} but the loadings have "
                f"{count(len(loadings), 'variable')}. Give one value a variable."
            )
        labels = loadings.index if labels is None else labels
    return pd.Series(numbers, index=labels, name=name, copy=False)
