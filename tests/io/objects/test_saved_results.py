"""Results in objects that the real packages wrote; make_objects.R made them."""

import shutil
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from typer.testing import CliRunner

import pcaparity as pp
from pcaparity.cli import app
from pcaparity.io.choice import Choice
from pcaparity.io.results.reading import as_result

SAVED = Path(__file__).parent / "saved"


def stated(name):
    return pd.read_csv(SAVED / f"{name}.csv.gz", index_col=0)


X = stated("X")


@pytest.mark.parametrize(
    ("name", "tool", "options", "holds"),
    [
        ("pcares", "pcaMethods::pca", {"scale": True}, "sdev proportions loadings scores"),
        ("pcares-uncentred", "pcaMethods::pca", {"center": False}, "proportions loadings scores"),
        ("recipe", "recipes::step_pca", {"scale": True}, "sdev loadings scores"),
        ("workflow", "recipes::step_pca", {"scale": True}, "sdev loadings"),
        ("caret", "caret::preProcess", {"scale": True}, "loadings"),
        ("prcomp-irlba", "irlba::prcomp_irlba", {"scale": True}, "sdev proportions loadings scores"),
        ("irlba", "irlba::irlba", {}, "sdev loadings scores"),
        ("svd", "svd", {}, "sdev loadings scores"),
    ],
)
def test_fits_are_prcomps(name, tool, options, holds):
    result, fit = as_result(SAVED / f"{name}.rds"), pp.prcomp(X, **options)
    assert (result.tool, list(result.widths), result.n_obs) == (tool, holds.split(), None if name == "workflow" else 24)
    assert pp.compare(result, fit).ok
    assert not pp.compare(result, pp.prcomp(X, scale=not options.get("scale"))).ok
    if options.get("scale"):
        np.testing.assert_allclose(result.center, X.mean())
        assert list(result.loadings.index) == list(X)
    if options.get("scale") and name != "prcomp-irlba":  # which does not keep its scale
        np.testing.assert_allclose(result.scale, X.std())


@pytest.mark.parametrize("name", ["cmdscale", "wcmdscale", "pcoa"])
def test_principal_coordinates_are_scores_with_sums_of_squares(name):
    result, fit = as_result(SAVED / f"{name}.rds"), pp.prcomp(X)
    assert result.loadings is None
    np.testing.assert_allclose(result.variances[:5], 23 * fit.sdev**2)
    assert pp.compare({"scores": result.scores}, fit).ok
    assert {cause.id for cause in pp.audit(X, result).causes} - {"sign"} == {"variance-divisor"}


@pytest.mark.parametrize("name", ["seurat4", "seurat5", "seurat5-split"])
def test_seurat_gives_its_pca_and_not_its_umap(name):
    result, scores = as_result(SAVED / f"{name}.rds"), stated(f"{name}-scores")
    assert (result.tool, result.loadings.shape) == ("Seurat::RunPCA", (20, 3))
    assert result.scores.index.equals(scores.index)
    np.testing.assert_allclose(result.scores, scores)
    np.testing.assert_allclose(result.sdev, scores.std(), rtol=1e-6)


@pytest.mark.parametrize("name", ["dimreduc", "sce-from-seurat"])
def test_a_reduction_outside_its_seurat_object(name):
    assert pp.compare(SAVED / f"{name}.rds", SAVED / "seurat4.rds").ok


@pytest.mark.parametrize("name", ["sce", "reduced-dim"])
def test_scater(name):
    result = as_result(SAVED / f"{name}.rds")
    assert (result.tool, len(result.widths)) == ("scater::runPCA", 4)
    assert pp.compare(result, pp.prcomp(stated("sce-logcounts").loc[result.loadings.index].T)).ok


@pytest.mark.parametrize(
    ("file", "names", "variables"),
    [
        ("seurat4-two.rds", ("pca", "few"), 10),
        ("recipe-two.rds", ("abc", "de"), 2),
        ("two-fits.RData", ("fit", "other"), 5),
    ],
)
def test_several_are_listed_and_an_option_picks(file, names, variables):
    path, (first, second) = SAVED / file, names
    with pytest.raises(pp.InputError, match=f"several PCAs: '{first}' and '{second}'.*pick_b='{first}'"):
        pp.compare(path, path, pick_a=first)
    with pytest.raises(pp.InputError, match=f"has no 'typo'. Its PCAs are '{first}' and '{second}'"):
        pp.compare(path, path, pick_a="typo")
    assert len(as_result(path, choice=Choice(second)).loadings) == variables
    assert pp.compare(path, path, pick_a=second, pick_b=second).ok


