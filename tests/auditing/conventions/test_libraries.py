"""The table of conventions, against the libraries themselves."""

import numpy as np
import prince
import pytest
from auditing.conventions.test_pipelines import SAVED
from auditing.helpers import table
from auditing.test_kinds import assert_reproduces, in_python, in_r
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from statsmodels.multivariate.pca import PCA as StatsmodelsPCA  # noqa: N811

import pcaparity as pp
from pcaparity.auditing.conventions.libraries import LIBRARIES

X = table(40, 6)
_PRCOMP = "list(sdev = f$sdev, proportions = f$sdev^2 / sum(f$sdev^2), loadings = f$rotation, scores = f$x)"
_PRINCOMP = "list(sdev = f$sdev, loadings = unclass(f$loadings), scores = f$scores)"
_PSYCH = "list(variances = f$values, loadings = unclass(f$loadings), scores = f$scores)"
IN_R = {
    "prcomp": f"f <- prcomp(x); {_PRCOMP}",
    "prcomp(scale. = TRUE)": f"f <- prcomp(x, scale. = TRUE); {_PRCOMP}",
    "prcomp(center = FALSE, scale. = TRUE)": f"f <- prcomp(x, center = FALSE, scale. = TRUE); {_PRCOMP}",
    "princomp": f"f <- princomp(x); {_PRINCOMP}",
    "princomp(cor = TRUE)": f"f <- princomp(x, cor = TRUE); {_PRINCOMP}",
    # biplot returns nothing, so catch what its method hands on to be drawn.
    "biplot(prcomp)": """
        method <- getS3method("biplot", "prcomp")
        environment(method) <- list2env(list(biplot.default = function(x, y, ...) drawn <<- list(x, y)))
        drawn <- NULL; method(prcomp(x)); setNames(drawn, c("scores", "loadings"))""",
    "ggfortify::autoplot": """
        suppressMessages(library(ggfortify))
        plot <- suppressWarnings(autoplot(prcomp(x), loadings = TRUE))
        pair <- c("PC1", "PC2")
        list(scores = as.matrix(plot$data[pair]), loadings = as.matrix(plot$layers[[2]]$data[pair]))""",
    "FactoMineR::PCA": """
        f <- FactoMineR::PCA(x, graph = FALSE)
        list(variances = f$eig[, 1], proportions = f$eig[, 2] / 100, loadings = f$var$coord, scores = f$ind$coord)""",
    "ade4::dudi.pca": """
        f <- ade4::dudi.pca(x, scannf = FALSE)
        list(variances = f$eig, loadings = as.matrix(f$co), scores = as.matrix(f$li))""",
    "vegan::rda": """
        f <- vegan::rda(x); s <- vegan::scores(f)
        list(variances = f$CA$eig, loadings = s$species, scores = s$sites)""",
    "psych::principal": f"f <- psych::principal(x, 3); {_PSYCH}",
    'psych::principal(rotate = "none")': f"f <- psych::principal(x, 3, rotate = 'none'); {_PSYCH}",
}


def _sklearn(model, x=X):
    scores = model.fit_transform(np.asarray(x))
    variances, shares = model.explained_variance_, model.explained_variance_ratio_
    return {"variances": variances, "proportions": shares, "components": model.components_, "scores": scores}


def _statsmodels():
    fit = StatsmodelsPCA(X)
    return {"variances": fit.eigenvals, "loadings": fit.loadings, "scores": fit.factors}


def _prince():
    fit = prince.PCA(n_components=3, random_state=0).fit(X)
    shares, scores = fit.percentage_of_variance_ / 100, fit.row_coordinates(X)
    return {"variances": fit.eigenvalues_, "proportions": shares, "loadings": fit.column_coordinates_, "scores": scores}


IN_PYTHON = {
    "scikit-learn's PCA": lambda: _sklearn(PCA()),
    "scikit-learn's PCA after StandardScaler": lambda: _sklearn(PCA(), StandardScaler().fit_transform(X)),
    "scikit-learn's PCA after MinMaxScaler": lambda: _sklearn(PCA(), MinMaxScaler().fit_transform(X)),
    "scikit-learn's PCA after RobustScaler": lambda: _sklearn(PCA(), RobustScaler().fit_transform(X)),
    "scikit-learn's PCA(whiten=True)": lambda: _sklearn(PCA(whiten=True)),
    "scikit-learn's TruncatedSVD": lambda: _sklearn(TruncatedSVD(random_state=0)),
    "statsmodels' PCA": _statsmodels,
    "prince.PCA": _prince,
}


def test_every_library_is_run_here_or_tested_against_its_saved_output():
    saved = {case.library for case in SAVED.values()}
    assert {library.name for library in LIBRARIES} == {*IN_R, *IN_PYTHON, *saved}


@pytest.mark.parametrize("name", IN_PYTHON)
def test_a_python_library_and_the_r_that_reproduces_it(name, r):
    result = pp.PCAResult(**IN_PYTHON[name]())
    account = pp.audit(X, result).a
    assert name in account.resembles
    assert_reproduces(in_r(r, account, X), result)


@pytest.mark.parametrize("name", IN_R)
def test_an_r_library_and_the_snippets_that_reproduce_it(name, r_packages):
    result = pp.PCAResult(**r_packages.run(IN_R[name], x=X))
    account = pp.audit(X, result).a
    assert name in account.resembles
    assert_reproduces(in_python(account, X), result)
    assert_reproduces(in_r(r_packages, account, X), result)
