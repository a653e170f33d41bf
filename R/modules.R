#' Modules of each condition's network
#'
#' `network_modules()` divides each network into densely connected groups of nodes.
#' `compare_modules()` says which of them the conditions share.
#'
#' Both methods maximise Newman's modularity. They ignore directions, and weights too, which depend
#' on units. Leiden's search starts in every condition from the modules of all conditions' edges
#' together, so that chance does not set the conditions apart. The result depends neither on the
#' random seed, which is left as it was, nor on the order of the columns.
#'
#' @inheritParams filter_changes
#' @param method `"leiden"` for [igraph::cluster_leiden()], or `"leading_eigenvector"` for
#'   [igraph::cluster_leading_eigen()], the method used by Zhang, Ouyang and Zhao.
#' @param resolution For `"leiden"`: larger values give smaller modules.
#' @param modules The result of `network_modules()`.
#' @param reference The name of the condition to compare with. By default the first.
#' @return `network_modules()` gives a data frame with a row for each node that has an edge in each
#'   condition: `condition`, `node`, `module` and its number of `neighbours`. A module's best
#'   connected nodes come first. The first condition's modules are numbered by size. A later module
#'   takes the number of an earlier one if more than half of the nodes in either are in both.
#'
#'   `compare_modules()` gives a row for each pair of modules with a node in common: `reference`,
#'   `condition`, `reference_module`, `module`, `reference_size`, `size`, the number of `shared`
#'   nodes, and `jaccard`, their share of the nodes in either. A module that has no node in common
#'   with any other is paired with `NA`.
#' @examples
#' study <- simulate_eqtl_study(genes = 40, samples = 200, change = 0.3)
#' fit <- eqtl_network(study$expression, study$genotype, study$eqtl, threads = 1)
#' modules <- network_modules(fit)
#' head(modules)
#' compare_modules(modules)
#' @export
network_modules <- function(
  fit,
  method = c("leiden", "leading_eigenvector"),
  ...,
  resolution = 1
) {
  check_fit(fit)
  check_no_dots(...)
  method <- check_choice(method, c("leiden", "leading_eigenvector"), "method")
  check_number(resolution, "resolution")
  if (method != "leiden" && resolution != 1) {
    stop_input("{.arg resolution} needs {.code method = \"leiden\"}.")
  }
  nodes <- sort(enc2utf8(fit$nodes$node), method = "radix")
  position <- match(fit$nodes$node, nodes)
  skeleton <- function(present) {
    ends <- rbind(position[fit$edges$from[present]], position[fit$edges$to[present]])
    igraph::simplify(igraph::make_graph(c(ends), length(nodes), directed = FALSE))
  }
  start <- if (method == "leiden") {
    find_modules(skeleton(present_anywhere(fit)), method, resolution)
  }
  earlier <- list()
  tables <- list()
  for (k in seq_along(fit$conditions)) {
    graph <- skeleton(fit$weights[, k] != 0)
    neighbours <- as.integer(igraph::degree(graph))
    module <- replace(find_modules(graph, method, resolution, start), neighbours == 0, NA)
    module <- earlier[[k]] <- number_modules(module, earlier)
    rows <- order(module, -neighbours, na.last = NA)
    tables[[k]] <- list2DF(list(
      condition = rep(fit$conditions[k], length(rows)),
      node = nodes[rows],
      module = module[rows],
      neighbours = neighbours[rows]
    ))
  }
  # A condition without edges has no row, but can still be compared.
  structure(do.call(rbind, tables), conditions = fit$conditions)
}

# For igraph's randomised methods, whatever generator and seed the user has.
with_fixed_seed <- function(code) {
  withr::with_seed(
    1,
    code,
    .rng_kind = "Mersenne-Twister",
    .rng_normal_kind = "Inversion",
    .rng_sample_kind = "Rejection"
  )
}

find_modules <- function(graph, method, resolution, start = NULL) {
  if (igraph::ecount(graph) == 0) {
    return(seq_len(igraph::vcount(graph)))
  }
  found <- with_fixed_seed(
    if (method == "leiden") {
      igraph::cluster_leiden(
        graph,
        "modularity",
        resolution = resolution,
        initial_membership = start,
        n_iterations = 10
      )
    } else {
      # Only the signs of an eigenvector matter, and its last digits take half of the time.
      igraph::cluster_leading_eigen(graph, options = list(maxiter = 100000, tol = 1e-7))
    }
  )
  # A module that was handed in whole may have fallen apart in this condition.
  within <- igraph::delete_edges(graph, which(igraph::crossing(found, graph)))
  as.integer(igraph::components(within)$membership)
}

# By size, except that a module much like one of the `earlier` conditions' takes its number.
number_modules <- function(module, earlier) {
  module <- match(module, order(-tabulate(module)))
  numbers <- rep(NA_integer_, max(module, 0, na.rm = TRUE))
  for (other in earlier) {
    pairs <- module_overlaps(other, module)
    free <- is.na(numbers[pairs$module]) & !pairs$reference_module %in% numbers
    alike <- pairs$jaccard > 0.5 & free
    numbers[pairs$module[alike]] <- pairs$reference_module[alike]
  }
  numbers[is.na(numbers)] <- max(unlist(earlier), 0L, na.rm = TRUE) + seq_len(sum(is.na(numbers)))
  numbers[module]
}

# `old` and `new` give each node's module, or NA.
module_overlaps <- function(old, new) {
  both <- which(!is.na(old) & !is.na(new))
  keys <- paste(old[both], new[both])
  first <- both[!duplicated(keys)]
  only_old <- setdiff(old, c(old[both], NA))
  only_new <- setdiff(new, c(new[both], NA))
  left <- c(old[first], only_old, rep(NA_integer_, length(only_new)))
  right <- c(new[first], rep(NA_integer_, length(only_old)), only_new)
  shared <- tabulate(match(keys, unique(keys)), length(left))
  size_of <- function(module, all) replace(tabulate(all)[module], is.na(module), 0L)
  pairs <- list2DF(list(
    reference_module = left,
    module = right,
    reference_size = size_of(left, old),
    size = size_of(right, new),
    shared = shared
  ))
  pairs$jaccard <- shared / (pairs$reference_size + pairs$size - shared)
  pairs[order(left, -pairs$jaccard, right), ]
}

#' @rdname network_modules
#' @export
compare_modules <- function(modules, reference = NULL) {
  if (!is.data.frame(modules) || !all(c("condition", "node", "module") %in% names(modules))) {
    stop_input("{.arg modules} must be the result of {.fn network_modules}.")
  }
  conditions <- attr(modules, "conditions") %||% unique(as_label(modules$condition))
  if (length(conditions) < 2) {
    stop_input("{.arg modules} must have two or more conditions to compare.")
  }
  reference <- check_choice(reference %||% conditions[1], conditions, "reference")
  nodes <- unique(modules$node)
  membership <- function(condition) {
    own <- modules[modules$condition == condition, ]
    as.integer(own$module)[match(nodes, own$node)]
  }
  tables <- lapply(setdiff(conditions, reference), function(condition) {
    pairs <- module_overlaps(membership(reference), membership(condition))
    compared <- list(reference = reference, condition = condition)
    list2DF(c(lapply(compared, rep, nrow(pairs)), pairs))
  })
  do.call(rbind, tables)
}
