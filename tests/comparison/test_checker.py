"""Tests of the checker itself: no false alarm on right pairs, and every planted error caught."""

from functools import cache

import numpy as np
import pytest
from spectra import by_eigh, by_svd, changed, first, with_sdev

import pcaparity as pp

KINDS = ["tall", "wide", "square", "tied", "nearly tied", "rank-deficient", "large means", "mixed units", "graded"]


def table(kind, seed):
    rng = np.random.default_rng([KINDS.index(kind), seed])
    p = int(rng.integers(3, 13))
    n = {"wide": p + 1, "square": p}.get(kind, int(p * 10 ** rng.uniform(0.4, 2)))
    p = int(rng.integers(n + 1, 60)) if kind == "wide" else p
    sdev = np.sort(rng.uniform(0.2, 1, min(n - 1, p)))[::-1]
    twin = rng.integers(len(sdev) - 1)
    if kind == "tied":
        sdev[twin : twin + rng.integers(2, 5)] = sdev[twin]
    elif kind == "nearly tied":
        sdev[twin + 1] = sdev[twin] * (1 - 10 ** rng.uniform(-15, -3))
    elif kind == "rank-deficient":
        sdev = sdev[: twin + 1]
    elif kind == "graded":
        sdev = np.logspace(0, -rng.uniform(1, 14), len(sdev))
    x = with_sdev(rng, n, p, sdev)
    if kind == "large means":
        x += rng.normal(size=p) * 10 ** rng.uniform(2, 9)
    elif kind == "mixed units":
        x = (x + rng.normal(size=p)) * 10 ** rng.uniform(-5, 5, p)
    return x * 10 ** rng.uniform(-12, 12), kind not in ("tied", "nearly tied") and bool(seed % 2)


@pytest.mark.parametrize("kind", KINDS)
def test_right_pairs_raise_no_alarm(kind):
    """9 kinds × 80 tables × 4 pairs = 2,880 pairs."""
    for seed in range(80):
        x, scale = table(kind, seed)
        ours, svd = pp.prcomp(x, scale=scale), by_svd(x, scale=scale)
        pairs = [
            (ours, svd),
            (ours, by_eigh(x, scale=scale)),
            (pp.eigen_pca(x, scale=scale), svd),
            (pp.eigen_pca(x, scale=scale), by_eigh(x, scale=scale)),
        ]
        for a, b in pairs:
            comparison = pp.compare(a, b)
            assert comparison.ok, (seed, comparison)
            # The margin: right answers use a small part of what they are allowed.
            assert max(cell.excess for cell in comparison.worst.values()) < 0.6, (seed, comparison)


@pytest.mark.parametrize("kind", KINDS)
def test_right_pairs_stay_right_when_one_is_cut_or_rounded(kind):
    for seed in range(30):
        x, scale = table(kind, seed)
        whole, other = pp.prcomp(x, scale=scale), by_eigh(x, scale=scale)
        cut = first(other, 1 + seed % 3)
        assert pp.compare(whole, cut).ok, seed
        assert pp.compare(cut, whole).ok, seed
        steps = {name: np.abs(getattr(cut, name).to_numpy()).max() * 1e-4 for name in ("sdev", "loadings", "scores")}
        rounded = changed(cut, **{name: lambda v, s=step: np.round(v / s) * s for name, step in steps.items()})
        comparison = pp.compare(whole, rounded.replace(rounding={name: step / 2 for name, step in steps.items()}))
        assert comparison.ok, (seed, comparison)


@pytest.mark.parametrize("kind", ["tall", "wide", "tied", "nearly tied", "rank-deficient", "mixed units"])
@pytest.mark.parametrize("route", [by_svd, by_eigh])
def test_single_precision_is_judged_as_single_precision(kind, route):
    for seed in range(25):
        x, scale = table(kind, seed)
        x /= np.abs(x).max()
        single = route(x.astype("float32"), scale=scale)
        assert pp.compare(pp.prcomp(x, scale=scale), single).ok, seed
        assert not pp.compare(pp.prcomp(x, scale=scale), single.replace(precision="float64")).ok, seed


