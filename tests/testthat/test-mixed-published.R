fit_paper <- function(data, ...) {
  fit_mixed(data, estimator = "published", control = list(tolerance = 1e-7), ...)
}

test_that("the optimum is that of the paper's ADMM", {
  skip_on_cran()
  data <- small_mixed_study(factors = 2, numbers = 2, samples = c(90, 60))$data
  layouts <- lapply(data, oracle_layout, modifiers = FALSE)
  fit <- fit_paper(data, lambda = 3, rho = 2)
  ours <- Map(oracle_values, list(fit), layouts, names(data))
  theirs <- oracle_admm(layouts, 3, 2)
  objective <- function(values) {
    sum(unlist(Map(function(layout, own) oracle_best_own(layout, own)$value, layouts, values))) +
      sum(
        layouts[[1]]$payments *
          (3 * abs(values[[1]]) + 3 * abs(values[[2]]) + 2 * abs(values[[1]] - values[[2]]))
      )
  }
  expect_lte(objective(ours), objective(theirs) + 1e-6)
  expect_equal(ours, theirs, tolerance = 0.02, ignore_attr = TRUE)
})

test_that("numerical gradients meet the optimality conditions, with levels and modifiers", {
  skip_on_cran()
  data <- small_mixed_study(2, 2, 3, samples = 150, conditions = 3, levels = 3, modifiers = 1)$data
  layouts <- lapply(data, oracle_layout, modifiers = TRUE)
  for (penalty in c("fused", "group")) {
    fit <- fit_paper(data, lambda = 6, rho = 2, penalty = penalty, modifiers = TRUE)
    values <- mapply(oracle_values, list(fit), layouts, names(data))
    best <- Map(oracle_best_own, layouts, asplit(values, 2))
    expect_equal(-sum(vapply(best, `[[`, 0, "value")), as.numeric(logLik(fit)), tolerance = 1e-7)
    gradient <- vapply(
      1:3,
      function(k) {
        numerical_gradient(
          function(x) oracle_pseudolikelihood(layouts[[k]], best[[k]]$par, x),
          values[, k]
        )
      },
      values[, 1]
    )
    coupling <- if (penalty == "fused") 2 * (1 - diag(3)) else matrix(2)
    steps <- mapply(
      function(pull, payment) {
        penalty_minimise(
          penalty = penalty,
          pull,
          curvature = rep(1, 3),
          sparsity = rep(6, 3) * payment,
          coupling = coupling * payment
        )
      },
      asplit(values - gradient, 1),
      layouts[[1]]$payments
    )
    expect_lt(max(abs(t(steps) - values)), 0.01)
    expect_gt(nrow(edge_modifiers(fit)), 0)
  }
})

test_that("the paper's BIC counts each condition's edges, and finds the true ones", {
  skip_on_cran()
  study <- small_mixed_study(samples = c(1000, 700))
  fit <- fit_mixed(study$data, estimator = "published")
  point <- selected_point(fit)
  expect_equal(point$score, point$deviance + sum(summary(fit)$conditions$edges * log(c(1000, 700))))
  expect_equal(score_network(fit, study$truth)$power[1], 1)
  expect_equal(
    nrow(network_edges(fit_paper(study$data, lambda = 1.001 * fit$tuning$lambda[1], rho = 0))),
    0
  )
})
