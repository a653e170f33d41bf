#include "core/hidden_factors.h"

#include <algorithm>
#include <cmath>

#include "core/decompositions.h"
#include "core/products.h"

namespace rewirenet {
namespace {

// Keeps a factor from becoming a copy of one variable.
constexpr double kLeastNoiseShare = 0.02;
constexpr Index kSpareVectors = 4;
constexpr double kLeastSpread = 0.05;  // in units of the noise

Vector reciprocal_or_zero(const Vector& x) { return (x.array() > 0).select(x.cwiseInverse(), 0.0); }

double factor_price(const Vector& variance, const FactorBar& bar) {
  return bar.loading_price * static_cast<double>((variance.array() > 0).count());
}

// One step of subspace iteration, for the leading eigenvectors in units of the noise.
void step_axes(const Covariance& covariance, Matrix weights, FactorAxes& axes) {
  const Vector root = axes.precision.cwiseSqrt();
  weights =
      root.asDiagonal() * orthonormal_columns(reciprocal_or_zero(root).asDiagonal() * weights);
  const Matrix covariances = covariance.times(weights);
  const Spectrum spread = symmetric_spectrum(cross_product(weights, covariances));
  // An estimated covariance can have directions of no variance, or less.
  const Vector whitening =
      (spread.values.array() > kLeastSpread).select(spread.values.array().rsqrt(), 0.0);
  Matrix rotation = spread.vectors * whitening.asDiagonal();
  const Matrix signal = cross_product(covariances, axes.precision.asDiagonal() * covariances);
  const Spectrum spectrum = symmetric_spectrum(cross_product(rotation, signal * rotation));
  rotation *= spectrum.vectors;
  axes.weights = weights * rotation;
  axes.covariances = covariances * rotation;
  axes.strength = spectrum.values;
}

FactorAxes leading(const FactorAxes& axes, const Index count) {
  return {axes.weights.leftCols(count), axes.covariances.leftCols(count),
          axes.strength.head(count).cwiseMax(1.0), axes.precision};
}

Vector noise_left(const Covariance& covariance, const FactorAxes& axes, const Index count) {
  const Vector explained = leading(axes, count).loadings().rowwise().squaredNorm();
  return (covariance.variance - explained).cwiseMax(kLeastNoiseShare * covariance.variance);
}

// The weights of the next step, with new columns up to `width`.
Matrix next_weights(const FactorAxes& axes, const Vector& start, const Index width) {
  const Index before = (axes.strength.array() > kLeastSpread / 2).count();
  Matrix weights = Matrix::Zero(start.size(), width);
  weights.leftCols(before) = axes.precision.asDiagonal() * axes.covariances.leftCols(before);
  for (Index j = 0; j < start.size(); ++j) {
    if (j % width >= before) weights(j, j % width) = start[j];
  }
  return weights;
}

}  // namespace

Matrix FactorAxes::loadings() const {
  return covariances * (1 - strength.array().inverse()).sqrt().matrix().asDiagonal();
}

FactorAxes find_factors(const Covariance& covariance, const Vector& start, const FactorBar& bar,
                        const Runtime& runtime) {
  const double freedom = covariance.freedom;
  const double price = factor_price(covariance.variance, bar);
  const Index widest = std::min(static_cast<Index>(freedom) + 1, start.size());
  const Matrix none(start.size(), 0);
  FactorAxes axes{none, none, {}, reciprocal_or_zero(covariance.variance)};
  Index count = 0;
  int quiet_steps = 0;
  for (int step = 0; step < 200; ++step) {
    runtime.poll();
    step_axes(covariance, next_weights(axes, start, std::min(count + kSpareVectors, widest)), axes);
    // The noise variances are too small by the degrees of freedom that the factors took.
    const double deflation = 1 - static_cast<double>(count) / freedom;
    const Index before = count;
    for (; count < std::min(bar.most, axes.count()); ++count) {
      const double strength = deflation * axes.strength[count];
      if (strength <= bar.least_strength || freedom * (strength - 1 - std::log(strength)) <= price)
        break;
    }
    quiet_steps = count > before ? 0 : quiet_steps + 1;
    const Vector noise = noise_left(covariance, axes, count);
    // In units of the variances' standard error, which is sqrt(2 / freedom) of their size.
    const double moved = (noise.array() > 0)
                             .select(noise.array() * axes.precision.array() - 1, 0.0)
                             .abs()
                             .maxCoeff() *
                         std::sqrt(freedom / 2);
    axes.precision = reciprocal_or_zero(noise);
    if (quiet_steps >= 6 && moved < 0.05) break;
  }
  count = std::min(count, (axes.strength.array() > bar.least_strength).count());
  return leading(axes, count);
}

FactorAxes adapt_factors(const Covariance& covariance, const Matrix& weights,
                         const Vector& precision, const int steps) {
  FactorAxes axes{weights, weights, {}, precision};
  for (int step = 0; step < steps && weights.cols() > 0; ++step) {
    step_axes(covariance, step == 0 ? weights : axes.precision.asDiagonal() * axes.covariances,
              axes);
    axes.precision = reciprocal_or_zero(noise_left(covariance, axes, axes.count()));
  }
  return leading(axes, axes.count());
}

Matrix HiddenFactors::loadings(const Matrix& residuals, const double freedom) const {
  const Vector share = ((1 - strength.array().inverse()) / freedom).sqrt();
  return cross_product(residuals, scores) * share.asDiagonal();
}

Matrix HiddenFactors::remove_from(const Matrix& columns) const {
  if (count() == 0) return columns;
  const Vector removed = 1 - strength.array().rsqrt();
  const Matrix along = cross_product(columns, scores) * removed.asDiagonal();
  return columns - scores * along.transpose();
}

HiddenFactors fit_hidden_factors(const Matrix& residuals, const double freedom, const Index most,
                                 const Runtime& runtime) {
  const Matrix transposed = residuals.transpose();
  const auto times = [&](const Matrix& weights) -> Matrix {
    return cross_product(residuals, cross_product(transposed, weights)) / freedom;
  };
  const Vector variance = residuals.colwise().squaredNorm() / freedom;
  // Each column is turned to a positive skew, so that a variable's sign does not matter.
  const Vector start = Vector::NullaryExpr(variance.size(), [&](const Index j) {
    const double skew = residuals.col(j).normalized().array().cube().sum();
    return variance[j] > 0 ? std::copysign(1 / std::sqrt(variance[j]), skew) : 0.0;
  });
  const FactorBar bar{most};
  const FactorAxes axes = find_factors({variance, times, freedom}, start, bar, runtime);
  return {cross_product(transposed, axes.weights) / std::sqrt(freedom), axes.strength,
          factor_price(variance, bar) * static_cast<double>(axes.count())};
}

double factor_deviance(const Matrix& residuals, const Vector& noise_variance,
                       const Matrix& loadings) {
  constexpr double kTwoPi = 6.283185307179586;
  const auto samples = static_cast<double>(residuals.rows());
  const Vector precision = reciprocal_or_zero(noise_variance);
  const auto variance = noise_variance.array();
  const double diagonal = samples * (variance > 0).select((kTwoPi * variance).log(), 0.0).sum() +
                          residuals.colwise().squaredNorm().dot(precision);
  if (loadings.cols() == 0) return diagonal;
  // Woodbury's identity and the matrix determinant lemma.
  const Matrix weighted = precision.asDiagonal() * loadings;
  const Inverse posterior = invert(Matrix::Identity(loadings.cols(), loadings.cols()) +
                                   cross_product(loadings, weighted));
  const Matrix projected = residuals * weighted;
  return diagonal + samples * posterior.log_determinant -
         cross_product(projected, projected).cwiseProduct(posterior.matrix).sum();
}

}  // namespace rewirenet
