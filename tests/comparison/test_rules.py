"""What the comparison says of ties, cuts, labels, partial results and options."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from spectra import by_eigh, by_svd, changed, first, turned, with_sdev

import pcaparity as pp
from pcaparity import PCAResult, compare
from pcaparity.testing import assert_pca_equal


def data(sdev, n=40, p=None):
    return with_sdev(np.random.default_rng(0), n, p or len(sdev), sdev)


@pytest.fixture
def frame():
    return pd.DataFrame(data([4, 3, 2, 1]), [f"s{i}" for i in range(40)], ["HLA-A", "1007_s_at", "c", "d"])


def test_says_what_was_flipped_tied_and_undetermined():
    a = by_svd(data([4, 2, 2, 1], p=5))
    flip = [-1, 1, 1, 1, 1]
    comparison = compare(a, turned(changed(a, loadings=lambda v: v * flip, scores=lambda v: v * flip), 1, 2, 0.7))
    assert (
        comparison.headline == "The same PCA: 4 of 5 components verified, in standard deviations, loadings and scores"
    )
    assert (comparison.flipped, comparison.ties, comparison.undetermined) == (("PC1",), (("PC2", "PC3"),), ("PC5",))
    assert json.loads(json.dumps(comparison.to_dict()))["verified"] == ["PC1", "PC2", "PC3", "PC4"]


def test_the_worst_cell_is_located_by_label(frame):
    fit = pp.prcomp(frame)
    loadings = fit.rotation.copy()
    loadings.loc["c", "PC2"] += 0.25
    with pytest.raises(
        AssertionError,
        match=r"Different: 1 of 4 components differs, in loadings\n  loading of c on PC2.*difference 0.25",
    ):
        assert_pca_equal(fit, fit.result.replace(loadings=loadings))
    assert not compare(fit, fit.result.replace(loadings=loadings))


def test_loadings_and_scores_turn_together_within_a_tie():
    a = by_svd(data([4, 2, 2, 1]))
    assert compare(a, turned(a, 1, 2, 0.7).replace(scores=a.scores)).verdict == "different"


def test_a_near_tie_excuses_only_as_much_as_its_gap_allows():
    a = by_svd(data([4, 2, 2 - 1e-9, 1]))
    assert compare(a, turned(a, 1, 2, 1e-5)).ok
    assert compare(a, turned(a, 1, 2, 1e-2)).verdict == "different"
    assert compare(a, turned(a, 2, 3, 1e-9)).verdict == "different"


def test_a_cut_inside_a_tie():
    a = by_svd(data([4, 2, 2, 1]))
    b = turned(a, 1, 2, 0.7)
    assert compare(a, first(b, 2)).verified == ("PC1", "PC2")
    assert compare(a, first(turned(b, 1, 3, 0.1), 2)).verdict == "different"
    shown = compare(first(a, 2, values=4), first(b, 2))
    assert (shown.ok, shown.verified, shown.undetermined) == (True, ("PC1",), ("PC2",))
    hidden = compare(first(a, 2), first(b, 2))
    assert hidden.verdict == "inconclusive"
    assert "may be a tie" in str(hidden)


@pytest.mark.parametrize("values", [2, 4])
@pytest.mark.parametrize(
    "edit", [{"scores": lambda v: v * [1, -1]}, {"loadings": lambda v: v * [1, 2], "scores": lambda v: v * [1, 2]}]
)
def test_a_tie_at_the_cut_excuses_nothing_that_a_tie_cannot_do(values, edit):
    a = first(by_svd(data([4, 2, 2, 1])), 2, values=values)
    assert compare(a, changed(a, **edit)).verdict == "different"


def test_equal_coarse_digits_prove_no_tie():
    a = by_svd(data([4, 0.021, 0.019]))
    coarse = a.replace(sdev=[4.0, 0.02, 0.02], scores=None, rounding={"sdev": 0.005})
    assert compare(coarse, coarse).ok
    swapped = turned(a, 1, 2, np.pi / 2)
    assert compare(coarse, coarse.replace(loadings=swapped.loadings)).verdict == "inconclusive"


def test_whitened_scores_are_no_evidence_of_a_tie():
    a = changed(by_svd(data([4, 2, 1])), scores=lambda v: v / v.std(axis=0))
    assert not compare(PCAResult(scores=a.scores), PCAResult(scores=turned(a, 0, 1, 0.5).scores)).ok


def test_scores_on_a_null_component_must_be_null():
    a = by_svd(data([4, 2], p=3))
    assert compare(a, changed(a, loadings=lambda v: v * [1, 1, 0])).ok
    assert compare(a, changed(a, scores=lambda v: v[:, [0, 1, 1]])).verdict == "different"
    assert compare(a, changed(a, sdev=lambda v: v * [1, 1, np.nan])).verdict == "different"


def test_an_unknown_route_is_inconclusive_where_only_the_route_could_decide():
    x = data([1, 0.5, 1e-7, 1e-8])
    assert compare(by_svd(x), by_eigh(x)).verified == ("PC1", "PC2")
    assert compare(by_svd(x), by_eigh(x, route="svd")).verdict == "different"
    unknown = compare(by_svd(x), by_eigh(x, route=None))
    assert unknown.verdict == "inconclusive"
    assert "route=" in str(unknown)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({"variances": [2, 1]}, {"loadings": np.eye(2)}),
        ({"variances": [0, 0], "loadings": np.eye(2)},) * 2,
        ({"variances": [1], "decimals": 0},) * 2,
        ({"variances": [np.nan]},) * 2,
        ({"variances": [np.inf, 1]},) * 2,
        ({"sdev": [np.nan, np.nan], "scores": np.eye(3, 2)},) * 2,
        ({"scores": np.zeros((3, 2))},) * 2,
        ({"loadings": np.full((2, 2), np.nan)},) * 2,
        ({"proportions": [np.nan, np.nan]},) * 2,
    ],
)
def test_nothing_to_compare_is_not_ok(a, b):
    assert not compare(PCAResult(**a), PCAResult(**b)).ok


def test_min_components():
    a = by_svd(data([4, 2], p=3))
    assert compare(a, a, min_components=2).ok
    assert "3 were asked for" in str(compare(a, a, min_components=3))
    assert not compare(a, a, min_components=3).ok


def test_rtol_loosens_and_tightens():
    a = by_svd(data([4, 2, 1], p=4))
    off = turned(changed(a, sdev=lambda v: v * (1 + 1e-6)), 0, 1, 1e-6)
    assert [compare(a, off, rtol=rtol).ok for rtol in (None, 1e-7, 1e-5)] == [False, False, True]
    close = changed(a, sdev=lambda v: v * (1 + 1e-14))
    assert [compare(a, close, rtol=rtol).ok for rtol in (None, 1e-15)] == [True, False]
    with pytest.raises(pp.InputError, match="rtol"):
        compare(a, a, rtol=-1)


def test_digits_of_agreement():
    a = by_svd(data([4, 2, 1]))
    assert compare(a, changed(a, sdev=lambda v: v * (1 + 1e-6))).digits == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize("quantity", ["sdev", "proportions", "loadings", "scores"])
def test_one_quantity_is_enough(frame, quantity):
    fit, other = pp.prcomp(frame).result, pp.eigen_pca(frame).result
    part = PCAResult(**{quantity: getattr(other, quantity)})
    assert compare(fit, part).ok
    assert compare(PCAResult(**{quantity: getattr(fit, quantity)}), part).ok
    assert compare(pp.prcomp(frame, scale=True), part).verdict == "different"


def test_proportions_follow_only_from_a_whole_list_of_variances():
    assert compare(PCAResult(variances=[6, 3, 1]), PCAResult(proportions=[0.6, 0.3, 0.1])).ok
    assert compare(PCAResult(variances=[6, 3, 1]), PCAResult(proportions=[0.7, 0.2, 0.1])).verdict == "different"
    assert compare(PCAResult(variances=[6, 3]), PCAResult(proportions=[0.6, 0.3])).verdict == "inconclusive"


def test_more_variance_than_the_other_table_can_hold():
    a = PCAResult(variances=[3, 2], loadings=np.eye(2))
    assert compare(a, PCAResult(variances=[3, 2, 0])).ok
    assert compare(a, PCAResult(variances=[3, 2, 1])).verdict == "different"


def test_labels_match_in_any_order_and_through_make_names(frame):
    shuffled = frame.iloc[::-1, ::-1].rename(columns={"HLA-A": "HLA.A", "1007_s_at": "X1007_s_at"})
    comparison = compare(pp.prcomp(frame), pp.prcomp(shuffled))
    assert comparison.ok
    assert "make.names" in str(comparison)


def test_the_same_numbers_under_swapped_labels_differ(frame):
    assert not compare(pp.prcomp(frame), pp.prcomp(frame.set_axis(frame.columns[::-1], axis=1))).ok


def test_default_labels_match_by_position(frame):
    from_r = pd.DataFrame(frame.to_numpy(), map(str, range(1, 41)), ["V1", "V2", "V3", "V4"])
    assert compare(pp.prcomp(frame), pp.prcomp(from_r)).ok
    assert compare(pp.prcomp(frame.to_numpy()), pp.prcomp(from_r)).ok
    assert not compare(pp.prcomp(frame.to_numpy()[::-1]), pp.prcomp(frame)).ok


def test_row_numbers_of_a_shuffled_or_thinned_table(frame):
    numbered = frame.reset_index(drop=True)
    shuffled = numbered.sample(frac=1, random_state=0)
    assert compare(pp.prcomp(numbered), pp.prcomp(shuffled)).ok
    assert compare(pp.prcomp(shuffled.to_numpy()), pp.prcomp(shuffled)).ok
    thinned = numbered.drop([3, 4, 9])
    assert compare(pp.prcomp(thinned), pp.prcomp(thinned.set_axis((thinned.index + 1).astype(str)))).ok


def test_other_names_are_never_the_same(frame):
    assert compare(pp.prcomp(frame), pp.prcomp(frame.add_prefix("other "))).verdict == "inconclusive"
    renamed = compare(pp.prcomp(frame), pp.prcomp(frame.rename(columns={"c": "e"})))
    assert renamed.verdict == "different"
    assert "Only A has 'c'. Only B has 'e'." in str(renamed)


def test_scores_for_some_of_the_rows_are_not_the_same(frame):
    fit = pp.prcomp(frame).result
    for scores in (fit.scores.iloc[1:], fit.scores.to_numpy()[:-1]):
        assert "A has 40 rows and B has 39" in str(compare(fit, fit.replace(scores=scores)))
        assert not compare(fit, fit.replace(scores=scores)).ok


def test_transposed_loadings_get_a_hint(frame):
    fit = pp.prcomp(frame)
    assert "transposed" in str(compare(fit, PCAResult(sdev=fit.sdev, loadings=fit.rotation.to_numpy().T)))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "at least one of"),
        ({"sdev": [1], "variances": [1]}, "only one"),
        ({"sdev": ["a"]}, "real numbers"),
        ({"variances": [1 + 1j]}, "eigh"),
        ({"sdev": np.eye(2)}, "one row"),
        ({"loadings": np.ones((2, 5))}, "components="),
        ({"sdev": [1], "route": "qr"}, "'svd' and 'eigen'"),
        ({"loadings": np.eye(2), "center": [1, 2, 3]}, "one value a variable"),
    ],
)
def test_a_bad_record_is_refused(given, message):
    with pytest.raises(pp.InputError, match=message):
        PCAResult(**given)


def test_an_unknown_route_hides_no_error_that_shows():
    fit = pp.prcomp(np.random.default_rng(0).normal(size=(100, 3)) * [1e6, 2, 1])
    off = [1, 1, 1.01]
    assert not compare(fit, PCAResult(sdev=fit.sdev * off, loadings=fit.rotation, scores=fit.x * off)).ok


def test_names_that_look_like_defaults_are_names_when_in_another_order(frame):
    named = frame.set_axis(["x1", "x2", "x3", "x4"], axis=1)
    assert compare(pp.prcomp(named), pp.prcomp(named.iloc[:, ::-1])).ok
    assert not compare(pp.prcomp(named), pp.prcomp(named.set_axis(["x2", "x1", "x4", "x3"], axis=1))).ok


def test_shuffled_row_numbers_with_ties():
    tied = pd.DataFrame(data([2, 2, 2], n=12))
    for seed in range(30):
        assert compare(pp.prcomp(tied), pp.prcomp(tied.sample(frac=1, random_state=seed))).ok


@pytest.mark.parametrize("edit", [lambda v: v[:, :2] * [1, -1], lambda v: v[:, [0, 2]]])
def test_cut_scores_turn_with_their_loadings_too(edit):
    a = by_svd(data([3, 2, 2, 1]))
    b = turned(a, 1, 2, 0.4)
    for order in (slice(None), slice(None, None, -1)):
        assert compare(*(a, changed(b, scores=lambda v: v[:, :2]))[order]).ok
        assert compare(*(a, changed(b, scores=edit))[order]).verdict == "different"


def test_a_huge_constant_column_loosens_nothing():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(1000, 4)) * [4, 3, 2, 1], np.full(1000, 1.7e12 + 0.1)])
    assert len(compare(pp.prcomp(x), by_svd(x, center=None)).verified) == 4
    assert compare(pp.prcomp(x), by_svd(x)).ok
    assert not compare(pp.prcomp(x), pp.prcomp(x + rng.normal(size=x.shape) * [1e-6, 0, 0, 0, 0])).ok


def test_long_columns_of_few_values():
    x = (np.random.default_rng(0).random((300_000, 3)) < [0.1, 0.3, 0.5]) * 1.0
    for other in (pp.eigen_pca(x, scale=True), by_svd(x, scale=True), by_eigh(x, scale=True)):
        assert compare(pp.prcomp(x, scale=True), other).ok


@pytest.mark.parametrize(("mean", "ok"), [(0, True), (100, True), (1e5, False)])
def test_products_formed_before_centring_are_excused_only_for_everyday_means(mean, ok):
    x = data([4, 3, 2, 1], n=500) + mean
    assert compare(pp.prcomp(x), PCA(svd_solver="covariance_eigh").fit(x)).ok == ok


def test_rtol_covers_a_null_component():
    x = data([4, 2, 1], p=4)
    a, b = pp.prcomp(x), pp.prcomp(x + np.random.default_rng(1).normal(size=x.shape) * 1e-8)
    assert [compare(a, b, rtol=1e-4).ok, compare(b, a, rtol=1e-4).ok, compare(a, b).ok] == [True, True, False]
