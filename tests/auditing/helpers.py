"""Tables and results that the audit's tests share."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

import pcaparity as pp


def table(n=60, p=5, seed=0):
    """Positive, correlated and in mixed units, with names."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, 3)) * [1.0, 0.7, 0.4] @ rng.normal(size=(3, p))
    values = np.exp(0.3 * (signal + 0.6 * rng.normal(size=(n, p))) + rng.uniform(0, 3, p))
    return pd.DataFrame(values, index=[f"s{i}" for i in range(n)], columns=[f"g{j}" for j in range(p)])


def counts(n=24, p=300, seed=0):
    """Sequencing counts: samples of varied depth in rows, in three groups."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(3, 1.5, p) + 0.6 * rng.normal(size=(3, p))[np.arange(n) % 3] + 0.3 * rng.normal(size=(n, p))
    values = rng.poisson(np.exp(logs + 0.4 * rng.normal(size=(n, 1)))).astype(float)
    return pd.DataFrame(values, index=[f"s{i}" for i in range(n)], columns=[f"g{j}" for j in range(p)])


def to_total(x, total=1.0):
    return x.div(x.sum(axis=1), axis=0) * total


def by_size_factors(x):
    logs = np.log(x.loc[:, (x > 0).all()])
    return x.div(np.exp((logs - logs.mean()).median(axis=1)), axis=0)


def tmm_sizes(x):
    """Robinson and Oshlack's formula, in pandas. conventions/test_pipelines.py has edgeR's own numbers."""
    shares = to_total(x)
    quartiles = shares.loc[:, x.any()].quantile(0.75, axis=1)
    reference = (quartiles - quartiles.mean()).abs().idxmin()
    shares = shares.where((x > 0) & (x.loc[reference] > 0))
    ratios, abundances = np.log2(shares / shares.loc[reference]), np.log2(shares) + np.log2(shares.loc[reference])
    weights, n = 1 / ((1 - shares) / x + ((1 - shares) / x).loc[reference]), shares.count(axis=1)
    for values, trim in ((ratios, 0.3), (abundances, 0.05)):
        ranks, cut = values.rank(axis=1), np.floor(n * trim)
        weights = weights.where(ranks.ge(cut + 1, axis=0) & ranks.le(n - cut, axis=0))
    logs = ((ratios * weights).sum(axis=1) / weights.sum(axis=1)).fillna(0)
    return x.sum(axis=1) * 2 ** (logs - logs.mean())


def residuals_on(x, covariates):
    covariates = pd.DataFrame(covariates).to_numpy(float)
    return x - LinearRegression().fit(covariates, x).predict(covariates)


def gappy(x, cells=6, seed=0):
    rng, x = np.random.default_rng(seed), x.copy()
    for row in rng.choice(np.arange(1, len(x)), cells, replace=False):
        x.iloc[row, rng.integers(1, x.shape[1] - 1)] = np.nan
    return x


def z(x, ddof=1):
    return (x - x.mean()) / x.std(ddof=ddof)


def pca(x, *parts, k=None, center=True, bare=False, decimals=None):
    """By NumPy's SVD, as a result that says nothing of its origin."""
    x = pd.DataFrame(x)
    u, d, vt = np.linalg.svd(x - x.mean() if center else x, full_matrices=False)
    held = {
        "variances": d[:k] ** 2 / (len(x) - 1),
        "loadings": pd.DataFrame(vt[:k].T, index=None if bare else x.columns),
        "scores": pd.DataFrame((u * d)[:, :k], index=None if bare else x.index),
    }
    held = {part: held[part] if decimals is None else held[part].round(decimals) for part in parts or held}
    return pp.PCAResult(**held, decimals=decimals)


def by_eigh(moments, scored=None, order=slice(None, None, -1)):
    values, vectors = np.linalg.eigh(moments)
    scores = None if scored is None else scored @ vectors[:, order]
    return pp.PCAResult(variances=values[order], loadings=vectors[:, order], scores=scores)


def of_sklearn(model, x):
    scores = model.fit_transform(np.asarray(x))
    return pp.PCAResult(variances=model.explained_variance_, components=model.components_, scores=scores)


def causes(audit):
    return {cause.id for cause in audit.causes} - {"sign"}


def text(audit, cause_id):
    return next(str(cause) for cause in audit.causes if cause.id == cause_id)
