#' Directed networks from sequencing counts
#'
#' Fits a directed acyclic graph in each condition, all conditions together, and finds the edges
#' that differ. It works on raw counts, and allows for their Poisson noise, for sequencing depth,
#' and for hidden factors such as cell type, cell cycle and batch.
#'
#' # The model
#' It is the Poisson log-normal DAG of Han and Zhong. A count is Poisson, and its log rate is a
#' Gaussian latent expression that depends linearly on the gene's regulators. All conditions share
#' one causal order. `vignette("counts")` gives the methods and their limits.
#'
#' `"refined"` estimates the covariance of the latent expression free of those three, and
#' searches the orders of the genes for the pattern of absent, shared and changed edges with the
#' best criterion. Its `lambda` and `rho` are the deviance that an edge and a change must gain. A
#' weight is the change in the target's log expression for one unit of the regulator's. The result
#' does not depend on the order of the columns.
#'
#' `"published"` alternates between the posterior modes and the lassos of equation (15), for the
#' paper's 15 rounds at most, with moment estimates of each gene's mean and variance. It estimates
#' no depth and no factors. Its weights are between standardised latent values, as in the paper.
#' The paper leaves its tabu search to an appendix that we have not seen, so that search is our own
#' design: it turns edges round in an order of the genes, and may not turn back the last 20.
#'
#' A gene whose counts vary no more than Poisson's in a condition is an isolated node there.
#'
#' # Directions
#' Many graphs fit equally well. An edge is `directed` only where all of them agree, given the
#' `prior` and the `interventions`. For the other edges, `from`, `to` and `weight` are those of one
#' member of that equivalence class. [coef()] returns this member, which is acyclic.
#'
#' @inheritParams eqtl_network
#' @param counts Samples in rows and genes in columns, as a matrix, sparse matrix or data frame.
#'   Either a named list with one for each condition, or one table together with `condition`. The
#'   first condition is the reference. Fractional counts are accepted. A table may be a
#'   `SummarizedExperiment` or `SingleCellExperiment`. Missing counts are filled in: see
#'   `vignette("input")` for that, and [rewirenet-limits] for the largest sizes.
#' @param offset The log of each sample's depth or size factor: a column name, a vector, or a list
#'   of vectors. It replaces the estimated depth. `0` says that all depths are equal.
#' @param interventions The genes that were perturbed in each sample, as in a CRISPR screen, which
#'   cuts them off from their regulators. Either names (a column name, a vector, or a table with a
#'   column for each guide; `NA` or any other name is a control), or a logical table with a column
#'   for each perturbed gene. A list gives one for each condition.
#' @param prior What is known of the edges, as a list with any of:
#'   * `required`, `forbidden`: data frames with the columns `from` and `to`.
#'   * `weighted`: the same with a positive `weight`, by which `lambda` is divided for that edge.
#'   * `regulators`: the only genes from which other edges may start.
#'   * `order`: genes in their causal order, or a list of tiers. No edge runs back in it.
#' @param penalty How the conditions are held together. `"fused"` charges for each difference in an
#'   edge. With `"group"`, the refined estimator charges once for an edge that differs at all, and
#'   the published one uses the group lasso, under which every edge counts as changed.
#' @param tune The criterion that chooses `lambda` and `rho`: the extended BIC (`"ebic"`), `"bic"`,
#'   `"aic"` or cross-validation (`"cv"`). By default the refined estimator uses `"ebic"`, and the
#'   published one takes `lambda` from `alpha` and chooses `rho` by BIC.
#' @param alpha The published estimator's error rate in equation (16).
#' @return A fit of class `count_network`, for the same accessors as a fit of [eqtl_network()], and
#'   for [latent_expression()]. Its [logLik()] is Laplace's approximation.
#' @references Han and Zhong (2016). *Biometrics*. \doi{10.1111/biom.12467}
#' @examples
#' study <- simulate_count_study(genes = 30, samples = 200, depth_sd = 0.5)
#' fit <- count_network(study$counts, threads = 1)
#' changed_edges(fit)
#' @export
count_network <- function(
  counts,
  condition = NULL,
  ...,
  assay = NULL,
  offset = NULL,
  interventions = NULL,
  covariates = NULL,
  pairs = NULL,
  prior = NULL,
  estimator = c("refined", "published"),
  penalty = c("fused", "group"),
  lambda = NULL,
  rho = NULL,
  tune = NULL,
  alpha = 0.1,
  threads = NULL,
  control = list()
) {
  check_no_dots(...)
  settings <- read_settings(
    estimator,
    penalty,
    c("fused", "group"),
    lambda,
    rho,
    tune,
    threads,
    control
  )
  check_number(alpha, "alpha", min = 1e-100, max = 1)
  settings$estimate_depth <- is.null(offset)
  notebook <- new_notebook()
  design <- list(condition = condition, covariates = covariates, pairs = pairs, assay = assay)
  input <- within_memory(read_count_input(
    counts,
    offset,
    interventions,
    design,
    settings,
    notebook
  ))
  samples <- input$samples
  genes <- colnames(samples$values)
  # The solvers see the genes in their canonical order.
  layout <- list(
    order = input$order,
    coding = input$coding,
    prior = read_prior(prior, genes[input$order], notebook, "acyclic")
  )
  if (settings$estimator == "published" && is.null(tune)) {
    settings$lambda <- settings$lambda %||%
      lambda_for_alpha(
        alpha,
        length(genes),
        mean(table(samples$condition)) / filling_inflation(samples)
      )
  }
  fit <- within_memory(estimate_count_network(samples, layout, settings, notebook))
  announce_notes(fit$notes)
  fit
}

