# Reaches every parallel loop with inputs that are large enough to share out. tools/sanitize runs
# it under ThreadSanitizer.

library(rewirenet)
options(rewirenet.threads = 3)
set.seed(1)

with_holes <- function(tables) {
  lapply(tables, function(table) {
    table[matrix(stats::runif(prod(dim(table))) < 0.01, nrow(table))] <- NA
    table
  })
}

exercise <- function(network, ...) {
  fit <- suppressMessages(network(...))
  stopifnot(nrow(test_changes(fit)) > 0, is.finite(logLik(fit)), length(predict(fit)) == 2)
  cat(class(fit)[1], fit$settings$estimator, fit$settings$penalty, nrow(fit$edges), "edges\n")
}

eqtl <- simulate_eqtl_study(200, 60, cyclic = TRUE, markers = 1)
batch <- function(x) x + outer(stats::rnorm(nrow(x)), stats::rnorm(ncol(x), sd = 0.5))
exercise(eqtl_network, with_holes(lapply(eqtl$expression, batch)), eqtl$genotype, eqtl$eqtl)
exercise(eqtl_network, eqtl$expression, eqtl$genotype, eqtl$eqtl, penalty = "node")
exercise(
  eqtl_network,
  eqtl$expression,
  eqtl$genotype,
  eqtl$eqtl,
  estimator = "published",
  rho = 5,
  control = list(lambda_ratio = 0.3, patience = 1)
)

mixed <- simulate_mixed_study(35, 35, 200)
exercise(mixed_network, with_holes(mixed$data))
exercise(mixed_network, simulate_mixed_study(10, 10, 300)$data, modifiers = TRUE)
exercise(mixed_network, mixed$data, estimator = "published", lambda = 60, rho = 10)

counts <- simulate_count_study(70, 150, depth_sd = 0.5)$counts
exercise(count_network, with_holes(counts))
exercise(count_network, simulate_count_study(150, 150, hidden_factors = 2)$counts)
exercise(count_network, counts, estimator = "published", control = list(tolerance = 0.1), rho = 0.1)

source("tests/testthat/helper-cis.R")
cis <- cis_study(genes = 100)
found <- map_cis_eqtl(cis$expression, cis$genotype, cis$genes, cis$markers)
cat("map_cis_eqtl", nrow(found), "eQTLs\n")
