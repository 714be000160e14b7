import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.exploration import components
from pcaparity.stats.stream import Stream

# For each column of scores: the group's row of the analysis of variance, and the share of the whole.
ANOVA = """
model <- as.formula(paste("pc ~", terms))
rows <- t(sapply(scores, function(pc) {
  a <- anova(lm(model, cbind(labels, pc = pc)))
  group <- unlist(a["factor(batch)", ])
  c(group[["Sum Sq"]], sum(a[["Sum Sq"]]), group[["F value"]], group[["Pr(>F)"]], group[["Df"]], a["Residuals", "Df"])
}))
list(table = unname(cbind(rows[, 1] / rows[, 2], rows[, 3:4], p.adjust(rows[, 4], "BH"))),
     share = sum(rows[, 1]) / sum(rows[, 2]), df = unname(rows[1, 5:6]))
"""


def study(n=60, p=6, seed=0, shift=1.0):
    """Unbalanced batches that lean on the tissue, and both leave a mark."""
    rng = np.random.default_rng(seed)
    names = [f"s{i}" for i in range(n)]
    tissue = rng.integers(3, size=n)
    batch = np.where(rng.random(n) < 0.5, tissue, rng.integers(4, size=n)) + 1
    age = rng.uniform(20, 80, n)
    x = rng.normal(size=(n, p)) + shift * rng.normal(size=(5, p))[batch] + 2 * rng.normal(size=(3, p))[tissue]
    labels = {"batch": batch, "tissue": np.array(["gut", "liver", "skin"])[tissue], "stage": tissue + 1, "age": age}
    return pd.DataFrame(x + age[:, None] / 30, index=names), pd.DataFrame(labels, index=names)


def assert_as_r(r, effect, scores, labels):
    expected = r.run(ANOVA, terms=effect.model, scores=scores[effect.table.index], labels=labels)
    assert list(effect.table.columns) == ["r2", "f", "p", "p_adjusted"]
    assert_allclose(effect.table, expected["table"], rtol=1e-8)
    assert effect.share == pytest.approx(expected["share"][0], rel=1e-9)
    assert effect.df == tuple(expected["df"])


@pytest.mark.parametrize("shape", [(60, 6), (25, 300)])
@pytest.mark.parametrize(
    ("adjust", "model"),
    [
        (None, "factor(batch)"),
        ("tissue", "factor(tissue) + factor(batch)"),
        ("stage", "factor(stage) + factor(batch)"),
        ("age", "age + factor(batch)"),
        (["age", "tissue", "stage"], "age + factor(tissue) + factor(stage) + factor(batch)"),
    ],
)
def test_equals_r(r, shape, adjust, model, monkeypatch):
    monkeypatch.setattr(components, "_BLOCK_CELLS", 100)  # so that blocks are merged, some without every group
    x, labels = study(*shape)
    fit = pp.prcomp(x, scale=True)
    effect = pp.batch_effect(fit, labels["batch"], adjust=None if adjust is None else labels[adjust])
    assert effect.model == model
    assert_as_r(r, effect, fit.x, labels)


def test_rows_without_a_label_are_dropped_as_in_r_and_listed(r):
    x, labels = study()
    labels.loc[["s3", "s9"], "age"] = np.nan
    fit = pp.prcomp(x)
    effect = pp.batch_effect(fit, labels["batch"].drop("s5"), adjust=labels["age"])
    assert effect.unlabelled == ("s3", "s5", "s9")
    assert "'s3', 's5' and 's9'" in repr(effect)
    assert_as_r(r, effect, fit.x.drop("s5"), labels.drop("s5"))


def test_a_batch_that_holds_one_tissue_alone_loses_a_degree_of_freedom_as_in_r(r):
    x, labels = study()
    labels.loc[labels["tissue"] == "gut", "batch"] = 9
    fit = pp.prcomp(x)
    effect = pp.batch_effect(fit, labels["batch"], adjust=labels["tissue"])
    assert effect.df[0] == labels["batch"].nunique() - 2
    assert effect.confounding.extent == "partial"
    assert_as_r(r, effect, fit.x, labels)


