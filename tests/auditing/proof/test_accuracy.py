"""An inaccuracy is named only on its own evidence, and nothing else is taken for one."""

import numpy as np
import pandas as pd
import pytest
from auditing.helpers import by_eigh, causes, of_sklearn, pca, table, text, z
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD

import pcaparity as pp


def noise(n, p, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, p)))


def only(result, *parts):
    return pp.PCAResult(**{part: getattr(result, part) for part in parts}, precision=result.precision)


def randomized(k=2):
    return PCA(k, svd_solver="randomized", iterated_power=2, random_state=0)


PARTS = [("sdev", "loadings", "scores"), ("sdev", "loadings"), ("scores",), ("loadings",)]


@pytest.mark.parametrize("parts", PARTS)
@pytest.mark.parametrize("shape", [(40, 150), (150, 40)])
def test_a_randomized_solver(shape, parts):
    x = noise(*shape)
    audit = pp.audit(x, pp.prcomp(x), only(of_sklearn(randomized(), x), *parts))
    assert causes(audit) == {"approximate-solver"}
    assert (audit.verdict, audit.headline[:26]) == ("inaccurate", "One side is inaccurate, B:")


def test_a_randomized_solver_with_projected_scores_and_another_cause():
    x = noise(150, 40)
    model = randomized().fit(z(x, 0))
    b = pp.PCAResult(variances=model.explained_variance_, components=model.components_, scores=model.transform(z(x, 0)))
    assert causes(pp.audit(x, pp.prcomp(x, scale=True), b)) == {"approximate-solver", "scale-divisor"}


@pytest.mark.parametrize("batch_size", [None, 20])
def test_an_incremental_solver(batch_size):
    x = table(130, 6)
    assert causes(pp.audit(x, pp.prcomp(x), of_sklearn(IncrementalPCA(2, batch_size=batch_size), x))) == {
        "approximate-solver"
    }


@pytest.mark.parametrize("parts", [*PARTS, ("sdev",)])
@pytest.mark.parametrize("mean", [1e5, 1e7])
def test_round_off_from_large_means(mean, parts):
    x = table(200) + mean
    audit = pp.audit(x, pp.prcomp(x), only(of_sklearn(PCA(svd_solver="covariance_eigh"), x), *parts))
    assert causes(audit) == {"round-off"}
    assert "B lost digits" in text(audit, "round-off")
    assert "before centring" in text(audit, "round-off")


@pytest.mark.parametrize("seed", range(6))
def test_round_off_that_barely_shows_in_the_scores(seed):
    x = table(200, seed=seed) + 1e4
    audit = pp.audit(x, pp.prcomp(x), only(of_sklearn(PCA(svd_solver="covariance_eigh"), x), "scores"))
    assert audit.b.recipe is not None
    assert causes(audit) == (set() if audit.ok else {"round-off"})


@pytest.mark.parametrize("order", [slice(None, None, -1), slice(None)])
def test_round_off_from_squaring_a_wide_range_of_units(order):
    x = table() * [1, 1e-3, 1e9, 1, 1]
    audit = pp.audit(x, pp.prcomp(x), by_eigh(x.cov(), x - x.mean(), order))
    assert causes(audit) - {"component-order"} == {"round-off"}
    assert "covariance matrix" in text(audit, "round-off")


def test_losing_only_a_dependency_among_columns_is_the_same_pca():
    x = table().assign(total=lambda t: (t.g0 + t.g1).round(9))
    assert pp.audit(x, pp.prcomp(x, scale=True), by_eigh(x.corr(), z(x))).ok


def test_float32_is_named_and_is_the_same_as_compare_says():
    x = table()
    audit = pp.audit(x, pp.prcomp(x), of_sklearn(PCA(3, svd_solver="full"), x.astype("float32")))
    assert (causes(audit), audit.ok, audit.comparison.ok) == ({"float32"}, True, True)
    assert text(audit, "float32").startswith("B was computed or stored in single precision (float32)")


def test_float32_behind_rounding():
    x = table() * 100
    scores = of_sklearn(PCA(3, svd_solver="full"), x.astype("float32")).scores.round(6)
    assert causes(pp.audit(x, pp.prcomp(x), pp.PCAResult(scores=scores, decimals=6))) == {"float32"}


def test_data_rounded_to_float32():
    x = table()
    audit = pp.audit(x, pp.prcomp(x), pca(x.astype("float32").astype(float)))
    assert (causes(audit), audit.verdict) == ({"float32"}, "inaccurate")


@pytest.mark.parametrize("parts", [*PARTS, ("sdev",)])
@pytest.mark.parametrize(
    ("x", "size"),
    [(noise(30, 100), 0.02), (table(), 1e-7), (table(200) + 1e5, 0.1)],
    ids=["flat spectrum", "within float32", "large means"],
)
def test_other_data_is_not_absorbed(x, size, parts):
    other = x + size * x.std().to_numpy() * noise(*x.shape, seed=1).to_numpy()
    assert causes(pp.audit(x, pp.prcomp(x), only(pca(other, k=2), *parts))) == {"unexplained"}


