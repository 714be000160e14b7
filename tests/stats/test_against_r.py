"""R's building blocks, its printing and its random stream, against live R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pcaparity as pp
from pcaparity.stats.names import make_names

USES = ["everything", "complete.obs", "na.or.complete", "pairwise.complete.obs"]


def awkward(seed):
    """Missing cells, a constant column, a large mean, and a pair that meets only far from its means."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(30, 7)) * 10.0 ** rng.integers(-3, 4, 7)
    x[rng.integers(30, size=4), rng.integers(2, size=4)] = np.nan
    x[:, 2] = 0.1
    x[:, 3] += 1e6
    x[:15, 5] += 1e8
    x[:15, 6] = np.nan
    return x


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("function", ["cov", "cor"])
def test_cov_and_cor(r, function, use):
    for x in (awkward(0), awkward(1), awkward(2)[:, 2:6], awkward(3)[20:21, 2:], awkward(4)[13:17, 3:]):
        expected = r.run("suppressWarnings(match.fun(f)(x, use = use))", f=function, x=x, use=use)
        units = np.sqrt(np.outer(*[np.nan_to_num(expected.diagonal())] * 2))
        units[units == 0] = 1
        # R's means are rounded to float64, which at 1e6 beside an sd of 1e-3 costs it the last digits.
        assert_allclose(getattr(pp, function)(x, use=use) / units, expected / units, rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("center", [True, False, np.arange(7.0)])
@pytest.mark.parametrize("scale", [True, False, np.arange(1.0, 8.0)])
def test_scale(r, center, scale):
    x = awkward(5)
    x[:, 3] -= 1e6
    x[:15, 5] -= 1e8
    expected = r.run(
        "z <- scale(x, center, scale)\n"
        "list(z = z[, ], center = attr(z, 'scaled:center'), scale = attr(z, 'scaled:scale'))",
        x=x,
        center=center,
        scale=scale,
    )
    ours = pp.scale(x, center=center, scale=scale)
    assert_allclose(ours, expected["z"], rtol=1e-12, atol=1e-13)
    for name in ("center", "scale"):
        assert (expected[name] is None) == (f"scaled:{name}" not in ours.attrs)
        if expected[name] is not None:
            assert_allclose(ours.attrs[f"scaled:{name}"], expected[name], rtol=1e-13)


def test_eigen_of_an_indefinite_matrix(r):
    m = np.random.default_rng(0).normal(size=(6, 6))
    expected = r.run("unclass(eigen(m))", m=m + m.T)
    theirs = pp.PCAResult(variances=expected["values"], loadings=expected["vectors"], route="eigen")
    assert len(pp.compare(pp.eigen(m + m.T), theirs).verified) == 6


@pytest.mark.parametrize("name", ["USArrests", "mtcars", "longley", "state.x77", "stackloss"])
@pytest.mark.parametrize(
    ("code", "ours"),
    [
        ("prcomp(x)", lambda x: pp.prcomp(x)),
        ("prcomp(x, scale. = TRUE, rank. = 2)", lambda x: pp.prcomp(x, scale=True, rank=2)),
        ("prcomp(unname(as.matrix(x)))", lambda x: pp.prcomp(x.to_numpy())),
        ("summary(prcomp(x))", lambda x: pp.prcomp(x).summary()),
        ("summary(prcomp(x, scale. = TRUE))", lambda x: pp.prcomp(x, scale=True).summary()),
        ("summary(prcomp(x, rank. = 2))", lambda x: pp.prcomp(x, rank=2).summary()),
        ("summary(princomp(x, cor = TRUE))", lambda x: pp.princomp(x, cor=True).summary()),
        ("princomp(x, cor = TRUE)", lambda x: pp.princomp(x, cor=True)),
    ],
)
def test_prints_as_r_prints(r, name, code, ours):
    x = r.run("as.data.frame(get(name))", name=name)
    expected = r.printed(code, x=x).removeprefix("Call:\nprincomp(x = x, cor = TRUE)\n\n")
    assert str(ours(x)) == expected.rstrip("\n")


def test_eigen_prints_as_r_prints(r):
    m = np.diag([3.5, 2.25, 1e-3])
    assert str(pp.eigen(m)).strip() == r.printed("eigen(m)", m=m).strip()


def test_predict_matches_columns_by_name(r):
    x = r.run("USArrests")
    new = x.iloc[:5, ::-1].assign(note="text")
    expected = r.run("predict(prcomp(x, scale. = TRUE), new)", x=x, new=new)
    pd.testing.assert_frame_equal(pp.prcomp(x, scale=True).predict(new), expected, rtol=1e-12)


def test_make_names(r):
    names = ["HLA-A", "HLA.A", "1007_s_at", "_x", ".5", ".a", "if", "NA", "", "a b", "a b", "a.b.1", "基因", "é", "m²"]
    assert make_names(names) == list(r.run("make.names(names, unique = TRUE)", names=names))


DRAWS = {
    "runif(700, -2, 3)": lambda g: g.runif(700, -2, 3),
    "rnorm(200000)": lambda g: g.rnorm(200000),
    "rnorm(7, 1:3, c(1, 0))": lambda g: g.rnorm(7, [1, 2, 3], [1, 0]),
    "runif(5, 1, c(1, 2))": lambda g: g.runif(5, 1, [1, 2]),
    "sample(1)": lambda g: g.sample(1),
    "sample(1000)": lambda g: g.sample(1000),
    "sample(70000, 9000)": lambda g: g.sample(70000, 9000),
    "sample(65536, 50, TRUE)": lambda g: g.sample(65536, 50, True),
    "sample(c(2.5, 7, 9), 40, TRUE)": lambda g: g.sample([2.5, 7, 9], 40, replace=True),
    "sample(2e7, 20000)": lambda g: g.sample(20_000_000, 20000),
    "sample(1e12, 5)": lambda g: g.sample(10**12, 5),
    "sample(5, 0)": lambda g: g.sample(5, 0),
    "runif(3)": lambda g: g.runif(3),
}


@pytest.mark.parametrize("seed", [0, 123, -7, 2**31 - 1])
def test_one_stream_gives_r_s_bits(r, seed):
    expected = r.run(f"set.seed(seed); list({', '.join(DRAWS)})", seed=seed)
    stream = pp.RRandom(seed)
    for (code, draw), theirs in zip(DRAWS.items(), expected, strict=True):
        assert_array_equal(draw(stream), theirs, err_msg=code)


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("ncol = 3", {"ncol": 3}),
        ("2, 6", {"nrow": 2, "ncol": 6}),
        ("2, byrow = TRUE", {"nrow": 2, "byrow": True}),
        ("", {}),
    ],
)
def test_matrix(r, code, options):
    assert_array_equal(pp.matrix(np.arange(1.0, 7), **options), r.run(f"matrix(1:6 + 0, {code})"))


def test_the_textbook_case(r):
    x = pp.matrix(pp.RRandom(123).rnorm(300, mean=5, sd=2), ncol=3)
    expected = r.run("set.seed(123); eigen(cov(scale(matrix(rnorm(300, 5, 2), ncol = 3))))$values")
    assert_allclose(expected, [1.1505778, 0.9801158, 0.8693063], atol=5e-8)
    assert_allclose(pp.prcomp(x, scale=True).sdev ** 2, expected, rtol=1e-14)
    assert_allclose(pp.eigen_pca(x, scale=True).values, expected, rtol=1e-14)
    assert_allclose(pp.eigen(pp.cov(pp.scale(x))).values, expected, rtol=1e-14)
