edge_rates <- function(fit, study) unlist(score_network(fit, study$truth)[1, c("power", "fdr")])
factor_counts <- function(fit) summary(fit)$conditions$hidden_factors

# Cell types that switch genes on and off, with no edges within a type.
cell_mixture <- function(seed, genes = 60, cells = 600, types = 3) {
  withr::with_seed(seed, {
    means <- matrix(rnorm(types * genes, 0.5, 1.5) - 4 * rbinom(types * genes, 1, 0.3), types)
    log_rate <- means[sample(types, cells, TRUE), ] + rnorm(cells, sd = 0.5)
    log_rate <- log_rate + rnorm(cells * genes, sd = 0.3)
    `colnames<-`(draw_counts(log_rate), paste0("g", seq_len(genes)))
  })
}

study <- small_count_study(genes = 80, samples = 300, hidden_factors = 2, depth_sd = 0.5)
fit <- fit_counts(study$counts)

test_that("hidden factors are found, and make no edges", {
  # The depth is one more, and so can be the root of the network.
  expect_true(all(factor_counts(fit) %in% 3:4))
  expect_gt(edge_rates(fit, study)[["power"]], 0.95)
  expect_lt(edge_rates(fit, study)[["fdr"]], 0.05)
  changes <- score_network(fit, study$truth)[2, ]
  expect_gt(changes$power, 0.8)
  expect_lt(changes$fdr, 0.1)
  expect_gt(sum(test_changes(fit)$q_value <= 0.1), 0.7 * changes$true)
  skip_on_cran()
  blind <- fit_counts(study$counts, control = list(max_factors = 0))
  expect_equal(factor_counts(blind), c(0, 0))
  expect_gt(edge_rates(blind, study)[["fdr"]], 0.3)
  expect_gt(logLik(fit), logLik(blind))
})

test_that("a network alone has no hidden factors", {
  alone <- small_count_study(genes = 60, conditions = 1, max_parents = 3, depth_sd = 0.5)
  expect_equal(factor_counts(fit_counts(alone$counts)), 0)
})

test_that("hidden factors do not depend on threads or on the order of rows and columns", {
  skip_on_cran()
  turned <- lapply(study$counts, function(counts) counts[300:1, 80:1])
  other <- fit_counts(turned, threads = 2)
  expect_equal(dense_weights(other)$c2[80:1, 80:1], dense_weights(fit)$c2, tolerance = 1e-6)
})

test_that("simulations and the latent expression keep the hidden factors", {
  correlations <- function(x) cor(x)[upper.tri(diag(80))]
  observed <- correlations(log1p(study$counts$c1))
  expect_gt(cor(observed, correlations(log1p(simulate(fit, seed = 1)[[1]]$c1))), 0.85)
  centred <- log1p(study$counts$c1) - rowMeans(log1p(study$counts$c1))
  expect_gt(cor(correlations(centred), correlations(latent_expression(fit)$c1)), 0.9)
})

test_that("hubs that share their targets are not taken for hidden factors", {
  skip_on_cran()
  hubs <- small_count_study(genes = 100, conditions = 1, hub_share = 0.04, max_parents = 3)
  found <- fit_counts(hubs$counts)
  expect_equal(factor_counts(found), 0)
  expect_gt(edge_rates(found, hubs)[["power"]], 0.9)
  expect_lt(edge_rates(found, hubs)[["fdr"]], 0.1)
})

test_that("random halves of a mixture of cell types do not differ", {
  skip_on_cran()
  halves <- rep(1:2, 300)
  for (seed in 1:3) {
    expect_equal(nrow(changed_edges(fit_counts(cell_mixture(seed), halves))), 0)
  }
  # Each half then has its own idea of the depth.
  blind <- fit_counts(cell_mixture(1), halves, control = list(max_factors = 0))
  expect_gt(min(test_changes(blind)$q_value), 0.05)
})

test_that("genes that are mostly Poisson noise gain no edges", {
  skip_on_cran()
  for (seed in 1:2) {
    counts <- withr::with_seed(seed, draw_counts(matrix(rnorm(3e5, 0, 0.5), 1000)))
    expect_equal(nrow(fit_counts(counts)$edges), 0)
  }
})

test_that("a knockdown that leaves no reads makes neither factors nor edges", {
  skip_on_cran()
  screen <- small_count_study(
    seed = 3,
    genes = 100,
    samples = 1000,
    conditions = 1,
    perturbed = 100,
    hub_share = 0.05,
    mu = 0
  )
  found <- fit_counts(screen$counts, interventions = screen$interventions)
  expect_equal(factor_counts(found), 0)
  expect_gt(edge_rates(found, screen)[["power"]], 0.95)
  expect_lt(edge_rates(found, screen)[["fdr"]], 0.05)
})
