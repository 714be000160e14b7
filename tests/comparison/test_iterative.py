"""The note that an iterative solver may be the cause. It never changes the verdict."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from spectra import with_sdev

import pcaparity as pp

X = with_sdev(np.random.default_rng(0), 120, 600, [8, 6, 5, *np.linspace(3, 1, 100)])


def solver_notes(comparison):
    return [note for note in comparison.notes if "iterative solver" in note]


@pytest.mark.parametrize(
    ("tool", "first", "last", "noted"),
    [
        ("irlba::prcomp_irlba", 9e-4, 0.1, True),
        ("irlba::prcomp_irlba", 1.1e-3, 0.1, False),
        ("Seurat::RunPCA", 1e-6, 1.1e-5, True),
        ("Seurat::RunPCA", 1e-6, 9e-6, False),
        ("prcomp", 1e-6, 1e-3, False),
    ],
)
def test_small_differences_that_grow_are_noted(tool, first, last, noted):
    sdev = np.array([4.0, 3, 2, 1])
    theirs = pp.PCAResult(sdev=sdev * (1 - np.geomspace(first, last, 4)), tool=tool)
    comparison = pp.compare(pp.PCAResult(sdev=sdev), theirs)
    assert (comparison.verdict, bool(solver_notes(comparison))) == ("different", noted)


def test_a_randomized_solver_is_noted_and_a_direct_one_on_other_data_is_not():
    exact = pp.prcomp(X, rank=8)
    [note] = solver_notes(pp.compare(exact, PCA(8, svd_solver="randomized", random_state=0).fit(X)))
    assert "run B again with svd_solver='full'" in note
    nudged = X + with_sdev(np.random.default_rng(1), 120, 600, [1e-4])
    assert not solver_notes(pp.compare(exact, PCA(8, svd_solver="full").fit(nudged)))


def test_r_s_irlba_on_wide_data_is_noted_and_the_advice_holds(r_packages, tmp_path):
    def by_irlba(tol):
        code = "set.seed(1); saveRDS(irlba::prcomp_irlba(x, n = 8, tol = tol), path); 0"
        r_packages.run(code, x=X, tol=tol, path=str(path := tmp_path / f"{tol}.rds"))
        return path

    ours = pp.prcomp_irlba(X, 8)
    comparison = pp.compare(ours, by_irlba(1e-5))
    assert comparison.verdict == "different"
    assert "a smaller tol" in solver_notes(comparison)[0]
    assert pp.compare(ours, by_irlba(1e-5), rtol=1e-2).ok
    assert pp.compare(ours, by_irlba(1e-12)).ok
