"""Every path to the SVD gives the exact answer to the stated accuracy, and R's signs."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hard_tables import HARD, assert_accurate, extended_sdev, hard_table
from numpy.testing import assert_allclose
from signs import assert_same_signs, in_r
from spectra import by_svd
from threadpoolctl import threadpool_info, threadpool_limits

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases
from pcaparity.numerics import blocks, factor, svd
from pcaparity.numerics.signs import takes_qr_first
from pcaparity.numerics.summary import Summary
from pcaparity.records.record import Question


def merged(matrix, *options):
    """As a stream or Dask does it: a summary for each of several uneven blocks."""
    x = matrix[: matrix.shape[0]]
    parts = [part for part in np.split(x, [1, 3, len(x) // 2 + 3]) if len(part)]
    return svd.from_summary(reduce(Summary.merge, map(factor.summarise, parts)), *options)


PATHS = {"direct": svd.direct, "tall": svd.tall, "householder": svd.tall, "merged": merged, "wide": svd.wide}


def applies(path, n, p):
    return path == "direct" or (takes_qr_first(p, n) if path == "wide" else takes_qr_first(n, p))


@pytest.fixture(params=PATHS)
def path(request, monkeypatch):
    """Make prcomp take one path, in blocks small enough that small tables have several."""
    monkeypatch.setattr("pcaparity.stats.prcomp.decompose", PATHS[request.param])
    monkeypatch.setattr(blocks, "block_rows", lambda columns: 7)
    if request.param == "householder":
        monkeypatch.setattr(factor, "gram", lambda *_: None)
    return request.param


@cache
def exact_sdev(kind, n, p, center, scale):
    with mpmath.workdps(50):
        columns = [[mpmath.mpf(cell) for cell in column] for column in hard_table(kind, n, p).T]
        if center:
            columns = [[cell - mean for cell in c] for c in columns for mean in [mpmath.fsum(c) / n]]
        if scale:
            columns = [[cell / sd for cell in c] for c in columns for sd in [mpmath.norm(c) / mpmath.sqrt(n - 1)]]
        z = mpmath.matrix(columns)
        values = mpmath.eigsy(z * z.T if p < n else z.T * z, eigvals_only=True)
        return np.sort([float(mpmath.sqrt(abs(value) / (n - 1))) for value in values])[::-1]


@pytest.mark.parametrize("kind", HARD)
def test_fifty_digit_arithmetic_referees(path, kind):
    for n, p in (shape for shape in [(60, 6), (7, 40)] if applies(path, *shape)):
        x = hard_table(kind, n, p)
        for center, scale in [(True, False), (True, True), (False, False)]:
            fit = pp.prcomp(x, center=center, scale=scale)
            assert_accurate(fit, exact_sdev(kind, n, p, center, scale))
            rebuilt = np.abs(fit.reconstruct().to_numpy() - x)
            assert (rebuilt <= 1e-12 * np.abs(x).max(axis=0 if scale else None)).all()


def test_the_seeded_suite_passes_on_every_path(path):
    records = [case.records["prcomp"] for case in recorded_cases().values() if "prcomp" in case.records]
    fitting = [r for r in records if applies(path, r.result.n_obs, len(r.result.loadings))]
    assert len(fitting) >= (2 if path == "wide" else 20)
    for record in fitting:
        comparison = pp.compare(pp.prcomp(record.question.data, **record.question.options), record.result)
        assert comparison.ok, comparison


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("shape", [(20_000, 40), (70, 4000)])
def test_large_tables_on_the_default_path(kind, shape):
    x = hard_table(kind, *shape)
    for scale in (False, True):
        assert_accurate(pp.prcomp(x, scale=scale), extended_sdev(x, scale))


SIGNED = ["plain", "means of 1e9", "condition 1e3", "condition 1e9"]


@pytest.mark.parametrize("kind", [*SIGNED, "drifting means"])
@pytest.mark.parametrize("shape", [(30_000, 12), (6000, 25), (45, 25)])
def test_tall_data_has_r_s_signs(r, kind, shape):
    x = hard_table(kind, *shape)
    for center, scale in [(True, False), (True, True), (False, False)]:
        assert_same_signs(pp.prcomp(x, center=center, scale=scale), in_r(r, center=center, scale=scale), x)


@pytest.mark.parametrize("kind", SIGNED)
@pytest.mark.parametrize("shape", [(3000, 90), (366, 200), (365, 200)])
def test_broader_data_has_the_signs_of_lapack(kind, shape):
    """Here R's own builds differ on a few signs, so the reference is the routine that R calls."""
    x = hard_table(kind, *shape)
    assert not pp.compare(pp.prcomp(x), by_svd(x)).flipped


