#' Simulate factors and numbers from known networks
#'
#' The defaults follow section 6.1 of Zhang, Ouyang and Zhao: ten two-level factors and ten numbers
#' on a graph of nearly even degree. Two joined factors have a potential of 0.5 where their levels
#' agree and -0.5 elsewhere, a factor adds from 1 to -1 to a joined number's natural parameter, and
#' joined numbers have 0.25 in a precision matrix with ones on its diagonal.
#'
#' @inheritParams simulate_eqtl_study
#' @param factors,numbers How many variables of each kind.
#' @param graph `"random"` gives each node nearly the same degree. `"scale_free"` gives degrees that
#'   follow a power law with exponent 2.4, as in section 6.2. Its hubs couple their factors so
#'   tightly that these nearly copy each other, unless `strength` is about 0.5.
#' @param degree The mean number of neighbours of a node in the first condition.
#' @param levels The number of levels of a factor.
#' @param strength Multiplies the potentials of the edges at factors.
#' @param modifiers How many edges between numbers a factor changes, by 0.3 up in its first level to
#'   0.3 down in its last. The edges among numbers are weakened as far as is needed to keep every
#'   precision matrix positive definite.
#' @param unit_spread Each number's unit is multiplied by a random factor between the reciprocal of
#'   this and this.
#' @return A list of `data` (a data frame for each condition), `truth` (a symmetric 0/1 matrix for
#'   each condition, sparse above 2,000 nodes) and `modifiers` (a data frame of `factor`, `from`
#'   and `to`).
#' @seealso [score_network()] compares a fit with the truth.
#' @examples
#' study <- simulate_mixed_study(samples = 500, graph = "scale_free")
#' score_network(mixed_network(study$data, threads = 1), study$truth)
#' @export
simulate_mixed_study <- function(
  factors = 10,
  numbers = 10,
  samples = 2000,
  conditions = 2,
  ...,
  graph = c("random", "scale_free"),
  degree = 2.8,
  change = 0.14,
  levels = 2,
  strength = 1,
  modifiers = 0,
  unit_spread = 1
) {
  check_no_dots(...)
  samples <- check_sizes(samples, conditions)
  check_number(levels, "levels", min = 2, max = 26, whole = TRUE)
  check_number(strength, "strength")
  nodes <- c(
    sprintf("x%d", seq_len(check_number(factors, "factors", whole = TRUE))),
    sprintf(
      "y%d",
      seq_len(check_number(numbers, "numbers", min = as.integer(factors == 0), whole = TRUE))
    )
  )
  graph <- check_choice(graph, c("random", "scale_free"), "graph")
  first <- draw_graph(nodes, seq_along(nodes) <= factors, graph, check_number(degree, "degree"))
  truth <- rewire_network(
    first,
    allowed_edges(length(nodes), function(to) seq_len(to - 1)),
    conditions,
    check_number(change, "change", max = 2),
    function(count) 1
  )
  planted <- draw_modifiers(factors, numbers, check_number(modifiers, "modifiers", whole = TRUE))
  truth <- lapply(truth, function(network) {
    do.call(new_network, unique(rbind(network, new_network(planted[, 2], planted[, 3], 1))))
  })

  unit <- check_number(unit_spread, "unit_spread", min = 1)^stats::runif(numbers, -1, 1)
  variables <- stats::setNames(
    c(
      rep(
        list(list(
          levels = letters[seq_len(levels)],
          coding = symmetric_contrasts(levels),
          scale = 1
        )),
        factors
      ),
      lapply(unit, function(scale) list(coding = matrix(0, 0, 0), centre = 0, scale = scale))
    ),
    nodes
  )
  weight <- number_edge_weight(truth, planted, factors + seq_len(numbers))
  data <- Map(
    function(edges, n) {
      model <- planted_model(edges, planted, variables, strength, weight)
      start <- list(
        features = matrix(0, n, sum(feature_widths(variables))),
        covariates = matrix(1, n),
        individual = seq_len(n)
      )
      list2DF(lapply(from_features(draw_mixed(variables, model, start, 200), variables), likeliest))
    },
    truth,
    samples
  )
  list(
    data = data,
    truth = lapply(truth, function(network) truth_matrix(both_ways(network), nodes)),
    modifiers = data.frame(
      factor = nodes[planted[, 1]],
      from = nodes[planted[, 2]],
      to = nodes[planted[, 3]]
    )
  )
}

both_ways <- function(network) {
  new_network(c(network$from, network$to), c(network$to, network$from), 1)
}

