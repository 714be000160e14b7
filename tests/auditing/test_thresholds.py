"""A case on each side of each number in auditing/thresholds.py."""

import numpy as np
import pandas as pd
import pytest
from auditing.helpers import causes, pca, table, z
from sklearn.decomposition import PCA

import pcaparity as pp
from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.explain.effect import Effect
from pcaparity.auditing.proof import float32
from pcaparity.auditing.proof.allowances import widened
from pcaparity.auditing.proof.approximate import approximate
from pcaparity.auditing.proof.recomputed import recompute
from pcaparity.auditing.proof.rotations import unrotated
from pcaparity.auditing.proof.round_off import is_ruined, is_untied_to_data, round_off
from pcaparity.auditing.reported import Reported
from pcaparity.comparison.bounds.round_off import cancellation
from pcaparity.steps.scaling import Scaling

X = table()


def exact(x):
    return recompute(unprepared(x), Scaling(), None)


def with_sdev(sdev, n=40, mean=0.0):
    """A table whose components are its columns."""
    draws = np.random.default_rng(0).normal(size=(n, len(sdev)))
    return pd.DataFrame(np.linalg.qr(draws - draws.mean(axis=0))[0] * np.sqrt(n - 1) * sdev + mean)


def turn(angle, size=2, first=0, second=1):
    matrix = np.eye(size)
    matrix[np.ix_([first, second], [first, second])] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return matrix


def with_bits(result, bits):
    """Its first sdev alone, rounded so that it says that much."""
    return pp.PCAResult(sdev=result.sdev[:1], rounding={"sdev": 0.1 * result.sdev.iloc[0] / 2**bits})


@pytest.mark.parametrize(("bits", "is_same"), [(14, False), (18, True)])
def test_least_bits(bits, is_same):
    assert pp.audit(X, pca(X, "loadings"), with_bits(pca(X), bits)).ok == is_same


@pytest.mark.parametrize(("bits", "counts"), [(5, False), (7, True)])
def test_bits_per_rarity(bits, counts):
    """The recipe has the rarity 2: 1 for the logarithm, and 1 for not centring."""
    b = with_bits(pca(np.log(X), center=False), bits)
    assert (pp.audit(X, pca(X), b).b.recipe is not None) == counts


@pytest.mark.parametrize(
    ("correlation", "shift", "is_small"), [(0.995, 0.005, True), (0.985, 0, False), (1, 0.02, False)]
)
def test_alike_correlation_and_share(correlation, shift, is_small):
    assert Effect((np.array([0.5]), np.array([0.5 + shift])), np.array([correlation]), "").is_small == is_small


@pytest.mark.parametrize(("error", "verdict"), [(5e-10, "same"), (2e-9, "inaccurate")])
def test_harmless_error(error, verdict):
    x = with_sdev([3, 2, 1, 0.5])
    vectors = turn(error, 4, 1, 2)[:, :2]
    b = pp.PCAResult(loadings=vectors, scores=x @ vectors)
    assert pp.audit(x, pp.prcomp(x), b).verdict == verdict


@pytest.mark.parametrize(("rest", "verdict"), [(1.5e-9, "same"), (6e-9, "inaccurate")])
def test_dependency(rest, verdict):
    """Each variable has the sd 1, so the last component's sdev is `rest` times theirs."""
    third = np.array([1, -1, 1]) / np.sqrt(3)
    vectors = np.linalg.svd(third[None])[2][::-1]
    x = with_sdev([np.sqrt(1.6), np.sqrt(1.4), rest]) @ vectors
    right = pp.prcomp(x)
    b = pp.PCAResult(sdev=right.sdev + np.array([0, 0, 1e-8]), loadings=right.loadings)
    assert pp.audit(x, right, b).verdict == verdict


@pytest.mark.parametrize(("error", "is_allowed"), [(0.005, True), (0.02, False)])
def test_most_allowed(error, is_allowed):
    allowed = widened(Reported.of(pp.PCAResult(sdev=[1.0])), np.array([0.5])).quantities["sdev"].bounds
    assert (error <= allowed).all() == is_allowed


@pytest.mark.parametrize(
    ("precision", "epsilons", "is_evidence"),
    [("float64", 5e3, True), ("float64", 2e4, False), ("float32", 50, True), ("float32", 200, False)],
)
def test_product_round_off(precision, epsilons, is_evidence):
    """The loadings are that far from a right angle."""
    vectors = turn(0.1, 3, 1, 2)[:, :2]
    vectors[:, 1] += epsilons * np.finfo(precision).eps * vectors[:, 0]
    side = Reported.of(pp.PCAResult(loadings=vectors, precision=precision))
    assert any(approximate(side, exact(with_sdev([3, 2.9, 1])))) == is_evidence


