#ifndef REWIRENET_CORE_ROW_SEARCH_H
#define REWIRENET_CORE_ROW_SEARCH_H

#include <utility>

#include "core/rival_search.h"
#include "core/row_likelihood.h"

namespace rewirenet {

// Local search for the regulators of one gene and their patterns, with all other rows fixed.
class RowSearch {
 public:
  static constexpr Index kNobody = -1;

  // `prices` has an entry for each member. `room` is the row's residual degrees of freedom.
  RowSearch(const Row& row, const NoiseModel& noise, std::vector<Prices> prices, const double room)
      : likelihood_(row, noise), prices_(std::move(prices)), room_(room) {}

  const RowLikelihood& likelihood() const { return likelihood_; }
  RowFit current() const;
  RowFit refit(const RowFit& fit) const { return likelihood_.maximise(fit.terms, fit.precision); }
  RowFit with_pattern(const RowFit& fit, Index member, const Pattern& pattern) const;

  // Deviance plus prices.
  double objective(const RowFit& fit) const;

  // Adds, drops, ties and unties single edges while that pays. The `pinned` member is left alone.
  RowFit descend(RowFit fit, Index pinned = kNobody) const;
  // Also tries each promising candidate in place of the regulators that it makes redundant.
  RowFit descend_and_swap(RowFit fit) const;

  struct Move {
    Index member;
    Rival rival;
    double slack;  // it is worth an exact fit if its improvement is above minus this
  };
  // Each member's best rival pattern, the most promising first.
  std::vector<Move> ranked_moves(const RowFit& fit, Index pinned) const;

 private:
  bool take_best_move(RowFit& fit, const std::vector<Move>& moves) const;
  bool swap_in(RowFit& fit, const std::vector<Move>& moves) const;

  RowLikelihood likelihood_;
  std::vector<Prices> prices_;
  double room_;
};

}  // namespace rewirenet

#endif