def test_picking_on_the_command_line():
    def run(*words):
        return CliRunner().invoke(app, [*map(str, words)])

    both, data = SAVED / "two-fits.RData", SAVED / "X.csv.gz"
    assert "--pick-a fit" in str(run("compare", both, both).exception)
    assert run("compare", both, both, "--pick-a", "fit", "--pick-b", "other").exit_code == 1
    assert run("audit", data, both, SAVED / "pcares.rds", "--pick-a", "other").exit_code == 0


@pytest.mark.parametrize("value", [SAVED / "caret.rds", SAVED / "X.csv.gz", {"sdev": [2, 1]}])
def test_a_pick_is_never_ignored(value):
    with pytest.raises(pp.InputError, match="Leave out pick_a='pca'"):
        pp.compare(value, value, pick_a="pca")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("recipe-unprepared", r"what prep\(\) returns"),
        ("caret-no-pca", "Add 'pca'"),
        ("deseq", "'DESeqDataSet', which has no"),
    ],
)
def test_objects_without_a_pca(name, reason):
    with pytest.raises(pp.InputError, match=reason):
        as_result(SAVED / f"{name}.rds")


@pytest.fixture
def h5ad(tmp_path):
    data = anndata.AnnData(X)
    for keys, scale in ((("X_pca", "PCs", "pca"), False), (("scaled",) * 3, True)):
        fit = pp.prcomp(X, scale=scale).result
        data.obsm[keys[0]], data.varm[keys[1]] = fit.scores.to_numpy(), fit.loadings.to_numpy()
        data.uns[keys[2]] = {"variance": fit.variances.to_numpy(), "variance_ratio": fit.proportions.to_numpy()}
    data.write_h5ad(tmp_path / "cells.h5ad")
    return tmp_path / "cells.h5ad"


def test_h5ad(h5ad):
    with pytest.raises(pp.InputError, match="several PCAs: 'X_pca' and 'scaled'"):
        as_result(h5ad)
    assert pp.compare(h5ad, pp.prcomp(X), pick_a="X_pca").ok
    assert pp.compare(anndata.read_h5ad(h5ad), pp.prcomp(X, scale=True), pick_a="scaled").ok
    h5ad.write_bytes(h5ad.read_bytes()[:5000])
    with pytest.raises(pp.InputError, match="damaged"):
        as_result(h5ad)


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_matrix, lambda x: None])
def test_h5ad_keeps_a_constant_gene_of_the_mask_whatever_became_of_x(stored, tmp_path):
    x = X.assign(c=1.0)
    data = anndata.AnnData(stored(x), pd.DataFrame(index=x.index), pd.DataFrame({"hv": x.columns < "d"}, x.columns))
    data.varm["PCs"] = pp.prcomp(x[["a", "b"]]).rotation.reindex(x.columns, fill_value=0.0).to_numpy()
    data.uns["pca"] = {"params": {"mask_var": "hv"}}
    data.write_h5ad(tmp_path / "cells.h5ad")
    assert list(as_result(tmp_path / "cells.h5ad").loadings.index) == ["a", "b", "c"]


def test_an_svd_may_be_of_the_transposed_table():
    (turned, _), fit = as_result(SAVED / "svd.rds").other_readings[0], pp.prcomp(X)
    assert (turned.loadings.shape, turned.n_obs) == ((24, 5), 5)
    np.testing.assert_allclose(turned.sdev * 2, fit.sdev * np.sqrt(23))


def test_the_vectors_of_pcoa_are_scores_in_a_folder_too(tmp_path):
    shutil.copy(SAVED / "pcoa.rds", tmp_path)
    shutil.copy(SAVED / "deseq.rds", tmp_path)
    result = as_result(tmp_path)
    assert (result.loadings, result.scores.shape) == (None, (24, 5))
    assert "deseq.rds" in result.unchecked


def test_a_workspace_with_much_else(r, tmp_path):
    code = """fit <- prcomp(USArrests); sets <- as.list(runif(1001)); big <- matrix(0L, 5000, 4001)
    deep <- Reduce(list, 1:600); save(fit, sets, deep, big, .Random.seed, file = f)"""
    r.run(code, f=tmp_path / "w.RData")
    assert {name.partition("$")[0] for name in as_result(tmp_path / "w.RData").unchecked} == {"sets", "deep", "big"}


def test_h5ad_without_anndata(h5ad, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(pp.InputError, match="pip install anndata"):
        as_result(h5ad)
