# R's side of every comparison. These functions run in plain R too:
#
#   source("r_reference/pca.R")
#   reference_prcomp(as.matrix(USArrests), scale = TRUE)
#
# Each takes a numeric matrix, with options under their Python names, and returns a plain list:
# sdev or variances, loadings, scores, center, scale and n_obs. What does not apply is left out.

reference_prcomp <- function(x, center = TRUE, scale = FALSE, tol = NULL, rank = NULL, retx = TRUE,
                             na_action = "fail") {
  rows <- complete_rows(x, na_action)
  fit <- prcomp(rows, retx = retx, center = center, scale. = scale, tol = tol, rank. = rank)
  answer(
    sdev = fit$sdev, loadings = fit$rotation, scores = restore_rows(fit$x, rows),
    center = fit$center, scale = fit$scale, n_obs = nrow(rows)
  )
}

reference_princomp <- function(x = NULL, cor = FALSE, covmat = NULL, fix_sign = TRUE, scores = TRUE,
                               na_action = "fail") {
  rows <- if (!is.null(x)) complete_rows(x, na_action)
  if (is.list(covmat)) {
    covmat <- list(cov = covmat$cov, center = covmat$center, n.obs = c(covmat$n_obs, covmat$n.obs, NA)[1])
  }
  fit <- if (is.null(covmat)) {
    princomp(rows, cor = cor, scores = scores, fix_sign = fix_sign)
  } else if (is.null(x)) {
    princomp(covmat = covmat, cor = cor, fix_sign = fix_sign)
  } else {
    suppressWarnings(princomp(rows, covmat = covmat, cor = cor, scores = scores, fix_sign = fix_sign))
  }
  answer(
    sdev = fit$sdev, loadings = unclass(fit$loadings), scores = restore_rows(fit$scores, rows),
    center = fit$center, scale = if (cor) fit$scale, n_obs = fit$n.obs
  )
}

# The textbook route: scale, covariance, eigenvectors, projection.
reference_eigen_pca <- function(x, scale = FALSE, rank = NULL, na_action = "fail") {
  rows <- complete_rows(x, na_action)
  z <- base::scale(rows, center = TRUE, scale = scale)
  decomposition <- eigen(cov(z), symmetric = TRUE)
  vectors <- decomposition$vectors[, seq_len(min(rank, ncol(z))), drop = FALSE]
  answer(
    variances = decomposition$values, loadings = vectors, scores = restore_rows(z %*% vectors, rows),
    center = attr(z, "scaled:center"), scale = attr(z, "scaled:scale"), n_obs = nrow(rows)
  )
}

reference_versions <- function() {
  c(
    r = paste(R.version$major, R.version$minor, sep = "."),
    rpy2 = getOption("rpy2.version", "none"),
    blas = library_name(extSoftVersion()[["BLAS"]]),
    lapack = La_version(),
    platform = R.version$platform
  )
}

complete_rows <- function(x, na_action) {
  switch(na_action,
    fail = na.fail(x),
    omit = na.omit(x),
    exclude = na.exclude(x),
    stop("na_action must be \"fail\", \"omit\" or \"exclude\"")
  )
}

# After na.exclude, the rows that were left out come back as NA.
restore_rows <- function(scores, rows) {
  if (!is.null(scores)) napredict(attr(rows, "na.action"), scores)
}

# R marks what does not apply with NULL, FALSE or NA. Labels are dropped: the caller has them.
answer <- function(...) {
  parts <- Filter(function(part) is.numeric(part) && !all(is.na(part)), list(...))
  lapply(parts, unname)
}

library_name <- function(path) {
  if (nzchar(path)) basename(path) else "unknown"
}
