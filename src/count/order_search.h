#ifndef REWIRENET_COUNT_ORDER_SEARCH_H
#define REWIRENET_COUNT_ORDER_SEARCH_H

#include <memory>
#include <random>

#include "core/prior.h"
#include "core/row.h"
#include "core/runtime.h"

namespace rewirenet::count {

// The best regulators of one gene among those that come before it.
class ParentChooser {
 public:
  struct Choice {
    double objective = 0;
    Indices parents;
    Matrix weights;  // parents x conditions
  };

  virtual ~ParentChooser() = default;
  virtual const Row& row() const = 0;
  // `place` has each gene's place in the order. The result lives as long as the chooser.
  virtual const Choice& choose(const Vector& place) = 0;
  // How many regressions it has solved.
  virtual Index work() const = 0;
};
using Choosers = std::vector<std::unique_ptr<ParentChooser>>;

// Adds to `chosen` up to `count` genes whose promise is highest and above `bar`.
void add_best(Vector promise, double bar, Index count, Indices& chosen);

// Working sets in which a is a member of b's whenever b is of a's, as far as the prior allows.
std::vector<Indices> mutual_members(const std::vector<Indices>& wanted, const EdgePrior& prior);

// An order in which each gene follows the one that it is closest to, as in Prim's algorithm, and
// follows those that the prior puts before it. It is already the best for a tree.
Indices spanning_order(const std::function<Vector(Index)>& closeness, const EdgePrior& prior,
                       Index genes);

// Searches the orders of the genes, which all conditions share. Every order gives an acyclic graph.
// A move either relocates one gene, or turns an edge round by tucking its target, with the
// target's ancestors, in front of its source.
class OrderSearch {
 public:
  OrderSearch(Choosers& choosers, Indices order, const Runtime& runtime);

  // Takes improving moves until there is none. Returns false if that took too long, or more than
  // `budget` regressions a gene.
  bool descend(double budget = kInfinity);
  // Walks at a temperature, in deviance, that falls to zero. Equivalent graphs score alike, so this
  // crosses an equivalence class to where a better move opens. Its random numbers are its own.
  // It cools faster where the sweeps would take more than `budget` regressions a gene, and returns
  // false if that left out half of them.
  bool anneal(double temperature, int sweeps, double budget);
  // Turns the best edge that was not turned lately, even at a loss, until `patience` turns in a row
  // have found nothing better.
  void tabu_search(int patience);

  const Indices& order() const { return order_; }
  double objective() const;
  // The number of genes with several regulators.
  Index colliders() const;
  Row solved_row(Index gene) const;

 private:
  double objective_of(Index gene) { return choosers_[gene]->choose(place_).objective; }
  void adopt(Indices order);
  // Noise for a comparison at the present temperature.
  double jitter();
  void relocate(Index gene);
  // Returns the change in the objective, and keeps the move if that is below `bar`.
  double tuck(Index source, Index target, double bar);
  void prepare_sweep();
  void sweep();
  double work_per_gene() const;

  Choosers& choosers_;
  const Runtime& runtime_;
  std::vector<Indices> neighbours_;  // genes that are in each other's working set, either way
  Indices order_;
  Vector place_;
  std::vector<const ParentChooser::Choice*> chosen_;
  std::vector<char> marked_;
  double temperature_ = 0;
  std::mt19937 random_;
};

}  // namespace rewirenet::count

#endif
