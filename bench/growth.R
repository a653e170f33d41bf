# The factors by which each estimator's CPU time grows with ten times the samples, and with five
# times the conditions. The ten conditions either share the changes that two have, or each bring as
# many of their own, which also adds edges.
# Usage: Rscript bench/growth.R [NODES]

source("bench/common.R")
source("bench/everything-jobs.R")

nodes <- as.numeric(c(commandArgs(trailingOnly = TRUE), 300)[1])

rows <- list()
for (kind in names(estimators)) {
  change <- formals(eval(simulators[[kind]](nodes)[[1]]))$change
  designs <- list(
    seconds = list(),
    samples_x10 = list(samples = 2000),
    conditions_x5 = list(conditions = 10, change = change / 9),
    conditions_x5_changes_x9 = list(conditions = 10)
  )
  seconds <- sapply(designs, function(design) {
    call <- study_call(do.call(new_study, c(list(kind, nodes), design)))
    seconds_of(function() suppressMessages(eval(call)), budget = 2)
  })
  rows[[kind]] <- c(seconds[1], seconds[-1] / seconds[[1]])
}
print_rows(rows)
