import subprocess
import sys

import anndata
import numpy as np
import prince
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing as steps
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.feature_selection import VarianceThreshold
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
    pp.testing.assert_pca_equal(result.replace(whitened=None), pp.prcomp(data), min_components=3)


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


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize(
    ("branches", "options", "names"),
    [
        ([("num", "passthrough", ["area", "logP"])], {}, ["area", "logP"]),
        ([("z", steps.StandardScaler(), [3, 1])], {"remainder": "passthrough"}, ["area", "mass", "logP", "charge"]),
        (
            [("a", make_pipeline(VarianceThreshold(), steps.MinMaxScaler()), slice(2, 4)), ("b", "drop", ["logP"])],
            {"remainder": steps.RobustScaler(), "transformer_weights": {"a": 3}},
            ["charge", "area", "mass"],
        ),
    ],
)
def test_a_column_transformer_keeps_names_centre_and_scale(branches, options, names, output, data):
    pipeline = make_pipeline(ColumnTransformer(branches, **options).set_output(transform=output), PCA()).fit(data)
    result = as_result(pipeline)
    assert list(result.loadings.index) == names
    assert_allclose(projected(result, data[names]), pipeline.transform(data), atol=1e-11)


def test_a_branch_of_another_kind_keeps_only_the_names(data):
    def through(*branches):
        return as_result(make_pipeline(ColumnTransformer(list(branches)), PCA()).fit(data))

    result = through(("p", steps.PowerTransformer(), ["mass"]), ("z", steps.StandardScaler(), ["area"]))
    assert (list(result.loadings.index), result.center, result.scale) == (["mass", "area"], None, None)
    twice = through(("p", steps.PowerTransformer(), ["mass"]), ("z", steps.StandardScaler(), ["mass"]))
    assert list(twice.loadings.index) == ["p__mass", "z__mass"]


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


USED = np.array([True, False, True, True])


def after_scanpy(data, params, *, keys=("X_pca", "PCs", "pca"), filler=0.0):
    """An AnnData with a PCA of the USED columns, laid out as scanpy 1.11 lays it out."""
    fit, annotated = PCA(2).fit(data.loc[:, USED]), anndata.AnnData(data)
    vectors = np.full((4, 2), filler)
    vectors[USED] = fit.components_.T
    annotated.var["highly_variable"], annotated.varm[keys[1]] = USED, vectors
    annotated.obsm[keys[0]] = fit.transform(data.loc[:, USED]).astype("float32")
    spectrum = {"variance": fit.explained_variance_, "variance_ratio": fit.explained_variance_ratio_}
    annotated.uns[keys[2]] = {"params": params | {"zero_center": True}, **spectrum}
    return annotated


@pytest.mark.parametrize(
    "params",
    [
        {"mask_var": "highly_variable"},
        {"use_highly_variable": True},
        {"mask_var": USED, "use_highly_variable": np.zeros(4, bool)},
    ],
)
@pytest.mark.parametrize("mask_now", [USED, ~USED, np.ones(4, bool), None])
@pytest.mark.parametrize("filler", [0.0, np.nan])
def test_the_genes_of_an_anndata_are_those_with_loadings(params, mask_now, filler, data):
    annotated = after_scanpy(data, params, filler=filler)
    del annotated.var["highly_variable"]
    if mask_now is not None:
        annotated.var["highly_variable"] = mask_now
    result = as_result(annotated)
    assert_array_equal(result.loadings.index, ["logP", "charge", "area"])
    assert result.precision == "float32"
    pp.testing.assert_pca_equal(result, pp.prcomp(data.loc[:, USED]), min_components=2)


@pytest.mark.parametrize("mask", [None, np.ones(4, bool)])
def test_a_constant_gene_was_analysed_though_it_has_no_loading(mask, data):
    assert len(as_result(after_scanpy(data.assign(mass=0.0), {"mask_var": mask})).loadings) == 4


def test_a_pca_under_a_key_of_its_own(data):
    with pytest.raises(pp.InputError, match="Run scanpy"):
        as_result(anndata.AnnData(data))
    annotated = after_scanpy(data, {"mask_var": USED}, keys=["mine"] * 3)
    annotated.obsm["X_umap"] = np.zeros((30, 2))
    pp.testing.assert_pca_equal(annotated, pp.prcomp(data.loc[:, USED]), min_components=2)
    assert as_result(annotated).unchecked == ("obsm['X_umap']",)
    annotated.obsm["other"], annotated.uns["other"] = annotated.obsm["mine"], annotated.uns["mine"]
    with pytest.raises(pp.InputError, match="several PCAs: 'mine' and 'other'"):
        as_result(annotated)


def test_comparing_fits_in_memory_loads_no_file_reader():
    program = """
import sys, numpy, pcaparity as pp, sklearn.decomposition
x = numpy.random.default_rng(0).normal(size=(20, 3))
fit = pp.prcomp(x)
for other in sklearn.decomposition.PCA().fit(x), {"scores": fit.x}, fit.x:
    pp.testing.assert_pca_equal(fit, other)
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    readers = ("pyarrow.csv", "rdata", "python_calamine", "pcaparity.io.formats", "pcaparity.io.tables")
    assert "pcaparity.io.results.reading" in loaded
    assert [name for name in loaded if name.startswith(readers)] == []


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
