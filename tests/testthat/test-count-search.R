permutations <- function(x) {
  if (length(x) == 1) {
    list(x)
  } else {
    do.call(c, lapply(seq_along(x), function(i) lapply(permutations(x[-i]), c, x[i])))
  }
}

is_acyclic <- function(weights) igraph::is_dag(igraph::graph_from_adjacency_matrix(weights != 0))

test_that("the search finds the best of all graphs on up to 5 genes", {
  skip_on_cran()
  for (seed in 1:9) {
    genes <- 3 + seed %% 3
    # So many reads leave no noise, and the criterion is the Gaussian one of the logs.
    counts <- small_count_study(seed, genes, conditions = 1, mu = 12, max_parents = 3)$counts$c1
    covariance <- cov(log(counts))
    family <- function(gene, parents) {
      399 *
        log(1 / solve(covariance[c(gene, parents), c(gene, parents)])[1]) +
        (10 + log(400)) * length(parents)
    }
    best_family <- function(gene, earlier) {
      subsets <- lapply(seq_len(2^length(earlier)) - 1, function(bits) {
        earlier[bitwAnd(bits, 2^(seq_along(earlier) - 1)) > 0]
      })
      min(vapply(subsets, family, 0, gene = gene))
    }
    best <- min(vapply(
      permutations(seq_len(genes)),
      function(order) {
        sum(vapply(seq_len(genes), function(i) best_family(order[i], order[seq_len(i - 1)]), 0))
      },
      0
    ))
    weights <- dense_weights(fit_counts(counts, offset = 0, lambda = 10))[[1]]
    expect_equal(
      sum(vapply(seq_len(genes), function(gene) family(gene, which(weights[, gene] != 0)), 0)),
      best
    )
  }
})

test_that("equivalence classes are those of ggm", {
  skip_if_not_installed("ggm")
  withr::local_seed(1)
  for (replicate in 1:40) {
    dag <- matrix(0, 8, 8, dimnames = list(letters[1:8], letters[1:8])) +
      (upper.tri(diag(8)) & runif(64) < 0.35)
    edges <- which(dag == 1, arr.ind = TRUE)
    essential <- ggm::essentialGraph(dag)[letters[1:8], letters[1:8]]
    expect_equal(
      dag_compelled(8, edges[, 1], edges[, 2], logical(nrow(edges))),
      essential[edges[, 2:1]] == 0
    )
  }
})

test_that("known arrows orient exactly what all equivalent graphs with those arrows share", {
  withr::local_seed(2)
  colliders <- function(dag) {
    apart <- !(dag | t(dag) | diag(5))
    vapply(1:5, function(node) c(outer(dag[, node], dag[, node], "&") & apart), logical(25))
  }
  for (replicate in 1:30) {
    dag <- upper.tri(diag(5)) & runif(25) < 0.8
    edges <- which(dag, arr.ind = TRUE)
    known <- runif(nrow(edges)) < 0.25
    members <- lapply(permutations(1:5), function(place) (dag | t(dag)) & outer(place, place, "<"))
    members <- Filter(
      function(other) all(other[edges][known]) && identical(colliders(other), colliders(dag)),
      members
    )
    expect_equal(dag_compelled(5, edges[, 1], edges[, 2], known), Reduce(`&`, members)[edges])
  }
})

test_that("every fit is acyclic, in all conditions together", {
  skip_on_cran()
  for (seed in 1:8) {
    counts <- small_count_study(
      seed,
      12,
      samples = 10 * seed,
      conditions = 1 + seed %% 3,
      max_parents = 3,
      mu = seed %% 4
    )$counts
    for (settings in list(
      list(tune = "aic"),
      list(estimator = "published", lambda = 0.2, rho = 0.1)
    )) {
      expect_true(is_acyclic(Reduce(
        `|`,
        dense_weights(do.call(fit_counts, c(list(counts), settings)))
      )))
    }
  }
})

study <- small_count_study(genes = 35, max_parents = 2, depth_sd = 0.5, samples = 600)
fit <- fit_counts(study$counts)

