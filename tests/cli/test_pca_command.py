import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases
from pcaparity.exploration import sample
from pcaparity.io.tables import scan
from pcaparity.provenance import file_sha256

NUMBERS = list("abcde")
BATCH = ("--scale", "--group", "batch", "--adjust", "tissue")


@pytest.fixture
def pca(cli):
    def run(*arguments):
        done = cli("pca", *arguments, "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return run


@pytest.fixture
def arrests(tmp_path):
    table = recorded_cases()["usarrests"].records["prcomp"].question.data
    table.to_csv(tmp_path / "usarrests.csv")
    return tmp_path / "usarrests.csv"


def p_values(effect):
    return [row["p"] for row in effect["table"]]


def test_the_summary_and_the_figures_are_rs(r, cli, pca, arrests):
    code = """
    x <- read.csv(path, row.names = 1); fit <- prcomp(x, scale. = TRUE); reached <- summary(fit)$importance[3, ]
    error <- scale(x) - fit$x[, 1:3] %*% t(fit$rotation[, 1:3])
    list(needed = unname(c(which(reached >= 0.8)[1], which(reached >= 0.9)[1])), kaiser = sum(fit$sdev > 1),
         heaviest = names(sort(-abs(fit$rotation[, 2]))),
         error = c(sqrt(mean(error^2)), sum(error^2) / sum(scale(x)^2)))
    """
    expected, found = r.run(code, path=arrests), pca(arrests, "--scale", "--rank", 3)
    assert list(found["components_for_percent"].values()) == list(expected["needed"])
    assert found["kaiser"] == expected["kaiser"][0]
    assert [row["variable"] for row in found["heaviest_variables"]["PC2"]] == list(expected["heaviest"])
    assert_allclose([found["reconstruction"]["rms"], found["reconstruction"]["share"]], expected["error"])
    summary = r.printed("summary(prcomp(read.csv(path, row.names = 1), scale. = TRUE, rank. = 3))", path=arrests)
    assert summary.strip() in cli("pca", arrests, "--scale", "--rank", 3).out


def test_one_variable_that_drowns_the_rest_is_named(cli, pca, arrests):
    variances = pd.read_csv(arrests, index_col=0).var()
    found = pca(arrests)
    assert found["dominant_variable"] == {
        "variable": "Assault",
        "share": pytest.approx(variances.max() / variances.sum()),
    }
    assert found["kaiser"] is None
    assert "'Assault' alone carries" in cli("pca", arrests).out
    assert pca(arrests, "--scale")["dominant_variable"] is None


def test_label_columns_stay_out_of_the_pca(pca, assay):
    found = pca("assay.csv", *BATCH)
    fit = pp.prcomp(assay[NUMBERS], scale=True)
    assert_allclose(found["sdev"], fit.sdev)
    assert_allclose(p_values(found["batch_effect"]), pp.batch_effect(fit, assay.batch, adjust=assay.tissue).table["p"])
    assert_allclose(p_values(found["batch_effect"]["unadjusted"]), pp.batch_effect(fit, assay.batch).table["p"])
    assert (found["command"], found["input"]["sha256"]) == ("pca", file_sha256(Path("assay.csv")))


def test_the_verdict_comes_first_and_the_caveat_is_there(cli, assay):
    done = cli("pca", "assay.csv", *BATCH)
    assert done.status == 0
    assert done.out.startswith("Allowing for 'tissue', ")
    assert "Read 90 rows and 5 variables" in done.out
    assert "PCA alone cannot tell batch from biology" in done.out


def test_with_rank_the_share_is_partial(pca, assay):
    effect = pca("assay.csv", *BATCH, "--rank", 2)["batch_effect"]
    assert (effect["tested"], effect["partial"]) == (2, True)


def test_complete_confounding_is_the_verdict(cli, pca, assay):
    assay.assign(tissue=assay.batch.map({1: "gut", 2: "liver", 3: "skin"})).to_csv("assay.csv")
    assert cli("pca", "assay.csv", *BATCH, "--report", "r.html").out.startswith("'batch' is completely confounded")
    assert pca("assay.csv", *BATCH)["batch_effect"]["share"] is None


@pytest.mark.parametrize("numbered", [False, True], ids=["names first", "row numbers first"])
def test_a_sheet_is_joined_by_name_and_strays_are_listed(cli, pca, assay, numbered):
    assay[[*NUMBERS, "batch"]].assign(batch=np.arange(90) % 2).to_csv("x.csv")  # the sheet's batch wins
    sheet = assay[["batch", "tissue"]].rename(index={"s4": "s4b"}).sample(frac=1, random_state=0)
    sheet.reset_index(names="sample").to_csv("sheet.csv", index=numbered)
    found = pca("x.csv", "--samples", "sheet.csv", *BATCH)
    expected = pp.batch_effect(pp.prcomp(assay[NUMBERS], scale=True), assay.batch.drop("s4"), adjust=assay.tissue)
    assert_allclose(p_values(found["batch_effect"]), expected.table["p"])
    assert (found["samples"]["only_in_table"], found["samples"]["only_in_sheet"]) == (["s4"], ["s4b"])
    assert "Only in the sample sheet: 's4b'." in cli("pca", "x.csv", "--samples", "sheet.csv", *BATCH).out


def test_a_sheet_that_matches_the_columns_asks_for_transpose(cli, pca, assay):
    assay[NUMBERS].T.to_csv("genes.csv")
    refused = cli("pca", "genes.csv", "--samples", "assay.csv", *BATCH)
    assert (refused.status, refused.out) == (2, "")
    assert "add --transpose" in refused.err
    found = pca("genes.csv", "--samples", "assay.csv", "--transpose", *BATCH)
    assert found["batch_effect"]["share"] == pytest.approx(pca("assay.csv", *BATCH)["batch_effect"]["share"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nameless.csv", "--samples", "numbered.csv", "--group", "batch", "--na", "omit"], "never by position"),
        (["assay.csv", "--samples", "numbered.csv", "--group", "batch"], "Give both files the same sample names"),
        (["assay.csv", "--samples", "numbered.csv", "--group", "plate"], "sample sheet has 'batch'"),
        (["assay.csv", "--adjust", "tissue"], "needs --group"),
        (["assay.csv", "--group", "batch", "--adjust", "batch"], "both --group and --adjust"),
        (["assay.csv", "--group", "a"], "different in each"),
        (["ages.csv", "--group", "batch", "--adjust", "age"], "'>89'"),
        (["assay.csv", "--report", "assay.csv"], "is not a report"),
        (["table.html", "--report", "table.html"], "is an input"),
        (["sdev.csv", "--out", "."], "is an input"),
    ],
)
def test_trouble_names_the_cause_and_writes_nothing(cli, assay, arguments, message):
    assay[NUMBERS].mask(assay[NUMBERS] > 12).to_csv("nameless.csv", index=False)
    assay[["batch"]].reset_index(drop=True).to_csv("numbered.csv")
    assay.assign(age=[">89", *range(89)]).to_csv("ages.csv")
    assay.to_csv("sdev.csv")
    assay.to_csv("table.html")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli("pca", *arguments)
    assert done.status == 2
    assert message in done.err
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_outliers_go_by_name_or_by_rs_row_number(pca, assay):
    assay.iloc[6, 0] = 60
    assay[NUMBERS].to_csv("named.csv")
    assay[NUMBERS].to_csv("nameless.csv", index=False)
    assert pca("named.csv")["outliers"]["rows"][0]["row"] == "s6"
    assert pca("nameless.csv")["outliers"]["rows"][0]["row"] == "7"


@pytest.mark.parametrize("index", [True, False])
def test_out_is_read_back_by_r_and_by_the_audit(r, pca, assay, index):
    assay[NUMBERS].to_csv("x.csv", index=index)
    pca("x.csv", "--scale", "--rank", 3, "--out", "out")
    assert Path("out/sdev.csv").read_text().replace('"', "").startswith("component,sdev\nPC1,")
    fit = pp.prcomp(pp.read_table("x.csv"), scale=True, rank=3)
    in_r = r.run("lapply(paths, read.csv, row.names = 1)", paths={p.stem: p.resolve() for p in Path("out").iterdir()})
    pp.testing.assert_pca_equal(pp.PCAResult(**in_r), fit, min_components=3)
    audit = pp.audit("x.csv", "out", fit)
    assert audit.ok
    assert not audit.causes


@pytest.mark.parametrize("name", ["tall.csv", "tall.parquet"])
def test_a_streamed_file_gives_what_a_loaded_one_does(pca, assay, name, monkeypatch):
    tall = pd.concat([assay] * 300, ignore_index=True).rename(index="r{}".format).rename_axis("sample")
    tall[NUMBERS] += np.random.default_rng(0).normal(size=(len(tall), 5))
    tall.loc["r26000", "a"], tall.loc["r9", "b"] = 50, np.nan
    tall.to_csv(name) if name.endswith("csv") else tall.to_parquet(name, row_group_size=4000)
    loaded = pca(name, *BATCH, "--na", "omit", "--out", "loaded")
    monkeypatch.setattr(scan, "STREAM_ABOVE_BYTES", 0)
    monkeypatch.setattr(scan, "load_table", None)  # so that it cannot be loaded whole
    monkeypatch.setattr(sample, "_MOST_ROWS", 1000)
    streamed = pca(name, *BATCH, "--na", "omit", "--out", "streamed", "--report", "r.html")
    assert streamed["outliers"]["rows"][0] == pytest.approx(loaded["outliers"]["rows"][0])
    assert streamed["outliers"]["rows"][0]["row"] == "r26000"
    assert_allclose(p_values(streamed["batch_effect"]), p_values(loaded["batch_effect"]), rtol=1e-6)
    pp.testing.assert_pca_equal("streamed", "loaded", min_components=5)
    report = Path("r.html").read_text()
    assert ">r26000</text>" in report
    assert "of the 26,999 rows are drawn" in report


@pytest.mark.parametrize("rows", [["1", "2", "4"], ["1,2", "3,5"], ["1,2,3"], ["1,1", "1,1", "1,1"]])
def test_the_smallest_tables_get_a_report(cli, tmp_path, rows):
    header = ",".join("abc"[: rows[0].count(",") + 1])
    (tmp_path / "x.csv").write_text("\n".join([header, *rows]))
    done = cli("pca", tmp_path / "x.csv", "--report", tmp_path / "r.html")
    assert done.status == (0 if len(set(rows)) > 1 else 2), done.err
    assert "nan" not in done.out.lower().replace("provenance", "")
    assert done.status == 0 or "do not vary" in done.err
