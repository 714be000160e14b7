"""Tables whose names say nothing: which are the scores or the loadings, which might be, and which cannot be.

Right scores are centred and orthogonal, but wrong ones need not be. So a table that lacks these marks is still handed
to the comparison, unless something shows that it holds data or statistics.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product, takewhile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcaparity.errors import InputError
from pcaparity.io.results.loose.assembly import held_part, upright
from pcaparity.io.results.loose.geometry import (
    cell_errors,
    has_unit_length,
    is_centred,
    is_orthogonal,
    is_rescaled_copy,
)
from pcaparity.io.results.loose.names import is_position, names_components
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.loose.places import components_only
from pcaparity.result import PCAResult

ROLES = ("scores", "loadings")


@np.errstate(all="ignore")
def as_candidate(part: Part) -> Part | None:
    """The columns that could be components, or None. Whole numbers are counts or codes, unless headed PC1, PC2, ..."""
    if names_components(part.table.index) and not names_components(part.table.columns):
        part = part.transposed()
    if not names_components(part.table.columns):
        values = np.nan_to_num(part.values)
        is_code = (values == values.round()).all(axis=0) & values.any(axis=0)
        if is_code.all():
            return None
        part = upright(part.only(np.flatnonzero(~is_code).tolist()))
    with suppress(InputError):
        part = components_only(part)
    return part if len(part.table) > 1 else None


def columns_of_components(part: Part) -> Part:
    """Without the data or the codes that lie beside scores under headings that we do not know.

    The scores are a run of columns at one end, which are centred and orthogonal, or are numbered unlike the rest.
    """
    headings, values = [str(label) for label in part.table.columns], np.nan_to_num(part.values)
    if names_components(part.table.columns) or all(map(is_position, headings)):
        return part
    fractional = np.flatnonzero((values != values.round()).any(axis=0)).tolist()
    for order in (fractional[::-1], fractional):
        run = list(takewhile(lambda j: is_centred(part.take([j])), order))
        while len(run) > 1 and not is_orthogonal(part.take(run)):
            run.pop()
        if len(run) > 1:
            return part.only(sorted(run))
    stem = re.sub(r"\d+$", "", headings[fractional[-1]]) if fractional else ""
    numbered = [j for j in fractional if re.fullmatch(rf"{re.escape(stem)}\d+", headings[j])]
    kept = numbered if len(numbered) > 1 else fractional
    return part.only(kept) if kept else part


@np.errstate(all="ignore")
def roles_found(candidates: Mapping[str, Part], result: PCAResult | None) -> dict[str, str]:
    """The name of the table that fills each role that the result lacks, where the numbers leave no doubt."""
    filled = _held(result)
    proved = {name: _proved_roles(part, result) for name, part in candidates.items()}
    found: dict[str, str] = {}
    for role in (*ROLES, "scores"):  # Once the loadings are known, a table that could be either is the scores.
        names = [
            name
            for name, part in candidates.items()
            if proved[name] - filled.keys() == {role} and not any(is_rescaled_copy(part, t) for t in filled.values())
        ]
        # Of scores and their whitened copy, take those that have the result's sdev.
        names.sort(key=lambda name: not _follows_sdev(np.linalg.norm(candidates[name].values, axis=0), result))
        if names and all(is_rescaled_copy(candidates[name], candidates[names[0]]) for name in names[1:]):
            found[role], filled[role] = names[0], candidates[names[0]]
    return found


@np.errstate(all="ignore")
def could_be_components(part: Part, result: PCAResult) -> bool:
    """Whether a table that found no role could still be scores or loadings that the result does not show."""
    held, width = _held(result), len(part.table.columns)
    if any(is_rescaled_copy(part, table) for table in held.values()):
        return False
    if names_components(part.table.columns):
        if any(len(part.table) == len(table.table) for table in held.values()):
            return width == 1 or not (part.values >= 0).all()  # Contributions and cos² are never negative.
        return len(part.table) >= width  # Fewer rows are statistics of each component, such as F and p.
    if width > 1 and is_orthogonal(part):
        return True
    components = max(result.widths.values())
    if len(held) == len(ROLES) or width > components or width == 1 < components:
        return False
    return not (_is_labelled_as_measurements(part, result) or _holds_measurements(part, result))


def _held(result: PCAResult | None) -> dict[str, Part]:
    return {role: held_part(result, role) for role in ROLES if result and getattr(result, role) is not None}


def _proved_roles(part: Part, result: PCAResult | None) -> set[str]:
    """Scores are centred. Loadings have length one, or the length of their sdev. Both are orthogonal."""
    is_one_vector = part.table.shape[1] == 1 and not names_components(part.table.columns)
    if not is_orthogonal(part) or (is_one_vector and not (result and max(result.widths.values()) == 1)):
        return set()
    has_length_of_sdev = False
    # Centred columns of that length are scores whose eigenvalues have no divisor, as in `cmdscale`.
    if result and result.sdev is not None and len(result.sdev) >= part.table.shape[1] and not is_centred(part):
        sdev = result.sdev.to_numpy()[: part.table.shape[1]]
        has_length_of_sdev = has_unit_length(replace(part, table=part.table / sdev, rounding=part.rounding / sdev))
    marks = {"scores": is_centred(part), "loadings": has_unit_length(part) or has_length_of_sdev}
    return {role for role, is_shown in marks.items() if is_shown}


def _follows_sdev(lengths: NDArray[np.float64], result: PCAResult | None) -> bool:
    """Whether two or more lengths are in the proportions of the result's sdev."""
    if not result or result.sdev is None or (k := min(len(lengths), len(result.sdev))) < 2:
        return False
    sdev = held_part(result, "sdev")
    wanted, errors = sdev.values[:k, 0], cell_errors(sdev)[:k, 0]
    return bool((np.abs(lengths[:k] * wanted[0] / lengths[0] - wanted) <= errors + errors[0]).all())


