"""What the audit concludes, and how it says so."""

import numpy as np
import pandas as pd
import pytest
from auditing.drawn import varimax
from auditing.helpers import by_eigh, causes, counts, gappy, pca, table, text, to_total, z
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pcaparity as pp
from pcaparity.auditing.explain.differences import CAUSES
from pcaparity.auditing.explain.headlines import SUBJECTS
from pcaparity.errors import InputError
from pcaparity.result import UnidentifiedTable

X = table()


def tied_table():
    rng = np.random.default_rng(1)
    basis = np.linalg.qr((draws := rng.normal(size=(30, 5))) - draws.mean(axis=0))[0]
    return pd.DataFrame(basis * [9, 5, 5, 2, 1] @ np.linalg.qr(rng.normal(size=(5, 5)))[0] + 3)


def test_signs_are_named_and_do_not_matter():
    a = pp.prcomp(X).result
    flips = [1, -1, 1, -1, 1]
    audit = pp.audit(X, a, a.replace(loadings=a.loadings * flips, scores=a.scores * flips))
    assert (audit.verdict, bool(audit), [cause.id for cause in audit.causes]) == ("same", True, ["sign"])
    assert text(audit, "sign").startswith("PC2 and PC4 have opposite signs")


def test_ties_are_named_only_when_the_bases_differ():
    x = tied_table()
    audit = pp.audit(x, pp.prcomp(x), by_eigh(x.cov(), x - x.mean()))
    assert (audit.ok, causes(audit)) == (True, {"ties"})
    assert pp.audit(x, pp.prcomp(x), pp.prcomp(x)).causes == ()


def test_the_data_settles_a_tie_at_the_cut():
    x = tied_table()
    audit = pp.audit(x, pca(x, k=2), by_eigh(x.cov(), x - x.mean(), order=[4, 3]))
    assert (audit.ok, causes(audit), audit.comparison.ok) == (True, {"ties"}, False)
    assert "The data settles it" in audit.notes[0]


def test_a_cause_has_this_datas_numbers_and_a_library():
    audit = pp.audit(X, pp.prcomp(X, scale=True), make_pipeline(StandardScaler(), PCA()).fit(X))
    assert audit.headline == (
        "The same analysis in other conventions: A and B differ in the divisor (n or n − 1) used for scaling"
    )
    assert audit.causes[0].text == (
        "B scaled each column by a standard deviation that divides by n (here 60), not by n − 1. "
        "So its variances are 60/59 times A's."
    )
    assert "StandardScaler" in audit.causes[0].resembles


def test_different_analyses_say_by_how_much():
    audit = pp.audit(X, pp.prcomp(X, scale=True), pp.prcomp(X))
    shares = [f"{pp.prcomp(X, scale=scale).proportions.iloc[0]:.1%}" for scale in (True, False)]
    assert (audit.verdict, audit.ok) == ("different", False)
    assert audit.notes[0].startswith(f"PC1 holds {shares[0]} of the variance in A and {shares[1]} in B")


def test_a_model_that_whitens_says_so_without_scores():
    audit = pp.audit(X, pp.prcomp(X), PCA(2, whiten=True).fit(X))
    assert causes(audit) == {"score-scaling"}
    assert "scores = " in audit.b.python
    assert causes(pp.audit(X, PCA(2).fit(X), PCA(2, whiten=True).fit(X))) == {"score-scaling"}


def test_causes_that_the_numbers_cannot_tell_apart_are_rivals():
    audit = pp.audit(X, pca(z(X), "variances"), pca(z(X, 0), "variances"))
    assert causes(audit) == {"scale-divisor"}
    assert [rival.ids for rival in audit.alternatives] == [("variance-divisor",)]


@pytest.mark.parametrize(
    ("fit", "cause"), [(pp.prcomp(X, scale=True), "scale-divisor"), (pp.princomp(X, cor=True), "variance-divisor")]
)
def test_a_format_tells_them_apart(fit, cause):
    audit = pp.audit(X, f"{fit.summary()}\n", pca(z(X, 0), "variances"))
    assert (causes(audit), audit.alternatives) == ({cause}, ())


def test_differences_that_cancel_in_all_that_is_given_are_none():
    assert pp.audit(X, f"{pp.prcomp(X, scale=True)}\n", f"{pp.princomp(X, cor=True).summary()}\n").ok


def test_few_digits_prove_no_rare_recipe():
    rare = pca(z(np.log(X[1:])).clip(-2, 2), "variances", k=1, decimals=1)
    audit = pp.audit(X, pp.prcomp(X, scale=True), rare)
    assert not causes(audit) & {"rows", "clipping"}
    assert "few digits" in repr(audit)