# Each edge leads from its earlier node.
draw_graph <- function(nodes, is_factor, graph, degree) {
  edges <- min(round(degree * length(nodes) / 2), choose(length(nodes), 2))
  if (graph == "scale_free") {
    return(draw_scale_free(length(nodes), edges))
  }
  # Every third edge joins a factor and a number. Factors that share numbers are coupled through
  # them, so with more of these edges they would freeze into copies of each other.
  degrees <- matrix(0, length(nodes), 2)
  from <- to <- integer(edges)
  for (edge in seq_len(edges)) {
    across <- edge %% 3 == 0
    load <- degrees[, 1 + across] + stats::runif(length(nodes))
    one <- which.min(load)
    taken <- replace(numeric(length(nodes)), c(one, to[from == one], from[to == one]), 1)
    unfit <- 2 * taken + ((is_factor != is_factor[one]) != across)
    ends <- sort(c(one, which.min(load + unfit * length(nodes))))
    from[edge] <- ends[1]
    to[edge] <- ends[2]
    degrees[ends, 1 + across] <- degrees[ends, 1 + across] + 1
  }
  unique(new_network(from[from != to], to[from != to], 1))
}

# Each end is drawn by its node's fitness, until there are enough distinct edges.
draw_scale_free <- function(size, edges) {
  fitness <- sample.int(size)^(-1 / (2.4 - 1))
  pairs <- numeric()
  while (length(pairs) < edges) {
    ends <- matrix(sample.int(size, 2 * edges, TRUE, fitness) - 1, 2)
    drawn <- pmin(ends[1, ], ends[2, ]) + size * pmax(ends[1, ], ends[2, ])
    pairs <- utils::head(unique(c(pairs, drawn[ends[1, ] != ends[2, ]])), edges)
  }
  new_network(as.integer(pairs %% size + 1), as.integer(pairs %/% size + 1), 1)
}

# Rows of a factor and two numbers. No number is in two of them.
draw_modifiers <- function(factors, numbers, count) {
  if (count > numbers / 2 || count > 0 && factors == 0) {
    stop_input("{.arg modifiers} needs a factor, and two numbers for each modifier.")
  }
  ends <- matrix(factors + sample.int(numbers, 2 * count), count, 2)
  cbind(
    sample.int(max(factors, 1), count, replace = TRUE),
    pmin(ends[, 1], ends[, 2]),
    pmax(ends[, 1], ends[, 2])
  )
}

modifier_shift <- 0.3

number_edge_weight <- function(truth, planted, numbers) {
  if (length(numbers) == 0) {
    return(0)
  }
  margin <- 0.9 - modifier_shift * (nrow(planted) > 0)
  lowest <- vapply(
    truth,
    function(network) {
      edges <- sparse_weights(both_ways(network), max(numbers))[numbers, numbers, drop = FALSE]
      # The count of walks bounds the eigenvalues, and mostly shows that none is in the way.
      walks <- Reduce(function(walks, step) edges %*% walks, 1:16, rep(1, length(numbers)))
      bound <- max(walks)^(1 / 16)
      if (bound < margin / 0.25) -bound else lowest_eigenvalue(edges, bound)
    },
    0
  )
  min(0.25, margin / max(-lowest, 1))
}

# By the power method, for a sparse symmetric matrix with no eigenvalue above `bound`.
lowest_eigenvalue <- function(symmetric, bound) {
  direction <- sin(seq_len(nrow(symmetric)))
  for (step in 1:500) {
    direction <- bound * direction - as.vector(symmetric %*% direction)
    direction <- direction / sqrt(sum(direction^2))
  }
  sum(direction * as.vector(symmetric %*% direction))
}

planted_model <- function(edges, planted, variables, strength, weight) {
  terms <- lapply(c(Map(c, edges$from, edges$to), asplit(planted, 1)), as.integer)
  blocks <- lapply(terms, function(term) {
    coding <- variables[[term[1]]]$coding
    if (length(coding) == 0) {
      return(-weight)
    }
    if (length(variables[[term[2]]]$coding) > 0) {
      return(strength * c(diag(ncol(coding))))
    }
    c(crossprod(coding, seq(1, -1, length.out = nrow(coding)))) *
      if (length(term) == 3) modifier_shift else strength
  })
  own <- lapply(variables, function(variable) {
    if (length(variable$coding) == 0) c(1, 0) else numeric(ncol(variable$coding))
  })
  list(terms = terms, blocks = blocks, own = own)
}