@pytest.mark.parametrize(
    ("rounding", "times", "is_evidence"), [(1.5e-11, 1, True), (7e-11, 1, False), (1e-5, 60, True), (1e-5, 15, False)]
)
def test_unrounded_and_beyond_one_cell(rounding, times, is_evidence):
    """PC2 leans towards PC3 by so many times the error of an inner product, which is 3 times the rounding."""
    vectors = turn(times * 3 * rounding, 3, 1, 2)[:, :2]
    side = Reported.of(pp.PCAResult(loadings=vectors, rounding={"loadings": rounding}))
    assert any(approximate(side, exact(with_sdev([3, 2, 1])))) == is_evidence


def saved_as_float32(cells, decimals):
    values = np.linspace(1, 1.9, cells).astype("float32").astype(float)
    return Reported.of(pp.PCAResult(scores=values.round(decimals), decimals=decimals))


@pytest.mark.parametrize(("cells", "is_shown"), [(5, False), (6, True)])
def test_float32_cells(cells, is_shown):
    assert float32.is_only_possible(saved_as_float32(cells, 10)) != is_shown


@pytest.mark.parametrize(
    ("decimals", "epsilons", "is_float32"), [(12, 24, True), (12, 60, False), (6, 2, True), (6, 18, False)]
)
def test_shown_and_unshown_float32_error(decimals, epsilons, is_float32):
    """The shown case is larger than compare's own tolerance for float32."""
    x = with_sdev([3.0, 0.0], n=12).iloc[:, :1]
    scores = x.to_numpy().copy()
    scores[np.abs(scores).argmin()] += epsilons * float32.EPSILON * np.abs(scores).max()
    side = Reported.of(pp.PCAResult(scores=scores.astype("float32").astype(float).round(decimals), decimals=decimals))
    near = [*float32.shown(side, exact(x)), *float32.unshown(side, exact(x))][-1].side.quantities["scores"]
    assert (np.abs(near.values - x.to_numpy()) <= near.rounding).all() == is_float32


@pytest.mark.parametrize(("condition", "is_float32"), [(15, True), (60, False)])
def test_most_condition(condition, is_float32):
    """The components' condition number is 1,000, and the error is what float32 leaves at the one given."""
    x = with_sdev([1, 0.999])
    side = Reported.of(pp.PCAResult(scores=x.astype("float32").astype(float).round(6), decimals=6))
    (near,) = float32.unshown(side, exact(x))
    error = 4 * float32.EPSILON * condition * np.abs(x[0]).max()
    assert (error <= near.side.quantities["scores"].bounds[:, 0]).all() == is_float32


@pytest.mark.parametrize(("coarseness", "is_telling"), [(2000, True), (500, False)])
def test_coarse_grid(coarseness, is_telling):
    x = with_sdev([1, 0.5], n=32, mean=1e6)
    grid = np.spacing(1e12 / 2)
    side = Reported.of(pp.PCAResult(sdev=[1, 0.5], rounding={"sdev": grid / coarseness / 3}))
    assert is_untied_to_data(side, exact(x)) != is_telling


@pytest.mark.parametrize(("share", "is_evidence"), [(1 / 150, True), (1 / 600, False)])
def test_least_cancellation(share, is_evidence):
    x = with_sdev([1, 0.5, 0.2], mean=1e5)
    error = share / 3 * cancellation("float64", 40, exact(x).offset)
    side = Reported.of(pp.PCAResult(variances=[1 + error, 0.25]))
    assert any(round_off(side, exact(x))) == is_evidence


@pytest.mark.parametrize(("error", "ruined"), [(0.005, False), (0.02, True)])
def test_ruinous_cancellation(error, ruined):
    x = with_sdev([1, 0.5], mean=np.sqrt(error / cancellation("float64", 40, 1.0) / 2))
    assert is_ruined(Reported.of(pca(x, "variances")), exact(x)) == ruined


@pytest.mark.parametrize(("captured", "is_approximation"), [(0.75, True), (0.65, False)])
def test_least_captured(captured, is_approximation):
    x = with_sdev([3, 2, 1e-3])
    side = Reported.of(pp.PCAResult(loadings=turn(np.arccos(captured), 3, 1, 2)[:, :2]))
    assert any(approximate(side, exact(x))) == is_approximation


@pytest.mark.parametrize(("cosine", "is_evidence"), [(0.005, True), (0.02, False)])
def test_most_oblique(cosine, is_evidence):
    """Beside a huge first component, round-off alone would excuse any angle between the others."""
    x = with_sdev([1e11, 2, 1, 0.5])
    side = Reported.of(pp.PCAResult(loadings=turn(cosine / 1.5, 4, 1, 2)[:, :3]))
    assert any(approximate(side, exact(x))) == is_evidence


