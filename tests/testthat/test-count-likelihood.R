# The log density of one sample's counts, by summing over a grid of the latent values.
integrate_sample <- function(counts, mean, covariance) {
  axes <- lapply(counts, function(y) log(y + 0.5) + seq(-8, 5, length.out = 40) / sqrt(y + 1))
  grid <- as.matrix(expand.grid(axes))
  prior <- -(mahalanobis(grid, mean, covariance) + c(determinant(2 * pi * covariance)$modulus)) / 2
  poisson <- colSums(matrix(dpois(counts, exp(t(grid)), log = TRUE), length(counts)))
  log(sum(exp(prior + poisson)) * prod(vapply(axes, function(axis) axis[2] - axis[1], 0)))
}

latent_covariance <- function(fit) {
  total <- solve(diag(nrow(fit$nodes)) - dense_weights(fit)[[1]])
  t(total) %*% diag(fit$models[[1]]$noise_variance) %*% total
}

test_that("Laplace's approximation agrees with numerical integration for 2 and 3 genes", {
  skip_on_cran()
  for (genes in 2:3) {
    counts <- small_count_study(genes = genes, samples = 200, conditions = 1, sigma = 0.8)$counts$c1
    fit <- fit_counts(counts)
    expect_equal(nrow(fit$edges), genes - 1)
    samples <- count_conditions(keep_samples(fit$samples, 1:10), fit$coding)[[1]]
    for (depth in c(0, 0.3)) {
      model <- replace(fit$models[[1]], "depth_variance", depth)
      model$loadings <- cbind(depth * seq(-1, 2, length.out = genes))
      exact <- apply(
        counts[1:10, ],
        1,
        integrate_sample,
        c(model$covariate_effects),
        latent_covariance(fit) + depth + tcrossprod(model$loadings)
      )
      expect_equal(-count_posterior(model, samples, 1)$deviance / 2, sum(exact), tolerance = 0.003)
    }
  }
})

study <- small_count_study(genes = 40, conditions = 1, mu = 1, depth_sd = 0.7)
fit <- fit_counts(study$counts)

test_that("the latent expression is the posterior mode", {
  latent <- latent_expression(fit)$c1
  pull <- study$counts$c1 - predict(fit)$c1
  centred <- sweep(latent, 2, fit$models$c1$covariate_effects)
  expect_equal(pull, centred %*% solve(latent_covariance(fit)), tolerance = 1e-3)
  expect_equal(predict(fit, study$counts$c1[1:3, 40:1])$c1, predict(fit)$c1[1:3, ])
  expect_equal(glance(fit)$logLik, as.numeric(logLik(fit)))
})

test_that("weights and depth are those of the latent model, not shrunk by noise", {
  many <- small_count_study(genes = 2, samples = 20000, conditions = 1, mu = 0)
  expect_equal(
    network_edges(fit_counts(many$counts, offset = 0))$weight,
    max(many$truth$c1),
    tolerance = 0.05
  )
  expect_equal(fit$models$c1$depth_variance, 0.49, tolerance = 0.25)
  expect_equal(
    fit_counts(small_count_study(genes = 40, conditions = 1)$counts)$models$c1$depth_variance,
    0
  )
})

test_that("simulate() draws counts like the fitted ones", {
  drawn <- simulate(fit, seed = 1)[[1]]$c1
  expect_equal(cov(log1p(drawn)), cov(log1p(study$counts$c1)), tolerance = 0.2)
})

test_that("the published estimator uses equations (3), (4) and (16)", {
  expect_equal(lambda_for_alpha(0.1, 200, 100), 0.94142, tolerance = 1e-5)
  counts <- cbind(
    small_count_study(samples = 100, conditions = 1, mu = 5, sigma = 0.7)$counts$c1,
    flat = rep(4:5, 50)
  )
  published <- fit_counts(counts, estimator = "published")
  expect_equal(tuning_table(published)$lambda, lambda_for_alpha(0.1, 16, 100))
  means <- colMeans(counts)
  variance <- pmax(log((colMeans(counts^2) - means^2 - means) / means^2 + 1), 0)
  expect_equal(c(published$models[[1]]$covariate_effects), unname(log(means) - variance / 2))
  expect_equal(noted(published, "Poisson"), "flat (all)")
})
