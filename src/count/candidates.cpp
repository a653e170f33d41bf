#include "count/candidates.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/row_likelihood.h"
#include "count/order_search.h"

namespace rewirenet::count {

Vector regression_gains(const std::vector<LatentMoments>& conditions, const Index gene,
                        const Indices& given) {
  const Index genes = conditions.front().genes();
  Vector gains = Vector::Zero(genes);
  for (const LatentMoments& moments : conditions) {
    if (!moments.varies(gene)) continue;
    Vector cross = moments.covariances(gene);
    Vector variance = moments.variances();
    // Partials out one regulator at a time, as in a Cholesky factorisation.
    std::vector<Vector> removed;
    for (const Index parent : given) {
      Vector column = moments.covariances(parent);
      for (const Vector& earlier : removed) column -= earlier[parent] * earlier;
      if (!(column[parent] > 0)) continue;
      column /= std::sqrt(column[parent]);
      cross -= column[gene] * column;
      variance = (variance - column.cwiseAbs2()).cwiseMax(1e-3 * variance);
      removed.push_back(std::move(column));
    }
    gains.array() += moments.freedom() * cross.array().square() /
                     (variance.array() * variance[gene]).max(1e-200);
  }
  return gains;
}

Indices candidate_regulators(const std::vector<LatentMoments>& conditions, const Row& row,
                             Vector weights) {
  constexpr Index kCandidates = 8;
  constexpr double kLeastGainToList = 6;
  Indices chosen;
  for (const Term& term : terms_of(row)) {
    chosen.push_back(row.members[term.member]);
    weights[chosen.back()] = 0;
  }
  for (const Indices& given : {chosen, Indices{}}) {
    add_best(regression_gains(conditions, row.gene, given).cwiseProduct(weights), kLeastGainToList,
             kCandidates, chosen);
  }
  return chosen;
}

Indices manageable_members(const std::vector<LatentMoments>& conditions, const Index gene,
                           Indices members, const Indices& needed) {
  constexpr Index kMostMembers = 40;
  if (length(members) <= kMostMembers) return members;
  Vector closeness = regression_gains(conditions, gene, {});
  for (const Index member : needed) closeness[member] = kInfinity;
  std::stable_sort(members.begin(), members.end(),
                   [&](const Index a, const Index b) { return closeness[a] > closeness[b]; });
  while (length(members) > kMostMembers && closeness[members.back()] < kInfinity)
    members.pop_back();
  std::sort(members.begin(), members.end());
  return members;
}

}  // namespace rewirenet::count