def _is_labelled_as_measurements(part: Part, result: PCAResult) -> bool:
    """Whether it has the labels of a table that the result holds, or is headed like a sample sheet."""
    for labels, table in product(part.table.axes, _held(result).values()):
        if not is_position(labels[0]) and set(labels.astype(str)) == set(table.table.index.astype(str)):
            return True
    # Components are numbered, as in "Coord1", or at least all but the first of them take both signs.
    is_numbered = all(re.search(r"\d", str(heading)) for heading in part.table.columns)
    later = part.values[:, 1:] if part.table.shape[1] > 1 else part.values
    return not (is_numbered or ((later < 0).any(axis=0) & (later > 0).any(axis=0)).all())


def _holds_measurements(part: Part, result: PCAResult) -> bool:
    """Whether it is a covariance matrix, or data that gives the result, centred or not and scaled or not."""
    values = part.values
    if values.shape == values.T.shape and values.any() and np.allclose(values, values.T):
        return True
    # Scores that were projected without centring would give the result's sdev too, but they are uncorrelated.
    if not np.isfinite(values).all() or is_orthogonal(replace(part, table=part.table - part.table.mean())):
        return False
    for data, centre, scale in product((values, values.T), (True, False), (True, False)):
        prepared = data - data.mean(axis=0) if centre else data
        if _gives(np.nan_to_num(prepared / np.linalg.norm(prepared, axis=0)) if scale else prepared, result):
            return True
    return False


def _gives(prepared: NDArray[np.float64], result: PCAResult) -> bool:
    """The data has the result's sdev. It also maps the loadings to the scores, and the scores back to the loadings."""
    if result.sdev is not None:
        return _follows_sdev(np.asarray(np.linalg.svdvals(prepared), dtype=float), result)
    for role, held in _held(result).items():
        matrix = prepared if role == "loadings" else prepared.T
        # One column is orthogonal to nothing, and any two scaled variables have the same loadings.
        if matrix.shape[1] == len(held.table) > 2 and held.table.shape[1] > 1:
            return is_orthogonal(Part(pd.DataFrame(matrix @ held.values), np.abs(matrix) @ held.rounding, role))
    return False