def negate_a_cell(v, seed):
    column = seed % min(v.shape[1], 2)
    v[np.argsort(np.abs(v[:, column]))[len(v) // 2], column] *= -1
    return v


def with_nan(v, seed):
    v.flat[seed % v.size] = np.nan
    return v


def turned(v, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    v[:, :2] = v[:, :2] @ [[cos, -sin], [sin, cos]]
    return v


def swapped(v):
    v[..., [0, 1]] = v[..., [1, 0]]
    return v


def flip_first(v):
    v[:, 0] *= -1
    return v


ERRORS = {
    "a negated loading": lambda r, seed: changed(r, loadings=lambda v: negate_a_cell(v, seed)),
    "a negated score": lambda r, seed: changed(r, scores=lambda v: negate_a_cell(v, seed)),
    "scores flipped alone": lambda r, seed: changed(r, scores=flip_first),
    "divisor n": lambda r, seed: changed(r, sdev=lambda v: v * np.sqrt(1 - 1 / r.n_obs)),
    "a negative sdev": lambda r, seed: changed(r, sdev=lambda v: -v),
    "NaN in sdev": lambda r, seed: changed(r, sdev=lambda v: with_nan(v, seed % 2)),
    "NaN in loadings": lambda r, seed: changed(r, loadings=lambda v: with_nan(v, seed % 2)),
    "NaN in scores": lambda r, seed: changed(r, scores=lambda v: with_nan(v, seed % 2)),
    "one vector twice": lambda r, seed: changed(r, loadings=lambda v: v[:, [0, 0, *range(2, v.shape[1])]]),
    "longer loadings": lambda r, seed: changed(r, loadings=lambda v: v * 1.01),
}
ERRORS_WITHOUT_TIES = {
    "swapped components": lambda r, seed: changed(r, sdev=swapped, loadings=swapped, scores=swapped),
    "swapped vectors": lambda r, seed: changed(r, loadings=swapped, scores=swapped),
    "variances off by 1e-9": lambda r, seed: changed(r, sdev=lambda v: v * np.sqrt(1 + 1e-9)),
    "vectors turned by 1e-7": lambda r, seed: changed(
        r, loadings=lambda v: turned(v, 1e-7), scores=lambda v: turned(v, 1e-7)
    ),
}


@cache
def right_pairs(kind):
    tables = (table(kind, seed) for seed in range(12))
    routes = [by_svd, by_svd, by_eigh, by_eigh] * 3
    return [(pp.prcomp(x, scale=s), route(x, scale=s)) for (x, s), route in zip(tables, routes, strict=True)]


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("kind", ["tall", "wide", "square", "tied", "nearly tied", "large means"])
def test_planted_errors_are_caught(kind, error):
    for seed, (ours, right) in enumerate(right_pairs(kind)):
        wrong = ERRORS[error](right, seed)
        assert pp.compare(ours, wrong).verdict == "different", seed
        assert pp.compare(wrong, ours).verdict == "different", seed


@pytest.mark.parametrize("error", ERRORS_WITHOUT_TIES)
@pytest.mark.parametrize("kind", ["tall", "wide", "square"])
def test_small_errors_are_caught_on_well_conditioned_data(kind, error):
    for seed, (ours, right) in enumerate(right_pairs(kind)):
        assert pp.compare(ours, ERRORS_WITHOUT_TIES[error](right, seed)).verdict == "different", seed


@pytest.mark.parametrize("huge", [1e7, 1e9, 1e11])
@pytest.mark.parametrize(("route", "verdict"), [("svd", "different"), (None, "inconclusive")])
def test_a_huge_column_hides_no_wrong_late_component(huge, route, verdict):
    x = np.random.default_rng(1).normal(size=(60, 5)) * [huge, 40, 20, 10, 5]
    right = by_svd(x, route=route)
    order = [0, 1, 3, 2, 4]
    for wrong in (
        changed(right, loadings=lambda v: v[:, order], scores=lambda v: v[:, order]),
        changed(right, sdev=lambda v: v * [1, 1, 1, 1.5, 1]),
        changed(right, scores=lambda v: v * [1, 1, 1, -1, 1]),
    ):
        assert pp.compare(pp.prcomp(x), wrong).verdict in (verdict, "different")
    assert len(pp.compare(pp.prcomp(x), right).verified) == 5


@pytest.mark.parametrize("unit", [1e-170, 1e-12, 1e12, 1e160])
def test_units_change_no_verdict(unit):
    x = with_sdev(np.random.default_rng(2), 30, 5, [3, 2, 2, 1]) + 10
    for wrong in (lambda r: r, lambda r: changed(r, sdev=lambda v: v * (1 + 1e-9))):
        plain, scaled = (pp.compare(pp.prcomp(x * u), wrong(pp.eigen_pca(x * u).result)) for u in (1, unit))
        assert (plain.verdict, plain.verified, plain.ties) == (scaled.verdict, scaled.verified, scaled.ties)
