#include "mixed/refined.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace rewirenet::mixed {
namespace {

constexpr Index kNodesPerProduct = 12;

// Each term joins the wave after the last one that shares a node with it. Running a wave in
// parallel then gives the same result as taking the terms in turn.
std::vector<Terms> waves_of(const Terms& terms, const Index nodes) {
  std::vector<Terms> waves;
  Indices next_wave(nodes, 0);
  for (const Term& term : terms) {
    Index wave = 0;
    for (const Index node : term) wave = std::max(wave, next_wave[node]);
    for (const Index node : term) next_wave[node] = wave + 1;
    if (wave == length(waves)) waves.emplace_back();
    waves[wave].push_back(term);
  }
  return waves;
}

}  // namespace

RefinedSolver::RefinedSolver(Data data, EdgePrior prior, const SolverSettings& settings,
                             const bool modifiers, Runtime runtime)
    : data_(std::move(data)),
      prior_(std::move(prior)),
      settings_(settings),
      modifiers_(modifiers),
      runtime_(std::move(runtime)),
      screen_(data_, runtime_),
      search_(data_, prior_, settings_, runtime_),
      shortlists_(data_.node_count()),
      screened_(data_.node_count(), -1) {}

// Skips a term with a node that has moved after `unmoved_since`.
void RefinedSolver::visit(const Terms& terms, const Index unmoved_since) {
  for (const Terms& wave : waves_of(terms, data_.node_count())) {
    Terms due;
    for (const Term& term : wave) {
      if (search_.last_move(term) <= unmoved_since && search_.take_visit(term)) due.push_back(term);
    }
    std::vector<std::optional<TermSearch::Move>> moves(due.size());
    runtime_.parallel_for(length(due), [&](const Index t) { moves[t] = search_.propose(due[t]); });
    for (Index t = 0; t < length(due); ++t) {
      if (moves[t]) search_.commit(due[t], moves[t]->pattern, std::move(moves[t]->fits));
    }
  }
}

Candidates RefinedSolver::candidates(const bool with_modifiers) {
  Indices stale;
  for (Index node = 0; node < data_.node_count(); ++node) {
    if (screened_[node] < search_.last_move(node)) stale.push_back(node);
  }
  runtime_.parallel_batches(stale, kNodesPerProduct, [&](const Indices& nodes) {
    std::vector<const NodeFit*> fits;
    for (const Index node : nodes) fits.push_back(&search_.fits()[node]);
    std::vector<Candidates> found = screen_.edges(fits, prior_, settings_.parameter_price);
    for (Index i = 0; i < length(nodes); ++i) {
      shortlists_[nodes[i]] = std::move(found[i]);
      screened_[nodes[i]] = search_.moves();
    }
  });
  if (with_modifiers && modifiers_screened_ < search_.moves()) {
    std::vector<Candidates> by_number(data_.node_count());
    runtime_.parallel_for(data_.node_count(), [&](const Index node) {
      by_number[node] = screen_.modifiers(node, settings_.parameter_price);
    });
    modifier_shortlist_.clear();
    for (const Candidates& own : by_number)
      modifier_shortlist_.insert(modifier_shortlist_.end(), own.begin(), own.end());
    modifiers_screened_ = search_.moves();
  }
  const double price = search_.strength().lambda + settings_.parameter_price;
  // A score statistic cannot exceed the number of samples, however strong the edge.
  const double bar = 0.5 * price / (1 + price / data_.sample_count());
  Candidates all;
  const auto admit = [&](const Candidates& listed) {
    std::copy_if(listed.begin(), listed.end(), std::back_inserter(all),
                 [&](const Candidate& candidate) {
                   return candidate.promise - search_.surcharge(candidate.term) / 2 > bar;
                 });
  };
  for (const Candidates& shortlist : shortlists_) admit(shortlist);
  if (with_modifiers) admit(modifier_shortlist_);
  keep_best(all, length(all));
  return all;
}

// Returns whether anything moved.
bool RefinedSolver::sweep(const bool with_modifiers) {
  const Index before = search_.moves();
  Terms listed;
  for (const Candidate& candidate : candidates(with_modifiers)) listed.push_back(candidate.term);
  // Once an end has moved, the promise is out of date.
  visit(listed, before);
  Terms present;
  for (const auto& [term, pattern] : search_.patterns()) present.push_back(term);
  visit(present, std::numeric_limits<Index>::max());
  return search_.moves() > before;
}

// A change was judged when it was made, perhaps with other edges around it than now.
bool RefinedSolver::audit_changes() {
  const Terms due = search_.take_audits();
  std::atomic<bool> raised{false};
  runtime_.parallel_for(length(due), [&](const Index t) {
    if (search_.audit(due[t])) raised = true;
  });
  return raised;
}

Strength RefinedSolver::largest_strength() {
  return {2 * settings_.opening.lambda, settings_.opening.rho};
}

Outcome RefinedSolver::solve(const Strength& strength) {
  search_.reprice(strength);
  Outcome outcome;
  bool moving = true;
  for (; moving && outcome.iterations < settings_.max_iterations; ++outcome.iterations) {
    moving = sweep(false) || (modifiers_ && sweep(true)) || audit_changes();
  }
  if (std::exchange(refitted_, search_.moves()) < search_.moves()) {
    refit_ = refit_symmetric(data_, search_.patterns(), search_.fits(), settings_, runtime_);
  }
  outcome.complexity = search_.complexity();
  outcome.deviance = refit_.deviance;
  outcome.optimality = refit_.distance;
  outcome.converged = !moving && outcome.optimality < 100 * settings_.tolerance;
  return outcome;
}

}  // namespace rewirenet::mixed
