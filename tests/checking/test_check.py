"""`check` on pcaparity itself: the seeded suite, and a user's table."""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.checking import judging
from pcaparity.checking.cases import recorded_cases

CASES = recorded_cases()
USARRESTS = CASES["usarrests"].records["prcomp"].question.data


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "arrests.csv"
    USARRESTS.to_csv(path)
    return path


def test_the_recorded_suite_needs_no_r_and_loads_nothing_heavy(tmp_path):
    script = (
        "import atexit, sys; from pcaparity.cli import main\n"
        "heavy = {'matplotlib', 'sklearn', 'rattler', 'rdata', 'scipy.stats', 'pcaparity.bridge.session'}\n"
        "atexit.register(lambda: print(heavy & set(sys.modules), file=sys.stderr)); main(['check'])"
    )
    environment = {"PCAPARITY_OFFLINE": "1", "PCAPARITY_CACHE": str(tmp_path), "PYTHONUTF8": "1"}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "set()\n")
    assert f"{len(CASES)} of {len(CASES)} cases pass" in run.stdout
    assert len(run.stdout.splitlines()) < 25
    for words in (
        "sdev², in R",
        "sdev², in Python",
        "Python's eigenvalues = R's sdev²",
        "eigen: scores",
        "recorded from R 4.",
    ):
        assert words in run.stdout


@pytest.mark.parametrize(
    ("function", "spoil"),
    [
        ("prcomp", lambda result: {"sdev": result.sdev * (1 + 1e-9)}),
        ("prcomp", lambda result: {"scores": None}),
        ("eigen_pca", lambda result: {"scores": -result.scores}),
        ("eigen_pca", lambda result: {"loadings": result.loadings.iloc[:, :1]}),
        ("princomp", lambda result: {"loadings": result.loadings.abs()}),
    ],
)
def test_a_fault_of_ours_would_fail_the_suite(cli, monkeypatch, function, spoil):
    def spoiled(question):
        result = judging.our_answer(question)
        return result.replace(**spoil(result)) if question.function == function else result

    monkeypatch.setattr("pcaparity.checking.check.our_answer", spoiled)
    run = cli("check")
    assert run.status == 1
    assert run.out.startswith("Different from R")


def test_cases_lists_every_case(cli):
    out = cli("check", "--cases").out
    assert all(re.search(rf"^{name} +pass", out, re.MULTILINE) for name in CASES)


@pytest.mark.live
def test_the_oldest_and_newest_r_get_a_column_each(cli):
    run = cli("check", "--r", "3.6", "--r", "4.5")
    assert run.status == 0
    assert re.search(r"^Check.* R 3.6\.\d +R 4.5\.\d", run.out, re.MULTILINE)
    assert "Recorded" not in run.out


def test_live_asks_r_again(r):
    result = pp.check(live=True)
    assert result.ok
    assert result.runs[0].live
    assert result.runs[0].cases[0].case is not next(iter(CASES.values()))


def test_a_file_against_live_r(r, cli, table):
    run = cli("check", table, "--scale")
    assert run.status == 0
    assert "4 of 4 components verified" in run.out
    assert len(re.findall(" yes ", run.out)) == 9
    assert "50 rows" in run.out
    assert "Answered by R " in run.out
    assert "drowns" not in run.out
    share = USARRESTS.var()["Assault"] / USARRESTS.var().sum()
    assert f"'Assault' carries {share:.1%}" in cli("check", table).out


def test_the_json_is_evidence_in_the_documented_shape(r, cli, table):
    evidence = json.loads(cli("check", table, "--scale", "--exclude", "Rape", "--r", "4.5", "--json").out)
    assert (evidence["format"], evidence["command"], evidence["ok"]) == (1, "check", True)
    assert evidence["input"]["sha256"] == hashlib.sha256(table.read_bytes()).hexdigest()
    assert evidence["input"]["options"]["exclude"] == ["Rape"]
    assert evidence["options"]["scale"] is True
    assert evidence["versions"]["numpy"] == np.__version__
    (run,) = evidence["runs"]
    assert run["r"] == r.versions
    (case,) = run["cases"]
    comparison = case["comparisons"]["prcomp"]
    manual = (Path(__file__).parents[2] / "docs" / "json.md").read_text()
    levels = (evidence, evidence["options"], run, run["r"], case, case["comparisons"], comparison)
    assert [key for level in (*levels, comparison["worst"]["sdev"]) for key in level if f"`{key}`" not in manual] == []


