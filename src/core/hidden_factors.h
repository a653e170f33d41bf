#ifndef REWIRENET_CORE_HIDDEN_FACTORS_H
#define REWIRENET_CORE_HIDDEN_FACTORS_H

#include <functional>

#include "core/runtime.h"
#include "core/types.h"

namespace rewirenet {

// A covariance matrix of residuals, by its diagonal and its product with a few columns.
struct Covariance {
  Vector variance;
  std::function<Matrix(const Matrix&)> times;
  double freedom = 0;
};

// Low-rank noise, which makes that covariance diagonal plus loadings loadings'.
struct FactorAxes {
  Matrix weights;      // variables x factors; they give uncorrelated scores of unit variance
  Matrix covariances;  // of the variables with those scores
  Vector strength;     // variance along each factor, in units of the noise
  Vector precision;    // of each variable's noise

  Index count() const { return strength.size(); }
  Matrix loadings() const;
};

// What a factor must reach.
struct FactorBar {
  Index most = 0;
  // The deviance for each variable. At 2, the price of AIC, the largest eigenvalue of pure noise
  // can pass when variables are few.
  double loading_price = 3;
  double least_strength = 1;
};

// Factor analysis by maximum likelihood. The search starts from sums of the variables times
// `start`.
FactorAxes find_factors(const Covariance& covariance, const Vector& start, const FactorBar& bar,
                        const Runtime& runtime);

// Fits a given number of factors in a few steps, from rough `weights` and `precision`.
FactorAxes adapt_factors(const Covariance& covariance, const Matrix& weights,
                         const Vector& precision, int steps);

// The same factors, by their values in the samples.
struct HiddenFactors {
  Matrix scores;  // samples x factors, orthonormal
  Vector strength;
  double price = 0;  // the deviance that the factors had to gain

  Index count() const { return scores.cols(); }
  // The loadings, variables x factors, that go with these scores.
  Matrix loadings(const Matrix& residuals, double freedom) const;

  // Shrinks the columns along the scores, so that their cross-products become the expected ones
  // with the factors partialled out. A regression on them is then the M step of EM. Removing the
  // scores outright would correlate the residuals, and invent edges among few variables.
  Matrix remove_from(const Matrix& columns) const;
};

// find_factors() for samples in rows. `freedom` is the residuals' degrees of freedom.
HiddenFactors fit_hidden_factors(const Matrix& residuals, double freedom, Index most,
                                 const Runtime& runtime);

// The Gaussian deviance of the rows of `residuals`. Variables of zero variance are left out.
double factor_deviance(const Matrix& residuals, const Vector& noise_variance,
                       const Matrix& loadings);

}  // namespace rewirenet

#endif
