#ifndef REWIRENET_CORE_PENALISED_QUADRATIC_H
#define REWIRENET_CORE_PENALISED_QUADRATIC_H

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/decompositions.h"
#include "core/penalty.h"
#include "core/products.h"
#include "core/runtime.h"
#include "core/types.h"

namespace rewirenet {

// Minus the gradient of a quadratic, as its parameters take steps.
template <typename Hessian>
class RemainingPull {
 public:
  RemainingPull(const Hessian& hessian, Vector pull) : hessian_(&hessian), pull_(std::move(pull)) {}

  double operator[](const Index row) const { return pull_[row]; }
  void step(const Index row, const double change) { pull_ -= change * hessian_->col(row); }

 private:
  const Hessian* hessian_;
  Vector pull_;
};

// A penalised quadratic model around a point. Parameters are rows
// and conditions are columns; only the penalty couples the conditions.
template <typename Hessian>
struct PenalisedQuadratic {
  std::vector<Hessian> hessians;  // by condition
  Matrix pull;                    // minus the gradient at the point
  const std::vector<PenaltyWeights>* weights;
  std::vector<Strength> strengths;

  double penalty_value(const Penalty& penalty, const Matrix& x) const {
    double total = 0;
    Vector values(x.cols());
    for (Index j = 0; j < x.rows(); ++j) {
      values = x.row(j);
      if (!values.isZero(0)) total += penalty.value(values, (*weights)[j], strengths[j]);
    }
    return total;
  }

  // Moves x from the point towards the minimum, a parameter at a time, until no step exceeds
  // `tolerance` standard errors or a small share of the first steps. Returns the largest step.
  double descend(Penalty& penalty, const double tolerance, const Runtime& runtime,
                 Matrix& x) const {
    constexpr int kMostPasses = 500;
    constexpr Index kRemembered = 6;
    if (x.rows() == 0) return 0;
    // Among few parameters a jump costs more than the passes that it saves.
    const bool jumps = x.rows() > 30;
    Pulls left;
    Matrix curvatures(x.cols(), x.rows());
    for (Index k = 0; k < x.cols(); ++k) {
      left.emplace_back(hessians[k], pull.col(k));
      curvatures.row(k) = hessians[k].diagonal().cwiseMax(1e-200);
    }
    std::vector<Matrix> iterates;
    double largest = 0;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      runtime.poll();
      if (length(iterates) == kRemembered) {
        try_jump(penalty, extrapolate(iterates, curvatures), left, x);
        iterates.clear();
      }
      const double step = sweep(penalty, curvatures, left, x);
      largest = std::max(largest, step);
      if (step <= std::max(tolerance, 0.003 * largest)) break;
      if (jumps && pass > 1) iterates.push_back(x);
    }
    return largest;
  }

 private:
  using Pulls = std::vector<RemainingPull<Hessian>>;

  static void move(const Index j, const Index k, const double value, Pulls& left, Matrix& x) {
    if (value != x(j, k)) left[k].step(j, value - x(j, k));
    x(j, k) = value;
  }

  // Returns the largest step.
  double sweep(Penalty& penalty, const Matrix& curvatures, Pulls& left, Matrix& x) const {
    Vector curvature(x.cols());
    Vector own_pull(x.cols());
    Vector updated(x.cols());
    double squared_step = 0;
    for (Index j = 0; j < x.rows(); ++j) {
      curvature = curvatures.col(j);
      for (Index k = 0; k < x.cols(); ++k) own_pull[k] = left[k][j] + curvature[k] * x(j, k);
      penalty.minimise(curvature, own_pull, (*weights)[j], strengths[j], updated);
      for (Index k = 0; k < x.cols(); ++k) {
        const double change = updated[k] - x(j, k);
        squared_step = std::max(squared_step, change * change * curvature[k]);
        move(j, k, updated[k], left, x);
      }
    }
    return std::sqrt(squared_step);
  }

  // Anderson's method: the affine combination of the iterates whose steps come nearest to
  // cancelling.
  static Matrix extrapolate(const std::vector<Matrix>& iterates, const Matrix& curvatures) {
    const Matrix scale = curvatures.transpose().cwiseSqrt();
    Matrix steps(scale.size(), length(iterates) - 1);
    for (Index i = 0; i < steps.cols(); ++i) {
      Eigen::Map<Matrix>(steps.col(i).data(), scale.rows(), scale.cols()) =
          (iterates[i + 1] - iterates[i]).cwiseProduct(scale);
    }
    const Vector shares =
        solve_semidefinite(gram_matrix(Columns(steps)), Vector::Ones(steps.cols()));
    Matrix result = iterates.back();
    for (Index i = 0; i < steps.cols(); ++i) {
      result += shares[i] / shares.sum() * (iterates[i + 1] - iterates.back());
    }
    return result;
  }

  // Moves x to `target` if the model is lower there.
  void try_jump(const Penalty& penalty, const Matrix& target, Pulls& left, Matrix& x) const {
    Pulls there = left;
    Matrix moved = x;
    for (Index k = 0; k < x.cols(); ++k) {
      for (Index j = 0; j < x.rows(); ++j) move(j, k, target(j, k), there, moved);
    }
    double gain = penalty_value(penalty, x) - penalty_value(penalty, target);
    for (Index k = 0; k < x.cols(); ++k) {
      for (Index j = 0; j < x.rows(); ++j) {
        gain += (left[k][j] + there[k][j]) / 2 * (target(j, k) - x(j, k));
      }
    }
    if (!(gain > 0)) return;
    left = std::move(there);
    x = target;
  }
};

}  // namespace rewirenet

#endif
