# The data behind one edge. Each function gives, for condition `k`, a list of:
#   sample    the names of the samples that are shown
#   x, y      their values at the two ends
#   slope     of the fitted line, for two numbers
#   fitted    the model's mean of y, or its shares of y's levels, at each level of a factor x
#   shares    the data's shares, for two factors

raw_edge_data <- function(fit, k, from, to) {
  rows <- edge_samples(fit, k, to)
  value <- function(node) {
    values <- fit$samples$values[rows, node]
    if (inherits(fit, "count_network")) log1p(values) else values
  }
  data <- list(sample = fit$samples$sample[rows], x = value(from), y = value(to))
  if (is.factor(data$y)) {
    data$shares <- unclass(proportions(table(data$x, data$y), 1))
  }
  data
}

# A gene's own equation does not hold in the samples in which it was perturbed.
edge_samples <- function(fit, k, to) {
  perturbed <- unlist(samples_by_gene(fit$samples$perturbed %||% list(), to))
  setdiff(which(as.integer(fit$samples$condition) == k), perturbed)
}

adjusted_edge_data <- function(fit, k, from, to) {
  adjust <- switch(
    class(fit)[1],
    eqtl_network = eqtl_edge_data,
    mixed_network = mixed_edge_data,
    count_network = count_edge_data
  )
  c(list(sample = fit$samples$sample[edge_samples(fit, k, to)]), adjust(fit, k, from, to))
}

# An added-variable plot about the means: x, and the model's `residual`, are freed of the `others`.
added_variable <- function(x, y, residual, slope, others) {
  others <- qr(others)
  spread <- qr.resid(others, x)
  list(
    x = mean(x) + spread,
    y = mean(y) + slope * spread + qr.resid(others, residual),
    slope = slope
  )
}

eqtl_edge_data <- function(fit, k, from, to) {
  model <- fit$models[[k]]
  own <- eqtl_conditions(fit$samples)[[k]]
  markers <- model$markers$from[model$markers$to == match(to, fit$nodes$node)]
  others <- cbind(own$covariates, own$genotype[, markers], model$factor_scores)
  regulator_data(own$expression, model$edges, from, to, others)
}

count_edge_data <- function(fit, k, from, to) {
  model <- fit$models[[k]]
  own <- count_conditions(fit$samples, fit$coding)[[k]]
  posterior <- count_posterior(model, own, usable_threads(NULL))
  latent <- posterior$latent
  # The published weights are between standardised values.
  latent <- if (fit$settings$estimator == "published") {
    standardise(latent)
  } else {
    latent + rep(colMeans(own$covariates %*% model$covariate_effects), each = nrow(latent))
  }
  colnames(latent) <- fit$nodes$node
  kept <- setdiff(seq_len(nrow(latent)), own$perturbed[[to]])
  others <- cbind(own$covariates, posterior$factors)[kept, , drop = FALSE]
  regulator_data(latent[kept, , drop = FALSE], model$reported, from, to, others)
}

# For a structural equation model, whose `edges` number the columns of `values`.
regulator_data <- function(values, edges, from, to, others) {
  from <- match(from, colnames(values))
  to <- match(to, colnames(values))
  weights <- numeric(ncol(values))
  weights[edges$from[edges$to == to]] <- edges$weight[edges$to == to]
  regulators <- union(from, which(weights != 0))
  inputs <- values[, regulators, drop = FALSE]
  residual <- qr.resid(qr(others), c(values[, to] - inputs %*% weights[regulators]))
  # Where the target feeds back, its noise is in its regulators too, and would tilt the points.
  response <- pass_along(edges, rbind(as.numeric(seq_along(weights) == to)))
  inputs <- inputs - outer(residual, response[regulators])
  added_variable(inputs[, 1], values[, to], residual, weights[from], cbind(others, inputs[, -1]))
}

# `from` is a number only if `to` is one too.
mixed_edge_data <- function(fit, k, from, to) {
  model <- fit$models[[k]]
  own <- mixed_conditions(fit$samples, fit$coding)[[k]]
  variables <- fit$coding$variables
  # A rank-transformed number stays in normal scores, in which its weights are.
  variables <- lapply(variables, function(variable) variable[names(variable) != "quantiles"])
  owner <- rep(names(variables), feature_widths(variables))
  read <- function(features, node) {
    from_features(features[, owner == node, drop = FALSE], variables[node])[[1]]
  }
  # What the model expects of `to`, if all samples had these features of `from`.
  expect <- function(features) {
    own$features[, owner == from] <- features
    read(own$features - mixed_residuals(variables, model, own), to)
  }
  features <- own$features[, owner == from]
  y <- read(own$features, to)
  if (!is.null(variables[[from]]$levels)) {
    x <- fit$samples$values[edge_samples(fit, k, to), from]
    coding <- variables[[from]]$coding
    at_levels <- lapply(seq_len(nrow(coding)), function(level) {
      colMeans(as.matrix(expect(rep(coding[level, ], each = length(x)))))
    })
    return(level_data(x, y, y - expect(features), do.call(rbind, at_levels)))
  }
  x <- read(own$features, from)
  at_mean <- expect(mean(features))
  slope <- mean(expect(mean(features) + 1) - at_mean) / variables[[from]]$scale
  terms <- Filter(function(term) match(to, names(variables)) %in% term, model$terms)
  neighbours <- setdiff(names(variables)[unlist(terms)], c(from, to))
  others <- cbind(own$covariates, own$features[, owner %in% neighbours])
  added_variable(x, y, y - at_mean - slope * (x - mean(x)), slope, others)
}

# Direct standardisation: the model's mean at each level of x, had all samples that level, plus the
# residuals of the samples that do have it.
level_data <- function(x, y, residual, fitted) {
  if (!is.matrix(y)) {
    return(list(x = x, y = fitted[as.integer(x)] + residual, fitted = fitted))
  }
  members <- outer(as.integer(x), seq_len(nlevels(x)), "==")
  shares <- pmax(fitted + crossprod(members, residual) / colSums(members), 0)
  list(x = x, y = likeliest(y), fitted = fitted, shares = proportions(shares, 1))
}
