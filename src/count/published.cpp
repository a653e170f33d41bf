#include "count/published.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/penalised_quadratic.h"
#include "core/products.h"
#include "core/row_likelihood.h"
#include "count/marginal.h"

namespace rewirenet::count {
namespace {

constexpr int kRounds = 15;  // the paper's kappa
constexpr Index kCandidates = 8;
constexpr int kTabuPatience = 20;

// One gene's lasso, solved once for each set of allowed members.
class LassoChooser final : public ParentChooser {
 public:
  LassoChooser(Row row, const EdgePrior& prior, const Strength& strength, const Coupling coupling,
               const Runtime& runtime)
      : row_(std::move(row)), penalty_(make_penalty(coupling)), runtime_(runtime) {
    const Index size = row_.size();
    model_ = {
        {}, Matrix(size, row_.conditions()), &weights_, std::vector<Strength>(size, strength)};
    for (Index k = 0; k < row_.conditions(); ++k) {
      model_.hessians.emplace_back(2 * row_.gram[k].topLeftCorner(size, size));
      model_.pull.col(k) = 2 * row_.gram[k].col(size).head(size);
    }
    for (Index m = 0; m < size; ++m) {
      const auto estimable = [&](const Index k) { return row_.gram[k](m, m) > 0 ? 1.0 : 0.0; };
      factors_.push_back(prior.factor(row_.members[m], row_.gene));
      weights_.push_back(penalty_->unit_weights(Vector::NullaryExpr(row_.conditions(), estimable)));
      weights_.back().apply_prior(factors_.back());
    }
  }

  const Row& row() const override { return row_; }
  Index work() const override { return length(choices_); }

  const Choice& choose(const Vector& place) override {
    std::vector<bool> allowed(row_.size());
    for (Index m = 0; m < row_.size(); ++m) allowed[m] = place[row_.members[m]] < place[row_.gene];
    const auto [entry, fresh] = choices_.try_emplace(allowed);
    if (fresh) entry->second = solve(allowed);
    return entry->second;
  }

 private:
  Choice solve(const std::vector<bool>& allowed) {
    PenalisedQuadratic<Matrix> model = model_;
    Matrix x = Matrix::Zero(row_.size(), row_.conditions());
    for (Index m = 0; m < row_.size(); ++m) {
      if (allowed[m]) continue;
      if (factors_[m] == 0) return {kInfinity, {}, {}};
      model.strengths[m].lambda = 1e100;
    }
    for (int round = 0; round < 20; ++round) {
      const double step = model.descend(*penalty_, 1e-7, runtime_, x);
      for (Index k = 0; k < row_.conditions(); ++k) {
        model.pull.col(k) = model_.pull.col(k) - model.hessians[k].lazyProduct(x.col(k));
      }
      if (step < 1e-5) break;
    }
    const double objective =
        model.penalty_value(*penalty_, x) - x.cwiseProduct(model.pull + model_.pull).sum() / 2;
    // The search's least gain is meant for a deviance, and this objective is one for each sample.
    Choice choice{100 * objective, {}, Matrix(x.rows(), x.cols())};
    for (Index m = 0; m < row_.size(); ++m) {
      if (x.row(m).isZero(0)) continue;
      choice.weights.row(length(choice.parents)) = x.row(m);
      choice.parents.push_back(row_.members[m]);
    }
    return choice;
  }

