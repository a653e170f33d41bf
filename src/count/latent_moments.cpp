#include "count/latent_moments.h"

#include <algorithm>

#include "core/decompositions.h"
#include "core/products.h"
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

// Some noise stays on the diagonal as a ridge. A share in proportion to 1 / sqrt(n) biases the
// covariances by no more than their sampling error. A gene that is mostly noise keeps more, or its
// correlations would be too erratic to regress on.
double noise_to_keep(const double signal, const double noise, const double samples) {
  const double share = std::min(1.0, 2.5 / std::sqrt(samples) + 25 / samples);
  const double least_reliability = std::min(0.85, 12 / std::sqrt(samples));
  return std::max(share * noise, least_reliability * (signal + noise) - signal);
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
    nuisance_.removed_noise[gene] = noise_[gene] - noise_to_keep(fit.sd * fit.sd, noise_[gene], n);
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

std::pair<double, double> LatentMoments::reliability_sums(const Index gene,
                                                          const Index target) const {
  Vector own = reliability_.col(gene);
  for (const Index sample : samples_.perturbed[target]) own[sample] = 0;
  return {own.sum(), std::max(own.squaredNorm(), 1e-12)};
}

Vector LatentMoments::covariances(const Index gene) const {
  if (!varies(gene)) return Vector::Zero(genes());
  Vector result = (total().col(gene) - nuisance_.depth_part).array() - nuisance_.depth_part[gene];
  result -= nuisance_.loadings.transpose().lazyProduct(nuisance_.loadings.col(gene));
  result[gene] = variances_[gene];
  return (variances_.array() != 0).select(result, 0.0);
}

Links LatentMoments::regression(const Index gene, const Indices& regulators) const {
  const Index count = length(regulators);
  const auto among = [&](const Index a, const Index b) {
    return covariance(regulators[a], regulators[b]);
  };
  const auto cross = [&](const Index a) { return covariance(regulators[a], gene); };
  const Vector weights = solve_semidefinite(Matrix::NullaryExpr(count, count, among),
                                            Vector::NullaryExpr(count, cross));
  Links links;
  for (Index a = 0; a < count; ++a) links.push_back({regulators[a], weights[a]});
  return links;
}

double LatentMoments::residual_variance(const Index gene, const Links& regulators) const {
  double variance = variances_[gene];
  for (const Link& a : regulators) {
    variance -= 2 * a.weight * covariance(a.gene, gene);
    for (const Link& b : regulators) variance += a.weight * b.weight * covariance(a.gene, b.gene);
  }
  return std::max(variance, 1e-3 * (total()(gene, gene) - removed_noise(gene)));
}

Model LatentMoments::model(std::vector<Links> regulators) const {
  Model model{std::move(regulators), Vector::Zero(genes()), covariate_effects_,
              nuisance_.depth_variance, nuisance_.loadings.transpose()};
  for (Index gene = 0; gene < genes(); ++gene) {
    if (!varies(gene)) continue;
    const double variance = residual_variance(gene, model.regulators[gene]);
    model.noise_variance[gene] = std::max(variance - kept_noise(gene), variance / 10);
  }
  return model;
}

double LatentMoments::deviance(const Model& model, const Runtime& runtime) const {
  return freedom_ * gaussian_deviance(model, plain_, noise_, runtime);
}

Matrix LatentMoments::noisy_values(const Indices& genes) const {
  Matrix values = Matrix::Zero(values_.rows(), length(genes));
  for (Index j = 0; j < values.cols(); ++j) {
    if (varies(genes[j]))
      values.col(j) = values_.col(genes[j]) - nuisance_.depth -
                      nuisance_.factors * nuisance_.loadings.col(genes[j]);
  }
  const Indices& perturbed = samples_.perturbed[genes.back()];
  if (perturbed.empty()) return values;
  // These samples' counts may be more reliable than all of them are, or less.
  const double share =
      1 - static_cast<double>(perturbed.size()) / static_cast<double>(values.rows());
  for (Index j = 0; j < values.cols(); ++j) {
    const double squares = reliability_sums(genes[j], genes.back()).second;
    const double rescaling = std::sqrt(share * reliability_.col(genes[j]).squaredNorm() / squares);
    values.col(j) += (rescaling - 1) * residuals_.col(genes[j]);
  }
  Matrix usable = Matrix::Ones(values.rows(), 1);
  for (const Index sample : perturbed) usable(sample, 0) = 0;
  values = usable.col(0).asDiagonal() * values;
  project_out(orthonormal_columns(usable), values);
  return values;
}

Matrix LatentMoments::gram(const Indices& genes) const {
  const Index size = length(genes);
  const auto n = static_cast<double>(values_.rows());
  const auto perturbed = static_cast<double>(samples_.perturbed[genes.back()].size());
  if (!varies(genes.back()) || n - perturbed < 3) return Matrix::Zero(size, size);
  if (perturbed == 0) {
    return Matrix::NullaryExpr(size, size, [&](const Index a, const Index b) {
      return n * covariance(genes[a], genes[b]);
    });
  }
  const Vector varying =
      Vector::NullaryExpr(size, [&](const Index j) { return varies(genes[j]) ? 1.0 : 0.0; });
  Matrix gram = gram_matrix(Columns(noisy_values(genes))) +
                (n - perturbed) * nuisance_.depth_uncertainty * varying * varying.transpose();
  for (Index j = 0; j < size; ++j) {
    const Index gene = genes[j];
    if (!(noise_[gene] > 0)) continue;
    const auto [sum, squares] = reliability_sums(gene, genes.back());
    const double noise = (n - perturbed) * sd_[gene] * sd_[gene] * (sum / squares - 1);
    gram(j, j) -= std::min(noise * removed_noise(gene) / noise_[gene], gram(j, j) / 2);
  }
  return gram;
}

Matrix LatentMoments::total_times(const Matrix& weights, const Runtime& runtime) const {
  return cross_product(total(), weights, runtime) - nuisance_.removed_noise.asDiagonal() * weights;
}

void LatentMoments::set_nuisance(Nuisance nuisance) {
  nuisance_ = std::move(nuisance);
  update_variances();
}

void LatentMoments::update_variances() {
  variances_ = total().diagonal() - nuisance_.removed_noise - 2 * nuisance_.depth_part -
               nuisance_.loadings.colwise().squaredNorm().transpose();
  variances_ = (pairwise_.diagonal().array() > 0).select(variances_, 0.0);
}

void LatentMoments::set_depth(const Vector& weights, const double posterior_variance,
                              const Runtime& runtime) {
  const Vector covariation = total_times(weights, runtime);
  const double second_moment = weights.dot(covariation) + posterior_variance;
  nuisance_.depth_part = covariation.array() - second_moment / 2;
  nuisance_.depth_variance = std::max(second_moment, 0.0);
  nuisance_.depth_uncertainty = posterior_variance;
  nuisance_.depth_weights = weights;
  update_variances();
}

void LatentMoments::locate_depths() { nuisance_.depth = values_ * nuisance_.depth_weights; }

void LatentMoments::drop_depth() {
  nuisance_.depth.setZero(values_.rows());
  nuisance_.depth_weights.setZero(genes());
  nuisance_.depth_part.setZero(genes());
  nuisance_.depth_variance = nuisance_.depth_uncertainty = nuisance_.depth_deviance = 0;
  update_variances();
}

void LatentMoments::use_plain_covariance(const Runtime& runtime) {
  if (plain_.size() == 0) {
    plain_ = gram_matrix(values_, runtime);
    plain_ /= static_cast<double>(values_.rows());
  }
  nuisance_.plain = true;
  drop_depth();
}

void LatentMoments::set_factors(const Matrix& loadings, const Matrix& weights) {
  constexpr double kMostExplained = 0.98;
  nuisance_.loadings = loadings.transpose();
  nuisance_.factors = values_ * weights;
  for (Index gene = 0; gene < genes(); ++gene) {
    auto own = nuisance_.loadings.col(gene);
    const double most = kMostExplained * total()(gene, gene);
    if (own.squaredNorm() > most) own *= std::sqrt(most / own.squaredNorm());
    const double signal = total()(gene, gene) - own.squaredNorm() - noise_[gene];
    nuisance_.removed_noise[gene] =
        noise_[gene] - noise_to_keep(signal, noise_[gene], static_cast<double>(values_.rows()));
  }
  update_variances();
}

}  // namespace rewirenet::count
