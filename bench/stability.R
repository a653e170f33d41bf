# edge_stability() on simulated data.
# Usage: Rscript bench/stability.R [accuracy | schemes | workers] [data sets] [resamples] [design]
#   accuracy  how the default frequencies separate true from false, and how often intervals cover
#   schemes   the same for other fractions and for the bootstrap
#   workers   two workers against one. Run it on an idle machine

source("bench/common.R")
arguments <- commandArgs(trailingOnly = TRUE)
parts <- if (is.na(arguments[1])) c("accuracy", "workers") else arguments[1]
data_sets <- as.integer(c(arguments[-1], 20)[1])
resamples <- as.integer(c(arguments[-(1:2)], 100)[1])

eqtl_design <- function(...) {
  function() {
    study <- simulate_eqtl_study(...)
    list(fit = eqtl_network(study$expression, study$genotype, study$eqtl), truth = study$truth)
  }
}

# The simulator gives the graph alone, so the true weights come from a fit to 20,000 samples.
mixed_design <- function(samples, ...) {
  function() {
    study <- simulate_mixed_study(samples = 20000, ...)
    weights <- lapply(coef(mixed_network(study$data)), as.matrix)
    list(
      fit = mixed_network(lapply(study$data, utils::head, samples)),
      truth = Map(`*`, weights, study$truth)
    )
  }
}

count_design <- function(...) {
  function() {
    study <- simulate_count_study(...)
    list(fit = count_network(study$counts), truth = study$truth)
  }
}

designs <- list(
  eqtl_ample = eqtl_design(20, 200, change = 0.3),
  eqtl_scarce = eqtl_design(20, 50, change = 0.3, markers = 1, noise_sd = 1),
  eqtl_paired = eqtl_design(20, 100, change = 0.3, noise_sd = c(0.5, 1), pair_correlation = 0.6),
  mixed_ample = mixed_design(2000, factors = 5, numbers = 5, change = 0.3),
  mixed_scarce = mixed_design(250, factors = 5, numbers = 5, change = 0.3),
  count_ample = count_design(20, 400, change = 0.3),
  count_scarce = count_design(20, 80, change = 0.3, mu = 1, depth_sd = 0.5),
  eqtl_wide = eqtl_design(100, 50, change = 0.3, markers = 1, noise_sd = 0.7, hidden_factors = 2),
  count_wide = count_design(80, 80, change = 0.3, depth_sd = 0.5)
)
designs <- designs[grepl(c(arguments[-(1:3)], "")[1], names(designs))]

# The package's own tally over bootstrap samples, which it does not offer. Copies count as new
# individuals.
bootstrap_stability <- function(fit) {
  internal <- asNamespace("rewirenet")
  individuals <- internal$group_individuals(fit$samples)
  pieces <- replicate(resamples, simplify = FALSE, {
    drawn <- lapply(split(individuals$rows, individuals$conditions), sample, replace = TRUE)
    drawn <- unlist(drawn, recursive = FALSE)
    copy <- fit
    copy$samples <- internal$keep_samples(fit$samples, unlist(drawn))
    copy$samples$individual <- rep(seq_along(drawn), lengths(drawn))
    internal$refit_resample(copy, TRUE, 1L)
  })
  stable <- edge_stability(fit, resamples = 2)
  tally <- internal$tally_resamples(fit, function(index) pieces[[index]], resamples, 0.5, 0.95)
  stable$stability[names(tally)] <- tally
  stable_network(stable, stable$stability$threshold)
}

