# R sources this file as it starts, and then runs the script as it always does. Each PCA is saved as an .rds file
# in the folder PCAPARITY_TRACE. Only base is loaded at this point, and nothing is left in the global environment.
# Each R that the script starts sources it too, except one that installs a package.
if (!nzchar(Sys.getenv("R_INSTALL_PKG"))) local(envir = new.env(parent = baseenv()), {
  folder <- Sys.getenv("PCAPARITY_TRACE")
  request <- readRDS(file.path(folder, "request"))
  is_main <- !file.exists(file.path(folder, "version"))
  process <- Sys.getpid()  # which a forked worker does not share
  for (part in c("functions.R", "lines.R", "workers.R")) sys.source(file.path(request$watchers, part), environment())

  options(keep.source = TRUE)

  failed <- new.env()  # stands for the value of a call that ended in an error
  running <- list()  # the frames of the watched calls that have not returned
  moments <- list()  # the latest covariance matrices, each with its table
  saved <- 0

  append_line <- function(name, ...) cat(paste0(..., "\n"), file = file.path(folder, name), append = TRUE)

  append_line(if (is_main) "version" else "workers", R.version$major, ".", R.version$minor)

  package_of <- function(frame) {
    top <- topenv(frame, NULL)
    if (isNamespace(top)) getNamespaceName(top)[[1]] else ""
  }

  # The packages through which the script's own code reached this frame, and where that code is.
  # It follows the callers and not the stack, since in plot(prcomp(x)) it is not plot that asks for the PCA.
  origin_of <- function(frame) {
    frames <- sys.frames()
    parents <- sys.parents()
    at <- Position(function(each) identical(each, frame), frames)
    packages <- character()
    repeat {
      parent <- parents[[at]]
      if (parent == 0 || parent >= at || package_of(frames[[parent]]) == "") break
      if (any(vapply(running, identical, NA, frames[[parent]]))) return(NULL)
      packages <- c(packages, package_of(frames[[parent]]))
      at <- parent
    }
    caller <- if (parent == 0) globalenv() else frames[[parent]]
    first <- max(0, which(vapply(frames[seq_len(at - 1)], identical, NA, caller))) + 1
    list(packages = packages, place = place_of(sys.calls()[seq_len(if (parent < at) first else at)]))
  }

  # Returns what to do when the call ends, or NULL.
  enter <- function(watched, frame) {
    x <- eval(watched$input, frame)
    if (watched$role == "moments") return(function(value) remember(value, x))
    origin <- origin_of(frame)
    if (is.null(origin)) return(NULL)
    name <- c(NAMED_BY_CALLER[intersect(origin$packages, names(NAMED_BY_CALLER))], watched$name)[[1]]
    others <- setdiff(origin$packages, c(watched$package, CARRIERS, names(NAMED_BY_CALLER)))
    where <- paste0(origin$place$file, ":", origin$place$first)
    if (length(others) && watched$role == "pca") {
      append_line("notes", where, ": left alone the ", name, " that ", others[[length(others)]], " calls.")
    }
    if (length(others)) return(NULL)
    running[[length(running) + 1]] <<- frame
    function(value) {
      running <<- Filter(function(each) !identical(each, frame), running)
      if (identical(value, failed)) return()
      tryCatch(
        suppressWarnings(save_pca(watched, name, origin$place, x, value, frame)),
        error = function(e) append_line("failures", where, ": ", conditionMessage(e))
      )
    }
  }

  remember <- function(value, x) {
    if (is.list(value)) value <- value$cov
    if (is.matrix(value) && length(dim(x)) == 2) moments <<- utils::head(c(list(list(value, x)), moments), 8)
  }

  # The table whose covariance or correlation matrix this is, or is a multiple of.
  table_behind <- function(square) {
    unit <- function(m) m / max(abs(m))
    if (is.data.frame(square)) square <- as.matrix(square)
    for (known in if (is.matrix(square) && is.numeric(square)) moments) {
      if (identical(dim(known[[1]]), dim(square)) && isTRUE(max(abs(unit(known[[1]]) - unit(square))) < 1e-14)) {
        return(known[[2]])
      }
    }
  }

  save_pca <- function(watched, name, place, x, value, frame) {
    if (!watched$is_pca(x, value)) return()
    x <- watched$table(x, value, frame)
    if (watched$is_square(x, frame)) x <- table_behind(x)
    settings <- mget(intersect(watched$options, ls(frame, all.names = TRUE)), frame)
    saved <<- saved + 1
    saveRDS(
      c(place, list(
        name = name, value = value, table = plain(x), in_worker = !is_main || Sys.getpid() != process,
        options = lapply(Filter(function(each) is.atomic(each) && length(each), settings), shown)
      )),
      file.path(folder, sprintf("pca-%017.6f-%09.0f-%d.rds", as.numeric(Sys.time()), saved, Sys.getpid())),
      compress = FALSE
    )
  }

  shown <- function(option) if (length(option) == 1) as.character(option) else paste(length(option), "values")

  plain <- function(x) {
    if (is.null(x) || inherits(x, "dgCMatrix")) return(x)
    if (isS4(x) && methods::is(x, "sparseMatrix")) return(methods::as(x, "CsparseMatrix"))
    x <- if (isS4(x)) methods::getGeneric("as.matrix", mustFind = TRUE)(x) else as.matrix(x)
    array(as.double(x), dim(x), dimnames(x))
  }

  # The same function, which also reports its start and its end. A wrapper would change what match.call and
  # parent.frame give it. An S4 method keeps its real body in a function called .local.
  reporting <- function(original, watched) {
    code <- body(original)
    statements <- if (is.call(code) && identical(code[[1]], quote(`{`))) as.list(code)[-1] else list(code)
    is_call_of <- function(statement, name) is.call(statement) && identical(statement[[1]], as.name(name))
    if (is_call_of(statements[[1]], "<-") && identical(statements[[1]][[2]], quote(.local))) {
      statements[[1]][[3]] <- reporting(statements[[1]][[3]], watched)
    } else {
      for (i in which(vapply(statements, is_call_of, NA, "on.exit"))) statements[[i]]$add <- TRUE
      start <- as.call(c(function(frame) enter(watched, frame), quote(environment())))
      statements <- c(
        bquote(.pcaparity <- if (.(MAY_COUNT[[watched$role]])) .(start)),
        bquote(if (!is.null(.pcaparity)) on.exit(.pcaparity(returnValue(.(failed))))),
        statements
      )
    }
    changed <- as.function(c(formals(original), as.call(c(quote(`{`), statements))), environment(original))
    if (isS4(original)) methods::`slot<-`(original, ".Data", FALSE, changed) else changed
  }

  watch <- function(watched) {
    space <- asNamespace(watched$package)
    homes <- list(space, space[[".__S3MethodsTable__."]])
    if (!is.null(watched$generic)) {  # Attaching a package fills the generic's tables anew from the package's.
      homes <- mget(c(".MTable", ".AllMTable"), environment(space[[watched$generic]]))
      homes$own <- space[[paste0(".__T__", watched$generic, ":", watched$package)]]
    }
    for (home in Filter(function(home) is.environment(home) && exists(watched$binding, home, inherits = FALSE), homes)) {
      is_locked <- bindingIsLocked(watched$binding, home)
      unlockBinding(watched$binding, home)
      assign(watched$binding, reporting(home[[watched$binding]], watched), home)
      if (is_locked) lockBinding(watched$binding, home)
    }
  }

  for (each in WATCHED) local({
    watched <- each
    if (isNamespaceLoaded(watched$package)) watch(watched)
    else setHook(packageEvent(watched$package, "onLoad"), function(...) watch(watched))
  })

  if (is_main && !is.null(request$variables)) sys.source(file.path(request$watchers, "pin.R"), environment())
})
