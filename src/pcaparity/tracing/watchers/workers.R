# A worker is watched because it inherits the variable R_TESTS. These hooks tell of those that do not.

check_node <- function(node) {
  if (inherits(node, "forknode")) return()
  if (!all(node$host %in% c("localhost", "127.0.0.1", Sys.info()[["nodename"]]))) {
    append_line("unwatched", "they run on another machine")
  } else if (!file.exists(file.path(folder, "workers"))) {
    append_line("unwatched", "they start without the variable R_TESTS")
  }
}

setHook(packageEvent("parallel", "onLoad"), function(...) {
  space <- asNamespace("parallel")
  changed <- space$sendCall
  body(changed) <- call("{", as.call(c(check_node, as.name(names(formals(changed))[[1]]))), body(changed))
  unlockBinding("sendCall", space)
  assign("sendCall", changed, space)
})

setHook(packageEvent("callr", "onLoad"), function(...) {
  append_line("notes", request$script, " loads callr. A PCA in an R that callr starts is not seen.")
})