def test_the_report_has_the_picture_and_the_provenance(r, cli, table, tmp_path):
    USARRESTS.rename(columns={"Assault": "<script>x</script>"}).to_csv(table)
    assert cli("check", table, "--report", tmp_path / "report.html").status == 0
    page = (tmp_path / "report.html").read_text()
    assert hashlib.sha256(table.read_bytes()).hexdigest() in page
    assert "<img" in page or "<svg" in page
    assert "<script>x" not in page
    assert cli("check", table, "--report", table).status == 2


@pytest.mark.parametrize(
    ("x", "options", "why"),
    [
        (np.random.default_rng(0).normal(size=(6, 30_000)), {}, "30,000 × 30,000 covariance matrix (7.2 GB)"),
        (USARRESTS, {"center": False}, "always centred"),
        (USARRESTS * 1e160, {}, "beyond float64"),
        (USARRESTS * 1e-170, {}, "beyond float64"),
    ],
)
def test_where_the_eigen_route_is_out_of_reach_it_says_why(r, x, options, why):
    result = pp.check(x, **options)
    assert result.ok
    assert list(result.outcomes[0].comparisons) == ["prcomp"]
    assert why in repr(result)


@pytest.mark.parametrize("x", [np.full((5, 3), 2.0), [[1.0, 2.0, 3.0]]])
def test_nothing_verified_is_no_pass(r, x):
    result = pp.check(x)
    assert not result
    assert result.verdict == "inconclusive"


def test_a_path_or_a_frame_gives_the_same_check(r, table):
    digests = {pp.check(data, scale=True).outcomes[0].to_dict()["sha256"] for data in (table, str(table), USARRESTS)}
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("cells", "arguments", "remedy"),
    [([1, None, 3], [], "--na omit"), ([7, 7, 7], ["--scale"], "--drop-constant")],
)
def test_a_table_with_no_pca_is_refused_before_r_is_fetched(cli, table, monkeypatch, cells, arguments, remedy):
    monkeypatch.setenv("PCAPARITY_CACHE", str(table.parent))
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    pd.DataFrame({"a": [1.5, 2.5, 4], "odd": cells, "c": [3.5, 1, 2]}).to_csv(table, index=False)
    run = cli("check", table, *arguments)
    assert run.status == 2
    assert "'odd'" in run.err
    assert remedy in run.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--scale"], "Give a table"),
        (["--log2"], "Give a DATA file"),
        (["--r", "4.5", "--r", "four"], "'four' does not name a version"),
        (["--route", "svd"], "with --impl or --command"),
        (["--impl", "sklearn", "--command", "x {data} {out}"], "not both"),
        (["--impl", "sklearn", "--timeout", "0"], "positive number"),
        (["no-such-file.csv"], "no-such-file.csv"),
    ],
)
def test_options_that_make_no_sense_are_trouble(cli, arguments, words):
    run = cli("check", *arguments)
    assert run.status == 2
    assert words in run.err


@pytest.mark.live
def test_rows_without_names_are_counted_from_one(tmp_path):
    x = np.random.default_rng(0).normal(size=(20, 3))
    np.savetxt(tmp_path / "x.csv", x, delimiter=",")

    def wrong_in_the_first_row(x, *, center, scale):
        scores = pp.prcomp(x).x.to_numpy(copy=True)
        scores[0, 0] += 1e-3
        return pp.PCAResult(scores=scores)

    assert "score of row 1 on PC1" in str(pp.check(tmp_path / "x.csv", impl=wrong_in_the_first_row))
