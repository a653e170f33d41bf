#include "eqtl/network_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "eqtl/audit.h"
#include "eqtl/shortlist.h"

namespace rewirenet::eqtl {
namespace {

constexpr int kMostSweeps = 300;
constexpr Index kRowsPerProduct = 24;
// A doubt that no gain overcomes.
constexpr double kRefused = 1e9;
// Whatever its strength, fewer than one real edge in a hundred is refuted this clearly.
constexpr double kClearRefutation = 6;

double median(std::vector<double> values, const double otherwise) {
  if (values.empty()) return otherwise;
  const auto middle = values.begin() + length(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

bool same_patterns(const Terms& a, const Terms& b) {
  return std::is_permutation(
      a.begin(), a.end(), b.begin(), b.end(),
      [](const Term& x, const Term& y) { return x.member == y.member && x.pattern == y.pattern; });
}

}  // namespace

NetworkSearch::NetworkSearch(Network& network, EdgePrior prior, const SolverSettings& settings,
                             const Runtime& runtime)
    : network_(network),
      prior_(std::move(prior)),
      settings_(settings),
      runtime_(runtime),
      status_(network.genes()),
      changes_by_regulator_(network.genes(), 0) {
  reread_data();
}

void NetworkSearch::set_prices(const Strength& strength, const bool sceptical) {
  strength_ = strength;
  sceptical_ = sceptical;
  for (RowStatus& status : status_) {
    status.searched = status.reversals_tried = false;
    status.doubts.clear();
  }
}

void NetworkSearch::reread_data() {
  noise_ = {Vector(network_.conditions()), Vector(network_.conditions())};
  runtime_.parallel_for(network_.conditions(), [&](const Index k) {
    const Design& design = network_.designs()[k];
    std::vector<double> markers;
    std::vector<double> squares;
    for (Index gene = 0; gene < network_.genes(); ++gene) {
      if (!design.varies(gene)) continue;
      markers.push_back(static_cast<double>(design.markers(gene).size()));
      squares.push_back(design.residual(gene, network_.row(gene).regulators(k)).squaredNorm());
    }
    const auto factors = static_cast<double>(design.hidden_factors().count());
    noise_.freedom[k] = std::max(design.freedom() - factors - median(markers, 0), 1.0);
    noise_.level[k] = std::max(median(squares, 1) / noise_.freedom[k], 1e-12);
  });
  for (RowStatus& status : status_) {
    status.shortlisted = false;
    status.doubts.clear();
  }
}

Prices NetworkSearch::prices_of(const Index regulator, const Index gene) const {
  const double factor = prior_.factor(regulator, gene);
  const std::map<Index, Doubt>& doubts = status_[gene].doubts;
  const auto found = doubts.find(regulator);
  const Doubt doubt = found == doubts.end() ? Doubt{} : found->second;
  const Row& row = network_.row(gene);
  Index elsewhere = changes_by_regulator_[regulator];
  if (elsewhere > 0 && row.position(regulator) < row.size()) {
    elsewhere -= Pattern::of_values(row.weights.row(row.position(regulator))).changes();
  }
  const double share =
      ComplexityTally::change_share(settings_.coupling, static_cast<double>(elsewhere));
  return {strength_.lambda * factor,
          strength_.rho * share,
          settings_.parameter_price,
          factor == 0 ? 0 : doubt.edge,
          doubt.change,
          settings_.coupling,
          factor == 0};
}

RowSearch NetworkSearch::search_on(const Row& row) const {
  std::vector<Prices> prices;
  prices.reserve(row.size());
  for (const Index member : row.members) prices.push_back(prices_of(member, row.gene));
  double room = 0;
  for (const Design& design : network_.designs()) {
    if (!design.varies(row.gene)) continue;
    const Index used = design.hidden_factors().count() + length(design.markers(row.gene));
    room += std::max(design.freedom() - static_cast<double>(used), 0.0);
  }
  return {row, noise_, std::move(prices), room};
}

void NetworkSearch::commit(Row row) {
  const auto count_changes = [&](const Row& counted, const Index sign) {
    if (settings_.coupling != Coupling::kNode) return;
    for (const Term& term : terms_of(counted)) {
      changes_by_regulator_[counted.members[term.member]] += sign * term.pattern.changes();
    }
  };
  count_changes(network_.row(row.gene), -1);
  count_changes(row, 1);
  network_.commit(std::move(row));
}

void NetworkSearch::overwrite(Row row) {
  status_[row.gene] = {};
  // The row may come from a search that did not have to keep to the prior.
  for (Index m = 0; m < row.size(); ++m) {
    if (prior_.factor(row.members[m], row.gene) == kInfinity) row.weights.row(m).setZero();
  }
  commit(std::move(row));
}

void NetworkSearch::shortlist_stale_rows() {
  Indices stale;
  for (Index gene = 0; gene < network_.genes(); ++gene) {
    if (!status_[gene].shortlisted) stale.push_back(gene);
  }
  if (stale.empty()) return;
  network_.factorise();
  runtime_.parallel_batches(stale, kRowsPerProduct, [&](const Indices& genes) {
    std::vector<Shortlist> shortlists = shortlist_regulators(network_, genes, noise_, prior_);
    for (Index g = 0; g < length(genes); ++g) {
      network_.replace_members(network_.with_members(genes[g], std::move(shortlists[g].members)));
      network_.update_feedback(genes[g]);
      RowStatus& status = status_[genes[g]];
      status.shortlisted = true;
      status.searched = false;
      status.promise = shortlists[g].promise;
      status.searched_feedback = network_.row(genes[g]).feedback;
    }
  });
}

// Doubts only rise during a run, so that an edge cannot come and go for ever.
bool NetworkSearch::raise_doubts(const Row& row, const RowFit& fit) {
  const RowAudit checks(network_.designs(), row, fit.terms, fit.weights);
  bool raised = false;
  for (Index t = 0; t < length(fit.terms); ++t) {
    const Index regulator = row.members[fit.terms[t].member];
    Doubt doubt = checks.doubt(t);
    if ((sceptical_ && checks.refutation(t) > kClearRefutation) ||
        checks.gain_beyond_linkage(t) < prices_of(regulator, row.gene).of(fit.terms[t].pattern)) {
      doubt.edge = kRefused;
    }
    raised = status_[row.gene].doubts[regulator].raise(doubt) || raised;
  }
  return raised;
}

RowFit NetworkSearch::search_row(const Row& row, const RowSearch& search, RowFit fit) {
  for (const Index regulator : prior_.required_sources(row.gene)) {
    const Index member = row.position(regulator);
    if (!fit.weights.row(member).isZero(0)) continue;
    fit = search.with_pattern(fit, member, Pattern::shared(row.conditions()));
  }
  fit = search.descend_and_swap(std::move(fit));
  for (int round = 0; round < 2 * row.size() && raise_doubts(row, fit); ++round) {
    fit = search_on(row).descend(std::move(fit));
  }
  return fit;
}

// Touches only this gene's own state, so that different genes can be searched in parallel.
NetworkSearch::Proposal NetworkSearch::propose(const Index gene) {
  RowStatus& status = status_[gene];
  const Row& row = network_.row(gene);
  if (row.size() == 0) return {};
  const Matrix fitted_feedback = row.feedback;
  network_.update_feedback(gene);
  // Since the last search the scores have shifted by about this many standard errors.
  const double drift = (row.feedback - status.searched_feedback).lpNorm<Eigen::Infinity>() *
                       std::sqrt(noise_.freedom.sum());
  if (drift > 0.3) status.searched = false;
  if (drift > 3) status.shortlisted = false;
  if (status.searched && (row.feedback - fitted_feedback).cwiseProduct(row.weights).isZero(1e-9)) {
    return {};
  }

  const RowSearch search = search_on(row);
  const RowFit before = search.current();
  RowFit fit = search.refit(before);
  if (!(fit.deviance < before.deviance)) fit = before;
  if (!status.searched) {
    fit = search_row(row, search, std::move(fit));
    status.searched = true;
    status.searched_feedback = row.feedback;
  }
  Row improved = row;
  improved.weights = fit.weights;
  const bool rewired = !same_patterns(before.terms, terms_of(improved));
  return {rewired ? kInfinity : before.deviance - fit.deviance, std::move(improved)};
}

// Searches some rows side by side, and commits them in turn. One whose feedback the earlier ones
// have altered is searched again. Returns the largest gain.
double NetworkSearch::visit(const Index* const genes, const Index count) {
  constexpr double kLeastRefit = 1e-9;
  std::vector<Proposal> proposals(count);
  runtime_.parallel_for(count, [&](const Index i) { proposals[i] = propose(genes[i]); });
  double largest_gain = 0;
  for (Index i = 0; i < count; ++i) {
    Proposal& proposal = proposals[i];
    RowStatus& status = status_[genes[i]];
    if (proposal.gain > kLeastRefit && largest_gain > 0) {
      runtime_.poll();
      network_.update_feedback(genes[i]);
      if (!(network_.row(genes[i]).feedback - proposal.row.feedback).isZero(1e-4)) {
        status.searched = false;
        proposal = propose(genes[i]);
      }
    }
    if (!(proposal.gain > kLeastRefit)) continue;
    if (proposal.gain == kInfinity) status.shortlisted = status.reversals_tried = false;
    largest_gain = std::max(largest_gain, proposal.gain);
    commit(std::move(proposal.row));
  }
  return largest_gain;
}

bool NetworkSearch::settle(const int most_sweeps) {
  constexpr double kSettledGain = 0.02;
  // Few enough that the rows of a block rarely feed back on each other.
  const Index block = std::clamp<Index>(network_.genes() / 64, 1, 128);
  Indices order(network_.genes());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    ++sweeps_;
    shortlist_stale_rows();
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](const Index a, const Index b) {
      return status_[a].promise > status_[b].promise;
    });
    double largest_gain = 0;
    for (Index first = 0; first < length(order); first += block) {
      const double gain = visit(&order[first], std::min(block, length(order) - first));
      largest_gain = std::max(largest_gain, gain);
    }
    const auto fresh = [](const RowStatus& status) { return status.shortlisted; };
    if (largest_gain < kSettledGain && std::all_of(status_.begin(), status_.end(), fresh))
      return true;
  }
  return false;
}

// Where feedback is all but unstable, each row's move unsettles the others, and this never ends.
bool NetworkSearch::run() {
  sweeps_ = 0;
  while (settle(kMostSweeps - sweeps_)) {
    if (!try_reversals()) return true;
  }
  return false;
}

Matrix NetworkSearch::noise_variances() const {
  Matrix variances(network_.genes(), network_.conditions());
  runtime_.parallel_for(network_.genes(), [&](const Index gene) {
    const Row& row = network_.row(gene);
    variances.row(gene) = RowLikelihood(row, noise_).evaluate(terms_of(row), row.weights).variance;
  });
  for (Index k = 0; k < network_.conditions(); ++k) {
    variances.col(k) *= noise_.freedom[k] / network_.designs()[k].freedom();
  }
  return variances;
}

}  // namespace rewirenet::eqtl
