"""Pairwise-complete moments of tables with more rows than the sample that centres them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp


def holed():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30_000, 7)) @ rng.normal(size=(7, 7)) * [1, 1, 1e-150, 1, 1, 1, 1] + [0, 1e9, 0, 0, 0, 0, 0]
    x[rng.random(x.shape) < 0.02] = np.nan
    x[::30, 3], x[::30, 4], x[1, 5] = np.nan, 2.0, 1e100  # what a sample of every 30th row misses
    x[40:, 6] = np.nan
    return x


@pytest.mark.parametrize("moment", [pp.cor, pp.cov])
def test_each_pair_is_that_of_its_complete_rows(moment):
    x = holed()
    expected = [[moment(x[:, [i, j]], use="complete").iloc[0, 1] for i in range(7)] for j in range(7)]
    assert_allclose(moment(x, use="pairwise"), expected, rtol=1e-10)


@pytest.mark.parametrize("row", [0, 1])
def test_an_infinite_cell_spoils_only_its_own_pairs(row):
    x = holed()
    x[row, 0] = np.inf
    found = pp.cor(x, use="pairwise")
    assert np.isnan(found.iloc[0, 0])
    assert_allclose(found.iloc[1:, 1:], pp.cor(x[:, 1:], use="pairwise"))
