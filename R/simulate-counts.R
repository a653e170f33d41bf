#' Simulate counts from known acyclic networks
#'
#' The design is that of section 3 of Han and Zhong: each gene has regulators of weight 0.8 among
#' earlier genes, and its standardised latent value `x` gives Poisson counts of log rate
#' `mu + sigma * x`. The columns are shuffled, so that their order gives nothing away.
#'
#' @inheritParams simulate_eqtl_study
#' @param mu,sigma The mean and the standard deviation of the log rates in the first condition.
#' @param max_parents A gene has from one to this many regulators. With more than one, each gene is
#'   standardised before its targets are drawn, or the variances would explode.
#' @param hub_share If above 0, only this share of the genes are regulators.
#' @param depth_sd The standard deviation of the log sequencing depth.
#' @param hidden_factors,hidden_sd The number of unobserved factors that add to the log rates of all
#'   genes, and the standard deviation of their loadings.
#' @param perturbed How many genes are knocked down. Half of the samples are then controls, and each
#'   of the others has one of these genes cut off from its regulators and lowered by two standard
#'   deviations.
#' @return A list of `counts` and `truth` (a `[from, to]` matrix of weights), and with `perturbed`
#'   also `interventions`. Each is a list by condition. Above 2,000 genes, `truth` is sparse.
#' @seealso [score_network()] compares a fit with the truth.
#' @examples
#' study <- simulate_count_study(genes = 20, samples = 300, conditions = 1, perturbed = 5)
#' fit <- count_network(study$counts, interventions = study$interventions, threads = 1)
#' score_network(fit, study$truth, directed = TRUE)
#' @export
simulate_count_study <- function(
  genes = 200,
  samples = 100,
  conditions = 2,
  ...,
  mu = 2,
  sigma = 1.2,
  max_parents = 1,
  hub_share = 0,
  change = 0.1,
  depth_sd = 0,
  perturbed = 0,
  hidden_factors = 0,
  hidden_sd = 0.5
) {
  check_no_dots(...)
  samples <- check_sizes(samples, conditions)
  nodes <- paste0("g", seq_len(check_number(genes, "genes", min = 1, whole = TRUE)))
  check_number(mu, "mu", min = -10, max = 15)
  check_number(sigma, "sigma", max = 3)
  check_number(depth_sd, "depth_sd", max = 3)
  check_number(max_parents, "max_parents", min = 1, whole = TRUE)
  hubs <- round(genes * check_number(hub_share, "hub_share", max = 1))
  allowed <- allowed_edges(genes, function(to) {
    seq_len(if (hubs > 0) hubs * (to > hubs) else to - 1)
  })
  parents <- lapply(allowed$room, function(room) {
    if (room > 0) sample.int(room, min(room, sample.int(max_parents, 1))) else integer()
  })
  first <- new_network(unlist(parents), rep(seq_len(genes), lengths(parents)), 0.8)
  truth <- rewire_network(
    first,
    allowed,
    conditions,
    check_number(change, "change", max = 2),
    function(count) 0.8
  )
  scales <- latent_scales(parents, 0.8, stepwise = max_parents > 1)
  truth <- lapply(truth, function(network) {
    network$weight <- network$weight * scales$own[network$from] / scales$noise[network$to]
    network
  })
  targets <- sample.int(genes, check_number(perturbed, "perturbed", max = genes, whole = TRUE))
  hit <- lapply(samples, function(n) rep_len(c(rbind(targets, NA), if (perturbed == 0) NA), n))

  loadings <- check_number(hidden_sd, "hidden_sd", max = 3) *
    gaussian_matrix(check_number(hidden_factors, "hidden_factors", whole = TRUE), genes)

  shuffle <- sample.int(genes)
  counts <- Map(
    function(network, hit) {
      incoming <- by_target(seq_len(nrow(network)), network, genes)
      latent <- gaussian_matrix(length(hit), genes)
      for (gene in seq_len(genes)) {
        edges <- incoming[[gene]]
        natural <- latent[, gene] /
          scales$noise[gene] +
          latent[, network$from[edges], drop = FALSE] %*% network$weight[edges]
        latent[, gene] <- ifelse(hit %in% gene, latent[, gene] / 2 - 2, natural)
      }
      log_rate <- mu +
        sigma * latent[, shuffle, drop = FALSE] +
        depth_sd * stats::rnorm(length(hit))
      if (hidden_factors > 0) {
        log_rate <- log_rate + gaussian_matrix(length(hit), hidden_factors) %*% loadings
      }
      `colnames<-`(draw_counts(log_rate), nodes)
    },
    truth,
    hit
  )
  c(
    list(
      counts = counts,
      truth = lapply(truth, function(network) {
        network[c("from", "to")] <- lapply(network[c("from", "to")], match, shuffle)
        truth_matrix(network, nodes)
      })
    ),
    if (perturbed > 0) {
      list(
        interventions = stats::setNames(
          lapply(hit, function(own) nodes[match(own, shuffle)]),
          names(truth)
        )
      )
    }
  )
}

# For genes in causal order: the standard deviation of each (`noise`, in units of its own noise),
# and that at which it acts on its targets (`own`).
latent_scales <- function(parents, weight, stepwise) {
  # Each gene as a sum of the noises of its ancestors and itself.
  ancestors <- shares <- vector("list", length(parents))
  noise <- numeric(length(parents))
  for (gene in seq_along(parents)) {
    sources <- c(gene, unlist(ancestors[parents[[gene]]]))
    share <- c(rowsum(c(1, weight * unlist(shares[parents[[gene]]])), sources, reorder = FALSE))
    ancestors[[gene]] <- unique(sources)
    noise[gene] <- sqrt(sum(share^2))
    shares[[gene]] <- if (stepwise) share / noise[gene] else share
  }
  list(noise = noise, own = if (stepwise) rep(1, length(noise)) else noise)
}
