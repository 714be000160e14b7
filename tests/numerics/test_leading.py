"""Both routes to the leading components are as accurate as a full SVD, on dense and on sparse tables."""

import numpy as np
import pytest
import scipy.sparse
from hard_tables import HARD, assert_accurate, extended_sdev, hard_table
from spectra import with_sdev

import pcaparity as pp
from pcaparity.numerics import cells, costs, lanczos, leading

FORMS = {
    "dense": np.asarray,
    "Fortran": np.asfortranarray,
    "csr": scipy.sparse.csr_array,
    "csc": scipy.sparse.csc_array,
}


@pytest.fixture(params=["Lanczos", "float32 Gram", "Gram and Lanczos", "Gram and eigh"])
def route(request, monkeypatch):
    """Make prcomp_irlba take one route, in strips small enough that small tables have several."""

    def steps(*routes):
        return lambda plan, k: 5000 * (request.param in routes and plan._can_iterate(k))

    monkeypatch.setattr(costs.Plan, "prefers_full", lambda *_: False)
    monkeypatch.setattr(costs.Plan, "steps_on_table", steps("Lanczos"))
    monkeypatch.setattr(costs.Plan, "steps_on_gram", steps("float32 Gram", "Gram and Lanczos"))
    monkeypatch.setattr(costs.Plan, "_float32_saving", lambda *_: request.param == "float32 Gram")
    monkeypatch.setattr(costs, "_GRAM_CELLS", 10_000)
    monkeypatch.setattr(cells, "_DENSE_STRIP_CELLS", 10_000)
    monkeypatch.setattr(cells, "_SPARSE_STRIP_CELLS", 10_000)
    return request.param


def is_one_tie(sdev):
    """Then any vectors within the tie are right, and a comparison is inconclusive."""
    return np.ptp(sdev) < 1e-13


def assert_same_as_prcomp(x, form, k, **options):
    fit, full = pp.prcomp_irlba(FORMS[form](x), k, **options), pp.prcomp(x, rank=k, **options)
    assert_accurate(fit, full.sdev.to_numpy()[:k])
    comparison = pp.compare(fit, full)
    assert comparison.ok or is_one_tie(full.sdev[: k + 1]), comparison
    assert fit.proportions.to_numpy() == pytest.approx(full.proportions.to_numpy()[:k], abs=1e-12)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("shape", [(300, 130), (130, 300)])
def test_hard_tables(route, kind, shape):
    x = hard_table(kind, *shape)
    forms = ("dense", "csr") if route in ("Lanczos", "float32 Gram") else ("csc", "Fortran")
    for scale, form in zip((False, True), forms, strict=True):
        fit = pp.prcomp_irlba(FORMS[form](x), 6, scale=scale)
        assert_accurate(fit, extended_sdev(x, scale)[:6])
        comparison = pp.compare(fit, pp.prcomp(x, scale=scale, rank=6))
        assert comparison.ok, comparison


SPECTRA = {
    "graded": np.logspace(0, -11, 12),
    "one far above the rest": [1e7, *np.linspace(2, 1, 100)],
    "nine copies": [5, *[3] * 9, *np.linspace(2, 1, 100)],
    "nine near-copies": [5, *(3 + 1e-10 * np.arange(9))[::-1], *np.linspace(2, 1, 100)],
    "copies and nothing else": [*[3] * 9, *[2] * 50],
    "copies past the last": [5, 4, *[3] * 30, *np.linspace(2, 1, 100)],
    "all equal": np.ones(199),
    "fewer than asked for": [3, 2, 1],
}


@pytest.mark.parametrize("kind", SPECTRA)
@pytest.mark.parametrize("shape", [(320, 240), (240, 320)])
def test_spectra_that_mislead_an_iteration(route, kind, shape):
    x = with_sdev(np.random.default_rng(1), *shape, SPECTRA[kind])
    assert_same_as_prcomp(x, "dense", 12)


