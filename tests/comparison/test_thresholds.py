"""A case on each side of every threshold. The cases are plain numbers, so that moving a threshold fails one."""

import numpy as np
import pandas as pd
import pytest
from spectra import by_svd, changed, first, turned, with_sdev

from pcaparity import PCAResult, compare
from pcaparity.result import UnidentifiedTable

SINGLE, DOUBLE = 2.0**-23, 2.0**-52
FIT = by_svd(with_sdev(np.random.default_rng(0), 40, 4, [4, 3, 2, 1]))
SCORES = with_sdev(np.random.default_rng(0), 10_000, 1, [1])


def second_sdev_passes(error, precision="float32", second=0.5, route="svd", **facts):
    """Against an SVD in float64. The first sdev is 1."""
    a = PCAResult(sdev=[1, second], route="svd", **facts)
    return compare(a, PCAResult(sdev=[1, second + error], precision=precision, route=route, **facts)).ok


def shifted_scores_pass(shift):
    a = PCAResult(sdev=[1], scores=SCORES, center=[100], route="svd")
    return compare(a, a.replace(scores=SCORES + shift, precision="float32")).ok


def constant_column_passes(residue):
    a = PCAResult(sdev=[1, 0], loadings=np.eye(2), center=[0, 1e6], n_obs=1000, route="svd")
    return compare(a, a.replace(sdev=[1, residue], center=None)).ok


def small_sdev_passes(error, size, **facts):
    """A second variable that is small beside the first."""
    a = PCAResult(sdev=[1, size], loadings=np.eye(2), n_obs=100, route="svd")
    return compare(a, a.replace(sdev=[1, size * (1 + error)], **facts)).ok


def is_undetermined(size):
    a = PCAResult(sdev=[1, size], n_obs=100, route="svd")
    return compare(a, a).undetermined == ("PC2",)


def equal_digits_are_a_tie(rounding):
    a = by_svd(with_sdev(np.random.default_rng(0), 40, 3, [4, 1, 1])).replace(scores=None, rounding={"sdev": rounding})
    return bool(compare(a, a).ties)


def rounded_vector_verifies(rounding):
    a = PCAResult(loadings=np.full((4, 1), 0.5), rounding={"loadings": rounding})
    return compare(a, a).ok


def near_tie_lends_its_tolerance(gap):
    """Whether a turn of PC2 towards the distant PC4 passes, because PC3 is so near."""
    a = by_svd(with_sdev(np.random.default_rng(0), 40, 4, [4, 2, 2 - gap, 1]))
    return compare(a, changed(a, loadings=lambda v: v + 1e-10 * np.outer(v[:, 3], [0, 1, 0, 0]))).ok


def turn_passes_without_variances(angle):
    return compare({"loadings": FIT.loadings}, {"loadings": turned(FIT, 0, 1, angle).loadings}).ok


def looks_whitened(difference):
    scores = FIT.scores.iloc[:, :2] / [4, 3] * [2, 2 - difference]
    return "whitens" in compare({"scores": scores}, first(FIT, 2).replace(scores=None, whitened=False)).headline


def is_the_divisor(miss):
    a = PCAResult(sdev=[1, 0.9], n_obs=200_000, route="svd")
    return not compare(a, a.replace(sdev=a.sdev * (1 + 2.5e-6 * (1 + miss)), precision="float32")).ok


def is_taken_for_scores(angle):
    table = turned(changed(FIT, scores=lambda v: v / [4, 3, 2, 1]), 0, 1, angle).scores
    unknown = {"x.csv": UnidentifiedTable(pd.DataFrame(table), np.zeros(table.shape))}
    return "scores" in compare(FIT, PCAResult(sdev=FIT.sdev, unidentified=unknown)).worst


def counts_as_scaled(excess):
    a = PCAResult(sdev=np.sqrt(np.array([1.5, 0.5]) * (1 + excess)), n_obs=10_000, route="svd")
    return compare(a, a.replace(sdev=a.sdev + np.array([0, 2e-5]), precision="float32")).ok


# For each threshold: a question, an argument for which the answer is yes, and one for which it is no.
CASES = {
    "BASE_ROUNDINGS float32": (lambda e: second_sdev_passes(e * SINGLE, n_obs=4), 14, 19),
    "BASE_ROUNDINGS float64": (lambda e: second_sdev_passes(e * DOUBLE, "float64", n_obs=4), 100, 125),
    "ROUNDINGS_PER_ROOT_SIZE float32": (lambda e: second_sdev_passes(e * SINGLE, n_obs=10**6), 125, 160),
    "ROUNDINGS_PER_ROOT_SIZE float64": (lambda e: second_sdev_passes(e * DOUBLE, "float64", n_obs=900), 400, 500),
    "ROUNDINGS_PER_ROOT_RANK float64": (
        lambda e: second_sdev_passes(e * DOUBLE, "float64", n_obs=400, center=np.zeros(400)),
        340,
        400,
    ),
    "ROUNDINGS_PER_ROOT_RANK float32": (
        lambda e: second_sdev_passes(e * SINGLE, n_obs=400, center=np.zeros(400)),
        90,
        110,
    ),
    "ROUNDINGS_PER_ROW": (lambda e: second_sdev_passes(e * DOUBLE, "float64", n_obs=10**6), 120_000, 150_000),
    "ROWS_IF_UNKNOWN": (lambda e: second_sdev_passes(e * DOUBLE, "float64"), 430, 520),
    "MEAN_ROUNDINGS_PER_ROOT_ROW": (
        lambda e: second_sdev_passes(e * SINGLE, route="eigen", n_obs=100, center=[3, 0]),
        240,
        300,
    ),
    "MEAN_ROUNDINGS_PER_ROW": (shifted_scores_pass, 7e-3, 1e-2),
    "CONSTANT_ROUNDINGS_PER_ROW": (constant_column_passes, 9e-8, 1.4e-7),
    "MOST_AVOIDABLE": (lambda e: second_sdev_passes(e, route="eigen", n_obs=100, center=[20, 0]), 2.2e-4, 3.2e-4),
    "SOLVER_ROUNDINGS": (lambda size: small_sdev_passes(0.5, size, precision="float32"), 8e-7, 1.2e-6),
    "DETERMINED": (is_undetermined, 6.5e-13, 1.1e-12),
    "VISIBLE": (lambda e: small_sdev_passes(e, 1e-6, route=None), 2.5e-4, 3.6e-4),
    "PLAIN": (lambda e: small_sdev_passes(e, 1e-3, route="eigen", precision="float32"), 2.5e-3, 3.6e-3),
    "COARSE_ROUNDING": (equal_digits_are_a_tie, 1.6e-3, 2.5e-3),
    "COARSE_VECTOR": (rounded_vector_verifies, 0.04, 0.06),
    "NEAR_TIE": (near_tie_lends_its_tolerance, 1.7e-5, 1e-5),
    "UNKNOWN_GAP_POWER": (turn_passes_without_variances, 1e-9, 1e-8),
    "EQUAL_SPREAD": (looks_whitened, 0.008, 0.012),
    "DIVISOR_MATCH": (is_the_divisor, 0.04, 0.06),
    "RESEMBLANCE": (is_taken_for_scores, 0.4, 0.5),
    "UNIT_VARIANCE": (counts_as_scaled, 0.016, 0.025),
}


@pytest.mark.parametrize("threshold", CASES)
def test_each_side_of(threshold):
    question, yes, no = CASES[threshold]
    assert (question(yes), question(no)) == (True, False)
