"""What holds for every step, and what the audit's examples in tests/auditing/kinds.py cannot show."""

import numpy as np
import pandas as pd
import pytest
from auditing.helpers import counts
from scipy import sparse

from pcaparity.steps.clues import CELLS_PER_PARAMETER, Clues
from pcaparity.steps.covariates import Covariate
from pcaparity.steps.fitting.fitted_rows import FittedRows
from pcaparity.steps.missing.fill import Fill
from pcaparity.steps.normalization.center_rows import CenterRows
from pcaparity.steps.normalization.library_sizes import LibrarySizes
from pcaparity.steps.normalization.row_total import RowTotal
from pcaparity.steps.normalization.size_factors import SizeFactors
from pcaparity.steps.parameters import shortest
from pcaparity.steps.prepared import Dataset, Prepared
from pcaparity.steps.selection.columns import DropColumns
from pcaparity.steps.selection.constant import DropConstant
from pcaparity.steps.selection.expressed import KeepExpressed
from pcaparity.steps.selection.rows import DropRows
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.log import Log
from pcaparity.steps.transforms.regress import RegressOut
from pcaparity.steps.transforms.root import Root
from pcaparity.steps.transforms.standardize import Standardize
from pcaparity.steps.transforms.units import Units

COUNTS = (counts(60, 40) // 40).assign(never=0.0)


def start(frame, stored=np.asarray):
    return Prepared.of(Dataset(stored(frame.to_numpy()), frame.index, frame.columns, pd.DataFrame()))


def applied(steps, x):
    for step in steps:
        x = step.apply(x)
    return x


@pytest.mark.parametrize(
    ("steps", "stays_sparse"),
    [
        ((RowTotal(1e4), DropColumns(frozenset({1, 5})), Log(1.0), Standardize(), Clip(5, both_tails=False)), True),
        ((DropRows(frozenset({0})), Log(0.5, 2.0), TopVariance(7), Standardize(0)), True),
        ((DropConstant(), Root(), Transpose()), True),
        ((FittedRows(frozenset(range(40))), Standardize()), True),
        ((KeepExpressed("detected", 3), LibrarySizes(1e6), Log(0.5, only_zeros=True)), True),
        ((SizeFactors("Seurat's CLR"), Log(1.0)), True),
        ((Log(1.0), CenterRows()), False),
        ((Log(1.0), Standardize(), Clip(1)), False),
        ((Log(0.5), RegressOut((Covariate("total"),))), False),
    ],
)
def test_a_sparse_table_gives_what_a_dense_one_gives(steps, stays_sparse):
    dense, found = (applied(steps, start(COUNTS, stored)) for stored in (np.asarray, sparse.csr_array))
    assert found.is_sparse == stays_sparse
    np.testing.assert_allclose(found.dense(), dense.values, atol=1e-12)
    for statistic in ("mean", "spread", "limits"):
        np.testing.assert_allclose(
            getattr(found.statistics, statistic), getattr(dense.statistics, statistic), atol=1e-11
        )
    before = [applied(steps[:-1], start(COUNTS, stored)) for stored in (np.asarray, sparse.csr_array)]
    assert steps[-1].describe(before[0]) == steps[-1].describe(before[1])


def test_statistics_are_learnt_from_the_training_rows_and_applied_to_all():
    x = COUNTS.iloc[:, :5].mask(np.eye(60, 5, -50, bool) | np.eye(60, 5, dtype=bool))
    found = applied((FittedRows(frozenset(range(40))), Fill("median")), start(x))
    np.testing.assert_array_equal(found.values, x.fillna(x[:40].median()))


@pytest.mark.parametrize(
    ("first", "second", "commute"),
    [
        (Log(1.0), DropColumns(frozenset({0})), True),
        (RowTotal(1.0), DropRows(frozenset({0})), True),
        (RowTotal(1.0), DropColumns(frozenset({0})), False),
        (Standardize(), DropRows(frozenset({0})), False),
        (Log(1.0), TopVariance(9), False),
    ],
)
def test_steps_say_truly_whether_they_commute(first, second, commute):
    one, other = (applied(order, start(counts(12, 30))).values for order in ((first, second), (second, first)))
    assert (first.commutes_with(second), np.allclose(one, other)) == (commute, commute)


@pytest.mark.parametrize(
    ("x", "has_counts"),
    [
        (counts(), True),
        (counts() * 1.37, True),
        (np.log1p(COUNTS), False),
        ((counts() + 0.5).mask(np.eye(24, 300) > 0), False),
    ],
)
def test_counts_are_told_from_their_logarithms_and_from_measurements(x, has_counts):
    assert start(x).has_counts == has_counts


@pytest.mark.parametrize(("cells", "is_read"), [(7, False), (8, True)])
def test_a_parameter_is_read_only_where_many_more_numbers_confirm_it(cells, is_read):
    x = start(counts(12, 4))
    clues = Clues(False, lambda _: None, center=x.statistics.mean * [1, 2.54, 1, 1], cells=cells)
    assert (Units(((1, 2.54),)) in [step for _, step in Units.propose(x, clues)]) == is_read
    assert (cells >= CELLS_PER_PARAMETER) == is_read


@pytest.mark.parametrize(
    ("value", "error", "wanted"), [(2.5400001, 1e-6, 2.54), (0.39370079, 1e-7, 1 / 2.54), (2**0.5, 1e-12, 2**0.5)]
)
def test_a_number_that_was_read_is_the_one_that_someone_would_choose(value, error, wanted):
    assert shortest(value, error) == wanted
