#include "count/factors.h"

#include <algorithm>
#include <cmath>

namespace rewirenet::count {
namespace {

// The residuals of one condition's regressions. A regulator's noise would be shared by its targets
// and look like a factor, so here each residual has that much noise of its own.
class Residuals {
 public:
  Residuals(const LatentMoments& moments, const std::vector<Indices>& parents,
            const Runtime& runtime)
      : moments_(moments),
        runtime_(runtime),
        links_(parents.size()),
        noise_(moments.nuisance().removed_noise) {
    std::vector<bool> placed(parents.size(), false);
    const std::function<void(Index)> place = [&](const Index gene) {
      if (placed[gene]) return;
      placed[gene] = true;
      for (const Index parent : parents[gene]) place(parent);
      order_.push_back(gene);
    };
    for (Index gene = 0; gene < moments.genes(); ++gene) {
      place(gene);
      links_[gene] = moments.regression(gene, parents[gene]);
      for (const Link& link : links_[gene])
        noise_[gene] += link.weight * link.weight * moments.removed_noise(link.gene);
    }
  }

  // With the factors in it, and not the depth.
  Covariance covariance() const {
    Vector variance = of(moments_.nuisance().loadings.transpose()).rowwise().squaredNorm() + noise_;
    for (Index gene = 0; gene < variance.size(); ++gene) {
      variance[gene] += moments_.residual_variance(gene, links_[gene]);
    }
    const auto times = [this](const Matrix& weights) -> Matrix {
      const Vector& depth_part = moments_.nuisance().depth_part;
      const Matrix own = gene_weights(weights);
      Matrix product = moments_.total_times(own, runtime_) - depth_part * own.colwise().sum();
      product.rowwise() -= depth_part.transpose() * own;
      const Vector varying = (moments_.variances().array() != 0).cast<double>();
      return of(varying.asDiagonal() * product) + noise_.asDiagonal() * weights;
    };
    return {variance, times, moments_.freedom()};
  }

  // The weights of the genes that make the same sums as `weights` of the residuals.
  Matrix gene_weights(const Matrix& weights) const {
    Matrix result = weights;
    for (Index gene = 0; gene < weights.rows(); ++gene) {
      for (const Link& link : links_[gene])
        result.row(link.gene) -= link.weight * weights.row(gene);
    }
    return result;
  }

  // The genes' values, in rows, to which these residuals lead.
  Matrix passed_along(Matrix residuals) const {
    for (const Index gene : order_) {
      for (const Link& link : links_[gene])
        residuals.row(gene) += link.weight * residuals.row(link.gene);
    }
    return residuals;
  }

 private:
  Matrix of(const Matrix& values) const {
    Matrix result = values;
    for (Index gene = 0; gene < values.rows(); ++gene) {
      for (const Link& link : links_[gene]) result.row(gene) -= link.weight * values.row(link.gene);
    }
    return result;
  }

