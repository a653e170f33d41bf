#' Check data before a fit
#'
#' Reads the data as an estimator would, and reports what a fit would set aside or fill in and what
#' may mislead it. Input that the estimator would refuse gets the same error.
#' [summary()][summary.rewirenet_fit] of a fit repeats the findings.
#'
#' # Findings
#' * Samples, variables and markers that are set aside, and values that are filled in.
#' * Weak eQTLs: genes whose own markers have an F statistic below 10, over all conditions. A fit
#'   may find them stronger once their regulators are known, and its summary goes by that.
#' * Shared eQTLs: genes with the same marker, or with markers that no sample tells apart.
#' * Mismatched samples: those whose expression of up to 500 genes with strong eQTLs fits the
#'   genotype of another sample of their condition far better than their own. It takes at least 5
#'   such genes, and in practice some dozens. Nothing is swapped back: check the labels.
#' * Hidden factors: principal components on which most variables depend, beyond their neighbours,
#'   markers, covariates and sequencing depth. Up to 60 variables are tried, where there are at
#'   least 50. [eqtl_network()] and [count_network()] allow for hidden factors; for
#'   [mixed_network()], add what you know of them to `covariates`.
#'
#' @inheritParams eqtl_network
#' @inheritParams mixed_network
#' @inheritParams count_network
#' @param data The first argument of [eqtl_network()], [mixed_network()] or [count_network()].
#' @param kind Which of those the data are for: `"eqtl"`, `"mixed"` or `"counts"`. By default
#'   `"eqtl"` if there are genotypes, `"counts"` if the values look like counts, and else `"mixed"`.
#' @return A data frame with a row for each `item` of each `note`, which prints a line for each
#'   note. It has no rows if nothing was found.
#' @examples
#' study <- simulate_eqtl_study(genes = 40, samples = 100)
#' study$expression$c1[1:2, ] <- study$expression$c1[2:1, ]
#' study$expression$c2[5, "g3"] <- NA
#' check_data(study$expression, study$genotype, study$eqtl, threads = 1)
#' @export
check_data <- function(
  data,
  genotype = NULL,
  eqtl = NULL,
  condition = NULL,
  ...,
  kind = NULL,
  assay = NULL,
  covariates = NULL,
  pairs = NULL,
  offset = NULL,
  interventions = NULL,
  types = NULL,
  transform = c("none", "rank"),
  threads = NULL
) {
  check_no_dots(...)
  if (rlang::is_string(genotype) && is.null(eqtl)) {
    stop_input(
      "The second argument is {.arg genotype}, which must be a table.",
      i = 'To name the groups, write {.code condition = "{genotype}"}.'
    )
  }
  transform <- check_choice(transform, c("none", "rank"), "transform")
  own_arguments <- list(
    eqtl = list(genotype = genotype, eqtl = eqtl),
    mixed = list(types = types, transform = if (transform != "none") transform),
    counts = list(offset = offset, interventions = interventions)
  )
  given <- lapply(own_arguments, function(own) names(Filter(Negate(is.null), own)))
  design <- list(condition = condition, covariates = covariates, pairs = pairs, assay = assay)
  kind <- kind %||% if (any(lengths(given) > 0)) names(which.max(lengths(given)))
  kind <- check_choice(kind %||% guess_kind(data, design), names(given), "kind")
  unused <- unlist(given[names(given) != kind])
  if (length(unused) > 0) {
    stop_input("{.arg {unused}} cannot be given with data for {.fn {estimator_classes[[kind]]}}.")
  }
  settings <- list(estimator = "refined", transform = transform, threads = usable_threads(threads))
  notebook <- new_notebook()
  input <- switch(
    kind,
    eqtl = read_eqtl_input(data, genotype, eqtl, design, settings, notebook),
    mixed = read_mixed_input(data, types, design, settings, notebook),
    counts = read_count_input(data, offset, interventions, design, settings, notebook)
  )
  structure(
    rbind(notebook$table(), examine_samples(input$samples, kind, input$markers)),
    kind = kind,
    samples = c(table(input$samples$condition)),
    variables = ncol(input$samples$values),
    class = c("rewirenet_check", "data.frame")
  )
}

# Counts are whole numbers from 0 up, and not just a few codes.
guess_kind <- function(data, design) {
  first <- if (is_table_list(data) && length(data) > 0) data[[1]] else data
  notebook <- new_notebook()
  first <- with_assay(first, design$assay, "counts", notebook)
  described <- unlist(Filter(names_columns, design[c("condition", "covariates", "pairs")]))
  values <- without_columns(
    as_sample_table(first, "data", notebook, NULL, described)$values,
    described
  )
  numbers <- if (is.matrix(values)) is.numeric(values) else all(vapply(values, is.numeric, NA))
  values <- if (numbers) as.matrix(values)
  whole <- numbers && all(values >= 0 & values == round(values), na.rm = TRUE)
  if (whole && max(values, 0, na.rm = TRUE) > 10) "counts" else "mixed"
}

#' @export
print.rewirenet_check <- function(x, ...) {
  sizes <- attr(x, "samples")
  cat(sprintf(
    "Data for %s(): %s; %s\n",
    estimator_classes[[attr(x, "kind")]],
    counted(attr(x, "variables"), "variable"),
    toString(paste(counted(sizes, "sample"), "in", names(sizes)))
  ))
  cat(if (nrow(x) > 0) format_notes(x) else "Nothing to report.", sep = "\n")
  invisible(x)
}

# A part of the findings is a plain table, so that it prints in full.
#' @export
`[.rewirenet_check` <- function(x, ...) list2DF(c(x))[...]