def test_alone_a_result_is_held_against_prcomp():
    audit = pp.audit(X, pca(z(np.log(X), 0)))
    assert causes(audit) == {"log-transform", "scaling", "scale-divisor"}
    assert audit.a.steps[1:] == (
        "removed the column means",
        "divided each column by its standard deviation (with divisor n)",
    )
    assert (
        pp.audit(X, pca(X)).headline
        == "The same PCA as R's prcomp: sdev, scores and loadings agree on all 5 components"
    )
    assert causes(pp.audit(gappy(X), pca(gappy(X).fillna(0)))) == {"missing-values"}


def test_an_unexplained_side_is_located_and_the_other_still_described():
    b = pca(z(X))
    loadings = b.loadings.copy()
    loadings.loc["g1", "PC2"] *= -1
    audit = pp.audit(X, pca(X), b.replace(loadings=loadings))
    assert (audit.headline, causes(audit)) == (
        "Unexplained: the audit found no way to get B from this data",
        {"unexplained"},
    )
    assert "It gives B's sdev and scores, but not its loading of g1 on PC2" in text(audit, "unexplained")
    assert "The audit varied how the variables were centred" in text(audit, "unexplained")
    assert (bool(audit.a.python), audit.b.r) == (True, None)


def test_identical_results_from_other_data_are_the_same_and_flagged():
    other = pca(table(seed=1))
    audit = pp.audit(X, other, other)
    assert (audit.ok, audit.causes) == (True, ())
    assert audit.headline == "The same PCA, but the audit found no way to get it from this data"


def test_a_recipe_with_a_loose_tolerance_cannot_overrule_compare():
    x = X + 1e9  # Its logarithm, once scaled, is the same table with fewer digits.
    a = pp.prcomp(x, scale=True).result
    b = pp.PCAResult(sdev=a.sdev * (1 + 2e-6), loadings=a.loadings)
    assert (pp.compare(a, b).ok, pp.audit(x, a, b).ok) == (False, False)


def test_the_data_shows_the_centre_that_cost_digits():
    x = X + 1e7
    assert pp.audit(x, pca(x, "scores"), pp.PCAResult(scores=pp.prcomp(x).x)).ok


def test_a_thorough_search_goes_where_the_usual_one_stops():
    x = table(3000, 340)
    b = pca(z(np.log(x), 0).clip(-3, 3), "variances", k=3)
    assert "--thorough" in text(pp.audit(x, pp.prcomp(x, scale=True), b), "unexplained")
    found = causes(pp.audit(x, pp.prcomp(x, scale=True), b, thorough=True))
    assert found == {"log-transform", "scale-divisor", "clipping"}


@pytest.mark.parametrize("unit", [1e-150, 1e-12, 1e12, 1e150])
def test_units_do_not_matter(unit):
    x = X * unit
    assert causes(pp.audit(x, pp.prcomp(x), pp.princomp(x[1:]))) == {"rows", "variance-divisor"}
    assert causes(pp.audit(x, pp.prcomp(x), pp.prcomp(x, scale=True))) == {"scaling"}


@pytest.mark.parametrize("shape", [(2, 1), (2, 4), (3, 3), (30, 1)])
def test_the_smallest_tables(shape):
    x = table(*shape).to_numpy()
    assert pp.audit(x, pp.prcomp(x), pca(x)).ok
    assert not pp.audit(x, pp.prcomp(x), pca(1.37 * x)).ok


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0])
@pytest.mark.parametrize("quantity", ["sdev", "loadings", "scores"])
def test_a_result_with_nothing_in_it_is_unexplained(quantity, value):
    a = pca(X)
    empty = getattr(a, quantity) * 0 + value
    assert causes(pp.audit(X, a, a.replace(**{quantity: empty}))) == {"unexplained"}
    assert causes(pp.audit(X, a, pp.PCAResult(**{quantity: empty}))) == {"unexplained"}


def test_one_name_spelt_otherwise_goes_by_position():
    assert causes(pp.audit(X.rename(columns={"g2": "G two"}), pca(X), pca(z(X)))) == {"scaling"}


@pytest.mark.parametrize("quantity", ["scores", "loadings"])
@pytest.mark.parametrize("strangers", [0, 1, 2])
def test_names_that_slipped_off_their_numbers_are_not_the_same(quantity, strangers):
    x = X.rename(index="s{}".format)
    a = pp.prcomp(x).result
    table = getattr(a, quantity)
    misspelt = [f"other{i}" for i in range(strangers)] + list(table.index[strangers:])
    assert pp.audit(x, a, a.replace(**{quantity: table.set_axis(misspelt)})).ok
    assert not pp.audit(x, a, a.replace(**{quantity: table.set_axis(np.roll(misspelt, 1))})).ok


