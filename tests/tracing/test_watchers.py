import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pcaparity as pp
from pcaparity.stats.table import SparseTable
from pcaparity.tracing.running import watched_run
from pcaparity.tracing.saved import read_run


def run(name):
    with watched_run(Path(name), r=None, timeout=120) as folder:
        return read_run(Path(name), folder), (folder / "output").read_text()


def marked(name):
    """The lines that end in `#= function`."""
    lines = enumerate(Path(name).read_text().splitlines(), 1)
    return [(name, number, line.partition("#= ")[2]) for number, line in lines if "#= " in line]


def test_every_function_of_r_is_seen_once_with_its_line_and_table(script, own_r, data):
    script("helper.R", "\nhelped <- function(x) {\n  x <- x + 0\n  prcomp(x) #= prcomp\n}\n")
    name = script(
        "all.R",
        """
        x <- read.csv("data.csv", row.names = 1); m <- as.matrix(x)
        f <- function(d) {
          d <- d + 0
          prcomp(d, scale. = TRUE) #= prcomp
        }
        fit <- f(x)
        summary(princomp(~ ., data = x, cor = TRUE)) #= princomp
        princomp(covmat = cov(x)) #= princomp
        for (i in 1) {
          j <- i
          lapply(list(x), prcomp) #= prcomp
        }
        x |>
          prcomp() #= prcomp
        FactoMineR::PCA(cbind(x, gl(2, 15), z = 1:30), quali.sup = 5, quanti.sup = 6, graph = F) #= FactoMineR::PCA
        ade4::dudi.pca(x, scannf = FALSE) #= ade4::dudi.pca
        vegan::rda(x) #= vegan::rda
        psych::pca(x, 2) #= psych::principal
        psych::principal(cor(x), 2) #= psych::principal
        irlba::prcomp_irlba(m, n = 1) #= irlba::prcomp_irlba
        irlba::irlba(Matrix::Matrix(m, sparse = TRUE), 1) #= irlba::irlba
        eigen(cov(x) * 29 / 30) #= eigen
        svd(m) #= svd
        vegan::rda(x[1:2] ~ area, x); cmdscale(dist(x)); kappa(m, exact = TRUE); try(prcomp(letters), silent = TRUE)
        eigen(matrix(1:4, 2)); eigen(matrix(c(0, 1, 1, 0), 2))
        eigen(cov(x), only.values = TRUE) #= eigen
        source("helper.R"); helped(x)
        """,
    )
    calls = run(name)[0].calls
    assert [(call.file, call.line, call.function) for call in calls] == marked(name) + marked("helper.R")
    assert calls[0].options == {"center": "TRUE", "scale.": "TRUE"}
    for call in calls:
        is_sparse = isinstance(call.table, SparseTable)
        assert is_sparse == (call.function == "irlba::irlba")
        np.testing.assert_allclose(call.table.csr.toarray() if is_sparse else call.table, data, rtol=1e-14)
        assert (list(call.table.index), list(call.table.columns)) == (list(data.index), list(data.columns))


def test_a_covariance_matrix_given_as_data_is_the_input(script, own_r, data):
    (call,) = run(script("a.R", 'prcomp(cor(read.csv("data.csv", row.names = 1)))'))[0].calls
    np.testing.assert_allclose(call.table, data.corr())


def test_every_function_of_python_is_seen_once_with_its_line_and_table(script, data):
    name = script(
        "all.py",
        """
        import numpy as np, pandas as pd, pcaparity as pp, prince, scipy.linalg, scipy.sparse
        from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
        from sklearn.manifold import TSNE
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from statsmodels.multivariate.pca import PCA as Stats
        x = pd.read_csv("data.csv", index_col=0)
        make_pipeline(StandardScaler(with_mean=False, with_std=False), PCA(2)).fit(x) #= sklearn.PCA
        PCA(copy=False, svd_solver="full").fit_transform(x.to_numpy(copy=True)) #= sklearn.PCA
        TruncatedSVD(2).fit(scipy.sparse.csr_matrix(x)) #= sklearn.TruncatedSVD
        stream = IncrementalPCA()
        for batch in (x[:10], x[10:]):
            stream.partial_fit(batch) #= sklearn.IncrementalPCA
        Stats(x) #= statsmodels.PCA
        prince.PCA().fit_transform(x) #= prince.PCA
        pp.prcomp(x) #= pcaparity.prcomp
        pp.PrComp().fit_transform(x) #= pcaparity.PrComp
        pp.eigen(pp.cor(x)) #= pcaparity.eigen
        np.linalg.eigh(np.cov(x, rowvar=False)) #= numpy.linalg.eigh
        np.linalg.eig(x.corr()) #= numpy.linalg.eig
        scipy.linalg.svd(x) #= scipy.linalg.svd
        np.linalg.pinv(x), np.linalg.eig([[1, 2], [3, 4]]), TSNE(perplexity=5, max_iter=250).fit(x)
        from numpy.linalg import svd as decompose
        from numpy.random import multivariate_normal
        multivariate_normal(x.mean(), x.cov()), np.random.default_rng(0).multivariate_normal(x.mean(), x.cov())
        decompose(x) #= numpy.linalg.svd
        """,
    )
    found = run(name)[0]
    assert [(call.file, call.line, call.function) for call in found.calls] == marked(name)
    assert found.notes == ("all.py:22: left alone the sklearn.PCA that sklearn calls.",)
    for call in found.calls:
        np.testing.assert_allclose(call.table.csr.toarray() if "Truncated" in call.function else call.table, data)
    assert list(found.calls[0].table.columns) == list(data.columns)
    assert pp.compare(found.calls[-4].result, pp.prcomp(data)).ok  # eigh's rising order is turned round


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (
            "a b.R",
            """
            set.seed(1); x <- matrix(rnorm(60), 20)
            fit <- princomp(x); dput(fit, control = "hexNumeric"); dput(irlba::irlba(x, 1)$d, control = "hexNumeric")
            prcomp(x)
            print(list(runif(1), commandArgs(), sys.nframe(), ls(all.names = TRUE), search(), getOption("warn"), own))
            """,
        ),
        (
            "a b.py",
            """
            import sys
            print(sys.argv, sys.path[0], __name__, __file__, "numpy" in sys.modules)
            import numpy as np
            np.random.seed(1)
            print(np.linalg.svd(np.random.rand(9, 3))[1].tobytes(), np.random.rand())
            """,
        ),
    ],
    ids=["R", "Python"],
)
def test_watching_changes_nothing(script, own_r, name, code):
    script(".Rprofile", "own <- 'from the profile'\n")
    command = ["Rscript" if name.endswith(".R") else sys.executable, script(name, code)]
    alone = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)
    assert run(name)[1] == alone.stdout
