from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pcaparity as pp
from pcaparity.io.options import TableOptions
from pcaparity.io.results.reading import as_result


@pytest.fixture
def fit(data):
    return pp.prcomp(data, scale=True)


STYLES = {
    "labelled": lambda table, path: table.to_csv(path),
    "counted": lambda table, path: pd.DataFrame(table.to_numpy()).to_csv(path),
    "no index": lambda table, path: pd.DataFrame(table.to_numpy()).to_csv(path, index=False),
    "bare": lambda table, path: np.savetxt(path, table),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("k", [1, 3])
def test_a_folder_either_way_round(style, turned, k, fit, tmp_path):
    tables = {"variances": fit.variances[:k].to_frame(), "rotation": fit.rotation.iloc[:, :k], "x": fit.x.iloc[:, :k]}
    for name, table in tables.items():
        STYLES[style](table.T if turned else table, tmp_path / f"{name}.csv")
    (tmp_path / "notes.txt").write_text("not a table")
    result = as_result(tmp_path)
    assert_allclose(result.sdev, fit.sdev[:k], rtol=1e-15)
    assert_array_equal(result.loadings, tables["rotation"])
    assert_array_equal(result.scores, tables["x"])
    assert (list(result.loadings.index) == list(fit.rotation.index)) == (style == "labelled")
    assert (result.tool, result.route) == (None, None)


def test_square_loadings(fit, tmp_path):
    scaled = fit.rotation * fit.sdev
    for name, table, wanted in [
        ("components", pd.DataFrame(fit.rotation.to_numpy().T), fit.rotation),  # by the name
        ("components", fit.rotation, fit.rotation),  # by the components' labels
        ("loadings", fit.rotation.T.reset_index(drop=True), fit.rotation),  # by the variables' labels
        ("loadings", pd.DataFrame(scaled.to_numpy().T), scaled),  # by which way is orthogonal
    ]:
        table.to_csv(tmp_path / f"{name}.csv")
        assert_array_equal(as_result(tmp_path / f"{name}.csv").loadings, wanted)


@pytest.mark.parametrize(
    ("name", "quantity"),
    [
        ("R_pca_Scores.CSV", "scores"),
        ("explained_variance_ratio_.csv", "proportions"),
        ("eigenValues.csv", "variances"),
        ("my-sdev.tsv.gz", "sdev"),
    ],
)
def test_names(name, quantity, fit, tmp_path):
    getattr(fit, quantity).rename(None if quantity != "scores" else {}).to_csv(tmp_path / name)
    assert_allclose(getattr(as_result(tmp_path), quantity), getattr(fit, quantity), rtol=1e-15)


@pytest.mark.parametrize("quantity", ["scores", "loadings"])
def test_one_table_is_known_by_its_content(quantity, fit, tmp_path):
    table = getattr(fit, quantity)
    table.round(4).to_csv(tmp_path / "a.csv")
    assert_array_equal(getattr(as_result(tmp_path / "a.csv"), quantity), table.round(4))
    assert_array_equal(getattr(as_result(table.to_numpy()), quantity), table)


def test_a_table_of_importance(fit, saved, tmp_path):
    fit.summary().importance.to_csv(tmp_path / "a.csv")
    assert_array_equal(as_result(tmp_path / "a.csv").sdev, fit.sdev)
    eig = saved(",eigenvalue,percentage of variance,cumulative percentage of variance\ncomp 1,3.24,81.0,81.0\n")
    assert (as_result(eig).sdev.tolist(), as_result(eig).proportions.tolist()) == ([1.8], [0.81])


def test_percentages_and_a_saved_counter(saved):
    result = as_result(saved("1,62.0\n2,24.7\n3,8.9\n", "proportions.csv"))
    assert_allclose([result.proportions, result.rounding["proportions"]], [[0.62, 0.247, 0.089], [5e-4] * 3])


def test_only_the_components_and_in_their_order(fit, tmp_path):
    fit.x[["PC2", "PC1"]].assign(age=3.5, site="north").to_csv(tmp_path / "scores.csv")
    assert_array_equal(as_result(tmp_path).scores, fit.x[["PC1", "PC2"]])


def test_rows_may_be_named_like_components(fit):
    scores = pd.DataFrame(fit.x.to_numpy(), index=[f"comp{i}" for i in range(30)])
    assert_array_equal(as_result({"scores": scores}).scores, scores)


def test_a_variable_may_be_called_total(fit, tmp_path):
    fit.rotation.rename({"area": "Total"}).to_csv(tmp_path / "loadings.csv")
    assert_array_equal(as_result(tmp_path).loadings, fit.rotation)


def test_a_nan_reaches_the_comparison(fit, tmp_path):
    fit.x.mask(fit.x > 2).to_csv(tmp_path / "scores.csv")
    assert pp.compare(fit, tmp_path).verdict == "different"


def test_our_own_out_folder(cli, data, fit, tmp_path):
    data.to_csv(tmp_path / "data.csv")
    assert cli("pca", tmp_path / "data.csv", "--scale", "--out", tmp_path / "out").status == 0
    pp.testing.assert_pca_equal(tmp_path / "out", fit, min_components=4)
    assert list(as_result(tmp_path / "out").scores.index) == list(data.index)


def test_a_workbook_is_a_folder_of_sheets(data, fit, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, table in {"Data": data, "PCA scores": fit.x, "Loadings": fit.rotation.round(4)}.items():
            table.to_excel(book, sheet_name=name)
    result = as_result(tmp_path / "a.xlsx")
    assert_allclose(result.scores, fit.x, rtol=1e-15)
    assert_allclose(result.rounding["loadings"], 5e-5)


def test_eigh_on_wide_data_has_more_components_than_rows(data):
    wide = data.T.to_numpy()
    vectors = np.linalg.eigh(np.cov(wide.T))[1]
    assert as_result({"scores": wide @ vectors, "loadings": vectors}).scores.shape == (4, 30)


def test_npz(fit, tmp_path):
    components = fit.rotation.to_numpy().T.astype("float32")
    np.savez(tmp_path / "a.npz", components_=components, explained_variance_=fit.variances, seed=1)
    result = as_result(tmp_path / "a.npz")
    assert_array_equal(result.loadings, components.T)
    assert result.precision == "float32"


def test_mappings(fit):
    result = as_result({"sdev": fit.sdev, "rotation": fit.rotation, "x": fit.x, "center": fit.center, "route": "svd"})
    pp.testing.assert_pca_equal(result, fit, min_components=4)
    assert (result.route, result.center.equals(fit.center), dict(result.rounding)) == ("svd", True, {})
    assert as_result({"proportions": [0.75, 0.25], "decimals": 2}).rounding["proportions"].tolist() == [0.005] * 2
    assert as_result(fit) is fit.result


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"data.csv": "a\n1\n"}, "has no table of a PCA"),
        ({"rotation.csv": "1\n", "loadings.csv": "1\n"}, "both seem to hold loadings"),
        ({"components.csv": "1\n", "loadings.csv": "1\n"}, "both seem to hold loadings"),
        ({"sdev.csv": "2.00\n", "variances.csv": "5.00\n"}, "give different sdev"),
        ({"scores.csv": "PC2,Comp.2\n1,2\n3,5\n4,4\n"}, "scores.csv holds 'PC2' and 'Comp.2'. Keep each"),
        ({"variances.csv": "a,b\n5,2\n3,5\n"}, "variances.csv should hold one row or column"),
        ({"scores.csv": "PC1,PC2\n1,2\n3,#REF!\n"}, "line 3, column 'PC2': '#REF!'.*is missing.$"),
        ({"variances.csv": "Run 2\n,variance\nPC1,2.5\nPC2,1.25\nTotal,3.75\n"}, "line 5.*row of totals"),
    ],
)
def test_folder_faults(files, message, saved, tmp_path):
    for name, text in files.items():
        saved(text, name)
    with pytest.raises(pp.InputError, match=message):
        as_result(tmp_path)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"sdev": [1], "loading_": [[1]], "scroes": [[1]]}, "'scroes', which we do not know"),
        ({"scores": "text"}, "'scores' must be real numbers"),
        (np.arange(33.0).reshape(11, 3), "looks like data"),
        ((1, 2), "Cannot take a tuple"),
        ("nowhere.rds", "nowhere.rds does not exist"),
    ],
)
def test_faults(value, message):
    with pytest.raises(pp.InputError, match=message):
        as_result(value)


