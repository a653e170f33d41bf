#include "mixed/screen.h"

#include <algorithm>
#include <cmath>

#include "core/combinations.h"
#include "core/decompositions.h"
#include "core/products.h"

namespace rewirenet::mixed {
namespace {

constexpr Index kEdgesPerNode = 6;
constexpr Index kModifiersPerNumber = 4;

// The better of "in all conditions" and "in one", less the price of the block's further values.
double promise_of(const Eigen::Ref<const Matrix>& scores, const Eigen::Ref<const Vector>& variances,
                  const double value_price) {
  constexpr double kChangeHandicap = 3;
  double best = scores.rowwise().sum().squaredNorm() / std::max(variances.sum(), 1e-300);
  for (Index k = 0; k < scores.cols(); ++k) {
    if (variances[k] > 0)
      best = std::max(best, scores.col(k).squaredNorm() / variances[k] - kChangeHandicap);
  }
  return best - value_price * static_cast<double>(scores.rows() - 1) / 2;
}

}  // namespace

bool forbids(const EdgePrior& prior, const Term& modifier) {
  return std::max({prior.factor(modifier[0], modifier[1]), prior.factor(modifier[0], modifier[2]),
                   prior.factor(modifier[1], modifier[2])}) == kInfinity;
}

void keep_best(Candidates& candidates, const Index count) {
  const auto end = candidates.begin() + std::min(count, length(candidates));
  std::partial_sort(candidates.begin(), end, candidates.end(),
                    [](const Candidate& a, const Candidate& b) {
                      return a.promise != b.promise ? a.promise > b.promise : a.term < b.term;
                    });
  candidates = Candidates(candidates.begin(), end);  // which also frees the rest
}

void visit_modifiers(const Data& data, const std::vector<const Matrix*>& features,
                     const std::vector<Matrix>& residuals, const Index number,
                     const std::function<void(const Term&, const Matrix&)>& visit) {
  Indices partners;
  Indices factors;
  for (Index node = 0; node < data.node_count(); ++node) {
    if (!data.nodes[node].is_number()) factors.push_back(node);
    if (data.nodes[node].is_number() && node > number) partners.push_back(node);
  }
  if (!data.nodes[number].is_number() || partners.empty() || factors.empty()) return;
  std::vector<Matrix> pulls;
  for (Index k = 0; k < data.condition_count(); ++k) {
    const Matrix& x = *features[k];
    const Matrix& e = residuals[k];
    const Index own = data.nodes[number].first;
    Matrix products(x.rows(), length(partners));
    Matrix crossed(x.rows(), length(partners));
    for (Index s = 0; s < length(partners); ++s) {
      const Index other = data.nodes[partners[s]].first;
      products.col(s) = x.col(own).cwiseProduct(x.col(other));
      crossed.col(s) =
          e.col(own).cwiseProduct(x.col(other)) + x.col(own).cwiseProduct(e.col(other));
    }
    Columns levels(x.rows());
    Columns level_residuals(x.rows());
    for (const Index factor : factors) {
      for (Index u = 0; u < data.nodes[factor].width; ++u) {
        levels.add(x, data.nodes[factor].first + u);
        level_residuals.add(e, data.nodes[factor].first + u);
      }
    }
    pulls.emplace_back(cross_product(level_residuals, Columns(products)) +
                       cross_product(levels, Columns(crossed)));
  }
  Matrix block;
  for (Index s = 0; s < length(partners); ++s) {
    Index row = 0;
    for (const Index factor : factors) {
      const Term term = Term::modifier(factor, number, partners[s]);
      block.setZero(data.nodes[factor].width, data.condition_count());
      for (Index k = 0; k < block.cols(); ++k) {
        if (data.estimable(term, k)) block.col(k) = pulls[k].col(s).segment(row, block.rows());
      }
      row += block.rows();
      visit(term, block);
    }
  }
}

Screen::Screen(const Data& data, const Runtime& runtime)
    : data_(data),
      whitening_(data.node_count()),
      features_(data.condition_count()),
      residuals_(data.condition_count()),
      variance_(data.node_count(), data.condition_count()),
      residual_variance_(Matrix::Zero(data.node_count(), data.condition_count())) {
  runtime.parallel_for(data.condition_count(), [&](const Index k) {
    const Samples& samples = data.conditions[k];
    features_[k] = adjusted(samples.features, orthonormal_columns(samples.covariates));
    residuals_[k].setZero(samples.features.rows(), samples.features.cols());
  });
  runtime.parallel_for(data.node_count(), [&](const Index a) {
    const Node& node = data.nodes[a];
    Matrix covariance = 1e-9 * Matrix::Identity(node.width, node.width);
    for (const Matrix& features : features_) {
      const Matrix own = features.middleCols(node.first, node.width);
      covariance += cross_product(own, own) / data.sample_count();
    }
    const Spectrum spectrum = symmetric_spectrum(covariance);
    whitening_[a] = spectrum.vectors * spectrum.values.cwiseSqrt().cwiseInverse().asDiagonal();
    for (Index k = 0; k < data.condition_count(); ++k) {
      auto own = features_[k].middleCols(node.first, node.width);
      own = Matrix(own.lazyProduct(whitening_[a]));
      variance_(a, k) = own.squaredNorm() / static_cast<double>(own.size());
    }
  });
}

// The node's whitened residuals, which are also noted, and then a basis of its neighbours.
Matrix Screen::probes(const NodeFit& fit, const NodeLikelihood& likelihood, const Index k) {
  const Node& node = data_.nodes[fit.node];
  if (!data_.varies(fit.node, k)) return {};
  const Conditional& conditional = likelihood.conditional(k);
  const Matrix residuals =
      combine(Columns(conditional.residuals(likelihood.parameters(k))), whitening_[fit.node]);
  residuals_[k].middleCols(node.first, node.width) = residuals;
  residual_variance_(fit.node, k) = residuals.squaredNorm() / static_cast<double>(residuals.size());
  const Index neighbours = conditional.predictors().size() - data_.conditions[k].covariates.cols();
  Matrix result(residuals.rows(), node.width + neighbours);
  result.leftCols(node.width) = residuals;
  result.rightCols(neighbours) =
      orthonormal_columns(copy_of(conditional.predictors())).rightCols(neighbours);
  return result;
}

std::vector<Candidates> Screen::edges(const std::vector<const NodeFit*>& fits,
                                      const EdgePrior& prior, const double value_price) {
  // By node and condition: first the probes, and then their products with all features.
  std::vector<std::vector<Matrix>> products(fits.size());
  for (Index i = 0; i < length(fits); ++i) {
    const NodeLikelihood likelihood(data_, *fits[i]);
    for (Index k = 0; k < data_.condition_count(); ++k)
      products[i].push_back(probes(*fits[i], likelihood, k));
  }
  for (Index k = 0; k < data_.condition_count(); ++k) {
    Columns all(features_[k].rows());
    for (const std::vector<Matrix>& own : products) all.add(own[k]);
    const Matrix together = cross_product(Columns(features_[k]), all);
    Index first = 0;
    for (std::vector<Matrix>& own : products) {
      const Index count = own[k].cols();
      own[k] = together.middleCols(first, count).transpose();
      first += count;
    }
  }
  std::vector<Candidates> result;
  for (Index i = 0; i < length(fits); ++i)
    result.push_back(pick(*fits[i], products[i], prior, value_price));
  return result;
}

Candidates Screen::pick(const NodeFit& fit, const std::vector<Matrix>& by_condition,
                        const EdgePrior& prior, const double value_price) const {
  const Node& node = data_.nodes[fit.node];
  const Index conditions = data_.condition_count();
  Matrix scores = Matrix::Zero(features_.front().cols() * node.width, conditions);
  Matrix variances = Matrix::Zero(conditions, data_.node_count());
  for (Index k = 0; k < conditions; ++k) {
    if (!data_.varies(fit.node, k)) continue;
    const Matrix& products = by_condition[k];
    Eigen::Map<Matrix>(scores.col(k).data(), node.width, products.cols()) =
        products.topRows(node.width);
    for (Index b = 0; b < data_.node_count(); ++b) {
      const Node& other = data_.nodes[b];
      const double whole = variance_(b, k) * static_cast<double>(features_[k].rows());
      const double explained =
          products.block(node.width, other.first, products.rows() - node.width, other.width)
              .squaredNorm() /
          static_cast<double>(other.width);
      variances(k, b) = residual_variance_(fit.node, k) * std::max(whole - explained, 1e-8 * whole);
    }
  }
  Vector factors = prior.factors(fit.node);
  for (const auto& [term, pattern, values] : fit.entries) {
    if (!term.is_modifier()) factors[term[0]] = factors[term[1]] = kInfinity;
  }
  Candidates candidates;
  for (Index b = 0; b < data_.node_count(); ++b) {
    const Node& other = data_.nodes[b];
    if (factors[b] == kInfinity || factors[b] == 0) continue;
    const double promise =
        promise_of(scores.middleRows(other.first * node.width, other.width * node.width),
                   variances.col(b), value_price);
    if (promise > 0) candidates.push_back({Term::edge(fit.node, b), promise / factors[b]});
  }
  keep_best(candidates, kEdgesPerNode);
  return candidates;
}

Candidates Screen::modifiers(const Index number, const double value_price) const {
  std::vector<const Matrix*> features;
  for (const Matrix& own : features_) features.push_back(&own);
  Candidates candidates;
  Vector variances(data_.condition_count());
  visit_modifiers(data_, features, residuals_, number, [&](const Term& term, const Matrix& scores) {
    for (Index k = 0; k < variances.size(); ++k) {
      // The three nodes' scores are nearly proportional, so their standard deviations add.
      auto product = static_cast<double>(features_[k].rows());
      double spread = 0;
      for (const Index node : term) {
        product *= variance_(node, k);
        if (variance_(node, k) > 0)
          spread += std::sqrt(residual_variance_(node, k) / variance_(node, k));
      }
      variances[k] = product * spread * spread;
    }
    const double promise = promise_of(scores, variances, value_price);
    if (promise > value_price) candidates.push_back({term, promise});
  });
  keep_best(candidates, kModifiersPerNumber);
  return candidates;
}

}  // namespace rewirenet::mixed
