#include "mixed/published.h"

#include <algorithm>
#include <utility>

#include "core/pattern.h"
#include "core/penalised_quadratic.h"
#include "core/products.h"
#include "mixed/joint.h"

namespace rewirenet::mixed {
namespace {

// Only so that the intercept of a level that a condition lacks stays finite.
constexpr Shrinkage kNoShrinkage{1e-8, 0};
constexpr Index kAdmittedPerNode = 10;
constexpr int kMostSteps = 100;
// After a Newton step of at most this many standard errors, the gradient is nearly the final one.
constexpr double kCloseEnough = 1;
constexpr Index kNodesPerProduct = 24;

// The pulls between the `count` features from `first` on (columns) and all from there on (rows).
Matrix pulls_onwards(const Matrix& features, const Matrix& residuals, const Index first,
                     const Index count) {
  const auto columns = [&](const Matrix& matrix, const Index end) {
    Columns range(matrix.rows());
    for (Index column = first; column < end; ++column) range.add(matrix, column);
    return range;
  };
  return cross_product(columns(features, features.cols()), columns(residuals, first + count)) +
         cross_product(columns(residuals, features.cols()), columns(features, first + count));
}

}  // namespace

PublishedSolver::PublishedSolver(Data data, EdgePrior prior, const SolverSettings& settings,
                                 const bool modifiers, Vector edge_prices, Runtime runtime)
    : data_(std::move(data)),
      prior_(std::move(prior)),
      settings_(settings),
      modifiers_(modifiers),
      edge_prices_(std::move(edge_prices)),
      runtime_(std::move(runtime)),
      penalty_(make_penalty(settings.coupling)),
      models_(data_.condition_count()) {
  Joint empty(data_, {}, models_, kNoShrinkage, runtime_);
  for (int step = 0; step < kMostSteps; ++step) {
    empty.expand();
    const bool moved = empty.step_towards(empty.values(), [](const Matrix&) { return 0.0; });
    if (!moved || empty.own_distance() < settings_.tolerance) break;
  }
  models_ = empty.models();
}

double PublishedSolver::prior_factor(const Term& term) const {
  if (!term.is_modifier()) return prior_.factor(term[0], term[1]);
  return forbids(prior_, term) ? kInfinity : 1.0;
}

PenaltyWeights PublishedSolver::weights_of(const Term& term) const {
  const Vector estimable = Vector::NullaryExpr(
      data_.condition_count(), [&](const Index k) { return data_.estimable(term, k) ? 1.0 : 0.0; });
  PenaltyWeights weights = penalty_->unit_weights(estimable);
  weights.apply_prior(prior_factor(term));
  // The penalty sums over both triangles of a matrix. For Phi the density (2.1) halves that sum,
  // so an entry acts once and pays twice. Between two factors it acts twice as well.
  if (term.is_modifier() ||
      (data_.nodes[term[0]].is_number() && data_.nodes[term[1]].is_number())) {
    weights.sparsity *= 2;
    weights.coupling *= 2;
  }
  return weights;
}

void PublishedSolver::survey(const double lambda, const SurveyTask& task) const {
  const Index conditions = data_.condition_count();
  std::vector<const Matrix*> features;
  std::vector<Matrix> left;
  for (Index k = 0; k < conditions; ++k) {
    features.push_back(&data_.conditions[k].features);
    left.push_back(residuals(data_.nodes, models_[k], data_.conditions[k], runtime_));
  }
  const Index batches = (data_.node_count() + kNodesPerProduct - 1) / kNodesPerProduct;
  runtime_.parallel_for(batches, [&](const Index batch) {
    const Index begin = batch * kNodesPerProduct;
    const Index end = std::min(begin + kNodesPerProduct, data_.node_count());
    const Index first = data_.nodes[begin].first;
    const Index count = data_.nodes[end - 1].first + data_.nodes[end - 1].width - first;
    std::vector<Matrix> pulls;
    Matrix largest = Matrix::Zero(features[0]->cols() - first, count);
    for (Index k = 0; k < conditions; ++k) {
      runtime_.poll();
      pulls.push_back(pulls_onwards(*features[k], left[k], first, count));
      largest = largest.cwiseMax(pulls[k].cwiseAbs());
    }
    const std::unique_ptr<Penalty> penalty = make_penalty(settings_.coupling);
    Matrix pull;
    for (Index a = begin; a < end; ++a) {
      runtime_.poll();
      const auto visit = [&](const Term& term, const Matrix& own) {
        if (prior_factor(term) < kInfinity) task(a, term, own, *penalty);
      };
      const Node& one = data_.nodes[a];
      const Vector factors = prior_.factors(a);
      const Vector strongest =
          largest.middleCols(one.first - first, one.width).rowwise().maxCoeff();
      for (Index b = a + 1; b < data_.node_count(); ++b) {
        const Node& other = data_.nodes[b];
        const Index row = other.first - first;
        if (strongest.segment(row, other.width).maxCoeff() <= lambda * factors[b]) continue;
        pull.setZero(one.width * other.width, conditions);
        for (Index k = 0; k < conditions; ++k) {
          if (!data_.estimable(Term::edge(a, b), k)) continue;
          Eigen::Map<Matrix>(pull.col(k).data(), one.width, other.width) =
              pulls[k].block(row, one.first - first, other.width, one.width).transpose();
        }
        visit(Term::edge(a, b), pull);
      }
      if (modifiers_) visit_modifiers(data_, features, left, a, visit);
    }
  });
}

Strength PublishedSolver::largest_strength() {
  Matrix largest = Matrix::Zero(data_.node_count(), 2);
  survey(0, [&](const Index node, const Term& term, const Matrix& pull, const Penalty& penalty) {
    const PenaltyWeights weights = weights_of(term);
    for (Index i = 0; i < pull.rows(); ++i) {
      const Strength own = penalty.largest_strength(pull.row(i), weights);
      largest(node, 0) = std::max(largest(node, 0), own.lambda);
      largest(node, 1) = std::max(largest(node, 1), own.rho);
    }
  });
  return {largest.col(0).maxCoeff(), largest.col(1).maxCoeff()};
}

Terms PublishedSolver::present_terms() const {
  Terms terms;
  for (const Model& model : models_) {
    const Index earlier = length(terms);
    for (const auto& [term, block] : model.blocks) terms.push_back(term);
    std::inplace_merge(terms.begin(), terms.begin() + earlier, terms.end());
    terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  }
  return terms;
}

Terms PublishedSolver::violators(const Terms& known, const Strength& strength) const {
  std::vector<Candidates> by_node(data_.node_count());
  const Vector ones = Vector::Ones(data_.condition_count());
  survey(strength.lambda,
         [&](const Index node, const Term& term, const Matrix& pull, Penalty& penalty) {
           if (pull.cwiseAbs().maxCoeff() <= strength.lambda * prior_factor(term)) return;
           if (std::binary_search(known.begin(), known.end(), term)) return;
           const PenaltyWeights weights = weights_of(term);
           Vector step;
           double excess = 0;
           for (Index i = 0; i < pull.rows(); ++i) {
             penalty.minimise(ones, pull.row(i), weights, strength, step);
             excess += step.squaredNorm();
           }
           if (excess > 0) by_node[node].push_back({term, excess});
         });
  Terms terms;
  for (Candidates& own : by_node) {
    keep_best(own, kAdmittedPerNode);
    for (const Candidate& candidate : own) terms.push_back(candidate.term);
  }
  return terms;
}

// Returns the violators outside `terms`, as soon as the fit is close enough to tell them.
Terms PublishedSolver::minimise_on(const Terms& terms, const Strength& strength, Outcome& outcome) {
  Joint joint(data_, terms, models_, kNoShrinkage, runtime_);
  std::vector<PenaltyWeights> weights;
  for (const Term& term : terms)
    weights.insert(weights.end(), term.block_size(data_.nodes), weights_of(term));
  PenalisedQuadratic<BlockSum> model{
      joint.hessians(), {}, &weights, std::vector<Strength>(weights.size(), strength)};
  const auto penalty = [&](const Matrix& values) { return model.penalty_value(*penalty_, values); };
  bool checked = false;
  for (int step = 1;; ++step) {
    ++outcome.iterations;
    joint.expand();
    model.pull = joint.pull();
    Matrix proposal = joint.values();
    outcome.optimality =
        std::max(joint.own_distance(),
                 model.descend(*penalty_, settings_.tolerance / 10, runtime_, proposal));
    outcome.converged = outcome.optimality < settings_.tolerance;
    const bool last = !joint.step_towards(proposal, penalty) || outcome.converged ||
                      step == kMostSteps || outcome.iterations >= settings_.max_iterations;
    if (!last && (checked || outcome.optimality > kCloseEnough)) continue;
    checked = true;
    models_ = joint.models();
    outcome.deviance = joint.deviance();
    if (last && !outcome.converged) return {};
    Terms admitted = violators(terms, strength);
    if (last || !admitted.empty()) return admitted;
  }
}

void PublishedSolver::conclude(Outcome& outcome) const {
  ComplexityTally tally(Coupling::kFused, data_.node_count());
  const Terms terms = present_terms();
  for (const Term& term : terms) {
    Matrix values = Matrix::Zero(term.block_size(data_.nodes), data_.condition_count());
    for (Index k = 0; k < values.cols(); ++k) {
      const auto found = models_[k].blocks.find(term);
      if (found != models_[k].blocks.end()) values.col(k) = found->second;
    }
    for (Index i = 0; i < values.rows(); ++i) tally.add(term[0], Pattern::of_values(values.row(i)));
  }
  outcome.complexity = tally.total();
  outcome.complexity.edges = static_cast<double>(terms.size());
  if (!edge_prices_.isZero(0)) outcome.complexity.surcharge = 0;
  for (Index k = 0; k < data_.condition_count(); ++k) {
    outcome.complexity.surcharge += edge_prices_[k] * static_cast<double>(models_[k].blocks.size());
  }
}

Outcome PublishedSolver::solve(const Strength& strength) {
  // Past a quarter of the samples for each node, the conditionals begin to interpolate.
  const double capacity = data_.sample_count() * static_cast<double>(data_.node_count()) / 8;
  Outcome outcome;
  Terms terms = present_terms();
  Terms admitted = violators(terms, strength);
  do {
    terms.insert(terms.end(), admitted.begin(), admitted.end());
    std::sort(terms.begin(), terms.end());
    admitted = minimise_on(terms, strength, outcome);
    outcome.saturated = !admitted.empty() && static_cast<double>(present_terms().size()) > capacity;
  } while (!admitted.empty() && !outcome.saturated &&
           outcome.iterations < settings_.max_iterations);
  outcome.converged = outcome.converged && admitted.empty();
  conclude(outcome);
  return outcome;
}

}  // namespace rewirenet::mixed
