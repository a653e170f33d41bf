#ifndef REWIRENET_MIXED_CONDITIONAL_H
#define REWIRENET_MIXED_CONDITIONAL_H

#include "core/products.h"
#include "mixed/data.h"

namespace rewirenet::mixed {

// A loss with minus its gradient and its Hessian.
struct Expansion {
  double loss = 0;
  Vector pull;
  Matrix hessian;
};

// Precisions of the Gaussian priors that keep a factor's parameters finite under separation.
struct Shrinkage {
  double own = 0;
  double terms = 0;
};

// Minus the log-likelihood of one node given the rest, in one condition: a summand of (2.3) in
// Zhang et al. Its parameters are the node's own, then the block of each term. It is convex in
// them. It borrows the samples, and only one thread at a time may use it.
class Conditional {
 public:
  Conditional(const Nodes& nodes, const Samples& samples, Index node, const Terms& terms,
              const Shrinkage& shrinkage = {});
  // A copy would borrow the original's products.
  Conditional(const Conditional&) = delete;
  Conditional(Conditional&&) = default;

  Index size() const { return own_size_ + length(places_); }
  Index own_size() const { return own_size_; }
  // The covariates, then the other nodes' features for each term.
  const Columns& predictors() const { return predictors_; }
  // The own parameters of a node without terms, roughly.
  Vector starting_values() const;

  double loss(const Vector& parameters) const;
  // The part of the loss that the shrinkage adds.
  double shrinkage_loss(const Vector& parameters) const;
  Expansion expand(const Vector& parameters) const;
  // Samples x width: what multiplies the node's features in the exponent.
  Matrix natural_parameters(const Vector& parameters) const;
  // The node's features less their expectation.
  Matrix residuals(const Vector& parameters) const;
  // Each sample's part in pull' direction.
  Vector sample_slopes(const Vector& parameters, const Vector& direction) const;

 private:
  auto features() const { return samples_.features.middleCols(node_.first, node_.width); }
  // Predictors x width.
  Matrix coefficients(const Vector& parameters) const;
  // The position among the parameters of a coefficient, counted down its columns.
  Index place(Index predictor, Index feature) const;
  double shrinkage_of(const Index parameter) const {
    return parameter < own_size_ ? shrinkage_.own : shrinkage_.terms;
  }
  // Of the predictors and then a number. Many uses need none, so it is made at the first that does.
  const Matrix& gram() const;
  double number_loss(double precision, double squares) const;
  // Also leaves the probabilities of the levels after the first.
  double factor_loss(const Vector& parameters, Matrix& probabilities) const;
  Expansion expand_number(const Vector& parameters) const;
  Expansion expand_factor(const Vector& parameters) const;

  const Node& node_;
  const Samples& samples_;
  Shrinkage shrinkage_;
  Index own_size_;
  Matrix products_;  // the predictors that modifiers add
  Columns predictors_;
  Indices places_;  // of the terms' coefficients, by predictor and then feature
  mutable Matrix gram_;
  Matrix steps_;  // a factor's coding less its first level's, without that level
};

}  // namespace rewirenet::mixed

#endif
