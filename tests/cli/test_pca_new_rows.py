"""`pca --new`, `--color`, the shifted variables, and projecting from an `--out` folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.exploration.overview import explore
from pcaparity.views.pca import pca_document

NUMBERS = list("abcde")


def record(cli, *arguments):
    done = cli("pca", *arguments, "--json")
    assert done.status == 0, done.err
    return json.loads(done.out)


@pytest.mark.parametrize("transpose", [False, True])
def test_new_rows_get_the_training_tables_options_and_columns(cli, assay, transpose):
    x = (2 ** (assay[NUMBERS] / 3)).assign(flat=1.0, quiet=np.linspace(1, 1.001, 90))
    train, new = x[:80], x[80:].assign(flat=np.arange(10.0) * 99, c=2.0).iloc[:, ::-1]
    for name, table in (("train.csv", train), ("new.csv", new)):
        (table.T if transpose else table).to_csv(name)
    options = ["--log2", "--scale", "--drop-constant", "--top", 5, *["--transpose"] * transpose]
    found = record(cli, "train.csv", "--new", "new.csv", *options)["new"]
    expected = pp.outliers(pp.prcomp(np.log2(train[NUMBERS] + 1), scale=True), newdata=np.log2(new + 1))
    assert_allclose(pd.DataFrame(found["distances"])[["t2", "q"]], expected.distances)
    assert [row["row"] for row in found["distances"]] == list(new.index)


def test_the_verdict_names_the_variable_and_the_report_has_both_pictures(cli, assay):
    assay[NUMBERS][:3].assign(c=2000).to_csv("new.csv")
    done = cli("pca", "assay.csv", "--scale", "--group", "batch", "--new", "new.csv", "--report", "r.html")
    outside = "3 of 3 new rows lie outside the training limits, mainly because of c (3 rows)."
    assert done.out.startswith(f"The batch as a whole has shifted in c. {outside}")
    page = Path("r.html").read_text()
    assert "The new rows on the leading components" in page
    assert "Q: what the components leave out" in page


def test_a_line_skipped_in_the_training_file_is_not_lost_from_the_new_one(cli, assay):
    assay[:5].to_csv("new.csv")
    assert record(cli, "assay.csv", "--skip-rows", 3, "--exclude", "batch", "--new", "new.csv")["new"]["n_rows"] == 5


def test_the_new_file_has_its_own_lines_to_skip(cli, assay):
    new = assay.iloc[:20, :5]
    pd.concat([new, new.mean().to_frame("Mean").T]).to_csv("new.csv")
    arguments = "assay.csv", "--exclude", "batch", "--new", "new.csv"
    assert "--new-skip-rows 22" in cli("pca", *arguments).err
    found = record(cli, *arguments, "--new-skip-rows", 22)
    assert (found["new"]["n_rows"], found["outliers"]["n_rows"]) == (20, 90)


def test_a_missing_variable_is_named_and_nothing_is_written(cli, assay):
    assay.drop(columns="c").to_csv("new.csv")
    done = cli("pca", "assay.csv", "--new", "new.csv", "--out", "out")
    assert (done.status, Path("out").exists()) == (2, False)
    assert "new.csv has no column 'c'" in done.err


def test_a_gap_in_the_new_rows_has_remedies_that_work(cli, assay):
    assay.assign(c=assay["c"].mask(assay.index == "s1")).to_csv("new.csv")
    arguments = ("assay.csv", "--new", "new.csv")
    assert "cells in 'c'" in cli("pca", *arguments, "--na", "omit-variables").err
    assert record(cli, *arguments, "--na", "omit")["new"]["n_rows"] == 89
    assert record(cli, *arguments, "--exclude", "c")["new"]["n_rows"] == 90


def test_the_shifted_variable_is_named(cli, assay):
    assay.assign(b=assay["b"] + 40 * (assay["batch"] == 2)).to_csv("assay.csv")
    arguments = ("assay.csv", "--scale", "--rank", 2, "--group", "batch", "--adjust", "tissue")
    first = record(cli, *arguments)["batch_effect"]["variables"][0]
    assert (first["variable"], first["batch"], first["shift"]) == ("b", "2", pytest.approx(40, abs=2))
    assert "Most shifted: b" in " ".join(cli("pca", *arguments).out.split())


def test_a_measurement_colours_and_does_not_group(cli, assay):
    assay.assign(logS=assay["a"].round(1)).to_csv("assay.csv")
    assert "--color logS" in cli("pca", "assay.csv", "--group", "logS").err
    assert cli("pca", "assay.csv", "--color", "logS", "--report", "r.html").status == 0
    assert "logS" in Path("r.html").read_text().partition("<svg")[2].partition("</svg>")[0]


def test_the_biplot_keeps_the_batch_colours(assay):
    overview = explore(pp.prcomp(assay[NUMBERS]), group=assay["tissue"])
    blocks = pca_document(overview, name="assay", statement=[], record={}).blocks
    ax = Figure().subplots()
    next(block for block in blocks if "arrows" in getattr(block, "caption", "")).draw(ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["tissue", "gut", "liver"]


@pytest.mark.parametrize("names", [NUMBERS, ["001", "NA", "=x", "质量", "PC1"], list("12345")])
@pytest.mark.parametrize("scale", [False, True])
def test_a_folder_projects_new_rows(cli, assay, scale, names):
    x = assay[NUMBERS].set_axis(names, axis=1)
    x.to_parquet("x.parquet")
    for options in (["--scale"], ["--rank", 3, *["--scale"] * scale]):
        assert cli("pca", "x.parquet", *options, "--out", "out").status == 0
    fit, new = pp.prcomp(x, scale=scale, rank=3), x[:4].iloc[:, ::-1] + 1
    assert_allclose(pp.PrComp.from_r("out").transform(new), fit.predict(new), atol=1e-12)
    assert_allclose(pp.outliers("out", newdata=new).distances, pp.outliers(fit, newdata=new).distances)
    assert pp.compare("out", fit).ok


def test_a_folder_of_leading_components_keeps_their_shares(cli, assay, monkeypatch):
    monkeypatch.setattr("pcaparity.stats.prcomp_irlba.leading_is_far_quicker", lambda *_: True)
    for _ in range(2):
        assert cli("pca", "assay.csv", "--exclude", "batch", "--rank", 2, "--out", "out").status == 0
    assert len(pd.read_csv("out/sdev.csv")) == 2
    assert_allclose(pp.PrComp.from_r("out").explained_variance_ratio_, pp.prcomp(assay[NUMBERS]).proportions[:2])


def test_a_folder_from_the_first_release_opens_but_cannot_project(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "io" / "out-0.1.0", tmp_path / "out")
    assert pp.compare(folder, folder).ok
    with pytest.raises(pp.InputError, match=r"lacks the center\.csv and scale\.csv"):
        pp.PrComp.from_r(folder)
