# Small problems that are awkward in random ways. Each follows from its seed alone.

pick <- function(..., prob = NULL) list(...)[[sample.int(...length(), 1, prob = prob)]]

happens <- function(chance) stats::runif(1) < chance

some_of <- function(count, share = 0.4) sample.int(count, max(1, stats::rbinom(1, count, share)))

# The weights of a network, [from, to]. A "cycle" all but feeds back for ever.
random_weights <- function(nodes, shape) {
  weights <- matrix(stats::runif(nodes^2, 0.4, 1) * sample(c(-1, 1), nodes^2, TRUE), nodes)
  above <- upper.tri(weights)
  switch(
    shape,
    empty = 0 * weights,
    sparse = weights * (above & stats::runif(nodes^2) < 2 / nodes),
    dense = weights * above,
    hub = 3 * weights * (above & row(weights) == 1),
    cycle = (col(weights) == row(weights) %% nodes + 1) * (1 - 10^-stats::runif(1, 1, 8))
  )
}

random_noise <- function(rows, columns, tails) {
  count <- rows * columns
  draws <- switch(
    tails,
    normal = stats::rnorm(count),
    heavy = stats::rcauchy(count),
    skewed = exp(2 * stats::rnorm(count)),
    faint = stats::rnorm(count, sd = 1e-7)
  )
  matrix(draws, rows)
}

# Each takes a matrix and some of its columns, and gives those columns.
distortions <- list(
  zeros = function(x, j) 0,
  constant = function(x, j) 7,
  copy = function(x, j) x[, 1],
  near_copy = function(x, j) x[, 1] * (1 + 10^-pick(3, 6, 9, 13) * stats::rnorm(length(x[, j]))),
  sum = function(x, j) rowSums(x[, -j, drop = FALSE]),
  scale = function(x, j) x[, j] * 10^pick(-300, -150, -40, -8, 4, 8, 15, 40, 150, 300),
  shift = function(x, j) x[, j] + 10^pick(4, 9, 15),
  outlier = function(x, j) replace(x[, j], 1, 10^pick(3, 8, 30)),
  one_value = function(x, j) replace(0 * x[, j], 1, 1),
  mostly_zero = function(x, j) x[, j] * (stats::runif(length(x[, j])) < 0.1),
  separated = function(x, j) 20 * (x[, 1] > stats::median(x[, 1])),
  repeated_rows = function(x, j) x[rep_len(seq_len(min(nrow(x), 3)), nrow(x)), j]
)

# A fault strikes every condition or only some.
distort <- function(tables) {
  for (distortion in sample(distortions, pick(0, 1, 2, 3, prob = c(2, 5, 2, 1)))) {
    columns <- some_of(ncol(tables[[1]]), pick(0.1, 0.4, 1, prob = c(3, 3, 1)))
    for (k in some_of(length(tables), pick(0.4, 1))) {
      tables[[k]][, columns] <- distortion(tables[[k]], columns)
    }
  }
  tables
}

random_settings <- function(penalties, nodes) {
  strength <- function() pick(NULL, 0, 0.1, 5, 1e6, c(0.3, 3, 30), prob = c(14, 1, 1, 2, 1, 1))
  ends <- sample(nodes, 2, replace = length(nodes) < 2)
  edge <- data.frame(from = ends[1], to = ends[2])
  list(
    estimator = pick("refined", "published"),
    penalty = sample(penalties, 1),
    tune = pick(NULL, "ebic", "bic", "aic", "cv", prob = c(10, 2, 2, 2, 1)),
    lambda = strength(),
    rho = strength(),
    prior = if (happens(0.15)) stats::setNames(list(edge), pick("required", "forbidden")),
    threads = 1,
    # Coarse grids reach the same extremes sooner.
    control = if (happens(0.9)) {
      list(lambda_ratio = pick(0.1, 0.3), rho_ratio = 0.1, patience = 1, folds = pick(2, 3))
    } else {
      list()
    }
  )
}

# `propagate(inputs)` passes each condition's inputs, and noise, through its network.
random_eqtl_arguments <- function(blank, propagate) {
  genes <- colnames(blank[[1]])
  frequency <- pick(0.5, 0.3, 0.03)
  genotype <- lapply(blank, function(x) x + stats::rbinom(length(x), 2, frequency))
  expression <- distort(propagate(lapply(genotype, `*`, pick(0, 1, 1, 10))))
  mapped <- genes[some_of(length(genes), pick(0.5, 1, 1))]
  markers <- if (happens(0.2)) sample(genes, length(mapped), TRUE) else mapped
  list(
    expression = expression,
    genotype = if (happens(0.15)) distort(genotype) else genotype,
    eqtl = data.frame(gene = mapped, marker = markers)
  )
}

random_mixed_arguments <- function(blank, propagate) {
  nodes <- ncol(blank[[1]])
  levels <- sample(c(0, 0, 0, 2, 2, 3, 5), nodes, TRUE) * pick(0, 1, 1, 1)
  numbers <- distort(propagate(blank))
  rarity <- pick(1, 1, 0.1)
  cuts <- lapply(seq_len(nodes), function(j) {
    shares <- stats::runif(max(levels[j] - 1, 0), 0, rarity)
    sort(stats::quantile(numbers[[1]][, j], shares, na.rm = TRUE))
  })
  as_frame <- function(x) {
    x <- as.data.frame(x)
    x[levels > 0] <- Map(function(v, at) letters[findInterval(v, at) + 1], x, cuts)[levels > 0]
    x
  }
  list(
    data = lapply(numbers, as_frame),
    transform = pick("none", "none", "rank"),
    modifiers = happens(0.15)
  )
}

