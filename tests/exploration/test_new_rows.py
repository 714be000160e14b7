import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import PCA

import pcaparity as pp
from pcaparity.stats.table import SparseTable


def cloud(rows, width=8, seed=0):
    """Two strong directions and some noise. Every seed draws from the same population."""
    mixing = np.random.default_rng(99).normal(size=(2, width)) * 2
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 2)) @ mixing + rng.normal(size=(rows, width)) + 50
    return pd.DataFrame(x, columns=[f"v{j}" for j in range(width)])


def test_the_statistics_and_the_t2_limit_are_the_textbook_ones_in_r(r):
    x, new = cloud(200), cloud(15, seed=1)
    found = pp.outliers(pp.prcomp(x, scale=True), newdata=new[new.columns[::-1]].assign(note="a"), rank=2)
    code = """
    fit <- prcomp(x, scale. = TRUE); n <- nrow(x); kept <- predict(fit, new)[, 1:2]
    list(t2 = unname(mahalanobis(kept, c(0, 0), cov(fit$x[, 1:2]))),
         q = unname(rowSums((scale(new, fit$center, fit$scale) - kept %*% t(fit$rotation[, 1:2]))^2)),
         limit = 2 * (n^2 - 1) / (n * (n - 2)) * qf(0.05 / nrow(new) / 2, 2, n - 2, lower.tail = FALSE))
    """
    expected = r.run(code, x=x.to_numpy(), new=new.to_numpy())
    assert_allclose(found.distances, np.column_stack([expected["t2"], expected["q"]]), rtol=1e-9)
    assert_allclose(found.t2_limit, expected["limit"], rtol=1e-9)


def test_the_shifts_of_the_means_are_those_of_t_test_in_r(r):
    x, new = cloud(60), cloud(15, seed=1) * np.linspace(0.97, 1.03, 8)
    code = """
    larger <- function(j) max(t.test(new[, j], x[, j])$p.value, t.test(new[, j], x[, j], var.equal = TRUE)$p.value)
    p <- sapply(1:8, larger)
    shift <- colMeans(new) - colMeans(x)
    unname(cbind(shift, shift / apply(x, 2, sd), p, p.adjust(p, "BH")))
    """
    expected = r.run(code, x=x.to_numpy(), new=new.to_numpy())
    for fit in (pp.prcomp(x), PCA().fit(x), *(make(x) for make in FITS.values())):
        assert_allclose(pp.outliers(fit, newdata=new).shifts.loc[x.columns], expected, rtol=1e-8)


def test_a_batch_that_shifted_within_the_limits_is_named():
    fit, new = pp.prcomp(cloud(200), scale=True), cloud(60, seed=1)
    found = pp.outliers(fit, newdata=new + 2 * (new.columns == "v3"), rank=8)
    assert (len(found.table), found.shifted) == (0, ["v3"])
    assert found.headline.startswith("The batch as a whole has shifted in v3. No new row lies outside")
    assert pp.outliers(fit, newdata=new).shifted == []


def test_neither_wild_rows_nor_a_rare_count_is_a_shift():
    x, new = cloud(200).assign(rare=np.arange(200) % 10 == 0, none=7.1), cloud(20, seed=1).assign(rare=0, none=7.1)
    new.iloc[:2, 0] += 100
    assert pp.outliers(pp.prcomp(x), newdata=new).shifted == []
    assert pp.outliers(pp.prcomp(x), newdata=new.assign(none=7.2)).shifted == ["none"]


@pytest.mark.parametrize(
    ("rows", "off_centre", "is_tested"), [(3, 0, True), (2, 0, False), (9, 0.0005, True), (9, 0.002, False)]
)
def test_the_means_are_tested_for_a_batch_and_a_fit_about_the_means(rows, off_centre, is_tested):
    x = cloud(50)
    plain = pp.prcomp(x)
    fit = pp.prcomp(x, center=x.mean() + off_centre * plain.sdev["PC1"] * plain.rotation["PC1"])
    assert (pp.outliers(fit, newdata=cloud(rows, seed=1)).shifts is not None) == is_tested


FITS = {
    "prcomp": lambda x: pp.prcomp(x, scale=True),
    "rank": lambda x: pp.prcomp(x, scale=True, rank=2, retx=False),
    "princomp": lambda x: pp.princomp(x, cor=True),
    "eigen": lambda x: pp.eigen_pca(x, scale=True),
    "estimator": lambda x: pp.PrComp(2, scale=True).fit(x),
}