# The table of edges or of changes, with the truth beside each row.
judge <- function(stable, truth, changed) {
  table <- stability_table(stable, changed)
  if (changed) {
    truth <- lapply(truth, `-`, truth[[1]])
  }
  look_up <- function(from, to) {
    as.numeric(Map(function(k, a, b) truth[[k]][a, b], table$condition, from, to))
  }
  value <- look_up(table$from, table$to)
  reversed <- value == 0 & look_up(table$to, table$from) != 0
  list(
    true = sum(unlist(truth) != 0) / (1 + inherits(stable, "mixed_network")),
    rows = data.frame(
      table[c("frequency", "stable")],
      in_fit = if (changed) !is.na(table$change) else table$weight != 0,
      true = value != 0 | reversed,
      # A reversed edge has no true weight.
      covered = ifelse(reversed, NA, table$lower <= value & value <= table$upper),
      width = table$upper - table$lower
    )
  )
}

# The chance that a true row is more frequent than a false one.
separation <- function(rows) {
  mean(1 + sign(outer(rows$frequency[rows$true], rows$frequency[!rows$true], "-")), na.rm = TRUE) /
    2
}

summarise <- function(judged) {
  rows <- do.call(rbind, lapply(judged, `[[`, "rows"))
  true <- sum(vapply(judged, `[[`, 0, "true"))
  fitted <- rows[rows$in_fit, ]
  data.frame(
    auc = separation(rows),
    false_in_fit = sum(!fitted$true),
    auc_in_fit = separation(fitted),
    false_a_resample = sum(rows$frequency[!rows$true], na.rm = TRUE) / length(judged),
    fit_power = sum(fitted$true) / true,
    fit_fdr = mean(!fitted$true),
    power = sum(rows$true & rows$stable) / true,
    fdr = mean(!rows$true[rows$stable]),
    cover_fit = mean(fitted$covered, na.rm = TRUE),
    cover = mean(rows$covered[rows$stable], na.rm = TRUE),
    width = stats::median(rows$width[rows$stable], na.rm = TRUE)
  )
}

compare <- function(schemes) {
  rows <- list()
  for (design in names(designs)) {
    set.seed(1)
    studies <- replicate(data_sets, suppressMessages(designs[[design]]()), simplify = FALSE)
    for (scheme in names(schemes)) {
      stable <- lapply(studies, function(study) suppressMessages(schemes[[scheme]](study$fit)))
      for (what in c("edges", "changes")) {
        judged <- Map(judge, stable, lapply(studies, `[[`, "truth"), what == "changes")
        rows <- c(rows, list(data.frame(design, scheme, what, summarise(judged))))
      }
    }
  }
  print_rows(rows)
}

subsample <- function(...) function(fit) edge_stability(fit, resamples = resamples, ...)

if ("accuracy" %in% parts) {
  compare(list(default = subsample()))
}
if ("schemes" %in% parts) {
  compare(list(
    half = subsample(fraction = 0.5),
    two_thirds = subsample(fraction = 2 / 3),
    four_fifths = subsample(fraction = 0.8),
    bootstrap = bootstrap_stability
  ))
}

# Each worker has one thread. They are started, and have loaded the package, before the clock is.
if ("workers" %in% parts) {
  set.seed(1)
  fits <- list(
    eqtl_small = eqtl_design(100, 200)()$fit,
    eqtl = eqtl_design(500, 200)()$fit,
    mixed_small = mixed_network(simulate_mixed_study(20, 20, 1000)$data),
    mixed = mixed_network(simulate_mixed_study(60, 60, 500)$data),
    count = count_design(200, 200)()$fit
  )
  print_rows(lapply(fits, function(fit) {
    run <- function(resamples) edge_stability(fit, resamples = resamples, seed = 1, threads = 1)
    timed <- function(...) {
      future::plan(...)
      on.exit(future::plan("sequential"))
      run(4)
      seconds <- system.time(result <- run(resamples))[["elapsed"]]
      list(seconds = seconds, result = result)
    }
    one <- timed("sequential")
    two <- timed("multisession", workers = 2)
    data.frame(
      one_worker = one$seconds,
      two_workers = two$seconds,
      ratio = one$seconds / two$seconds,
      identical = identical(one$result, two$result)
    )
  }))
}
