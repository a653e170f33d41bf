#include "count/refined.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "count/candidates.h"
#include "count/depth.h"
#include "count/pattern_chooser.h"

namespace rewirenet::count {
namespace {

constexpr int kMostSearches = 3;
constexpr double kRegressionsPerGene = 150;  // for one annealing of one condition
constexpr double kTemperature = 0.6;         // as a share of an edge's price

// A wrong order shows as genes with several regulators. A large graph with few of them is nearly
// the spanning tree, which no order improves.
int annealing_sweeps(const Index colliders, const Index genes) {
  constexpr double kMostSweeps = 30;
  const auto doubtful = static_cast<double>(std::min(std::max<Index>(100, 20 * colliders), genes));
  return static_cast<int>(std::ceil(kMostSweeps * doubtful / static_cast<double>(genes)));
}

}  // namespace

RefinedSolver::RefinedSolver(std::vector<Samples> conditions, EdgePrior prior,
                             const SolverSettings& settings, const Hidden& hidden, Runtime runtime)
    : samples_(std::move(conditions)),
      prior_(std::move(prior)),
      settings_(settings),
      hidden_(hidden),
      runtime_(std::move(runtime)),
      rows_(samples_.front().counts.cols()) {
  for (const Samples& samples : samples_) {
    moments_.emplace_back(samples, hidden.depth, runtime_);
  }
  clear_rows();
  update_reliability();
}

Graphs RefinedSolver::graphs() const {
  Graphs result(conditions(), std::vector<Indices>(genes()));
  for (Index k = 0; k < conditions(); ++k) {
    for (const Row& row : rows_) {
      for (const Link& link : row.regulators(k)) result[k][row.gene].push_back(link.gene);
    }
  }
  return result;
}

Row RefinedSolver::row_on(const Index gene, Indices members) const {
  const Matrix zeros = Matrix::Zero(length(members), conditions());
  Row row{gene, members, {}, zeros, zeros};
  members.push_back(gene);
  for (const LatentMoments& moments : moments_) row.gram.push_back(moments.gram(members));
  return row;
}

NoiseModel RefinedSolver::noise_model(const Index gene) const {
  NoiseModel noise{Vector(conditions()), Vector(conditions())};
  for (Index k = 0; k < conditions(); ++k) {
    const auto perturbed = static_cast<double>(samples_[k].perturbed[gene].size());
    noise.freedom[k] = std::max(moments_[k].freedom() - perturbed, 1.0);
    noise.level[k] = std::max(moments_[k].covariance(gene, gene), 1e-12);
  }
  return noise;
}

double RefinedSolver::noise_factor(const Index regulator, const Index gene) const {
  // The target is conditioned on its regulators and the source is not. Either end may be the
  // target, so this is the geometric mean of the two ways.
  const double residual = 1 / (reliability_[regulator] * reliability_[gene]);
  double marginal = 1;
  for (const LatentMoments& moments : moments_) {
    if (!moments.varies(gene) || !moments.varies(regulator)) continue;
    const auto inflation = [&](const Index end) {
      return 1 + moments.removed_noise(end) / moments.variances()[end];
    };
    marginal = std::max(marginal, inflation(gene) * inflation(regulator));
  }
  return std::min(residual, std::sqrt(marginal * residual));
}

double RefinedSolver::mean_noise_factor() const {
  double total = 1;
  double count = 1;
  for (const Row& row : rows_) {
    for (const Term& term : terms_of(row)) {
      total += noise_factor(row.members[term.member], row.gene);
      ++count;
    }
  }
  return total / count;
}

Prices RefinedSolver::prices_of(const Index regulator, const Index gene) const {
  const double factor = prior_.factor(regulator, gene);
  const auto found = doubts_.find(std::minmax(regulator, gene));
  const Doubt doubt = found == doubts_.end() ? Doubt{} : found->second;
  const double noise = noise_factor(regulator, gene);
  // A chooser tries only the regulators that pay these prices, so they hold the least surcharge.
  const double edge = strength_.lambda - hubs_.discount(regulator, gene, strength_.lambda / 2) +
                      surcharges_.minCoeff();
  return {std::max(edge, 0.0) * factor,
          strength_.rho,
          settings_.parameter_price,
          factor == 0 ? 0 : noise * doubt.edge,
          noise * doubt.change,
          settings_.coupling,
          factor == 0};
}

bool RefinedSolver::search(const Effort effort) {
  std::vector<Indices> wanted(genes());
  runtime_.parallel_for(genes(), [&](const Index gene) {
    wanted[gene] = candidate_regulators(
        moments_, rows_[gene], reliability_.cwiseQuotient(prior_.factors(gene).cwiseMax(1e-3)));
  });
  std::vector<Indices> members = mutual_members(wanted, prior_);
  const Vector surcharges = (surcharges_.array() - surcharges_.minCoeff()) * mean_noise_factor();
  Choosers choosers(genes());
  runtime_.parallel_for(genes(), [&](const Index gene) {
    for (const Index source : prior_.required_sources(gene)) wanted[gene].push_back(source);
    members[gene] = manageable_members(moments_, gene, std::move(members[gene]), wanted[gene]);
    std::vector<Prices> prices;
    for (const Index member : members[gene]) prices.push_back(prices_of(member, gene));
    const NoiseModel noise = noise_model(gene);
    Row row = row_on(gene, std::move(members[gene]));
    for (Index m = 0; m < rows_[gene].size(); ++m) {
      const Index position = row.position(rows_[gene].members[m]);
      if (position < row.size()) row.weights.row(position) = rows_[gene].weights.row(m);
    }
    Matrix removed = removed_noise(row);
    choosers[gene] = std::make_unique<PatternChooser>(
        std::move(row), noise, prices, std::move(removed), 1 / reliability_[gene], surcharges);
  });
  OrderSearch search(choosers, order_, runtime_);
  const double budget = kRegressionsPerGene / static_cast<double>(conditions());
  const bool settled = search.descend(effort == Effort::kRough ? budget / 2 : kInfinity);
  // Annealing that pays is repeated, more slowly. A tree needs no second go.
  const double price = strength_.lambda + settings_.parameter_price;
  const int sweeps = annealing_sweeps(search.colliders(), genes());
  for (int round = 0; effort == Effort::kAnnealed && round < 2; ++round) {
    const double before = search.objective();
    const bool unhurried = search.anneal(kTemperature * price, (1 + 2 * round) * sweeps, budget);
    if (round == 0) hurried_ = !unhurried;
    if (!unhurried || search.objective() > before - price / 2) break;
  }
  order_ = search.order();
  objective_ = search.objective();
  for (Index gene = 0; gene < genes(); ++gene) rows_[gene] = search.solved_row(gene);
  return settled;
}

bool RefinedSolver::update_depth() {
  return hidden_.depth && moments_.front().factor_count() == 0 &&
         update_depths(moments_, graphs(), runtime_);
}

Matrix RefinedSolver::removed_noise(const Row& row) const {
  const Vector freedom = noise_model(row.gene).freedom;
  return Matrix::NullaryExpr(row.size() + 1, conditions(), [&](const Index m, const Index k) {
    return freedom[k] * moments_[k].removed_noise(m < row.size() ? row.members[m] : row.gene);
  });
}

double RefinedSolver::inflation(const Row& row) const {
  const RowFit fit = RowLikelihood(row, noise_model(row.gene)).evaluate(terms_of(row), row.weights);
  return noise_inflation(fit, removed_noise(row));
}

void RefinedSolver::update_reliability() {
  reliability_ =
      Vector::NullaryExpr(genes(), [&](const Index gene) { return 1 / inflation(rows_[gene]); });
}

Strength RefinedSolver::largest_strength() {
  return {2 * settings_.opening.lambda, settings_.opening.rho};
}

Outcome RefinedSolver::solve(const Strength& strength) {
  // In a graph so dense that the work runs out, further searches only wander.
  const int searches = hurried_ ? 1 : kMostSearches;
  // The price of a change alone has little bearing on the order of the genes.
  const bool annealed = !order_.empty() && strength.lambda == strength_.lambda;
  const Effort effort = annealed ? Effort::kSettled : Effort::kAnnealed;
  strength_ = strength;
  Outcome outcome;
  if (order_.empty()) {
    start_with_depth();
    try_factors();
  }
  // New neighbours bring new candidates, so the search is repeated while the graph still moves.
  hubs_ = Hubs(rows_);
  bool moving = true;
  for (; moving && outcome.iterations < std::min(searches, settings_.max_iterations);
       ++outcome.iterations) {
    surcharges_ = regulator_surcharges(rows_, strength_.lambda / 2);
    update_depth();
    update_reliability();
    outcome.converged = search(effort);
    const Hubs before = std::exchange(hubs_, Hubs(rows_));
    moving = hubs_.rewired_genes(before) > genes() / 25;
  }
  if (moving && outcome.iterations < searches) outcome.converged = false;
  for (int round = 0; round < 10 && (round == 0 || outcome.optimality > 0); ++round) {
    outcome.optimality = static_cast<double>(audit());
  }
  update_reliability();
  if (deviance_scale_ == 0) deviance_scale_ = 1 / mean_noise_factor();
  conclude(outcome);
  return outcome;
}

}  // namespace rewirenet::count
