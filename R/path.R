# Two ways to choose the points of a path. `visit(lambda, rho)` solves one and returns it, scored.

# Starts at the opening prices, and moves to the criterion's prices for the network found until they
# stand still.
follow_criterion <- function(visit, criterion, settings) {
  prices <- criterion$opening
  tried <- list()
  best <- Inf
  for (step in 1:20) {
    prices <- c(settings$lambda %||% prices[[1]], settings$rho %||% prices[[2]])
    if (any(vapply(tried, function(earlier) max(abs(earlier - prices)) < 0.5, NA))) {
      break
    }
    tried <- c(tried, list(prices))
    point <- visit(prices[1], prices[2])
    # The prices of a worse network would only lead further from the best.
    if (point$score > best + 1) {
      break
    }
    best <- min(best, point$score)
    prices <- criterion$prices(point)
  }
}

# Lowers lambda from the largest useful one until the score has clearly turned. The grid has no
# fixed end, so the best point never lies on its edge.
walk_grid <- function(visit, largest, settings) {
  automatic <- largest[["lambda"]] * settings$lambda_ratio^seq(0, log(1e-9, settings$lambda_ratio))
  turned <- new_turn_detector(settings$patience)
  rho <- largest[["rho"]]
  scores <- numeric()
  for (lambda in settings$lambda %||% unique(automatic)) {
    points <- if (is.null(settings$rho)) {
      first <- visit(lambda, rho)
      # The densest networks cost most, and rho does not make up for two steps that have both lost.
      lost <- is.null(settings$lambda) && keeps_rising(c(scores, first$score))
      if (lost) list(first) else search_rho(visit, lambda, first, settings)
    } else {
      lapply(settings$rho, function(given) visit(lambda, given))
    }
    best <- points[[which.min(vapply(points, `[[`, 0, "score"))]]
    rho <- best$rho
    scores <- c(scores, best$score)
    if (is.null(settings$lambda) && (best$saturated || turned(best))) break
  }
}

keeps_rising <- function(scores) {
  last <- utils::tail(scores, 3)
  # Cross-validation has yet to score a new point, and comes back to it if it is the best.
  unscored <- length(last) > 1 && last[length(last)] == Inf
  unscored || length(last) == 3 && all(last[-1] > last[-3] + 0.01)
}

# Walks from the point `first` in both directions, each until the score has turned or rho no longer
# matters.
search_rho <- function(visit, lambda, first, settings) {
  # Beyond this a larger rho changes nothing.
  group_lasso <- settings$penalty == "group" && settings$estimator == "published"
  spent <- function(point) if (group_lasso) point$edges == 0 else point$changes == 0
  # A change that gains less deviance than AIC asks does not help to predict.
  least <- max(lambda / 100, if (settings$estimator == "refined") 2)
  walk <- function(ratio, ends) {
    turned <- new_turn_detector(max(settings$patience - 1, 1), first$score)
    points <- list()
    point <- first
    while (length(points) < 100 && first$rho > 0 && !ends(point)) {
      point <- visit(lambda, point$rho * ratio)
      points <- c(points, list(point))
      if (turned(point)) break
    }
    points
  }
  c(
    list(first),
    walk(1 / settings$rho_ratio, spent),
    walk(settings$rho_ratio, function(point) point$saturated || point$rho < least)
  )
}

# Called with each point in turn. One that did not converge counts as worse, and one as good as the
# best counts a quarter, so that a plateau is crossed but not followed for ever.
new_turn_detector <- function(patience, best = Inf) {
  worse <- 0
  function(point) {
    score <- if (point$converged) point$score else Inf
    worse <<- if (score < best - 0.01) {
      0
    } else {
      worse + if (is.finite(score) && score < best + 0.01) 0.25 else 1
    }
    best <<- min(best, score)
    worse >= patience
  }
}
