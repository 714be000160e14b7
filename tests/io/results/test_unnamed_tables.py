"""A table that could be scores or loadings is identified or handed on, and any other is only named."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.io.results.reading import as_result


@pytest.fixture
def fit(data):
    return pp.prcomp(data, scale=True)


def _folder(tables, path):
    for name, table in tables.items():
        table.to_csv(path / f"{name}.csv")
    return path


def _workbook(tables, path):
    with pd.ExcelWriter(path / "all.xlsx") as book:
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name)
    return path / "all.xlsx"


def _archive(tables, path):
    np.savez(path / "all.npz", **{name: pd.DataFrame(t).select_dtypes("number") for name, t in tables.items()})
    return path / "all.npz"


def _archive_in_a_folder(tables, path):
    return _archive(tables, path).parent


@pytest.fixture(params=[_folder, _workbook, _archive, _archive_in_a_folder])
def stored(request, tmp_path):
    return lambda **tables: as_result(request.param(tables, tmp_path))


def _bare(table):
    return pd.DataFrame(np.asarray(table))


def _noise(table):
    return np.random.default_rng(1).normal(size=table.shape)


@pytest.mark.parametrize("dress", [lambda t: t, _bare, lambda t: t.T, lambda t: t.round(3), lambda t: t.iloc[:, :2]])
def test_right_scores_are_known_by_their_numbers(dress, fit, stored):
    result = stored(sdev=fit.sdev, embeddings=dress(fit.x))
    assert (result.unidentified, result.unchecked) == ({}, ())
    assert_allclose(result.scores, fit.x.iloc[:, : result.scores.shape[1]], atol=5e-4)


@pytest.mark.parametrize("scaled", [False, True])
def test_right_loadings_are_known_by_their_numbers(scaled, fit, stored):
    loadings = (fit.rotation * (fit.sdev if scaled else 1)).iloc[:, :3]
    result = stored(sdev=fit.sdev, w=loadings, t=fit.x)
    assert_allclose(result.loadings, loadings)
    assert_allclose(result.scores, fit.x)


def test_scores_win_over_their_whitened_copy(fit, stored):
    result = stored(sdev=fit.sdev, a=fit.x / fit.sdev, b=fit.x)
    assert_allclose(result.scores, fit.x)
    assert (len(result.unchecked), result.unidentified) == (1, {})


WRONG = {
    "noise": lambda x: x * _noise(x),
    "not centred": lambda x: x + 100,
    "one cell": lambda x: x + np.eye(*x.shape)[:, ::-1] * [0, 0, 0, 0.01],
    "a gap": lambda x: x.mask(x > 2),
    "zeros": lambda x: x * 0,
    "absolute": abs,
    "named columns": lambda x: (x * _noise(x)).set_axis(list("wxyz"), axis=1),
}


@pytest.mark.parametrize("fault", WRONG)
def test_wrong_scores_are_handed_on(fault, fit, stored):
    result = stored(sdev=fit.sdev, loadings=fit.rotation, embeddings=WRONG[fault](fit.x))
    assert (result.scores, [each.table.shape for each in result.unidentified.values()]) == (None, [(30, 4)])


def test_two_tables_that_claim_one_role_are_both_handed_on(fit, data, stored):
    assert len(stored(sdev=fit.sdev, a=fit.x, b=pp.prcomp(data).x).unidentified) == 2


def test_other_scores_beside_the_named_ones_are_handed_on(fit, data, stored):
    assert len(stored(scores=fit.x, embeddings=pp.prcomp(data).x).unidentified) == 1


@pytest.mark.parametrize("named", [["sdev"], ["sdev", "rotation"], ["scores"], ["sdev", "rotation", "scores"]])
def test_harmless_extras_are_only_named(named, fit, data, stored):
    rng = np.random.default_rng(2)
    extras = {
        "data": data,
        "sheet": pd.DataFrame({"batch": list("abc") * 10, "age": range(20, 50), "bmi": rng.uniform(18, 30, 30)}),
        "correlation": data.corr(),
        "center": fit.center,
        "cumulative": fit.proportions.cumsum().rename("cumulative"),
    }
    result = stored(**{name: getattr(fit, name) for name in named}, **extras)
    assert (len(result.unchecked), result.unidentified) == (5, {})
    assert pp.compare(fit, result).ok


def test_tables_derived_from_the_result_are_only_named(fit, tmp_path):
    tables = {
        "scores": fit.x,
        "loadings": fit.rotation,
        "cor": fit.rotation * fit.sdev,
        "contrib": 100 * fit.rotation**2,
        "first_rows": fit.x.iloc[5::-1].round(2),
        "anova": pd.DataFrame({"F": [9.5, 1.5, 0.5, 0.25], "p": [0.01, 0.3, 0.6, 0.8]}, fit.sdev.index),
        "umap": pd.DataFrame(_noise(fit.x)[:, :2], fit.x.index, ["UMAP1", "UMAP2"]),
    }
    result = as_result(_folder(tables, tmp_path))
    assert (len(result.unchecked), result.unidentified) == (5, {})


@pytest.mark.parametrize(("shear", "is_identified"), [(1e-3, True), (4e-3, False)])
def test_how_nearly_orthogonal_scores_must_be(shear, is_identified, fit, tmp_path):
    """The limit is a cosine of 0.01/√30, or 1.8e-3."""
    whitened = fit.x / fit.sdev
    result = as_result(
        _folder({"sdev": fit.sdev, "t": whitened.assign(PC2=whitened.PC2 + shear * whitened.PC1)}, tmp_path)
    )
    assert (result.scores is not None, "t.csv" in result.unidentified) == (is_identified, not is_identified)


@pytest.mark.parametrize(("shift", "is_centred"), [(0.5e-6, True), (2e-6, False)])
def test_how_nearly_centred_scores_must_be(shift, is_centred, fit, tmp_path):
    scores = fit.x + shift * fit.x.abs().max(axis=None)
    assert (as_result(_folder({"sdev": fit.sdev, "t": scores}, tmp_path)).scores is not None) == is_centred


def test_a_fault_does_not_hide_a_table(fit, tmp_path):
    fit.sdev.to_csv(tmp_path / "sdev.csv")
    text = fit.x.to_csv()
    (tmp_path / "t.csv").write_text(text.replace(repr(float(fit.x.iloc[3, 1])), "#REF!"))
    assert list(as_result(tmp_path).unidentified) == ["t.csv"]
    (tmp_path / "t.csv").write_text(text[:-50])
    with pytest.raises(pp.InputError, match=r"t\.csv"):
        as_result(tmp_path)


def test_an_extension_does_not_hide_a_table(fit, tmp_path):
    fit.sdev.to_csv(tmp_path / "sdev.csv")
    fit.x.to_csv(tmp_path / "run.eigenvec", sep=" ")
    (tmp_path / "run.R").write_text("x <- read.csv('x.csv') - 0.5\nfit <- prcomp(x, scale. = TRUE)\n")
    (tmp_path / "old").mkdir()
    result = as_result(tmp_path)
    assert_allclose(result.scores, fit.x)
    assert result.unchecked == ("old/",)


def test_sheets_with_no_names(fit, tmp_path):
    result = as_result(_workbook({"Sheet1": fit.rotation, "Sheet2": fit.x * _noise(fit.x)}, tmp_path))
    assert_allclose(result.loadings, fit.rotation)
    assert list(result.unidentified) == ["Sheet2"]


def test_data_called_x_beside_our_own_output(cli, data, fit, tmp_path):
    data.to_csv(tmp_path / "x.csv")
    assert cli("pca", tmp_path / "x.csv", "--scale", "--out", tmp_path / "out").status == 0
    (tmp_path / "x.csv").rename(tmp_path / "out/x.csv")
    assert pp.compare(fit, tmp_path / "out").ok
    assert as_result(tmp_path / "out").unchecked == ("x.csv",)


@pytest.mark.parametrize("shape", [(20, 20), (8, 30), (40, 3)])
@pytest.mark.parametrize("named", ["sdev", "loadings", "scores"])
def test_unlabelled_data_is_told_from_wrong_scores_at_any_shape(shape, named, tmp_path):
    x = np.random.default_rng(3).normal(size=shape)
    fit = pp.prcomp(x, scale=True)
    result = as_result(_archive({named: getattr(fit, named), "X": x, "T": fit.x * _noise(fit.x)}, tmp_path))
    assert (result.unchecked, list(result.unidentified)) == (("X",), ["T"])


@pytest.mark.parametrize(("labels", "is_read"), [(1, True), (12, False)])
def test_how_much_of_a_file_must_be_negative_numbers(labels, is_read, fit, tmp_path):
    """One field in ten. Here 2 of each row's 6 fields are, or 2 of its 28."""
    fit.sdev.to_csv(tmp_path / "sdev.csv")
    (tmp_path / "run.vec").write_text("".join(f"{'a b ' * labels}-{i}.5 {i}.25 -{i}.75 {i}.1\n" for i in range(30)))
    result = as_result(tmp_path)
    assert ("run.vec" in (*result.unidentified, *result.unchecked)) == is_read
