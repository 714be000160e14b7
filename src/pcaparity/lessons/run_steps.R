# Run a lesson's `steps` in one scope. Return what each printed and, as bare numbers, the `wanted` variables and the
# value of each of the `attempts` at its exercises.
local({
  before <- options(width = 62, digits = 7)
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
    list(sdev = value$sdev, rotation = unname(value$rotation), x = unname(value$x))
  }
  attempted <- lapply(attempts, function(code) bare(eval(parse(text = code), new.env(parent = scope))))
  names(attempted) <- seq_along(attempted)
  list(printed = printed, values = lapply(mget(wanted, envir = scope), bare), attempts = attempted)
})
