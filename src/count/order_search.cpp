#include "count/order_search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "core/pattern.h"

namespace rewirenet::count {
namespace {

void sort_unique(Indices& indices) {
  std::sort(indices.begin(), indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

}  // namespace

void add_best(Vector promise, const double bar, const Index count, Indices& chosen) {
  for (Index i = 0; i < count; ++i) {
    Index best = 0;
    if (!(promise.maxCoeff(&best) > bar)) return;
    chosen.push_back(best);
    promise[best] = 0;
  }
}

std::vector<Indices> mutual_members(const std::vector<Indices>& wanted, const EdgePrior& prior) {
  std::vector<Indices> members(wanted.size());
  for (Index a = 0; a < length(wanted); ++a) {
    for (const Index b : prior.required_sources(a)) members[a].push_back(b);
    for (const Index b : wanted[a]) {
      if (prior.factor(b, a) < kInfinity) members[a].push_back(b);
      if (prior.factor(a, b) < kInfinity) members[b].push_back(a);
    }
  }
  for (Indices& own : members) sort_unique(own);
  return members;
}

Indices spanning_order(const std::function<Vector(Index)>& closeness, const EdgePrior& prior,
                       const Index genes) {
  Indices order;
  std::vector<bool> placed(genes, false);
  Vector nearest = Vector::Zero(genes);
  const std::function<void(Index)> place = [&](const Index gene) {
    if (placed[gene]) return;
    placed[gene] = true;
    for (const Index source : prior.required_sources(gene)) place(source);
    for (Index other = 0; other < genes; ++other) {
      if (prior.precedes(other, gene)) place(other);
    }
    order.push_back(gene);
    nearest = (nearest.array() < 0).select(nearest, nearest.cwiseMax(closeness(gene)));
    nearest[gene] = -1;
  };
  while (length(order) < genes) {
    Index next = 0;
    nearest.maxCoeff(&next);
    place(next);
  }
  return order;
}

OrderSearch::OrderSearch(Choosers& choosers, Indices order, const Runtime& runtime)
    : choosers_(choosers),
      runtime_(runtime),
      neighbours_(choosers.size()),
      place_(length(choosers)),
      chosen_(choosers.size()),
      marked_(choosers.size(), 0) {
  for (Index gene = 0; gene < length(choosers); ++gene) {
    for (const Index member : choosers[gene]->row().members) {
      neighbours_[gene].push_back(member);
      neighbours_[member].push_back(gene);
    }
  }
  for (Indices& own : neighbours_) sort_unique(own);
  adopt(std::move(order));
}

void OrderSearch::adopt(Indices order) {
  order_ = std::move(order);
  for (Index i = 0; i < length(order_); ++i) place_[order_[i]] = static_cast<double>(i);
  runtime_.parallel_for(
      length(order_), [&](const Index gene) { chosen_[gene] = &choosers_[gene]->choose(place_); });
}

double OrderSearch::objective() const {
  double total = 0;
  for (const ParentChooser::Choice* choice : chosen_) total += choice->objective;
  return total;
}

Index OrderSearch::colliders() const {
  return std::count_if(chosen_.begin(), chosen_.end(), [](const ParentChooser::Choice* choice) {
    return choice->parents.size() > 1;
  });
}

Row OrderSearch::solved_row(const Index gene) const {
  Row row = choosers_[gene]->row();
  const ParentChooser::Choice& choice = *chosen_[gene];
  for (Index i = 0; i < length(choice.parents); ++i)
    row.weights.row(row.position(choice.parents[i])) = choice.weights.row(i);
  return row;
}

// Gumbel noise, which makes the best of several options a draw from their Boltzmann distribution.
double OrderSearch::jitter() {
  if (temperature_ == 0) return 0;
  const double uniform = (static_cast<double>(random_()) + 0.5) / 4294967296.0;
  return temperature_ * std::log(-std::log(uniform));
}

// Only its place among its neighbours matters, so the gene visits the gap after each of them.
void OrderSearch::relocate(const Index gene) {
  Indices& others = neighbours_[gene];
  std::sort(others.begin(), others.end(),
            [&](const Index a, const Index b) { return place_[a] < place_[b]; });
  const double home = place_[gene];
  double best = jitter() - kLeastGain;
  double best_place = home;
  const auto explore = [&](auto other, const auto end, const double side) {
    double change = 0;
    for (; other != end && change < kInfinity; ++other) {
      place_[gene] = place_[*other] + side;
      change += objective_of(*other) - chosen_[*other]->objective;
      const double total = change + objective_of(gene) - chosen_[gene]->objective + jitter();
      if (total < best) {
        // Equivalent graphs tie, and rounding must not choose among them.
        best = total - kLeastGain;
        best_place = place_[gene];
      }
    }
  };
  const auto later = std::partition_point(others.begin(), others.end(),
                                          [&](const Index other) { return place_[other] < home; });
  explore(later, others.end(), 0.5);
  explore(std::make_reverse_iterator(later), others.rend(), -0.5);
  place_[gene] = home;
  if (best_place == home) return;

  const auto from = static_cast<Index>(home);
  const auto to =
      static_cast<Index>(best_place > home ? std::floor(best_place) : std::ceil(best_place));
  order_.erase(order_.begin() + from);
  order_.insert(order_.begin() + to, gene);
  for (Index i = std::min(from, to); i <= std::max(from, to); ++i)
    place_[order_[i]] = static_cast<double>(i);
  chosen_[gene] = &choosers_[gene]->choose(place_);
  for (const Index other : others) chosen_[other] = &choosers_[other]->choose(place_);
}

double OrderSearch::tuck(const Index source, const Index target, const double bar) {
  const double front = place_[source];
  const double back = place_[target];
  Indices moved{target};
  marked_[target] = 1;
  for (Index i = 0; i < length(moved); ++i) {
    for (const Index parent : chosen_[moved[i]]->parents) {
      if (place_[parent] <= front || marked_[parent] != 0) continue;
      marked_[parent] = 1;
      moved.push_back(parent);
    }
  }
  Indices affected = moved;
  std::vector<double> homes;
  for (const Index gene : moved) {
    homes.push_back(place_[gene]);
    for (const Index other : neighbours_[gene]) {
      if (marked_[other] == 0 && place_[other] >= front && place_[other] < place_[gene])
        affected.push_back(other);
    }
  }
  sort_unique(affected);
  // Squeezed, in their own order, into the gap before the source.
  for (const Index gene : moved)
    place_[gene] = front - 1 + (place_[gene] - front) / (back - front + 1);
  double change = 0;
  for (const Index gene : affected) change += objective_of(gene) - chosen_[gene]->objective;
  if (change < bar) {
    const auto begin = order_.begin() + static_cast<Index>(front);
    const auto end = order_.begin() + static_cast<Index>(back) + 1;
    std::stable_partition(begin, end, [&](const Index gene) { return marked_[gene] != 0; });
    for (auto gene = begin; gene != end; ++gene)
      place_[*gene] = static_cast<double>(gene - order_.begin());
    for (const Index gene : affected) chosen_[gene] = &choosers_[gene]->choose(place_);
  } else {
    for (Index i = 0; i < length(moved); ++i) place_[moved[i]] = homes[i];
  }
  for (const Index gene : moved) marked_[gene] = 0;
  return change;
}

void OrderSearch::sweep() {
  for (Index gene = 0; gene < length(order_); ++gene) {
    runtime_.poll();
    relocate(gene);
    // A choice outlives the moves, so its list can be walked while they happen.
    for (const Index parent : chosen_[gene]->parents) {
      if (place_[parent] > place_[gene]) continue;
      const double noise = jitter();
      tuck(parent, gene, noise - jitter() - kLeastGain);
    }
  }
}

// A sweep is serial. In a sparse graph it moves little, so most of its regressions are known ahead.
void OrderSearch::prepare_sweep() {
  constexpr Index kGenesPerTask = 64;
  runtime_.parallel_batches(order_, kGenesPerTask, [&](const Indices& genes) {
    Vector place = place_;
    for (const Index gene : genes) {
      for (const Index other : neighbours_[gene]) {
        const double side = place_[other] > place_[gene] ? 0.5 : -0.5;
        place[gene] = place_[other] + side;
        choosers_[gene]->choose(place);
        place[gene] = place_[gene];
        place[other] = place_[gene] - side;
        choosers_[gene]->choose(place);
        place[other] = place_[other];
      }
    }
  });
}

bool OrderSearch::descend(const double budget) {
  if (colliders() < length(order_) / 4) prepare_sweep();
  for (int round = 0; round < 200 && work_per_gene() < budget; ++round) {
    const double before = objective();
    sweep();
    if (!(objective() < before - kLeastGain)) return true;
  }
  return false;
}

double OrderSearch::work_per_gene() const {
  Index total = 0;
  for (const auto& chooser : choosers_) total += chooser->work();
  return static_cast<double>(total) / static_cast<double>(choosers_.size());
}

bool OrderSearch::anneal(const double temperature, const int sweeps, const double budget) {
  const Indices start = order_;
  const double before = objective();
  const double spent = work_per_gene();
  int done = 0;
  for (; done < sweeps; ++done) {
    const double progress =
        std::max(static_cast<double>(done) / sweeps, (work_per_gene() - spent) / budget);
    if (progress >= 1) break;
    temperature_ = temperature * (1 - progress);
    sweep();
  }
  temperature_ = 0;
  const bool unhurried = done > sweeps / 2;
  if (unhurried) {
    descend();
  } else {
    sweep();
  }
  if (objective() > before + kLeastGain) adopt(start);
  return unhurried;
}

void OrderSearch::tabu_search(const int patience) {
  std::deque<std::pair<Index, Index>> tabu;
  Indices best_order = order_;
  double best = objective();
  for (int idle = 0; idle < patience; ++idle) {
    std::pair<Index, Index> edge{-1, -1};
    double least = kInfinity;
    for (Index gene = 0; gene < length(order_); ++gene) {
      runtime_.poll();
      for (const Index parent : chosen_[gene]->parents) {
        if (std::count(tabu.begin(), tabu.end(), std::pair{parent, gene}) > 0) continue;
        const double change = tuck(parent, gene, -kInfinity);
        if (change >= least) continue;
        least = change;
        edge = {parent, gene};
      }
    }
    if (least == kInfinity) break;
    tuck(edge.first, edge.second, kInfinity);
    tabu.emplace_back(edge.second, edge.first);
    if (length(tabu) > patience) tabu.pop_front();
    if (objective() < best - kLeastGain) {
      best = objective();
      best_order = order_;
      idle = -1;
    }
  }
  adopt(std::move(best_order));
}

}  // namespace rewirenet::count
