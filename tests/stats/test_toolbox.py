"""varimax, promax, cmdscale, cov_wt and the variables' tables, on seeded cases against live R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

import pcaparity as pp


def table(seed, rows=40, width=7):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, width)) @ rng.normal(size=(width, width)) * rng.uniform(0.2, 9, width) + 30


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("function", "options"),
    [
        ("varimax", {}),
        ("varimax", {"normalize": False}),
        ("varimax", {"eps": 1e-12}),
        ("promax", {}),
        ("promax", {"m": 2.5}),
    ],
)
def test_rotations(r, function, options, seed):
    fit = pp.prcomp(table(seed, width=7 + 3 * seed), scale=seed % 2 == 0)
    loadings = (fit.loadings * fit.sdev).iloc[:, : 2 + seed % 4]
    call = f"{function}(x{''.join(f', {name} = {name}' for name in options)})"
    code = f"found <- {call}; list(loadings = unname(unclass(found$loadings)), rotmat = unname(found$rotmat))"
    expected, ours = r.run(code, x=loadings.to_numpy(), **options), getattr(pp, function)(loadings, **options)
    assert_allclose(ours.rotmat, expected["rotmat"], atol=1e-10)
    assert_allclose(ours.loadings, expected["loadings"], atol=1e-10 * fit.sdev.iloc[0])
    assert ours.loadings.index.equals(loadings.index)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("metric", "add"), [("euclidean", False), ("cityblock", False), ("cityblock", True)])
def test_cmdscale(r, metric, add, seed):
    d = pdist(table(seed, rows=15), metric)
    code = "found <- cmdscale(as.dist(d), 3, eig = TRUE, add = add, x.ret = TRUE); lapply(found, unname)"
    expected = r.run(code, d=squareform(d), add=add)
    for given in (d, squareform(d)):
        ours = pp.cmdscale(given, k=3, add=add)
        signs = np.sign(np.sum(ours.points.to_numpy() * expected["points"], axis=0))
        assert_allclose(ours.points * signs, expected["points"], atol=1e-10 * d.max())
        for name in ("eig", "x", "ac", "GOF"):
            assert_allclose(getattr(ours, name), expected[name], atol=1e-10 * np.abs(expected[name]).max())


def test_cmdscale_of_euclidean_distances_gives_the_scores(data):
    found = pp.cmdscale(pd.DataFrame(squareform(pdist(data)), data.index, data.index))
    assert pp.compare(found, pp.prcomp(data, rank=2)).ok
    assert found.points.index.equals(data.index)


def test_cmdscale_leaves_out_dimensions_that_are_not_there():
    with pytest.warns(UserWarning, match="of the first 11 eigenvalues"):
        assert pp.cmdscale(pdist(table(0, rows=12), "chebyshev"), k=11).points.shape[1] < 11


@pytest.mark.parametrize(
    ("d", "message"),
    [(table(0), "not the data itself"), (np.eye(3), "similarities"), ([1, np.nan, 2], "missing"), ([1.0], "k is 2")],
)
def test_cmdscale_refuses(d, message):
    with pytest.raises(pp.InputError, match=message):
        pp.cmdscale(d)


@pytest.mark.parametrize("method", ["unbiased", "ML"])
@pytest.mark.parametrize("center", [True, False, np.arange(7.0)])
def test_cov_wt(r, center, method):
    x, wt = table(1), np.random.default_rng(1).poisson(2, 40).astype(float)
    expected = r.run(
        "cov.wt(x, wt, cor = TRUE, center = center, method = method)", x=x, wt=wt, center=center, method=method
    )
    ours = pp.cov_wt(x, wt=wt, cor=True, center=center, method=method)
    for name in ("cov", "center", "wt", "cor"):
        assert_allclose(*np.broadcast_arrays(ours[name], expected[name]), rtol=1e-11)  # R has one 0 for no centre
    assert ours.n_obs == expected["n.obs"]


@pytest.mark.parametrize("cor", [False, True])
def test_a_weighted_pca(r, data, cor):
    wt = pd.Series(np.random.default_rng(0).uniform(size=len(data)), data.index)
    code = "fit <- suppressWarnings(princomp(x, covmat = cov.wt(x, wt), cor = cor)); lapply(fit[1:6], unname)"
    expected = r.run(code, x=data.to_numpy(), wt=wt.to_numpy(), cor=cor)
    ours = pp.princomp(data, covmat=pp.cov_wt(data, wt=wt[::-1]), cor=cor)
    assert_allclose(ours.sdev, expected["sdev"], rtol=1e-9)
    assert_allclose(ours.scores, expected["scores"], atol=1e-9)
    assert_allclose(pp.cov_wt(data).cov, pp.cov(data), rtol=1e-12)


@pytest.mark.parametrize("wt", [[1, 2], [1, -1, 1], [0, 0, 0], [1, np.nan, 1]])
def test_bad_weights_are_refused(wt):
    with pytest.raises(pp.InputError, match="weight"):
        pp.cov_wt(np.eye(3), wt=wt)


FITS = {
    "prcomp": lambda x, scale: pp.prcomp(x, scale=scale),
    "rank": lambda x, scale: pp.prcomp(x, scale=scale, rank=3),
    "irlba": lambda x, scale: pp.prcomp_irlba(x, 3, scale=scale),
    "princomp": lambda x, scale: pp.princomp(x, cor=scale),
    "eigen": lambda x, scale: pp.eigen_pca(x, scale=scale, rank=3),
    "estimator": lambda x, scale: pp.PrComp(3, scale=scale).fit(x).prcomp_,
}


@pytest.mark.parametrize("scale", [False, True])
def test_the_variables_tables_are_factominers(r_packages, scale):
    """factoextra's get_pca_var passes these on."""
    x = table(3)
    code = "lapply(FactoMineR::PCA(as.data.frame(x), scale.unit = scale, ncp = 3, graph = FALSE)$var, unname)"
    expected = r_packages.run(code, x=x, scale=scale)
    for make in FITS.values():
        fit = make(x, scale)
        signs = np.sign(np.sum(fit.loadings.to_numpy()[:, :3] * expected["coord"], axis=0))
        assert_allclose(fit.correlations.iloc[:, :3] * signs, expected["cor"], atol=1e-10)
        assert_allclose(fit.cos2.iloc[:, :3], expected["cos2"], atol=1e-10)
        assert_allclose(fit.contributions.iloc[:, :3], expected["contrib"], atol=1e-8)


@pytest.mark.parametrize("shape", [(5000, 12), (40, 900), (400, 300)])
@pytest.mark.parametrize("kind", ["prcomp", "rank", "irlba"])
def test_correlations_on_each_route(kind, shape):
    x = table(0, *shape)
    x[:, 1] = 0.1
    fit = FITS[kind](x, False)
    expected = pp.cor(np.hstack([fit.x.iloc[:, :3], x])).iloc[3:, :3]
    assert_allclose(fit.correlations.iloc[:, :3], expected, atol=1e-10)


@pytest.mark.parametrize("function", ["cov", "cor"])
def test_pairwise_moments_with_infinite_cells(r, function):
    x = table(0)
    x[0, :2], x[1, 2], x[5, 4] = (np.inf, np.nan), -np.inf, np.nan
    expected = r.run("suppressWarnings(match.fun(f)(x, use = 'pairwise'))", f=function, x=x)
    assert_allclose(getattr(pp, function)(x, use="pairwise"), expected, rtol=1e-12)
