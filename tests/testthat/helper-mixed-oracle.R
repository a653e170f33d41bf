# The model of Zhang, Ouyang and Zhao in plain R, with the paper's reference coding.

# The columns of a frame's features, the node of each, and the products that parameters multiply.
oracle_layout <- function(frame, modifiers) {
  features <- lapply(frame, function(x) {
    if (is.factor(x)) outer(x, levels(x)[-1], "==") + 0 else matrix(x)
  })
  node <- rep(seq_along(frame), vapply(features, ncol, 0))
  number <- !vapply(frame, is.factor, NA)[node]
  products <- Filter(
    function(pair) node[pair[1]] != node[pair[2]],
    utils::combn(length(node), 2, simplify = FALSE)
  )
  for (pair in if (modifiers) utils::combn(which(number), 2, simplify = FALSE)) {
    products <- c(products, lapply(unname(which(!number)), c, pair))
  }
  list(
    features = do.call(cbind, features),
    node = node,
    number = number,
    products = products,
    # The penalty of (3.3) has both Phi_rs and Phi_sr.
    payments = vapply(products, function(columns) 1 + (sum(number[columns]) == 2), 0)
  )
}

# Equation (2.3). `own` has an intercept for each feature, then each number's log precision.
oracle_pseudolikelihood <- function(layout, own, values) {
  x <- layout$features
  natural <- matrix(own[seq_len(ncol(x))], nrow(x), ncol(x), byrow = TRUE)
  for (i in seq_along(values)) {
    columns <- layout$products[[i]]
    for (j in columns) {
      others <- Reduce(`*`, lapply(setdiff(columns, j), function(other) x[, other]))
      natural[, j] <- natural[, j] + values[i] * others
    }
  }
  variance <- rep(exp(-own[-seq_len(ncol(x))]), each = nrow(x))
  numbers <- stats::dnorm(
    x[, layout$number],
    natural[, layout$number] * variance,
    sqrt(variance),
    log = TRUE
  )
  levels <- natural[, !layout$number, drop = FALSE]
  totals <- rowsum(t(exp(levels)), layout$node[!layout$number])
  sum(log1p(totals)) - sum(levels * x[, !layout$number]) - sum(numbers)
}

oracle_own_size <- function(layout) length(layout$node) + sum(layout$number)

# The values of a published fit in the oracle's order, by differences against first levels.
oracle_values <- function(fit, layout, condition) {
  names <- fit$nodes$node[layout$node]
  entry <- stats::ave(layout$node, layout$node, FUN = seq_along) + !layout$number
  shifts <- edge_modifiers(fit)
  vapply(
    layout$products,
    function(columns) {
      own <- names[columns]
      table <- if (length(columns) == 2) {
        edge_parameters(fit, own[1], own[2])[[condition]]
      } else {
        rows <- paste(shifts$condition, shifts$factor, shifts$from, shifts$to) ==
          paste(c(condition, own), collapse = " ")
        matrix(c(shifts$shift[rows], numeric(5)))
      }
      at <- entry[columns[1:2]]
      table[at[1], at[2]] -
        (at[1] > 1) * table[1, at[2]] -
        (at[2] > 1) * table[at[1], 1] +
        all(at > 1) * table[1, 1]
    },
    0
  )
}

oracle_best_own <- function(layout, values) {
  loss <- function(own) oracle_pseudolikelihood(layout, own, values)
  stats::optim(
    numeric(oracle_own_size(layout)),
    loss,
    method = "BFGS",
    control = list(reltol = 1e-14)
  )
}

# Section 4 of the paper: ADMM for two conditions and the fused penalty.
oracle_admm <- function(layouts, lambda, rho, step = 15, iterations = 40) {
  own <- seq_len(oracle_own_size(layouts[[1]]))
  sparse <- dual <- rep(list(numeric(length(layouts[[1]]$products))), 2)
  payments <- layouts[[1]]$payments
  whole <- lapply(sparse, c, 0 * own)
  for (iteration in seq_len(iterations)) {
    whole <- Map(
      function(layout, start, target) {
        loss <- function(x) {
          oracle_pseudolikelihood(layout, x[own], x[-own]) + step / 2 * sum((x[-own] - target)^2)
        }
        stats::optim(start, loss, method = "L-BFGS-B", lower = -10, upper = 10)$par
      },
      layouts,
      whole,
      Map(`-`, sparse, dual)
    )
    shifted <- Map(function(x, u) x[-own] + u, whole, dual)
    sparse <- oracle_prox(shifted, list(lambda * payments / step), rho * payments / step)
    dual <- Map(`-`, shifted, sparse)
  }
  sparse
}