def rotated(matrix):
    fit = pp.prcomp(z(X), rank=2)
    base = fit.loadings * fit.sdev[:2]
    return Reported.of(pp.PCAResult(loadings=base @ matrix(base)))


@pytest.mark.parametrize(("angle", "is_varimax"), [(0.003, True), (0.007, False)])
def test_near_maximum(angle, is_varimax):
    side = rotated(lambda base: pp.varimax(base, eps=1e-14).rotmat @ turn(angle))
    assert any(unrotated(side, exact(z(X)))) == is_varimax


@pytest.mark.parametrize(("angle", "is_promax"), [(0.005, True), (0.02, False)])
def test_near_promax(angle, is_promax):
    side = rotated(lambda base: turn(angle) @ pp.promax(base).rotmat)
    assert any(unrotated(side, exact(z(X)))) == is_promax


def varimax_of_two():
    """Its components are equally large, so the error of the rotation is 3 times the rounding of the loadings."""
    fit = pp.prcomp(z(X), rank=2)
    return np.asarray(pp.varimax(fit.loadings).loadings)


@pytest.mark.parametrize(("error", "is_read"), [(0.05, True), (0.2, False)])
def test_most_rotation_error(error, is_read):
    side = Reported.of(pp.PCAResult(loadings=varimax_of_two(), rounding={"loadings": error / 3}))
    assert any(unrotated(side, exact(z(X)))) == is_read


@pytest.mark.parametrize(("times", "is_blank"), [(5, False), (20, True)])
def test_blank(times, is_blank):
    """A blank gets the value that the other cells imply, and so is held as closely as they are."""
    loadings = varimax_of_two().copy()
    smallest = np.abs(loadings) == np.abs(loadings).min()
    rounding = np.where(smallest, 1, 1 / times) * 1.1 * np.abs(loadings).min()
    side = Reported.of(pp.PCAResult(loadings=np.where(smallest, 0, loadings), rounding={"loadings": rounding}))
    turned, _ = next(unrotated(side, exact(z(X))))
    error = np.abs(turned.quantities["loadings"].values) - np.abs(exact(z(X)).loadings[:, :2])
    assert (np.abs(error).max() < 1e-9) == is_blank


@pytest.mark.parametrize(("bits", "is_rival"), [(70, True), (140, False)])
def test_bits_to_be_closer(bits, is_rival, monkeypatch):
    """The much closer case of the next test, had B said so much."""
    monkeypatch.setattr(Reported, "bits", bits)
    x = with_sdev([3, 2, 1], n=2000, mean=3e-6)
    b = pca(x, center=False)
    b = b.replace(scores=b.scores.astype("float32"), precision="float32")
    assert ("centering" not in causes(pp.audit(x, pca(x), b))) == is_rival


@pytest.mark.parametrize(("shift", "is_rival"), [(3e-7, True), (3e-6, False)])
def test_much_closer(shift, is_rival):
    """B is float32 and uncentred. A centred recipe also passes, by a margin that the shift sets."""
    x = with_sdev([3, 2, 1], n=2000, mean=shift)
    b = pca(x, center=False)
    b = b.replace(scores=b.scores.astype("float32"), precision="float32")
    assert ("centering" not in causes(pp.audit(x, pca(x), b))) == is_rival


@pytest.mark.parametrize(("factor", "cause"), [(1.02, "units"), (1.005, "unexplained")])
def test_least_change_of_units(factor, cause):
    assert causes(pp.audit(X, pca(X), pca(X * [1, factor, 1, 1, 1]))) == {cause}


@pytest.mark.parametrize(("weight", "cause"), [(2.34, "weights"), (2.3401, "weights"), (2.345, "unexplained")])
def test_weight_digits_and_error(weight, cause):
    assert causes(pp.audit(X, pca(z(X)), pca(z(X) * np.sqrt([1, weight, 3, 0.5, 1 / 3])))) == {cause}


def test_no_rotation_is_invented_beside_a_huge_column():
    rng = np.random.default_rng(1)
    x = np.c_[rng.lognormal(23, 1.5, 1000), rng.normal([45, 170, 75], [12, 9, 14], (1000, 3))]
    b = PCA().fit(x * [1, 1, 1, 2.2])
    assert causes(pp.audit(x, pp.prcomp(x), b)) == {"units"}
    assert (pp.compare(pp.prcomp(x), b).verdict, pp.compare(pp.prcomp(x), PCA().fit(x)).ok) == ("inconclusive", True)
