#' Fitted values and residuals
#'
#' `fitted()` is `predict()` for the fitted samples, and `residuals()` is the data less that. The
#' data are those that were fitted, with any missing or outlying values replaced.
#'
#' @inheritParams coef.rewirenet_fit
#' @param object A fit.
#' @return A named list with a samples by nodes table for each condition.
#' * [eqtl_network()]: a gene is predicted from its regulators, markers and covariates.
#' * [mixed_network()]: a variable is predicted from all the others. A factor's fitted value is its
#'   likeliest level. Its residual is a matrix with a column for each level: 1 for the observed
#'   level and 0 for the others, less the level's probability.
#' * [count_network()]: the fitted value is the expected count given all of the sample's counts,
#'   that gene's own among them.
#' @seealso [predict.eqtl_network()], [predict.mixed_network()] and [predict.count_network()].
#' @examples
#' study <- simulate_eqtl_study(genes = 5, samples = 100)
#' fit <- eqtl_network(study$expression, study$genotype, study$eqtl, threads = 1)
#' head(fitted(fit)$c1)
#' apply(residuals(fit)$c1, 2, sd)
#' @importFrom stats fitted
#' @export
fitted.rewirenet_fit <- function(object, ...) {
  check_no_dots(...)
  stats::predict(object)
}

#' @rdname fitted.rewirenet_fit
#' @importFrom stats residuals
#' @export
residuals.rewirenet_fit <- function(object, ...) {
  check_no_dots(...)
  against_data(object, stats::predict(object), function(observed, expected) {
    expected[] <- observed - expected
    expected
  })
}

#' @export
residuals.mixed_network <- function(object, ...) {
  check_no_dots(...)
  difference <- function(observed, expected) {
    if (is.factor(observed)) {
      observed <- outer(as.character(observed), colnames(expected), "==")
    }
    observed - expected
  }
  against_data(object, stats::predict(object, type = "probability"), function(observed, expected) {
    expected[] <- Map(difference, observed, expected)
    expected
  })
}

# Calls `compare(observed, expected)` for each condition.
against_data <- function(fit, predictions, compare) {
  Map(
    function(expected, rows) compare(fit$samples$values[rows, , drop = FALSE], expected),
    predictions,
    condition_rows(fit$samples$condition)
  )
}