@pytest.mark.parametrize("n", [21, 40_001])
def test_a_first_cell_that_equals_its_mean_has_r_s_sign(r, n):
    for seed in range(12):
        half = np.random.default_rng(seed).integers(-50, 50, (n // 2, 3))
        x = np.vstack([[0, *half[0, 1:]], half, -np.column_stack([half[:, 0], half[::-1, 1:]])])
        x = x + np.array([seed % 2, 70.0, 70.0])
        assert not pp.compare(pp.prcomp(x), Question("prcomp", x).ask(r).result).flipped


def thread_settings():
    return {library["filepath"]: library["num_threads"] for library in threadpool_info()}


def test_threads_share_the_blas_limit_and_give_it_back():
    x = np.random.default_rng(0).normal(size=(40_000, 20))
    with threadpool_limits(2):
        expected, before = pp.prcomp(x), thread_settings()
        with ThreadPoolExecutor(6) as pool:
            fits = list(pool.map(pp.prcomp, [x] * 18))
        with pytest.raises(pp.InputError):
            pp.prcomp(np.where(x > 4, np.nan, x))
        assert thread_settings() == before
    for fit in fits:
        assert_allclose(fit.x, expected.x, atol=1e-11)


def test_the_blas_limit_is_given_back_in_a_new_process():
    """There no thread has claimed threadpoolctl yet, and the last one out is seldom the first one in."""
    code = (
        "import numpy, scipy.linalg, pcaparity, threadpoolctl, concurrent.futures as futures\n"
        "threads = lambda: {lib['filepath']: lib['num_threads'] for lib in threadpoolctl.threadpool_info()}\n"
        "x, before = numpy.random.default_rng(0).normal(size=(30_000, 20)), threads()\n"
        "list(futures.ThreadPoolExecutor(4).map(pcaparity.prcomp, [x] * 16))\n"
        "assert threads() == before"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_null_vector_of_two_distant_groups_is_orthogonal():
    rng = np.random.default_rng(0)
    x = np.resize([-1.0, 1.0], (500, 1)) * rng.normal(size=3000) + 0.045 * rng.normal(size=(500, 3000))
    assert_accurate(pp.prcomp(x), extended_sdev(x, False))


def mapped(x, folder):
    np.save(folder / "x.npy", x)
    return np.load(folder / "x.npy", mmap_mode="r")


FORMS = {
    "array": lambda x, folder: x,
    "float32": lambda x, folder: x.astype("float32"),
    "mixed frame": lambda x, folder: pd.DataFrame(x).astype({0: "float32"}),
    "frame of separate columns": lambda x, folder: pd.DataFrame(dict(enumerate(x.T.copy())), copy=False),
    "masked": lambda x, folder: np.ma.masked_array(x, False),
    "sparse by columns": lambda x, folder: scipy.sparse.csc_array(x * (x > 0)),
    "memory map": mapped,
    "sparse": lambda x, folder: scipy.sparse.csr_array(x * (x > 1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_tall_input_is_not_copied(form, tmp_path):
    x = np.random.default_rng(0).normal(size=(300_000, 30))
    given = FORMS[form](x, tmp_path)
    pp.prcomp(x[:9000])
    for na_action in ("fail", "omit"):
        with threadpool_limits(2):
            tracemalloc.start()
            pp.prcomp(given, scale=True, rank=1, na_action=na_action)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert peak < x.nbytes / 4
