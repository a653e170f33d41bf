// How LatentMoments is estimated from the counts.

#include <algorithm>
#include <cmath>

#include "core/products.h"
#include "count/latent_moments.h"
#include "count/marginal.h"

namespace rewirenet::count {
namespace {

// A first guess at the log depth, beyond the covariates. The covariance gets it back in full, so it
// serves only to tell each count's noise. Among few genes it would absorb that noise.
Vector rough_depth(const Samples& samples, const Matrix& covariate_basis) {
  constexpr Index kLeastGenes = 30;
  const Vector means = samples.counts.colwise().mean();
  if ((means.array() > 0).count() < kLeastGenes) return Vector::Zero(samples.counts.rows());
  const Vector weights = (1 + means.array()).inverse();
  return adjusted(((samples.counts * weights).array() + 0.5).log().matrix(), covariate_basis);
}

// Indicators of the samples in which a gene was perturbed, or clearly moved by another's
// perturbation. Each such group gets a mean of its own, or all would pass for one wide Gaussian.
Matrix moved_groups(const Samples& samples, const Index gene, const Vector& offset) {
  constexpr double kClearShift = 5;  // standard errors
  Vector logs;
  Matrix groups(offset.size(), 0);
  for (Index target = 0; target < length(samples.perturbed); ++target) {
    const Indices& group = samples.perturbed[target];
    if (group.empty()) continue;
    if (logs.size() == 0)
      logs = standardised((samples.counts.col(gene).array() + 0.5).log().matrix() - offset);
    double total = 0;
    for (const Index sample : group) total += logs[sample];
    if (target != gene && std::abs(total) < kClearShift * std::sqrt(group.size())) continue;
    groups.conservativeResize(Eigen::NoChange, groups.cols() + 1);
    groups.rightCols(1).setZero();
    for (const Index sample : group) groups(sample, groups.cols() - 1) = 1;
  }
  return groups;
}

// A group without reads has no finite mean, so none is taken below half a read in all.
Vector group_shifts(const Matrix& groups, const Marginal& fit, const Vector& baseline) {
  const Vector expected =
      groups.transpose() * (baseline.array() + fit.sd * fit.sd / 2).exp().matrix();
  const Vector least = (0.5 / expected.array()).log().min(0.0);
  return groups * fit.effects.tail(groups.cols()).cwiseMax(least);
}

}  // namespace

LatentMoments::LatentMoments(const Samples& samples, const bool estimate_depth,
                             const Runtime& runtime)
    : samples_(samples) {
  const Index count = samples.counts.rows();
  const Index genes = samples.counts.cols();
  const auto n = static_cast<double>(count);
  const Matrix basis = orthonormal_columns(samples.covariates);
  freedom_ = n - std::round(basis.squaredNorm());
  const Vector rough = estimate_depth ? rough_depth(samples, basis) : Vector::Zero(count);
  Matrix predictors(count, samples.covariates.cols() + 1);
  predictors << samples.covariates, rough;

  // Left to the threads to fill, which also maps their memory.
  Matrix means(count, genes);
  Matrix reliability(count, genes);
  Vector sd = Vector::Zero(genes);
  Vector bend = Vector::Zero(genes);
  Vector slope = Vector::Zero(genes);
  covariate_effects_.resize(samples.covariates.cols(), genes);
  values_.resize(count, genes);
  const bool perturbed = std::any_of(samples.perturbed.begin(), samples.perturbed.end(),
                                     [](const Indices& own) { return !own.empty(); });
  Matrix knockdowns = Matrix::Zero(count, perturbed ? genes : 0);
  residuals_ = knockdowns;
  noise_.setZero(genes);
  nuisance_.removed_noise.setZero(genes);
  nuisance_.loadings.resize(0, genes);
  nuisance_.factors.resize(count, 0);
  runtime.parallel_for(genes, [&](const Index gene) {
    for (Matrix* const own : {&means, &reliability, &values_}) own->col(gene).setZero();
    const Matrix groups = moved_groups(samples, gene, samples.offset + rough);
    Matrix own(count, predictors.cols() + groups.cols());
    own.leftCols(predictors.cols()) = predictors;
    own.rightCols(groups.cols()) = groups;
    const Marginal fit = fit_marginal(samples.counts.col(gene), own, samples.offset + rough);
    covariate_effects_.col(gene) = fit.effects.head(samples.covariates.cols());
    if (fit.sd == 0) return;
    // The share of the latent variance that a count reveals, as expected from its baseline alone.
    Matrix smooth(count, 3);
    smooth.col(0).setOnes();
    smooth.col(1) = samples.offset + rough + own * fit.effects;
    smooth.col(2) = smooth.col(1).cwiseAbs2();
    const Vector revealed = 1 - fit.variance.array();
    const Vector surprise = adjusted(revealed, orthonormal_columns(smooth));
    reliability.col(gene) = (revealed - surprise).cwiseMax(0.0);
    const double squares = reliability.col(gene).squaredNorm();
    if (!(squares > 0)) return;
    means.col(gene) = fit.mean;
    sd[gene] = fit.sd;
    bend[gene] = (2 * fit.mean.dot(surprise) - fit.skew.sum()) / n;
    slope[gene] = 1 + fit.effects[predictors.cols() - 1];
    values_.col(gene) = fit.sd * std::sqrt(n / squares) * fit.mean;
    noise_[gene] = std::max(values_.col(gene).squaredNorm() / n - fit.sd * fit.sd, 0.0);
    nuisance_.removed_noise[gene] = noise_to_remove(gene, fit.sd * fit.sd);
    if (perturbed) {
      residuals_.col(gene) = values_.col(gene);
      const Vector baseline =
          samples.offset + rough + predictors * fit.effects.head(predictors.cols());
      knockdowns.col(gene) = adjusted(group_shifts(groups, fit, baseline), basis);
    }
    values_.col(gene) += slope[gene] * rough;
  });

  pairwise_ = gram_matrix(means, runtime);
  const Matrix linear = gram_matrix(reliability, runtime);
  const double rough_variance = rough.squaredNorm() / n;
  runtime.parallel_for(genes, [&](const Index b) {
    for (Index a = 0; a < genes; ++a) {
      double correlation = a == b ? 1 : 0;
      if (a != b && linear(a, b) > 0) {
        const double first = pairwise_(a, b) / linear(a, b);
        const double curve = 2 * first * n * bend[a] * bend[b] / linear(a, b);
        correlation = std::clamp(2 * first / (1 + std::sqrt(std::max(1 + curve, 0.25))), -1.0, 1.0);
      }
      pairwise_(a, b) = correlation * sd[a] * sd[b] + slope[a] * slope[b] * rough_variance;
    }
    pairwise_(b, b) += noise_[b];
  });
  if (perturbed) {
    add_knockdowns(knockdowns);
    reliability_ = std::move(reliability);
    sd_ = sd;
  }
  drop_depth();
}

void LatentMoments::add_knockdowns(const Matrix& knockdowns) {
  for (Index gene = 0; gene < genes(); ++gene) {
    if (knockdowns.col(gene).isZero(0)) continue;
    const Vector shift = knockdowns.col(gene) / static_cast<double>(values_.rows());
    const Vector covariation = values_.transpose() * shift;
    pairwise_.col(gene) += covariation;
    pairwise_.row(gene) += covariation.transpose();
    pairwise_(gene, gene) += shift.dot(knockdowns.col(gene));
    values_.col(gene) += knockdowns.col(gene);
  }
}

}  // namespace rewirenet::count
