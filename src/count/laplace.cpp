// The likelihoods declared in model.h.

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>

#include "count/model.h"

namespace rewirenet::count {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

constexpr double kLeastVariance = 1e-6;
// A perturbed gene is cut off from its regulators, and could be at almost any level.
constexpr double kPerturbedVariance = 10;

// The prior of each gene's latent expression plus depth, and then of the depth and the factors. In
// these terms the counts add only to the diagonal of the precision.
struct Prior {
  Prior(const Model& model, const Indices& perturbed) {
    const Index genes = model.noise_variance.size();
    const Index factors = model.loadings.cols();
    std::vector<Eigen::Triplet<double>> entries;
    const auto add_equation = [&](const Links& terms, const double variance) {
      log_determinant -= std::log(variance);
      for (const Link& a : terms) {
        for (const Link& b : terms)
          entries.emplace_back(a.gene, b.gene, a.weight * b.weight / variance);
      }
    };
    for (Index gene = 0; gene < genes; ++gene) {
      const bool cut = std::count(perturbed.begin(), perturbed.end(), gene) > 0;
      Links terms{{gene, 1}};
      double sum = 1;
      Vector direct = Vector::Zero(factors);
      if (factors > 0) direct = model.loadings.row(gene);
      for (const Link& link : model.regulators[gene]) {
        // Zeros are kept, so that all samples have one sparsity pattern.
        terms.push_back({link.gene, cut ? 0.0 : -link.weight});
        sum += terms.back().weight;
        if (factors > 0) direct += terms.back().weight * model.loadings.row(link.gene);
      }
      if (model.depth_variance > 0) terms.push_back({genes, -sum});
      for (Index f = 0; f < factors; ++f) terms.push_back({genes + 1 + f, -direct[f]});
      add_equation(terms,
                   cut ? kPerturbedVariance : std::max(model.noise_variance[gene], kLeastVariance));
    }
    add_equation({{genes, 1}}, model.depth_variance > 0 ? model.depth_variance : 1.0);
    for (Index f = 0; f < factors; ++f) add_equation({{genes + 1 + f, 1}}, 1);
    precision.resize(genes + 1 + factors, genes + 1 + factors);
    precision.setFromTriplets(entries.begin(), entries.end());
  }

  SparseMatrix precision;
  double log_determinant = 0;
};

// Equation (13), by Newton's method. Moves x to the mode and returns the sample's deviance.
double find_mode(const Prior& prior, const Vector& counts, const Vector& baseline,
                 Eigen::SimplicialLDLT<SparseMatrix>& factor, Vector& x) {
  const Index genes = counts.size();
  const auto loss = [&](const Vector& at) {
    const Vector log_rate = baseline + at.head(genes);
    return log_rate.array().exp().sum() - counts.dot(log_rate) + at.dot(prior.precision * at) / 2;
  };
  double here = loss(x);
  SparseMatrix hessian = prior.precision;
  const Vector diagonal = prior.precision.diagonal();
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Vector rate = (baseline + x.head(genes)).array().exp();
    Vector pull = -(prior.precision * x);
    pull.head(genes) += counts - rate;
    for (Index gene = 0; gene < genes; ++gene)
      hessian.coeffRef(gene, gene) = diagonal[gene] + rate[gene];
    factor.factorize(hessian);
    Vector step = factor.solve(pull);
    const double gain = step.dot(pull);
    // From a rate far below its count, a whole step would overflow however often it was halved.
    step /= std::max(1.0, step.head(genes).maxCoeff() / 20);
    double there = loss(x + step);
    for (int halving = 0; !(there <= here) && halving < 30 && gain > 1e-4; ++halving) {
      step /= 2;
      there = loss(x + step);
    }
    x += step;
    here = there;
    if (!(gain > 1e-4)) break;
  }
  return 2 * here + factor.vectorD().array().log().sum() - prior.log_determinant;
}

}  // namespace

Posterior posterior(const Model& model, const Samples& samples, const Runtime& runtime,
                    const Matrix& start) {
  constexpr Index kSamplesPerTask = 32;
  const Index count = samples.counts.rows();
  const Index genes = samples.counts.cols();
  std::vector<Indices> perturbed(count);
  for (Index gene = 0; gene < genes; ++gene) {
    for (const Index sample : samples.perturbed[gene]) perturbed[sample].push_back(gene);
  }
  const Prior usual(model, {});
  Posterior result{Matrix(count, genes), Vector(count), Matrix(count, model.loadings.cols())};
  Vector deviances(count);
  runtime.parallel_for((count + kSamplesPerTask - 1) / kSamplesPerTask, [&](const Index task) {
    Eigen::SimplicialLDLT<SparseMatrix> factor;
    factor.analyzePattern(usual.precision);
    for (Index s = task * kSamplesPerTask; s < std::min((task + 1) * kSamplesPerTask, count); ++s) {
      runtime.poll();
      const Vector counts = samples.counts.row(s);
      const Vector baseline =
          samples.covariates.row(s).lazyProduct(model.covariate_effects).array() +
          samples.offset[s];
      Vector x = Vector::Zero(usual.precision.rows());
      if (start.size() > 0) {
        x.head(genes) = start.row(s);
      } else {
        x.head(genes) = ((counts.array() + 0.5) / (baseline.array().exp() + 0.5)).log();
      }
      deviances[s] = perturbed[s].empty()
                         ? find_mode(usual, counts, baseline, factor, x)
                         : find_mode(Prior(model, perturbed[s]), counts, baseline, factor, x);
      result.depth[s] = model.depth_variance > 0 ? x[genes] : 0.0;
      result.factors.row(s) = x.tail(model.loadings.cols());
      result.latent.row(s) = x.head(genes).array() - result.depth[s];
    }
  });
  // lgamma() writes a global, so it stays out of the threads.
  const auto log_factorial = [](const double y) { return y == 0 ? 0.0 : std::lgamma(y + 1); };
  result.deviance = deviances.sum() + 2 * samples.counts.unaryExpr(log_factorial).sum();
  return result;
}

double gaussian_deviance(const Model& model, const Matrix& covariance, const Vector& noise,
                         const Runtime& runtime) {
  const Index genes = noise.size();
  const auto variance = covariance.diagonal().array();
  const Vector precision = (variance > 0).select(noise.array().max(1e-4 * variance).inverse(), 0.0);
  const Prior prior(model, {});
  SparseMatrix hessian = prior.precision;
  for (Index gene = 0; gene < genes; ++gene) hessian.coeffRef(gene, gene) += precision[gene];
  const Eigen::SimplicialLDLT<SparseMatrix> factor(hessian);
  // Woodbury's identity, for each gene's part of the trace and of the log determinant.
  Vector parts = Vector::Zero(genes);
  runtime.parallel_for(genes, [&](const Index gene) {
    if (precision[gene] == 0) return;
    Vector pull = Vector::Zero(hessian.rows());
    pull.head(genes) = precision.cwiseProduct(covariance.col(gene));
    const Vector mode = factor.solve(pull);
    parts[gene] = precision[gene] * (variance[gene] - mode[gene]) - std::log(precision[gene]);
  });
  return parts.sum() + factor.vectorD().array().log().sum() - prior.log_determinant;
}

}  // namespace rewirenet::count