def test_scores_with_a_blank_component_are_unexplained():
    x = np.random.default_rng(0).normal(size=(40, 12))
    fit = pp.prcomp(x)
    assert causes(pp.audit(x, fit, pp.PCAResult(scores=fit.x.assign(PC1=np.nan)))) == {"unexplained"}


def test_the_data_is_left_as_it_was():
    x = gappy(X)
    before = x.copy()
    pp.audit(x, pca(x.dropna()), pca(table(seed=1)))
    pd.testing.assert_frame_equal(x, before)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (X[:20], "B has loadings of 5 × 5 and scores of 60 × 5, which does not fit the data, 20 × 5"),
        (X[:1], "1 row. A PCA needs at least two"),
        (X.assign(g1=np.inf), "infinite values in 'g1'"),
        (X.assign(g1=["<0.05", *X.g1[1:].astype(str)]), "not numeric: 'g1'"),
    ],
)
def test_bad_input(data, message):
    with pytest.raises(InputError, match=message):
        pp.audit(data, pca(X[:20], "variances"), pca(X))


def test_the_manual_has_every_cause_and_library(pytestconfig):
    from pcaparity.auditing.conventions.libraries import LIBRARIES

    page = (pytestconfig.rootpath / "docs" / "audit.md").read_text(encoding="utf-8")
    others = ["input-matrix", "sign", "ties", "float32", "approximate-solver", "round-off", "unexplained"]
    assert [cause for cause in [*CAUSES, *others] if f"| `{cause}` |" not in page] == []
    assert [library.name for library in LIBRARIES if f"| {library.name} |" not in page.replace("`", "")] == []


def test_identifiers_that_are_numbers_must_stay_with_their_rows():
    x = X.set_axis(range(1001, 1061))
    a = pca(x)
    assert pp.audit(x, a, pca(x[::-1])).ok
    assert not pp.audit(x, a, a.replace(scores=a.scores.set_axis(np.roll(x.index, 1)))).ok


def test_row_numbers_out_of_order_are_labels():
    x = X.reset_index(drop=True)
    a = pca(x)
    assert not pp.audit(x, a.replace(scores=a.scores.set_axis(x.index[::-1]))).ok
    assert pp.audit(x, pca(x[::-1])).ok


def test_a_repeated_name_is_no_misspelling():
    a = pca(X)
    assert not pp.audit(X, a, a.replace(loadings=a.loadings.rename({"g1": "g0"}))).ok


def test_the_sides_must_agree_on_names_that_the_data_lacks():
    a = pca(X)
    audit = pp.audit(X.to_numpy(), a, a.replace(loadings=a.loadings.set_axis(X.columns[::-1])))
    assert audit.headline == "Unexplained: A and B put the same numbers under other labels"


def test_a_row_lost_among_repeated_names():
    x = X.set_axis(list("abc") * 20)
    assert causes(pp.audit(x, pca(x), pca(x[1:]))) == {"rows"}


def test_constant_columns_that_were_kept_are_not_masked_ones():
    a = pca(X)
    b = a.replace(loadings=a.loadings.reindex([*X.columns, "flat"], fill_value=0.0))
    assert causes(pp.audit(X.assign(flat=0.0), a, b)) == {"columns"}


def test_the_same_incomplete_rows_dropped_before_transposing():
    x = gappy(X)
    assert causes(pp.audit(x, pca(x.dropna()), pca(x.dropna().T))) == {"transposed-input"}


def test_digits_too_few_for_compare_are_too_few_for_the_same():
    audit = pp.audit(X, pca(X, "loadings"), pca(X, "variances", k=1, decimals=2))
    assert audit.headline == "Unexplained: too few digits to tell"


def test_rotated_loadings_are_not_the_same_as_unrotated_variances():
    plain = pca(z(X), k=3)
    stretched = plain.loadings * plain.sdev.to_numpy()
    rotated = pp.PCAResult(loadings=stretched @ varimax(stretched.to_numpy()))
    variances = pca(z(X), "variances")
    assert causes(pp.audit(X, rotated, variances)) == {"varimax"}
    assert pp.audit(X, rotated.replace(sdev=variances.sdev), variances).ok


def test_the_same_says_what_it_rests_on():
    assert "no quantity in common" in pp.audit(X, pca(X, "scores"), pca(X, "loadings")).headline
    assert "prcomp itself refuses missing cells" in pp.audit(gappy(X), pca(gappy(X).dropna())).notes[0]


def test_a_sign_flipped_in_one_table_is_unexplained_but_described():
    a = pca(X)
    found = text(pp.audit(X, a, a.replace(loadings=a.loadings * [1, -1, 1, 1, 1])), "unexplained")
    assert "PC2 negated in its loadings or its scores" in found


