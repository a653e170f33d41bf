# The jobs of bench/everything.R. `size` is 0.1, 1 or 10, and multiplies the number of nodes unless
# a job's name says otherwise. What a job needs is made before its clock starts.
# `job(name, call)` times a call.

simulators <- list(
  eqtl = function(nodes, ...) rlang::call2("simulate_eqtl_study", nodes, ...),
  mixed = function(nodes, ...) {
    rlang::call2("simulate_mixed_study", nodes %/% 2, nodes - nodes %/% 2, ...)
  },
  count = function(nodes, ...) rlang::call2("simulate_count_study", nodes, ...)
)
estimators <- c(eqtl = "eqtl_network", mixed = "mixed_network", count = "count_network")

new_study <- function(kind, nodes, samples = 200, ...) {
  call <- simulators[[kind]](max(nodes, 8), samples = samples, ...)
  study <- in_fork(withr::with_seed(1, eval(call)))
  study$tables <- study[[1]]
  c(study, kind = kind)
}

# The call that fits a study, or passes the same data to another function.
study_call <- function(study, ..., f = estimators[[study$kind]]) {
  rlang::call2(f, study$tables, !!!study[intersect(c("genotype", "eqtl"), names(study))], ...)
}

fit_of <- function(study) {
  call <- study_call(study)
  in_fork(eval(call))
}

design_jobs <- function(job, size) {
  fitting <- function(name, kind, nodes, ...) {
    job(paste(kind, name), study_call(new_study(kind, nodes, ...)))
  }
  fitting("hubs", "eqtl", 200 * size, hubs = max(2, 2 * size))
  fitting("hubs", "mixed", 50 * size, graph = "scale_free", strength = 0.5)
  fitting("hubs", "count", 100 * size, hub_share = max(0.01, 0.01 / size))
  fitting("dense cycles", "eqtl", 30 * size, cyclic = TRUE, degree = 2.5)
  fitting("hidden factors", "eqtl", 100 * size, hidden_factors = 5, eqtl_share = 0.5)
  fitting("many-level factors", "mixed", 10 * size, samples = 500, levels = 10)
  fitting("sparse counts", "count", 50 * size, samples = 1000, mu = -1.5, depth_sd = 0.5)
  fitting("many regulators", "count", 50 * size, max_parents = 4)
  for (kind in names(simulators)) {
    fitting("2 conditions", kind, 50 * size)
    fitting("10 conditions", kind, 50 * size, conditions = 10)
    fitting("10 conditions with few changes", kind, 50 * size, conditions = 10, change = 0.1 / 9)
    fitting("by samples", kind, 50, samples = 1000 * size)
  }
}

option_jobs <- function(job, kind, size) {
  delayedAssign("study", new_study(kind, 20 * size))
  options <- list(
    cv = list(tune = "cv"),
    group = list(penalty = "group"),
    published = list(estimator = "published"),
    `published cv` = list(estimator = "published", tune = "cv"),
    `published group` = list(estimator = "published", penalty = "group"),
    node = if (kind == "eqtl") list(penalty = "node"),
    `published node` = if (kind == "eqtl") list(estimator = "published", penalty = "node"),
    `published aic` = if (kind == "mixed") list(estimator = "published", tune = "aic"),
    modifiers = if (kind == "mixed") list(modifiers = TRUE)
  )
  for (name in names(Filter(length, options))) {
    job(paste(kind, name), study_call(study, !!!options[[name]]))
  }
  delayedAssign("fit", fit_of(study))
  delayedAssign("stability", edge_stability(fit, resamples = 10, seed = 1))
  calls <- alist(
    edge_stability(fit, resamples = 10, seed = 1),
    stable_network(stability, 0.8),
    stability_table(stability),
    draw(plot_stability(stability)),
    draw(plot(path_curves(fit, study$truth)))
  )
  reading_jobs(job, kind, calls, environment())
}

# One job for each call, whose variables are in `inputs`.
reading_jobs <- function(job, kind, calls, inputs) {
  for (call in calls) {
    job(paste(kind, deparse1(call)), {
      needed <- intersect(all.vars(call), ls(inputs))
      call("with", mget(needed, inputs), call)
    })
  }
}

draw <- function(plot) withr::with_pdf(NULL, print(plot))
printed <- function(x) utils::capture.output(print(x))

