# Runs numbered pieces of work under the user's future::plan().
#
# `work(shared, piece, threads)` is a function of this package that draws no random numbers, so its
# result does not depend on where it runs. `threads` is for this machine as a whole. The result's
# `run(indices, piece, keep)` may be called many times: it makes each piece with `piece(index)` when
# its turn comes, and hands its result to `keep(index, result)` in this process, in any order.
#
# Pieces go out in short batches. That balances the load, lets this process keep each result as it
# arrives, and leaves the workers little to finish after an interrupt.
local_workers <- function(work, shared, threads, envir = parent.frame()) {
  job <- list(work = work, shared = shared)
  if (inherits(future::plan(), "sequential")) {
    return(list(run = function(indices, piece, keep) {
      for (index in indices) {
        result <- do_piece(job, piece(index), threads)
        keep(index, result)
      }
    }))
  }
  pool <- new_pool(job, threads)
  withr::defer(close_pool(pool), envir)
  list(run = function(indices, piece, keep) run_on_pool(pool, indices, piece, keep))
}

# The caller reports progress by the piece, so the work's own is silenced.
do_piece <- function(job, piece, threads) {
  withr::local_options(progressr.enable = FALSE)
  job$work(job$shared, piece, threads)
}

new_pool <- function(job, threads) {
  size <- future::nbrOfWorkers()
  rlang::env(
    emptyenv(),
    job = job,
    size = size,
    order = list(
      id = paste(Sys.getpid(), tempfile()),
      version = package_version_text(),
      host = Sys.info()[["nodename"]],
      threads = max(threads %/% size, 1),
      # A cluster's workers outlive a batch and can hold the data. Others start anew for each.
      lasting = inherits(future::plan(), "cluster")
    ),
    supplied = 0,
    running = list(),
    seconds_a_piece = Inf,
    failure = NULL
  )
}

package_version_text <- function() unname(getNamespaceVersion("rewirenet"))

run_on_pool <- function(pool, indices, piece, keep) {
  waiting <- indices
  last_news <- Sys.time()
  repeat {
    while (length(waiting) > 0 && length(pool$running) < pool$size && is.null(pool$failure)) {
      batch <- utils::head(waiting, batch_size(pool, length(waiting), length(indices)))
      waiting <- waiting[-seq_along(batch)]
      send_batch(pool, batch, piece, with_job = !pool$order$lasting || pool$supplied < pool$size)
    }
    if (length(pool$running) == 0) {
      break
    }
    if (collect_batch(pool, piece, keep)) {
      last_news <- Sys.time()
    } else {
      silence <- as.numeric(Sys.time() - last_news, units = "secs")
      Sys.sleep(min(0.005 + silence / 50, if (pool$order$lasting) 0.1 else 5))
    }
  }
  if (!is.null(pool$failure)) {
    cli::cli_abort(
      c(
        "A worker failed, so the run is incomplete.",
        i = "If it was killed, call {.code plan(sequential)} and then set your plan again."
      ),
      class = c("rewirenet_worker_error", "rewirenet_error"),
      parent = pool$failure,
      call = NULL
    )
  }
}

# About two seconds of work for a lasting worker. A scheduler's jobs wait in a queue, so they are
# few, but short enough that little is lost with one.
batch_size <- function(pool, waiting, total) {
  size <- if (pool$order$lasting) {
    # The last pieces go out in equal shares, because each round trip idles a worker.
    under_way <- sum(lengths(lapply(pool$running, `[[`, "indices")))
    min(2 / pool$seconds_a_piece, (waiting + under_way) / pool$size, 100)
  } else {
    min(total / pool$size, 20)
  }
  max(ceiling(size), 1)
}

# After a failure nothing more is sent, but the batches under way are still collected and kept.
note_failure <- function(pool, code) {
  tryCatch(code, error = function(error) {
    pool$failure <- pool$failure %||% error
    NULL
  })
}

send_batch <- function(pool, indices, piece, with_job) {
  order <- c(pool$order, list(pieces = lapply(indices, piece), job = if (with_job) pool$job))
  pool$supplied <- pool$supplied + with_job
  note_failure(pool, {
    sent <- list(indices = indices, future = call_worker(do_batch, order))
    pool$running <- c(pool$running, list(sent))
  })
}

call_worker <- function(task, order) {
  # future's limit guards against data that are exported by accident, which these are not.
  withr::local_options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  future::future(
    quote(request$task(request$order)),
    substitute = FALSE,
    envir = globalenv(),
    globals = list(request = list(task = task, order = order)),
    packages = "rewirenet",
    label = "rewirenet"
  )
}

# Takes in one batch that has ended, and says whether there was one.
collect_batch <- function(pool, piece, keep) {
  ended <- Position(
    function(sent) !isFALSE(note_failure(pool, future::resolved(sent$future))),
    pool$running
  )
  if (is.na(ended)) {
    return(FALSE)
  }
  sent <- pool$running[[ended]]
  pool$running[[ended]] <- NULL
  reply <- note_failure(pool, future::value(sent$future))
  if (isTRUE(reply$needs_job)) {
    send_batch(pool, sent$indices, piece, with_job = TRUE)
  }
  for (i in seq_along(reply$results)) {
    keep(sent$indices[i], reply$results[[i]])
    pool$seconds_a_piece <- reply$seconds / length(reply$results)
  }
  pool$failure <- pool$failure %||% reply$failure
  TRUE
}

# Has idle workers drop the data. After an interrupt they hold them until the next run.
close_pool <- function(pool) {
  if (pool$order$lasting && length(pool$running) == 0 && is.null(pool$failure)) {
    told <- seq_len(min(pool$supplied, pool$size))
    note_failure(pool, future::value(lapply(told, function(i) call_worker(drop_job, pool$order))))
  }
}

# The rest runs on the workers.

held <- new.env(parent = emptyenv())

drop_job <- function(order) {
  if (identical(held$id, order$id)) {
    held$id <- held$job <- NULL
  }
  NULL
}

do_batch <- function(order) {
  if (order$lasting && !is.null(order$job)) {
    list2env(order[c("id", "job")], held)
  }
  job <- order$job %||% if (identical(held$id, order$id)) held$job
  if (is.null(job)) {
    return(list(needs_job = TRUE))
  }
  results <- list()
  started <- Sys.time()
  failure <- tryCatch(
    {
      check_same_version(order$version)
      for (piece in order$pieces) {
        results <- c(results, list(do_piece(job, piece, worker_threads(order))))
      }
    },
    error = function(error) simpleError(conditionMessage(error)),
    # Ctrl-C in a terminal reaches local workers too, and they must still reply.
    interrupt = function(signal) simpleError("The worker was interrupted.")
  )
  list(
    results = results,
    failure = failure,
    seconds = as.numeric(Sys.time() - started, units = "secs")
  )
}

check_same_version <- function(version) {
  if (version != package_version_text()) {
    stop_input("A worker has rewirenet {package_version_text()}. Install {version} there.")
  }
}

# Workers on the caller's machine share its threads. Elsewhere a cluster's worker stands for one
# core, and a scheduler's job takes the cores that it was given.
worker_threads <- function(order) {
  usable_threads(
    if (Sys.info()[["nodename"]] == order$host) {
      order$threads
    } else if (order$lasting) {
      getOption("rewirenet.threads", 1)
    }
  )
}
