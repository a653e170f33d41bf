#include "mixed/refined.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "core/rival_search.h"
#include "mixed/joint.h"

namespace rewirenet::mixed {
namespace {

// A modifier enters three conditionals, where an edge enters two.
constexpr double kModifierWeight = 1.5;
// Under heavy tails the robust statistic is cautious, so an edge needs only two thirds of its price
// by that one. A change needs all of it.
constexpr double kEdgeLeniency = 1.5;
constexpr Index kNodesPerProduct = 12;
// Evidence about more parameters than this would take much memory to keep.
constexpr Index kMostKeptParameters = 16;

// Most mutations are too rare to show any edge, and should not raise the price for the common ones.
// A factor's prior weight is therefore its impurity over the mean one, and its price -2 log of
// that.
Vector rarity_prices(const Data& data) {
  Vector impurity = Vector::Zero(data.node_count());
  for (Index a = 0; a < data.node_count(); ++a) {
    const Node& node = data.nodes[a];
    if (node.is_number()) continue;
    for (const Samples& samples : data.conditions) {
      impurity[a] += samples.features.middleCols(node.first, node.width).squaredNorm();
    }
  }
  const double mean =
      impurity.sum() / std::max(static_cast<double>((impurity.array() > 0).count()), 1.0);
  return (impurity.array() > 0).select(-2 * (impurity.array() / mean).log(), 0.0);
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
      rarity_(rarity_prices(data_)),
      fits_(data_.node_count()),
      shortlists_(data_.node_count()),
      changed_(data_.node_count(), 0),
      screened_(data_.node_count(), -1) {
  runtime_.parallel_for(data_.node_count(),
                        [&](const Index node) { fits_[node] = empty_fit(data_, node); });
  const Pattern shared = Pattern::shared(data_.condition_count());
  for (Index node = 0; node < data_.node_count(); ++node) {
    for (const Index other : prior_.required_sources(node)) {
      runtime_.poll();
      const Term term = Term::edge(node, other);
      if (other < node) commit(term, shared, refitted(term, shared));
    }
  }
}

Pattern RefinedSolver::pattern_of(const Term& term) const {
  const auto found = patterns_.find(term);
  return found == patterns_.end() ? Pattern::absent(data_.condition_count()) : found->second;
}

// What a term pays beyond lambda: for rare factors, and a modifier for the choice of its factor.
double RefinedSolver::surcharge(const Term& term) const {
  double price = rarity_[term[0]] + rarity_[term[1]];
  if (term.is_modifier()) {
    const auto is_factor = [](const Node& node) { return !node.is_number(); };
    price += 2 * std::log1p(std::count_if(data_.nodes.begin(), data_.nodes.end(), is_factor));
  }
  return std::clamp(price, -strength_.lambda, strength_.lambda);
}

Prices RefinedSolver::prices_of(const Term& term) const {
  const auto found = status_.find(term);
  const Doubt doubt = found == status_.end() ? Doubt{} : found->second.doubt;
  const double value =
      settings_.parameter_price * static_cast<double>(term.block_size(data_.nodes));
  if (term.is_modifier()) {
    return {forbids(prior_, term) ? kInfinity : strength_.lambda + surcharge(term),
            strength_.rho,
            value,
            kModifierWeight * doubt.edge,
            kModifierWeight * doubt.change,
            settings_.coupling};
  }
  const double factor = prior_.factor(term[0], term[1]);
  return {(strength_.lambda + surcharge(term)) * factor,
          strength_.rho,
          value,
          factor == 0 ? 0 : doubt.edge,
          doubt.change,
          settings_.coupling,
          factor == 0};
}

// Bartlett's correction, in prices of an edge: chance gains grow as a node's degrees of freedom run
// out.
double RefinedSolver::crowding(const NodeFit& fit) const {
  const auto width = static_cast<double>(data_.nodes[fit.node].width);
  const double used = static_cast<double>(fit.free_values() + fit.own.size()) / width;
  const double inflation = used / std::max(data_.sample_count() - used, 1e-3);
  return inflation * static_cast<double>(fit.entries.size());
}

Index RefinedSolver::last_move(const Term& term) const {
  Index moved = 0;
  for (const Index node : term) moved = std::max(moved, changed_[node]);
  return moved;
}

RefinedSolver::Fits RefinedSolver::refitted(const Term& term, const Pattern& pattern) const {
  const bool same = pattern == pattern_of(term);
  Fits fits;
  for (const Index node : term) {
    fits.push_back(
        same ? fits_[node]
             : NodeLikelihood(data_, with_pattern(data_, fits_[node], term, pattern)).maximise());
  }
  return fits;
}

double RefinedSolver::doubt_about(const Term& term, const Fits& simpler, const Fits& richer,
                                  const Pattern& pattern) const {
  Vector by_individual = Vector::Zero(static_cast<Index>(data_.sample_count()));
  double gain = 0;
  for (Index i = 0; i < length(simpler); ++i) {
    NodeLikelihood(data_, with_pattern(data_, simpler[i], term, pattern))
        .add_step_gains(by_individual);
    gain += (simpler[i].deviance - richer[i].deviance) / static_cast<double>(simpler.size());
  }
  return doubt_from_scores(gain, by_individual);
}

// Doubts only rise during a solve, so that a term cannot come and go for ever.
bool RefinedSolver::raise_doubts(const Term& term, const Pattern& pattern, const Fits& fits) {
  const Index conditions = data_.condition_count();
  Doubt doubt;
  // Two factors have no outliers, and their likelihood is right for rare levels too.
  const bool has_number = data_.nodes[term[0]].is_number() || data_.nodes[term[1]].is_number();
  if (has_number && !pattern_of(term).present()) {
    doubt.edge = doubt_about(term, refitted(term, Pattern::absent(conditions)), fits, pattern);
    doubt.edge = std::max(1.0, doubt.edge / kEdgeLeniency);
  }
  if (pattern.changes() > 0) {
    doubt.change =
        doubt_about(term, refitted(term, Pattern::shared(conditions)), fits, pattern.freed());
  }
  return status_.at(term).doubt.raise(doubt);
}

void RefinedSolver::commit(const Term& term, const Pattern& pattern, Fits fits) {
  ++moves_;
  for (NodeFit& fit : fits) {
    changed_[fit.node] = moves_;
    fits_[fit.node] = std::move(fit);
  }
  patterns_.erase(term);
  if (pattern.present()) patterns_.emplace(term, pattern);
}

std::optional<RefinedSolver::Move> RefinedSolver::try_pattern(const Term& term,
                                                              const Pattern& pattern) {
  const Pattern current = pattern_of(term);
  std::vector<Trial>& trials = status_.at(term).trials;
  auto trial = std::find_if(trials.begin(), trials.end(),
                            [&](const Trial& earlier) { return earlier.pattern == pattern; });
  Fits fits;
  if (trial == trials.end()) {
    fits = refitted(term, pattern);
    trial = trials.insert(trial, {pattern});
    for (const NodeFit& fit : fits) {
      trial->deviance += fits_[fit.node].deviance - fit.deviance;
      trial->crowding += crowding(fits_[fit.node]) - crowding(fit);
    }
  }
  const double gain =
      (trial->deviance + trial->crowding * (strength_.lambda + settings_.parameter_price)) / 2;
  const auto pays = [&] {
    const Prices prices = prices_of(term);
    return gain + prices.of(current) - prices.of(pattern) > kLeastGain;
  };
  if (!pays()) return {};
  if (fits.empty()) fits = refitted(term, pattern);
  if (pattern.present() && raise_doubts(term, pattern, fits) && !pays()) return {};
  return Move{pattern, std::move(fits)};
}

Evidence RefinedSolver::evidence_of(const Term& term) const {
  const Index conditions = data_.condition_count();
  const Index size = term.block_size(data_.nodes) * conditions;
  Evidence evidence{Vector::Zero(size), Matrix::Zero(size, size)};
  for (const Index node : term) {
    const Evidence own =
        NodeLikelihood(data_, with_pattern(data_, fits_[node], term, Pattern::free(conditions)))
            .evidence();
    evidence.score += own.score / 2;
    evidence.information += own.information / 2;
  }
  return evidence;
}

// Reads only the fits of the term's own nodes, and alters only its status.
std::optional<RefinedSolver::Move> RefinedSolver::propose(const Term& term) {
  Status& status = status_.at(term);
  if (status.studied < last_move(term)) {
    status.studied = moves_;
    status.evidence = {};
    status.trials.clear();
  }
  if (status.evidence.score.size() == 0) status.evidence = evidence_of(term);
  const Pattern current = pattern_of(term);
  const Pattern shared = Pattern::shared(data_.condition_count());
  const Prices prices = prices_of(term);
  // The quadratic approximation errs by more where a gain is large for the number of samples.
  const double price = prices.edge + prices.value;
  const double slack = price * std::min(1.0, 0.15 + 3 * price / data_.sample_count());
  const Rival rival = best_rival(status.evidence, current, prices, slack);
  if (status.evidence.score.size() > kMostKeptParameters) status.evidence = {};
  if (rival.improvement > -slack) {
    if (std::optional<Move> move = try_pattern(term, rival.pattern)) return move;
  }
  // A rival with changes may have fallen to doubt, and a tie may gain far more than it seems to.
  const bool fallback =
      current.changes() > 0 || (rival.pattern.changes() > 0 && rival.improvement > 0);
  return fallback && current != shared ? try_pattern(term, shared) : std::nullopt;
}

// Gives the same result as visiting the terms in turn: each joins the wave after the last term that
// shares a node with it, and a wave runs in parallel. A term with a node that has moved after
// `unmoved_since` is skipped.
void RefinedSolver::visit(const Terms& terms, const Index unmoved_since) {
  std::vector<Terms> waves;
  Indices next_wave(data_.node_count(), 0);
  for (const Term& term : terms) {
    Index wave = 0;
    for (const Index node : term) wave = std::max(wave, next_wave[node]);
    for (const Index node : term) next_wave[node] = wave + 1;
    if (wave == length(waves)) waves.emplace_back();
    waves[wave].push_back(term);
  }
  for (const Terms& wave : waves) {
    Terms due;
    for (const Term& term : wave) {
      const Index moved = last_move(term);
      if (moved > unmoved_since || moved <= status_[term].seen) continue;
      status_[term].seen = moves_;
      due.push_back(term);
    }
    std::vector<std::optional<Move>> moves(due.size());
    runtime_.parallel_for(length(due), [&](const Index t) { moves[t] = propose(due[t]); });
    for (Index t = 0; t < length(due); ++t) {
      if (moves[t]) commit(due[t], moves[t]->pattern, std::move(moves[t]->fits));
    }
  }
}

Candidates RefinedSolver::candidates(const bool with_modifiers) {
  Indices stale;
  for (Index node = 0; node < data_.node_count(); ++node) {
    if (screened_[node] < changed_[node]) stale.push_back(node);
  }
  runtime_.parallel_batches(stale, kNodesPerProduct, [&](const Indices& nodes) {
    std::vector<const NodeFit*> fits;
    for (const Index node : nodes) fits.push_back(&fits_[node]);
    std::vector<Candidates> found = screen_.edges(fits, prior_, settings_.parameter_price);
    for (Index i = 0; i < length(nodes); ++i) {
      shortlists_[nodes[i]] = std::move(found[i]);
      screened_[nodes[i]] = moves_;
    }
  });
  if (with_modifiers && modifiers_screened_ < moves_) {
    std::vector<Candidates> by_number(data_.node_count());
    runtime_.parallel_for(data_.node_count(), [&](const Index node) {
      by_number[node] = screen_.modifiers(node, settings_.parameter_price);
    });
    modifier_shortlist_.clear();
    for (const Candidates& own : by_number)
      modifier_shortlist_.insert(modifier_shortlist_.end(), own.begin(), own.end());
    modifiers_screened_ = moves_;
  }
  const double price = strength_.lambda + settings_.parameter_price;
  // A score statistic cannot exceed the number of samples, however strong the edge.
  const double bar = 0.5 * price / (1 + price / data_.sample_count());
  Candidates all;
  const auto admit = [&](const Candidates& listed) {
    std::copy_if(listed.begin(), listed.end(), std::back_inserter(all),
                 [&](const Candidate& candidate) {
                   return candidate.promise - surcharge(candidate.term) / 2 > bar;
                 });
  };
  for (const Candidates& shortlist : shortlists_) admit(shortlist);
  if (with_modifiers) admit(modifier_shortlist_);
  keep_best(all, length(all));
  return all;
}

// Returns whether anything moved.
bool RefinedSolver::sweep(const bool with_modifiers) {
  const Index before = moves_;
  Terms listed;
  for (const Candidate& candidate : candidates(with_modifiers)) listed.push_back(candidate.term);
  // Once an end has moved, the promise is out of date.
  visit(listed, before);
  Terms present;
  for (const auto& [term, pattern] : patterns_) present.push_back(term);
  visit(present, std::numeric_limits<Index>::max());
  return moves_ > before;
}

// A change was judged when it was made, perhaps with other edges around it than now.
bool RefinedSolver::audit_changes() {
  Terms changes;
  for (const auto& [term, pattern] : patterns_) {
    if (pattern.changes() > 0) changes.push_back(term);
  }
  std::atomic<bool> raised{false};
  runtime_.parallel_for(length(changes), [&](const Index t) {
    const Pattern pattern = pattern_of(changes[t]);
    if (!raise_doubts(changes[t], pattern, refitted(changes[t], pattern))) return;
    status_.at(changes[t]).seen = -1;
    raised = true;
  });
  return raised;
}

void RefinedSolver::refit_symmetric(Outcome& outcome) {
  ComplexityTally tally(settings_.coupling, data_.node_count());
  Terms terms;
  std::vector<Pattern> patterns;
  double surcharges = 0;
  for (const auto& [term, pattern] : patterns_) {
    terms.push_back(term);
    patterns.push_back(pattern);
    tally.add(term[0], pattern, term.block_size(data_.nodes));
    surcharges += surcharge(term);
  }
  outcome.complexity = tally.total();
  outcome.complexity.surcharge += surcharges;
  if (refitted_ < moves_) {
    // It starts from the mean of the nodes' copies.
    std::vector<Model> start(data_.condition_count());
    for (Index k = 0; k < data_.condition_count(); ++k) {
      for (const NodeFit& fit : fits_) {
        start[k].own.emplace_back(fit.own.col(k));
        for (const auto& [term, pattern, values] : fit.entries) {
          Vector& block = start[k].blocks.emplace(term, Vector::Zero(values.rows())).first->second;
          block += values.col(k) / static_cast<double>(term.end() - term.begin());
        }
      }
    }
    const auto refit_from = [&](const std::vector<Model>& models) {
      Joint joint(data_, terms, models, kSlightShrinkage, runtime_);
      refit_distance_ = refit(joint, patterns, settings_);
      models_ = joint.models();
    };
    refit_from(start);
    // Where one variable all but determines another, the mean of the copies can be wild.
    if (!(refit_distance_ < 100 * settings_.tolerance))
      refit_from(std::vector<Model>(start.size()));
    refitted_ = moves_;
  }
  outcome.optimality = refit_distance_;
  Vector deviances(data_.condition_count());
  runtime_.parallel_for(deviances.size(), [&](const Index k) {
    deviances[k] = deviance(data_.nodes, models_[k], data_.conditions[k]);
  });
  outcome.deviance = deviances.sum();
}

Strength RefinedSolver::largest_strength() {
  return {2 * settings_.opening.lambda, settings_.opening.rho};
}

Outcome RefinedSolver::solve(const Strength& strength) {
  strength_ = strength;
  for (auto& [term, status] : status_) {
    status.seen = -1;
    if (patterns_.count(term) == 0) status.doubt = {};
  }
  Outcome outcome;
  bool moving = true;
  for (; moving && outcome.iterations < settings_.max_iterations; ++outcome.iterations) {
    moving = sweep(false) || (modifiers_ && sweep(true)) || audit_changes();
  }
  refit_symmetric(outcome);
  outcome.converged = !moving && outcome.optimality < 100 * settings_.tolerance;
  return outcome;
}

}  // namespace rewirenet::mixed
