#' Test which edges differ between conditions
#'
#' Gives a p-value and a q-value for the change in every edge of a fit, and one test of "any
#' difference" for each pair of conditions. It needs no resampling, so it is quick and does not
#' depend on the random seed.
#'
#' # Method
#' Each node is refitted in each condition alone, without a penalty, on the neighbours that it has
#' in any condition. An edge then gets a score test of equal weights in the two conditions, with all
#' other edges free to differ. Three things keep that test valid.
#'
#' * **The data chose the edges.** An edge whose *pooled* weight pays the extended BIC's price would
#'   have been chosen whatever its difference, and the pooled weight is independent of the
#'   difference. Any other edge was chosen for its difference, so its p-value is conditional on a
#'   difference large enough for that.
#' * **Conditions differ in noise and size, and samples are related.** The score's variance is
#'   estimated from each individual's part in it (a sandwich estimate, which follows `pairs`), with
#'   the residuals that "no change" leaves. Where the model's own variance is larger, as for rare
#'   mutations, that is used. Shuffling labels would instead test that nothing at all differs.
#' * **Each model has its nuisances.** For [eqtl_network()], hidden factors are estimated from the
#'   other genes, and inside a cycle a regulator's genetic value is its instrument. For
#'   [count_network()], Poisson noise and hidden factors are removed, and the depth is estimated
#'   from the same genes in all conditions. For counts and for the numbers of [mixed_network()], a
#'   change must show both in the data's units and on a standardised scale, so that a variable which
#'   is only more spread out changes no edge.
#'
#' Where values were missing, the statistic is multiplied by the squared share of samples in which
#' both ends were measured. The q-values are Benjamini and Hochberg's, over all rows. "Any
#' difference" is Simes's combination of a pair's p-values. `vignette("benchmarks")` has the
#' measured error rates.
#'
#' # Limits
#' * Only edges of the fit are tested. An edge too weak to be found has no p-value.
#' * The null hypothesis is about the edge given the others that were found. If a confounder or a
#'   regulator is missing from the data, a change in its effect can appear at a neighbouring edge.
#' * The statistic cannot exceed the number of individuals, so no change is significant among a
#'   handful of them.
#'
#' @inheritParams network_edges
#' @inheritParams eqtl_network
#' @param condition The conditions to compare with the reference. By default all others.
#' @return A data frame with a row for each edge that is present in the reference or the condition,
#'   and can be compared. The smallest p-values come first. It has the columns of [changed_edges()],
#'   and:
#'   * `selected`: whether [changed_edges()] lists it. Where not, the fit has one weight for both
#'     conditions, and the two weights shown are each condition's own estimate.
#'   * `statistic`, `df`: the chi-squared statistic, before the allowance for selection.
#'   * `p_value`, `q_value`.
#'
#'   Its attribute `"any_difference"`, which is printed too, is a data frame with `reference`,
#'   `condition`, the number of `edges` tested and a `p_value`, for each pair of these conditions.
#' @examples
#' study <- simulate_eqtl_study(genes = 20, samples = 200, change = 0.2)
#' fit <- eqtl_network(study$expression, study$genotype, study$eqtl, threads = 1)
#' tests <- test_changes(fit, threads = 1)
#' subset(tests, q_value <= 0.05)
#' attr(tests, "any_difference")
#' @export
test_changes <- function(fit, condition = NULL, reference = NULL, ..., threads = NULL) {
  check_fit(fit)
  check_no_dots(...)
  # A stable network was chosen in another way than the p-values allow for.
  fit <- without_stability(fit)
  base <- match_reference(fit, reference)
  compared <- union(base, match_conditions(fit, condition %||% fit$conditions, "condition"))
  if (length(compared) < 2) {
    stop_input("A change needs two conditions, but there is only {some(fit$conditions[base])}.")
  }
  pairs <- utils::combn(compared, 2)
  scores <- within_memory(change_scores(fit, pairs, usable_threads(threads)))
  prices <- selection_prices(fit, scores$edge, scores$df)
  tests <- lapply(seq_len(ncol(pairs)), function(i) {
    test_pair(fit, pairs[, i], lapply(scores, function(x) if (is.matrix(x)) x[, i] else x), prices)
  })

  rows <- do.call(rbind, tests[pairs[1, ] == base])
  rows$q_value <- stats::p.adjust(rows$p_value, "BH")
  rows <- rows[order(rows$p_value, -rows$statistic), ]
  rownames(rows) <- NULL
  any_difference <- data.frame(
    reference = fit$conditions[pairs[1, ]],
    condition = fit$conditions[pairs[2, ]],
    edges = vapply(tests, nrow, 0L),
    p_value = vapply(tests, function(own) min(stats::p.adjust(own$p_value, "BH"), 1), 0)
  )
  structure(rows, any_difference = any_difference, class = c("rewirenet_tests", "data.frame"))
}

#' @export
print.rewirenet_tests <- function(x, ...) {
  NextMethod()
  if (!is.null(attr(x, "any_difference"))) {
    cat("\nAny difference:\n")
    print(attr(x, "any_difference"), digits = 3, row.names = FALSE)
  }
  invisible(x)
}

# A subset of the rows no longer stands for a pair of conditions.
#' @export
`[.rewirenet_tests` <- function(x, ...) {
  structure(x, any_difference = NULL, class = "data.frame")[...]
}

