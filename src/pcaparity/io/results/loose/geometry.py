"""The marks of scores and loadings: their columns are orthogonal, and are centred or have length one."""

import numpy as np
from numpy.typing import NDArray

from pcaparity.io.results.loose.part import Part

# Two results that are equal in theory may differ by this share of their largest number: about ten units of float32.
ROUND_OFF = 1e-6
# Unrelated columns of n rows have cosines of about 1/√n. Orthogonal ones must be this many times nearer to zero.
_NEARER_THAN_CHANCE = 100
# Only columns with a smaller relative error can prove a table whole. With fewer digits, an excerpt may look centred.
_PRECISE = 1e-4
_COLUMNS_TRIED = 50  # enough to show a table's geometry, and quick on a wide one


def cell_errors(part: Part) -> NDArray[np.float64]:
    """How far rounding and round-off together may have moved each cell."""
    return part.rounding + float(ROUND_OFF * np.abs(part.values).max(initial=0))


def is_centred(part: Part) -> bool:
    return bool((np.abs(part.values.sum(axis=0)) <= cell_errors(part).sum(axis=0)).all())


def has_unit_length(part: Part) -> bool:
    return bool((np.abs(np.linalg.norm(part.values, axis=0) - 1) <= np.linalg.norm(cell_errors(part), axis=0)).all())


def is_orthogonal(part: Part) -> bool:
    """Columns that are shorter than their errors are ignored. A table with only such columns is not orthogonal."""
    values, errors = part.values[:, :_COLUMNS_TRIED], cell_errors(part)[:, :_COLUMNS_TRIED]
    lengths, error_lengths = np.linalg.norm(values, axis=0), np.linalg.norm(errors, axis=0)
    kept = lengths > error_lengths
    units, noise = values[:, kept] / lengths[kept], error_lengths[kept] / lengths[kept]
    # Errors of either sign mostly cancel, so they move a cosine by their relative size over √n.
    allowed = (1 / _NEARER_THAN_CHANCE + 2 * np.add.outer(noise, noise)) / np.sqrt(len(values))
    return bool(kept.any() and (np.abs(np.triu(units.T @ units, 1)) <= allowed).all())


def is_evidently_whole(part: Part) -> bool:
    """Whether its columns are centred, of length one or orthogonal, to more digits than some of their rows could be."""
    errors = np.linalg.norm(cell_errors(part), axis=0)
    precise = np.flatnonzero(errors < _PRECISE * np.linalg.norm(part.values, axis=0)).tolist()[:_COLUMNS_TRIED]
    excerpt = part.extents[0]
    if len(part.table) < 2 or not precise or (excerpt and (excerpt.tail or excerpt.length)):
        return False
    part = part.take(precise)
    units = part.values / np.linalg.norm(part.values, axis=0)
    are_orthogonal = len(precise) > 1 and np.abs(np.triu(units.T @ units, 1)).max() < _PRECISE / len(part.table)
    return is_centred(part) or has_unit_length(part) or bool(are_orthogonal)


def is_rescaled_copy(part: Part, original: Part) -> bool:
    """Whether each column is a multiple of the original's. Labelled rows may be some of its rows, in any order."""
    rows, known = part.table.index, original.table.index
    found = known.get_indexer(rows) if known.is_unique else np.array([-1])
    if (found < 0).any():
        if len(rows) != len(known):
            return False
        found = np.arange(len(rows))
    k = min(part.table.shape[1], original.table.shape[1])
    copy, source = part.values[:, :k], original.values[found, :k]
    products, squares = (copy * source).sum(axis=0), (source * source).sum(axis=0)
    factors = np.nan_to_num(products / squares)
    errors = cell_errors(part)[:, :k] + np.abs(factors) * cell_errors(original)[found, :k]
    return bool((np.linalg.norm(copy - factors * source, axis=0) <= np.linalg.norm(errors, axis=0)).all())
