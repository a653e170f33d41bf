#include "count/change_tests.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "count/depth.h"
#include "count/factors.h"

namespace rewirenet::count {
namespace {

Regression latent_regression(const LatentMoments& moments, const Samples& samples, const Index gene,
                             Indices family) {
  const Index count = length(family);
  family.push_back(gene);
  const auto perturbed = static_cast<double>(samples.perturbed[gene].size());
  Matrix values = moments.noisy_values(family);
  Matrix gram = moments.gram(family);
  // The search's ridge would shrink the shallower condition's weights more.
  for (Index j = 0; j <= count; ++j) {
    const double ridge =
        (static_cast<double>(values.rows()) - perturbed) * moments.kept_noise(family[j]);
    gram(j, j) = std::max(gram(j, j) - ridge, 0.0);
  }
  const double freedom = moments.freedom() - perturbed;
  return {values,  values.leftCols(count), gram.topRows(count),
          freedom, &samples.individual,    gram.diagonal() / freedom};
}

}  // namespace

ChangeTests test_changes(const std::vector<Samples>& conditions, const Hidden& hidden,
                         const Indices& from, const Indices& to,
                         const std::vector<ConditionPair>& pairs, const Runtime& runtime) {
  std::vector<Indices> parents(conditions.front().counts.cols());
  for (Index e = 0; e < length(from); ++e) parents[to[e]].push_back(from[e]);
  std::vector<LatentMoments> moments;
  moments.reserve(conditions.size());
  for (const Samples& samples : conditions) moments.emplace_back(samples, hidden.depth, runtime);
  const Graphs graphs(conditions.size(), parents);
  if (hidden.depth) update_depths(moments, graphs, runtime);
  const FactorBar bar = factor_bar(moments, hidden.most_factors);
  for (int round = 0; round < 3 && bar.most > 0; ++round)
    update_factors(moments, graphs, bar, runtime);
  return test_changes(conditions, moments, from, to, pairs, runtime);
}

ChangeTests test_changes(const std::vector<Samples>& conditions,
                         std::vector<LatentMoments>& moments, const Indices& from,
                         const Indices& to, const std::vector<ConditionPair>& pairs,
                         const Runtime& runtime) {
  const auto regression = [&](const Index gene, const Indices& regulators, const Index k) {
    return latent_regression(moments[k], conditions[k], gene, regulators);
  };
  const std::vector<Nuisance> own = nuisances(moments);
  share_depth_weights(moments, runtime);
  ChangeTests tests = test_weights(from, to, length(conditions), pairs, regression, runtime);
  set_nuisances(moments, own);
  return tests;
}

}  // namespace rewirenet::count
