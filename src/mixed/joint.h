#ifndef REWIRENET_MIXED_JOINT_H
#define REWIRENET_MIXED_JOINT_H

#include <functional>

#include "core/runtime.h"
#include "mixed/block_sum.h"
#include "mixed/model.h"

namespace rewirenet::mixed {

// The symmetric pseudolikelihood of all conditions on a fixed list of terms, for Newton's method.
// `values` has a row for each parameter of each term, and a column for each condition.
class Joint {
 public:
  // A term that a model of `start` lacks begins at zero there.
  Joint(const Data& data, Terms terms, const std::vector<Model>& start, const Shrinkage& shrinkage,
        const Runtime& runtime);

  const Terms& terms() const { return terms_; }
  Index first_row(const Index term) const { return first_rows_[term]; }
  const Matrix& values() const { return values_; }
  std::vector<Model> models() const;
  // Without the shrinkage, and known only once expand() has run.
  double deviance() const;

  // The quadratic model at the present point, with the nodes' own parameters profiled out.
  void expand();
  const Matrix& pull() const { return pull_; }
  const std::vector<BlockSum>& hessians() const { return hessians_; }
  // The largest distance of a node's own parameters from their optimum, in standard errors.
  double own_distance() const;

  // Moves towards `proposal` for as far as the loss plus `penalty` falls. Returns whether it moved.
  bool step_towards(const Matrix& proposal, const std::function<double(const Matrix&)>& penalty);

 private:
  struct Piece {
    Index node;
    Index condition;
    Conditional conditional;
    Indices rows;
    Vector own;
    double loss = 0;
    double own_gain = 0;
    // The own parameters' Newton step is own_step.col(0) less the other columns times the terms'.
    Matrix own_step{};
    Expansion profile{};
  };
  static Vector parameters_of(const Piece& piece, const Vector& own, const Matrix& values);

  const Data& data_;
  const Runtime& runtime_;
  Terms terms_;
  Indices first_rows_;
  Matrix values_;
  std::vector<Piece> pieces_;
  Matrix pull_;
  std::vector<BlockSum> hessians_;
};

}  // namespace rewirenet::mixed

#endif
