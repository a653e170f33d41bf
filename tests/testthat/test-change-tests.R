edge_names <- function(rows) paste(pmin(rows$from, rows$to), pmax(rows$from, rows$to))

true_changes <- function(truth) {
  cells <- which(truth[[1]] != truth[[2]], arr.ind = TRUE)
  nodes <- rownames(truth[[1]])
  unique(edge_names(list(from = nodes[cells[, 1]], to = nodes[cells[, 2]])))
}

eqtl_tests <- function(study, ...) {
  test_changes(eqtl_network(study$expression, study$genotype, study$eqtl, ...))
}

test_that("the statistic is the robust score test of a plain regression", {
  set.seed(1)
  sizes <- c(a = 150, b = 60)
  genotype <- lapply(sizes, function(n) cbind(m = stats::rbinom(n, 2, 0.5)))
  expression <- Map(
    function(marker, slope, noise) {
      x <- marker[, 1] + stats::rnorm(nrow(marker))
      cbind(x = x, y = slope * x + stats::rnorm(length(x), sd = noise))
    },
    genotype,
    c(0.8, 1),
    c(0.5, 1)
  )
  eqtl <- data.frame(gene = "x", marker = "m")
  tests <- suppressMessages(eqtl_tests(list(
    expression = expression,
    genotype = genotype,
    eqtl = eqtl
  )))

  centred <- lapply(expression, function(own) as.data.frame(scale(own, scale = FALSE)))
  fits <- lapply(expression, function(own) stats::lm(y ~ x, as.data.frame(own)))
  slope <- vapply(fits, function(fit) coef(fit)[["x"]], 0)
  variance <- vapply(fits, function(fit) stats::vcov(fit)["x", "x"], 0)
  tied <- stats::weighted.mean(slope, 1 / variance)
  sandwich <- vapply(
    centred,
    function(own) sum((own$x * (own$y - tied * own$x) / sum(own$x^2))^2) / (1 - 2 / nrow(own)),
    0
  )
  expect_equal(tests$statistic, unname(diff(slope))^2 / max(sum(sandwich), sum(variance)))
  expect_equal(tests$p_value, stats::pchisq(tests$statistic, 1, lower.tail = FALSE))
  expect_equal(c(tests$reference_weight, tests$weight), unname(slope), tolerance = 0.01)
})

test_that("every estimator's true changes come first, in the columns of changed_edges()", {
  skip_on_cran()
  set.seed(2)
  eqtl <- simulate_eqtl_study(20, 200, change = 0.3, cyclic = TRUE)
  mixed <- simulate_mixed_study(5, 5, 2000, levels = 3, change = 0.3, strength = 0.5)
  count <- simulate_count_study(30, 400, change = 0.2, depth_sd = 0.5)
  for (estimator in c("refined", "published")) {
    fits <- suppressMessages(list(
      eqtl_network(eqtl$expression, eqtl$genotype, eqtl$eqtl, estimator = estimator),
      mixed_network(mixed$data, estimator = estimator),
      count_network(count$counts, estimator = estimator)
    ))
    for (i in 1:3) {
      tests <- test_changes(fits[[i]])
      changes <- changed_edges(fits[[i]])
      expect_setequal(
        edge_names(tests[tests$q_value <= 0.001, ]),
        true_changes(list(eqtl, mixed, count)[[i]]$truth)
      )
      expect_equal(nrow(merge(tests[tests$selected, names(changes)], changes)), nrow(changes))
      expect_equal(sum(tests$selected), nrow(changes))
      expect_lt(attr(tests, "any_difference")$p_value, 1e-6)
      expect_identical(test_changes(fits[[i]], threads = 2), tests)
    }
  }
})

test_that("p-values stay uniform with a small, noisy condition, cycles and hidden factors", {
  skip_on_cran()
  set.seed(3)
  study <- simulate_eqtl_study(
    400,
    c(200, 80),
    change = 0,
    cyclic = TRUE,
    noise_sd = c(0.4, 1),
    hidden_factors = 2
  )
  p <- eqtl_tests(study)$p_value
  expect_gt(length(p), 380)
  expect_gt(stats::ks.test(p[p < 1], "punif")$p.value, 0.01)
})

