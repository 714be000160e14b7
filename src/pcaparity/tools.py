"""The functions whose results are recognised."""

from typing import Literal

Tool = Literal[
    "prcomp", "princomp", "eigen", "eigen_pca",
    "FactoMineR::PCA", "ade4::dudi.pca", "psych::principal", "vegan::rda",
    "sklearn.PCA", "sklearn.IncrementalPCA", "sklearn.TruncatedSVD", "statsmodels.PCA", "prince.PCA", "scanpy.pca",
    "svd", "irlba::irlba", "irlba::prcomp_irlba", "pcaMethods::pca", "cmdscale", "ape::pcoa",
    "Seurat::RunPCA", "scater::runPCA", "recipes::step_pca", "caret::preProcess",
]  # fmt: skip
