import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import pcaparity as pp


@estimator_checks.parametrize_with_checks([pp.PrComp(), pp.PrComp(0.9, scale=True)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_scikit_learns_checks_of_names(check):
    check("PrComp", pp.PrComp())


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"center": False, "scale": [1, 2, 3, 4]}])
def test_it_is_prcomp(options, data):
    pipeline = make_pipeline(pp.PrComp(**options)).set_output(transform="pandas")
    scores, wanted = pipeline.fit_transform(data), pp.prcomp(data, **options).x
    assert_allclose(scores, wanted, atol=1e-12)
    assert (list(scores), list(scores.index)) == (list(wanted), list(wanted.index))
    assert_allclose(pipeline.inverse_transform(scores), data)


@pytest.mark.parametrize("n_components", [2, 0.5, 0.9999, None])
def test_attributes_mean_what_scikit_learns_do(n_components, data):
    ours, theirs = pp.PrComp(n_components).fit(data), PCA(n_components, svd_solver="full").fit(data)
    for name in ("explained_variance_", "explained_variance_ratio_", "singular_values_", "mean_", "noise_variance_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name))
    assert_allclose(ours.inverse_transform(ours.transform(data)), theirs.inverse_transform(theirs.transform(data)))


def test_sparse(data):
    x = data.to_numpy()
    assert_allclose(pp.PrComp().fit_transform(scipy.sparse.csc_array(x)), pp.PrComp().fit_transform(x), atol=1e-11)


@pytest.mark.parametrize("n_components", [0, 5, 1.0, -0.5, True, "mle"])
def test_bad_n_components(n_components, data):
    with pytest.raises(pp.InputError, match=r"n_components=.* from 1 to 4"):
        pp.PrComp(n_components).fit(data)


def test_a_constant_column_is_named(data):
    with pytest.raises(pp.InputError, match="'flat'"):
        pp.PrComp(scale=True).fit(data.assign(flat=1.0))


@pytest.mark.parametrize(
    "call",
    [
        "prcomp(x, scale. = TRUE)",
        "prcomp(x, center = FALSE, rank. = 2, retx = FALSE)",
        "prcomp(unname(as.matrix(x)), center = 1:4, scale. = 4:1)",
        "prcomp(~ mass + area, x)",
        "princomp(x, cor = TRUE)",
    ],
)
def test_from_r_equals_predict(call, r, data, tmp_path):
    new = data[20:] if "unname" in call else data[20:].iloc[:, ::-1].assign(site="north")
    wanted = r.run(f"fit <- {call}; saveRDS(fit, f); predict(fit, new)", x=data[:20], new=new, f=tmp_path / "fit.rds")
    model = pp.PrComp.from_r(tmp_path / "fit.rds")
    assert_allclose(model.transform(new), wanted, rtol=0, atol=1e-12)
    assert_array_equal(pp.PrComp.from_r(tmp_path / "fit.rds", 1).transform(new).shape, (10, 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("eigen(cov(x))", "does not hold a whole prcomp"),
        ("princomp(covmat = cov(x))", "no centre"),
        ("prcomp(~ log(mass + 1000) + area, x)", r"lacks 1 column of the fit: 'log\(mass"),
    ],
)
def test_from_r_refuses_what_it_cannot_project(call, message, r, data, tmp_path):
    r.run(f"saveRDS({call}, f)", x=data, f=tmp_path / "fit.rds")
    with pytest.raises(pp.InputError, match=message):
        pp.PrComp.from_r(tmp_path / "fit.rds").transform(data)


def test_a_printout_has_no_centre(data, saved):
    with pytest.raises(pp.InputError, match="saveRDS"):
        pp.PrComp.from_r(saved(str(pp.prcomp(np.asarray(data))), "fit.txt"))
