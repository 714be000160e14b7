"""Seeded tables that cost careless arithmetic its digits, and the accuracy promised on them."""

import numpy as np
from numpy.testing import assert_allclose
from spectra import with_sdev


def hard_table(kind, n, p):
    rng = np.random.default_rng(list(HARD).index(kind))
    return HARD[kind](rng, n, p, min(n - 1, p))


def duplicated(rng, n, p, k):
    x = rng.normal(size=(n, p)) + 3
    x[:, 1], x[:, 3], x[2] = x[:, 0], x[:, 2] - 2 * x[:, 4], x[1]
    return x


HARD = {
    "plain": lambda rng, n, p, k: rng.normal(size=(n, p)),
    "means of 1e9": lambda rng, n, p, k: rng.normal(size=(n, p)) + 1e9 * rng.normal(size=p),
    "drifting means": lambda rng, n, p, k: rng.normal(size=(n, p)) + np.linspace(0, 1e9, n)[:, None],
    "first row far out": lambda rng, n, p, k: rng.normal(size=(n, p)) + 1e8 * (np.arange(n) == 0)[:, None],
    "duplicates": duplicated,
    "duplicates at 1e9": lambda *a: duplicated(*a) + 1e9,
    "mixed units": lambda rng, n, p, k: duplicated(rng, n, p, k) * 10 ** rng.uniform(-8, 8, p),
    "few levels": lambda rng, n, p, k: (rng.random((n, p)) + np.eye(n, 1) > 0.7) * (1 - np.eye(n, 1, -1)) / 3,
    "near 1e-170": lambda *a: duplicated(*a) * 1e-170,
    "near 1e160": lambda *a: duplicated(*a) * 1e160,
    "both extremes": lambda rng, n, p, k: rng.normal(size=(n, p)) * np.resize([1e-170, 1, 1e160], p),
    **{
        f"condition 1e{c}": lambda rng, n, p, k, c=c: with_sdev(rng, n, p, np.logspace(0, -c, k))
        for c in (1.4, 2, 3, 6, 9, 12)
    },
}


def extended_sdev(x, scale):
    """gesdd's values for the matrix centred in extended precision: within a few ε·σ₁ of the exact ones."""
    z = x.astype(np.longdouble)
    for _ in range(2):
        z -= z.mean(axis=0)
    z /= np.sqrt((z * z).sum(axis=0) / (len(x) - 1)) if scale else 1
    return np.linalg.svd(z.astype(float), compute_uv=False) / np.sqrt(len(x) - 1)


def assert_accurate(fit, exact):
    assert (np.abs(fit.sdev - exact) <= 1e-11 * exact + 1e-13 * exact[0]).all()
    rotation = fit.rotation.to_numpy()
    assert_allclose(rotation.T @ rotation, np.eye(len(exact)), rtol=0, atol=1e-10)
