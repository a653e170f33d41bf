# Error rates and power of test_changes(), and its cost in fits.
# Usage: Rscript bench/change-tests.R [PATTERN [DATA_SETS]]

source("bench/common.R")

arguments <- commandArgs(trailingOnly = TRUE)
data_sets <- as.integer(c(arguments[-1], 200)[1])

eqtl <- function(samples = 200, ...) {
  study <- simulate_eqtl_study(60, samples, markers = 1, ...)
  list(fit = eqtl_network, data = study[c("expression", "genotype", "eqtl")], truth = study$truth)
}
mixed <- function(samples = 500, half = 12, ...) {
  study <- simulate_mixed_study(half, half, samples, ...)
  list(fit = mixed_network, data = study["data"], truth = study$truth)
}
count <- function(samples = 200, ...) {
  study <- simulate_count_study(60, samples, ...)
  list(fit = count_network, data = study["counts"], truth = study$truth)
}

alter_second <- function(study, alter) {
  study$data[[1]][[2]] <- alter(study$data[[1]][[2]])
  study
}
stretch_numbers <- function(frame) {
  frame[] <- lapply(frame, function(x) if (is.factor(x)) x else x * stats::runif(1, 1, 3))
  frame
}
thin_counts <- function(counts) replace(counts, TRUE, stats::rbinom(length(counts), counts, 0.2))

lose_values <- function(table) {
  for (j in seq_len(ncol(table))) {
    table[stats::runif(nrow(table)) < 0.15, j] <- NA
  }
  table
}

# The same graph, with a wider latent spread in the second condition.
wider_counts <- function() {
  seed <- sample.int(1e9, 1)
  wider <- withr::with_seed(seed, count(change = 0, sigma = 1.6))$data$counts[[2]]
  alter_second(withr::with_seed(seed, count(change = 0, sigma = 1)), function(counts) wider)
}

# Half of the individuals give two identical samples in each condition.
with_repeats <- function(study) {
  n <- nrow(study$data[[1]][[1]])
  rows <- c(seq_len(n), seq_len(n / 2))
  study$data[[1]] <- lapply(study$data[[1]], function(table) `rownames<-`(table[rows, ], NULL))
  study$data$pairs <- list(rows, rows)
  study
}

designs <- list(
  eqtl_null = function() eqtl(change = 0, cyclic = TRUE),
  eqtl_null_noisier = function() eqtl(change = 0, cyclic = TRUE, noise_sd = c(0.5, 1)),
  eqtl_null_unequal = function() eqtl(c(200, 30), change = 0, noise_sd = c(0.5, 1)),
  eqtl_null_pairs = function() eqtl(change = 0, pair_correlation = 0.7),
  eqtl_null_hidden = function() eqtl(change = 0, hidden_factors = 3, noise_sd = c(0.5, 1)),
  eqtl_null_heavy_tails = function() eqtl(change = 0, noise_df = 3),
  eqtl_null_missing = function() alter_second(eqtl(change = 0), lose_values),
  eqtl_changes = function() eqtl(),
  eqtl_changes_cyclic = function() eqtl(cyclic = TRUE, degree = 1.5, noise_spread = 3),
  eqtl_changes_hidden = function() eqtl(hidden_factors = 3, noise_sd = c(0.5, 1)),
  eqtl_changes_four = function() eqtl(conditions = 4),
  eqtl_changes_few = function() eqtl(60, effect = 0.7, noise_spread = 2),
  mixed_null = function() mixed(change = 0),
  mixed_null_noisier = function() alter_second(mixed(change = 0), stretch_numbers),
  mixed_null_unequal = function() mixed(c(600, 80), change = 0),
  mixed_null_pairs = function() with_repeats(mixed(change = 0)),
  mixed_null_missing = function() alter_second(mixed(change = 0), lose_values),
  mixed_changes = function() mixed(),
  mixed_changes_levels = function() mixed(800, 8, conditions = 3, levels = 3),
  count_null = function() count(change = 0),
  count_null_noisier = function() alter_second(count(change = 0), thin_counts),
  count_null_wider = wider_counts,
  count_null_unequal = function() count(c(300, 40), change = 0),
  count_null_pairs = function() with_repeats(count(change = 0)),
  count_null_depth = function() count(change = 0, depth_sd = 1, max_parents = 2),
  count_null_hidden = function() count(change = 0, hidden_factors = 2, depth_sd = 0.5),
  count_null_missing = function() alter_second(count(change = 0), lose_values),
  count_changes = function() count(depth_sd = 0.5),
  count_changes_hidden = function() count(hidden_factors = 2, depth_sd = 0.5)
)

