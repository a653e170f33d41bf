#ifndef REWIRENET_CORE_COMBINATIONS_H
#define REWIRENET_CORE_COMBINATIONS_H

#include "core/products.h"

// The steps of a regression on borrowed columns.
namespace rewirenet {

inline Eigen::Map<const Vector> column_of(const Columns& columns, const Index column) {
  return {columns[column], columns.rows()};
}

// target += weight * source, for `count` numbers.
void add_multiple(double weight, const double* source, Index count, double* target);

// columns * weights.
Matrix combine(const Columns& columns, const Matrix& weights);

// columns' diag(weights) columns. The weights may be negative.
Matrix weighted_gram(const Columns& columns, const Vector& weights);

Matrix copy_of(const Columns& columns);

}  // namespace rewirenet

#endif
