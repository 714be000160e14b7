"""Lining up two tables, and finding the known steps that turn one into the other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pcaparity.auditing.explain.overlap import Lines
from pcaparity.auditing.proof.readings import multiples_of
from pcaparity.auditing.recipe import Recipe
from pcaparity.auditing.reported import Reported
from pcaparity.auditing.search.budget import CALL, Budget
from pcaparity.auditing.search.candidates import Candidates, Template
from pcaparity.auditing.search.locations import Location
from pcaparity.auditing.search.placement import Placement
from pcaparity.auditing.search.preparing import Preparation, Preparer
from pcaparity.auditing.tables.cells import SharedCells, quietly
from pcaparity.auditing.tables.unlabelled import paired_with
from pcaparity.comparison.lineup.labels import is_positional, match
from pcaparity.numerics.blocks import Floats
from pcaparity.result import PCAResult
from pcaparity.steps.clues import Clues
from pcaparity.steps.prepared import Dataset, Prepared
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.step import Steps
from pcaparity.steps.transforms.standardize import Standardize

_SCALINGS = (Scaling("none", "none"), Scaling(), Scaling(scale="sd"))
# Those of scikit-learn's other scalers, and of chemometrics.
_RARER_SCALINGS = (
    *(Scaling("min", "range"), Scaling("median", "iqr"), Scaling("none", "max"), Scaling("none", "sd")),
    *(Scaling("mean", "range"), Scaling("mean", "pareto"), Scaling("median", "mad")),
)
_GLANCED_ROWS = 8
_SHARE_OF_BUDGET = 0.3


@dataclass(frozen=True, eq=False)
class Ancestry:
    """The steps that make one side's table from the other's, and a last scaling for which there is no step."""

    preparation: Preparation
    scaling: Scaling | None = None


@dataclass(frozen=True, eq=False)
class TableRelation:
    """`a_from_b` and `b_from_a` are the known steps that make one table from the other, if any do."""

    cells: SharedCells
    a_from_b: Ancestry | None = None
    b_from_a: Ancestry | None = None

    @property
    def is_known(self) -> bool:
        return self.a_from_b is not None or self.b_from_a is not None

    @property
    def share_a_scaling(self) -> bool:
        """Whether any scaling of one table is also the other's, as when rows were dropped after it."""
        if ancestry := self.a_from_b or self.b_from_a:
            return ancestry.scaling is None and Recipe(ancestry.preparation.steps).scale == "none"
        return bool(self.cells.a.size) and self.cells.are_nearly_all_equal


def lined_up_with(data: Prepared, model: Prepared) -> Prepared:
    """One side's data, turned like the other's, and paired with it by its numbers where labels are lacking."""
    with quietly():
        return paired_with(_oriented_like(data, model), model)


def _oriented_like(data: Prepared, model: Prepared) -> Prepared:
    """The data, transposed if its labels, or failing those its shape, say that it lies the other way round."""

    def shared(first: pd.Index, second: pd.Index) -> int:
        return 0 if is_positional(first) or is_positional(second) else len(match(first, second).a)

    upright = shared(data.row_names, model.row_names) + shared(data.column_names, model.column_names)
    turned = shared(data.column_names, model.row_names) + shared(data.row_names, model.column_names)
    if not (turned > upright or (not upright and data.shape == model.shape[::-1] != model.shape)):
        return data
    values = data.values.T.tocsr() if data.is_sparse else data.values.T
    return Prepared.of(Dataset(values, data.column_names, data.row_names, pd.DataFrame(), is_turned=True))


def related(a: Preparer, b: Preparer, budget: Budget) -> TableRelation:
    cells = SharedCells.of(a.data, b.data)
    if min(cells.a.shape) < 2 or cells.are_nearly_all_equal:
        return TableRelation(cells)
    if (forward := _steps_between(a, b.data, cells, budget)) is not None:
        return TableRelation(cells, b_from_a=forward)
    return TableRelation(cells, a_from_b=_steps_between(b, a.data, SharedCells.of(b.data, a.data), budget))


def _steps_between(start: Preparer, goal: Prepared, cells: SharedCells, budget: Budget) -> Ancestry | None:
    """The search for a result's recipe, with the goal's cells in the place of the screen and the proof."""
    data, nothing = start.data, PCAResult(sdev=[1.0])
    rows, columns = (
        Lines.rows(data).shared_with(Lines.rows(goal))[0],
        Lines.columns(data).shared_with(Lines.columns(goal))[0],
    )
    placement = Placement(
        nothing, Reported.of(nothing), False, Location(len(rows), rows), Location(len(columns), columns)
    )
    center = np.nanmean(cells.b, axis=0) if len(cells.b) == len(rows) else None
    clues = Clues(data.has_counts, budget.spend, len(rows), len(columns), rows=rows, columns=columns, center=center)
    queue = Candidates({placement: replace(clues, cells=cells.b.size)}, [Template()], start, budget)
    allowance = budget.spent + _SHARE_OF_BUDGET * budget.total
    while queue.rank < np.inf and budget.spent < allowance:
        candidate = queue.advance()
        made = candidate and not candidate.by_sorting and start.prepare(candidate.steps, budget)
        if made and not placement.mismatch(made.table):
            budget.spend(CALL)
            if (found := _completed(made, cells)) and (whole := start.prepare(found[0], budget)):
                return Ancestry(whole if whole.table.shape == goal.shape else _without_selections(whole), found[1])
    return None


def _without_selections(made: Preparation) -> Preparation:
    """For a goal with lines of its own, which no choice among the start's lines describes."""
    kept = [at for at, step in enumerate(made.steps) if not step.only_selects]
    return Preparation(tuple(made.steps[at] for at in kept), (*(made.tables[at] for at in kept), made.table))


def _completed(made: Preparation, cells: SharedCells) -> tuple[Steps, Scaling | None] | None:
    """The steps, or a multiple of them, or those and then a scaling, if they give the goal's cells."""
    x = made.table

    def gives_goal(scaling: Scaling, factor: float, rows: int) -> bool:
        found: Floats = (x.head(rows) - scaling.centers(x)) / scaling.scales(x) * factor
        goal, allowed = cells.b[:rows], cells.rounding[:rows]
        return bool(((np.abs(found - goal) <= 1.001 * allowed) | (np.isnan(found) & np.isnan(goal))).all())

    is_rescaled = _are_proportional(x.head(_GLANCED_ROWS), cells.b[:_GLANCED_ROWS])
    for scaling in (*_SCALINGS, *_RARER_SCALINGS * is_rescaled):
        for factor, _, recipe in multiples_of(Recipe(made.steps, scaling), len(x.rows)):
            if all(gives_goal(scaling, factor, rows) for rows in (2, len(cells.b))):
                if scaling in _RARER_SCALINGS:
                    return recipe.steps, recipe.scaling
                is_scaled = scaling.scale == "sd" and not x.standardized
                return (*recipe.steps, *[Standardize(recipe.scaling.ddof)] * is_scaled), None
    return None


def _are_proportional(a: Floats, b: Floats) -> bool:
    """A quick look at whether each column of B could be A's, rescaled."""
    a, b = (np.nan_to_num((table - table.mean(axis=0)) / table.std(axis=0), posinf=0, neginf=0) for table in (a, b))
    return bool(np.median(np.abs(a - b)) < 0.01)
