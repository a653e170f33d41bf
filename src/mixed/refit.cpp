#include "mixed/refit.h"

#include <algorithm>
#include <cmath>

#include "mixed/joint.h"

namespace rewirenet::mixed {
namespace {

// Between the free values and the parameters of a Joint, which are rows x conditions.
class Ties {
 public:
  Ties(const Joint& joint, const Patterns& patterns)
      : places_(joint.values().rows(), joint.values().cols()) {
    for (Index t = 0; t < length(joint.terms()); ++t) {
      const Pattern& pattern = patterns.at(joint.terms()[t]);
      const Index size = joint.first_row(t + 1) - joint.first_row(t);
      for (Index k = 0; k < places_.cols(); ++k) {
        for (Index i = 0; i < size; ++i) {
          places_(joint.first_row(t) + i, k) =
              pattern[k] == 0 ? kAbsent : free_values_ + (pattern[k] - 1) * size + i;
        }
      }
      free_values_ += size * pattern.free_values();
    }
  }

  Matrix spread(const Vector& free) const {
    return places_.unaryExpr([&](const Index place) { return place == kAbsent ? 0 : free[place]; });
  }

  Vector summed(const Matrix& parameters) const {
    Vector free = Vector::Zero(free_values_);
    for (Index i = 0; i < places_.size(); ++i) {
      if (places_(i) != kAbsent) free[places_(i)] += parameters(i);
    }
    return free;
  }

 private:
  static constexpr Index kAbsent = -1;

  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic> places_;
  Index free_values_ = 0;
};

// By conjugate gradients. A factorisation would fill in, at a cost that grows with the cube of the
// edges, and Eigen's iteration wants an assembled matrix.
Vector newton_step(const Joint& joint, const Ties& ties, const Runtime& runtime) {
  constexpr double kSquaredTolerance = 1e-12;
  const std::vector<BlockSum>& hessians = joint.hessians();
  Matrix parameters(joint.values().rows(), joint.values().cols());
  for (Index k = 0; k < length(hessians); ++k) parameters.col(k) = hessians[k].diagonal();
  const Vector scaling =
      ties.summed(parameters).unaryExpr([](const double x) { return x > 0 ? 1 / x : 0.0; });
  Vector left = ties.summed(joint.pull());
  Vector step = Vector::Zero(left.size());
  Vector direction = scaling.cwiseProduct(left);
  double error = left.dot(direction);
  const double enough = kSquaredTolerance * error;
  for (Index iteration = 0; iteration < 2 * left.size() && error > enough; ++iteration) {
    runtime.poll();
    parameters = ties.spread(direction);
    for (Index k = 0; k < length(hessians); ++k)
      parameters.col(k) = hessians[k] * parameters.col(k);
    const Vector response = ties.summed(parameters);
    const double curvature = direction.dot(response);
    if (!(curvature > 0)) break;
    step += error / curvature * direction;
    left -= error / curvature * response;
    const double before = std::exchange(error, left.dot(scaling.cwiseProduct(left)));
    direction = scaling.cwiseProduct(left) + error / before * direction;
  }
  return step;
}

Refit refit_from(const std::vector<Model>& start, const Data& data, const Patterns& patterns,
                 const SolverSettings& settings, const Runtime& runtime) {
  Terms terms;
  for (const auto& [term, pattern] : patterns) terms.push_back(term);
  Joint joint(data, std::move(terms), start, kSlightShrinkage, runtime);
  const Ties ties(joint, patterns);
  double distance = kInfinity;
  for (int iteration = 0; iteration < std::min(settings.max_iterations, 100); ++iteration) {
    joint.expand();
    const Vector step = newton_step(joint, ties, runtime);
    const double gain = step.cwiseProduct(ties.summed(joint.pull())).lpNorm<Eigen::Infinity>();
    distance = std::max(joint.own_distance(), std::sqrt(gain));
    const bool moved =
        joint.step_towards(joint.values() + ties.spread(step), [](const Matrix&) { return 0.0; });
    if (!moved || distance < settings.tolerance) break;
  }
  return {joint.models(), distance, joint.deviance()};
}

std::vector<Model> mean_of_copies(const std::vector<NodeFit>& fits, const Index conditions) {
  std::vector<Model> models(conditions);
  for (Index k = 0; k < conditions; ++k) {
    for (const NodeFit& fit : fits) {
      models[k].own.emplace_back(fit.own.col(k));
      for (const auto& [term, pattern, values] : fit.entries) {
        Vector& block = models[k].blocks.emplace(term, Vector::Zero(values.rows())).first->second;
        block += values.col(k) / static_cast<double>(term.end() - term.begin());
      }
    }
  }
  return models;
}

}  // namespace

Refit refit_symmetric(const Data& data, const Patterns& patterns, const std::vector<NodeFit>& fits,
                      const SolverSettings& settings, const Runtime& runtime) {
  const Index conditions = data.condition_count();
  Refit refit = refit_from(mean_of_copies(fits, conditions), data, patterns, settings, runtime);
  if (refit.distance < 100 * settings.tolerance) return refit;
  // Where one variable all but determines another, the mean of the copies can be wild.
  return refit_from(std::vector<Model>(conditions), data, patterns, settings, runtime);
}

}  // namespace rewirenet::mixed
