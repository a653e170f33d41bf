#include "mixed/term_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rival_search.h"
#include "mixed/screen.h"

namespace rewirenet::mixed {
namespace {

// A modifier enters three conditionals, where an edge enters two.
constexpr double kModifierWeight = 1.5;
// Under heavy tails the robust statistic is cautious, so an edge needs only two thirds of its price
// by that one. A change needs all of it.
constexpr double kEdgeLeniency = 1.5;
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

TermSearch::TermSearch(const Data& data, const EdgePrior& prior, const SolverSettings& settings,
                       const Runtime& runtime)
    : data_(data),
      prior_(prior),
      settings_(settings),
      rarity_(rarity_prices(data)),
      fits_(data.node_count()),
      changed_(data.node_count(), 0) {
  runtime.parallel_for(data_.node_count(),
                       [&](const Index node) { fits_[node] = empty_fit(data_, node); });
  const Pattern shared = Pattern::shared(data_.condition_count());
  for (Index node = 0; node < data_.node_count(); ++node) {
    for (const Index other : prior_.required_sources(node)) {
      runtime.poll();
      const Term term = Term::edge(node, other);
      if (other < node) commit(term, shared, refitted(term, shared));
    }
  }
}

void TermSearch::reprice(const Strength& strength) {
  strength_ = strength;
  for (auto& [term, status] : status_) {
    status.seen = -1;
    if (patterns_.count(term) == 0) status.doubt = {};
  }
}

bool TermSearch::take_visit(const Term& term) {
  return std::exchange(status_[term].seen, moves_) < last_move(term);
}

Terms TermSearch::take_audits() {
  Terms due;
  for (const auto& [term, pattern] : patterns_) {
    if (pattern.changes() == 0) continue;
    if (std::exchange(status_.at(term).audited, moves_) < last_move(term)) due.push_back(term);
  }
  return due;
}

bool TermSearch::audit(const Term& term) {
  const Pattern pattern = pattern_of(term);
  const bool raised = raise_doubts(term, pattern, refitted(term, pattern));
  if (raised) status_.at(term).seen = -1;
  return raised;
}

Pattern TermSearch::pattern_of(const Term& term) const {
  const auto found = patterns_.find(term);
  return found == patterns_.end() ? Pattern::absent(data_.condition_count()) : found->second;
}

// What a term pays beyond lambda: for rare factors, and a modifier for the choice of its factor.
double TermSearch::surcharge(const Term& term) const {
  double price = rarity_[term[0]] + rarity_[term[1]];
  if (term.is_modifier()) {
    const auto is_factor = [](const Node& node) { return !node.is_number(); };
    price += 2 * std::log1p(std::count_if(data_.nodes.begin(), data_.nodes.end(), is_factor));
  }
  return std::clamp(price, -strength_.lambda, strength_.lambda);
}

Prices TermSearch::prices_of(const Term& term) const {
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
double TermSearch::crowding(const NodeFit& fit) const {
  const auto width = static_cast<double>(data_.nodes[fit.node].width);
  const double used = static_cast<double>(fit.free_values() + fit.own.size()) / width;
  const double inflation = used / std::max(data_.sample_count() - used, 1e-3);
  return inflation * static_cast<double>(fit.entries.size());
}

Index TermSearch::last_move(const Term& term) const {
  Index moved = 0;
  for (const Index node : term) moved = std::max(moved, changed_[node]);
  return moved;
}

TermSearch::Fits TermSearch::refitted(const Term& term, const Pattern& pattern) const {
  const bool same = pattern == pattern_of(term);
  Fits fits;
  for (const Index node : term) {
    fits.push_back(
        same ? fits_[node]
             : NodeLikelihood(data_, with_pattern(data_, fits_[node], term, pattern)).maximise());
  }
  return fits;
}

double TermSearch::doubt_about(const Term& term, const Fits& simpler, const Fits& richer,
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
bool TermSearch::raise_doubts(const Term& term, const Pattern& pattern, const Fits& fits) {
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

void TermSearch::commit(const Term& term, const Pattern& pattern, Fits fits) {
  ++moves_;
  for (NodeFit& fit : fits) {
    changed_[fit.node] = moves_;
    fits_[fit.node] = std::move(fit);
  }
  patterns_.erase(term);
  if (pattern.present()) patterns_.emplace(term, pattern);
}

std::optional<TermSearch::Move> TermSearch::try_pattern(const Term& term, const Pattern& pattern) {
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

Evidence TermSearch::evidence_of(const Term& term) const {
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

std::optional<TermSearch::Move> TermSearch::propose(const Term& term) {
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

Complexity TermSearch::complexity() const {
  ComplexityTally tally(settings_.coupling, data_.node_count());
  double surcharges = 0;
  for (const auto& [term, pattern] : patterns_) {
    tally.add(term[0], pattern, term.block_size(data_.nodes));
    surcharges += surcharge(term);
  }
  Complexity total = tally.total();
  total.surcharge += surcharges;
  return total;
}

}  // namespace rewirenet::mixed
