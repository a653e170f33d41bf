#include "count/depth.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace rewirenet::count {
namespace {

struct GraphFit {
  Vector row_sums;      // of the latent precision
  double deviance = 0;  // for each sample
};

GraphFit regress_all(const LatentMoments& moments, const std::vector<Indices>& parents) {
  GraphFit fit{Vector::Zero(moments.genes())};
  for (Index gene = 0; gene < moments.genes(); ++gene) {
    if (!moments.varies(gene)) continue;
    const Links links = moments.regression(gene, parents[gene]);
    const double variance = moments.residual_variance(gene, links);
    double sum = 0;
    for (const Link& link : links) sum += link.weight;
    const double pull = (1 - sum) / variance;
    fit.row_sums[gene] += pull;
    for (const Link& link : links) fit.row_sums[link.gene] -= link.weight * pull;
    fit.deviance += std::log(variance);
  }
  return fit;
}

bool fit_depth(LatentMoments& moments, const std::vector<Indices>& parents,
               const Runtime& runtime) {
  const double freedom = moments.freedom();
  // Among a few genes a depth looks like an edge or two, so it costs more than they do. Among many,
  // the edges too weak to be found add up to something like a depth.
  const double price = 3 * std::log(freedom + 1) + 15 + static_cast<double>(moments.genes()) / 3;
  Nuisance nuisance = moments.nuisance();
  moments.drop_depth();
  const double without = regress_all(moments, parents).deviance;
  moments.set_nuisance(nuisance);
  GraphFit fit = regress_all(moments, parents);
  double with = kInfinity;
  double entropy = 0;
  for (int iteration = 0; iteration < 50; ++iteration) {
    const double information = fit.row_sums.sum();
    if (!(information > 0)) break;
    // Given the graph, the variance has a closed form: what the best linear estimate has in excess.
    const double spread =
        fit.row_sums.dot(moments.total_times(fit.row_sums, runtime).col(0)) / information;
    if (!(spread > 1)) break;
    const double shrinkage = 1 - 1 / spread;
    moments.set_depth(fit.row_sums * (shrinkage / information), shrinkage / information, runtime);
    fit = regress_all(moments, parents);
    // The complete data's deviance, less the posterior's entropy.
    entropy = std::log(moments.nuisance().depth_variance * information / shrinkage);
    const double bound = fit.deviance + entropy;
    const bool settled = !(freedom * (with - bound) > 0.05);
    with = std::min(with, bound);
    if (settled) break;
  }
  if (with == kInfinity) {
    moments.drop_depth();
    return false;
  }
  moments.locate_depths();
  nuisance = moments.nuisance();
  nuisance.depth_deviance = freedom * entropy + price;
  moments.set_nuisance(std::move(nuisance));
  return freedom * (without - with) > price;
}

}  // namespace

bool update_depths(std::vector<LatentMoments>& conditions, const Graphs& graphs,
                   const Runtime& runtime) {
  std::atomic<bool> earned{false};
  runtime.parallel_for(length(conditions), [&](const Index k) {
    if (fit_depth(conditions[k], graphs[k], runtime)) earned = true;
  });
  if (earned) return true;
  for (LatentMoments& moments : conditions) moments.drop_depth();
  return false;
}

void share_depth_weights(std::vector<LatentMoments>& conditions, const Runtime& runtime) {
  Vector mix = Vector::Zero(conditions.front().genes());
  double uncertainty = 0;
  double share = 0;  // of its depth that a condition can tell
  for (const LatentMoments& moments : conditions) {
    mix += moments.freedom() * moments.nuisance().depth_weights;
    share = std::max(share, moments.nuisance().depth_weights.sum());
    uncertainty += moments.nuisance().depth_uncertainty / static_cast<double>(conditions.size());
  }
  for (LatentMoments& moments : conditions) {
    const Vector usable = (moments.variances().array() != 0).select(mix, 0.0);
    if (!(share > 0 && usable.sum() > 0)) continue;
    moments.set_depth(usable * (share / usable.sum()), uncertainty, runtime);
    moments.locate_depths();
  }
}

}  // namespace rewirenet::count
