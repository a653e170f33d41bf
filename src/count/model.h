#ifndef REWIRENET_COUNT_MODEL_H
#define REWIRENET_COUNT_MODEL_H

#include "core/row.h"
#include "core/runtime.h"
#include "core/solver.h"

namespace rewirenet::count {

// The samples of one condition, in rows.
struct Samples {
  Matrix counts;
  Matrix covariates;               // the intercept first
  Vector offset;                   // on the log scale
  Indices individual;              // numbered across conditions from 0
  std::vector<Indices> perturbed;  // for each gene, the samples in which it was
};

// Counts are Poisson with log rate offset + covariates' effects + depth + latent expression. The
// depth is Gaussian. The latent expression is that of equation (5) of Han and Zhong, plus the
// loadings times standard Gaussian hidden factors.
struct Model {
  std::vector<Links> regulators;  // by target
  Vector noise_variance;          // zero for a gene with no variation beyond Poisson's
  Matrix covariate_effects;       // covariates x genes
  double depth_variance = 0;
  Matrix loadings{};              // genes x factors
  std::vector<Links> reported{};  // the weights to show, where they are in other units
};

// What is to be estimated beside the graph.
struct Hidden {
  bool depth = true;
  Index most_factors = 0;
};

struct Posterior {
  Matrix latent;  // its mode, samples x genes
  Vector depth;
  Matrix factors;
  double deviance = 0;  // by Laplace's approximation, equation (11)
};

// `start` may hold latent values to begin from.
Posterior posterior(const Model& model, const Samples& samples, const Runtime& runtime,
                    const Matrix& start = {});

// The deviance for each sample, less a constant, of values that have this `covariance` and are the
// depth and latent expression plus Gaussian `noise`. Genes that have no variance are left out.
double gaussian_deviance(const Model& model, const Matrix& covariance, const Vector& noise,
                         const Runtime& runtime);

// A solver whose last solution can be read as a model for each condition.
class CountSolver : public Solver {
 public:
  const std::vector<Model>& models() const { return models_; }

 protected:
  std::vector<Model> models_;
};

}  // namespace rewirenet::count

#endif
