test_that("a large study has a sparse truth that explains its expression", {
  set.seed(1)
  study <- simulate_eqtl_study(2001, 5, cyclic = TRUE, markers = 1, noise_sd = 0)
  expect_s4_class(study$truth$c2, "dgCMatrix")
  expression <- study$expression$c2
  expect_equal(
    as.matrix(expression - expression %*% study$truth$c2),
    study$genotype$c2,
    ignore_attr = TRUE
  )
})

test_that("the condition number of a sparse matrix is that of the dense one", {
  set.seed(1)
  square <- diag(30) - simulate_eqtl_study(30, 5, cyclic = TRUE, degree = 3)$truth$c1
  expect_equal(sparse_condition(Matrix::Matrix(square, sparse = TRUE)), 1 / rcond(square))
})

test_that("many numbers are drawn with the planted covariance", {
  set.seed(1)
  study <- simulate_mixed_study(0, 300, samples = 100, conditions = 1, degree = 2)
  edges <- study$truth$c1
  planted <- solve(diag(300) + 0.25 * edges)
  drawn <- stats::cov(study$data$c1)
  expect_equal(mean(diag(drawn)), mean(diag(planted)), tolerance = 0.03)
  expect_equal(mean(drawn[edges != 0]), mean(planted[edges != 0]), tolerance = 0.1)
})

test_that("a scale-free graph has as many distinct edges as were asked for", {
  set.seed(1)
  for (design in list(c(size = 1e5, edges = 2e4), c(size = 12, edges = 66))) {
    edges <- draw_scale_free(design[["size"]], design[["edges"]])
    expect_equal(nrow(unique(edges)), design[["edges"]])
    expect_true(all(edges$from >= 1 & edges$from < edges$to & edges$to <= design[["size"]]))
  }
})

test_that("hubs weaken the edges among numbers just enough to keep the precision definite", {
  set.seed(1)
  network <- draw_scale_free(200, 400)
  weight <- number_edge_weight(list(network), matrix(0, 0, 3), 1:200)
  precision <- diag(200) + weight * as.matrix(sparse_weights(both_ways(network), 200))
  expect_equal(min(eigen(precision, only.values = TRUE)$values), 0.1)
})
