# A worker is watched because it inherits the variable R_TESTS. These hooks are for those that would not.

check_node <- function(node) {
  if (inherits(node, "forknode")) return()
  if (!all(node$host %in% c("localhost", "127.0.0.1", Sys.info()[["nodename"]]))) {
    append_line("unwatched", "they run on another machine")
  } else if (!file.exists(file.path(folder, "workers"))) {
    append_line("unwatched", "they start without the variable R_TESTS")
  }
}

replace_on_load <- function(package, name, changed) {
  setHook(packageEvent(package, "onLoad"), function(...) {
    space <- asNamespace(package)
    unlockBinding(name, space)
    original <- space[[name]]
    assign(name, do.call(changed, list(original)), space)
  })
}

replace_on_load("parallel", "sendCall", function(original) function(con, ...) {
  check_node(con)
  original(con, ...)
})

# callr would empty the variable.
replace_on_load("callr", "rcmd_safe_env", function(original) function(...) {
  variables <- original(...)
  variables[names(variables) != "R_TESTS"]
})
