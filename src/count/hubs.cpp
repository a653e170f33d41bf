#include "count/hubs.h"

#include <algorithm>
#include <cmath>

#include "core/row_likelihood.h"

namespace rewirenet::count {

Hubs::Hubs(const std::vector<Row>& rows) : neighbours_(rows.size()) {
  for (const Row& row : rows) {
    for (const Term& term : terms_of(row)) {
      neighbours_[row.gene].insert(row.members[term.member]);
      neighbours_[row.members[term.member]].insert(row.gene);
    }
  }
  const Vector degrees = Vector::NullaryExpr(length(rows), [&](const Index gene) {
    return static_cast<double>(neighbours_[gene].size());
  });
  const Vector regulators = Vector::NullaryExpr(length(rows), [&](const Index gene) {
    return static_cast<double>(terms_of(rows[gene]).size());
  });
  const auto variance = [](const Vector& x) { return (x.array() - x.mean()).square().mean(); };
  // By chance alone, the number of a gene's targets would be Poisson.
  mean_targets_ = regulators.mean();
  const double excess = variance(degrees) - variance(regulators) - mean_targets_;
  dispersion_ = excess > 0 ? excess / (mean_targets_ * mean_targets_) : 0.0;
}

double Hubs::discount(const Index a, const Index b, const double limit) const {
  if (dispersion_ == 0) return 0;
  // The gamma-Poisson estimate, from a gene's other edges.
  const auto propensity = [&](const Index gene) {
    const auto others = static_cast<double>(neighbours_[gene].size() - neighbours_[a].count(b));
    return (1 + dispersion_ * std::max(others - mean_targets_, 0.0)) /
           (1 + dispersion_ * mean_targets_);
  };
  return std::clamp(2 * std::log(propensity(a) * propensity(b)), -limit, limit);
}

Index Hubs::largest_degree() const {
  Index largest = 0;
  for (const std::set<Index>& own : neighbours_)
    largest = std::max(largest, static_cast<Index>(own.size()));
  return largest;
}

Index Hubs::rewired_genes(const Hubs& other) const {
  Index count = 0;
  for (Index gene = 0; gene < length(neighbours_); ++gene)
    count += neighbours_[gene] != other.neighbours_[gene] ? 1 : 0;
  return count;
}

Vector regulator_surcharges(const std::vector<Row>& rows, const double limit) {
  constexpr Index kPriced = 2;
  constexpr double kPriorGenes = 20;
  Vector found = Vector::Zero(kPriced + 1);
  double edges = 1;
  for (const Row& row : rows) {
    const Index count = length(terms_of(row));
    if (count <= kPriced) ++found[count];
    edges += static_cast<double>(count);
  }
  const double mean = edges / static_cast<double>(rows.size());
  Vector excess(kPriced + 1);
  double poisson = std::exp(-mean);
  for (Index count = 0; count <= kPriced; ++count) {
    excess[count] = 2 * std::log(found[count] / std::max(poisson, 0.01) + kPriorGenes);
    poisson *= mean / static_cast<double>(count + 1);
  }
  Vector surcharges = Vector::Zero(kPriced + 1);
  surcharges.head(kPriced) = excess.head(kPriced) - excess.tail(kPriced);
  return surcharges.cwiseMax(-limit).cwiseMin(limit);
}

}  // namespace rewirenet::count