@pytest.mark.parametrize("style", [*STYLES, "npy"])
def test_a_component_of_nan_is_not_set_aside(style, fit, tmp_path):
    scores = fit.x.assign(PC4=np.nan)
    if style == "npy":
        np.save(tmp_path / "scores.npy", scores)
    else:
        STYLES[style](scores, tmp_path / "scores.csv")
    assert pp.compare(fit, tmp_path).verdict == "different"


def test_empty_columns_that_are_no_components_do_no_harm(fit, saved):
    bare = fit.x.to_csv(index=False, header=False, lineterminator="\n").replace("\n", ",\n")
    for text in (bare, fit.x.assign(notes="").to_csv()):
        assert pp.compare(fit, saved(text, "scores.csv")).ok


def test_a_component_of_text_is_no_label(fit, saved):
    scores = fit.x.assign(PC4="#NUM!")
    with pytest.raises(pp.errors.InputError, match=r"'PC4'.*not a number"):
        as_result(saved(scores.to_csv(), "scores.csv"))
    with pytest.raises(pp.errors.InputError, match="#NUM!"):
        as_result({"scores": scores})


def test_a_component_held_as_objects_is_compared(fit):
    scores = fit.x.astype({"PC4": object}).assign(kind="a")
    assert len(pp.compare(fit, {"scores": scores}).verified) == 4
    assert not pp.compare(fit, {"scores": scores.assign(PC4=scores["PC4"] * 2)}).ok


