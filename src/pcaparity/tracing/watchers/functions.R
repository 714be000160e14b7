# What to watch in R. The result of each function is read by its adapter in io/results/r_objects.

# A PCA that the script reaches through these packages is still its own. Through any other, it is part of another method.
CARRIERS <- c(
  "base", "methods", "stats", "utils", "parallel", "magrittr", "purrr", "furrr", "dplyr", "plyr", "rlang", "withr",
  "data.table", "foreach", "future", "future.apply", "boot", "BiocGenerics", "BiocParallel", "BiocSingular", "SeuratObject",
  "parallelly", "snow", "doParallel", "doFuture", "mirai"
)
# These packages prepare a table and hand it to prcomp.
NAMED_BY_CALLER <- c(DESeq2 = "DESeq2::plotPCA", recipes = "recipes::step_pca", caret = "caret::preProcess")

# By role, a quick test within the function itself, which spares the many calls that are no PCA. A decomposition "by hand"
# and "moments", a covariance matrix, count only when the script calls them, itself or through lapply and its kin.
from_script <- quote(!isNamespace(topenv(parent.frame(), NULL)) || identical(sys.call()[[1]], quote(FUN)))
MAY_COUNT <- list(pca = TRUE, `by hand` = from_script, moments = bquote(!is.null(dim(x)) && .(from_script)))

# `binding` is the function's name or, with `generic`, the signature of an S4 method.
# `input` is evaluated as the call starts. As it ends, `table` gives what was analysed, with observations in rows,
# and `is_square` says whether that is a covariance matrix instead.
entry <- function(package, binding, name = binding, input = quote(x), options = character(), role = "pca",
                  generic = NULL, table = function(x, value, frame) x, is_square = function(x, frame) FALSE,
                  is_pca = function(x, value) TRUE) {
  as.list(environment())
}

# By the time it returns, its x holds the chosen genes, in columns.
scater_entry <- function(binding, ...) {
  options <- c("ncomponents", "ntop", "scale")
  entry("scater", binding, "scater::runPCA", options = options, table = function(x, value, frame) frame$x, ...)
}

is_symmetric <- function(x, ...) is.matrix(x) && is.numeric(x) && isSymmetric(unname(x), tol = 1e-10)
one_table <- quote(if (is.null(y)) x)

WATCHED <- list(
  entry("stats", "prcomp.default", "prcomp", options = c("center", "scale.", "tol", "rank.")),
  entry(
    "stats", "princomp.default", "princomp",
    input = quote(if (!missing(x)) x else if (is.list(covmat)) covmat$cov else covmat),
    options = c("cor", "fix_sign"), is_square = function(x, frame) is.null(frame$z),
    table = function(x, value, frame) if (is.null(frame$z)) x else frame$z  # the rows that `subset` chose
  ),
  entry("irlba", "prcomp_irlba", "irlba::prcomp_irlba", options = c("n", "center", "scale.")),
  entry("irlba", "irlba", "irlba::irlba", input = quote(A), options = c("nv", "center", "scale")),
  entry(
    "FactoMineR", "PCA", "FactoMineR::PCA", input = quote(X), options = c("scale.unit", "ncp"),
    table = function(x, value, frame) {  # without the supplementary rows and columns
      active <- function(n, others) setdiff(seq_len(n), others)
      call <- value$call
      others <- which(colnames(x) %in% c(colnames(call$quanti.sup), colnames(call$quali.sup$quali.sup)))
      as.data.frame(x)[active(nrow(x), call$ind.sup), active(ncol(x), others), drop = FALSE]
    }
  ),
  entry("ade4", "dudi.pca", "ade4::dudi.pca", input = quote(df), options = c("nf", "scale")),
  entry(
    "vegan", "rda.default", "vegan::rda", input = quote(X), options = "scale",
    is_pca = function(x, value) is.null(value$CCA) && is.null(value$pCCA)
  ),
  entry(
    "psych", "principal", "psych::principal", input = quote(r), options = c("nfactors", "rotate", "covar"),
    is_square = function(x, frame) is_symmetric(as.matrix(x))
  ),
  entry(
    "Seurat", "RunPCA.default", "Seurat::RunPCA", input = quote(object), options = c("npcs", "approx", "weight.by.var"),
    table = function(x, value, frame) if (isS4(x)) Matrix::t(x) else t(x)
  ),
  scater_entry(".calculate_pca"),
  scater_entry("ANY", generic = "calculatePCA"),
  entry(
    "base", "eigen", role = "by hand", is_square = function(x, frame) TRUE,
    is_pca = function(x, value) {
      is_symmetric(as.matrix(x)) && is.numeric(value$values) &&
        (!is.null(table_behind(x)) || min(value$values) >= -1e-6 * max(value$values))
    }
  ),
  entry(
    "base", "svd", role = "by hand", is_square = is_symmetric,
    is_pca = function(x, value) length(value) > 1 && !is.complex(x) && min(NROW(x), NCOL(x)) > 1
  ),
  entry("stats", "cov", role = "moments", input = one_table),
  entry("stats", "cor", role = "moments", input = one_table),
  entry("stats", "var", role = "moments", input = one_table),
  entry("stats", "cov.wt", role = "moments")
)
