# Large default fits on one thread and on two, beside the glmnet yardstick, on an idle machine.
# Usage: Rscript bench/scale.R [PATTERN]

source("bench/common.R")

eqtl_job <- function(genes) {
  study <- simulate_eqtl_study(genes, 200)
  list(
    fit = function(...) eqtl_network(study$expression, study$genotype, study$eqtl, ...),
    truth = study$truth,
    yardstick = function() eqtl_yardstick(study, sampled = 8)
  )
}

mixed_job <- function() {
  study <- simulate_mixed_study(1000, 1000, 500, conditions = 3)
  list(
    fit = function(...) mixed_network(study$data, ...),
    truth = study$truth,
    yardstick = function() mixed_yardstick(study, sampled = 6)
  )
}

count_job <- function() {
  study <- simulate_count_study(2000, 10000, conditions = 1, mu = 1, depth_sd = 0.5)
  counts <- study$counts[[1]]
  regression <- function(gene, k) {
    list(x = log1p(counts[, -gene]), y = counts[, gene], family = "poisson")
  }
  list(
    fit = function(...) count_network(study$counts, ...),
    truth = study$truth,
    yardstick = function() glmnet_yardstick(ncol(counts), 1, regression, sampled = 2)
  )
}

jobs <- list(
  eqtl_5000 = function() eqtl_job(5000),
  eqtl_20000 = function() eqtl_job(20000),
  mixed_2000 = mixed_job,
  count_2000 = count_job
)

time_job <- function(make) {
  set.seed(2)
  job <- make()
  fit <- NULL
  # The first fit also grows R's heap, which would count against whichever was timed first.
  memory <- peak_memory(function() fit <<- job$fit(threads = 2))
  on_threads <- function(threads) {
    seconds_of(function() job$fit(threads = threads), budget = 8, clock = "elapsed")
  }
  two <- on_threads(2)
  one <- on_threads(1)
  data.frame(
    seconds = one,
    of_yardstick = one / job$yardstick(),
    two_threads = one / two,
    peak_mb = memory,
    pooled_rates(list(score_network(fit, job$truth)))
  )
}
print_rows(lapply(jobs[grep(c(commandArgs(trailingOnly = TRUE), "")[1], names(jobs))], time_job))
