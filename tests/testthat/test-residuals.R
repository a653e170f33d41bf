test_estimators(three_estimators(), "fitted values and residuals add up", function(case, kind) {
  shuffled <- withr::with_seed(1, sample(nrow(case$stacked)))
  fit <- case$fit(case$stacked[shuffled, ], condition = case$labels[shuffled])
  expect_identical(fitted(fit), predict(fit))
  for (condition in names(case$data)) {
    left <- residuals(fit)[[condition]]
    observed <- case$stacked[rownames(left), ]
    numbers <- names(Filter(is.numeric, observed))
    expect_setequal(rownames(left), rownames(case$data[[condition]]))
    expect_equal(
      as.matrix(left[, numbers] + fitted(fit)[[condition]][, numbers]),
      as.matrix(observed[numbers])
    )
    expect_lt(stats::sd(left[, case$number]), stats::sd(observed[[case$number]]))
  }
  expect_error(residuals(fit, type = "pearson"), "type")
})

test_that("a factor's residual is its levels' indicators less their probabilities", {
  data <- small_mixed_study(factors = 2, numbers = 2, samples = 200, levels = 3)$data
  data$c1$x2[] <- "b"
  fit <- fit_mixed(data)
  expect_equal(
    residuals(fit)$c2$x1 + predict(fit, type = "probability")$c2$x1,
    diag(3)[data$c2$x1, ],
    ignore_attr = TRUE
  )
  expect_equal(residuals(fit)$c1$x2, matrix(0, 200, 3), ignore_attr = TRUE)
})
