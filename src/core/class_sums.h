#ifndef REWIRENET_CORE_CLASS_SUMS_H
#define REWIRENET_CORE_CLASS_SUMS_H

#include <algorithm>

#include "core/decompositions.h"
#include "core/pattern.h"

namespace rewirenet {

// The size of an edge's block. Nearly all have one parameter, and knowing that at compile time
// removes the inner loops.
template <bool Scalar>
struct BlockSize {
  Index size;
  operator Index() const { return Scalar ? 1 : size; }
};

// inverse_quadratic_form() of the first `size` rows and columns, without roots for one or two.
inline double leading_quadratic_form(Matrix& system, Vector& right, const Index size) {
  constexpr double kDependentPivot = 1e-12;
  if (size > 2) return inverse_quadratic_form(system.topLeftCorner(size, size), right.head(size));
  if (size == 0) return 0;
  const double inverse = system(0, 0) > 0 ? 1 / system(0, 0) : 0.0;
  const double first = right[0] * right[0] * inverse;
  if (size == 1) return first;
  const double slope = system(0, 1) * inverse;
  const double pivot = system(1, 1) - slope * system(0, 1);
  const double left = right[1] - slope * right[0];
  return pivot > kDependentPivot * std::abs(system(1, 1)) ? first + left * left / pivot : first;
}

// Gives one condition, or its whole class, another label.
struct Relabelling {
  Index condition;
  bool whole_class;
  Index label;

  Pattern::Labels of(Pattern::Labels labels) const {
    const std::uint8_t old = labels[condition];
    labels[condition] = label;
    if (whole_class) std::replace(labels.begin(), labels.end(), old, labels[condition]);
    return labels;
  }
};

// The evidence summed over the classes of one pattern of three or more conditions. The worth of a
// neighbouring pattern follows from the sums at a cost that does not grow with the conditions.
template <bool Scalar>
class ClassSums {
 public:
  ClassSums(const Evidence& evidence, const Prices& prices, const Index block)
      : evidence_(evidence), prices_(prices), block_{block} {}

  void assign(const Pattern::Labels& labels) {
    labels_ = labels;
    sizes_ = class_sizes(labels);
    classes_ = 2 + *std::max_element(labels.begin(), labels.end());  // absence, and one to spare
    const Index size = classes_ * block_;
    by_condition_.setZero(evidence_.score.size(), size);
    system_.resize(size, size);
    right_.resize(size);
    for (Index k = 0; k < length(labels); ++k) add_columns(k, 1);
    sum_rows();
  }

  // The label must be among those of the last assign().
  void relabel(const Index condition, const std::uint8_t label) {
    add_columns(condition, -1);
    --sizes_[labels_[condition]];
    ++sizes_[label];
    labels_[condition] = label;
    add_columns(condition, 1);
    sum_rows();
  }

  // Minus infinity where the price is above `affordable`.
  double worth_after(const Relabelling& move, const double affordable) {
    const Index from = labels_[move.condition];
    const std::uint8_t moved = move.whole_class ? sizes_[from] : 1;
    sizes_[from] -= moved;
    sizes_[move.label] += moved;
    const double asked = prices_.of(sizes_, classes_);
    const double worth = asked > affordable ? -kInfinity : gain_after(move) - asked;
    sizes_[from] += moved;
    sizes_[move.label] -= moved;
    return worth;
  }

 private:
  void add_columns(const Index condition, const double sign) {
    for (Index a = 0; a < block_; ++a) {
      const double* const own = &evidence_.information(0, condition * block_ + a);
      double* const summed = &by_condition_(0, labels_[condition] * block_ + a);
      for (Index i = 0; i < by_condition_.rows(); ++i) summed[i] += sign * own[i];
    }
  }

  void sum_rows() {
    const Index size = classes_ * block_;
    sums_.setZero(size, size);
    scores_.setZero(size);
    for (Index k = 0; k < length(labels_); ++k) {
      for (Index a = 0; a < block_; ++a) {
        const Index summed = labels_[k] * block_ + a;
        scores_[summed] += evidence_.score[k * block_ + a];
        for (Index i = 0; i < size; ++i) sums_(i, summed) += by_condition_(k * block_ + a, i);
      }
    }
  }

  double gain_after(const Relabelling& move) {
    const Index from = labels_[move.condition];
    // What moves: its sums with each class, its information and its score.
    const Index first = (move.whole_class ? from : move.condition) * block_;
    const Matrix& across = move.whole_class ? sums_ : by_condition_;
    const Matrix& within = move.whole_class ? sums_ : evidence_.information;
    const Vector& score = move.whole_class ? scores_ : evidence_.score;
    const auto share = [&](const Index label) {
      return (label == move.label ? 1.0 : 0.0) - (label == from ? 1.0 : 0.0);
    };
    Index column = 0;
    for (Index k = 1; k < classes_; ++k) {
      for (Index a = 0; a < block_ && sizes_[k] > 0; ++a, ++column) {
        right_[column] = scores_[k * block_ + a] + share(k) * score[first + a];
        Index row = 0;
        for (Index l = 1; l <= k; ++l) {
          for (Index b = 0; b < block_ && sizes_[l] > 0; ++b) {
            system_(row++, column) = sums_(l * block_ + b, k * block_ + a) +
                                     share(k) * across(first + a, l * block_ + b) +
                                     share(l) * (across(first + b, k * block_ + a) +
                                                 share(k) * within(first + b, first + a));
          }
        }
      }
    }
    return leading_quadratic_form(system_, right_, column);
  }

  const Evidence& evidence_;
  const Prices& prices_;
  BlockSize<Scalar> block_;
  Pattern::Labels labels_;
  ClassSizes sizes_{};
  Index classes_ = 0;
  Matrix by_condition_;  // information, conditions x classes
  Matrix sums_;          // information, classes x classes
  Vector scores_;
  Matrix system_;
  Vector right_;
};

}  // namespace rewirenet

#endif
