#include "count/latent_moments.h"

#include <algorithm>

#include "core/decompositions.h"
#include "core/products.h"

namespace rewirenet::count {

// Some noise stays on the diagonal as a ridge. A share in proportion to 1 / sqrt(n) biases the
// covariances by no more than their sampling error. A gene that is mostly noise keeps more, or its
// correlations would be too erratic to regress on.
double LatentMoments::noise_to_remove(const Index gene, const double signal) const {
  const double noise = noise_[gene];
  const auto samples = static_cast<double>(values_.rows());
  const double share = std::min(1.0, 2.5 / std::sqrt(samples) + 25 / samples);
  const double least_reliability = std::min(0.85, 12 / std::sqrt(samples));
  return noise - std::max(share * noise, least_reliability * (signal + noise) - signal);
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

double LatentMoments::latent_variance(const Index gene, const double residual) const {
  return std::max(residual - kept_noise(gene), residual / 10);
}

Model LatentMoments::model(std::vector<Links> regulators) const {
  Model model{std::move(regulators), Vector::Zero(genes()), covariate_effects_,
              nuisance_.depth_variance, nuisance_.loadings.transpose()};
  for (Index gene = 0; gene < genes(); ++gene) {
    if (!varies(gene)) continue;
    model.noise_variance[gene] =
        latent_variance(gene, residual_variance(gene, model.regulators[gene]));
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
    nuisance_.removed_noise[gene] = noise_to_remove(gene, signal);
  }
  update_variances();
}

std::vector<Nuisance> nuisances(const std::vector<LatentMoments>& conditions) {
  std::vector<Nuisance> result;
  result.reserve(conditions.size());
  for (const LatentMoments& moments : conditions) result.push_back(moments.nuisance());
  return result;
}

void set_nuisances(std::vector<LatentMoments>& conditions, const std::vector<Nuisance>& nuisance) {
  for (Index k = 0; k < length(conditions); ++k) conditions[k].set_nuisance(nuisance[k]);
}

}  // namespace rewirenet::count