test_that("shared and changed edges are recovered, by every kind of tuning", {
  skip_on_cran()
  expect_recovered(fit, study$truth, power = 0.95, fdr = 0.05)
  deep <- small_count_study(mu = 5, sigma = 0.7, samples = 200)
  choices <- list(
    list(tune = "cv"),
    list(penalty = "group"),
    list(estimator = "published"),
    list(estimator = "published", tune = "bic")
  )
  for (settings in choices) {
    expect_gte(
      score_network(do.call(fit_counts, c(list(deep$counts), settings)), deep$truth)$power[1],
      0.95
    )
  }
})

test_that("the result does not depend on order, storage, threads or the seed", {
  skip_on_cran()
  withr::local_seed(1)
  expect_same_network(
    fit_counts(lapply(study$counts, function(y) y[sample(600), sample(35)])),
    fit,
    1e-4
  )
  expect_same_network(fit_counts(lapply(study$counts, Matrix::Matrix, sparse = TRUE)), fit)
  expect_identical(fit_counts(study$counts, threads = 1), fit)
})

test_that("a gene's mean or variance alone changes no edge", {
  withr::local_seed(1)
  draw <- function(shift = 0, noise = 1, stretch = 1) {
    a <- rnorm(1500, sd = 0.6)
    b <- 0.8 * a + rnorm(1500, sd = 0.5 * noise)
    `colnames<-`(
      draw_counts(4 + cbind(a, shift + stretch * b, 0.8 * b + rnorm(1500, sd = 0.5))),
      c("a", "b", "c")
    )
  }
  for (other in list(draw(shift = -2), draw(noise = 2), draw(stretch = 1.6))) {
    own <- fit_counts(list(one = draw(), two = other), offset = 0)
    expect_equal(nrow(own$edges), 2)
    expect_equal(nrow(changed_edges(own)), 0)
  }
})

chain <- withr::with_seed(1, {
  target <- rep(c(NA, "b"), c(600, 200))
  a <- rnorm(800, sd = 0.8)
  b <- ifelse(is.na(target), 0.8 * a, -1) + rnorm(800, sd = 0.5)
  list(
    target = target,
    counts = `colnames<-`(
      draw_counts(4 + cbind(a, b, 0.8 * b + rnorm(800, sd = 0.5))),
      c("a", "b", "c")
    )
  )
})
arrows_of <- function(...) {
  edges <- network_edges(fit_counts(..., offset = 0))
  paste(edges$from, edges$to)[edges$directed]
}

test_that("a chain is undirected until a prior or an intervention orients it", {
  controls <- chain$counts[1:600, ]
  expect_length(arrows_of(controls), 0)
  expect_equal(arrows_of(controls, prior = list(order = c("a", "b"))), c("a b", "b c"))
  expect_equal(arrows_of(controls, prior = list(order = list("c", c("a", "b")))), c("b a", "c b"))
  expect_equal(arrows_of(controls, prior = list(regulators = "b")), c("b a", "b c"))
  expect_equal(
    arrows_of(controls, prior = list(required = data.frame(from = "c", to = "b"))),
    c("b a", "c b")
  )
  expect_equal(arrows_of(chain$counts, interventions = chain$target), c("a b", "b c"))
  expect_equal(
    arrows_of(chain$counts, interventions = cbind(b = !is.na(chain$target))),
    c("a b", "b c")
  )
  expect_equal(
    arrows_of(data.frame(guide = chain$target, chain$counts), interventions = "guide"),
    c("a b", "b c")
  )
  expect_refusal(
    arrows_of(
      controls,
      prior = list(order = c("a", "b"), required = data.frame(from = "b", to = "a"))
    ),
    "cycle"
  )
})

