empty_table <- function(samples, variables) {
  Matrix::sparseMatrix(1, 1, x = 1, dims = c(samples, variables))
}

estimators <- list(
  function(data) eqtl_network(data, cbind(m = 1), data.frame(gene = "V1", marker = "m")),
  mixed_network,
  count_network,
  function(data) check_data(data, kind = "counts")
)

test_that("sizes beyond the limits are refused", {
  for (estimator in estimators) {
    expect_refusal(
      estimator(empty_table(10, 100001)),
      "100,001 variables, but .* 100,000 variables"
    )
    expect_refusal(estimator(rep(list(empty_table(6e6, 2)), 2)), "12,000,000 samples")
  }
})

test_that("a problem too large for memory is refused, with the need and the limit", {
  for (estimator in estimators) {
    # As a dense matrix this would take 4 TB.
    expect_refusal(
      estimator(empty_table(1e7, 5e4)),
      "needs about [0-9.]+ TB .* limit is [0-9.]+ [MGT]B"
    )
    withr::with_options(
      list(rewirenet.memory_limit = 2e6),
      expect_refusal(estimator(matrix(1, 1000, 200)), "needs about [0-9.]+ MB .* limit is 2 MB")
    )
  }
  expect_refusal(check_data(empty_table(1e7, 5e4)), "needs about")
  expect_refusal(count_network(diag(5), covariates = empty_table(1e7, 5e4)), "`covariates`.*needs")
  withr::local_options(rewirenet.memory_limit = "8G")
  expect_refusal(count_network(diag(5)), "memory_limit.* must be one number")
})

test_that("memory that runs out during a fit is a clear error", {
  failing <- function(message, class = NULL) {
    mixed_network(stop(errorCondition(message, class = class)))
  }
  expect_refusal(failing("std::bad_alloc", "std::bad_alloc"), "memory ran out")
  expect_refusal(failing("cannot allocate vector of size 1.2 Gb"), "memory ran out")
  expect_error(failing("Something else"), "Something else")
})

test_that("a whole transcriptome is allowed on a workstation", {
  withr::local_options(rewirenet.memory_limit = 32e9)
  for (kind in names(estimator_classes)) {
    expect_null(check_problem_size(empty_table(400, 20000), rep(1:2, 200), kind, "data"))
  }
})

test_that("the limits of control groups and of the address space are read", {
  root <- withr::local_tempdir()
  write_file <- function(path, lines) {
    path <- file.path(root, path)
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    writeLines(lines, path)
    path
  }
  write_file("job/memory.max", "4000")
  write_file("job/step/memory.max", "max")
  write_file("memory/memory.limit_in_bytes", "3000")
  least <- function(lines) min(control_group_limits(write_file("own", lines), root), na.rm = TRUE)
  expect_equal(least("0::/job/step"), 4000)
  expect_equal(least(c("4:memory:/outside/the/container", "0::/")), 3000)
  expect_length(control_group_limits(file.path(root, "absent"), root), 0)
  left <- function(limit) {
    address_space_left(write_file(
      "limits",
      paste("Max address space  ", limit, " unlimited bytes")
    ))
  }
  expect_null(left("unlimited"))
  expect_equal(left("100000000000000000"), 1e17, tolerance = 0.01)
})
