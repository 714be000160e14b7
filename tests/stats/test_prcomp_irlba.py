"""prcomp_irlba as its users meet it: beside R's irlba, on every form of input, and through PrComp and `pca --rank`."""

import json
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases
from pcaparity.errors import TooLargeError
from pcaparity.numerics import costs
from pcaparity.stats.stream import Stream
from pcaparity.stats.table import SparseTable


def counts(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(np.exp(rng.normal(size=(n, 6)) @ rng.normal(size=(6, p)) / 3 - 2)).astype(float)


@pytest.mark.parametrize("shape", [(900, 60), (500, 400), (80, 1500)])
@pytest.mark.parametrize(("center", "scale"), [(True, False), (True, True), (False, False), (False, True)])
def test_it_agrees_with_r_s_irlba(r_packages, shape, center, scale):
    x = np.log1p(counts(*shape) + np.eye(*shape) + np.eye(shape[0], 1))
    x[1] = 0.5
    code = """set.seed(1); fit <- irlba::prcomp_irlba(x, n = 8, center = center, scale. = scale, tol = 1e-12)
        rbind(fit$sdev, fit$totalvar, summary(fit)$importance[2, ], unname(fit$rotation), unname(fit$x))"""
    theirs = np.asarray(r_packages.run(f"unname({{{code}}})", x=x, center=center, scale=scale))
    for form in (np.asarray, scipy.sparse.csr_array):
        fit = pp.prcomp_irlba(form(x), 8, center, scale)
        assert_allclose(fit.sdev, theirs[0], rtol=1e-10)
        assert_allclose(fit.totalvar, theirs[1], rtol=1e-12)
        assert_allclose(fit.summary().importance.iloc[1], theirs[2], atol=1e-12)
        ours = np.vstack([fit.rotation, fit.x])
        assert_allclose(ours * np.sign((ours * theirs[3:]).sum(axis=0)), theirs[3:], atol=1e-7)


def with_duplicates(x):
    """Each cell stored as two terms, out of order."""
    once = scipy.sparse.csr_array(x[:, ::-1])
    terms = np.repeat(once.data, 2) * np.resize([0.25, 0.75], 2 * once.nnz)
    return scipy.sparse.csr_array((terms, np.repeat(x.shape[1] - 1 - once.indices, 2), 2 * once.indptr), x.shape)


def in_chunks(x):
    return da.from_array(x, chunks=(70, 100))


FORMS = {
    "float32": lambda x: x.astype("float32"),
    "int16": lambda x: x.astype("int16"),
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "masked": np.ma.array,
    "pandas": pd.DataFrame,
    "mixed pandas": lambda x: pd.DataFrame(x).astype({0: int, 1: "Float64"}),
    "Polars": lambda x: pl.DataFrame(x, orient="row"),
    "csr matrix": scipy.sparse.csr_matrix,
    "csc float32": lambda x: scipy.sparse.csc_array(x.astype("float32")),
    "coo uint8": lambda x: scipy.sparse.coo_array(x.astype("uint8")),
    "duplicates": with_duplicates,
    "stream": lambda x: Stream(lambda: (pd.DataFrame(part) for part in np.array_split(x, 3))),
    "sparse stream": lambda x: Stream(lambda: map(scipy.sparse.csr_array, np.array_split(x, 3))),
    "Dask": in_chunks,
    "sparse Dask": lambda x: in_chunks(x).map_blocks(scipy.sparse.csr_matrix),
}


@pytest.mark.parametrize("shape", [(420, 300), (150, 400)])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_one_answer_with_the_same_signs(form, shape):
    x = counts(*shape).clip(max=100)
    fit, plain = pp.prcomp_irlba(FORMS[form](x), 4), pp.prcomp_irlba(x, 4)
    assert fit.totalvar == pytest.approx(x.var(axis=0, ddof=1).sum(), rel=1e-13)
    for name in ("sdev", "proportions", "center", "rotation", "x"):
        assert_allclose(np.asarray(getattr(fit, name)), getattr(plain, name), atol=1e-10)


def test_the_input_is_unchanged_and_a_second_run_repeats_the_first():
    x = with_duplicates(counts(400, 300))
    before = x.data.copy(), x.indices.copy()
    assert_array_equal(pp.prcomp_irlba(x).x, pp.prcomp_irlba(x).x)
    assert_array_equal((x.data, x.indices), before)


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_table_of_32_gb_if_dense_is_fitted_and_projected_in_little_memory(form):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 100_000, 200_000), rng.integers(0, 40_000, 200_000)
    x = scipy.sparse.coo_array((rng.pareto(3, 200_000), cells), (100_000, 40_000)).asformat(form)
    tracemalloc.start()
    fit = pp.prcomp_irlba(x, 3, na_action="omit")
    scores = fit.predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert_allclose(scores, fit.x, atol=1e-11)
    assert_allclose(fit.variances, PCA(3, svd_solver="arpack").fit(x).explained_variance_, rtol=1e-10)
    with pytest.raises(TooLargeError, match="prcomp_irlba"):
        pp.prcomp(scipy.sparse.block_diag([x] * 3), rank=3)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_missing_cells(form):
    x = counts(400, 300)
    x[7, 11] = np.nan
    with pytest.raises(pp.InputError, match="1 missing cell, in 1 column: '11'"):
        pp.prcomp_irlba(form(x))
    fit = pp.prcomp_irlba(form(x), na_action="exclude")
    assert fit.x.isna().all(axis=1).to_numpy().nonzero()[0].tolist() == [7]
    assert_allclose(fit.x.dropna(), pp.prcomp_irlba(np.delete(x, 7, axis=0)).x, atol=1e-10)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"n": 5}, "only 4 components"), ({"n": 0}, "at least 1"), ({"rank": 2}, "Write n="), ({"scale_": 1}, "scale=")],
)
def test_bad_options(data, options, message):
    with pytest.raises(pp.InputError, match=message):
        pp.prcomp_irlba(data, **options)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((5000, 5000, 5), True),
        ((50_000, 20_000, 10, 50_000_000), True),
        ((1_000_000, 50, 10), False),
        ((500, 400, 2), False),
        ((5000, 5000, 4000), False),
    ],
)
def test_when_the_leading_route_is_far_quicker(arguments, expected):
    assert costs.leading_is_far_quicker(*arguments) == expected


