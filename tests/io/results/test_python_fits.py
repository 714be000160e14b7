import anndata
import numpy as np
import prince
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing as steps
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from statsmodels.multivariate.pca import PCA as StatsmodelsPCA  # noqa: N811

import pcaparity as pp
from pcaparity.io.results.reading import as_result


def projected(result, data):
    """By the stated centre and scale, onto unit loadings."""
    scaled = (data - (0 if result.center is None else result.center)) / (1 if result.scale is None else result.scale)
    return scaled @ (result.loadings / np.linalg.norm(result.loadings, axis=0))


@pytest.mark.parametrize(
    ("solver", "route"), [("full", "svd"), ("covariance_eigh", "eigen"), ("randomized", None), ("arpack", None)]
)
@pytest.mark.parametrize("whiten", [False, True])
def test_sklearn(solver, route, whiten, data):
    result = as_result(PCA(3, svd_solver=solver, whiten=whiten, random_state=0).fit(data))
    assert (result.tool, result.route, result.n_obs, result.scale) == ("sklearn.PCA", route, 30, None)
    assert list(result.loadings.index) == list(data)
    assert result.whitened is whiten
    pp.testing.assert_pca_equal(result, pp.prcomp(data), min_components=3)


def test_the_route_is_the_one_that_auto_chose(data):
    assert as_result(PCA().fit(data)).route == "svd"
    assert as_result(PCA().fit(np.tile(data, (2, 1)))).route == "eigen"
    assert as_result(PCA().fit(data.astype("float32"))).precision == "float32"


def test_incremental_and_truncated(data):
    pp.testing.assert_pca_equal(IncrementalPCA(batch_size=10).fit(data), pp.prcomp(data), min_components=4)
    truncated = as_result(TruncatedSVD(3, random_state=0).fit(data))
    assert (truncated.center, truncated.sdev) == (None, None)
    pp.testing.assert_pca_equal(truncated, pp.prcomp(data, center=False))


@pytest.mark.parametrize(
    "earlier",
    [
        [steps.StandardScaler()],
        [steps.StandardScaler(with_mean=False), "passthrough"],
        [steps.StandardScaler(with_std=False)],
        [steps.MinMaxScaler((-1, 3))],
        [make_pipeline(steps.RobustScaler(), steps.MaxAbsScaler())],
    ],
)
@pytest.mark.parametrize("last", [PCA(3), TruncatedSVD(3, random_state=0), pp.PrComp(3, scale=True)])
def test_a_pipeline_of_scalers_maps_data_to_its_scores(earlier, last, data):
    pipeline = make_pipeline(*earlier, last).fit(data)
    assert_allclose(projected(as_result(pipeline), data), pipeline.transform(data), atol=1e-11)


def test_no_centre_is_stated_after_another_kind_of_step(data):
    result = as_result(make_pipeline(steps.FunctionTransformer(np.arcsinh), steps.StandardScaler(), PCA()).fit(data))
    assert (result.center, result.scale) == (None, None)
    squares = as_result(make_pipeline(steps.PolynomialFeatures(2), PCA(2)).fit(data))
    assert list(squares.loadings.index[:3]) == ["1", "logP", "mass"]


@pytest.mark.parametrize(("method", "route"), [("svd", "svd"), ("eig", "eigen")])
@pytest.mark.parametrize(("standardize", "demean"), [(True, True), (False, True), (False, False)])
def test_statsmodels(method, route, standardize, demean, data):
    fit = StatsmodelsPCA(data, 3, standardize=standardize, demean=demean, normalize=False, method=method)
    result = as_result(fit)
    assert (result.tool, result.route) == ("statsmodels.PCA", route)
    assert_allclose(result.variances, fit.eigenvals)
    assert_allclose(projected(result, data), result.scores, atol=1e-11)


def test_statsmodels_with_weights_states_no_scale(data):
    assert as_result(StatsmodelsPCA(data.to_numpy(), weights=[1, 2, 3, 4])).scale is None


@pytest.mark.parametrize(("engine", "route", "k"), [("sklearn", None, 2), ("scipy", "svd", 6)])
@pytest.mark.parametrize("rescale", [True, False])
def test_prince(engine, route, k, rescale, data):
    model = prince.PCA(rescale, rescale, n_components=k, engine=engine, random_state=0)
    result = as_result(model.fit(data.assign(extra=range(30)), supplementary_columns=["extra"]))
    assert (result.tool, result.route, list(result.scores.index)) == ("prince.PCA", route, list(data.index))
    assert_allclose(result.scores, model.row_coordinates(data).iloc[:, :4], atol=1e-11)
    assert_allclose(projected(result, data), result.scores, atol=1e-11)


@pytest.mark.parametrize("params", [{"mask_var": "highly_variable"}, {"use_highly_variable": True}])
def test_anndata_as_scanpy_leaves_it(params, data):
    used = np.array([True, False, True, True])
    fit = PCA(2).fit(data.loc[:, used])
    vectors = np.zeros((4, 2))
    vectors[used] = fit.components_.T
    annotated = anndata.AnnData(data)
    with pytest.raises(pp.InputError, match="Run scanpy"):
        as_result(annotated)
    annotated.var["highly_variable"], annotated.varm["PCs"] = used, vectors
    annotated.obsm["X_pca"] = fit.transform(data.loc[:, used]).astype("float32")
    annotated.uns["pca"] = {"params": params | {"zero_center": True}, "variance": fit.explained_variance_}
    result = as_result(annotated)
    assert_array_equal(result.loadings.index, ["logP", "charge", "area"])
    assert result.precision == "float32"
    pp.testing.assert_pca_equal(result, pp.prcomp(data.loc[:, used]), min_components=2)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (PCA(), "not been fitted"),
        (prince.PCA(), "not been fitted"),
        (pp.PrComp(), "not been fitted"),
        (make_pipeline(PCA(), Ridge()), "ends in Ridge"),
    ],
)
def test_faults(fit, message):
    with pytest.raises(pp.InputError, match=message):
        as_result(fit)
