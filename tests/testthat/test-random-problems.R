# bench/random-problems.R runs thousands of these.
test_that("awkward random problems end in a finite fit or a clear message", {
  results <- lapply(1:60, function(seed) try_problem(random_problem(seed), seconds = Inf))
  outcomes <- vapply(results, `[[`, "", "outcome")
  faults <- which(outcomes == "fault")
  expect_equal(sprintf("%d %s", faults, lapply(results[faults], `[[`, "detail")), character())
  expect_gt(mean(outcomes == "converged"), 0.75)
})

test_that("problems at the limit of precision end well", {
  outcomes <- function(seeds) {
    vapply(seeds, function(seed) try_problem(random_problem(seed), seconds = Inf)$outcome, "")
  }
  # Variables that all but determine each other, with log odds that overflow on the way.
  expect_equal(outcomes(c(748, 967, 1408)), rep("converged", 3))
  # No penalty, and units that differ by 40 powers of ten between conditions. Rounding decides.
  expect_true(outcomes(693) %in% c("refused", "converged"))
})

test_that("a number whose spread is lost beside its level is noted", {
  data <- small_mixed_study(samples = 200)$data
  number <- names(Filter(is.numeric, data[[1]]))[1]
  data[[1]][[number]] <- data[[1]][[number]] + 1e9
  fit <- fit_mixed(data)
  expect_true(fit$converged)
  expect_true(paste0(number, " (", names(data)[1], ")") %in% noted(fit, "All but constant"))
})

test_that("a count fit that is cut short says so", {
  counts <- small_count_study(genes = 20, samples = 100, max_parents = 3)$counts
  for (estimator in c("refined", "published")) {
    fit <- function(...) fit_counts(counts, estimator = estimator, lambda = 0.5, rho = 1, ...)
    expect_true(fit()$converged)
    expect_warning(
      short <- fit(control = list(max_iterations = 1)),
      class = "rewirenet_unconverged"
    )
    expect_false(short$converged)
    expect_equal(tuning_table(short)$iterations, 1)
  }
})

test_that("counts that span nine orders of magnitude have finite predictions", {
  counts <- matrix(c(0, 0, 0, 0, 0, 0, 1, 5e8), 8, dimnames = list(NULL, "g"))
  model <- list(
    edges = list(from = integer(), to = integer(), weight = numeric()),
    noise_variance = 3000,
    covariate_effects = matrix(-60),
    depth_variance = 0,
    loadings = matrix(0, 1, 0)
  )
  fit <- fit_counts(cbind(counts, h = 1:8))
  samples <- count_conditions(fit$samples, fit$coding, 1)[[1]]
  expect_equal(count_posterior(model, samples, 1)$latent[8], log(5e8) + 60, tolerance = 1e-4)
})
