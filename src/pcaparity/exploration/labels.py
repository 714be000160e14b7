"""Labels for the rows of a PCA: put in the rows' order, and read as categories or as a measure."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.stats.names import make_names
from pcaparity.text import count, listing

MOST_CODES = 10


def align(labels: Any, rows: pd.Index, *, indexed: bool) -> pd.Series:
    """One label for each row, missing where a row has none. By name if both sides have names, else by position.

    `indexed` is False for the rows of an array, whose numbers 0, 1, ... say nothing of where they came from.
    """
    if isinstance(labels, str) or (np.ndim(labels) != 1 and not isinstance(labels, Mapping)):
        raise InputError("Labels must be one column, with a label for each row, such as table['batch'].")
    if not isinstance(labels, pd.Series | Mapping):
        return _by_position(pd.Series(labels, name=getattr(labels, "name", None)), rows)
    labels = pd.Series(labels)
    if labels.index.equals(rows) or not _share_names(labels.index, rows, indexed):
        return _by_position(labels, rows)
    _refuse_shifted(rows, labels.index)
    return take(labels, locate(rows, labels.index), rows)


def locate(rows: pd.Index, names: pd.Index) -> NDArray[np.intp]:
    """Where each row's name stands among `names`, or -1. A name that R has rewritten is found too."""
    if not (rows.dtype.kind in "iu" and names.dtype.kind in "iu"):
        rows, names = rows.map(str), names.map(str)
    if len(repeated := names[names.duplicated()].unique().intersection(rows)):
        raise InputError(f"Labels are matched by name, but {listing(repeated)} stands twice. Make the names unique.")
    found = _first_places(rows, names)
    left, spare = np.flatnonzero(found < 0), np.setdiff1d(np.arange(len(names)), found)
    if len(left) and len(spare):
        ours, theirs = (pd.Index(make_names(list(map(str, side)))) for side in (rows[left], names[spare]))
        again = _first_places(ours, theirs)
        # R's rewriting can make two names one. Those stay unmatched.
        sure = (again >= 0) & ~ours.duplicated(keep=False) & ~theirs.duplicated(keep=False)[again]
        found[left[sure]] = spare[again[sure]]
    return found


def take(labels: Any, places: NDArray[np.intp], rows: pd.Index) -> Any:
    """The labels, a Series or a data frame, at the places that `locate` found."""
    if (places < 0).all():
        raise InputError(
            f"No label has the name of a row: the labels are for {listing(labels.index, most=3)}, and the rows are "
            f"{listing(rows, most=3)}. Give both the same names."
        )
    return labels.reset_index(drop=True).reindex(places).set_axis(rows)


def is_measure(labels: pd.Series) -> bool:
    """Whether labels are continuous, as age is. A few distinct whole numbers, such as 1, 2, 3, are codes."""
    if labels.dtype == object:
        labels = labels.infer_objects()
    if labels.dtype.kind not in "iuf":
        return False
    values = labels.dropna().unique()
    return len(values) > MOST_CODES or not all(float(value).is_integer() for value in values)


def as_categories(labels: pd.Series) -> pd.Categorical:
    """Sorted, or in a Categorical's own order, with none unused. Codes that a gap made floats are whole again."""
    categories = pd.Categorical(labels).remove_unused_categories()
    levels = categories.categories
    if levels.dtype.kind == "O" and not isinstance(labels.dtype, pd.CategoricalDtype):
        return categories.reorder_categories(sorted(levels, key=_natural))
    if levels.dtype.kind == "f" and all(float(level).is_integer() for level in levels):
        return categories.rename_categories([int(level) for level in levels])
    return categories


def lookalikes(labels: pd.Series) -> list[tuple[str, ...]]:
    """Sets of labels that differ only in case, width, spaces or a final full stop. They may be typing errors."""
    spellings = defaultdict(list)
    for label in labels.dropna().unique() if labels.dtype.kind == "O" else ():
        spellings["".join(normalize("NFKC", str(label)).casefold().split()).rstrip(".,;。")].append(str(label))
    return [tuple(alike) for alike in spellings.values() if len(alike) > 1]


def _natural(label: object) -> list[Any]:
    """So that 'plate2' comes before 'plate10'."""
    return [part.zfill(20) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", str(label)))]


def _share_names(names: pd.Index, rows: pd.Index, indexed: bool) -> bool:
    """Whether to match by name. A default index counts as names only if the other is a shuffle or subset of it."""
    if rows.equals(pd.RangeIndex(len(rows))):
        return indexed and len(names) == len(rows) and names.dtype.kind in "iu" and bool(rows.isin(names).all())
    if names.equals(pd.RangeIndex(len(names))):
        return rows.dtype.kind in "iu" and bool(rows.isin(names).all())
    return True


def _refuse_shifted(rows: pd.Index, names: pd.Index) -> None:
    """R numbers rows from 1 and pandas from 0. Matched as names, each row would get its neighbour's label."""
    if len(rows) != len(names) or not all(str(name).isdecimal() for side in (rows, names) for name in side):
        return
    ours, theirs = (sorted(map(int, side)) for side in (rows, names))
    if {a - b for a, b in zip(ours, theirs, strict=True)} in ({1}, {-1}):
        raise InputError(
            f"The rows are numbered from {ours[0]} and the labels from {theirs[0]}, one apart throughout, as R and "
            "pandas count. Give both the same numbers or, if they are in the same order, give labels.to_numpy()."
        )


def _by_position(labels: pd.Series, rows: pd.Index) -> pd.Series:
    if len(labels) != len(rows):
        raise InputError(
            f"There are {count(len(labels), 'label')} for {count(len(rows), 'row')}. Give one label a row, or give "
            "the table row names and the labels as a Series with those names."
        )
    return labels.set_axis(rows)


def _first_places(wanted: pd.Index, names: pd.Index) -> NDArray[np.intp]:
    first = np.flatnonzero(~names.duplicated())
    return np.append(first, -1)[names[first].get_indexer(wanted)]  # type: ignore[no-any-return]
