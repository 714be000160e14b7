"""What the fits take, keep and refuse."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import pcaparity as pp

FITS = [pp.prcomp, pp.princomp, pp.eigen_pca]
NAMES = list("abcde")


def counts(n):
    return np.random.default_rng(0).poisson([3, 9, 20, 50, 1], (n, 5))


def unconsolidated(x):
    return pd.concat([pd.Series(x[:, j].astype(float), name=name) for j, name in enumerate(NAMES)], axis=1)


FORMS = {
    **{dtype: lambda x, dtype=dtype: x.astype(dtype) for dtype in ["uint8", "int64", "float16", "float32", ">f8", "g"]},
    "fortran": lambda x: np.asfortranarray(x, dtype=float),
    "strided": lambda x: np.repeat(x, 2, axis=1).astype(float)[:, ::2],
    "masked": np.ma.masked_array,
    "lists": np.ndarray.tolist,
    "frame": lambda x: pd.DataFrame(x, columns=NAMES),
    "nullable": lambda x: pd.DataFrame(x, columns=NAMES).astype({"a": "Int64", "b": "Float32", "c": "int64[pyarrow]"}),
    "columns apart": unconsolidated,
    "polars": lambda x: pl.DataFrame(x, schema=NAMES, orient="row"),
    "polars in chunks, of mixed types": lambda x: pl.concat(
        [pl.DataFrame(part, schema=NAMES, orient="row") for part in np.array_split(x, 3)], rechunk=False
    ).cast({"a": pl.Decimal(scale=2), "b": pl.Float32}),
    "csr": scipy.sparse.csr_array,
    "objects": lambda x: pd.DataFrame(x, columns=NAMES).astype({"a": object}),
    "csc": scipy.sparse.csc_matrix,
}


@pytest.mark.parametrize("n", [12, 90_000])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_float64_answer(form, n):
    x = counts(n)
    given = FORMS[form](x)
    for fit in FITS:
        ours, plain = fit(given), fit(x.astype(float))
        assert_allclose(ours.sdev, plain.sdev, rtol=1e-13)
        assert_allclose(ours.scores.abs(), plain.scores.abs(), atol=1e-10)
        assert list(ours.loadings.index) == list(getattr(given, "columns", range(5)))


@pytest.mark.parametrize("shape", [(20, 4), (5000, 30), (40, 3000)])
def test_the_input_is_neither_changed_nor_kept(shape):
    x = np.random.default_rng(0).normal(size=shape)
    before, center = x.copy(), np.ones(shape[1])
    fits = [pp.prcomp(x, center=c, scale=s) for c in (True, False, center) for s in (True, False)]
    assert_array_equal(x, before)
    x[:], center[:] = 0, 0
    for fit in fits:
        assert_allclose(fit.predict(before), fit.x, atol=1e-9)
        assert_allclose(fit.reconstruct(), before, atol=1e-12)


def test_results_cannot_be_changed():
    fit = pp.prcomp(counts(10))
    with pytest.raises(AttributeError):
        fit.sdev = None
    with pytest.raises(ValueError, match="read-only"):
        fit.rotation.to_numpy()[0, 0] = 5


@pytest.mark.parametrize("fit", FITS)
def test_a_fit_survives_pickling_and_shows_in_a_notebook(fit):
    original = fit(pd.DataFrame(counts(10), columns=["<b>", *NAMES[1:]]))
    assert pp.compare(pickle.loads(pickle.dumps(original)), original).ok
    assert "<b>" not in original._repr_html_()


def test_printing_is_cut_to_a_screenful():
    text = str(pp.prcomp(np.random.default_rng(0).normal(size=(60, 900))))
    assert len(text.splitlines()) < 45
    assert "880 more rows" in text


@pytest.mark.parametrize("fit", FITS)
def test_na_action(fit):
    frame = pd.DataFrame(counts(12), [f"s{i}" for i in range(12)], NAMES).astype("Float64")
    frame.loc["s3", "b"] = pd.NA
    with pytest.raises(pp.InputError, match=r"1 missing cell, in 1 column: 'b'.*na_action='omit'"):
        fit(frame)
    complete = fit(frame.dropna())
    pd.testing.assert_frame_equal(fit(frame, na_action="omit").scores, complete.scores)
    excluded = fit(frame, na_action="exclude")
    pd.testing.assert_frame_equal(excluded.scores, complete.scores.reindex(frame.index))
    assert excluded.n_obs == 11
    assert pp.compare(excluded, complete).ok
    assert pp.compare(excluded, pp.PCAResult(sdev=excluded.sdev, scores=excluded.scores)).ok


@pytest.mark.parametrize("shape", [(20, 4), (50_000, 30), (40, 3000)])
@pytest.mark.parametrize(("cell", "message"), [(np.nan, "missing"), (-np.inf, "infinite")])
@pytest.mark.parametrize("center", [True, False])
def test_one_bad_cell_is_named_on_every_path(shape, cell, message, center):
    x = np.random.default_rng(0).normal(size=shape)
    x[shape[0] // 2 + 1, 2] = cell
    with pytest.raises(pp.InputError, match=f"1 {message} cell, in 1 column: '2'"):
        pp.prcomp(x, center=center)


@pytest.mark.parametrize("shape", [(21, 4), (50_001, 30), (41, 3000)])
@pytest.mark.parametrize("level", [0.0, 0.1, 1e9 / 3])
def test_a_constant_column_cannot_be_scaled(shape, level):
    x = np.random.default_rng(0).normal(size=shape)
    x[:, 2] = level
    for fit in (pp.prcomp, pp.eigen_pca)[: 1 if shape[1] > 100 else 2]:
        with pytest.raises(pp.InputError, match=r"1 constant column.*'2'.*--drop-constant"):
            fit(x, scale=True)


def test_reconstruction_loses_the_dropped_variance():
    x = counts(50)
    fit = pp.prcomp(x)
    assert ((fit.reconstruct(2) - x) ** 2).to_numpy().sum() / 49 == pytest.approx(fit.variances.iloc[2:].sum())


def test_a_named_centre_is_matched_by_name():
    frame = pd.DataFrame(counts(20), columns=NAMES)
    assert pp.compare(
        pp.prcomp(frame, center=frame.mean()[::-1], scale=frame.std()[::-1]), pp.prcomp(frame, scale=True)
    ).ok


def test_numbered_columns_are_matched_too():
    frame = pd.DataFrame(counts(20))
    fit = pp.prcomp(frame)
    assert_allclose(fit.predict(frame[[4, 2, 0, 1, 3]]), fit.x, atol=1e-12)
    assert pp.compare(pp.prcomp(frame, center=frame.mean()[[4, 2, 0, 1, 3]]), fit).ok


def test_scaling_a_long_column_of_repeated_values():
    x = np.tile([[0.0, 0.1], [0, 0.1], [1, 0.3]], (100_000, 1))
    exact = np.array([1, 0.3 - 0.1]) * np.sqrt(2 / 9 * 300_000 / 299_999)
    assert_allclose(pp.scale(x).attrs["scaled:scale"], exact, rtol=3e-14)


def test_one_row():
    assert list(pp.prcomp([[1.0, 2.0]]).sdev) == [0]


X = counts(6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pp.prcomp(X, scale_=True), "Write scale="),
        (lambda: pp.prcomp(X, **{"rank.": 2}), "Write rank="),
        (lambda: pp.prcomp(X, n_components=2), "Write rank="),
        (lambda: pp.princomp(X, scale=True), "Its options are 'cor'"),
        (lambda: pp.prcomp(X, scale="TRUE"), "True, False or 5 numbers"),
        (lambda: pp.prcomp(X, center=[1, 2]), "True, False or 5 numbers"),
        (lambda: pp.prcomp(X, scale=[1, 1, 0, 1, 1]), "zero"),
        (lambda: pp.prcomp(X, rank=0), "at least 1"),
        (lambda: pp.prcomp(X, rank=0.9), "whole number"),
        (lambda: pp.prcomp(X, tol=-1), "tol"),
        (lambda: pp.prcomp(X, na_action="drop"), "'fail', 'omit' and 'exclude'"),
        (lambda: pp.prcomp("iris.csv"), "read_table"),
        (lambda: pp.prcomp(None), "dimensions"),
        (lambda: pp.prcomp(X * 1j), "real numbers"),
        (lambda: pp.prcomp([[1, 2], [3]]), "rectangular"),
        (lambda: pp.prcomp(np.empty((0, 3))), "no rows"),
        (lambda: pp.prcomp(pd.DataFrame()), "no columns"),
        (lambda: pp.prcomp(np.ma.masked_greater(X, 30)), "missing"),
        (lambda: pp.prcomp(pd.DataFrame({"a": [1, 2], "Species": ["1", "2"]})), "not numeric: 'Species'"),
        (lambda: pp.prcomp(pd.DataFrame({"a": [1, 2], "f": pd.Categorical([1, 2])})), "not numeric: 'f'"),
        (lambda: pp.prcomp(pl.DataFrame({"a": [1, 2], "Species": ["x", "y"]})), "not numeric: 'Species'"),
        (lambda: pp.prcomp(pl.DataFrame({"a": [1, 2, None]})), "missing"),
        (lambda: pp.prcomp([[1, np.nan], [np.nan, 2]], na_action="omit"), "No row is complete"),
        (lambda: pp.prcomp(X).predict(X[:, :3]), "3 columns"),
        (lambda: pp.prcomp(unconsolidated(X)).predict(unconsolidated(X)[["a"]]), "lacks 4 columns"),
        (lambda: pp.prcomp(X, rank=2).reconstruct(3), "kept 2"),
        (lambda: pp.princomp(X.T), "Use prcomp"),
        (lambda: pp.princomp(), "covmat"),
        (lambda: pp.princomp(covmat=[[1, 2], [2, 1]]), "non-negative definite"),
        (lambda: pp.eigen([[1, 2], [3, 4]]), "symmetric"),
        (lambda: pp.eigen([[1e16, 0, 0], [0, 1, 5], [0, 0, 1]]), "symmetric"),
        (lambda: pp.prcomp(X, center=[1, [2, 3], 4]), "5 numbers"),
        (lambda: pp.prcomp(pd.DataFrame({"a": [1, pd.NA, 3], "b": [1, 2, 4]})), "missing"),
        (lambda: pp.RRandom(1).sample(5, 3, replace="no"), "True or False"),
        (lambda: pp.eigen(X), "square"),
        (lambda: pp.eigen_pca(X[:1]), "at least 2 rows"),
        (lambda: pp.eigen_pca(np.zeros((3, 200_000))), "200,000 × 200,000 covariance matrix takes 320 GB.*prcomp"),
        (lambda: pp.cov(np.zeros((3, 200_000))), "320 GB"),
        (lambda: pp.cov([[1, np.nan], [2, 3]], use="all.obs"), "no missing"),
        (lambda: pp.cor(X, use="rows"), "pairwise.complete.obs"),
        (lambda: pp.RRandom(2**31), "seeds"),
        (lambda: pp.RRandom(1).sample(3, 4), "replace=True"),
        (lambda: pp.RRandom(1).rnorm(3, sd=-1), "negative"),
        (lambda: pp.matrix(range(7), ncol=3), "do not fill"),
    ],
)
def test_bad_input_gets_cause_and_remedy(call, message):
    with pytest.raises(pp.PcaparityError, match=message) as raised:
        call()
    assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize(
    "code", ["import pcaparity", "from pcaparity.cli import app; app(['--help'], standalone_mode=False)"]
)
def test_starting_loads_neither_pandas_nor_scipy(code):
    probe = f"{code}\nimport sys; sys.exit(bool({{'pandas', 'scipy'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode == 0


def test_every_public_name_loads():
    for name in pp.__all__:
        assert getattr(pp, name).__doc__, name


def test_a_result_answers_to_rs_name_for_the_loadings():
    assert pp.PCAResult(components=[[0.6, 0.8]]).rotation["PC1"].tolist() == [0.6, 0.8]


def test_how_negative_an_eigenvalue_of_covmat_may_be():
    eps = np.finfo(float).eps
    assert pp.princomp(covmat=np.diag([1, -8 * eps])).sdev.iloc[1] == 0
    with pytest.raises(pp.InputError, match="non-negative definite"):
        pp.princomp(covmat=np.diag([1, -10 * eps]))


def test_how_asymmetric_a_matrix_may_be():
    eps = np.finfo(float).eps
    assert pp.eigen([[1, 90 * eps], [0, 1]]).values.tolist() == [1, 1]
    with pytest.raises(pp.InputError, match="symmetric"):
        pp.eigen([[1, 110 * eps], [0, 1]])