random_count_arguments <- function(blank, propagate) {
  level <- pick(-3, 0, 2, 2, 5, 12)
  depth <- pick(0, 0.5, 3)
  draw <- function(x) {
    x[] <- stats::rpois(length(x), exp(pmin(x + level + stats::rnorm(nrow(x), sd = depth), 20)))
    x
  }
  by_sample <- function(values) lapply(blank, function(x) values(nrow(x)))
  spread <- pick(0, 1, 30)
  list(
    counts = distort(lapply(propagate(blank), draw)),
    offset = if (happens(0.25)) by_sample(function(n) stats::rnorm(n, sd = spread)),
    interventions = if (happens(0.15)) {
      by_sample(function(n) sample(c(NA, colnames(blank[[1]])[1:2 %% ncol(blank[[1]])]), n, TRUE))
    }
  )
}

# The name of an estimator as `fun`, and its `args`.
random_problem <- function(seed) {
  withr::local_seed(seed)
  fun <- c("eqtl_network", "mixed_network", "count_network")[seed %% 3 + 1]
  nodes <- paste0("v", seq_len(pick(1, 2, 3, 4, 6, 10, prob = c(1, 6, 8, 8, 8, 3))))
  conditions <- pick(1, 2, 3, 4, 5, prob = c(3, 8, 2, 1, 1))
  sizes <- sample(pick(c(3, 4, 6), c(8, 15), c(30, 60), c(30, 60), c(5, 100)), conditions, TRUE)
  blank <- lapply(stats::setNames(sizes, LETTERS[seq_len(conditions)]), function(size) {
    matrix(0, size, length(nodes), dimnames = list(NULL, nodes))
  })
  weights <- random_weights(length(nodes), pick("empty", "sparse", "dense", "hub", "cycle"))
  tails <- pick("normal", "heavy", "skewed", "faint", prob = c(6, 2, 1, 1))
  propagate <- function(inputs) {
    lapply(inputs, function(x) {
      own <- weights * (stats::runif(length(weights)) > 0.1)
      x[] <- (x + random_noise(nrow(x), ncol(x), tails)) %*% solve(diag(ncol(x)) - own)
      x
    })
  }
  args <- switch(
    fun,
    eqtl_network = random_eqtl_arguments(blank, propagate),
    mixed_network = random_mixed_arguments(blank, propagate),
    count_network = random_count_arguments(blank, propagate)
  )
  if (happens(0.15)) {
    args$covariates <- distort(lapply(sizes, function(size) {
      cbind(age = stats::rnorm(size), batch = stats::rbinom(size, 1, 0.5))
    }))
    names(args$covariates) <- names(blank)
  }
  if (happens(0.15)) {
    args$pairs <- lapply(blank, function(x) sample.int(max(sizes), nrow(x), happens(0.3)))
  }
  if (happens(0.25)) {
    args[[1]] <- with_holes(args[[1]], stats::runif(conditions, 0, pick(0.05, 0.2, 0.7)), seed)
  }
  penalties <- c("fused", "group", if (fun == "eqtl_network") "node")
  list(fun = fun, args = c(args, random_settings(penalties, nodes)))
}

# What a user does next. Each gives numbers that must be finite.
follow_ups <- list(
  edges = function(fit) list(network_edges(fit), changed_edges(fit)),
  coef = function(fit) lapply(stats::coef(fit), as.matrix),
  summary = function(fit) utils::capture.output(print(fit), print(summary(fit))),
  hubs = function(fit) hub_nodes(fit),
  predict = function(fit) stats::predict(fit),
  logLik = function(fit) stats::logLik(fit),
  test_changes = function(fit) if (length(fit$conditions) > 1) test_changes(fit, threads = 1)
)

all_finite <- function(x) {
  if (is.list(x)) all(vapply(x, all_finite, NA)) else !is.numeric(x) || all(is.finite(x))
}

# The `outcome` is "converged", "unconverged" (with the package's warning), "refused" (with its
# error) or "fault". For the last two, `detail` gives the step and the message.
try_problem <- function(problem, seconds = 120) {
  step <- "fit"
  warned <- FALSE
  run <- function() {
    setTimeLimit(cpu = seconds)
    on.exit(setTimeLimit())
    fit <- do.call(problem$fun, problem$args)
    stopifnot(all_finite(fit$models), fit$converged || warned)
    for (name in names(follow_ups)) {
      step <<- name
      if (!all_finite(follow_ups[[name]](fit))) stop("The result is not finite.")
    }
    list(outcome = if (fit$converged) "converged" else "unconverged", detail = "")
  }
  own_warnings_only <- function(warning) {
    if (!any(startsWith(class(warning), "rewirenet_"))) {
      stop(conditionMessage(warning))
    }
    warned <<- warned || inherits(warning, "rewirenet_unconverged")
    invokeRestart("muffleWarning")
  }
  tryCatch(
    withCallingHandlers(suppressMessages(run()), warning = own_warnings_only),
    error = function(error) {
      list(
        outcome = if (inherits(error, "rewirenet_error")) "refused" else "fault",
        detail = paste0(step, ": ", gsub("\\s+", " ", conditionMessage(error)))
      )
    }
  )
}
