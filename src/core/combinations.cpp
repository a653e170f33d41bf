#include "core/combinations.h"

#include <cstring>

#include "core/lanes.h"

namespace rewirenet {
namespace {

REWIRENET_CLONED void combine_into(const Columns& columns, const double* const weights,
                                   double* const target) {
  constexpr Index kSums = 4;
  Index row = 0;
  for (; row + kSums * kLanes <= columns.rows(); row += kSums * kLanes) {
    Lanes sums[kSums] = {};
    for (Index c = 0; c < columns.size(); ++c) {
#pragma GCC unroll 4
      for (Index i = 0; i < kSums; ++i) {
        Lanes part;
        std::memcpy(&part, columns[c] + row + i * kLanes, sizeof part);
        sums[i] += weights[c] * part;
      }
    }
#pragma GCC unroll 4
    for (Index i = 0; i < kSums; ++i) {
      const Lanes sum = sums[i];
      std::memcpy(target + row + i * kLanes, &sum, sizeof sum);
    }
  }
  for (; row < columns.rows(); ++row) {
    double sum = 0;
    for (Index c = 0; c < columns.size(); ++c) sum += weights[c] * columns[c][row];
    target[row] = sum;
  }
}

REWIRENET_CLONED void accumulate(const double weight, const double* const source, const Index count,
                                 double* const target) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    Lanes part;
    Lanes sum;
    std::memcpy(&part, source + i, sizeof part);
    std::memcpy(&sum, target + i, sizeof sum);
    sum += weight * part;
    std::memcpy(target + i, &sum, sizeof sum);
  }
  for (; i < count; ++i) target[i] += weight * source[i];
}

}  // namespace

void add_multiple(const double weight, const double* const source, const Index count,
                  double* const target) {
  accumulate(weight, source, count, target);
}

Matrix combine(const Columns& columns, const Matrix& weights) {
  Matrix result(columns.rows(), weights.cols());
  for (Index j = 0; j < weights.cols(); ++j) {
    combine_into(columns, weights.col(j).data(), result.col(j).data());
  }
  return result;
}

Matrix weighted_gram(const Columns& columns, const Vector& weights) {
  // Roots halve the work of the product, which pays for them only if that is large.
  const bool by_roots = columns.size() > 6 && weights.minCoeff() >= 0;
  const Vector factors = by_roots ? weights.cwiseSqrt() : weights;
  Matrix scaled(columns.rows(), columns.size());
  for (Index j = 0; j < columns.size(); ++j) {
    scaled.col(j) = factors.cwiseProduct(column_of(columns, j));
  }
  return by_roots ? gram_matrix(Columns(scaled)) : cross_product(columns, Columns(scaled));
}

Matrix copy_of(const Columns& columns) {
  Matrix copy(columns.rows(), columns.size());
  for (Index j = 0; j < columns.size(); ++j) copy.col(j) = column_of(columns, j);
  return copy;
}

}  // namespace rewirenet