read_count_input <- function(counts, offset, interventions, design, settings, notebook) {
  samples <- read_study(
    counts,
    design,
    "counts",
    "counts",
    notebook,
    add_sides = function(samples) {
      add_interventions(add_offset(samples, offset, notebook), interventions, notebook)
    },
    reserved = unlist(Filter(rlang::is_string, list(offset, interventions)))
  )
  samples <- read_counts(samples, "counts", notebook)
  check_conditions(samples, "counts")
  samples <- set_aside_dummies(set_aside_missing(samples, "counts", notebook), notebook)
  coding <- list(levels = covariate_levels(samples$covariates), offset = !is.null(offset))
  coding$assay <- design$assay
  samples$covariates <- covariate_matrix(samples)
  residual_freedom(samples$covariates, samples$condition)
  coding$covariates <- covariate_scaling(samples$covariates)

  samples <- fill_missing(
    samples,
    code_counts,
    notebook,
    settings$threads,
    perturbations_as_causes(samples)
  )
  checked <- check_variables(
    samples$values,
    samples$condition,
    notebook,
    kind = colSums(samples$values)
  )
  check_interventions(samples$perturbed, checked$kept, notebook)
  list(samples = keep_variables(samples, checked$kept), coding = coding, order = checked$order)
}

estimate_count_network <- function(samples, layout, settings, notebook) {
  engine <- count_engine(samples, layout, settings)
  tuned <- tune_network(engine, samples, discount_filled(settings, samples))
  arrows <- lapply(seq_along(tuned$models), function(k) {
    compelled_arrows(tuned$models[[k]], k, samples, layout)
  })
  tuned$models <- lapply(tuned$models, reorder_model, layout$order)
  network <- describe_count_network(tuned$models, arrows, samples, notebook)
  new_fit("count_network", network, tuned, samples, layout, settings, notebook$table())
}

# Equation (16).
lambda_for_alpha <- function(alpha, genes, samples) {
  2 / sqrt(samples) * stats::qnorm(alpha / (2 * max(genes * (genes - 1), 1)), lower.tail = FALSE)
}

samples_by_gene <- function(perturbed, genes) {
  split(rep(seq_along(perturbed), lengths(perturbed)), factor(unlist(perturbed), genes))
}

count_conditions <- function(samples, coding, order = seq_len(ncol(samples$values))) {
  covariates <- scale_covariates(samples$covariates, coding$covariates)
  genes <- colnames(samples$values)[order]
  lapply(condition_rows(samples$condition), function(rows) {
    list(
      counts = samples$values[rows, order, drop = FALSE],
      covariates = covariates[rows, , drop = FALSE],
      offset = samples$offset[rows],
      individual = samples$individual[rows],
      perturbed = samples_by_gene(samples$perturbed[rows], genes)
    )
  })
}