@pytest.mark.parametrize("quantity", ["sdev", "loadings", "scores"])
@pytest.mark.parametrize(
    ("x", "model"),
    [(noise(40, 150), randomized()), (table(200) + 1e6, PCA(svd_solver="covariance_eigh"))],
    ids=["randomized", "round-off"],
)
def test_a_corrupted_inaccurate_result_is_not_absorbed(x, model, quantity):
    b = of_sklearn(model, x)
    spoilt = getattr(b, quantity).to_numpy(copy=True)
    spoilt.flat[1] *= 0.9
    assert causes(pp.audit(x, pp.prcomp(x), b.replace(**{quantity: spoilt}))) == {"unexplained"}


def test_round_off_that_leaves_nothing_excuses_no_other_recipe():
    x = table(200) + 1e9
    garbage = PCA(svd_solver="covariance_eigh").fit(x / x.std())
    assert causes(pp.audit(x, pp.prcomp(x, scale=True), garbage)) == {"round-off"}


def test_a_fit_on_half_the_rows_is_not_an_approximate_solver():
    x = table(120, 8)
    model = PCA(2).fit(x[::2])
    assert causes(pp.audit(x, pp.prcomp(x), pp.PCAResult(components=model.components_, scores=model.transform(x)))) == {
        "unexplained"
    }


def test_a_rotation_that_is_not_varimax_is_unexplained():
    x = table()
    a = pca(z(x), k=2)
    turn = np.array([[np.cos(0.1), -np.sin(0.1)], [np.sin(0.1), np.cos(0.1)]])
    assert causes(pp.audit(x, a, pp.PCAResult(loadings=a.loadings @ turn, scores=a.scores @ turn))) == {"unexplained"}


def graded(n, p, last=1.0):
    """A spectrum that falls steadily, on which a randomized solver is only slightly off."""
    sdev = np.append(0.9 ** np.arange(p - 1), last * 0.9**p)
    return noise(n, p) * sdev @ np.linalg.qr(noise(p, p, seed=1))[0]


@pytest.mark.parametrize("parts", PARTS)
def test_a_randomized_solver_on_nearly_dependent_columns(parts):
    x = graded(200, 40, last=1e-8)
    assert causes(pp.audit(x, pp.prcomp(x), only(of_sklearn(randomized(), x), *parts))) == {"approximate-solver"}


def test_a_randomized_solver_behind_rounding():
    x = graded(200, 40)
    b = of_sklearn(randomized(), x)
    b = pp.PCAResult(sdev=b.sdev.round(6), loadings=b.loadings.round(6), scores=b.scores.round(6), decimals=6)
    assert causes(pp.audit(x, pp.prcomp(x), b)) == {"approximate-solver"}


@pytest.mark.parametrize("power", range(5, 11))
def test_a_randomized_solver_that_has_all_but_converged(power):
    x = graded(200, 40)
    b = of_sklearn(PCA(2, svd_solver="randomized", iterated_power=power, random_state=0), x)
    error = np.abs(b.loadings.abs().to_numpy() - pp.prcomp(x, rank=2).loadings.abs().to_numpy()).max()
    audit = pp.audit(x, pp.prcomp(x), b)
    assert causes(audit) == (set() if audit.ok else {"approximate-solver"})
    assert audit.b.recipe is not None
    assert not audit.ok or error < 1e-9


def test_truncated_svd_with_variances_that_do_not_fall():
    x = noise(150, 40) + 3
    x = x.sub(x.mean(axis=1) / 2, axis=0)
    model = TruncatedSVD(2, random_state=0)
    b = of_sklearn(model, x).replace(proportions=model.explained_variance_ratio_)
    assert b.sdev.is_monotonic_increasing
    assert causes(pp.audit(x, pp.prcomp(x), b)) == {"centering", "approximate-solver"}


@pytest.mark.parametrize("parts", [("sdev",), ("sdev", "loadings")])
def test_other_data_as_near_as_round_off_is_told_from_it(parts):
    x = noise(300, 5) * [3, 2, 1.5, 1, 0.7] + 3e6
    assert causes(pp.audit(x, pp.prcomp(x), only(pca(x + 0.03 * noise(300, 5, seed=1)), *parts))) == {"unexplained"}
    audit = pp.audit(x, pp.prcomp(x), only(of_sklearn(PCA(svd_solver="covariance_eigh"), x), *parts))
    assert (causes(audit), audit.alternatives) == ({"round-off"}, ())


def test_an_inaccuracy_without_its_own_traces_has_a_rival():
    x = table(200) + 1e6
    audit = pp.audit(x, pp.prcomp(x), PCA(2, svd_solver="covariance_eigh").fit(x))
    assert (causes(audit), [rival.ids for rival in audit.alternatives]) == ({"round-off"}, [("unexplained",)])
