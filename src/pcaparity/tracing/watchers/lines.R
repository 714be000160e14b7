# Finding the script's line. Rscript reads one top-level expression at a time, and numbers its lines from 1.
# So the expressions are counted as they end, and looked up in the parsed file.

parsed <- function(keep) tryCatch(suppressWarnings(parse(request$script, keep.source = keep)), error = function(e) NULL)
expressions <- parsed(FALSE)
spans <- attr(parsed(TRUE), "srcref")
current <- if (is_main) 1 else Inf  # A worker runs none of them itself.
addTaskCallback(function(...) {
  current <<- current + 1
  TRUE
})

# The file, and the first and last lines of the innermost statement that has a source reference.
place_of <- function(calls) {
  for (call in rev(calls)) {
    span <- attr(call, "srcref")
    file <- attr(span, "srcfile")
    if (is.null(file)) next
    if (identical(file$filename, "")) {
      above <- lines_above(paste(file$lines, collapse = "\n"))
      if (!is.na(above)) return(list(file = request$script, first = span[[1]] + above, last = span[[3]] + above))
    } else if (isTRUE(file$isFile)) {
      is_here <- identical(file$wd, request$wd) || grepl("^(/|~|[A-Za-z]:)", file$filename)
      path <- if (is_here) file$filename else file.path(file$wd, file$filename)
      return(list(file = path, first = span[[1]], last = span[[3]]))
    }
  }
  span <- if (current <= length(spans)) spans[[current]] else c(0, 0, 0)
  list(file = request$script, first = span[[1]], last = span[[3]])
}

# How many lines stand above the latest top-level expression that has this text.
lines_above <- function(text) {
  wanted <- tryCatch(parse(text = text, keep.source = FALSE)[[1]], error = function(e) NULL)
  so_far <- expressions[seq_len(min(current, length(expressions)))]
  at <- Position(function(each) identical(each, wanted), so_far, right = TRUE)
  if (is.na(at)) NA else spans[[at]][[1]] - 1
}
