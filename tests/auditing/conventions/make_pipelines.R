# Simulates small tables, and saves in pipelines/ what real packages make of them. Run it in this folder, with PLINK 1.9
# on the path as plink1.9, and then make_pipelines.py.
set.seed(1)
dir.create("pipelines/vegan", recursive = TRUE, showWarnings = FALSE)
path <- function(name) file.path("pipelines", name)
keep <- function(x, name) saveRDS(x, path(paste0(name, ".rds")), compress = "xz")
state <- function(x, name) write.csv(x, gzfile(path(paste0(name, ".csv.gz"))))
named <- function(x) `dimnames<-`(x, list(paste0("s", seq_len(nrow(x))), paste0("g", seq_len(ncol(x)))))

# Samples of varied depth in rows, in four groups.
counts <- function(n, p, level) {
  groups <- matrix(rnorm(4 * p, sd = 0.7), 4)[rep_len(1:4, n), ]
  means <- exp(rep(rnorm(p, level), each = n) + groups + rnorm(n, sd = 0.3))
  named(matrix(rnbinom(n * p, mu = means, size = 8), n))
}

# A gene that one of 130 cells expresses lies 11.3 sd above its mean, so that a cap of 10 leaves a trace.
cells <- counts(130, 60, 0.5)
cells[, 1:2] <- 0
cells[cbind(c(5, 9), 1:2)] <- 30
state(cells, "cells")
s <- Seurat::NormalizeData(Seurat::CreateSeuratObject(t(cells)))
s <- Seurat::ScaleData(Seurat::FindVariableFeatures(s, nfeatures = 30))
keep(Seurat::RunPCA(s, npcs = 3, verbose = FALSE)[["pca"]], "seurat")
common <- setdiff(Seurat::VariableFeatures(s), c("g1", "g2"))
keep(Seurat::RunPCA(s, features = common, npcs = 3, verbose = FALSE)[["pca"]], "seurat-below-cap")

# More than the 500 genes that DESeq2 and scater keep.
bulk <- t(counts(8, 560, 3))
state(t(bulk), "bulk")
d <- DESeq2::DESeqDataSetFromMatrix(bulk, data.frame(condition = gl(2, 4)), ~1)
state(DESeq2::plotPCA(DESeq2::normTransform(d), returnData = TRUE), "deseq2")
keep(prcomp(t(edgeR::cpm(edgeR::calcNormFactors(edgeR::DGEList(bulk)), log = TRUE)), rank. = 3), "edger")
y <- edgeR::DGEList(bulk)
expressed <- edgeR::calcNormFactors(y[edgeR::filterByExpr(y, group = gl(2, 4)), , keep.lib.sizes = FALSE])
keep(prcomp(t(limma::voom(expressed)$E), rank. = 3), "voom")
methods <- c(TMM = "TMM", RLE = "RLE", "upper-quartile" = "upperquartile")
state(sapply(methods, function(method) edgeR::calcNormFactors(bulk, method = method)), "edger-factors")
e <- scuttle::logNormCounts(SingleCellExperiment::SingleCellExperiment(list(counts = bulk)))
e <- scater::runPCA(e, ncomponents = 3, BSPARAM = BiocSingular::ExactParam())
keep(SingleCellExperiment::reducedDim(e), "scater")

sites <- counts(20, 6, 2)
state(sites, "sites")
hellinger <- vegan::scores(vegan::rda(vegan::decostand(sites, "hellinger")))
state(hellinger$sites, "vegan/scores")
state(hellinger$species, "vegan/loadings")
frame <- as.data.frame(sites)
keep(recipes::prep(recipes::step_pca(recipes::recipe(~., frame), recipes::all_numeric(), num_comp = 3)), "recipes")
keep(caret::preProcess(frame, method = "pca"), "caret")
keep(cmdscale(dist(sites), k = 3, eig = TRUE), "cmdscale")
keep(ape::pcoa(dist(sites)), "pcoa")

frequencies <- matrix(runif(3 * 80, 0.2, 0.8), 3)[rep_len(1:3, 24), ]
genotypes <- named(matrix(rbinom(length(frequencies), 2, frequencies), 24))
state(genotypes, "genotypes")
stem <- tempfile()
alleles <- matrix(c("A A", "A C", "C C")[genotypes + 1], nrow(genotypes))
plain <- function(x, ending) write.table(x, paste0(stem, ending), quote = FALSE, row.names = FALSE, col.names = FALSE)
plain(cbind(rownames(genotypes), rownames(genotypes), 0, 0, 0, -9, alleles), ".ped")
plain(cbind(1, colnames(genotypes), 0, seq_len(ncol(genotypes))), ".map")
stopifnot(system2("plink1.9", c("--file", stem, "--pca 3 --silent --memory 256 --out", stem)) == 0)
file.copy(paste0(stem, c(".eigenvec", ".eigenval")), path(c("plink.eigenvec", "plink.eigenval")), overwrite = TRUE)

# Counts whose dispersion falls with their mean, so that DESeq2 fits its default, parametric trend.
set.seed(2)
means <- exp(rep(rnorm(700, 4, 1.5), each = 8) + rnorm(8, sd = 0.3))
trended <- named(matrix(rnbinom(length(means), mu = means, size = 1 / (0.08 + 3 / means)), 8))
state(trended, "trended")
d <- DESeq2::DESeqDataSetFromMatrix(t(trended), data.frame(condition = gl(2, 4)), ~1)
state(DESeq2::plotPCA(DESeq2::vst(d, nsub = 400), returnData = TRUE), "deseq2-vst")
state(t(limma::normalizeQuantiles(t(trended[, 1:40]))), "quantiles")
keep(pcaMethods::pca(trended[, 1:40], method = "nipals", nPcs = 3, scale = "uv"), "nipals")
keep(irlba::prcomp_irlba(trended[, 1:40], n = 2, scale. = apply(trended[, 1:40], 2, sd), tol = 1e-14), "irlba-scales")