def counts(n, p, seed=0):
    """Mostly zeros, beside a column with a large mean, one with a single zero, and one that is nearly always set."""
    rng = np.random.default_rng(seed)
    x = np.log1p(rng.poisson(np.exp(rng.normal(size=(n, 4)) @ rng.normal(size=(4, p)) / 3 - 1.5)))
    x[:, 3] += 1e8
    x[1:, 5] += 30
    x[:, 7] += 3
    return x


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(400, 150), (150, 400)])
def test_every_centre_and_scale(route, form, shape):
    x = counts(*shape)
    near, units = x[:40].mean(axis=0), np.linspace(-2, 3.1, shape[1])
    for center, scale in [(True, False), (True, True), (False, False), (False, True), (near, units), (near, True)]:
        assert_same_as_prcomp(x, form, 5, center=center, scale=scale)


@pytest.mark.parametrize("shape", [(30, 20), (20, 30), (20, 20), (1, 4), (4, 1), (2, 2)])
def test_all_or_nearly_all_components(route, shape):
    x = np.random.default_rng(0).normal(size=shape)
    for k in {min(shape), max(1, min(shape) - 1)}:
        for form in ("dense", "csr"):
            assert_accurate(pp.prcomp_irlba(FORMS[form](x), k), pp.prcomp(x).sdev.to_numpy()[:k])


@pytest.mark.parametrize("form", ["dense", "csr"])
@pytest.mark.parametrize("level", [0.0, 0.1])
def test_a_constant_table_has_no_variance(route, form, level):
    fit = pp.prcomp_irlba(FORMS[form](np.full((200, 150), level)), 4)
    assert_accurate(fit, np.zeros(4))
    assert fit.totalvar == 0
    with pytest.raises(pp.InputError, match="150 constant columns"):
        pp.prcomp_irlba(FORMS[form](np.full((200, 150), level)), scale=True)


def spied(monkeypatch, name):
    """A list that gains an entry for each call of this function of the leading route."""
    calls, function = [], getattr(leading, name)
    monkeypatch.setattr(leading, name, lambda *a, **k: calls.append(a) or function(*a, **k))
    return calls


@pytest.mark.parametrize("route", ["float32 Gram"], indirect=True)
def test_the_float32_matrix_is_enough_unless_its_check_fails(route, monkeypatch):
    grams, x = spied(monkeypatch, "_gram"), counts(900, 200)
    assert_same_as_prcomp(x, "dense", 20, scale=True)
    assert [call[2] for call in grams] == [np.float32]
    monkeypatch.setattr(leading, "_ROUGH_TOLERANCES", ())
    assert_same_as_prcomp(x, "dense", 20, scale=True)
    assert [call[2] for call in grams[1:]] == [np.float32, np.float64]


@pytest.mark.parametrize("route", ["Lanczos"], indirect=True)
def test_lanczos_alone_finds_copies_but_only_by_its_second_run(route, monkeypatch):
    grams = spied(monkeypatch, "_gram")
    x = with_sdev(np.random.default_rng(1), 320, 240, [*[2.02] * 9, *np.linspace(2, 1, 200)])
    assert_same_as_prcomp(x, "dense", 10)
    assert not grams
    monkeypatch.setattr(lanczos._Search, "misses_any", lambda *_: False)
    assert pp.prcomp_irlba(x, 10).sdev.iloc[8] < 2.01


def test_too_few_steps_never_give_an_unconverged_answer(monkeypatch):
    monkeypatch.setattr(costs.Plan, "steps_on_table", lambda *_: 12)
    monkeypatch.setattr(costs.Plan, "steps_on_gram", lambda *_: 12)
    assert_same_as_prcomp(counts(200, 300), "dense", 5)
    with pytest.raises(pp.InputError, match="too close together"):
        pp.prcomp_irlba(scipy.sparse.diags_array(np.linspace(1, 2, 300_000)), 2)
