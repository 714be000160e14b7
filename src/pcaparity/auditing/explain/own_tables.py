"""What the sides' own tables add to the causes that their recipes show."""

from dataclasses import replace

import numpy as np

from pcaparity.auditing.explain.differences import Pairing
from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.outcome import Cause
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.tables.cells import SharedCells
from pcaparity.auditing.tables.relation import TableRelation
from pcaparity.comparison.compare import compare_results
from pcaparity.steps.registry import STEPS
from pcaparity.steps.step import Aspect

INPUT_MATRIX = "input-matrix"

_OF_VALUES = {kind.cause for kind in STEPS if kind.changes == Aspect.VALUES} - {"scaling", "weights"}


def with_tables(pair: Pairing, tables: TableRelation) -> tuple[Pairing, list[Cause]]:
    """The pair, less any causes that the tables undo; and the cause that lies in the tables, if it has an effect."""
    if any(_are_one_pca(pair, factors) for factors in _factors(pair)):
        return replace(pair, causes=tuple(cause for cause in pair.causes if cause not in _OF_VALUES)), []
    if pair.a.table.transposed != pair.b.table.transposed and _are_scaled_across(pair, tables.cells):
        return pair, []
    prepared = SharedCells.of(pair.a.table, pair.b.table)
    if tables.is_known or not tables.cells.unequal.any():
        is_explained = {*pair.causes} & {*(kind.cause for kind in STEPS), "centering", "scale-divisor", "step-order"}
        return pair, [] if is_explained else [Cause(INPUT_MATRIX, prepared.describe())]
    if {*pair.causes} & {"rows", "columns"} and _units_are_gone(pair) and prepared.differ_only_in_scale:
        return pair, []  # One side's table was scaled beforehand, on its own rows.
    # One side's table may already have had a step that the other's recipe takes.
    if _OF_VALUES & {*pair.causes} and prepared.a.size and prepared.correlation > tables.cells.correlation:
        rest = tuple(cause for cause in pair.causes if cause not in _OF_VALUES)
        return replace(pair, causes=rest), [Cause(INPUT_MATRIX, f"After each side's own steps: {prepared.describe()}")]
    return pair, [Cause(INPUT_MATRIX, tables.cells.describe())]


def _are_scaled_across(pair: Pairing, cells: SharedCells) -> bool:
    """Whether the cells differ because a table was scaled along its other side. If both were, nothing more shows."""
    turned = SharedCells(cells.b.T, cells.a.T, cells.columns, cells.rows)
    return all(map(_was_scaled, (pair.a, pair.b))) or cells.differ_only_in_scale or turned.differ_only_in_scale


def _units_are_gone(pair: Pairing) -> bool:
    """Whether a table was scaled beforehand, or both PCAs standardise."""
    sides = pair.a, pair.b
    return any(map(_was_scaled, sides)) or all((s.recipe.center, s.recipe.scale) == ("mean", "sd") for s in sides)


def _was_scaled(side: Solution) -> bool:
    return side.own is not None and side.own.recipe.scale != side.recipe.scale


def _factors(pair: Pairing) -> set[tuple[float, ...]]:
    """What each side's exact answer is multiplied by: without the divisor of a last scaling, and with it."""

    def of_divisor(side: Solution) -> float:
        own = (side.own or side).recipe.scaling
        return next(factor for _, scaling, factor in replace(own, ddof=1).multiples(side.exact.n) if scaling == own)

    sides = pair.a, pair.b
    return {tuple(side.factor for side in sides), tuple(side.factor * of_divisor(side) for side in sides)}


def _are_one_pca(pair: Pairing, factors: tuple[float, ...]) -> bool:
    """Whether the two exact answers agree, as when the tables differ only in a shift that centring removes."""
    x, y = pair.a.table, pair.b.table
    if not (Lines.rows(x).are_those_of(Lines.rows(y)) and Lines.columns(x).are_those_of(Lines.columns(y))):
        return False
    answers, is_single = [], "float32" in (pair.a.side.precision, pair.b.side.precision)
    lines = Lines.rows(x).shared_with(Lines.rows(y)), Lines.columns(x).shared_with(Lines.columns(y))
    for side, factor, rows, columns in zip((pair.a, pair.b), factors, *lines, strict=True):
        exact = side.exact
        lined_up = replace(
            exact, loadings=exact.loadings[columns], center=exact.center[columns], scale=exact.scale[columns] / factor
        )
        sized = replace(
            lined_up, sdev=exact.sdev * factor, total=exact.total * factor, scores=exact.scores[rows] * factor
        )
        if is_single:  # Large means would excuse the digits that they cost the table.
            sized = replace(sized, center=np.zeros_like(sized.center))
        answers.append(sized.result().replace(precision=side.side.precision))
    return compare_results(*answers, derive=False).ok