  Row row_;
  std::unique_ptr<Penalty> penalty_;
  const Runtime& runtime_;
  std::vector<double> factors_;
  std::vector<PenaltyWeights> weights_;
  PenalisedQuadratic<Matrix> model_{};
  std::map<std::vector<bool>, Choice> choices_;
};

}  // namespace

PublishedSolver::PublishedSolver(std::vector<Samples> conditions, EdgePrior prior,
                                 const SolverSettings& settings, Runtime runtime)
    : samples_(std::move(conditions)),
      prior_(std::move(prior)),
      settings_(settings),
      runtime_(std::move(runtime)),
      rows_(samples_.front().counts.cols()) {
  for (Index k = 0; k < length(samples_); ++k) {
    const Samples& samples = samples_[k];
    states_.push_back({Vector(genes()), {}, {}, Vector::Ones(genes())});
    models_.push_back(
        {std::vector<Links>(genes()), Vector(genes()), Matrix(samples.covariates.cols(), genes())});
    models_.back().loadings.resize(samples.counts.cols(), 0);
    runtime_.parallel_for(genes(), [&](const Index gene) {
      const Marginal marginal =
          moment_marginal(samples.counts.col(gene), samples.covariates, samples.offset);
      states_[k].sd[gene] = marginal.sd;
      models_[k].covariate_effects.col(gene) = marginal.effects;
    });
    // The paper starts from the standardised logs. Half a read stands in for none.
    const Matrix logs =
        adjusted(samples.counts.cwiseMax(0.5).array().log().matrix().colwise() - samples.offset,
                 orthonormal_columns(samples.covariates));
    set_modes(k, standardised(logs) * states_[k].sd.asDiagonal());
  }
  for (Index gene = 0; gene < genes(); ++gene) {
    rows_[gene] = {gene, {}, {}, Matrix(0, length(samples_)), {}};
  }
}

void PublishedSolver::set_modes(const Index condition, const Matrix& latent) {
  State& state = states_[condition];
  const Samples& samples = samples_[condition];
  const Vector inverse_sd = (state.sd.array() > 0).select(state.sd.cwiseInverse(), 0.0);
  const Matrix log_rate =
      (samples.covariates * models_[condition].covariate_effects + latent).colwise() +
      samples.offset;
  // The lambda of (16) is for unit variances, which moment estimates give only roughly.
  state.modes = standardised(latent * inverse_sd.asDiagonal());
  // The expansion behind g fails where the data say less than the prior, whose spread is 1.
  state.spreads = ((-log_rate / 2).array().exp().matrix() * inverse_sd.asDiagonal()).cwiseMin(1.0);
}

Matrix PublishedSolver::products(const Index condition, const Index gene, const Indices& left,
                                 const Indices& right) const {
  const State& state = states_[condition];
  Matrix result = Matrix::Zero(length(left), length(right));
  if (state.sd[gene] == 0) return result;
  const Index count = state.modes.rows();
  for (const auto& [values, weight] :
       {std::pair{&state.modes, 1.0}, std::pair{&state.spreads, 1 / state.variance[gene]}}) {
    Columns rows(count);
    for (const Index a : left) rows.add(*values, a);
    Matrix columns(count, length(right));
    for (Index b = 0; b < columns.cols(); ++b) columns.col(b) = values->col(right[b]);
    for (const Index sample : samples_[condition].perturbed[gene]) columns.row(sample).setZero();
    result += weight / static_cast<double>(count) * cross_product(rows, Columns(columns));
  }
  return result;
}

// Minus the gradient of (15) for every regulator, genes x conditions.
Matrix PublishedSolver::pulls(const Index gene) const {
  Indices all(genes());
  std::iota(all.begin(), all.end(), 0);
  Matrix result(genes(), conditions());
  for (Index k = 0; k < conditions(); ++k) {
    Indices family{gene};
    std::vector<double> weights{2};
    for (const Link& link : rows_[gene].regulators(k)) {
      family.push_back(link.gene);
      weights.push_back(-2 * link.weight);
    }
    result.col(k) =
        products(k, gene, all, family) * Eigen::Map<const Vector>(weights.data(), length(weights));
  }
  return result;
}

Strength PublishedSolver::largest_strength() {
  Vector largest(genes());
  runtime_.parallel_for(genes(), [&](const Index gene) {
    const Vector factors = prior_.factors(gene);
    const Vector pull = pulls(gene).cwiseAbs().rowwise().maxCoeff();
    largest[gene] = (factors.array() > 0).select(pull.cwiseQuotient(factors), 0.0).maxCoeff();
  });
  return {largest.maxCoeff(), largest.maxCoeff()};
}

Choosers PublishedSolver::lassos_on(const std::vector<Indices>& wanted,
                                    const Strength& strength) const {
  const std::vector<Indices> members = mutual_members(wanted, prior_);
  Choosers choosers(genes());
  runtime_.parallel_for(genes(), [&](const Index gene) {
    const Matrix zeros = Matrix::Zero(length(members[gene]), conditions());
    Row row{gene, members[gene], {}, zeros, zeros};
    Indices family = members[gene];
    family.push_back(gene);
    for (Index k = 0; k < conditions(); ++k) row.gram.push_back(products(k, gene, family, family));
    choosers[gene] = std::make_unique<LassoChooser>(std::move(row), prior_, strength,
                                                    settings_.coupling, runtime_);
  });
  return choosers;
}

bool PublishedSolver::search(const Strength& strength, const bool thorough) {
  std::vector<Indices> wanted(genes());
  runtime_.parallel_for(genes(), [&](const Index gene) {
    Vector excess = pulls(gene).cwiseAbs().rowwise().maxCoeff().cwiseQuotient(
        prior_.factors(gene).cwiseMax(1e-3));
    for (const Term& term : terms_of(rows_[gene])) {
      wanted[gene].push_back(rows_[gene].members[term.member]);
      excess[wanted[gene].back()] = 0;
    }
    add_best(excess, strength.lambda, kCandidates, wanted[gene]);
  });
  // The search only orients and prunes what the lassos select without the constraint.
  Choosers choosers = lassos_on(wanted, strength);
  runtime_.parallel_for(genes(), [&](const Index gene) {
    wanted[gene] = choosers[gene]->choose(Vector::Unit(genes(), gene)).parents;
  });
  choosers = lassos_on(wanted, strength);
  if (order_.empty()) {
    const auto closeness = [&](const Index gene) {
      return Vector(pulls(gene).cwiseAbs().rowwise().sum());
    };
    order_ = spanning_order(closeness, prior_, genes());
  }
  OrderSearch search(choosers, order_, runtime_);
  const bool settled = search.descend();
  if (thorough) search.tabu_search(kTabuPatience);
  order_ = search.order();
  for (Index gene = 0; gene < genes(); ++gene) rows_[gene] = search.solved_row(gene);
  return settled;
}

void PublishedSolver::update_models() {
  for (Index k = 0; k < conditions(); ++k) {
    State& state = states_[k];
    for (Index gene = 0; gene < genes(); ++gene) {
      Links& links = models_[k].regulators[gene] = rows_[gene].regulators(k);
      Vector residual = state.modes.col(gene);
      for (Link& link : links) {
        residual -= link.weight * state.modes.col(link.gene);
        link.weight *= state.sd[gene] / state.sd[link.gene];
      }
      state.variance[gene] =
          std::max(residual.squaredNorm() / static_cast<double>(residual.size()), 0.05);
      models_[k].noise_variance[gene] = state.variance[gene] * state.sd[gene] * state.sd[gene];
    }
  }
}

Outcome PublishedSolver::solve(const Strength& strength) {
  Outcome outcome;
  bool finished = false;
  bool settled = false;
  while (!finished && outcome.iterations < settings_.max_iterations) {
    settled = search(strength, outcome.iterations == 0);
    ++outcome.iterations;
    update_models();
    outcome.deviance = outcome.optimality = 0;
    for (Index k = 0; k < conditions(); ++k) {
      const Matrix before = states_[k].modes;
      const Posterior found =
          posterior(models_[k], samples_[k], runtime_, before * states_[k].sd.asDiagonal());
      set_modes(k, found.latent);
      outcome.deviance += found.deviance;
      const double moved = (states_[k].modes - before).norm() / std::sqrt(before.size());
      outcome.optimality = std::max(outcome.optimality, moved);
    }
    // The paper's two stopping rules.
    finished = outcome.optimality < settings_.tolerance || outcome.iterations == kRounds;
  }
  outcome.converged = finished && settled;
  ComplexityTally tally(Coupling::kFused, genes());
  for (const Row& row : rows_) {
    for (const Term& term : terms_of(row)) tally.add(row.members[term.member], term.pattern);
  }
  outcome.complexity = tally.total();
  outcome.saturated =
      outcome.complexity.edges >
      static_cast<double>(genes() * std::min<Index>(10, samples_.front().counts.rows() / 4));
  for (Index k = 0; k < conditions(); ++k) {
    models_[k].reported.clear();
    for (const Row& row : rows_) models_[k].reported.push_back(row.regulators(k));
  }
  return outcome;
}

}  // namespace rewirenet::count