def test_a_last_sdev_of_nan_is_no_blank_row(fit, tmp_path):
    fit.sdev.mask(fit.sdev.index == "PC4").to_csv(tmp_path / "sdev.csv", index=False)
    assert pp.compare(fit, tmp_path).verdict == "different"


def test_a_saved_summary_has_rounded_shares_beside_an_exact_sdev(fit, data, tmp_path):
    rows = {"Standard deviation": fit.sdev, "Proportion of Variance": fit.proportions.round(5)}
    pd.DataFrame(rows).T.to_csv(tmp_path / "importance.csv")
    assert pp.audit(data, fit, tmp_path / "importance.csv").ok
    assert not as_result(tmp_path / "importance.csv").rounding.get("sdev", np.zeros(1)).any()


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig"])
@pytest.mark.parametrize("name", ["loadings.csv", "loadings.csv.gz"])
def test_a_result_is_in_the_encoding_of_the_data_unless_it_is_marked(encoding, name, fit, tmp_path):
    fit.rotation.rename(index={"mass": "质量"}).to_csv(tmp_path / name, encoding=encoding)
    assert "质量" in as_result(tmp_path, TableOptions(encoding="gbk")).loadings.index


def test_a_wide_table_with_a_column_called_sd_is_no_summary():
    table = pd.DataFrame(np.arange(1.0, 64).reshape(9, 7), columns=["sd", *"abcdef"])
    assert as_result(table.iloc[:, :6]).sdev.tolist() == table["sd"].tolist()
    assert as_result(table).sdev is None


@pytest.mark.parametrize(("error", "is_total"), [(0.009, True), (0.011, False)])
def test_a_total_under_rows_with_names_like_its_own(error, is_total, saved):
    path = saved(f",PC1,PC2\nOhio,2,-1\nIowa,-1.5,2\nUtah,-0.5,-1\nTotal,{2 * error},0\n", "scores.csv")
    with pytest.raises(pp.InputError, match="row of totals") if is_total else nullcontext():
        assert len(as_result(path).scores) == 4


def test_the_loadings_of_a_variable_that_is_a_total(data, tmp_path):
    fit = pp.prcomp(data.assign(Total=data.sum(axis=1)), rank=2)
    fit.rotation.to_csv(tmp_path / "loadings.csv")
    assert pp.compare(fit, tmp_path / "loadings.csv").ok


LONG_TABLES = {
    "stack": lambda x: x.stack().to_csv(),
    "melt": lambda x: x.reset_index(names="id").melt("id").to_csv(sep=";", decimal=","),
    "tidy": lambda x: x.set_axis([1, 2, 3, 4], axis=1).stack().to_csv(index_label=["row", "PC"], header=["value"]),
}


@pytest.mark.parametrize("kind", LONG_TABLES)
def test_a_long_table(kind, fit, saved):
    pd.testing.assert_frame_equal(as_result(saved(LONG_TABLES[kind](fit.x), "scores.csv")).scores, fit.x)


def test_a_polars_frame_whose_first_column_names_the_rows(fit):
    scores = pl.from_pandas(fit.x.reset_index(names="id")).sort("PC1")
    assert pp.compare(fit, scores).ok
    assert pp.compare(fit, {"scores": scores}).ok
    assert pp.compare(fit, scores.with_columns(pl.col("id").reverse())).verdict == "different"


def test_square_components_without_a_name(fit, data, tmp_path):
    np.savez(tmp_path / "a.npz", fit.x, fit.rotation.T)
    assert "with a component in each row" in pp.compare(fit, tmp_path / "a.npz").headline
    assert pp.compare(fit, tmp_path / "a.npz").ok
    np.savez(tmp_path / "a.npz", fit.x, pp.prcomp(data * [1, 2, 3, 4]).rotation.T)
    assert pp.compare(fit, tmp_path / "a.npz").verdict == "different"