test_that("a complete knockout in one condition changes no edge", {
  withr::local_seed(1)
  draw <- function(knocked_out) {
    a <- rnorm(300)
    b <- ifelse(knocked_out, rnorm(300, -6), rnorm(300, 0.8 * a, 0.6))
    `colnames<-`(draw_counts(4 + cbind(a, b, rnorm(300, 0.8 * b, 0.6))), c("a", "b", "c"))
  }
  guides <- list(one = rep(NA, 300), two = rep(c("b", NA), c(100, 200)))
  for (replicate in 1:5) {
    own <- fit_counts(
      lapply(guides, function(guide) draw(!is.na(guide))),
      offset = 0,
      interventions = guides
    )
    expect_equal(
      with(network_edges(own, "two"), paste(from, to, directed)),
      c("a b TRUE", "b c TRUE")
    )
    expect_equal(nrow(changed_edges(own)), 0)
  }
})

test_that("a perturbation without effect orients nothing", {
  expect_length(arrows_of(chain$counts[1:600, ], interventions = rep(c("a", NA), c(20, 580))), 0)
})

test_that("a screen orients a tree, which observation cannot", {
  screen <- small_count_study(genes = 20, samples = 1500, conditions = 1, perturbed = 10)
  edges <- network_edges(fit_counts(screen$counts, interventions = screen$interventions))
  arrows <- as.matrix(edges[edges$directed, c("from", "to")])
  touched <- edges$from %in% screen$interventions$c1 | edges$to %in% screen$interventions$c1
  expect_true(sum(touched) >= 10 && all(edges$directed[touched]))
  expect_true(all(screen$truth$c1[arrows] != 0))
})

test_that("depth, offsets and covariates make no edges", {
  skip_on_cran()
  withr::local_seed(1)
  depth <- log(runif(300, 1, 10))
  batch <- rep(c("p", "q"), 150)
  counts <- draw_counts(
    gaussian_matrix(300, 40) /
      2 +
      depth +
      outer(batch == "q", rep(c(2, 0), c(4, 36))) +
      rep(0:13, length.out = 40)[col(diag(1, 300, 40))]
  )
  blind <- fit_counts(counts, offset = 0, covariates = batch, control = list(max_factors = 0))
  expect_gt(nrow(blind$edges), 20)
  expect_gt(nrow(fit_counts(counts)$edges), 2)
  expect_equal(nrow(fit_counts(counts, covariates = batch)$edges), 0)
  expect_equal(nrow(fit_counts(counts, covariates = batch, offset = depth)$edges), 0)
})

test_that("awkward counts are handled, or refused by name", {
  skip_on_cran()
  counts <- study$counts$c1
  expect_equal(noted(fit_counts(rbind(counts, 0)), "no reads"), "row 601")
  expect_gt(nrow(fit_counts(counts + 0.3 * (counts > 0))$edges), 30)
  expect_refusal(fit_counts(log1p(counts)), "log-transformed")
  expect_refusal(fit_counts(replace(counts, 2, -1)), "\"-1\" in column \"g1\", sample row 2")
  expect_refusal(fit_counts(counts, offset = rowSums(counts)), "log scale")
  expect_refusal(fit_counts(counts, interventions = rep(c("x", "y"), 300)), "`interventions` names")
  silent <- study$counts
  silent$c2[, "g1"] <- 0
  expect_false("g1" %in% unlist(changed_edges(fit_counts(silent))[c("from", "to")]))
})

test_that("a condition keeps its depth if another one earns it", {
  set.seed(1)
  uneven <- simulate_count_study(20, c(400, 40), change = 0, depth_sd = 0.4, mu = 4)$counts
  depths <- function(counts) {
    vapply(suppressMessages(count_network(counts))$models, `[[`, 0, "depth_variance")
  }
  expect_equal(unname(depths(uneven["c2"])), 0)
  expect_true(all(depths(uneven) > 0))
})

test_that("a regulator that is hardly expressed in one condition loses no edge", {
  set.seed(2)
  draw <- function(level) {
    regulator <- stats::rnorm(600)
    latent <- cbind(a = level + regulator, b = 3 + 0.8 * regulator + stats::rnorm(600, sd = 0.6))
    `colnames<-`(draw_counts(latent), colnames(latent))
  }
  fit <- suppressMessages(count_network(list(on = draw(3), off = draw(-3)), offset = 0))
  expect_equal(nrow(network_edges(fit, "on")), 1)
  expect_equal(nrow(changed_edges(fit)), 0)
})
