"""The same means that everything was looked at, and the headline says what that was."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from spectra import by_eigh, by_svd, changed, first, with_sdev

import pcaparity as pp
from pcaparity import PCAResult, compare
from pcaparity.comparison.compare import compare_results
from pcaparity.result import UnidentifiedTable

X = pd.DataFrame(with_sdev(np.random.default_rng(0), 40, 4, [4, 3, 2, 1]) + 5, columns=list("abcd"))
FIT = pp.prcomp(X).result


def people(income_sd):
    return np.random.default_rng(1).normal([2.5 * income_sd, 45, 170, 75, 120], [income_sd, 12, 9, 14, 16], (1000, 5))


@pytest.mark.parametrize("income_sd", [2e3, 2e4, 1e6])
@pytest.mark.parametrize("solver", ["full", "covariance_eigh"])
def test_a_large_column_hides_no_visible_difference_in_float32(income_sd, solver):
    x = people(income_sd)

    def single(table):
        return PCA(svd_solver=solver).fit(table.astype("float32"))

    assert compare(pp.prcomp(x), single(x)).ok
    for wrong in (x * [1, 1, 1, 2.2, 1], x * [1, 0, 0, 0, 0], x[:, [0, 2, 1, 3, 4]]):
        for a, b in ((pp.prcomp(x), single(wrong)), (pp.prcomp(wrong), single(x)), (single(x), single(wrong))):
            assert not compare(a, b).ok


def test_nor_where_only_variances_are_given():
    x = people(2e4)
    right, wrong = (
        {"variances": PCA().fit((x * factor).astype("float32")).explained_variance_} for factor in (1, [1, 0, 0, 0, 0])
    )
    assert [compare(pp.prcomp(x), side).ok for side in (right, wrong)] == [True, False]


@pytest.mark.parametrize("n", [10_000, 40_000])
@pytest.mark.parametrize("mean", [0, 10])
def test_the_divisor_n_is_found_in_long_float32_tables(n, mean):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(n, 6)) @ rng.normal(size=(6, 6)) + mean
    fit = pp.prcomp(x, scale=True)
    assert compare(fit, PCA().fit(np.asarray(pp.scale(x), "float32"))).ok
    assert compare(fit, make_pipeline(StandardScaler(), PCA(2)).fit(x.astype("float32"))).verdict == "different"


def test_round_off_is_not_verified():
    variances = {"variances": [16, 9, 1e-15, 1e-16, 1e-18]}
    assert compare(variances, variances).verified == ("PC1", "PC2")
    unknown = by_eigh(with_sdev(np.random.default_rng(0), 30, 12, [4, 3]), route=None)
    assert compare(unknown, unknown).verified == ("PC1", "PC2")


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("held", ["sdev", "scores"])
def test_proportions_are_checked_against_what_implies_them(held, k):
    other = PCAResult(**{held: getattr(first(FIT, k), held)})
    right, wrong = FIT, FIT.replace(proportions=FIT.sdev / FIT.sdev.sum())
    assert [compare(other, side).verdict for side in (right, wrong)] == ["same", "different"]
    assert [compare(side, other).verdict for side in (right, wrong)] == ["same", "different"]


def test_a_small_remainder_does_not_make_a_cut_list_whole():
    assert compare({"variances": [9000, 999]}, {"proportions": [0.9, 0.0999]}).ok


def test_sdev_follow_from_scores():
    fit = PCA().fit(X)
    assert compare(fit, {"scores": FIT.scores}).headline.startswith(
        "The same PCA: 4 of 4 components verified, in standard deviations"
    )
    assert compare({"scores": FIT.scores * 1.0001}, fit).verdict == "different"
    by_n = pp.princomp(X).result
    assert compare(by_n.replace(scores=None), {"scores": by_n.scores}).ok


def test_scores_and_sdev_check_each_other():
    wrong = changed(FIT, scores=lambda v: v * [1, 1, 2, 1]).replace(proportions=None)
    assert compare(PCA().fit(X), wrong).verdict == "inconclusive"
    assert compare({"scores": wrong.scores}, wrong).verdict == "inconclusive"
    assert compare_results(PCAResult(scores=wrong.scores), wrong, derive=False).ok


def test_a_whitening_pca_is_not_prcomp():
    whitening = PCA(whiten=True).fit(X)
    assert compare(FIT, whitening).headline == "Different: B whitens its scores and A does not"
    assert compare(whitening, {"scores": FIT.scores}).verdict == "different"
    assert compare(PCA().fit(X), {"scores": whitening.transform(X)}).verdict == "different"
    assert compare(whitening, FIT.replace(scores=whitening.transform(X))).ok


def with_unknown(table, **held):
    return PCAResult(**held, unidentified={"embeddings.csv": UnidentifiedTable(table, np.zeros(table.shape))})


@pytest.mark.parametrize("role", ["scores", "loadings"])
def test_a_table_of_unknown_role_is_identified_or_blocks_the_verdict(role):
    table = getattr(FIT, role)
    assert role in compare(FIT, with_unknown(table, sdev=FIT.sdev)).worst
    assert compare(FIT, with_unknown(table, sdev=FIT.sdev)).ok
    assert compare(FIT, with_unknown(table * 1.01, sdev=FIT.sdev)).verdict == "different"
    assert compare(FIT, with_unknown(table, **{role: table})).ok
    assert compare(FIT, with_unknown(table * 2, **{role: table})).verdict == "inconclusive"
    assert compare(FIT, with_unknown(table.iloc[:1], sdev=FIT.sdev)).verdict == "inconclusive"


def test_it_can_be_identified_by_its_shape_alone():
    assert compare(PCA().fit(X), with_unknown(FIT.scores, sdev=FIT.sdev)).ok
    assert compare(PCA().fit(X), with_unknown(X, sdev=FIT.sdev)).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("b", "headline"),
    [
        (FIT, "The same PCA: 4 of 4 components verified, in standard deviations, proportions, loadings and scores"),
        (
            PCA(2).fit(X),
            "The same PCA: the first 2 of 4 components verified, in standard deviations, proportions and loadings; "
            "not checked: A's scores",
        ),
        (
            first(FIT, 2, values=4).replace(unchecked=["var$contrib"]),
            "The same PCA: 4 of 4 components verified, in standard deviations and proportions, and the first 2 in "
            "loadings and scores; not checked: B's var$contrib",
        ),
        (
            pp.prcomp(X + 1),
            "The same PCA: 4 of 4 components verified, in standard deviations, proportions, loadings and scores; "
            "the two would project new rows differently, since their centres differ",
        ),
        (FIT.replace(scores=FIT.scores.drop(5)), "Different: A has 40 rows and B has 39, with 39 in common"),
        (PCAResult(sdev=FIT.sdev, n_obs=50), "Different: A has 40 rows and B has 50"),
        (pp.prcomp(X.add_prefix("my ")), "Inconclusive: the two sides share no variable name"),
    ],
)
def test_the_headline(b, headline):
    assert compare(FIT, b).headline == headline


def test_scaling_beforehand_is_the_same_pca_with_other_scales():
    comparison = compare(pp.prcomp(X, scale=True), by_svd(pp.scale(X).to_numpy()))
    assert comparison.ok
    assert comparison.headline.endswith("since their centres and scales differ")
