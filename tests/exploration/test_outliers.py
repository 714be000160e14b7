import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.exploration.outliers import q_limit


def planted():
    """Two strong directions. One row lies far out along them, and another far off them."""
    rng = np.random.default_rng(3)
    basis = np.linalg.qr(rng.normal(size=(8, 8)))[0]
    x = rng.normal(size=(200, 8)) * [10, 8, 1, 1, 1, 1, 1, 1]
    x[5], x[17] = [70, 40, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 7, 7]
    return pd.DataFrame(x @ basis).rename(index={5: "far out", 17: "far off"})


def test_each_statistic_finds_its_own_kind():
    found = pp.outliers(pp.prcomp(planted()))
    table = found.table
    assert found.rank == 2
    assert list(table.index[table["t2"] > found.t2_limit]) == ["far out"]
    assert list(table.index[table["q"] > found.q_limit]) == ["far off"]
    assert sorted(found.positions) == [5, 17]


def test_the_statistics_and_limits_are_the_textbook_ones_in_r(r):
    x = planted()
    found = pp.outliers(pp.prcomp(x, scale=True), rank=2)
    code = """
    fit <- prcomp(x, scale. = TRUE); n <- nrow(x); kept <- fit$x[, 1:2]; tail <- 0.05 / n / 2
    theta <- sapply(1:3, function(i) sum(fit$sdev[-(1:2)]^(2 * i)))
    h <- 1 - 2 * theta[1] * theta[3] / (3 * theta[2]^2)
    z <- qnorm(tail, lower.tail = FALSE)
    base <- z * sqrt(2 * theta[2] * h^2) / theta[1] + 1 + theta[2] * h * (h - 1) / theta[1]^2
    list(t2 = unname(mahalanobis(kept, c(0, 0), cov(kept))),
         q = unname(rowSums((scale(x) - kept %*% t(fit$rotation[, 1:2]))^2)),
         limits = c((n - 1)^2 / n * qbeta(tail, 1, (n - 3) / 2, lower.tail = FALSE),
                    theta[1] * base^(1 / h)))
    """
    expected = r.run(code, x=x.to_numpy())
    assert len(found.table) >= 2
    assert_allclose(found.table["t2"], expected["t2"][found.positions], rtol=1e-9)
    assert_allclose(found.table["q"], expected["q"][found.positions], rtol=1e-9)
    assert_allclose([found.t2_limit, found.q_limit], expected["limits"], rtol=1e-9)


@pytest.mark.parametrize("shape", [(20, 4), (500, 10), (30, 200)])
def test_normal_tables_seldom_have_an_outlier(shape):
    rng = np.random.default_rng(0)
    spread = np.linspace(3, 0.5, shape[1])
    alarms = [len(pp.outliers(pp.prcomp(rng.normal(size=shape) * spread)).table) > 0 for _ in range(120)]
    assert np.mean(alarms) <= 0.09


@pytest.mark.parametrize("variances", [[1.0] * 5, [1.0, *[0.02] * 100]], ids=["even", "h0 below zero"])
def test_the_q_limit_has_its_tail(variances):
    variances = np.array(variances)
    q = np.random.default_rng(0).normal(size=(40_000, len(variances))) ** 2 @ variances
    assert np.mean(q > q_limit(variances, 0.01)) == pytest.approx(0.01, rel=0.2)


@pytest.mark.parametrize("unit", [1e-170, 1e-12, 1e160])
def test_units_do_not_matter(unit):
    assert sorted(pp.outliers(pp.prcomp(planted() * unit)).positions) == [5, 17]


def test_q_is_not_made_up_when_the_later_scores_are_gone():
    found = pp.outliers(pp.prcomp(planted(), rank=4), rank=2)
    assert np.isnan(found.q_limit)
    assert list(found.table.index) == ["far out"]


def test_two_rows_are_too_few():
    assert "Too few rows" in repr(pp.outliers(pp.prcomp([[1, 2], [3, 5]])))


@pytest.mark.parametrize("option", [{"rank": 0}, {"rank": 1.5}, {"alpha": 5}])
def test_bad_options_are_refused(option):
    with pytest.raises(pp.InputError, match=next(iter(option))):
        pp.outliers(pp.prcomp(planted()), **option)
