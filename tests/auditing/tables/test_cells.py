"""A case on each side of each number that decides how two input tables are said to differ."""

import numpy as np
import pytest
from auditing.helpers import table

from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.tables.cells import SharedCells, half_unit

X = table(40, 10).to_numpy()


def cells(a, b):
    return SharedCells.of(unprepared(a), unprepared(b))


def with_doubled(x, number):
    return x * (1 + (np.arange(x.size) < number).reshape(x.shape))


@pytest.mark.parametrize(("error", "is_equal"), [(5e-13, True), (2e-12, False)])
def test_equal_cells(error, is_equal):
    assert cells(X, X * (1 + error)).unequal.any() != is_equal


@pytest.mark.parametrize(("error", "is_rounding"), [(1e-6, True), (4e-6, False)])
def test_rounded_cells(error, is_rounding):
    assert ("only by rounding" in cells(X, X * (1 + error)).describe()) == is_rounding


@pytest.mark.parametrize(("decimals", "is_rounded"), [(8, True), (9, False)])
def test_most_decimals(decimals, is_rounded):
    assert (half_unit(X.round(decimals)) > 0) == is_rounded


@pytest.mark.parametrize(("number", "are_few"), [(20, True), (21, False)])
def test_few_cells(number, are_few):
    assert cells(X, with_doubled(X, number)).are_nearly_all_equal == are_few


@pytest.mark.parametrize(("number", "are_few"), [(5, True), (6, False)])
def test_few_in_a_small_table(number, are_few):
    x = X[:4, :4]
    assert cells(x, with_doubled(x, number)).describe().startswith("The inputs differ in") == are_few


@pytest.mark.parametrize(("lines", "is_named"), [(5, True), (4, False)])
def test_least_lines_for_a_map(lines, is_named):
    x, y = X[:, :lines], X[:lines]
    assert ("each row multiplied" in cells(x, x * np.arange(2, 42)[:, None]).describe()) == is_named
    assert ("each column multiplied" in cells(y, y * np.arange(2, 12)).describe()) == is_named


@pytest.mark.parametrize(("shape", "is_named"), [((5, 5), True), ((6, 4), False)])
def test_least_cells_for_a_function(shape, is_named):
    x = X[: shape[0], : shape[1]]
    assert ("rising function" in cells(x, np.log(x)).describe()) == is_named


@pytest.mark.parametrize(("falls", "is_named"), [(3, True), (5, False)])
def test_few_falls(falls, is_named):
    """Of 399 neighbours."""
    b = np.log(X)
    b.flat[np.argsort(X, axis=None)[50 : 50 + 50 * falls : 50]] = -9.0
    assert ("rising function" in cells(X, b).describe()) == is_named
