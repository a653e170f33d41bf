#include "mixed/block_sum.h"

namespace rewirenet::mixed {

void BlockSum::add(const Indices& rows, const Matrix& values) {
  blocks_.push_back({&rows, &values});
  for (Index i = 0; i < length(rows); ++i) {
    Owners& owners = owners_[rows[i]];
    owners.list.at(owners.count++) = {&values, block_rows_, i};
  }
  block_rows_ += length(rows);
}

Vector BlockSum::diagonal() const {
  Vector diagonal = Vector::Zero(length(owners_));
  for (const auto& [rows, values] : blocks_) {
    for (Index i = 0; i < length(*rows); ++i) diagonal[(*rows)[i]] += (*values)(i, i);
  }
  return diagonal;
}

Vector BlockSum::operator*(const Vector& x) const {
  Vector product = Vector::Zero(x.size());
  Vector gathered(x.size());
  for (const auto& [rows, values] : blocks_) {
    const Index size = length(*rows);
    for (Index i = 0; i < size; ++i) gathered[i] = x[(*rows)[i]];
    for (Index i = 0; i < size; ++i) product[(*rows)[i]] += values->col(i).dot(gathered.head(size));
  }
  return product;
}

}  // namespace rewirenet::mixed