count_engine <- function(samples, layout, settings) {
  conditions <- function(samples) count_conditions(samples, layout$coding, layout$order)
  list(
    solver = function(samples, settings) {
      start <- if (settings$estimator == "refined") count_refined_solver else count_published_solver
      start(list(conditions = conditions(samples), prior = layout$prior), settings)
    },
    models = count_solver_models,
    hold_out = conditions,
    deviance = function(model, held_out, threads) {
      count_posterior(model, held_out, threads)$deviance
    },
    folds = function() split_folds(samples, rowSums(standardise(samples$values)^2), settings$folds),
    possible_edges = max(min(possible_arrows(layout$prior), choose(ncol(samples$values), 2)), 1)
  )
}

# For each edge of a model in the solver's order: is its direction the only one possible?
compelled_arrows <- function(model, k, samples, layout) {
  edges <- model$reported
  known <- prior_factors(layout$prior, edges$to, edges$from) == Inf |
    prior_factors(layout$prior, edges$from, edges$to) == 0
  rows <- as.integer(samples$condition) == k
  if (any(lengths(samples$perturbed[rows]) > 0)) {
    logs <- log(samples$values[rows, layout$order, drop = FALSE] + 0.5) - samples$offset[rows]
    if (model$depth_variance > 0) {
      logs <- logs - rowMeans(logs)
    }
    hit <- samples_by_gene(samples$perturbed[rows], colnames(logs))
    support <- Map(
      function(a, b) passing_on(logs, hit, a, b) - passing_on(logs, hit, b, a),
      edges$from,
      edges$to
    )
    known <- known | as.numeric(support) > 6
  }
  dag_compelled(length(layout$order), edges$from, edges$to, known)
}

# The deviance by which "perturbing `gene` moves `other` as their slope predicts" fits better than
# "it leaves `other` alone". An intervention orients an edge only on such evidence.
passing_on <- function(logs, hit, gene, other) {
  treated <- setdiff(hit[[gene]], hit[[other]])
  controls <- setdiff(seq_len(nrow(logs)), c(hit[[gene]], hit[[other]]))
  if (length(treated) == 0 || length(controls) < min_samples) {
    return(0)
  }
  pair <- logs[, c(gene, other)]
  shift <- colMeans(pair[treated, , drop = FALSE]) - colMeans(pair[controls, ])
  spread <- stats::cov(pair[controls, ]) + diag(1e-8, 2)
  slope <- spread[1, 2] / spread[1, 1]
  size <- 1 / (1 / length(treated) + 1 / length(controls))
  size * (shift[[2]]^2 - (shift[[2]] - slope * shift[[1]])^2) / spread[2, 2]
}

describe_count_network <- function(models, arrows, samples, notebook) {
  genes <- colnames(samples$values)
  reported <- lapply(models, `[[`, "reported")
  network <- join_edges(reported, length(genes))
  flags <- Map(function(edges, arrows) replace(edges, "weight", list(arrows)), reported, arrows)
  estimable <- matrix(unlist(lapply(models, `[[`, "noise_variance")) > 0, length(genes))
  flat <- which(!estimable & varies_by_condition(samples$values, samples$condition), arr.ind = TRUE)
  notebook$add(
    "No more variable than Poisson noise, so their edges there are not estimable",
    sprintf("%s (%s)", genes[flat[, 1]], levels(samples$condition)[flat[, 2]])
  )
  count <- function(model) {
    length(model$covariate_effects) + length(model$loadings) + (model$depth_variance > 0)
  }
  c(
    network,
    list(
      directed = join_edges(flags, length(genes))$weights != 0,
      nodes = list2DF(list(node = genes, mean_count = unname(colMeans(samples$values)))),
      comparable = comparable_edges(network, estimable, directed = TRUE),
      nuisance_parameters = sum(estimable, vapply(models, count, 0))
    )
  )
}
