#include "count/marginal.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/decompositions.h"
#include "core/exponential.h"
#include "core/products.h"

namespace rewirenet::count {
namespace {

constexpr double kSilent = -30;  // the log rate of a gene without reads

// The 7-point rule for a standard Gaussian: the centre, and the nodes on either side of it.
constexpr double kCentreWeight = 0.4571428571428571;
constexpr std::array kNodes{1.154405394739968, 2.366759410734541, 3.750439717725742};
constexpr std::array kWeights{0.2401231786050127, 0.03075712396758651, 5.482688559722e-4};

// Bounded, so that a level without reads cannot send its effect to minus infinity at once.
Vector scoring_step(const Matrix& predictors, const Vector& information, const Vector& score) {
  Matrix system = cross_product(predictors, information.asDiagonal() * predictors);
  system.diagonal().array() += 1e-6;
  const Vector step = solve_semidefinite(system, predictors.transpose() * score);
  return step / std::max(1.0, (predictors * step).cwiseAbs().maxCoeff() / 2);
}

// Each sample's posterior near its mode.
struct Peaks {
  const double* rate;
  const double* width;
  const double* slope;
  const double* mode;
  double sd;
};

// The posterior moments, by the rule centred on each peak.
REWIRENET_CLONED void quadrature(const Peaks& peaks, Marginal& fit) {
  constexpr double kNegligible = -100;
  const Index count = fit.mean.size();
  for (Index first = 0; first < count; first += kLanes) {
    Lanes rate;
    Lanes width;
    Lanes slope;
    for (Index lane = 0; lane < kLanes; ++lane) {
      const Index sample = std::min(first + lane, count - 1);
      rate[lane] = peaks.rate[sample];
      width[lane] = peaks.width[sample];
      slope[lane] = peaks.slope[sample];
    }
    Lanes sums[4] = {Lanes{} + kCentreWeight, {}, {}, {}};
#pragma GCC unroll 3
    for (std::size_t node = 0; node < kNodes.size(); ++node) {
      const Lanes shift = kNodes[node] * width;
      Lanes growth = peaks.sd * shift;
      exponentiate(growth);
      const Lanes even = kNodes[node] * kNodes[node] / 2 - shift * shift / 2 + rate;
      Lanes above = even + shift * slope - rate * growth;
      Lanes below = even - shift * slope - rate / growth;
      for (Index lane = 0; lane < kLanes; ++lane) {
        above[lane] = std::max(above[lane], kNegligible);
        below[lane] = std::max(below[lane], kNegligible);
      }
      exponentiate(above);
      exponentiate(below);
      const Lanes both = kWeights[node] * (above + below);
      const Lanes lean = kWeights[node] * (above - below) * shift;
      sums[0] += both;
      sums[1] += lean;
      sums[2] += both * shift * shift;
      sums[3] += lean * shift * shift;
    }
    const Lanes share = 1 / sums[0];
    const Lanes mean = sums[1] * share;
    const Lanes variance = sums[2] * share - mean * mean;
    const Lanes skew = sums[3] * share - mean * (3 * variance + mean * mean);
    for (Index lane = 0; lane < std::min(kLanes, count - first); ++lane) {
      fit.mean[first + lane] = peaks.mode[first + lane] + mean[lane];
      fit.variance[first + lane] = variance[lane];
      fit.skew[first + lane] = skew[lane];
    }
  }
}

// `mode` holds each sample's posterior mode of x from the last call, as a start.
void integrate(const Vector& counts, const Vector& baseline, Marginal& fit, Vector& mode) {
  using Array = Eigen::ArrayXd;
  const double sd = fit.sd;
  Array rate;
  for (int iteration = 0; iteration < 50; ++iteration) {
    rate = exponential((baseline + sd * mode).array());
    const Array step =
        ((sd * (counts.array() - rate) - mode.array()) / (1 + sd * sd * rate)).min(1 / sd);
    if ((step.square() * (1 + sd * sd * rate)).maxCoeff() < 0.01) break;
    mode.array() += step;
  }
  const Array width = (1 + sd * sd * rate).rsqrt();
  const Array slope = sd * counts.array() - mode.array();
  for (Vector* const moment : {&fit.mean, &fit.variance, &fit.skew}) moment->resize(counts.size());
  quadrature({rate.data(), width.data(), slope.data(), mode.data(), sd}, fit);
}

}  // namespace

Marginal moment_marginal(const Vector& counts, const Matrix& predictors, const Vector& offset) {
  Marginal fit{Vector::Zero(predictors.cols())};
  if (counts.sum() == 0) {
    fit.effects[0] = kSilent;
    return fit;
  }
  fit.effects[0] = std::log(counts.sum() / exponential(offset.array()).sum());
  Vector rate = exponential(offset.array() + fit.effects[0]);
  for (int iteration = 0; iteration < 25 && predictors.cols() > 1; ++iteration) {
    const Vector step = scoring_step(predictors, rate, counts - rate);
    fit.effects += step;
    rate = exponential((offset + predictors * fit.effects).array());
    if (step.cwiseAbs().maxCoeff() < 1e-4) break;
  }
  const double excess = ((counts - rate).squaredNorm() - counts.sum()) / rate.squaredNorm();
  fit.sd = excess > 0 ? std::sqrt(std::log1p(excess)) : 0.0;
  fit.effects[0] -= fit.sd * fit.sd / 2;
  return fit;
}

Marginal fit_marginal(const Vector& counts, const Matrix& predictors, const Vector& offset) {
  constexpr double kLeastSd = 0.01;
  constexpr double kMostSd = 6;
  constexpr int kMostIterations = 50;
  Marginal fit = moment_marginal(counts, predictors, offset);
  if (counts.sum() == 0 || counts.minCoeff() == counts.maxCoeff()) return {fit.effects};
  fit.sd = std::max(fit.sd, 0.2);
  Vector baseline = offset + predictors * fit.effects;
  Vector mode = ((counts.array() + 0.5) / (exponential(baseline.array()) + 0.5)).log() / fit.sd;
  const auto samples = static_cast<double>(counts.size());
  for (int iteration = 1;; ++iteration) {
    integrate(counts, baseline, fit, mode);
    // Fisher scoring, for the effects and for the log of the variance in turn.
    const Vector reliability = (1 - fit.variance.array()).max(1e-9);
    const Vector step =
        scoring_step(predictors, reliability / (fit.sd * fit.sd), fit.mean / fit.sd);
    const Vector shift = predictors * step;
    const Vector moved = fit.mean - reliability.cwiseProduct(shift) / fit.sd;
    const double excess = moved.squaredNorm() - reliability.sum();
    const double information =
        std::max(reliability.squaredNorm(), (moved.cwiseAbs2() - reliability).squaredNorm() / 2);
    const double sd =
        std::min(fit.sd * std::sqrt(std::clamp(1 + excess / information, 0.25, 4.0)), kMostSd);
    if (sd < kLeastSd || reliability.sum() < 1e-3 * samples) return {fit.effects};
    const double distance =
        2 * std::pow(sd / fit.sd - 1, 2) * information + shift.dot(fit.mean) / fit.sd;
    if (distance < 0.003 || iteration == kMostIterations) break;
    mode = (fit.sd * mode - shift.cwiseProduct(reliability)) / sd;
    fit.effects += step;
    baseline += shift;
    fit.sd = sd;
  }
  return fit;
}

}  // namespace rewirenet::count
