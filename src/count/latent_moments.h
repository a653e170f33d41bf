#ifndef REWIRENET_COUNT_LATENT_MOMENTS_H
#define REWIRENET_COUNT_LATENT_MOMENTS_H

#include <utility>

#include "core/runtime.h"
#include "count/model.h"

namespace rewirenet::count {

// What is taken out of one condition's covariance: noise, and either a depth or hidden factors.
struct Nuisance {
  Vector removed_noise;
  Vector depth;  // of each sample
  Vector depth_weights;
  Vector depth_part;
  double depth_variance = 0;
  double depth_uncertainty = 0;
  double depth_deviance = 0;  // what the depth adds to that of the covariances, with its price
  Matrix loadings;            // factors x genes
  Matrix factors;             // samples x factors
  bool plain = false;         // see use_plain_covariance()
};

// The covariance of one condition's latent expression, free of Poisson noise and of any graph.
//
// Each gene is fitted alone, which gives the posterior mean u of its standardised latent value.
// For two genes of latent correlation r, Mehler's formula gives E[u u'] = a r + b r^2 / 2 + ...,
// where a and b follow from each gene's own posteriors. Solving for r removes the noise, which a
// regression on logs, or on posterior modes, mistakes for edges.
class LatentMoments {
 public:
  LatentMoments(const Samples& samples, bool estimate_depth, const Runtime& runtime);

  Index genes() const { return noise_.size(); }
  double freedom() const { return freedom_; }
  bool varies(const Index gene) const { return pairwise_(gene, gene) > 0; }

  // With the nuisance removed, and zero for a gene that does not vary.
  double covariance(const Index a, const Index b) const {
    if (a == b) return variances_[a];
    if (!varies(a) || !varies(b)) return 0;
    return total()(a, b) - nuisance_.depth_part[a] - nuisance_.depth_part[b] -
           nuisance_.loadings.col(a).dot(nuisance_.loadings.col(b));
  }
  Vector covariances(Index gene) const;
  const Vector& variances() const { return variances_; }
  // The variance of the noise that was taken off the diagonal, and of that which was kept.
  double removed_noise(const Index gene) const { return nuisance_.removed_noise[gene]; }
  double kept_noise(const Index gene) const { return noise_[gene] - removed_noise(gene); }

  // A gene's regression on others, and the variance that it leaves.
  Links regression(Index gene, const Indices& regulators) const;
  double residual_variance(Index gene, const Links& regulators) const;
  // The gene's own part of a residual variance, without the kept noise.
  double latent_variance(Index gene, double residual) const;
  // Cross-products of `genes` in the samples where the last of them was not perturbed.
  Matrix gram(const Indices& genes) const;
  // The latent expression plus noise, in the same samples; the others are zero.
  Matrix noisy_values(const Indices& genes) const;

  // The model of a graph, and its Gaussian deviance on the plain covariance, which must exist.
  Model model(std::vector<Links> regulators) const;
  double deviance(const Model& model, const Runtime& runtime) const;

  const Nuisance& nuisance() const { return nuisance_; }
  void set_nuisance(Nuisance nuisance);
  Index factor_count() const { return nuisance_.loadings.rows(); }
  // The products of `weights` with the covariance that has depth and factors in it.
  Matrix total_times(const Matrix& weights, const Runtime& runtime) const;

  // The depth's posterior mean is weights' (expression + depth).
  void set_depth(const Vector& weights, double posterior_variance, const Runtime& runtime);
  // Gives each sample its depth by those weights, for noisy_values().
  void locate_depths();
  void drop_depth();
  // Drops the depth, and takes the covariance of the posterior means in place of Mehler's. Where
  // cell types switch genes on and off, his is far from positive definite, which factors expose.
  void use_plain_covariance(const Runtime& runtime);
  // `weights` turn a sample's values into the multiples of the loadings that it loses.
  void set_factors(const Matrix& loadings, const Matrix& weights);

 private:
  const Matrix& total() const { return nuisance_.plain ? plain_ : pairwise_; }
  void update_variances();
  double noise_to_remove(Index gene, double signal) const;
  void add_knockdowns(const Matrix& knockdowns);
  // The sums of the reliability of `gene` and of its square, where `target` was not perturbed.
  std::pair<double, double> reliability_sums(Index gene, Index target) const;

  const Samples& samples_;
  double freedom_;
  Matrix covariate_effects_;
  Matrix pairwise_;     // Mehler's covariance, with all the nuisance in it
  Matrix values_;       // likewise, samples x genes
  Matrix plain_;        // their covariance, once it is needed
  Matrix residuals_;    // the part of the values that the posterior means give
  Matrix reliability_;  // of each count; these two are kept only if a gene was perturbed
  Vector sd_;
  Vector noise_;
  Nuisance nuisance_;
  Vector variances_;
};

std::vector<Nuisance> nuisances(const std::vector<LatentMoments>& conditions);
void set_nuisances(std::vector<LatentMoments>& conditions, const std::vector<Nuisance>& nuisance);

// For each condition, each gene's regulators.
using Graphs = std::vector<std::vector<Indices>>;

}  // namespace rewirenet::count

#endif
