# The seeded suite: each case is a table and the calls to make on it.
#
#   source("r_reference/pca.R"); source("r_reference/cases.R")
#   case <- reference_cases()[["usarrests-scaled"]]
#   reference_prcomp(case$x, scale = TRUE)
#
# After a change here, record fixtures/ again: python -m pcaparity.checking.recorder

reference_cases <- function() {
  c(classic_cases(), simulated_cases(), shape_cases(), degenerate_cases(), numerical_cases(), option_cases())
}

classic_cases <- function() {
  set.seed(123)
  textbook <- matrix(rnorm(300, mean = 5, sd = 2), ncol = 3)
  list(
    "textbook" = both_routes("set.seed(123); matrix(rnorm(300, 5, 2), ncol = 3), scaled", textbook, scale = TRUE),
    "usarrests" = both_routes("R's USArrests", USArrests),
    "usarrests-scaled" = both_routes("R's USArrests, scaled", USArrests, scale = TRUE),
    "iris" = both_routes("R's iris", iris[1:4]),
    "longley-scaled" = both_routes("R's longley, nearly collinear, scaled", longley, scale = TRUE)
  )
}

simulated_cases <- function() {
  list(
    "descriptors" = both_routes("Simulated descriptors in three batches", descriptor_table(seed = 1)),
    "descriptors-scaled" = both_routes(
      "Simulated descriptors in three batches, scaled", descriptor_table(seed = 2), scale = TRUE
    ),
    "expression" = both_routes("Simulated log expression, 10 samples by 60 genes", expression_table(3, 10, 60)),
    "expression-scaled" = case(
      "Simulated log expression, 12 samples by 300 genes, scaled", expression_table(4, 12, 300),
      prcomp = list(scale = TRUE)
    )
  )
}

shape_cases <- function() {
  list(
    "one-column" = both_routes("A single variable", correlated(5, 20, 1)),
    "two-rows" = both_routes("Two rows, so one component", correlated(6, 2, 5)),
    "square" = both_routes("As many rows as variables, scaled", correlated(7, 8, 8), scale = TRUE),
    "tall" = both_routes("600 rows of 6 correlated variables", correlated(8, 600, 6))
  )
}

degenerate_cases <- function() {
  x <- correlated(11, 30, 4)
  list(
    "ties" = both_routes("Two pairs of equal eigenvalues", with_sdev(9, 30, c(5, 3, 3, 1, 1))),
    "near-ties" = both_routes("Two sdev that differ by 1e-9", with_sdev(10, 30, c(4, 2 + 1e-9, 2, 1))),
    "duplicate-columns" = both_routes(
      "A repeated column, and one that is the sum of two, scaled", cbind(x, x[, 1], x[, 2] + x[, 3]), scale = TRUE
    ),
    "constant-column" = both_routes("A constant column", cbind(correlated(12, 25, 3), 7))
  )
}

numerical_cases <- function() {
  mixed <- correlated(15, 40, 5) %*% diag(10^c(6, 3, 0, -2, -4))
  list(
    "means-1e6" = both_routes("Column means of 1e6, spread near 1", correlated(13, 80, 4) + 1e6),
    "means-1e9-scaled" = both_routes(
      "Column means of 1e9, spread near 1, scaled", correlated(14, 80, 4) + 1e9, scale = TRUE
    ),
    "mixed-units" = both_routes("Columns in units from 1e-4 to 1e6", mixed),
    "mixed-units-scaled" = both_routes("Columns in units from 1e-4 to 1e6, scaled", mixed, scale = TRUE),
    "tiny-units" = both_routes("Values near 1e-12", correlated(16, 30, 4) * 1e-12),
    "huge-units" = both_routes("Values near 1e12", correlated(17, 30, 4) * 1e12),
    "condition-1e5" = both_routes("Condition number 1e5", with_sdev(18, 60, 10^-(0:5))),
    "condition-1e10" = both_routes("Condition number 1e10", with_sdev(19, 60, 10^(-2 * (0:5))))
  )
}

