"""Putting a result together from loose tables: which quantity each one is, and which way round."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.result import PCAResult
from pcaparity.text import listing

_SPELLINGS = {
    "sdev": "sdevs?|sds?|stdevs?|standard deviations?",
    "variances": "(explained )?variances?|eig|eigen ?val(ue)?s?|values",
    "proportions": "proportions?( of variance)?|(explained )?variance ratios?|percent(age)?s?( of variance)?"
    "|(variance|proportion) explained|prop var|pve|variance percent|% (of )?variance",
    "loadings": "loadings?|rotation|(eigen ?)?vec(tor)?s",
    "components": "components",
    "scores": "scores?|x pca",
}
VECTORS = ("sdev", "variances", "proportions")
QUANTITIES = tuple(_SPELLINGS)
SUMMARY_ROUNDING = 5e-6  # the summary of a prcomp rounds shares to five decimals, before any printing or saving

_COMPONENT = re.compile(r"(?i)(pca?|comp|component|principal[ _.]component|dim|axis|rc|tc|cs)[ _.-]?(\d+)(?: ?\(.*\))?")
_COUNTED = re.compile(r"(?:V|X|\[,?)?\d+(?:,?\])?")


@dataclass(frozen=True)
class Part:
    """One table of a result, as it was found. `origin` is for messages."""

    table: pd.DataFrame
    rounding: NDArray[np.float64]
    origin: str
    single: bool = False

    def turned(self) -> "Part":
        return replace(self, table=self.table.T, rounding=self.rounding.T)

    def take(self, columns: list[int]) -> "Part":
        return replace(self, table=self.table.iloc[:, columns], rounding=self.rounding[:, columns])


def quantity_named(name: object) -> str | None:
    """'variances' for 'explained_variance_'."""
    words = " ".join(_words(name))
    return next((quantity for quantity, spelling in _SPELLINGS.items() if re.fullmatch(spelling, words)), None)


def quantity_mentioned(name: str) -> str | None:
    """'scores' for 'r_pca_scores_v2'. The longest mention wins; a cumulative or singular value is none of ours."""
    words = _words(name)
    if any(word.startswith(("cum", "singular")) for word in words):
        return None
    runs = [" ".join(words[i : i + size]) for size in (3, 2, 1) for i in range(len(words) - size + 1)]
    found = [quantity for run in runs if run not in ("values", "x pca") and (quantity := quantity_named(run))]
    # "principal_components_scores", and "principal_components" itself, which people say of scores too.
    found = [quantity for quantity in found if quantity != "components" or "principal" not in words]
    return found[0] if found else quantity_named(name)


def heads_numbers(label: object) -> bool:
    """Whether a heading such as PC4 or sdev makes its column part of a result, whatever it holds."""
    return bool(_COMPONENT.fullmatch(str(label))) or quantity_named(label) in VECTORS


def is_count(label: object) -> bool:
    """3, V3 or [,3]: what tools put in place of a name."""
    return bool(_COUNTED.fullmatch(str(label)))


def quantities_in(part: Part) -> dict[str, Part]:
    """The columns or rows that are headed as a quantity, as in R's `summary` or FactoMineR's `eig`."""
    for way in (part, part.turned()):
        if way.table.shape[1] <= 6:
            labels = reversed(list(enumerate(way.table.columns)))
            found = {quantity_named(label): j for j, label in labels if label != "values"}
            if vectors := {name: _as_r_rounds(way.take([found[name]])) for name in VECTORS if name in found}:
                return vectors
    return {}


def _as_r_rounds(column: Part) -> Part:
    """In a saved summary, the shares have five decimals beside an sdev that has all its digits."""
    values = column.table.to_numpy()
    if column.table.columns[0] == "Proportion of Variance" and np.allclose(values, values.round(5), rtol=0, atol=1e-15):
        return replace(column, rounding=np.maximum(column.rounding, SUMMARY_ROUNDING))
    return column


def recognised(part: Part) -> dict[str, Part]:
    """What a table with no telling name holds. Scores sum to zero, and eigenvectors have length one."""
    if found := quantities_in(part):
        return found
    if min(part.table.shape) > 1:
        upright = _by_component(_upright(part))
        values = upright.table.to_numpy()
        slack = upright.rounding + 1e-6 * np.abs(values).max(initial=0)
        with np.errstate(all="ignore"):
            if (np.abs(values.sum(axis=0)) <= slack.sum(axis=0)).all():
                return {"scores": upright}
            if (np.abs(np.linalg.norm(values, axis=0) - 1) <= np.linalg.norm(slack, axis=0)).all():
                return {"loadings": upright}
    raise InputError(
        f"Cannot tell what {part.origin} holds ({' × '.join(map(str, part.table.shape))}). Name it for its content: "
        f"{listing(QUANTITIES, quote=False).replace(' and ', ' or ')}."
    )


def assemble(parts: Mapping[str, Part], **known: Any) -> PCAResult:
    """`known` holds further keywords of PCAResult."""
    given = {name: part for name, part in parts.items() if name != "variances" or "sdev" not in parts}
    if "components" in given:
        if "loadings" in given:
            both = f"{given['loadings'].origin} and {given['components'].origin}"
            raise InputError(f"{both} both hold loadings. Keep one of them.")
        given["loadings"] = given.pop("components").turned()
    width = None
    for name in sorted(given, key=QUANTITIES.index):  # loadings before scores
        given[name] = _vector(given[name], name) if name in VECTORS else _by_component(_upright(given[name], width))
        width = given[name].table.shape[1] if name == "loadings" else None
    if any(part.single for part in given.values()):
        known.setdefault("precision", "float32")
    known.setdefault("rounding", {name: part.rounding for name, part in given.items()})
    result = PCAResult(**{name: part.table for name, part in given.items()}, **known)
    if "sdev" in parts and "variances" in parts:
        require_agreement(given["sdev"], _roots(_vector(parts["variances"], "variances")), "sdev")
    return result


def require_agreement(first: Part, second: Part, name: str) -> None:
    """Only one of two copies is kept, so a fault in the other would go unseen."""
    size = min(first.table.size, second.table.size)
    a, b = (part.table.to_numpy().ravel()[:size] for part in (first, second))
    slack = first.rounding.ravel()[:size] + second.rounding.ravel()[:size]
    with np.errstate(all="ignore"):
        if (np.abs(a - b) > 1.01 * slack + 1e-6 * np.abs(a).max()).any():
            raise InputError(f"{first.origin} and {second.origin} give different {name}. Keep those of one fit.")


def _roots(variances: Part) -> Part:
    result = PCAResult(variances=variances.table, rounding={"variances": variances.rounding})
    return Part(pd.DataFrame(result.sdev), result.rounding.get("sdev", variances.rounding), variances.origin)


def _words(name: object) -> list[str]:
    return re.findall(r"[a-z]+|%", re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", str(name)).lower())


def _vector(part: Part, name: str) -> Part:
    if min(part.table.shape) > 1:
        raise InputError(
            f"{part.origin} should hold one row or column of {name}, but is {' × '.join(map(str, part.table.shape))}. "
            f"Keep only that one, or head it {name!r}."
        )
    row = _by_component(part if len(part.table) == 1 else part.turned())
    percent = re.search("(?i)%|percent", str(row.table.index[0])) or (row.table > 1.01).any(axis=None)
    return (
        replace(row, table=row.table / 100, rounding=row.rounding / 100) if name == "proportions" and percent else row
    )


def _upright(part: Part, components: int | None = None) -> Part:
    """With components in columns. Labels decide, then the shape, then the numbers.

    Components are the fewer, unless the loadings have just so many: `eigh` on wide data gives more than there are rows.
    """
    rows, columns = part.table.index, part.table.columns
    down, across = _names_components(rows), _names_components(columns)
    if across and not down:
        return part
    if down and not across and len(rows) == len(columns):
        return part.turned()
    if len(rows) != len(columns):
        return part.turned() if len(rows) < len(columns) != components else part
    if _only_counts(rows) != _only_counts(columns):
        return part.turned() if _only_counts(rows) else part
    # Scores, and loadings that were scaled by component, are orthogonal one way only.
    values = part.table.to_numpy()
    return part.turned() if _obliqueness(values.T) < 0.01 < 0.1 < _obliqueness(values) else part


def _names_components(labels: pd.Index) -> bool:
    return any(_COMPONENT.fullmatch(str(label)) for label in (*labels[:3], *labels[-3:]))


def _only_counts(labels: pd.Index) -> bool:
    return all(map(is_count, labels))


def _obliqueness(values: NDArray[np.float64]) -> float:
    """The largest cosine between two of the first columns that are not null."""
    values = values[:, :50]
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(values, axis=0)
        units = (values / lengths)[:, lengths > 1e-6 * lengths.max()]
        return float(np.abs(np.triu(units.T @ units, 1)).max(initial=0))


def _by_component(part: Part) -> Part:
    """Where columns are called PC1, PC2, ..., those alone and in that order."""
    found = {j: match for j, label in enumerate(part.table.columns) if (match := _COMPONENT.fullmatch(str(label)))}
    if not found:
        return part
    if any(match[1] in ("RC", "TC") for match in found.values()):  # psych keeps the numbers from before its rotation
        return part.take(list(found))
    order = sorted(found, key=lambda j: int(found[j][2]))
    numbers = [int(found[j][2]) for j in order]
    if numbers not in (list(range(len(order))), list(range(1, len(order) + 1))):
        raise InputError(
            f"{part.origin} holds {listing(part.table.columns[order])}. Components are compared from the first on: "
            "save them from PC1, with none left out or repeated."
        )
    return part.take(order)
