#ifndef REWIRENET_COUNT_HUBS_H
#define REWIRENET_COUNT_HUBS_H

#include <set>

#include "core/row.h"

namespace rewirenet::count {

// Where degrees vary more than by chance, an edge at a well-connected gene is likelier beforehand.
// That decides between a hub and one of its other targets as a gene's regulator.
class Hubs {
 public:
  Hubs() = default;
  explicit Hubs(const std::vector<Row>& rows);

  // Twice the log of the pair's prior odds against the average pair's, within `limit` of zero.
  double discount(Index a, Index b, double limit) const;
  Index largest_degree() const;
  // How many genes have other neighbours than in `other`.
  Index rewired_genes(const Hubs& other) const;

 private:
  std::vector<std::set<Index>> neighbours_;
  double mean_targets_ = 0;
  double dispersion_ = 0;
};

// Equal odds for all edges would make the number of a gene's regulators Poisson. Where the graph
// shows otherwise, as a tree does, a first regulator and a second are not equally likely.
// Equivalent graphs have the same numbers, so this favours none of them. Returns what a first, a
// second and any further regulator add to an edge's price, within `limit` of zero.
Vector regulator_surcharges(const std::vector<Row>& rows, double limit);

}  // namespace rewirenet::count

#endif
