"""`pcaparity audit` and `pcaparity compare`, on files."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from auditing.helpers import gappy, pca, table, z

X = table()


def save(result, folder, digits=None):
    folder.mkdir()
    for name in ("variances", "loadings", "scores"):
        getattr(result, name).to_csv(folder / f"{name}.csv", float_format=digits)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.assign(kind="u").to_csv("data.csv")
    save(pca(z(X)), tmp_path / "a")
    save(pca(z(X), k=2), tmp_path / "rounded", "%.3f")
    save(pca(z(X, 0)), tmp_path / "b")


def ids(run):
    return {cause["id"] for cause in json.loads(run.out)["causes"]} - {"sign"}


def test_the_answer_comes_in_order(cli):
    run = cli("audit", "data.csv", "a", "b")
    parts = ["The same analysis in other conventions", "60/59", "How to make", "A in Python", "B in R", "Read 60 rows"]
    places = [run.out.index(part) for part in parts]
    assert (run.status, places[0], places) == (1, 0, sorted(places))


def test_the_same_exits_0_with_nothing_to_do(cli):
    run = cli("audit", "data.csv", "a", "rounded")
    headline = "The same PCA: sdev, scores and loadings agree on 2 of 5 components"
    assert (run.status, run.out.splitlines()[0], "How to make" in run.out) == (0, headline, False)


def test_one_side_alone_gets_both_snippets(cli):
    run = cli("audit", "data.csv", "a")
    assert all(part in run.out for part in ("prcomp did not scale", "A in Python", "A in R"))


@pytest.mark.parametrize("command", [("audit", "data.csv"), ("compare",)])
def test_json_is_the_documented_evidence(cli, command, tmp_path, pytestconfig):
    evidence = json.loads(cli(*command, "a", "b", "--json").out)
    assert (evidence["format"], evidence["command"], evidence["ok"]) == (1, command[0], False)
    assert (
        evidence["results"]["b"]["files"]["scores.csv"]
        == hashlib.sha256((tmp_path / "b/scores.csv").read_bytes()).hexdigest()
    )
    assert "numpy" in evidence["versions"]
    page = (pytestconfig.rootpath / "docs" / "json.md").read_text(encoding="utf-8")
    assert [
        key for key in [*evidence, *evidence.get("a", ()), *evidence["results"]["a"]] if f"`{key}`" not in page
    ] == []


def test_json_records_the_data(cli, tmp_path):
    evidence = json.loads(cli("audit", "data.csv", "a", "b", "--json").out)
    assert evidence["input"]["sha256"] == hashlib.sha256((tmp_path / "data.csv").read_bytes()).hexdigest()


def test_missing_cells_stay_in(cli, tmp_path):
    x = gappy(X)
    x.to_csv("gappy.csv")
    save(pca(x.dropna()), tmp_path / "dropped")
    save(pca(x.fillna(x.median())), tmp_path / "filled")
    assert ids(cli("audit", "gappy.csv", "dropped", "filled", "--json")) == {"missing-values"}


def test_what_r_saved_and_printed(cli, r, tmp_path):
    r.run("saveRDS(princomp(x, cor = TRUE), path)", x=X, path=tmp_path / "fit.rds")
    (tmp_path / "fit.txt").write_text(r.printed("prcomp(x, scale. = TRUE)", x=X))
    assert ids(cli("audit", "data.csv", "fit.rds", "a", "--json")) == {"scale-divisor", "variance-divisor"}
    assert ids(cli("audit", "data.csv", "fit.txt", "b", "--json")) == {"scale-divisor"}
    assert cli("compare", "fit.txt", "a").status == 0


def test_the_data_settles_which_way_round_a_square_table_is(cli, tmp_path):
    np.savetxt("loadings.csv", pca(z(X)).loadings.T, delimiter=",")
    run = cli("audit", "data.csv", "a", "loadings.csv")
    assert (run.status, "components in rows" in run.out) == (0, True)


def test_the_data_settles_what_a_nameless_table_holds(cli):
    scores = pca(z(X), k=2).scores
    np.savetxt("result.csv", scores / np.linalg.norm(scores, axis=0), delimiter=",")
    assert ids(cli("audit", "data.csv", "a", "result.csv", "--json")) == {"score-scaling"}


def test_a_side_that_cannot_fit_is_trouble(cli):
    pca(table(80), k=2).scores.to_csv("scores.csv")
    run = cli("audit", "data.csv", "a", "scores.csv")
    assert run.status == 2
    assert all(part in run.err for part in ("scores.csv", "80 × 2", "60 × 5"))


@pytest.mark.parametrize("command", [("audit", "data.csv"), ("compare",)])
def test_an_unreadable_side_is_trouble(cli, command, tmp_path):
    (tmp_path / "broken.rds").write_bytes(b"\x1f\x8b not really")
    run = cli(*command, "a", "broken.rds")
    assert (run.status, "broken.rds" in run.err, run.out) == (2, True, "")


def test_compare(cli):
    assert cli("compare", "a", "rounded").status == 0
    assert cli("compare", "a", "rounded", "--min-components", 3).status == 1
    assert cli("compare", "a", "b", "--rtol", 0.05).status == 0
    run = cli("compare", "a", "b")
    assert (run.status, run.out.startswith("Different"), "standard deviation of PC" in run.out) == (1, True, True)


@pytest.mark.parametrize("command", [("audit", "data.csv"), ("compare",)])
def test_a_report_has_a_picture_and_keeps_labels_as_text(cli, command, tmp_path):
    x = X.rename(columns={"g1": "<script>x</script>"})
    x.to_csv("data.csv")
    save(pca(x), tmp_path / "all")
    save(pca(x.drop(columns=x.columns[1])), tmp_path / "fewer")
    assert cli(*command, "all", "fewer", "--report", "report.html").status == 1
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("&lt;script&gt;" in page, "<script>" in page, "<figure" in page, "SHA-256" in page) == (
        True,
        False,
        True,
        True,
    )


@pytest.mark.parametrize("command", [("audit", "data.csv"), ("compare",)])
def test_a_report_never_replaces_an_input(cli, command):
    assert cli(*command, "a", "b", "--report", "a/scores.csv").status == 2
    assert pd.read_csv("a/scores.csv").shape == (60, 6)