@pytest.mark.parametrize("kind", FITS)
def test_a_shifted_variable_puts_every_row_outside_and_is_named(kind):
    fit, new = FITS[kind](cloud(100)), cloud(20, seed=1)
    assert pp.outliers(fit, newdata=new, rank=2).table.empty
    found = pp.outliers(fit, newdata=new.assign(v3=new["v3"] + 2000), rank=2)
    assert list(found.table["variables"]) == [("v3",)] * 20
    reference = pp.outliers(FITS["prcomp"](cloud(100)), newdata=new.assign(v3=new["v3"] + 2000), rank=2)
    assert_allclose(found.table["t2"], reference.table["t2"], rtol=1e-9)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(15, 4), (40, 40), (25, 150), (300, 10)])
def test_a_batch_that_belongs_seldom_has_a_row_outside(shape, scale):
    tables = [cloud(shape[0] + 20, shape[1], seed).to_numpy() for seed in range(30)]
    alarms = [len(pp.outliers(pp.prcomp(x[20:], scale=scale), newdata=x[:20]).table) > 0 for x in tables]
    assert np.mean(alarms) <= 0.15


def test_extreme_training_rows_do_not_hide_a_gross_error():
    x = cloud(100, 40)
    x.iloc[:, 20:] = np.eye(100, 20) + 0.01 * x.iloc[:, 20:]  # counts that one row each has
    new = x.iloc[50:55].assign(v3=x["v3"].mean() + 15 * x["v3"].std())
    assert len(pp.outliers(pp.prcomp(x, scale=True), newdata=new).table) == 5


def test_a_row_that_breaks_an_exact_relation_is_outside():
    x, new = (table.assign(v2=table["v0"] + table["v1"]) for table in (cloud(100, 3), cloud(5, 3, seed=1)))
    new.loc[4, "v2"] += 0.01
    assert list(pp.outliers(pp.prcomp(x), newdata=new, rank=2).table.index) == [4]


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_units_do_not_matter(unit):
    new = cloud(5, seed=1)
    new.iloc[2, 3] += 30
    assert list(pp.outliers(pp.prcomp(cloud(100) * unit), newdata=new * unit).positions) == [2]


def test_scikit_learns_pca_serves_as_the_fit():
    x, new = cloud(100), cloud(5, seed=1)
    ours, theirs = (pp.outliers(fit, newdata=new) for fit in (pp.prcomp(x), PCA(whiten=True).fit(x)))
    assert_allclose(theirs.distances, ours.distances)
    assert_allclose([theirs.t2_limit, theirs.q_limit], [ours.t2_limit, ours.q_limit])


def test_sparse_rows_are_matched_by_name():
    fit, new = pp.prcomp(cloud(100)), cloud(5, seed=1).iloc[:, ::-1]
    found = pp.outliers(fit, newdata=SparseTable(sparse.csr_array(new), new.index, new.columns))
    assert_allclose(found.distances, pp.outliers(fit, newdata=new).distances)


def test_without_the_later_variances_q_has_no_limit_and_says_so():
    found = pp.outliers(pp.prcomp_irlba(cloud(100), 2), newdata=cloud(5, seed=1))
    assert np.isnan(found.q_limit)
    assert "Q is not tested" in found.headline
    assert "Q has no limit" in repr(found)


@pytest.mark.parametrize("shift", [0, 2000])
def test_scores_of_new_rows_are_not_judged_against_themselves(shift):
    scores = pp.prcomp(cloud(100)).predict(cloud(5000, seed=1) + shift)
    for given in (scores, scores.to_numpy()[:, :1], scores - scores.mean()):
        with pytest.raises(pp.InputError, match=r"outliers\(fit, newdata=rows\)"):
            pp.outliers(given)


def test_a_fits_own_scores_serve_even_when_rounded():
    x = cloud(100)
    x.iloc[7] += 40
    assert list(pp.outliers(pp.prcomp(x).x.round(2)).positions) == [7]


@pytest.mark.parametrize(
    ("new", "message"),
    [(cloud(3).drop(columns="v1"), "lacks 1 column"), (cloud(3).assign(v1=np.nan), "infinite cells in 'v1'")],
)
def test_rows_that_cannot_be_judged_are_refused(new, message):
    with pytest.raises(pp.InputError, match=message):
        pp.outliers(pp.prcomp(cloud(50)), newdata=new)


@pytest.mark.parametrize(
    ("rows", "wild", "broken"), [(300, 4, False), (300, 5, True), (1000, 9, False), (1000, 10, True)]
)
def test_many_outliers_are_said_to_break_the_assumption(rows, wild, broken):
    x = np.random.default_rng(0).uniform(-1, 1, size=(rows, 12))
    x[range(wild), range(wild)] = 30
    found = pp.outliers(pp.prcomp(x))
    assert (len(found.table), found.breaks_assumption) == (wild, broken)
    assert ("plainly break" in repr(found), "by chance" in repr(found)) == (broken, not broken)