@pytest.mark.parametrize("quantity", ["scores", "loadings"])
def test_right_numbers_under_wrong_labels(quantity):
    a = pca(z(X))
    table = getattr(a, quantity)
    for spoilt in (table.set_axis(table.index[::-1]), table.sort_values("PC1").set_axis(table.index)):
        audit = pp.audit(X, a, a.replace(**{quantity: spoilt}))
        assert (causes(audit), audit.ok) == ({"mislabelled"}, False)
        assert f"the right {quantity} under the wrong labels" in text(audit, "mislabelled")


def test_a_square_table_labelled_the_wrong_way_round():
    a = pca(z(X))
    b = pp.PCAResult(loadings=pd.DataFrame(a.loadings.to_numpy().T, X.columns))
    assert "the wrong way round" in text(pp.audit(X, a, b), "mislabelled")


def test_an_excerpt_is_the_same_only_as_far_as_it_shows():
    head = pca(X).scores.head()
    assert "B shows only 5 rows of its scores" in pp.audit(X, pca(X), pp.PCAResult(scores=head)).headline
    assert not pp.audit(X, pca(X), pp.PCAResult(scores=head.mask(np.eye(5, dtype=bool), 1.0))).ok


def test_the_same_names_what_it_did_not_check():
    assert pp.audit(X, pca(X), pca(X).replace(unchecked=["var$contrib"])).headline.endswith("not checked: var$contrib")


def test_a_table_of_unknown_role_is_never_passed_over():
    a = pca(X)
    noise = UnidentifiedTable(a.scores * np.random.default_rng(0).normal(size=(60, 5)), np.zeros((60, 5)))
    assert not pp.audit(X, a, pp.PCAResult(sdev=a.sdev, unidentified={"embeddings.csv": noise})).ok


def test_the_display_name_decides_nothing():
    b = pca(z(X, 0), "variances")
    assert len({pp.audit(X, pca(z(X), "variances"), b.replace(source=name)).headline for name in ("", "princomp")}) == 1


def test_whether_it_matters_follows_the_size_of_the_effect():
    slight, large = (pp.audit(X, pca(np.log(X)), pca(other)) for other in (np.log(X + 1e-3), X))
    assert (slight.verdict, "is small" in slight.meaning) == ("different", True)
    assert large.meaning.startswith("This matters")


def test_after_a_rotation_the_rotated_numbers_are_quoted():
    a = pca(z(X), k=2)
    stretched = a.loadings * a.sdev.to_numpy()
    rotated = stretched @ varimax(stretched.to_numpy())
    share = (rotated.iloc[:, 0] ** 2).sum() / 5
    assert f"and {share:.1%} in B" in pp.audit(X, a, pp.PCAResult(loadings=rotated)).notes[0]


def test_the_library_named_follows_the_evidence():
    scores = pca(z(X, 0), "scores")
    assert (
        pp.audit(X, pca(z(X)), scores)
        .causes[0]
        .resembles.startswith("In this respect, B is like scikit-learn's PCA after")
    )
    of_r = pp.audit(X, pca(z(X)), scores.replace(tool="princomp"))
    assert of_r.causes[0].resembles == "In this respect, B is like princomp(cor = TRUE)."


def test_several_causes_are_ranked_by_their_share_of_the_gap():
    x = counts()
    audit = pp.audit(x, pca(np.log2(to_total(x, 1e6) + 1), k=3), pca(np.log2(x + 1).iloc[:, 3:], k=3))
    first, second = audit.causes[:2]
    assert (first.id, second.id) == ("normalization", "columns")
    assert first.share > 0.8 > 0.2 > second.share


def test_the_fix_is_in_the_sides_own_terms():
    audit = pp.audit(X, pp.prcomp(X), pca(z(X)))
    assert audit.causes[0].fix == "To make A match B in this respect: prcomp(x, scale. = TRUE)."


def test_every_cause_has_plain_words_for_the_headline():
    assert set(SUBJECTS) == {*CAUSES, "input-matrix"}


@pytest.mark.parametrize(("cap", "wanted"), [(2.0, {"clipping"}), (3.5, set())])
def test_a_cap_that_one_side_never_reaches_is_no_difference(cap, wanted):
    assert 2 < z(np.log(X)).max().max() < 3.5 < z(X).max().max()
    audit = pp.audit(X, pca(z(X).clip(upper=cap)), pca(z(np.log(X))))
    assert causes(audit) == {"log-transform", *wanted}
    assert any("may have had one too" in note for note in audit.notes) == (not wanted)


def test_a_logarithm_is_found_from_the_variances_of_a_large_table():
    """The budget allows only the first two or three recipes here."""
    x = np.random.default_rng(0).lognormal(2, 0.4, (100, 20_000))
    b = pp.PCAResult(sdev=pp.prcomp(np.log(x), scale=True).sdev)
    assert causes(pp.audit(x, pp.prcomp(x, scale=True), b)) == {"log-transform"}
