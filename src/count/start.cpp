// The first graph of the refined solver, and its choice of what acts on all genes: nothing, a
// depth, or hidden factors. A graph can imitate either, and either can take real edges, so each is
// tried.

#include <algorithm>
#include <cmath>
#include <utility>

#include "count/candidates.h"
#include "count/factors.h"
#include "count/refined.h"

namespace rewirenet::count {

RefinedSolver::Start RefinedSolver::save() const { return {rows_, order_, nuisances(moments_)}; }

void RefinedSolver::restore(const Start& start) {
  rows_ = start.rows;
  order_ = start.order;
  set_nuisances(moments_, start.nuisance);
}

Index RefinedSolver::edge_count() const {
  Index count = 0;
  for (const Row& row : rows_) count += length(terms_of(row));
  return count;
}

void RefinedSolver::clear_rows() {
  for (Index gene = 0; gene < genes(); ++gene) rows_[gene] = row_on(gene, {});
}

void RefinedSolver::search_from_tree() {
  const auto closeness = [&](const Index gene) { return regression_gains(moments_, gene, {}); };
  order_ = spanning_order(closeness, prior_, genes());
  search(Effort::kRough);
}

void RefinedSolver::start_with_depth() {
  const auto begin = [&] {
    search_from_tree();
    // The opening prices are high, which would flatter the start that has lost edges.
    double objective = objective_ - strength_.lambda / 2 * static_cast<double>(edge_count());
    for (const LatentMoments& moments : moments_) objective += moments.nuisance().depth_deviance;
    return objective;
  };
  const double without = begin();
  const Start no_depth = save();
  clear_rows();
  // Among few genes the empty graph gives a poor first depth, and further rounds cost little.
  constexpr Index kFewGenes = 100;
  for (int round = 0; round < (genes() < kFewGenes ? 3 : 1) && update_depth(); ++round) {
    if (begin() < without) return;
  }
  restore(no_depth);
}

std::vector<Model> RefinedSolver::current_models() const {
  std::vector<Model> models;
  for (Index k = 0; k < conditions(); ++k) {
    std::vector<Links> regulators;
    regulators.reserve(rows_.size());
    for (const Row& row : rows_) regulators.push_back(row.regulators(k));
    models.push_back(moments_[k].model(std::move(regulators)));
  }
  return models;
}

// An edge costs what a loading does, and the naming of its regulator. At the full price of an edge,
// any hub would be cheaper as a factor.
double RefinedSolver::score(const std::vector<Model>& models) const {
  // The conditions pay the price together, and each further one what it gains by chance.
  const double price = 1 + (FactorBar().loading_price - 1) / static_cast<double>(conditions());
  double total = 0;
  Eigen::ArrayXd targets = Eigen::ArrayXd::Zero(genes());
  for (Index k = 0; k < conditions(); ++k) {
    total += moments_[k].deviance(models[k], runtime_) +
             price * static_cast<double>(models[k].loadings.size());
    for (const Links& links : models[k].regulators) {
      for (const Link& link : links) ++targets[link.gene];
    }
  }
  const double naming = (targets * (std::max(targets.sum(), 1.0) / targets.max(1.0)).log()).sum();
  return total + price * targets.sum() + 2 * naming / static_cast<double>(conditions());
}

void RefinedSolver::search_again() {
  hubs_ = Hubs(rows_);
  update_depth();
  update_reliability();
  search(Effort::kRough);
}

void RefinedSolver::alternate_with_factors(const FactorBar& first_bar, const FactorBar& bar) {
  constexpr int kMostRounds = 8;
  for (int round = 0, steady = 0; round < kMostRounds && steady < 2; ++round) {
    const bool more = update_factors(moments_, graphs(), round == 0 ? first_bar : bar, runtime_);
    if (moments_.front().factor_count() == 0) return;
    steady = more ? 0 : steady + 1;
    if (more) {
      clear_rows();
      hubs_ = Hubs();
      update_reliability();
      search_from_tree();
    } else {
      search_again();
    }
  }
}

// A factor that has taken a part of the network keeps it, because the edges are then gone. So the
// weakest are left out for as long as the graph does better than the `best` score, which it
// returns.
double RefinedSolver::shed_factors(FactorBar bar, double best) {
  while (moments_.front().factor_count() > 1) {
    const Start before = save();
    const Index count = moments_.front().factor_count();
    bar.most = count - std::max<Index>(count / 4, 1);
    for (int round = 0; round < 2; ++round) {
      update_factors(moments_, graphs(), bar, runtime_);
      search_again();
    }
    const double fewer = score(current_models());
    if (!(fewer < best)) {
      restore(before);
      break;
    }
    best = fewer;
  }
  return best;
}

// The genes that the leading factors of the values themselves explain far better than all others.
// There must be one for each factor but the depth, or some factors are not genes.
Indices RefinedSolver::likely_hubs(Vector& explained) {
  constexpr Index kMostHubs = 30;
  constexpr double kLead = 1.5;
  clear_rows();
  update_factors(moments_, graphs(), factor_bar(moments_, kMostHubs), runtime_);
  const Index count = moments_.front().factor_count();
  explained.setZero(genes());
  for (const LatentMoments& moments : moments_) {
    const Eigen::ArrayXd own = moments.nuisance().loadings.colwise().squaredNorm();
    explained.array() += own / moments.variances().array().max(1e-200);
  }
  Indices best;
  add_best(explained, 0, count + 1, best);
  for (Index hubs = length(best) - 1; hubs >= std::max<Index>(count - 1, 1); --hubs) {
    if (explained[best[hubs - 1]] > kLead * explained[best[hubs]])
      return {best.begin(), best.begin() + hubs};
  }
  return {};
}

// The search from a tree can miss hubs that share their targets, and factors then take their place.
// So the likely hubs start as the regulators of all other genes. They stay if they score nearly as
// well: free loadings always gain a little.
bool RefinedSolver::hubs_suffice(const Start& without, const double to_beat) {
  Vector explained;
  const Indices hubs = likely_hubs(explained);
  if (hubs.empty()) return false;
  restore(without);
  for (LatentMoments& moments : moments_) moments.drop_depth();
  clear_rows();
  update_reliability();
  for (Index gene = 0; gene < genes(); ++gene) {
    if (std::count(hubs.begin(), hubs.end(), gene) > 0) continue;
    rows_[gene] = row_on(gene, hubs);
    // Distinct from zero, which is all that a start needs.
    rows_[gene].weights.setConstant(1e-9);
  }
  order_ = spanning_order([&](Index /*gene*/) { return explained; }, prior_, genes());
  hubs_ = Hubs();
  update_depth();
  search(Effort::kRough);
  search_again();
  return score(current_models()) <
         to_beat + static_cast<double>(length(hubs) * genes() * conditions());
}

// A hidden factor shows in the residuals, unless a dense graph or a hub has taken all of it.
void RefinedSolver::try_factors() {
  const FactorBar bar = factor_bar(moments_, hidden_.most_factors);
  const auto suspect = [&] {
    return edge_count() > 2 * genes() ||
           Hubs(rows_).largest_degree() > std::max<Index>(genes() / 6, 8);
  };
  if (bar.most == 0 || !(suspect() || leave_a_factor(moments_, graphs(), bar, runtime_))) return;
  // The edges that the opening prices leave out add up to something like a factor, so the graph
  // first gets them. That hides much of a real factor too, so the bar is then lower.
  const double lambda = std::exchange(strength_.lambda, settings_.opening.lambda / 2);
  for (int round = 0; round < 2; ++round) search_again();
  const FactorBar lower{bar.most, 2, 1.25};
  const bool left = leave_a_factor(moments_, graphs(), lower, runtime_);
  if (left || suspect()) {
    const Start without = save();
    const std::vector<Model> models = current_models();
    if (!left) clear_rows();
    alternate_with_factors(left ? lower : bar, bar);
    const double with = score(current_models());
    if (moments_.front().factor_count() > 0 && with < score(models)) {
      const double best = shed_factors(bar, with);
      const Start with_factors = save();
      if (!hubs_suffice(without, best)) restore(with_factors);
    } else {
      restore(without);
    }
  }
  strength_.lambda = lambda;
}

}  // namespace rewirenet::count
