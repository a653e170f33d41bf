#include "core/fused_signal.h"

#include <numeric>
#include <utility>

namespace rewirenet {
namespace {
constexpr Index kUnreached = -1;
// A force below this share of the pulls is rounding, and must not break a tie.
constexpr double kNegligible = 1e-13;

// Two conditions need no flow: one lies above the other, with the fusion taut, or they are tied.
void solve_pair(const FusedProblem& problem, Vector& x) {
  const auto& [curvature, pull, threshold, fusion] = problem;
  const double stiffness = curvature[0] + curvature[1];
  const double least_gap = kNegligible * (std::abs(pull[0]) + std::abs(pull[1])) / stiffness;
  for (const double direction : {1.0, -1.0}) {
    const double tension = direction * fusion(0, 1);
    x[0] = soft_threshold(pull[0] - tension, threshold[0]) / curvature[0];
    x[1] = soft_threshold(pull[1] + tension, threshold[1]) / curvature[1];
    if (direction * (x[0] - x[1]) > least_gap) return;
  }
  x[0] = x[1] = soft_threshold(pull[0] + pull[1], threshold[0] + threshold[1]) / stiffness;
}

}  // namespace

void FusedSignal::solve(const FusedProblem& problem, Vector& x) {
  const Index size = problem.pull.size();
  x.setZero(size);
  if ((problem.pull.array().abs() <= problem.threshold.array()).all()) return;
  if (size == 2) return solve_pair(problem, x);
  order_.resize(size);
  std::iota(order_.begin(), order_.end(), 0);
  pull_ = problem.pull;
  excess_.resize(size);
  capacity_.resize(size, size);
  previous_.resize(size);
  solve_range(problem, 0, size, x);
}

void FusedSignal::solve_range(const FusedProblem& problem, const Index begin, const Index end,
                              Vector& x) {
  double curvature = 0;
  double pull = 0;
  double threshold = 0;
  for (Index i = begin; i < end; ++i) {
    curvature += problem.curvature[order_[i]];
    pull += pull_[order_[i]];
    threshold += problem.threshold[order_[i]];
  }
  const double value = soft_threshold(pull, threshold) / curvature;
  for (const double direction : {1.0, -1.0}) {
    // Away from zero, if some would rise then others would fall: one direction tells.
    if (end - begin == 1 || (direction < 0 && value != 0)) break;
    const Index middle = split(problem, begin, end, value, direction);
    if (middle == begin || middle == end) continue;
    for (Index i = begin; i < middle; ++i) {
      for (Index j = middle; j < end; ++j) {
        const double tension = direction * problem.fusion(order_[i], order_[j]);
        pull_[order_[i]] -= tension;
        pull_[order_[j]] += tension;
      }
    }
    solve_range(problem, begin, middle, x);
    solve_range(problem, middle, end, x);
    return;
  }
  for (Index i = begin; i < end; ++i) x[order_[i]] = value;
}

Index FusedSignal::split(const FusedProblem& problem, const Index begin, const Index end,
                         const double value, const double direction) {
  const Index size = end - begin;
  double scale = 0;
  for (Index i = 0; i < size; ++i) {
    const Index k = order_[begin + i];
    const double outward = value * direction >= 0 ? 1 : -1;
    excess_[i] =
        direction * (pull_[k] - problem.curvature[k] * value) - outward * problem.threshold[k];
    scale += std::abs(pull_[k]);
    for (Index j = 0; j < size; ++j) capacity_(i, j) = problem.fusion(k, order_[begin + j]);
  }
  Index paths_left = size * size * size + 1;
  while (augment(size, kNegligible * scale) && --paths_left > 0) continue;
  Index middle = begin;
  for (Index i = 0; i < size; ++i) {
    if (previous_[i] != kUnreached) std::swap(order_[middle++], order_[begin + i]);
  }
  return middle;
}

bool FusedSignal::augment(const Index size, const double negligible) {
  queue_.clear();
  for (Index i = 0; i < size; ++i) {
    previous_[i] = excess_[i] > negligible ? i : kUnreached;
    if (previous_[i] == i) queue_.push_back(i);
  }
  for (Index head = 0; head < length(queue_); ++head) {
    const Index last = queue_[head];
    if (excess_[last] < -negligible) {
      double flow = -excess_[last];
      Index first = last;
      for (; previous_[first] != first; first = previous_[first]) {
        flow = std::min(flow, capacity_(previous_[first], first));
      }
      flow = std::min(flow, excess_[first]);
      for (Index i = last; i != first; i = previous_[i]) {
        capacity_(previous_[i], i) -= flow;
        capacity_(i, previous_[i]) += flow;
      }
      excess_[first] -= flow;
      excess_[last] += flow;
      return true;
    }
    for (Index next = 0; next < size; ++next) {
      if (previous_[next] != kUnreached || capacity_(last, next) <= negligible) continue;
      previous_[next] = last;
      queue_.push_back(next);
    }
  }
  return false;
}

}  // namespace rewirenet
