#' Denoised expression, predictions and simulations from a count network
#'
#' @inheritParams predict.eqtl_network
#' @param fit,object A fit of [count_network()].
#' @param newdata Counts of new samples, in any form that [count_network()] takes. By default the
#'   fitted samples. A missing count is first replaced by the one expected from the sample's others.
#' @param offset,interventions,covariates Those of the new samples.
#' @param type `"response"` gives the expected counts, and `"latent"` the latent expression.
#' @return `latent_expression()` gives a named list with a samples by genes matrix for each
#'   condition: the most probable log expression given all of a sample's counts, with depth and
#'   offset removed and the effects of covariates and hidden factors left in. `predict()` gives the
#'   same, or the Poisson rates that go with it. `simulate()` gives a list of `nsim` lists of
#'   counts, drawn with new depths and factors, and without interventions.
#' @examples
#' study <- simulate_count_study(genes = 5, samples = 100)
#' fit <- count_network(study$counts, threads = 1)
#' head(latent_expression(fit)$c1)
#' head(predict(fit)$c1)
#' head(simulate(fit, seed = 1)[[1]]$c2)
#' @export
latent_expression <- function(fit) {
  check_fit(fit, "count_network")
  stats::predict(fit, type = "latent")
}

#' @rdname latent_expression
#' @export
predict.count_network <- function(
  object,
  newdata = NULL,
  condition = NULL,
  offset = NULL,
  interventions = NULL,
  covariates = NULL,
  type = c("response", "latent"),
  ...
) {
  check_fit(object)
  check_no_dots(...)
  type <- check_choice(type, c("response", "latent"), "type")
  check_only_with_newdata(newdata, condition, offset, interventions, covariates)
  samples <- object$samples
  if (!is.null(newdata)) {
    if (object$coding$offset && is.null(offset)) {
      stop_input("{.arg offset} is needed, because the fit had one.")
    }
    notebook <- new_notebook()
    samples <- read_new_samples(
      object,
      newdata,
      condition,
      covariates,
      "newdata",
      notebook,
      object$nodes$node,
      add_sides = function(samples) {
        add_interventions(add_offset(samples, offset, notebook), interventions, notebook)
      }
    )
    samples <- read_counts(samples, "newdata", notebook)
    samples <- fill_new_samples(samples, object, code_counts, notebook, perturbations_as_causes)
    announce_notes(notebook$table())
  }
  over_conditions(object, samples, count_conditions(samples, object$coding), function(model, own) {
    posterior <- count_posterior(model, own, usable_threads(NULL))
    latent <- posterior$latent + own$covariates %*% model$covariate_effects
    if (type == "latent") latent else exp(latent + posterior$depth + own$offset)
  })
}

#' @rdname latent_expression
#' @export
simulate.count_network <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  parts <- count_conditions(object$samples, object$coding)
  replicate_simulation(object, nsim, seed, function() {
    over_conditions(object, object$samples, parts, function(model, own) {
      n <- nrow(own$counts)
      noise <- gaussian_matrix(n, ncol(own$counts)) * rep(sqrt(model$noise_variance), each = n)
      depth <- stats::rnorm(n, own$offset, sqrt(model$depth_variance))
      hidden <- tcrossprod(gaussian_matrix(n, ncol(model$loadings)), model$loadings)
      draw_counts(
        pass_along(model$edges, noise) + own$covariates %*% model$covariate_effects + hidden + depth
      )
    })
  })
}

# The values to which each row of `inputs` leads along the edges.
pass_along <- function(edges, inputs) {
  genes <- seq_len(ncol(inputs))
  system <- Matrix::sparseMatrix(
    c(genes, edges$to),
    c(genes, edges$from),
    x = c(genes * 0 + 1, -edges$weight)
  )
  t(as.matrix(Matrix::solve(system, t(inputs))))
}

draw_counts <- function(log_rate) {
  array(stats::rpois(length(log_rate), exp(log_rate)), dim(log_rate))
}

# The search needs no likelihood of the counts, which costs more than it, so that waits until here.
#' @export
logLik.count_network <- function(object, ...) {
  likelihood <- NextMethod()
  posteriors <- within_memory(Map(
    count_posterior,
    object$models,
    count_conditions(object$samples, object$coding),
    usable_threads(NULL)
  ))
  replace(likelihood, 1, -sum(vapply(posteriors, `[[`, 0, "deviance")) / 2)
}
