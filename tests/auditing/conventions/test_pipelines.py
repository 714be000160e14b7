"""The table of conventions, against the saved output of the packages that the tests cannot run.

make_pipelines.R and make_pipelines.py made the files.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from auditing.helpers import causes
from auditing.test_kinds import QUANTITIES, in_python, in_r

import pcaparity as pp
from pcaparity.auditing.dataset import unprepared
from pcaparity.io.results.reading import as_result
from pcaparity.steps.normalization.library_sizes import LibrarySizes
from pcaparity.steps.normalization.quantiles import EqualQuantiles

FOLDER = Path(__file__).parent / "pipelines"

# How closely each result was computed or saved, as a share of its largest number.
EXACT = 1e-9
IRLBA = 1e-5  # the residual at which it stops
FLOAT32 = 1e-5  # a hundred times the precision, for the sums and the solver
SIX_DIGITS = 1e-5


class Saved(NamedTuple):
    library: str
    table: str
    accuracy: float


SAVED = {
    "seurat.rds": Saved("Seurat's default", "cells", IRLBA),
    "seurat-below-cap.rds": Saved("Seurat's default", "cells", IRLBA),
    "scanpy.h5ad": Saved("scanpy's default", "cells", FLOAT32),
    "scanpy-scaled.h5ad": Saved("scanpy's default with pp.scale", "cells", FLOAT32),
    "scanpy-1e4.h5ad": Saved("scanpy's tutorial without pp.scale", "cells", FLOAT32),
    "scanpy-1e4-scaled.h5ad": Saved("scanpy's tutorial without a cap", "cells", FLOAT32),
    "scanpy-tutorial.h5ad": Saved("scanpy's tutorial", "cells", FLOAT32),
    "deseq2.csv.gz": Saved("DESeq2's plotPCA", "bulk", EXACT),
    "deseq2-vst.csv.gz": Saved("DESeq2's plotPCA of vst", "trended", EXACT),
    "edger.rds": Saved("edgeR's log-CPM", "bulk", EXACT),
    "voom.rds": Saved("limma's voom", "bulk", EXACT),
    "scater.rds": Saved("scater's runPCA", "bulk", EXACT),
    "vegan": Saved("vegan's Hellinger PCA", "sites", EXACT),
    "recipes.rds": Saved("recipes::step_pca", "sites", EXACT),
    "caret.rds": Saved("caret::preProcess", "sites", EXACT),
    "cmdscale.rds": Saved("cmdscale", "sites", EXACT),
    "pcoa.rds": Saved("ape::pcoa", "sites", EXACT),
    "plink.eigenvec": Saved("PLINK", "genotypes", SIX_DIGITS),
}


@cache
def audited(file):
    data = pd.read_csv(FOLDER / f"{SAVED[file].table}.csv.gz", index_col=0)
    return data, pp.audit(data, FOLDER / file).a


def assert_reproduces_saved(made, file):
    """Cell by cell and up to sign, without the audit's help. scanpy gives the genes that it left out zero loadings."""
    saved = as_result(FOLDER / file)
    held = {quantity: getattr(saved, quantity) for quantity in QUANTITIES if getattr(saved, quantity) is not None}
    assert held
    for quantity, wanted in held.items():
        if quantity in ("loadings", "scores"):
            wanted = wanted[wanted.any(axis=1)]
            assert len(made[quantity]) == len(wanted)
            found = pd.DataFrame(made[quantity])
            found = found.loc[wanted.index] if isinstance(wanted.index[0], str) else found
            found = found.to_numpy()[:, : wanted.shape[1]]
            found = found * np.sign((found * wanted.to_numpy()).sum(axis=0))
        else:
            # cmdscale lists an eigenvalue for each row, and those past the rank are zero.
            found = np.r_[made[quantity], np.zeros(len(wanted))][: len(wanted)]
        np.testing.assert_allclose(found, wanted, rtol=0, atol=SAVED[file].accuracy * np.abs(wanted.to_numpy()).max())


@pytest.mark.parametrize("file", SAVED)
def test_the_library_is_named(file):
    assert SAVED[file].library in audited(file)[1].resembles


@pytest.mark.parametrize("file", SAVED)
def test_the_python_snippet_reproduces_it(file):
    data, account = audited(file)
    assert_reproduces_saved(in_python(account, data), file)


@pytest.mark.parametrize("file", SAVED)
def test_the_r_snippet_reproduces_it(file, r):
    data, account = audited(file)
    assert_reproduces_saved(in_r(r, account, data), file)


@pytest.mark.parametrize("method", ["TMM", "RLE", "upper-quartile"])
def test_library_sizes_are_edgers(method):
    bulk, factors = (pd.read_csv(FOLDER / f"{name}.csv.gz", index_col=0) for name in ("bulk", "edger-factors"))
    found = LibrarySizes(1.0, method).apply(unprepared(bulk))
    np.testing.assert_allclose(1 / found.row_totals(), factors[method], rtol=1e-12)


def first_genes():
    return pd.read_csv(FOLDER / "trended.csv.gz", index_col=0).iloc[:, :40]


def test_quantile_normalisation_is_limmas_with_ties():
    wanted = pd.read_csv(FOLDER / "quantiles.csv.gz", index_col=0)
    np.testing.assert_allclose(EqualQuantiles().apply(unprepared(first_genes())).values, wanted, rtol=1e-12)


def test_nipals_is_an_approximate_solver_only_on_its_own_data():
    x = first_genes()
    assert causes(pp.audit(x, pp.prcomp(x, scale=True), FOLDER / "nipals.rds")) == {"approximate-solver"}
    other = x + 1e-3 * np.eye(*x.shape)
    assert causes(pp.audit(other, pp.prcomp(other, scale=True), FOLDER / "nipals.rds")) == {"unexplained"}


def test_irlba_with_a_vector_as_its_scale():
    """Its totalvar is then a sum of root mean squares, which gives no proportions."""
    x = first_genes()
    assert pp.audit(x, pp.prcomp(x, scale=True), FOLDER / "irlba-scales.rds").ok