option_cases <- function() {
  x <- correlated(20, 25, 5) + 3
  gaps <- replace(x, c(3, 32, 33, 118), NA)
  list(
    "uncentred" = case("Not centred", x, prcomp = list(center = FALSE)),
    "uncentred-scaled" = case(
      "Not centred, so scaled by the root mean square", x, prcomp = list(center = FALSE, scale = TRUE)
    ),
    "given-center-scale" = case(
      "Centre and scale given as vectors", x, prcomp = list(center = apply(x, 2, median), scale = apply(x, 2, IQR))
    ),
    "rank" = both_routes("The first two components", x, scale = TRUE, rank = 2),
    "tol" = case(
      "Components above 5% of the first, without scores", with_sdev(21, 25, c(10, 3, 1, 0.2, 0.01)),
      prcomp = list(tol = 0.05, retx = FALSE)
    ),
    "missing-omit" = both_routes("Rows with missing cells left out", gaps, na_action = "omit"),
    "missing-exclude" = case(
      "Rows with missing cells kept as missing scores", gaps,
      prcomp = list(na_action = "exclude"), princomp = list(na_action = "exclude")
    ),
    "princomp" = case("princomp of R's USArrests", USArrests, princomp = list()),
    "princomp-cor" = case("princomp of R's USArrests, on correlations", USArrests, princomp = list(cor = TRUE)),
    "princomp-bare" = case(
      "princomp with no scores and no sign rule", x, princomp = list(fix_sign = FALSE, scores = FALSE)
    ),
    "princomp-covmat" = case(
      "princomp of a covariance matrix alone", NULL, princomp = list(covmat = unname(cov(x)), cor = TRUE)
    ),
    "princomp-covmat-scores" = case(
      "princomp of a weighted covariance matrix, with its centre and scores", x,
      princomp = list(covmat = with(cov.wt(x, wt = seq_len(25)), list(cov = cov, center = center, n_obs = n.obs)))
    )
  )
}

# `...` names each function to call, with its options.
case <- function(about, x, ...) {
  list(about = about, x = if (!is.null(x)) as.matrix(x), calls = list(...))
}

both_routes <- function(about, x, ...) {
  case(about, x, prcomp = list(...), eigen_pca = list(...))
}

correlated <- function(seed, n, p) {
  set.seed(seed)
  matrix(rnorm(n * p), n) %*% matrix(rnorm(p * p), p)
}

# A centred table whose components have these standard deviations, in random directions.
with_sdev <- function(seed, n, sdev) {
  set.seed(seed)
  p <- length(sdev)
  scores <- qr.Q(qr(scale(matrix(rnorm(n * p), n), scale = FALSE))) * sqrt(n - 1)
  scores %*% diag(sdev) %*% t(qr.Q(qr(matrix(rnorm(p * p), p))))
}

# Molecular descriptors driven by size and polarity. Each batch shifts both.
descriptor_table <- function(seed, per_batch = 30) {
  set.seed(seed)
  batch <- rep(1:3, each = per_batch)
  n <- length(batch)
  size <- rnorm(n) + c(-0.8, 0, 0.8)[batch]
  polarity <- rnorm(n) + c(0.5, -1, 0.5)[batch]
  x <- cbind(
    logP = round(2.5 + 0.6 * size - 0.9 * polarity + rnorm(n, sd = 0.4), 2),
    MolWt = round(380 + 70 * size + rnorm(n, sd = 15), 2),
    TPSA = round(85 + 8 * size + 18 * polarity + rnorm(n, sd = 6), 1),
    HBD = rpois(n, exp(0.6 + 0.35 * polarity)),
    HBA = rpois(n, exp(1.6 + 0.15 * size + 0.2 * polarity)),
    RotBonds = rpois(n, exp(1.6 + 0.3 * size)),
    Fsp3 = round(plogis(rnorm(n, -0.5 - 0.2 * size)), 3)
  )
  rownames(x) <- sprintf("batch%d-%02d", batch, seq_len(per_batch))
  x
}

# log2 counts. A fifth of the genes differ between two groups of samples.
expression_table <- function(seed, samples, genes) {
  set.seed(seed)
  effect <- rnorm(genes, sd = 1.5) * (seq_len(genes) <= genes / 5)
  level <- outer(rep(1, samples), runif(genes, 4, 11)) + outer(seq_len(samples) %% 2, effect)
  counts <- matrix(rnbinom(samples * genes, mu = 2^level, size = 10), samples)
  dimnames(counts) <- list(sprintf("sample%02d", seq_len(samples)), sprintf("gene%03d", seq_len(genes)))
  log2(counts + 1)
}
