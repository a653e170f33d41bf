#' Limits on size and memory
#'
#' A problem beyond these limits is refused at once, before the data are copied.
#'
#' | What | At most |
#' |---|---|
#' | Variables (genes) | 100,000 |
#' | Samples, in all conditions | 10,000,000 |
#' | Conditions | 100 |
#' | Levels of a factor | 32 |
#'
#' A condition needs at least 3 samples. The markers of a genotype table are not limited.
#'
#' # Memory
#' Each estimator works out its need from the numbers of samples, variables and conditions. If that
#' exceeds the limit, the error gives both. A sparse matrix is made dense, and is checked likewise.
#'
#' The limit is the least of the machine's memory and R's own [mem.maxVSize()], and on Linux also of
#' the control group's limit (as set by containers and cluster schedulers) and what `ulimit -v`
#' leaves. The need is an estimate for the refined estimator and a sparse network; a published one
#' passes through denser networks, and can take several times more. To set another limit in bytes,
#' use `options(rewirenet.memory_limit = 16e9)`; `Inf` turns the check off. If the system refuses
#' memory during a fit, that is an error too, and R goes on. A control group ends R instead.
#'
#' @name rewirenet-limits
#' @examples
#' withr::with_options(
#'   list(rewirenet.memory_limit = 1e6),
#'   try(count_network(matrix(1:1e6, 1000)))
#' )
NULL

max_variables <- 1e5
max_samples <- 1e7

# Peak bytes for each cell of the data, for each variable, and for each pair of variables in each
# condition, as measured by bench/memory.R.
memory_rates <- list(
  eqtl = c(cell = 120, variable = 5000, pair_in_condition = 0),
  mixed = c(cell = 130, variable = 8000, pair_in_condition = 0),
  counts = c(cell = 70, variable = 0, pair_in_condition = 20)
)

memory_need <- function(kind, samples, variables, conditions) {
  sum(memory_rates[[kind]] * variables * c(samples, 1, variables * conditions))
}

# `variables` are names known to be those of variables.
check_problem_size <- function(data, condition, kind, arg, variables = NULL) {
  tables <- Filter(is_table, if (!is_table_list(data)) list(data) else data)
  if (length(tables) == 0) {
    return(invisible())
  }
  sizes <- vapply(tables, function(table) as.numeric(table_size(table, variables)), c(0, 0))
  size <- c(sample = sum(sizes[1, ]), variable = min(sizes[2, ]))
  described <- paste(counted(size, names(size)), collapse = " and ")
  if (any(size > c(max_samples, max_variables))) {
    stop_input(
      "{.arg {arg}} has {described}, but a fit takes at most
       {counted(max_samples, 'sample')} and {counted(max_variables, 'variable')}.",
      i = "Samples go in rows. Keep the variables that vary most, or take a subset of the samples."
    )
  }
  if (rlang::is_string(condition) && length(tables) == 1 && !is.matrix(data)) {
    condition <- if (is.data.frame(data) || is_experiment(data)) data[[condition]]
  }
  labels <- if (is.atomic(condition)) unique(condition)
  conditions <- min(max(length(tables), length(labels)), max_conditions)
  check_memory(memory_need(kind, size[[1]], size[[2]], conditions), arg, described)
}

# The numbers of samples and variables.
table_size <- function(x, variables = NULL) {
  if (is_plink_list(x)) {
    return(dim(x$genotypes))
  }
  if (inherits(x, "cross")) {
    return(c(qtl::nind(x), qtl::totmar(x)))
  }
  named_rows <- function() {
    any(variables %in% c(rownames(x), if (is.data.frame(x)) as_label(x[[1]])))
  }
  turned <- length(variables) > 0 && ncol(x) > 0 && !any(variables %in% colnames(x)) && named_rows()
  if (is_experiment(x) || turned) rev(dim(x)) else dim(x)
}

# The dense matrix, and one working copy.
check_dense_size <- function(size, arg) {
  check_memory(16 * prod(size), arg, paste(counted(size, c("row", "column")), collapse = " and "))
}

check_memory <- function(need, arg, described) {
  limit <- getOption("rewirenet.memory_limit")
  if (is.null(limit)) {
    # Asking the machine would slow the smallest fits.
    limit <- if (need > 1e7) machine_memory() else Inf
  } else if (!identical(limit, Inf)) {
    check_number(limit, "options(rewirenet.memory_limit)", min = 1)
  }
  if (need > limit) {
    stop_input(
      "{.arg {arg}}, with {described}, needs about {as_bytes(need)} of memory, but the limit is
       {as_bytes(limit)}.",
      i = "Keep fewer variables, such as those that vary most. To set another limit, see
           {.code help(\"rewirenet-limits\")}."
    )
  }
}

# The need is only an estimate, and other objects take memory too. A calling handler would find no
# room to run in.
within_memory <- function(code) {
  tryCatch(code, error = function(error) {
    in_r <- grepl("^cannot allocate|memory (exhausted|limit of)", error$message[1])
    if (!inherits(error, "std::bad_alloc") && !isTRUE(in_r)) {
      stop(error)
    }
    gc()
    stop_input(
      "The memory ran out.",
      i = "Keep fewer variables, such as those that vary most, or remove large objects from R.
           See {.code help(\"rewirenet-limits\")}."
    )
  })
}

as_bytes <- function(x) format(structure(x, class = "object_size"), units = "auto", standard = "SI")

machine_memory <- function() {
  min(
    ps::ps_system_memory()$total,
    mem.maxVSize() * 2^20,
    control_group_limits(),
    address_space_left(),
    na.rm = TRUE
  )
}

# Files that only Linux has.
system_lines <- function(path) if (file.access(path, 4) == 0) readLines(path) else character()

# A group is bound by the limits of all groups above it. The files are those of versions 1 and 2.
control_group_limits <- function(membership = "/proc/self/cgroup", root = "/sys/fs/cgroup") {
  lines <- system_lines(membership)
  limits <- function(pattern, folder, file) {
    paths <- strsplit(sub(pattern, "", grep(pattern, lines, value = TRUE)), "/")
    groups <- unlist(lapply(paths, function(steps) {
      Reduce(file.path, steps, folder, accumulate = TRUE)
    }))
    as_number(unlist(lapply(file.path(groups, file), system_lines)))
  }
  c(
    limits("^\\d+:memory:/", file.path(root, "memory"), "memory.limit_in_bytes"),
    limits("^0::/", root, "memory.max")
  )
}

address_space_left <- function(limits = "/proc/self/limits") {
  line <- grep("^Max address space +\\d", system_lines(limits), value = TRUE)
  if (length(line) > 0) {
    as.numeric(sub("\\D+(\\d+).*", "\\1", line)) - ps::ps_memory_info()[["vms"]]
  }
}
