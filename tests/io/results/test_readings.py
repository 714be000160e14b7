"""Saved tables that do not say what they are, or say it wrongly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.io.results.reading import as_result


@pytest.fixture
def fit(data):
    return pp.prcomp(data, scale=True)


def notes(result):
    return [note for _, note in result.other_readings]


@pytest.mark.parametrize("names", [["Prin1", "Prin2"], ["PC_1", "PC_2"], ["t1", "t2"], ["first", "second"]])
def test_scores_beside_the_data(names, data, fit, saved):
    table = data.join(fit.x.iloc[:, :2].set_axis(names, axis=1)).assign(batch=np.arange(30) % 3, kind="a")
    result = as_result(saved(table.to_csv(), "b.csv"))
    assert_allclose(result.scores, fit.x.iloc[:, :2])
    assert result.assumed == ""


@pytest.mark.parametrize(("header", "ids"), [("", "0 {}"), ("#FID IID PC1 PC2\n", "f {}"), ("#IID\tPC1\tPC2\n", "{}")])
def test_plink(header, ids, fit, saved, tmp_path):
    vectors = (fit.x / np.linalg.norm(fit.x, axis=0)).iloc[:, :2]
    rows = "".join(f"{ids.format(name)} {a:g} {b:g}\n" for name, (a, b) in vectors.iterrows())
    alone = as_result(saved(header + rows, "run.eigenvec"))
    assert_allclose(alone.scores, vectors, rtol=1e-5)
    assert list(alone.scores.index) == list(vectors.index)
    saved("2.25\n1.44\n", "run.eigenval")
    assert_allclose(as_result(tmp_path).sdev, [1.5, 1.2])


def test_later_components_keep_their_places(fit, saved, tmp_path):
    saved(fit.x[["PC3", "PC2"]].to_csv(), "scores.csv")
    saved(fit.sdev.to_csv(), "sdev.csv")
    result = as_result(tmp_path)
    assert (result.places, result.unchecked) == ((1, 2), ("sdev of other components",))
    assert_allclose(result.sdev, fit.sdev[1:3])


def test_a_name_may_be_wrong(fit, saved):
    square = as_result(saved(pd.DataFrame(fit.rotation.to_numpy()).to_csv(), "loadings.csv"))
    assert (square.assumed, notes(square)) == (
        "",
        ["its loadings have the components in rows", "its table holds scores"],
    )
    assert_allclose(square.other_readings[0].result.loadings, fit.rotation.T)
    shares = as_result(saved(fit.proportions.rename("x").to_csv(), "explained_variance.csv"))
    assert_allclose(shares.other_readings[0].result.proportions, fit.proportions)


@pytest.mark.parametrize(("rows", "may_be_head"), [(10, True), (11, False)])
def test_a_short_table_of_scores_may_be_a_head(rows, may_be_head, fit, saved):
    result = as_result(saved(fit.x.head(rows).to_csv(), "scores.csv"))
    assert not result.excerpts
    assert any(other.excerpts for other, _ in result.other_readings) == may_be_head


def test_an_unidentified_table_is_tried_in_each_role(fit, saved, tmp_path):
    saved(fit.sdev.to_csv(), "sdev.csv")
    saved((fit.x + 1).to_csv(), "t.csv")
    assert notes(as_result(tmp_path))[:2] == ["its 't.csv' holds scores", "its 't.csv' holds loadings"]


def test_square_unlabelled_loadings_that_agree_when_turned_prove_no_difference(fit, data, tmp_path):
    np.save(path := tmp_path / "loadings.npy", fit.rotation.T)
    comparison = pp.compare(fit, path)
    assert (comparison.verdict, "name that table 'components'" in comparison.problems[0]) == ("inconclusive", True)
    assert pp.compare(pp.prcomp(data * [1, 2, 3, 4]), path).verdict == "different"
    assert pp.compare(fit, path.rename(tmp_path / "components.npy")).ok
