# Run a lesson's `steps` in one scope. Return what each printed, and the `wanted` variables as bare numbers.
local({
  before <- options(width = 60, digits = 7)
  grDevices::pdf(NULL)
  on.exit({
    grDevices::dev.off()
    options(before)
  })
  scope <- new.env(parent = globalenv())
  printed <- vapply(steps, function(code) {
    lines <- utils::capture.output(source(exprs = parse(text = code), local = scope, print.eval = TRUE))
    paste(lines, collapse = "\n")
  }, "", USE.NAMES = FALSE)
  bare <- function(value) {
    if (!inherits(value, "prcomp")) return(unname(as.matrix(value)))
    list(sdev = value$sdev, loadings = unname(value$rotation), scores = unname(value$x))
  }
  list(printed = printed, values = lapply(mget(wanted, envir = scope), bare))
})
