"""A PCA in a worker is seen, or else there is no verdict."""

from pathlib import Path

import pytest

import pcaparity as pp
from pcaparity.records.script import Script
from pcaparity.tracing.running import ScriptError, watched_run
from pcaparity.tracing.saved import read_run

CLUSTER = """
x <- as.matrix(read.csv("data.csv", row.names = 1))
prcomp(x)
{}
fit <- function(rows, x) {{
  prcomp(x[rows, ])
}}
fits <- parallel::parLapply(cluster, list(1:15, 16:30), fit, x)
parallel::stopCluster(cluster)
"""
START = "cluster <- parallel::makeCluster(1)"


def calls(name):
    with watched_run(Path(name), r=None, timeout=300) as folder:
        return read_run(Path(name), folder).calls


def test_a_difference_that_only_a_socket_worker_makes_is_found(script, own_r):
    plain = """
        x <- as.matrix(read.csv("data.csv", row.names = 1))
        prcomp(x)
        prcomp(x[16:30, ])
        prcomp(x[1:15, ], center = FALSE)
        """
    result = pp.trace(script("a.R", CLUSTER.format(START)), script("b.R", plain))
    assert [(pair.a.line, pair.b.line, pair.ok) for pair in result.pairs] == [(2, 2, True), (5, 4, False), (5, 3, True)]
    assert [call.in_worker for call in result.a + result.b] == [False, True, True, False, False, False]


def test_socket_workers_that_are_not_watched_leave_no_verdict(script, own_r):
    with pytest.raises(ScriptError, match=r"cannot be watched.*without the variable R_TESTS"):
        calls(script("a.R", CLUSTER.format(f"Sys.unsetenv('R_TESTS'); {START}")))


def test_a_record_does_not_depend_on_which_worker_ends_last(script, own_r, tmp_path):
    name = script("a.R", "parallel::mclapply(list(USArrests, cars), prcomp, mc.cores = 2)")
    with pytest.raises(ScriptError, match="Name the variable"):
        Script(tmp_path / name, None, {}, tmp_path).ask(None)


def test_pythons_workers_are_watched_and_do_not_repeat_the_top_level(script):
    helper = """
        import numpy as np
        x = np.random.default_rng(0).normal(size=(10, 3))
        np.linalg.svd(x)
        def fit(n):
            np.linalg.svd(x[:n])
        """
    script("helper.py", helper)
    code = """
        import multiprocessing, joblib, numpy as np, pcaparity as pp
        from helper import fit, x
        np.linalg.svd(x[:9])
        if __name__ == "__main__":
            jobs = [joblib.delayed(fit)(8), joblib.delayed(pp.prcomp)(x[:7])]
            joblib.Parallel(n_jobs=2, batch_size=2)(jobs)
            with multiprocessing.Pool(1) as pool:
                pool.map(fit, [6])
                pool.map(pp.prcomp, [x[:5]])
        """
    found = sorted((len(call.table), Path(call.place).name, call.in_worker) for call in calls(script("a.py", code)))
    in_workers = [(5, "a.py", True), (6, "helper.py:5", True), (7, "a.py", True), (8, "helper.py:5", True)]
    assert found == [*in_workers, (9, "a.py:3", False), (10, "helper.py:3", False)]


def test_pythons_workers_that_are_not_watched_leave_no_verdict(script):
    code = """
        import multiprocessing, os
        if __name__ == "__main__":
            os.environ["PYTHONPATH"] = "src"
            with multiprocessing.Pool(1) as pool:
                pool.map(abs, [1])
        """
    with pytest.raises(ScriptError, match=r"cannot be watched.*replaces PYTHONPATH"):
        calls(script("a.py", code))


def test_the_users_own_sitecustomize_still_runs(script, tmp_path, monkeypatch):
    script("sitecustomize.py", "print('my own')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with watched_run(Path(script("a.py", "")), r=None, timeout=300) as folder:
        assert (folder / "output").read_text() == "my own\n"
