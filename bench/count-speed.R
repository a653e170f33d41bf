# count_network() with all its tuning, on one thread, beside three searches on log(counts + 1):
# pcalg's GES, bnlearn's hill climbing and rCausalMGM's BOSS.
# Usage: OMP_NUM_THREADS=1 Rscript bench/count-speed.R [genes ...]

source("bench/common.R")

# rCausalMGM's `threads` does not govern its matrix library, and OpenMP reads this as R starts.
if (Sys.getenv("OMP_NUM_THREADS") != "1") {
  stop("Set OMP_NUM_THREADS=1, so that the peers run on one thread.")
}

# What an edge costs every peer, in deviance. pcalg and bnlearn penalise the log-likelihood, so
# they take half of it, and rCausalMGM takes it as a multiple of log n.
edge_penalty <- function(x) log(nrow(x)) + 4 * log(ncol(x))

run_ges <- function(x) {
  pcalg::ges(methods::new("GaussL0penObsScore", data = x, lambda = edge_penalty(x) / 2))
}

# bnlearn warns of any penalty but BIC's own.
run_hc <- function(x) {
  suppressWarnings(bnlearn::hc(as.data.frame(x), score = "bic-g", k = edge_penalty(x) / 2))
}

run_boss <- function(x) {
  rCausalMGM::boss(as.data.frame(x), penalty = edge_penalty(x) / log(nrow(x)), threads = 1)
}

peers <- list(pcalg = run_ges, bnlearn = run_hc, rCausalMGM = run_boss)

study_of <- function(genes) {
  set.seed(1)
  simulate_count_study(genes, 100, conditions = 1)
}

time_ours <- function(study) {
  fit <- function() count_network(study$counts)
  memory <- peak_memory(fit)
  data.frame(
    genes = ncol(study$counts[[1]]),
    samples = nrow(study$counts[[1]]),
    seconds = seconds_of(fit),
    peak_mb = memory,
    pooled_rates(list(score_network(fit(), study$truth)))[c("power", "fdr")]
  )
}

time_peer <- function(peer, study, ours) {
  x <- log1p(study$counts[[1]])
  theirs <- seconds_of(function() peers[[peer]](x))
  data.frame(
    ours[c("genes", "samples")],
    peer,
    version = format(utils::packageVersion(peer)),
    seconds = theirs,
    times_ours = theirs / ours$seconds
  )
}

sizes <- as.integer(commandArgs(trailingOnly = TRUE))
studies <- lapply(if (length(sizes) > 0) sizes else c(200, 500), study_of)
ours <- lapply(studies, time_ours)
print_rows(ours)

# The peers load only now, so that they do not count towards our memory.
for (peer in Filter(is_installed, names(peers))) {
  # BOSS takes minutes at 200 genes, and far longer beyond.
  timed <- peer != "rCausalMGM" | vapply(ours, `[[`, 0, "genes") <= 200
  print_rows(unname(Map(time_peer, peer, studies[timed], ours[timed])))
}
