#include "scan/significance.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <unsupported/Eigen/SpecialFunctions>

namespace rewirenet::scan {
namespace {

constexpr double kRootPi = 1.7724538509055160273;

// lgamma(), which betainc() calls too, writes a global.
std::unique_lock<std::mutex> lock_lgamma() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

// Rice's formula: how often the share rises through its value while the marker turns by a radian.
double crossing_rate(const Explained& explained) {
  using Eigen::numext::lgamma;
  const auto lock = lock_lgamma();
  const auto [share, traits, dimension] = explained;
  return std::exp((traits - 1) / 2 * std::log(share) +
                  (dimension - traits - 1) / 2 * std::log1p(-share) + lgamma((dimension - 1) / 2) -
                  lgamma(traits / 2) - lgamma((dimension - traits) / 2)) /
         kRootPi;
}

}  // namespace

double marker_p_value(const Explained& explained) {
  const auto [share, traits, dimension] = explained;
  const auto lock = lock_lgamma();
  return Eigen::numext::betainc((dimension - traits) / 2, traits / 2,
                                std::clamp(1 - share, 0.0, 1.0));
}

double window_p_value(const Explained& explained, const std::vector<double>& correlations) {
  const double p_value = marker_p_value(explained);
  if (p_value <= 0 || p_value >= 1) return p_value;
  // A marker counts as the crossings on the way to it if it is close, and as one test if it is far.
  const double steepness = crossing_rate(explained) / p_value * kRootPi / 2;
  double further_tests = 0;
  for (const double correlation : correlations) {
    if (correlation < 1 - 1e-12) further_tests += std::erf(steepness * std::acos(correlation));
  }
  return -std::expm1((1 + further_tests) * std::log1p(-p_value));
}

}  // namespace rewirenet::scan
