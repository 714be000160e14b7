# Saves small objects of real packages, from simulated data, and beside them what each package says of its object.
# Run it in this folder. With R 4.5, Seurat 5 and workflows, `Rscript make_objects.R new` saves what only those can.
set.seed(1)
keep <- function(x, name, ...) saveRDS(x, file.path("saved", paste0(name, ".rds")), ...)
small <- function(x, name) keep(x, name, compress = "xz")
state <- function(x, name) write.csv(as.matrix(x), gzfile(file.path("saved", paste0(name, ".csv.gz"))))
quietly <- function(x) suppressWarnings(suppressMessages(x))
in_global <- function(formula) `environment<-`(formula, globalenv())

X <- round(matrix(rnorm(120), 24) %*% matrix(rnorm(25), 5) + rep(1:5 * 4, each = 24), 3)
dimnames(X) <- list(paste0("s", 1:24), c("a", "b", "c", "d", "e"))
D <- as.data.frame(X)
group <- rep(c("x", "y"), 15)
counts <- matrix(rpois(1200, exp(rnorm(40, 0.5) + outer(rnorm(40), group == "x"))), 40)
dimnames(counts) <- list(paste0("g", 1:40), paste0("c", 1:30))
sheet <- data.frame(group = factor(group), depth = colSums(counts), row.names = colnames(counts))
sparse <- as(Matrix::Matrix(counts, sparse = TRUE), "CsparseMatrix")

seurat <- function(name, split = FALSE) {
  s <- Seurat::CreateSeuratObject(sparse, meta.data = sheet)
  if (split) s[["RNA"]] <- split(s[["RNA"]], f = s$group)
  s <- Seurat::ScaleData(Seurat::NormalizeData(s), features = rownames(s)[1:20])
  s <- Seurat::RunPCA(s, features = rownames(s)[1:20], npcs = 3, verbose = FALSE)
  s[["umap"]] <- Seurat::CreateDimReducObject(Seurat::Embeddings(s)[, 1:2] + 1, key = "UMAP_", assay = "RNA")
  small(s, name)
  state(Seurat::Embeddings(s, "pca"), paste0(name, "-scores"))
  s
}

if (identical(commandArgs(TRUE), "new")) {
  quietly(seurat("seurat5"))
  quietly(seurat("seurat5-split", split = TRUE))
  keep(prcomp(X), "zstd", compress = "zstd")
  steps <- recipes::recipe(y ~ ., cbind(D, y = 1:24)) |> recipes::step_normalize(a:e) |> recipes::step_pca(a:e)
  small(parsnip::fit(workflows::workflow(steps, parsnip::linear_reg()), cbind(D, y = 1:24)), "workflow")
  quit()
}

state(X, "X")
state(counts, "counts")

# Results
s <- quietly(seurat("seurat4"))
small(s[["pca"]], "dimreduc")
small(quietly(Seurat::RunPCA(s, features = rownames(s)[1:10], npcs = 2, reduction.name = "few", reduction.key = "F_",
                             verbose = FALSE)), "seurat4-two")
quietly(library(scater))
sce <- logNormCounts(SingleCellExperiment(list(counts = sparse), colData = sheet))
sce <- runPCA(sce, ncomponents = 3, ntop = 20, BSPARAM = BiocSingular::ExactParam())
small(sce, "sce")
small(reducedDim(sce), "reduced-dim")
state(logcounts(sce), "sce-logcounts")
small(quietly(Seurat::as.SingleCellExperiment(s)), "sce-from-seurat")
small(pcaMethods::pca(X, nPcs = 3, scale = "uv"), "pcares")
small(pcaMethods::pca(X, nPcs = 3, center = FALSE), "pcares-uncentred")
quietly(library(recipes))
small(prep(recipe(~ ., D) |> step_normalize(all_numeric()) |> step_pca(all_numeric(), num_comp = 3)), "recipe")
small(prep(recipe(~ ., D) |> step_pca(a, b, c, id = "abc") |> step_pca(d, e, prefix = "Q", id = "de")), "recipe-two")
small(recipe(~ ., D) |> step_pca(all_numeric()), "recipe-unprepared")
small(caret::preProcess(D, "pca", pcaComp = 3), "caret")
small(caret::preProcess(D, "center"), "caret-no-pca")
small(quietly(irlba::prcomp_irlba(X, 2, scale. = TRUE)), "prcomp-irlba")
small(quietly(irlba::irlba(X, 2, center = colMeans(X))), "irlba")
small(svd(scale(X, scale = FALSE)), "svd")
small(cmdscale(dist(X), 3, eig = TRUE), "cmdscale")
small(ape::pcoa(dist(X)), "pcoa")
small(vegan::wcmdscale(dist(X), 3, eig = TRUE), "wcmdscale")

# Valid files with much that is no PCA
fit <- prcomp(X)
local({
  model <- glm(in_global(a ~ b), data = D)
  compiled <- compiler::cmpfun(eval(quote(function(x, ...) { for (i in x) if (i) stats::sd(c(i, 1i)); x }), globalenv()))
  cycle <- new.env(parent = baseenv())
  cycle$self <- cycle
  others <- list(as.raw(1:3), 1i, sum, `if`, quote(x), expression(a + b), asNamespace("stats"), emptyenv(),
                 as.environment("package:stats"), new("externalptr"), array(1:8, c(2, 2, 2)), pairlist(1, b = 2))
  save(model, compiled, fit, cycle, others, file = "saved/workspace.RData", compress = "xz")
})
other <- prcomp(X, scale. = TRUE)
save(fit, other, D, counts, file = "saved/two-fits.RData")
keep(fit, "ascii", ascii = TRUE, compress = TRUE)
keep(fit, "version2", version = 2, compress = "bzip2")
writeBin(serialize(fit, NULL, xdr = FALSE), "saved/little-endian.rds")
keep(data.frame(down = 3:1, sorted = sort(c(2.5, 1, 7)), text = as.character(c(1e5, 0.1, 123456.7)), whole = as.character(8:10),
                day = as.Date(c("9999-12-31", NA, "2020-02-29")), time = as.POSIXct("9999-12-31 12:00", tz = "UTC"),
                flag = c(TRUE, NA, FALSE), name = c(iconv("caf\u00e9", "UTF-8", "latin1"), "\u57fa\u56e0", NA)), "columns")

# Data
small(sparse, "dgc")
small(as(sparse, "TsparseMatrix"), "dgt")
small(as(sparse, "RsparseMatrix"), "dgr")
small(Matrix::Matrix(counts + 0, sparse = FALSE), "dge")
small(edgeR::DGEList(counts, group = group), "dgelist")
small(SummarizedExperiment(list(other = counts + 1, counts = counts), colData = sheet), "summarized")
small(quietly(DESeq2::DESeqDataSetFromMatrix(counts, sheet, ~ group)), "deseq")
small(Biobase::ExpressionSet(counts, Biobase::AnnotatedDataFrame(sheet)), "eset")