  const LatentMoments& moments_;
  const Runtime& runtime_;
  std::vector<Links> links_;
  Indices order_;
  Vector noise_;
};

Index room_for_factors(const LatentMoments& moments) {
  return static_cast<Index>(moments.freedom()) / 4;
}

Vector standardiser(const Covariance& covariance) {
  return (covariance.variance.array() > 0).select(covariance.variance.array().rsqrt(), 0.0);
}

std::vector<Residuals> residuals_of(const std::vector<LatentMoments>& conditions,
                                    const Graphs& graphs, const Runtime& runtime) {
  std::vector<Residuals> residuals;
  residuals.reserve(conditions.size());
  for (Index k = 0; k < length(conditions); ++k)
    residuals.emplace_back(conditions[k], graphs[k], runtime);
  return residuals;
}

// The factors of the conditions' mean correlations.
FactorAxes pooled_factors(const std::vector<Residuals>& residuals, const FactorBar& bar,
                          const Runtime& runtime) {
  std::vector<Covariance> conditions;
  conditions.reserve(residuals.size());
  for (const Residuals& own : residuals) conditions.push_back(own.covariance());
  Covariance pooled{Vector::Zero(conditions.front().variance.size()), {}};
  for (const Covariance& own : conditions) {
    pooled.variance += own.freedom * (own.variance.array() > 0).cast<double>().matrix();
    pooled.freedom += own.freedom;
  }
  pooled.variance /= pooled.freedom;
  pooled.times = [&](const Matrix& weights) {
    Matrix total = Matrix::Zero(weights.rows(), weights.cols());
    for (const Covariance& own : conditions) {
      const Vector scale = standardiser(own);
      total += own.freedom / pooled.freedom * scale.asDiagonal() *
               own.times(scale.asDiagonal() * weights);
    }
    return total;
  };
  return find_factors(pooled, standardiser(pooled), bar, runtime);
}

void remove_factors(const Residuals& residuals, const FactorAxes& axes, LatentMoments& moments) {
  // As in HiddenFactors::remove_from(), a score shrinks to the size of the noise along it.
  const Eigen::ArrayXd left = axes.strength.array().rsqrt();
  const Vector shares = ((1 - left) / (1 + left)).sqrt();
  moments.set_factors(residuals.passed_along(axes.loadings()),
                      residuals.gene_weights(axes.weights * shares.asDiagonal()));
}

}  // namespace

FactorBar factor_bar(const std::vector<LatentMoments>& conditions, const Index most) {
  Index allowed = 0;
  for (const LatentMoments& moments : conditions)
    allowed = std::max(allowed, room_for_factors(moments));
  FactorBar bar{std::min({most, allowed, conditions.front().genes() / 5})};
  // Among many samples, the approximations of the moments would pass for weaker factors.
  bar.least_strength = 2;
  return bar;
}

bool leave_a_factor(const std::vector<LatentMoments>& conditions, const Graphs& graphs,
                    FactorBar bar, const Runtime& runtime) {
  bar.most = std::min<Index>(bar.most, 1);
  return bar.most > 0 &&
         pooled_factors(residuals_of(conditions, graphs, runtime), bar, runtime).count() > 0;
}

bool update_factors(std::vector<LatentMoments>& conditions, const Graphs& graphs,
                    const FactorBar& bar, const Runtime& runtime) {
  // Few, so that a condition's factors do not drift from the pooled ones to its own noise, or to
  // its hubs.
  constexpr int kSteps = 2;
  const std::vector<Residuals> residuals = residuals_of(conditions, graphs, runtime);
  for (LatentMoments& moments : conditions) moments.use_plain_covariance(runtime);
  const FactorAxes pooled = pooled_factors(residuals, bar, runtime);
  const bool more = pooled.count() > conditions.front().factor_count();
  runtime.parallel_for(length(conditions), [&](const Index k) {
    const Covariance covariance = residuals[k].covariance();
    const Vector scale = standardiser(covariance);
    Matrix start = scale.asDiagonal() * pooled.weights;
    start.rightCols(std::max<Index>(pooled.count() - room_for_factors(conditions[k]), 0)).setZero();
    const FactorAxes axes =
        adapt_factors(covariance, start, scale.cwiseAbs2().cwiseProduct(pooled.precision), kSteps);
    if (!more) {
      remove_factors(residuals[k], axes, conditions[k]);
      return;
    }
    // Where a gene stood in for a factor, the residuals hold only the rest of it. That has the
    // factor's own pattern of loadings, by which the whole is found in the genes' values.
    const Residuals values(conditions[k], std::vector<Indices>(scale.size()), runtime);
    const Covariance whole = values.covariance();
    const Vector precision = standardiser(whole).cwiseAbs2();
    const Matrix weights = precision.asDiagonal() * residuals[k].passed_along(axes.covariances);
    remove_factors(values, adapt_factors(whole, weights, precision, kSteps), conditions[k]);
  });
  return more;
}

}  // namespace rewirenet::count