one_data_set <- function(design, seed) {
  set.seed(seed)
  study <- design()
  fitting <- system.time(fit <- suppressMessages(do.call(study$fit, study$data)), FALSE)
  testing <- system.time(tests <- test_changes(fit), FALSE)
  differs <- lapply(study$truth, function(weights) weights != study$truth[[1]])
  true <- sum(unlist(differs)) / if (inherits(fit, "mixed_network")) 2 else 1
  if (inherits(fit, "count_network")) {
    differs <- lapply(differs, function(cells) cells | t(cells))
  }
  real <- as.logical(Map(
    function(k, a, b) differs[[k]][a, b],
    tests$condition,
    tests$from,
    tests$to
  ))
  found <- tests$q_value <= 0.1
  c(
    any_q = any(tests$q_value[!real] <= 0.05),
    any_difference = attr(tests, "any_difference")$p_value[1] <= 0.05,
    null_p = mean(tests$p_value[!real] <= 0.05),
    fdr = sum(found & !real) / max(sum(found), 1),
    power = sum(found & real) / true,
    fitting = fitting[["user.self"]],
    testing = testing[["user.self"]]
  )
}

# any_q: data sets with a false q <= 0.05. null_p: unchanged edges with p <= 0.05.
chosen <- designs[grep(c(arguments, "")[1], names(designs))]
print_rows(lapply(chosen, function(design) {
  runs <- parallel::mclapply(
    seq_len(data_sets),
    one_data_set,
    design = design,
    mc.cores = getOption("mc.cores", 2)
  )
  means <- colMeans(do.call(rbind, runs))
  data.frame(as.list(means[1:5]), cost_in_fits = means[["testing"]] / means[["fitting"]])
}))

# NetworkComparisonTest takes only numbers. Its p-values cannot be smaller than one in its
# permutations, so it tests just the edges that it finds, as we do.
beside_nct <- function(seed) {
  set.seed(seed)
  study <- simulate_mixed_study(0, 12, 1000, change = 0.2)
  real <- study$truth$c1 != study$truth$c2
  rates <- function(q, real) {
    found <- q <= 0.1
    c(any_q = any(q[!real] <= 0.05), false = sum(found & !real), correct = sum(found & real))
  }
  ours <- system.time(tests <- test_changes(mixed_network(study$data)), FALSE)
  theirs <- system.time(
    nct <- NetworkComparisonTest::NCT(
      study$data$c1,
      study$data$c2,
      it = 100,
      test.edges = TRUE,
      progressbar = FALSE,
      verbose = FALSE
    )
  )
  cells <- as.matrix(nct$einv.pvals[1:2])
  seen <- replace(real, TRUE, nct$nw1 != 0 | nct$nw2 != 0)[cells]
  cbind(
    rbind(
      rewirenet = rates(tests$q_value, real[cbind(tests$from, tests$to)]),
      NCT = rates(stats::p.adjust(nct$einv.pvals[seen, 3], "BH"), real[cells][seen])
    ),
    true = sum(real) / 2,
    seconds = c(ours[["user.self"]], theirs[["user.self"]])
  )
}
if (grepl(c(arguments, "")[1], "peer") && is_installed("NetworkComparisonTest")) {
  runs <- lapply(seq_len(min(data_sets, 20)), beside_nct)
  print(Reduce(`+`, runs) / length(runs), digits = 3)
}
