#ifndef REWIRENET_CORE_ROW_LIKELIHOOD_H
#define REWIRENET_CORE_ROW_LIKELIHOOD_H

#include "core/pattern.h"
#include "core/row.h"
#include "core/types.h"

namespace rewirenet {

struct Term {
  Index member;
  Pattern pattern;
};
using Terms = std::vector<Term>;

Terms terms_of(const Row& row);
// `terms` with one member's pattern replaced, added or (if absent) removed.
Terms with_term(Terms terms, Index member, const Pattern& pattern);

// How a gene's noise variances follow from its residual sums of squares.
struct NoiseModel {
  Vector freedom;  // the weight of each condition in the likelihood
  Vector level;    // each condition's typical variance, relative to the others
};

struct RowFit {
  Terms terms;
  Matrix weights;  // members x conditions
  double deviance = 0;
  Vector variance;     // by condition
  Vector precision;    // the derivative of the deviance by each residual sum of squares
  Vector squares;      // residual sums of squares
  Vector determinant;  // relative to that of an empty row
  Matrix covariation;  // of each member with the residual, members x conditions

  Index free_values() const;
};

// The deviance of one row given all others, with its noise variances profiled out:
// sum_k n_k (log variance_k - 2 log |determinant_k|).
class RowLikelihood {
 public:
  RowLikelihood(const Row& row, const NoiseModel& noise);

  const Row& row() const { return row_; }
  double total_freedom() const { return freedom_.sum(); }

  RowFit evaluate(Terms terms, Matrix weights) const;
  // The best weights with the zeros and ties of `terms`.
  RowFit maximise(Terms terms, const Vector& precision) const;
  // For every member, what the fit would gain from it with the other terms refitted.
  std::vector<Evidence> evidence(const RowFit& fit) const;

  // Minus half the derivative of the deviance by one weight.
  double score(const RowFit& fit, Index member, Index condition) const;

 private:
  struct Slot {
    Index member;
    Index condition;
    Index value;
  };
  // In order of condition.
  std::vector<Slot> slots_of(const Terms& terms) const;

  void update(RowFit& fit) const;
  double curvature(const RowFit& fit, Index a, Index b, Index condition) const;
  Matrix information(const RowFit& fit, const std::vector<Slot>& slots) const;

  const Row& row_;
  Vector freedom_;
  Matrix pooling_;  // variance = pooling_ * squares
};

}  // namespace rewirenet

#endif
