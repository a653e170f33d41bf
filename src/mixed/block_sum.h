#ifndef REWIRENET_MIXED_BLOCK_SUM_H
#define REWIRENET_MIXED_BLOCK_SUM_H

#include <array>

#include "core/combinations.h"
#include "core/penalised_quadratic.h"

namespace rewirenet::mixed {

// The Hessian of one condition's pseudolikelihood: a sum of dense symmetric blocks, one for each
// node. At most three have any one row. Adding them up would cost more than using them does.
class BlockSum {
 public:
  explicit BlockSum(const Index size) : owners_(size) {}

  // Both are borrowed, so `values` may be rewritten between uses.
  void add(const Indices& rows, const Matrix& values);

  Vector diagonal() const;
  Vector operator*(const Vector& x) const;

 private:
  friend class RemainingPull<BlockSum>;

  struct Block {
    const Indices* rows;
    const Matrix* values;
  };
  // A block that has a row. `first` counts the rows of all earlier blocks.
  struct Owner {
    const Matrix* values;
    Index first;
    Index position;
  };
  struct Owners {
    std::array<Owner, 3> list;
    Index count = 0;

    const Owner* begin() const { return list.data(); }
    const Owner* end() const { return list.data() + count; }
  };

  std::vector<Block> blocks_;
  std::vector<Owners> owners_;  // by row
  Index block_rows_ = 0;
};

}  // namespace rewirenet::mixed

namespace rewirenet {

// Each block keeps its own part, so that a step reads and writes consecutive numbers.
template <>
class RemainingPull<mixed::BlockSum> {
 public:
  RemainingPull(const mixed::BlockSum& hessian, Vector pull)
      : hessian_(&hessian), pull_(std::move(pull)), spent_(Vector::Zero(hessian.block_rows_)) {}

  double operator[](const Index row) const {
    double left = pull_[row];
    for (const auto& owner : hessian_->owners_[row]) left -= spent_[owner.first + owner.position];
    return left;
  }

  void step(const Index row, const double change) {
    for (const auto& [values, first, position] : hessian_->owners_[row]) {
      add_multiple(change, values->col(position).data(), values->rows(), &spent_[first]);
    }
  }

 private:
  const mixed::BlockSum* hessian_;
  Vector pull_;
  Vector spent_;
};

}  // namespace rewirenet

#endif