@pytest.fixture(params=["far slower", "out of reach"])
def large(request, monkeypatch):
    """Call it to make the full decomposition of a small table count as one of these."""

    def refuse(*_, **__):
        raise TooLargeError

    if request.param == "far slower":
        return lambda: monkeypatch.setattr("pcaparity.stats.prcomp_irlba.leading_is_far_quicker", lambda *_: True)
    return lambda: monkeypatch.setattr("pcaparity.numerics.svd.require_room", refuse)


def test_the_estimator_takes_the_leading_route(large):
    x = counts(300, 200)
    full = pp.PrComp(4).fit(x)
    large()
    leading = pp.PrComp(4).fit(scipy.sparse.csr_array(x))
    assert (len(full.prcomp_.sdev), len(leading.prcomp_.sdev)) == (200, 4)
    for name in ("explained_variance_", "explained_variance_ratio_", "singular_values_", "noise_variance_"):
        assert_allclose(getattr(leading, name), getattr(full, name), rtol=1e-11)
    assert_allclose(leading.prcomp_.proportions, full.explained_variance_ratio_, rtol=1e-11)
    assert_allclose(abs(leading.transform(x)), abs(full.transform(x)), atol=1e-10)


def test_the_command_takes_the_leading_route_and_says_what_it_left_out(large, cli, tmp_path):
    table = pd.DataFrame(counts(300, 200)).add_prefix("g").assign(batch=np.resize(["a", "b"], 300))
    table.to_csv(path := tmp_path / "x.csv", index=False)
    command = "pca", path, "--rank", 4, "--scale", "--exclude", "batch"
    full = json.loads(cli(*command, "--json").out)
    large()
    leading = json.loads(cli(*command, "--json").out)
    assert (full["components_not_computed"], leading["components_not_computed"]) == (0, 196)
    assert leading["proportions"] == pytest.approx(full["proportions"][:4])
    assert leading["reconstruction"] == pytest.approx(full["reconstruction"])
    assert (leading["kaiser"], leading["components_for_percent"]) == (None, {"80": None, "90": None})
    said = " ".join(cli(*command, "--out", tmp_path / "fit", "--report", tmp_path / "r.html").out.split())
    for phrase in ("4 of 200 components", "stopped after 4 components", "the other 196", "more than 4", "at least 4"):
        assert phrase in said
    assert cli(*command[:5], "--group", "batch", "--out", tmp_path / "fit").status == 0


SEEDED = {
    name: case.records["prcomp"]
    for name, case in recorded_cases().items()
    if "prcomp" in case.records and not case.records["prcomp"].question.options.keys() & {"rank", "tol"}
}


@pytest.mark.parametrize("name", SEEDED)
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_the_seeded_cases_have_r_s_recorded_answers(name, form, monkeypatch):
    monkeypatch.setattr(costs.Plan, "prefers_full", lambda *_: False)
    question, recorded = SEEDED[name].question, SEEDED[name].result
    x = pd.DataFrame(question.data)
    x = x if form is np.asarray else SparseTable(form(x.to_numpy()), x.index, x.columns)
    comparison = pp.compare(pp.prcomp_irlba(x, min(4, len(recorded.sdev)), **question.options), recorded)
    assert comparison.ok, comparison
