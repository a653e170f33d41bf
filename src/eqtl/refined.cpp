#include "eqtl/refined.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "eqtl/traps.h"

namespace rewirenet::eqtl {
namespace {

constexpr int kMostRounds = 10;

// One scale for all conditions, so that a tie means the same in the data's own units.
Designs on_common_scale(Designs designs) {
  Vector squares = Vector::Zero(designs.front().genes());
  double freedom = 0;
  for (const Design& design : designs) {
    squares += design.sum_of_squares();
    freedom += design.freedom();
  }
  const Vector scale = (squares.array() > 0).select((squares / freedom).cwiseSqrt(), 1.0);
  for (Design& design : designs) design.rescale(scale);
  return designs;
}

}  // namespace

RefinedSolver::RefinedSolver(Designs designs, EdgePrior prior, const SolverSettings& settings,
                             const Index most_factors, Runtime runtime)
    : network_(on_common_scale(std::move(designs))),
      settings_(settings),
      most_factors_(std::min(most_factors, network_.genes() / 5)),
      runtime_(std::move(runtime)),
      search_(network_, std::move(prior), settings, runtime_) {}

Index RefinedSolver::factor_count() const {
  Index count = 0;
  for (const Design& design : network_.designs()) count += design.hidden_factors().count();
  return count;
}

bool RefinedSolver::update_hidden_factors(const std::vector<Row>& rows, const Index hub) {
  std::atomic<bool> changed{false};
  runtime_.parallel_for(network_.conditions(), [&](const Index k) {
    Design& design = network_.designs()[k];
    const Index most = std::min(most_factors_, static_cast<Index>(design.freedom()) / 4);
    if (most == 0) return;
    Matrix residuals(design.expression().rows(), network_.genes());
    for (const Row& row : rows) {
      residuals.col(row.gene) = design.residual_with_factors(row.gene, row.regulators(k));
    }
    if (hub >= 0) project_out(factor_standing_for(design, hub), residuals);
    HiddenFactors factors = fit_hidden_factors(residuals, design.freedom(), most, runtime_);
    if (factors.count() == 0 && design.hidden_factors().count() == 0) return;
    design.set_hidden_factors(std::move(factors));
    changed = true;
  });
  if (changed) search_.reread_data();
  return changed;
}

double RefinedSolver::search() {
  outcome_.converged = search_.run();
  conclude(network_, search_.noise_variances(), settings_.coupling, runtime_, outcome_);
  const Complexity& complexity = outcome_.complexity;
  return outcome_.deviance + strength_.lambda * complexity.edges +
         strength_.rho * complexity.changes + complexity.surcharge +
         settings_.parameter_price * complexity.parameters;
}

double RefinedSolver::alternate(const int most_iterations) {
  // EM creeps at the end, by amounts that grow with the number of genes and move no edge.
  const double negligible = 0.05 * static_cast<double>(network_.genes());
  double objective = search();
  outcome_.optimality = 0;
  // A search that does not settle would not with other factors either.
  for (outcome_.iterations = 1; outcome_.converged && update_hidden_factors(network_.rows());
       ++outcome_.iterations) {
    const double before = std::exchange(objective, search());
    outcome_.optimality = std::max(before - objective, 0.0);
    if (outcome_.optimality <= negligible) break;
    if (outcome_.iterations >= most_iterations) {
      outcome_.converged = false;
      break;
    }
  }
  return objective;
}

// From the empty network, edges between co-regulated genes can mimic a hidden factor so well that
// it is never found, and a row can settle on the equation of one of its targets. Both kinds of
// edge fail to pass on the regulator's eQTL, so the first rounds refuse such edges.
void RefinedSolver::warm_up() {
  search_.set_prices(strength_, true);
  constexpr int kFirstSweeps = 4;
  const auto finds_factors = [&] {
    const Index before = factor_count();
    update_hidden_factors(supported_rows(network_, runtime_));
    return factor_count() > before;
  };
  for (int round = 0; round < kMostRounds; ++round) {
    // Edges that mimic factors take long to settle, and are not worth polishing.
    if (!search_.settle(kFirstSweeps) && finds_factors()) continue;
    const bool settled = search_.run();
    if (!finds_factors() || !settled) return;
  }
}

bool RefinedSolver::attempt(const std::function<double()>& leap, const Index hub) {
  const auto waived = [&] {
    const auto regulated = [&](const Row& row) {
      return row.position(hub) < row.size() && !row.weights.row(row.position(hub)).isZero(0);
    };
    return strength_.lambda * static_cast<double>(std::count_if(network_.rows().begin(),
                                                                network_.rows().end(), regulated));
  };
  const double bar = objective_ - waived() - settings_.parameter_price;
  const std::vector<Row> rows = network_.rows();
  std::vector<HiddenFactors> factors;
  for (const Design& design : network_.designs()) factors.push_back(design.hidden_factors());
  const double objective = leap();
  if (objective - waived() < bar) {
    objective_ = objective;
    return true;
  }
  for (Index k = 0; k < network_.conditions(); ++k) {
    network_.designs()[k].set_hidden_factors(std::move(factors[k]));
  }
  for (const Row& row : rows) search_.overwrite(row);
  search_.reread_data();
  return false;
}

void RefinedSolver::escape_traps() {
  constexpr int kMostFailures = 2;
  constexpr int kTrialIterations = 2;
  bool tried = false;
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<Row> rows = untangled_rows(network_, runtime_);
    if (rows.empty()) break;
    tried = true;
    const auto untangle = [&] {
      for (const Row& row : rows) search_.overwrite(row);
      return search();
    };
    if (!attempt(untangle)) break;
  }
  Indices seen;
  for (int failures = 0; failures < kMostFailures;) {
    const Index hub = absorbed_hub(network_, search_.noise_variances(), seen);
    if (hub < 0) break;
    seen.push_back(hub);
    tried = true;
    const auto release = [&] {
      const Index before = factor_count();
      update_hidden_factors(network_.rows(), hub);
      const double objective = alternate(kTrialIterations);
      // A factor that comes back was not the hub's.
      return factor_count() < before ? objective : kInfinity;
    };
    if (!attempt(release, hub)) ++failures;
  }
  if (tried) objective_ = alternate(settings_.max_iterations);
}

Strength RefinedSolver::largest_strength() {
  return {2 * settings_.opening.lambda, settings_.opening.rho};
}

Outcome RefinedSolver::solve(const Strength& strength) {
  if (!started_) {
    strength_ = settings_.opening;
    warm_up();
    search_.set_prices(strength_, false);
    objective_ = alternate(settings_.max_iterations);
    if (outcome_.converged) escape_traps();
    started_ = true;
  }
  if (strength.lambda == strength_.lambda && strength.rho == strength_.rho) return outcome_;
  strength_ = strength;
  search_.set_prices(strength, false);
  // Factors refitted while real edges are priced out would take the place of those edges.
  if (strength.lambda > settings_.opening.lambda) {
    outcome_ = {};
    outcome_.iterations = 1;
    search();
  } else {
    alternate(settings_.max_iterations);
  }
  return outcome_;
}

}  // namespace rewirenet::eqtl