test_that("a variable that is only more spread out changes no edge", {
  skip_on_cran()
  set.seed(4)
  data <- simulate_mixed_study(5, 10, 1500, change = 0)$data
  data$c2[6:15] <- 3 * data$c2[6:15]
  expect_gt(min(test_changes(mixed_network(data))$q_value), 0.05)

  counts <- lapply(c(1, 1.6), function(sigma) {
    withr::with_seed(4, simulate_count_study(30, 800, change = 0, sigma = sigma))$counts
  })
  wider <- list(narrow = counts[[1]]$c1, wide = counts[[2]]$c2)
  expect_gt(min(test_changes(count_network(wider))$q_value), 0.05)
})

test_that("repeating each individual's sample adds no evidence", {
  set.seed(5)
  data <- simulate_mixed_study(0, 6, 800, change = 0)$data
  once <- mixed_network(data)
  rows <- rep(1:800, 3)
  thrice <- refit_network(once, once$samples, 1)
  thrice$samples <- keep_samples(once$samples, c(rows, 800 + rows))
  ordered <- function(tests) tests$statistic[order(edge_names(tests))]
  expect_equal(ordered(test_changes(thrice)), ordered(test_changes(once)), tolerance = 0.01)
})

test_that("an edge that was chosen for its difference has a uniform p-value", {
  set.seed(6)
  prices <- list(presence = 6, change = 2, value = 2)
  share <- 0.8
  pooled <- stats::rnorm(1e5)
  difference <- stats::rnorm(1e5)
  first <- sqrt(share) * pooled - sqrt(1 - share) * difference
  second <- sqrt(1 - share) * pooled + sqrt(share) * difference
  chosen <- pooled^2 > 6 | pmax(first^2, second^2) > 8 | pooled^2 + difference^2 > 10
  scores <- list(statistic = difference^2, pooled = pooled^2, share = share, df = rep(1, 1e5))
  naive <- stats::pchisq(difference^2, 1, lower.tail = FALSE)[chosen]
  p <- selective_p_value(scores, prices)[chosen]
  expect_gt(mean(naive <= 0.05), 0.2)
  expect_gt(stats::ks.test(p, "punif")$p.value, 0.01)
})

test_that("each pair of conditions has a test of any difference", {
  set.seed(7)
  study <- simulate_eqtl_study(20, c(400, 200), change = 0.3)
  halve <- function(tables) {
    list(a = tables$c1[1:200, ], b = tables$c1[201:400, ], c = tables$c2)
  }
  fit <- eqtl_network(halve(study$expression), halve(study$genotype), study$eqtl)
  overall <- attr(test_changes(fit), "any_difference")
  expect_equal(paste(overall$reference, overall$condition), c("a b", "a c", "b c"))
  expect_equal(overall$p_value < 0.01, c(FALSE, TRUE, TRUE))
  turned <- test_changes(fit, "b", reference = "c")
  expect_equal(attr(turned, "any_difference")$p_value, overall$p_value[3])
  expect_output(print(turned), "Any difference")
  expect_error(test_changes(fit, "a"), "needs two conditions")
})

test_that("an empty network, a constant variable and a modifier can be tested", {
  set.seed(8)
  noise <- replicate(2, as.data.frame(matrix(stats::rpois(300, 5), 100)), simplify = FALSE)
  for (fit in suppressMessages(list(mixed_network(noise), count_network(noise)))) {
    tests <- test_changes(fit)
    expect_equal(nrow(tests), 0)
    expect_equal(attr(tests, "any_difference")$p_value, 1)
  }

  study <- simulate_mixed_study(3, 4, 3000, modifiers = 1, change = 0)
  flipped <- study$modifiers$factor
  levels(study$data$c2[[flipped]]) <- rev(levels(study$data$c2[[flipped]]))
  constant <- setdiff(c("x1", "x2"), flipped)[1]
  study$data$c2[[constant]] <- "a"
  tests <- test_changes(suppressMessages(mixed_network(study$data, modifiers = TRUE)))
  expect_false(constant %in% c(tests$from, tests$to))
  expect_lt(tests$q_value[edge_names(tests) == edge_names(study$modifiers)], 1e-6)
})

test_that("an edge whose pooled refit failed gets the most cautious p-value", {
  scores <- list(statistic = rep(30, 4), pooled = c(NaN, Inf, 0, 50), share = 0.5, df = rep(2, 4))
  p_value <- selective_p_value(scores, list(presence = 10, change = 5, value = 5))
  expect_equal(p_value[1:2], p_value[c(3, 3)])
  expect_gt(p_value[3], p_value[4])
})
