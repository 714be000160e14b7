import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from processes import wait_until, wait_until_gone

import pcaparity as pp
from pcaparity.tracing.call import WatchedCall
from pcaparity.tracing.inputs import inputs_of
from pcaparity.tracing.judging import judged_pairs
from pcaparity.tracing.pairing import paired

R = 'x <- read.csv("data.csv", row.names = 1)\ncat("chatter")\nfit <- prcomp(x, scale. = TRUE)\n'
PYTHON = """
import numpy as np, pandas as pd
x = pd.read_csv("data.csv", index_col=0)
{}
np.linalg.svd((x - x.mean()) / x.std(), full_matrices=False)
"""


def call(table, **options):
    return WatchedCall("a.py", 1, "prcomp", {}, table, pp.prcomp(table, **options).result)


def test_scaling_before_one_pca_and_inside_the_other_is_no_difference(script, own_r, cli):
    run = cli("trace", script("a.R", R), script("b.py", PYTHON.format("print('chatter')")), "--json")
    (pair,) = json.loads(run.out)["pairs"]
    assert (run.status, pair["verdict"], pair["inputs"]["relation"]) == (0, "same", "standardized")
    sides = [tuple(pair[side][key] for key in ("file", "line", "function")) for side in "ab"]
    assert sides == [("a.R", 3, "prcomp"), ("b.py", 4, "numpy.linalg.svd")]


def test_nor_does_it_hide_one(script, own_r, cli):
    changed = script("b.py", PYTHON.format("x.loc['s12', 'mass'] = 0"))
    run = cli("trace", script("a.R", R), changed, "--report", "report.html")
    assert run.status == 1
    for text in (" ".join(run.out.split()), Path("report.html").read_text()):
        assert "a.R:3 and b.py:4" in text
        assert "1 cell, most in (s12, mass)" in text
        assert "They differ in the numbers that they started from" in text
    assert "<svg" in text


def test_a_pca_without_a_partner_is_a_difference(script, own_r):
    result = pp.trace(script("a.R", R), script("b.R", R.replace("fit <-", "prcomp(x)\nfit <-")))
    assert [(pair.b.line, pair.ok) for pair in result.pairs] == [(4, True)]
    assert ([each.place for each in result.unpaired], result.ok) == (["b.R:3"], False)
    assert "1 PCA without a partner" in repr(result)


def test_one_script_gives_its_recipes(script, r_packages, cli):
    run = cli("trace", script("a.R", R), "--r", "4.5", "--json")
    (only,) = json.loads(run.out)["calls"]["a"]
    assert (run.status, only["rows"], only["variables"]) == (0, 30, 4)
    assert json.loads(run.out)["versions"]["r"].startswith("4.5.")
    assert "divided each column by its standard deviation" in only["steps"]


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("a.R", R + "stop('no such gene')", "no such gene"),
        ("a.py", "raise KeyError('no such gene')", "KeyError: 'no such gene'"),
        ("a.py", "print('only this')", "made no PCA with a function that is watched. Its last lines:\nonly this"),
        ("a.rds", "", "is not an .R or a .py script"),
    ],
)
def test_trouble(script, own_r, cli, name, code, message):
    run = cli("trace", script(name, code), "--json")
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_script_that_never_ends_times_out(script, cli):
    run = cli("trace", script("a.py", "import time; print('waiting'); time.sleep(60)"), "--timeout", "1")
    assert (run.status, "timed out" in run.err, "waiting" in run.err) == (2, True, True)


def test_ctrl_c_leaves_no_process_and_no_file(script, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    code = """
        import os, subprocess, tempfile, time
        tempfile.mkstemp()
        orphan = subprocess.check_output("sleep 60 >/dev/null & echo $!", shell=True, text=True)
        print(os.getpid(), orphan, file=open("draft", "w"), flush=True); os.rename("draft", "pids")
        time.sleep(60)
        """
    start = "import signal, pcaparity.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); c.main()"
    process = subprocess.Popen([sys.executable, "-c", start, "trace", script("a.py", code)])
    wait_until(Path("pids").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) not in (0, 1)
    wait_until_gone(*map(int, Path("pids").read_text().split()))
    assert list(scratch.iterdir()) == []


def test_calls_pair_by_shape_and_labels_before_order(data):
    first, second, narrow = call(data[:15]), call(data[15:]), call(data.iloc[:, :3])
    stranger = call(pp.scale(np.random.default_rng(0).normal(size=(9, 2))))
    assert paired([first, second, narrow], [narrow, stranger, second, first]) == [(0, 3), (1, 2), (2, 0)]
    assert paired([first, first], [first, first]) == [(0, 0), (1, 1)]
    assert paired([first, stranger], [call(data[:15].T), call(data[:7])]) == [(0, 0)]


def test_the_calls_of_workers_pair_by_their_results_and_other_calls_by_their_order(data):
    plain, scaled = call(data), call(data, scale=True)
    assert paired([plain, scaled], [scaled, plain]) == [(0, 0), (1, 1)]
    unordered = [replace(each, in_worker=True) for each in (scaled, plain)]
    assert paired([plain, scaled], unordered) == [(0, 1), (1, 0)]


def test_a_loop_is_not_audited_on_every_pass_but_its_odd_pass_is(data, monkeypatch):
    monkeypatch.setattr("pcaparity.tracing.judging.MOST_AUDITS", 2)
    usual, wrong = call(data), data.copy()
    wrong.iloc[2, 1] += 1
    pairs = list(judged_pairs([(usual, usual)] * 4 + [(usual, call(wrong))]))
    assert [pair.audit is not None for pair in pairs] == [True, True, False, False, True]
    assert [pair.ok for pair in pairs] == [True] * 4 + [False]
    assert "input-matrix" in [cause.id for cause in pairs[-1].causes]


@pytest.mark.parametrize("prepare", [pp.scale, lambda x: x])
def test_rows_that_one_input_lacks_say_why(data, prepare):
    def said(whole):
        return inputs_of(call(data.drop(data.index[[2, 9]])), call(prepare(whole))).text

    gaps = data.copy()
    gaps.iloc[2, 0] = gaps.iloc[9, 1] = np.nan
    assert "only B has holds -999" in said(gaps.fillna(-999))
    assert "only B has holds a column's mean" in said(gaps.fillna(gaps.mean()))
    assert "Each row" not in said(data)
    merged = data.iloc[[*range(len(data)), 3, 7]].reset_index(drop=True)
    assert "only A has repeats another" in inputs_of(call(prepare(merged)), call(data.reset_index(drop=True))).text


@pytest.mark.parametrize(("error", "relation"), [(3e-6, "standardized"), (3e-5, "different")])
def test_standardized_inputs_may_differ_by_float32(data, error, relation):
    scaled = pp.scale(data).copy()
    scaled.iloc[0, 0] += error
    assert inputs_of(call(data), call(scaled)).relation == relation