accessor_jobs <- function(job, kind, size) {
  nodes <- c(eqtl = 300, mixed = 100, count = 200)[[kind]] * size
  job(paste(kind, "simulator"), simulators[[kind]](nodes, samples = 200))
  delayedAssign("study", new_study(kind, nodes))
  job(paste(kind, "check_data"), study_call(study, f = "check_data"))
  delayedAssign("fit", fit_of(study))
  delayedAssign("edge", network_edges(fit)[1, ])
  delayedAssign("sets", split(sample(fit$nodes$node, 5e4 * size, TRUE), seq_len(500 * size)))
  calls <- alist(
    printed(fit),
    printed(summary(fit)),
    list(coef(fit), tidy(fit), glance(fit), logLik(fit), nobs(fit), tuning_table(fit)),
    list(network_edges(fit), changed_edges(fit), filter_changes(fit), hub_nodes(fit)),
    list(igraph::as.igraph(fit), tidygraph::as_tbl_graph(fit)),
    list(score_network(fit, study$truth), network_overlap(fit, study$truth)),
    compare_modules(network_modules(fit)),
    network_modules(fit, "leading_eigenvector"),
    enrich_nodes(fit, sets),
    test_changes(fit),
    predict(fit),
    list(fitted(fit), residuals(fit)),
    simulate(fit),
    draw(plot(fit)),
    draw(plot_conditions(fit)),
    draw(plot_node(fit, edge$from)),
    draw(plot_edge(fit, edge$from, edge$to)),
    draw(plot_heatmap(fit)),
    draw(plot_tuning(fit)),
    write_network(fit, tempfile(fileext = ".csv")),
    write_network(fit, tempfile(fileext = ".graphml")),
    network_report(fit, tempfile(fileext = ".html"))
  )
  own <- switch(
    kind,
    eqtl = alist(total_effects(fit), network_control(), printed(test_changes(fit)[1:2, ])),
    mixed = alist(list(edge_parameters(fit, edge$from, edge$to), edge_modifiers(fit))),
    count = alist(latent_expression(fit))
  )
  reading_jobs(job, kind, c(calls, own), environment())
}

stacked <- function(tables) {
  table <- do.call(rbind, unname(tables))
  data.frame(table, group = rep(names(tables), vapply(tables, nrow, 0)))
}

written <- function(table, extension) {
  path <- tempfile(fileext = extension)
  write <- if (extension == ".xlsx") openxlsx::write.xlsx else data.table::fwrite
  write(data.frame(id = rownames(table), table), path)
  path
}

with_gaps <- function(table) {
  table[matrix(stats::runif(prod(dim(table))) < 0.03, nrow(table))] <- NA
  table
}

input_jobs <- function(job, size) {
  delayedAssign("eqtl", new_study("eqtl", 100 * size))
  delayedAssign("mixed", new_study("mixed", 50 * size))
  delayedAssign("count", new_study("count", 50 * size, mu = 0))
  recast <- function(name, study, convert, part = "tables") {
    job(name, study_call(replace(study, part, list(lapply(study[[part]], convert)))))
  }
  for (kind in names(simulators)) {
    job(paste(kind, "from one data frame"), {
      study <- get(kind)
      study_call(replace(study, "tables", list(stacked(study$tables))), condition = "group")
    })
    recast(paste(kind, "with missing values"), get(kind), with_gaps)
  }
  recast("count from sparse matrices", count, function(x) Matrix::Matrix(x, sparse = TRUE))
  recast("mixed from text columns", mixed, function(x) {
    rapply(x, as.character, "factor", how = "replace")
  })
  as_calls <- function(x) array(c("AA", "AB", "BB")[x + 1], dim(x), dimnames(x))
  recast("eqtl from genotype calls", eqtl, as_calls, "genotype")
  for (extension in c(".csv", ".csv.gz", ".xlsx")) {
    job(paste("read", extension), call("read_samples", written(eqtl$tables$c1, extension)))
  }
  job("eqtl cis scan", {
    genes <- colnames(eqtl$tables$c1)
    places <- 1e5 * seq_along(genes)
    owner <- match(eqtl$eqtl$gene, genes)
    call(
      "map_cis_eqtl",
      eqtl$tables,
      eqtl$genotype,
      data.frame(gene = genes, chromosome = 1, position = places),
      data.frame(marker = eqtl$eqtl$marker, chromosome = 1, position = places[owner])
    )
  })
  as_snps <- function(x) methods::new("SnpMatrix", array(as.raw(x + 1), dim(x), dimnames(x)))
  recast(
    "eqtl from SnpMatrix",
    eqtl,
    function(x) withr::with_package("snpStats", as_snps(x)),
    "genotype"
  )
  recast("count from SingleCellExperiment", count, function(x) {
    SingleCellExperiment::SingleCellExperiment(list(counts = Matrix::Matrix(t(x), sparse = TRUE)))
  })
}