def test_cramers_v_is_rs(r):
    x, labels = study(200)
    effect = pp.batch_effect(pp.prcomp(x), labels["batch"], adjust=labels["tissue"])
    v = r.run("sqrt(unname(chisq.test(table(l$batch, l$tissue))$statistic) / nrow(l) / 2)", l=labels)[0]
    assert effect.confounding.association == pytest.approx(v)
    assert "partly confounded" in repr(effect)


@pytest.mark.parametrize("slip", ["GUT", "gut.", "ｇｕｔ", " gut"])
def test_a_slip_in_a_label_is_pointed_out(slip):
    fit = pp.prcomp(study()[0])
    effect = pp.batch_effect(fit, ["ER+", "ER-"] * 30, adjust=[slip, *["gut"] * 29, *["liver"] * 30])
    assert effect.lookalikes == ((slip, "gut"),)
    assert "spell them the same" in effect.cautions[0]


def test_complete_confounding_gives_no_number():
    x, labels = study()
    effect = pp.batch_effect(pp.prcomp(x), labels["stage"], adjust=labels["tissue"])
    assert effect.table.isna().all().all()
    assert np.isnan(effect.share)
    assert "completely confounded" in effect.headline
    assert effect.unadjusted.share > 0.3


def test_a_balanced_design_is_not_confounded_and_the_caveat_stands():
    effect = pp.batch_effect(pp.prcomp(study()[0]), np.arange(60) % 3, adjust=np.arange(60) // 30)
    assert effect.confounding.extent == "none"
    assert effect.cautions == ()
    assert "PCA alone cannot tell batch from biology" in repr(effect)


@pytest.mark.parametrize("adjust", [None, "tissue"])
def test_chance_is_the_mean_share_of_shuffled_labels(adjust):
    x, labels = study(40)
    fit, rng = pp.prcomp(x), np.random.default_rng(1)
    effects = [pp.batch_effect(fit, rng.permutation(labels["batch"]), adjust=labels.get(adjust)) for _ in range(150)]
    assert np.mean([effect.share for effect in effects]) == pytest.approx(effects[0].chance, rel=0.15)


def test_null_components_are_counted_and_not_tested():
    x, labels = study()
    effect = pp.batch_effect(pp.prcomp(x.assign(copy=x[0], total=x.sum(axis=1))), labels["batch"])
    assert (len(effect.table), effect.n_null, effect.partial) == (6, 2, False)
    assert "Tested 6 components, and not the 2 with no variance beyond round-off." in effect.notes


def test_a_share_over_some_components_is_partial():
    x, labels = study()
    whole = pp.batch_effect(pp.prcomp(x), labels["batch"])
    part = pp.batch_effect(pp.prcomp(x, rank=2), labels["batch"])
    shares = pp.prcomp(x).proportions[:2]
    assert (whole.partial, part.partial) == (False, True)
    assert part.share == pytest.approx(whole.table["r2"][:2] @ shares)
    assert part.covered == pytest.approx(shares.sum())
    assert "partial" in part.headline


def test_every_form_of_the_same_scores_gives_the_same_answer():
    x, labels = study()
    fit = pp.prcomp(x)
    expected = pp.batch_effect(fit, labels["batch"])
    whitened = pp.PCAResult(sdev=fit.sdev, loadings=fit.rotation, scores=fit.x / fit.sdev)
    streamed = pp.prcomp(Stream(lambda: (x[start : start + 7] for start in range(0, 60, 7))))
    extremes = [pp.prcomp(x * unit) for unit in (1e-170, 1e160)]
    for other in (fit.x, fit.x.to_numpy() + 5, pp.princomp(x), whitened, streamed, *extremes):
        effect = pp.batch_effect(other, labels["batch"])
        assert_allclose(effect.table, expected.table, rtol=1e-7)
        assert effect.share == pytest.approx(expected.share)


def test_plain_scores_do_not_claim_the_total_variance():
    x, labels = study()
    effect = pp.batch_effect(pp.prcomp(x, rank=3).x, labels["batch"])
    assert (effect.partial, effect.covered) == (True, None)
    assert "these scores' variance" in effect.headline


@pytest.mark.parametrize("index", [None, range(60), range(100, 160)])
def test_labels_align_by_name(index):
    x, labels = study()
    if index is not None:
        x.index = labels.index = index
    fit = pp.prcomp(x)
    expected = pp.batch_effect(fit, labels["batch"].tolist()).table
    shuffled = labels["batch"].sample(frac=1, random_state=0)
    for given in (shuffled, shuffled.to_dict(), shuffled.astype("category"), shuffled.astype(float)):
        assert_allclose(pp.batch_effect(fit, given).table, expected)


def test_names_that_r_rewrote_still_match():
    x, labels = study()
    fit = pp.prcomp(x.rename(index=lambda name: f"X1.{name}"))
    effect = pp.batch_effect(fit, labels["batch"].rename(lambda name: f"1-{name}")[::-1])
    assert_allclose(effect.table, pp.batch_effect(fit, labels["batch"].to_numpy()).table)


def test_the_rows_of_an_array_go_by_position_even_after_a_sort():
    x, labels = (part.reset_index(drop=True) for part in study())
    batch = labels["batch"].sort_values()
    expected = pp.batch_effect(pp.prcomp(x), labels["batch"]).table
    fit = pp.prcomp(x.loc[batch.index].to_numpy())
    assert_allclose(pp.batch_effect(fit, batch).table, expected)
    assert_allclose(pp.batch_effect(fit.x.to_numpy(), batch).table, expected)


def test_renumbered_rows_are_not_matched_with_the_first_labels():
    x, labels = (part.reset_index(drop=True) for part in study())
    with pytest.raises(pp.InputError, match="60 labels for 50 rows"):
        pp.batch_effect(pp.prcomp(x[10:].reset_index(drop=True)), labels["batch"])


def test_labels_follow_rows_that_the_fit_left_out():
    x, labels = (part.reset_index(drop=True) for part in study())
    x.iloc[4, 0] = np.nan
    expected = pp.batch_effect(pp.prcomp(x.dropna()), labels["batch"].drop(4).to_numpy()).table
    omitted, excluded = (pp.prcomp(x, na_action=action) for action in ("omit", "exclude"))
    assert_allclose(pp.batch_effect(omitted, labels["batch"]).table, expected)
    assert_allclose(pp.batch_effect(excluded, labels["batch"].to_numpy()).table, expected)


@pytest.mark.parametrize(
    ("labels", "adjust", "message"),
    [
        ([1, 2], None, "2 labels for 60 rows"),
        ("batch", None, "one column"),
        (["a"] * 60, None, "two groups or more"),
        ([None] * 60, None, "two groups or more"),
        (np.arange(60) / 7, None, "different in each of the 60 rows"),
        (pd.Series([1, 2] * 30, index=[f"other{i}" for i in range(60)]), None, "No label has the name of a row"),
        (pd.Series([1, 2], index=["s1", "s1"]), None, "'s1' stands twice"),
        ([1, 2] * 30, [f"p{i}" for i in range(60)], "no replicates"),
        ([1, 2] * 30, [np.inf, *np.arange(59) / 7], "infinite"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(labels, adjust, message):
    with pytest.raises(pp.InputError, match=message):
        pp.batch_effect(pp.prcomp(study()[0]), labels, adjust=adjust)


def test_a_fit_without_scores_is_refused():
    with pytest.raises(pp.InputError, match="no scores"):
        pp.batch_effect(pp.prcomp(study()[0], retx=False), [1, 2] * 30)


def test_row_numbers_from_r_and_from_pandas_are_not_matched():
    kept = np.delete(np.arange(30), [4, 11])
    fit = pp.prcomp(pd.DataFrame(np.random.default_rng(0).normal(size=(28, 3)), index=(kept + 1).astype(str)))
    with pytest.raises(pp.errors.InputError, match="one apart"):
        pp.batch_effect(fit, pd.Series(kept % 2, index=kept))
    assert not pp.batch_effect(fit, pd.Series(kept % 2, index=kept + 1)).unlabelled


def test_several_things_to_adjust_for_go_in_a_data_frame():
    scores = np.random.default_rng(0).normal(size=(30, 3))
    with pytest.raises(pp.errors.InputError, match="as a data frame"):
        pp.batch_effect(scores, [0, 1] * 15, adjust=[scores[:, 0], scores[:, 1]])
