# For a script whose answer is recorded: its variables go in, and what the answer depends on comes out.

list2env(request$variables, globalenv())

opened <- list()  # by path: whether the script's first use of the file was to read it
note_file <- function(description, open) {
  if (!is.character(description) || length(description) != 1 || !nzchar(description)) return()
  path <- file.path(normalizePath(dirname(description), "/", FALSE), basename(description))
  if (is.null(opened[[path]])) opened[[path]] <<- file.exists(path) && !grepl("[wa]", open)
}
for (opener in c("file", "gzfile")) local({
  changed <- baseenv()[[opener]]
  body(changed) <- call("{", as.call(c(note_file, alist(description, open))), body(changed))
  unlockBinding(opener, baseenv())
  assign(opener, changed, baseenv())
})

# This runs even if the script ends with quit().
reg.finalizer(globalenv(), onexit = TRUE, function(global) {
  read <- as.character(names(Filter(isTRUE, opened)))
  for (own in normalizePath(c(R.home(), .libPaths(), folder, "/dev", "/proc", "/sys", "/etc"), "/", FALSE)) {
    read <- read[!startsWith(read, paste0(own, "/"))]
  }
  packages <- sort(setdiff(loadedNamespaces(), "base"))
  versions <- vapply(packages, function(name) getNamespaceVersion(name)[[1]], "")
  r <- paste(R.version$major, R.version$minor, sep = ".")
  ending <- list(
    versions = c(r = r, blas = basename(extSoftVersion()[["BLAS"]]), lapack = La_version(), platform = R.version$platform),
    packages = versions[!file.exists(file.path(.Library, packages)) | versions != r],
    read = read
  )
  if (!is.null(request$named)) ending$named <- global[[request$named]]
  saveRDS(ending, file.path(folder, "ending.rds"), compress = FALSE)
})