test_pair <- function(fit, pair, scores, prices) {
  scores$statistic <- scores$statistic * measured_share(fit, pair)[scores$edge]^2
  # An edge with modifiers has several terms, and takes the best by Bonferroni's rule.
  p_value <- pmin(selective_p_value(scores, prices) * tabulate(scores$edge)[scores$edge], 1)
  best <- order(scores$edge, p_value)
  best <- best[!duplicated(scores$edge[best])]
  weights <- fit$weights[scores$edge[best], pair, drop = FALSE]
  comparable <- fit$comparable[scores$edge[best], pair, drop = FALSE]
  tested <- rowSums(weights != 0) > 0 & rowSums(comparable) == 2
  best <- best[tested]
  weights <- weights[tested, , drop = FALSE]

  selected <- weights[, 1] != weights[, 2]
  lean <- cbind(scores$first[best], scores$second[best])
  lean[selected | !is.finite(lean)] <- 1
  cells <- cbind(scores$edge[best], rep(pair[2], length(best)))
  rows <- list_changes(fit, cells, pair[1], lean)
  rows$selected <- selected
  rows$statistic <- scores$statistic[best]
  rows$df <- scores$df[best]
  rows$p_value <- p_value[best]
  rows
}

# The share of samples with both ends of each edge measured, in the worse condition. A filled value
# adds noise and no information, so the square of this bounds what is left of a statistic.
measured_share <- function(fit, pair) {
  filled <- fit$samples$filled
  if (is.null(filled)) {
    return(rep(1, nrow(fit$edges)))
  }
  shares <- lapply(condition_rows(fit$samples$condition)[pair], function(rows) {
    own <- filled[rows, , drop = FALSE]
    1 - Matrix::colMeans(own[, fit$edges$from, drop = FALSE] | own[, fit$edges$to, drop = FALSE])
  })
  unname(do.call(pmin, shares))
}

# Given its pooled weight, an edge that was chosen for its difference has a truncated statistic.
selective_p_value <- function(scores, prices) {
  # Where the data separate, a refit can fail. No pooled evidence is the cautious reading of that.
  scores$pooled[!is.finite(scores$pooled)] <- 0
  changed <- prices$presence + prices$change
  # The least statistic at which it is chosen, with a difference in favour of one condition.
  least <- function(share) {
    two_values <- changed + prices$value - scores$pooled
    one_value <- (sqrt(changed) - sqrt(share * pmax(scores$pooled, 0)))^2 / (1 - share)
    needed <- ifelse(scores$df == 1, pmin(two_values, one_value, na.rm = TRUE), two_values)
    ifelse(pmax(scores$pooled, 0) >= prices$presence, 0, pmin(needed, 1000))
  }
  bounds <- cbind(least(scores$share), least(1 - scores$share))
  chance <- function(x) rowSums(matrix(stats::pchisq(x, scores$df, lower.tail = FALSE), ncol = 2))
  chance(pmax(bounds, scores$statistic)) / chance(bounds)
}

# The default's prices, or the fit's own where they were higher. Too high a price is only cautious.
selection_prices <- function(fit, edge, df) {
  nodes <- nrow(fit$nodes)
  possible <- nodes * (nodes - 1) / if (inherits(fit, "eqtl_network")) 1 else 2
  point <- selected_point(fit)
  prices <- new_criterion(list(tune = "ebic", gamma = 1), 1, max(possible, 1))$prices(point)
  if (fit$settings$estimator == "refined") {
    prices <- pmax(prices, c(point$lambda, point$rho))
  }
  searched <- names(fit$coding$variables) %||% fit$nodes$node[fit$layout$order]
  place <- match(fit$nodes$node, searched)
  factor <- prior_factors(fit$layout$prior, place[fit$edges$from], place[fit$edges$to])[edge]
  value <- log(stats::nobs(fit)) * df
  list(
    presence = ifelse(factor == 0, 0, prices[[1]] * factor + value),
    change = prices[[2]] + 2 * log(length(fit$conditions) / 2),
    value = value
  )
}

# For each term of the fit its `edge` and `df`, and with a column for each pair of conditions, the
# parts of a ChangeTest in C++.
change_scores <- function(fit, pairs, threads) {
  if (inherits(fit, "mixed_network")) {
    return(mixed_change_scores(fit, pairs, threads))
  }
  from <- fit$edges$from
  to <- fit$edges$to
  scores <- if (inherits(fit, "eqtl_network")) {
    genes <- nrow(fit$nodes)
    layout <- list(order = seq_len(genes), markers = fit$layout$markers[order(fit$layout$order)])
    loop <- igraph::components(igraph::make_graph(c(rbind(from, to)), genes), "strong")$membership
    eqtl_change_tests(eqtl_study(fit$samples, layout), fit$models, from, to, loop, pairs, threads)
  } else {
    study <- list(conditions = count_conditions(fit$samples, fit$coding))
    hidden <- list(
      estimate_depth = fit$settings$estimate_depth,
      max_factors = ncol(fit$models[[1]]$loadings)
    )
    count_change_tests(study, hidden, from, to, pairs, threads)
  }
  c(scores, list(edge = seq_along(from), df = rep(1L, length(from))))
}

mixed_change_scores <- function(fit, pairs, threads) {
  variables <- fit$coding$variables
  terms <- unique(do.call(c, lapply(unname(fit$models), `[[`, "terms")))
  ends <- term_ends(terms, match(names(variables), fit$nodes$node))
  edge <- match(paste(ends$from, ends$to), paste(fit$edges$from, fit$edges$to))
  terms <- terms[!is.na(edge)]
  widths <- feature_widths(variables)
  study <- list(nodes = variables, conditions = mixed_conditions(fit$samples, fit$coding))
  c(
    mixed_change_tests(study, terms, pairs, threads),
    list(edge = edge[!is.na(edge)], df = vapply(terms, function(term) prod(widths[term]), 0))
  )
}
